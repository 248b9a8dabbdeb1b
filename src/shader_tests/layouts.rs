//! Checks on the shaders that need no adapter.

use std::collections::{BTreeMap, HashSet};
use std::fmt::Debug;
use std::path::PathBuf;

use wgpu::naga::valid::{Capabilities, ValidationFlags, Validator};
use wgpu::naga::{Expression, Literal, Module, TypeInner};

use super::translations::translate;
use crate::contact::{IMPEDANCE_UNIT, LARGEST_TERM, LOAD_UNIT, MAX_SERVOS};
use crate::device::pipelines::Shader;
use crate::dynamics::soft::gpu::kernels::Kernel as SoftKernel;
use crate::dynamics::soft::law::INERTIA;
use crate::dynamics::soft::stepper::{MAX_OVERLAP, MAX_TRAVEL};
use crate::dynamics::soft::wall_contacts::{HANDOVER_COSINE, HANDOVER_GAP, HIDING_SHARE};
use crate::search::gpu::kernels::{Kernel, Variant};

pub const WITH_SUBGROUPS: &str = "_subgroups";

type Struct = (&'static str, usize, &'static [(&'static str, usize)]);

macro_rules! named {
    ($kind:ident: $($name:ident),*) => {
        [$((stringify!($name), Literal::$kind($name as _))),*]
    };
}

fn validated((kernel, source): (impl Debug, impl AsRef<str>)) -> Module {
    let source = source.as_ref();
    let module = wgpu::naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|error| panic!("{kernel:?}: {}", error.emit_to_string(source)));
    let mut validator = Validator::new(ValidationFlags::all(), Capabilities::empty());
    if let Err(error) = validator.validate(&module) {
        panic!("{kernel:?}: {}", error.emit_to_string(source));
    }
    module
}

fn grid_kernels() -> Vec<Kernel> {
    use Kernel::*;
    let variant = Variant::default();
    let searching = [Pairing, Pairs(variant), Heavy(variant), Deliver];
    let listing = [
        CountNeighbours,
        ReduceNeighbours,
        ScanNeighbours,
        FillNeighbours,
        Swept,
    ];
    [&Kernel::INDEXING[..], &searching, &listing].concat()
}

/// Every shader's name and whole source. Those for devices with subgroups are named so.
pub fn all_sources() -> BTreeMap<String, String> {
    let mut sources = BTreeMap::new();
    let mut add = |prefix: &str, shader: &dyn Shader| {
        let label = format!("{shader:?}");
        let name = label.split(|c: char| !c.is_alphabetic()).next().unwrap();
        if shader.source(true) != shader.source(false) {
            sources.insert(
                format!("{prefix}{name}{WITH_SUBGROUPS}"),
                shader.source(true),
            );
        }
        sources.insert(format!("{prefix}{name}"), shader.source(false));
    };
    grid_kernels().iter().for_each(|kernel| add("", kernel));
    SoftKernel::all()
        .iter()
        .for_each(|stage| add("Soft", stage));
    #[cfg(feature = "render")]
    for (name, source) in crate::render::layout::SHADERS {
        sources.insert(format!("render_{name}"), source.to_owned());
    }
    sources
}

/// With `CELLIDE_SHADER_DIR` set, this also leaves the WGSL and the HLSL there for other compilers.
#[test]
fn every_shader_translates_to_spirv_msl_and_hlsl() {
    let folder = std::env::var_os("CELLIDE_SHADER_DIR").map(PathBuf::from);
    for (name, source) in all_sources() {
        let translations = translate(&name, &source, name.ends_with(WITH_SUBGROUPS));
        let Some(folder) = &folder else {
            continue;
        };
        std::fs::create_dir_all(folder).unwrap();
        std::fs::write(folder.join(format!("{name}.wgsl")), source).unwrap();
        for (number, hlsl) in translations.iter().enumerate() {
            std::fs::write(folder.join(format!("{name}_{number}.hlsl")), hlsl).unwrap();
        }
    }
}

#[test]
fn shaders_are_valid_and_agree_with_the_host() {
    use crate::search::gpu::layout::*;
    let integers = named!(U32: WORKGROUP, BODIES_PER_THREAD, DIGITS, SORT_TILE, RANGE_BLOCK,
        MAX_CLASSES, BUCKETS_PER_BODY, SPARE_BUCKETS, CENSUS_WORDS, SAMPLE_TILE, DEGREE_TILE, ABSENT,
        FAILED,
        MAX_FOUND, TOO_MANY, SATURATED, CUT_SHORT, PAUSED, FORWARD, BACKWARD);
    let constants = [&integers[..], &named!(F32: FAR, TINY)].concat();
    compare(&grid_kernels(), &constants, STRUCTS);
}

#[test]
fn soft_shaders_are_valid_and_agree_with_the_host() {
    use crate::dynamics::soft::gpu::layout::*;
    let integers = named!(U32: MAX_LEVELS, NONE, ID_BITS, TOUCHING, FULL_STASH, FULL_LISTS,
        LOOP_ENDED, PLANE, BALL, ROD, DRUM, PLATE, FIELD, MESH, MAX_SERVOS, CUBOID, TURNED, SAMPLED);
    let floats = named!(F32: SKIN, INERTIA, MAX_OVERLAP, MAX_TRAVEL, HANDOVER_COSINE, HANDOVER_GAP,
        HIDING_SHARE, IMPEDANCE_UNIT, LARGEST_TERM, LOAD_UNIT);
    let constants = [&integers[..], &floats, &named!(I32: TRAVEL_SHIFT)].concat();
    compare(&SoftKernel::all(), &constants, STRUCTS);
}

fn compare(kernels: &[impl Shader], constants: &[(&str, Literal)], structs: &[Struct]) {
    let sources = kernels.iter().map(|kernel| (kernel, kernel.source(false)));
    compare_modules(sources.map(validated), constants, structs);
}

#[cfg(feature = "render")]
#[test]
fn render_shaders_are_valid_and_agree_with_the_host() {
    use crate::render::layout::*;
    let constants = named!(U32: WORKGROUP, SHADES, BY_SPEED, BY_TYPE, BY_CONTACTS);
    compare_modules(SHADERS.into_iter().map(validated), &constants, STRUCTS);
}

fn compare_modules(
    modules: impl Iterator<Item = Module>,
    constants: &[(&str, Literal)],
    structs: &[Struct],
) {
    let mut compared = HashSet::new();
    for module in modules {
        for (_, constant) in module.constants.iter() {
            let is_it = |entry: &&(&str, _)| constant.name.as_deref() == Some(entry.0);
            if let Some(&(name, value)) = constants.iter().find(is_it) {
                let found = &module.global_expressions[constant.init];
                assert_eq!(found, &Expression::Literal(value), "{name}");
                compared.insert(name);
            }
        }
        for (_, kind) in module.types.iter() {
            let host = structs
                .iter()
                .find(|host| kind.name.as_deref() == Some(host.0));
            if let (Some(&(name, size, fields)), TypeInner::Struct { members, span }) =
                (host, &kind.inner)
            {
                let found = members.iter();
                let found =
                    found.map(|field| (field.name.as_deref().unwrap(), field.offset as usize));
                assert_eq!(
                    (*span as usize, &found.collect::<Vec<_>>()[..]),
                    (size, fields)
                );
                compared.insert(name);
            }
        }
    }
    assert_eq!(
        compared.len(),
        constants.len() + structs.len(),
        "{compared:?}"
    );
}
