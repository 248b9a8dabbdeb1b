//! The keys that say how bodies move, and what they are made of.

use super::bodies::Start;
use super::node::{Node, Read};
use super::parts::Context;
use super::stage::PartNames;
use crate::contact::Coefficient;
use crate::scene::{Preset, Setup};
use crate::{ContactLaw, Interaction, Material, Response, Simulation, SimulationBuilder, Solver};

type Key<T> = (&'static str, fn(T, f64) -> T);

const OF_MATERIAL: [Key<Material>; 3] = [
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
const LAWS: &[(&str, ContactLaw)] = &[("hertz", ContactLaw::Hertz), ("hooke", ContactLaw::Hooke)];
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
    let mut names = PartNames::default();
    let mut particles = std::mem::take(&mut start.particles);
    let mut forms = std::mem::take(&mut start.forms);
    if preset != Some(Preset::Hopper) {
        root.forbid("opening", "is the hopper's; in other scenes add a plate")?;
    }
    let Some(preset) = preset else {
        return Ok((
            Simulation::builder(particles)
                .forms(forms)
                .domain(domain)
                .solver(solver),
            names,
        ));
    };
    let builder = match preset.inlet(&particles[..start.preset_count], domain) {
        // The preset pours its bodies in through the inlet, so they leave the start, and the ids of
        // the other groups move down.
        Some(inlet) => {
            names.inlets.push("inlet".to_owned());
            let seed = root.read("seed", Node::seed)?.unwrap_or(0);
            for body_mesh in &mut start.labels.body_meshes {
                let [first, end] = [body_mesh.ids.start, body_mesh.ids.end]
                    .map(|id| id.saturating_sub(start.preset_count as u64));
                body_mesh.ids = first..end;
            }
            let forms = forms.split_off(start.preset_count.min(forms.len()));
            Simulation::builder(particles.split_off(start.preset_count))
                .forms(forms)
                .inlet(inlet.with_seed(seed))
        }
        None => Simulation::builder(particles).forms(forms),
    };
    let mut setup = Setup::new(preset);
    if let Some(opening) = root.read("opening", Node::non_negative)? {
        setup = setup.opening(opening);
    }
    // `bed` and `boxes` set their contact constants directly, which would override a `[[material]]`.
    // So by default they give those up if the scene has one.
    let keeps_materials_by_default =
        !matches!(preset, Preset::Bed | Preset::Boxes) || !root.has("material");
    if solver != preset.solver()
        || !root
            .read("preset_materials", Node::boolean)?
            .unwrap_or(keeps_materials_by_default)
    {
        setup = setup.without_materials();
    }
    let walls: &[&str] = match (preset, domain.dim()) {
        (Preset::Hopper, 2) => &["floor", "left", "right"],
        (Preset::Hopper, _) => &["floor", "side"],
        (Preset::Bed | Preset::Heap, _) => &["floor"],
        _ => &[],
    };
    names
        .walls
        .extend(walls.iter().map(|&name| name.to_owned()));
    names
        .outlets
        .extend((preset == Preset::Hopper).then(|| "outlet".to_owned()));
    Ok((setup.configure(builder, domain).solver(solver), names))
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
        for node in root.all("material") {
            let modulus = match self.solver {
                // Rigid bodies do not yield, so any will do.
                Solver::Rigid if !node.has("modulus") => 1.0,
                _ => node.require("modulus")?.positive()?,
            };
            let material = self.constants(
                node,
                Material::new(modulus),
                &OF_MATERIAL,
                Material::with_coefficient,
                SimulationBuilder::material,
            )?;
            builder = match node.read("type", |name| self.kind(name))? {
                Some(kind) => builder.material_of(kind, material),
                None => builder.material(material),
            };
        }
        for node in root.all("interaction") {
            if node.has("restitution") {
                node.forbid("damping", "and restitution both set the damping; give one")?;
            }
            let contact = self.constants(
                node,
                Interaction::new(),
                &OF_CONTACT,
                Interaction::with_coefficient,
                SimulationBuilder::interaction,
            )?;
            builder = match node.read("between", Node::list)? {
                None => builder.interaction(contact),
                Some([a, b]) => builder.interaction_between(self.kind(a)?, self.kind(b)?, contact),
                Some(_) => return Err(node.require("between")?.error("must list two types")),
            };
        }
        Ok(builder)
    }

    fn kind(&self, name: &Node) -> Read<u32> {
        self.labels
            .kind_named(&name.name()?)
            .map_err(|error| name.locate(error))
    }

    fn constants<T: Copy>(
        &self,
        table: &Node,
        mut all: T,
        keys: &[Key<T>],
        with_coefficient: fn(T, Coefficient, f64) -> T,
        add: fn(SimulationBuilder, T) -> SimulationBuilder,
    ) -> Read<T> {
        self.check(table, |bare| add(bare, all))?;
        for (node, set) in keys
            .iter()
            .filter_map(|(key, set)| table.get(key).zip(Some(set)))
        {
            all = set(all, node.number()?);
            self.check(node, |bare| add(bare, all))?;
        }
        for &coefficient in Coefficient::ALL {
            if let Some(node) = table.get(coefficient.key()) {
                all = with_coefficient(all, coefficient, node.number()?);
                self.check(node, |bare| add(bare, all))?;
            }
        }
        Ok(all)
    }
}
