//! The keys that say how bodies move, and what they are made of.

use super::bodies::Start;
use super::node::{Node, Read};
use super::parts::Context;
use super::stage::PartNames;
use crate::Particle;
use crate::contact::Coefficient;
use crate::io::Labels;
use crate::scene::{Preset, Setup};
use crate::{ContactLaw, Interaction, Material, Response, Simulation, SimulationBuilder, Solver};

pub type Key<T> = (&'static str, fn(T, f64) -> T);

pub const OF_MATERIAL: [Key<Material>; 3] = [
    ("poisson", Material::with_poissons_ratio),
    ("density", Material::with_density),
    ("restitution", Material::with_restitution),
];

const OF_CONTACT: [Key<Interaction>; 5] = [
    ("stiffness", Interaction::with_stiffness),
    (
        "tangential_stiffness",
        Interaction::with_tangential_stiffness,
    ),
    ("damping", Interaction::with_damping),
    ("tangential_damping", Interaction::with_tangential_damping),
    ("restitution", Interaction::with_restitution),
];

const SOLVERS: &[(&str, Solver)] = &[
    ("impulse", Solver::Impulse),
    ("event", Solver::Event),
    ("soft", Solver::Soft),
    ("rigid", Solver::Rigid),
];
pub const LAWS: &[(&str, ContactLaw)] =
    &[("hertz", ContactLaw::Hertz), ("hooke", ContactLaw::Hooke)];
const RESPONSES: &[(&str, Response)] = &[
    ("rewind", Response::Rewind),
    ("project", Response::Project),
    ("reflect", Response::Reflect),
    ("report", Response::Report),
];

pub fn solver(root: &Node, preset: Option<Preset>) -> Read<Option<Solver>> {
    let named = root
        .table("solver")?
        .read("name", |name| name.choice(SOLVERS))?;
    Ok(named.or(preset.map(Preset::solver)))
}

/// Moves the bodies out of `start` into a builder, and adds the preset's physics if there is a
/// preset. Also returns the names of the walls, inlets and outlets that the preset added.
pub fn builder_for(
    root: &Node,
    preset: Option<Preset>,
    start: &mut Start,
    solver: Solver,
) -> Read<(SimulationBuilder, PartNames)> {
    let domain = start.labels.domain;
    let mut particles = std::mem::take(&mut start.particles);
    let mut forms = std::mem::take(&mut start.forms);
    if preset != Some(Preset::Hopper) {
        root.forbid("opening", "is the hopper's; in other scenes add a plate")?;
    }
    let ranks = &start.labels.ranks;
    let counts: Vec<usize> = start.sources.iter().map(|source| source.count).collect();
    // Each rank has a block of each group, and the builder needs an even block of them all.
    let builder_of = |particles: Vec<Particle>, counts: &[usize]| {
        let own = if ranks.is_alone() {
            particles
        } else {
            ranks.even_joined(&particles, counts)?
        };
        Ok::<_, crate::Error>(Simulation::builder(own).on(ranks))
    };
    let Some(preset) = preset else {
        return Ok((
            builder_of(particles, &counts)?
                .forms(forms)
                .domain(domain)
                .solver(solver),
            PartNames::default(),
        ));
    };
    let inlet = preset.inlet_for_blocks(&particles[..start.preset_count], domain, ranks);
    let mut names = preset_names(preset, domain.dim());
    names.inlets.truncate(usize::from(inlet.is_some()));
    let builder = match inlet {
        // The preset pours its bodies in through the inlet, so they leave the start, and the ids of
        // the other groups move down.
        Some(inlet) => {
            let seed = root.read("seed", Node::seed)?.unwrap_or(0);
            for body_mesh in &mut start.labels.body_meshes {
                let [first, end] = [body_mesh.ids.start, body_mesh.ids.end]
                    .map(|id| id.saturating_sub(start.preset_count as u64));
                body_mesh.ids = first..end;
            }
            let forms = forms.split_off(start.preset_count.min(forms.len()));
            builder_of(particles.split_off(start.preset_count), &counts[1..])?
                .forms(forms)
                .inlet(inlet.with_seed(seed))
        }
        None => builder_of(particles, &counts)?.forms(forms),
    };
    let mut setup = Setup::new(preset);
    if let Some(opening) = root.read("opening", Node::non_negative)? {
        setup = setup.opening(opening);
    }
    if !keeps_preset_materials(root, preset, solver, &start.labels)? {
        setup = setup.without_materials();
    }
    Ok((setup.configure(builder, domain).solver(solver), names))
}

/// The names of the parts that a preset adds.
pub fn preset_names(preset: Preset, dim: usize) -> PartNames {
    let walls: &[&str] = match (preset, dim) {
        (Preset::Hopper, 2) => &["floor", "left", "right"],
        (Preset::Hopper, _) => &["floor", "side"],
        (Preset::Bed | Preset::Heap, _) => &["floor"],
        _ => &[],
    };
    PartNames {
        walls: walls.iter().map(|&name| name.to_owned()).collect(),
        inlets: Vec::from_iter((preset == Preset::Heap).then(|| "inlet".to_owned())),
        outlets: Vec::from_iter((preset == Preset::Hopper).then(|| "outlet".to_owned())),
    }
}

/// Whether the preset's own contact constants apply. Every type must be known by now.
pub fn keeps_preset_materials(
    root: &Node,
    preset: Preset,
    solver: Solver,
    labels: &Labels,
) -> Read<bool> {
    // `bed` and `boxes` set their contact constants directly, which would override a `[[material]]`.
    // So by default they give those up if the scene uses one.
    let has_material = root
        .all("material")
        .iter()
        .any(|table| is_used(table, labels));
    let by_default = !matches!(preset, Preset::Bed | Preset::Boxes) || !has_material;
    Ok(solver == preset.solver()
        && (root.read("preset_materials", Node::boolean)?).unwrap_or(by_default))
}

/// Whether the scene has every type that a `[[material]]` or an `[[interaction]]` names.
pub fn is_used(table: &Node, labels: &Labels) -> bool {
    let names = table.get("type").into_iter().chain(table.all("between"));
    // A value that is no name counts as used, so that it is read and refused.
    let mut names = names.filter_map(|name| name.name().ok());
    names.all(|name| labels.kind_named(&name).is_ok())
}

impl Context<'_> {
    /// Applies the file's settings over the builder's. Every type must be known by now.
    pub fn configure(
        &self,
        root: &Node,
        mut builder: SimulationBuilder,
    ) -> Read<SimulationBuilder> {
        let mut settings =
            Vec::<(&Node, Box<dyn Fn(SimulationBuilder) -> SimulationBuilder>)>::new();
        macro_rules! set {
            ($table:expr, $key:literal, $read:expr, $method:ident) => {
                if let Some((node, value)) = $table.get($key).zip($table.read($key, $read)?) {
                    settings.push((node, Box::new(move |builder| builder.$method(value))));
                }
            };
        }
        let solver = root.table("solver")?;
        set!(root, "gravity", |node| self.gravity(node), gravity);
        set!(root, "temperature", Node::positive, thermostat);
        set!(root, "restitution", Node::number, restitution);
        set!(root, "wall_restitution", Node::number, wall_restitution);
        set!(solver, "dt", Node::positive, dt);
        set!(solver, "response", |node| node.choice(RESPONSES), response);
        set!(solver, "law", |node| node.choice(LAWS), contact_law);
        set!(solver, "limit_damping", Node::boolean, limit_damping);
        set!(
            solver,
            "max_rounds",
            |node| Ok(node.period()?.min(u32::MAX.into()) as u32),
            max_rounds
        );
        for (node, set) in settings {
            self.check(node, &set)?;
            builder = set(builder);
        }
        let gives_stiffness = |table: &Node| table.has("stiffness") && !table.has("between");
        let needs_modulus =
            self.solver != Solver::Rigid && !root.all("interaction").iter().any(gives_stiffness);
        for node in root.all("material") {
            let is_used = is_used(node, self.labels);
            let modulus = match node.has("modulus") || (needs_modulus && is_used) {
                true => node.require("modulus")?.positive()?,
                // Nothing reads it, so any will do.
                false => 1.0,
            };
            let material = self.constants(
                node,
                Material::new(modulus),
                &OF_MATERIAL,
                Material::with_coefficient,
                SimulationBuilder::material,
            )?;
            builder = match node.get("type") {
                None => builder.material(material),
                Some(name) if is_used => builder.material_of(self.kind(name)?, material),
                Some(_) => builder,
            };
        }
        for node in root.all("interaction") {
            let contact = self.interaction(node)?;
            builder = match node.read("between", Node::list)? {
                None => builder.interaction(contact),
                Some([a, b]) if is_used(node, self.labels) => {
                    builder.interaction_between(self.kind(a)?, self.kind(b)?, contact)
                }
                Some([_, _]) => builder,
                Some(_) => return Err(node.require("between")?.error("must list two types")),
            };
        }
        Ok(builder)
    }

    pub fn interaction(&self, node: &Node) -> Read<Interaction> {
        if node.has("restitution") {
            node.forbid("damping", "and restitution both set the damping; give one")?;
        }
        self.constants(
            node,
            Interaction::new(),
            &OF_CONTACT,
            Interaction::with_coefficient,
            SimulationBuilder::interaction,
        )
    }

    pub fn kind(&self, name: &Node) -> Read<u32> {
        self.labels
            .kind_named(&name.name()?)
            .map_err(|error| name.locate(error))
    }

    pub fn constants<T: Copy>(
        &self,
        table: &Node,
        mut all: T,
        keys: &[Key<T>],
        with_coefficient: fn(T, Coefficient, f64) -> T,
        add: fn(SimulationBuilder, T) -> SimulationBuilder,
    ) -> Read<T> {
        // An unused table need not suit this scene's solver. The soft one takes every constant.
        let solver = match is_used(table, self.labels) {
            true => self.solver,
            false => Solver::Soft,
        };
        let check = |node, all| self.check(node, |bare| add(bare.solver(solver), all));
        check(table, all)?;
        for (node, set) in keys
            .iter()
            .filter_map(|(key, set)| table.get(key).zip(Some(set)))
        {
            all = set(all, node.number()?);
            check(node, all)?;
        }
        for &coefficient in Coefficient::ALL {
            if let Some(node) = table.get(coefficient.key()) {
                all = with_coefficient(all, coefficient, node.number()?);
                check(node, all)?;
            }
        }
        Ok(all)
    }
}
