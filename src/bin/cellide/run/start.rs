//! Where a run's bodies come from, and how they go back into a file.

use std::path::Path;

use cellide::io::{Frame, Geometry, Types};
use cellide::scene::{Gas, Lattice, Preset, Sizes};
use cellide::{Boundary, Domain, Particle, Sphere, State};

use crate::Result;
use crate::common::one_of;
use crate::input::Input;

pub fn preset_name() -> impl clap::builder::TypedValueParser<Value = Preset> {
    let named = Preset::ALL.iter().map(|&preset| (preset.name(), preset));
    one_of(&named.collect::<Vec<_>>())
}

#[derive(clap::Args)]
pub struct GasOptions {
    /// The share of the box that the gas fills [default: 0.3]
    #[arg(long, value_name = "PHI", allow_negative_numbers = true)]
    packing: Option<f64>,
    /// 2 for a gas of disks, or 3 for spheres [default: 3]
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..=3))]
    dim: Option<u8>,
    /// The diameters, of mean 1: equal, uniform:RATIO, normal:SPREAD, lognormal:SPREAD or binary:RATIO:SHARE
    #[arg(long)]
    sizes: Option<Sizes>,
    /// Start on a crystal; in 2D, sc is square and hcp triangular
    #[arg(long, value_parser = one_of(&[
        ("sc", Lattice::Cubic), ("bcc", Lattice::BodyCentred), ("fcc", Lattice::FaceCentred), ("hcp", Lattice::Hexagonal),
    ]))]
    lattice: Option<Lattice>,
}

impl GasOptions {
    pub fn are_given(&self) -> bool {
        self.packing.is_some()
            || self.dim.is_some()
            || self.sizes.is_some()
            || self.lattice.is_some()
    }
}

pub struct Start {
    pub particles: Vec<Particle>,
    pub labels: Labels,
}

/// What the start says beside the bodies' motion, kept for the output.
#[derive(Default)]
pub struct Labels {
    pub domain: Domain,
    ids: Option<Vec<i64>>,
    types: Option<Types>,
    images: Option<Vec<[i32; 3]>>,
}

impl Start {
    pub fn preset(
        preset: Preset,
        bodies: Option<usize>,
        seed: u64,
        options: &GasOptions,
    ) -> Result<Self> {
        let gas = Gas::new(bodies.unwrap_or(preset.usual_bodies())).seed(seed);
        let mut gas = gas.sizes(options.sizes.unwrap_or_default());
        if let Some(lattice) = options.lattice {
            gas = gas.lattice(lattice);
        }
        if let Some(packing) = options.packing {
            gas = gas.packing(packing);
        }
        if let Some(dim) = options.dim {
            gas = gas.dim(dim.into());
        }
        let (particles, domain) = preset.generate(gas)?;
        let labels = Labels {
            domain,
            ..Labels::default()
        };
        Ok(Self { particles, labels })
    }

    /// A file's bodies, at rest and of unit mass unless it says otherwise.
    pub fn read(path: &Path, input: &Input, preset: Option<Preset>) -> Result<Self> {
        let frame = input.read_for(path, preset)?;
        let Some(spheres) = frame.geometry.spheres() else {
            let path = path.display();
            return Err(
                format!("{path}: it holds boxes, and only spheres can be simulated").into(),
            );
        };
        let kinds = frame.types.as_ref().map(kinds_of);
        let particle = |(index, sphere): (usize, &Sphere<f64>)| {
            let mut particle = Particle::new(sphere.centre, sphere.radius)
                .with_velocity(frame.velocities.as_ref().map_or([0.0; 3], |all| all[index]))
                .with_mass(frame.masses.as_ref().map_or(1.0, |all| all[index]))
                .with_kind(kinds.as_ref().map_or(0, |all| all[index]))
                .with_spin(frame.spins.as_ref().map_or([0.0; 3], |all| all[index]));
            particle.is_frozen = frame.frozen.as_ref().is_some_and(|all| all[index]);
            particle
        };
        let particles = spheres.iter().enumerate().map(particle).collect();
        let Frame {
            domain,
            ids,
            types,
            images,
            ..
        } = frame;
        let labels = Labels {
            domain,
            ids,
            types,
            images,
        };
        Ok(Self { particles, labels })
    }
}

impl Labels {
    /// A state with its image counts, which carry on from the input's.
    pub fn frame(&self, state: &State) -> Frame {
        let mut frame = self.frame_of(state.particles());
        if self.domain.boundaries().contains(&Boundary::Periodic) {
            let mut images = state.images().to_vec();
            let earlier = self.images.iter().flatten().flatten();
            for (count, earlier) in images.as_flattened_mut().iter_mut().zip(earlier) {
                *count = count.saturating_add(*earlier);
            }
            frame.images = Some(images);
        }
        frame
    }

    pub fn frame_of(&self, particles: &[Particle]) -> Frame {
        let sphere = |body: &Particle| Sphere::new(body.position, body.radius);
        let mut frame = Frame::new(Geometry::Spheres(particles.iter().map(sphere).collect()));
        frame.velocities = Some(particles.iter().map(|body| body.velocity).collect());
        frame.masses = Some(particles.iter().map(|body| body.mass).collect());
        frame.ids.clone_from(&self.ids);
        frame.types = self.types.clone().or_else(|| types_of(particles));
        frame.domain = self.domain;
        frame
    }
}

/// Types that are all whole numbers keep them. Other names are numbered in order of first use.
fn kinds_of(types: &Types) -> Vec<u32> {
    let numbers: Option<Vec<u32>> = types.names().iter().map(|name| name.parse().ok()).collect();
    let kind = |&index: &u32| numbers.as_ref().map_or(index, |all| all[index as usize]);
    types.indices().iter().map(kind).collect()
}

fn types_of(particles: &[Particle]) -> Option<Types> {
    let kinds = || particles.iter().map(|body| body.kind);
    (kinds().any(|kind| kind != 0)).then(|| kinds().map(|kind| kind.to_string()).collect())
}

/// The options that give a file's reader this box, which neither CSV nor `.npy` holds.
pub fn box_options(domain: &Domain) -> Option<String> {
    let axes = || domain.boundaries().into_iter().zip(['x', 'y', 'z']);
    if axes().all(|(boundary, _)| boundary == Boundary::Open) {
        return None;
    }
    let corners = [domain.min(), domain.max()];
    let numbers = corners.iter().flat_map(|corner| &corner[..domain.dim()]);
    let numbers: Vec<String> = numbers.map(f64::to_string).collect();
    let periodic = axes().filter(|&(boundary, _)| boundary == Boundary::Periodic);
    let names: String = periodic.map(|(_, name)| name).collect();
    let names = if names.is_empty() { "none" } else { &names };
    Some(format!("--box={} --periodic {names}", numbers.join(",")))
}
