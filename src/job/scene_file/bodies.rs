//! A scene's groups of bodies.

use std::path::Path;

use glam::DVec3;

use super::domain::domain;
use super::keys::{FILE_KEYS, GENERATOR_KEYS};
use super::node::{Node, Read};
use super::shape::Shape;
use crate::Ranks;
use crate::io::Labels;
use crate::io::{Frame, Geometry, ReadOptions};
use crate::scene::{Gas, Lattice, Preset, Scatter, Sizes, upright};
use crate::{Domain, Error, Form, MAX_BODIES, Particle, Solver, check_memory};

const LATTICES: &[(&str, Lattice)] = &[
    ("sc", Lattice::Cubic),
    ("bcc", Lattice::BodyCentred),
    ("fcc", Lattice::FaceCentred),
    ("hcp", Lattice::Hexagonal),
];

/// The bodies of all the groups together. The domain is in the labels.
pub struct Start {
    pub particles: Vec<Particle>,
    /// One for each body, or none.
    pub forms: Vec<Form>,
    pub labels: Labels,
    /// How many of the first bodies the preset made.
    pub preset_count: usize,
    /// Where the bodies came from, in their order. A frame that replaces the groups counts as one.
    pub sources: Vec<GroupSource>,
}

/// What is known of a group beyond its bodies and its table.
pub struct GroupSource {
    pub count: usize,
    /// Whether its file or frame had masses.
    pub has_masses: bool,
    /// Whether it came in a box of its own, as a gas does.
    pub has_own_box: bool,
}

impl Start {
    /// The solver for a scene that names none: rigid if there are boxes or meshes.
    pub fn default_solver(&self) -> Solver {
        let has_meshes = !self.labels.body_meshes.is_empty() && self.labels.domain.dim() == 3;
        match has_meshes || self.forms.iter().any(|form| form.half_extents.is_some()) {
            true => Solver::Rigid,
            false => Solver::default(),
        }
    }

    /// Appends a group. Once any group has forms, the bodies of the others get that of a sphere.
    fn add(&mut self, mut bodies: Vec<Particle>, forms: Vec<Form>) {
        if !forms.is_empty() {
            self.forms.resize(self.particles.len(), Form::SPHERE);
            self.forms.extend(forms);
        }
        match self.particles.is_empty() {
            true => self.particles = bodies,
            false => self.particles.append(&mut bodies),
        }
        if !self.forms.is_empty() {
            self.forms.resize(self.particles.len(), Form::SPHERE);
        }
    }
}

/// The bodies of one `[[bodies]]` table.
struct Group {
    bodies: Vec<Particle>,
    /// One for each body, or none.
    forms: Vec<Form>,
    /// The box that they came in. The first group's is the domain, unless the scene states one.
    own_box: Option<Domain>,
}

/// Reads groups of bodies. It holds the settings that all groups share.
struct GroupReader<'a> {
    folder: &'a Path,
    ranks: &'a Ranks,
    /// If the scene states none, the first group settles it.
    dim: Option<usize>,
    seed: u64,
    /// The `[domain]`, if it has corners.
    stated: Option<Domain>,
    /// The axes along which a generated gas is periodic, so that its bodies may cross its box's faces.
    periodic: [bool; 3],
}

/// The dimension that the scene states: by the key `dim`, or by the length of the first point that
/// its domain or its first group lists.
pub fn stated_dim(root: &Node) -> Read<Option<usize>> {
    let first_group = root.all("bodies").first();
    let group_point =
        first_group.and_then(|group| group.get("min").or(group.all("positions").first()));
    let point = root.table("domain")?.get("min").or(group_point);
    let coordinates = point.and_then(|point| point.list().ok());
    let dim = root.read("dim", |dim| match dim.count()? {
        count @ (2 | 3) => Ok(count as usize),
        count => Err(dim.error(format!("is {count}, and must be 2 or 3"))),
    })?;
    Ok(dim.or(coordinates.map(|coordinates| coordinates.len().clamp(2, 3))))
}

/// Checks that there is memory for all the bodies that the groups will generate, and for `extra`
/// bytes with each, before time is spent on any. Counts that are out of range are refused later.
pub fn check_counts(root: &Node, extra: usize, ranks: &Ranks) -> Read<()> {
    let mut total: usize = 0;
    for node in root
        .all("bodies")
        .iter()
        .filter_map(|group| group.get("count"))
    {
        if let Some(count) = node
            .count()
            .ok()
            .filter(|&count| count <= MAX_BODIES as u64)
        {
            total = total.saturating_add(ranks.block(count as usize).len());
            check_memory(total, "bodies", size_of::<Particle>() + extra)
                .map_err(|error| node.locate(error))?;
        }
    }
    Ok(())
}

/// Reads or generates every group. A `given` frame replaces the groups, and the domain too if the
/// frame has a box. Each rank keeps its block of each group.
pub fn start(
    root: &Node,
    folder: &Path,
    preset: Option<Preset>,
    given: Option<Frame>,
    ranks: &Ranks,
) -> Read<Start> {
    let table = root.table("domain")?;
    let dim = stated_dim(root)?;
    let open = if dim == Some(2) {
        Domain::OPEN_2D
    } else {
        Domain::OPEN
    };
    let has_corners = table.has("min") || table.has("max");
    let stated = has_corners
        .then(|| domain(table, open, preset))
        .transpose()?;
    let mut start = Start {
        particles: Vec::new(),
        forms: Vec::new(),
        labels: Labels::default(),
        preset_count: 0,
        sources: Vec::new(),
    };
    start.labels.ranks = ranks.clone();
    if let Some(frame) = given {
        start.labels.domain = stated
            .filter(|_| frame.domain.min() == frame.domain.max())
            .unwrap_or(frame.domain);
        start.sources.push(GroupSource {
            count: frame.len(),
            has_masses: frame.masses.is_some(),
            has_own_box: frame.domain.min() != frame.domain.max(),
        });
        (start.particles, start.forms) = particles_of(frame, &mut start.labels, true)?;
        return Ok(start);
    }
    let seed = root.read("seed", Node::seed)?.unwrap_or(0);
    let boundaries = table.all("boundaries");
    let is_periodic = |axis: usize| {
        boundaries
            .get(axis)
            .or(boundaries.first())
            .is_none_or(|kind| kind.text().is_ok_and(|kind| kind == "periodic"))
    };
    let periodic = [0, 1, 2].map(|axis| !has_corners && is_periodic(axis));
    let mut reader = GroupReader {
        folder,
        ranks,
        dim,
        seed,
        stated,
        periodic,
    };
    let mut first_box = None;
    let groups = match root.all("bodies") {
        // A preset with no `[[bodies]]` has one group, with every key left out.
        [] if preset.is_some() => std::slice::from_ref(root.table("bodies")?),
        groups => groups,
    };
    for (number, group) in groups.iter().enumerate() {
        let shape = Shape::read(group, folder)?;
        let mut has_masses = false;
        let Group {
            mut bodies,
            mut forms,
            own_box,
        } = if group.has("file") {
            let frame = reader.file(group)?;
            let own_box = Some(frame.domain);
            has_masses = frame.masses.is_some();
            let (bodies, forms) = particles_of(frame, &mut start.labels, number == 0)
                .map_err(|error| group.locate(error))?;
            Group {
                bodies,
                forms,
                own_box,
            }
        } else if group.has("positions") {
            let bodies = ranks.own_block(reader.listed(group, &shape, &mut start.labels)?);
            Group {
                bodies,
                forms: Vec::new(),
                own_box: None,
            }
        } else {
            // The preset generates only the first group, and not if that has corners of its own.
            let preset = preset.filter(|_| number == 0 && !group.has("min"));
            let (mut bodies, own_box) = reader.generated(group, &shape, number, preset)?;
            let forms = preset
                .filter(|_| shape.radius().is_none())
                .map_or(Vec::new(), |preset| preset.forms(&bodies));
            start.labels.columns.spins |= !forms.is_empty();
            if preset.is_some() {
                start.preset_count = bodies.len();
            }
            if !group.has("type") {
                start.labels.register_kinds(&mut bodies);
            }
            Group {
                bodies,
                forms,
                own_box,
            }
        };
        let group_box = own_box.unwrap_or(open);
        shape.apply(&bodies, &mut forms, reader.seed_of(group, number)?);
        apply_common_keys(
            group,
            &mut bodies,
            *reader.dim.get_or_insert(group_box.dim()),
            &mut start.labels,
        )?;
        first_box = first_box.or(Some(group_box));
        let first = start.particles.len() as u64;
        start
            .labels
            .body_meshes
            .extend(shape.body_mesh(first..first + bodies.len() as u64));
        start.sources.push(GroupSource {
            count: bodies.len(),
            has_masses,
            has_own_box: own_box.is_some(),
        });
        start.add(bodies, forms);
    }
    let starts_with_file = groups.first().is_some_and(|first| first.has("file"));
    start.labels.domain = match stated {
        Some(stated) => stated,
        None => domain(
            table,
            first_box.unwrap_or(open),
            preset.filter(|_| starts_with_file),
        )?,
    };
    Ok(start)
}

impl GroupReader<'_> {
    fn seed_of(&self, group: &Node, number: usize) -> Read<u64> {
        Ok(group
            .read("seed", Node::seed)?
            .unwrap_or(self.seed.wrapping_add(number as u64)))
    }

    fn file(&self, group: &Node) -> Read<Frame> {
        for keys in [GENERATOR_KEYS, "positions half_extents"] {
            group.forbid(keys, "does not apply to bodies from a file")?;
        }
        let mut options = ReadOptions::new().ranks(self.ranks);
        if let Some(format) = group.read("format", Node::parsed)? {
            options = options.format(format);
        }
        if let Some(columns) = group.read("columns", Node::list)? {
            options = options.columns(columns.iter().map(Node::text).collect::<Read<Vec<_>>>()?);
        }
        let file = group.require("file")?;
        let index = group.read("frame", Node::size)?.unwrap_or(0);
        let reader = options.open(self.folder.join(file.text()?));
        let mut frame = reader
            .and_then(|mut reader| reader.read_frame(index))
            .map_err(|error| file.locate(error))?;
        if frame.has_oriented_boxes() || matches!(frame.geometry, Geometry::Boxes(_)) {
            group.forbid("radius scale_radii", "does not apply to a file of boxes")?;
        }
        let radius = group.read("radius", Node::non_negative)?;
        let scale = group
            .read("scale_radii", Node::non_negative)?
            .unwrap_or(1.0);
        if let Geometry::Points(centres) = &frame.geometry {
            let radius = radius.ok_or_else(|| file.error("gives no sizes; add the key radius"))?;
            frame.geometry = Geometry::Spheres(
                centres
                    .iter()
                    .map(|&centre| crate::Sphere::new(centre, radius))
                    .collect(),
            );
        }
        if let Geometry::Spheres(spheres) = &mut frame.geometry {
            spheres
                .iter_mut()
                .for_each(|sphere| sphere.radius = radius.unwrap_or(sphere.radius) * scale);
        }
        match self.dim {
            Some(dim) if dim != frame.domain.dim() => Err(file.error(format!(
                "is {}D, and the scene is {dim}D",
                frame.domain.dim()
            ))),
            _ => Ok(frame),
        }
    }

    fn listed(&self, group: &Node, shape: &Shape, labels: &mut Labels) -> Read<Vec<Particle>> {
        for keys in [GENERATOR_KEYS, FILE_KEYS] {
            group.forbid(keys, "does not apply to listed bodies")?;
        }
        let positions = group.require("positions")?.list()?;
        let radius = match shape.radius() {
            Some(own) if !group.has("radius") => own,
            _ => group.require("radius")?.non_negative()?,
        };
        let kind = if group.has("type") {
            0
        } else {
            labels.register("0")
        };
        let body = |at: &Node| {
            Ok(Particle::new(at.vector(self.dim.unwrap_or(3))?, radius).with_kind(kind))
        };
        positions.iter().map(body).collect()
    }

    /// Generates a group: either a gas or a crystal in a box of its own, which is returned too, or
    /// bodies that are scattered between two corners.
    fn generated(
        &self,
        group: &Node,
        shape: &Shape,
        number: usize,
        preset: Option<Preset>,
    ) -> Read<(Vec<Particle>, Option<Domain>)> {
        group.forbid(FILE_KEYS, "applies only to bodies from a file")?;
        group.forbid(
            "radius",
            "does not apply to generated bodies; give their mean diameter",
        )?;
        let dim = self.dim.unwrap_or(3);
        let locate = |error| group.locate(error);
        let count = match preset {
            Some(preset) if !group.has("count") => preset.usual_bodies(),
            _ => group.require("count")?.size()?,
        };
        let seed = self.seed_of(group, number)?;
        let sizes: Sizes = group.read("sizes", Node::parsed)?.unwrap_or_default();
        let diameter = group.read("diameter", Node::positive)?;
        let diameter = diameter.unwrap_or(2.0 * shape.radius().unwrap_or(0.5));
        let has_own_box = preset.is_some() || group.has("packing") || group.has("lattice");
        let region = match group.has("min") || group.has("max") {
            true => Some([
                group.require("min")?.vector(dim)?,
                group.require("max")?.vector(dim)?,
            ]),
            false => self
                .stated
                .filter(|_| !has_own_box)
                .map(|all| [all.min(), all.max()]),
        };
        if let Some(corners) = region {
            group.forbid(
                "packing lattice",
                "does not apply between corners, where the count sets the packing",
            )?;
            let temperature = group
                .read("temperature", Node::non_negative)?
                .unwrap_or(0.0);
            let mut bodies = Scatter {
                count,
                dim,
                sizes,
                diameter,
                seed,
            }
            .between(corners)
            .map_err(locate)?;
            scale_speeds(group, &mut bodies, temperature)?;
            return Ok((self.ranks.own_block(bodies), None));
        }
        let mut gas = Gas::new(count).dim(dim).seed(seed).sizes(sizes);
        if let Some(lattice) = group.read("lattice", |name| name.choice(LATTICES))? {
            gas = gas.lattice(lattice);
        }
        if let Some(packing) = group.read("packing", Node::number)? {
            gas = gas.packing(packing);
        }
        let generated = preset.map_or_else(
            || {
                (gas.periodic(self.periodic).generate())
                    .map(|(all, own)| (self.ranks.own_block(all), own))
            },
            |preset| preset.generate_block(gas, self.ranks),
        );
        let (mut bodies, own) = generated.map_err(locate)?;
        for body in &mut bodies {
            body.position = body.position.map(|at| at * diameter);
            body.radius *= diameter;
        }
        scale_speeds(
            group,
            &mut bodies,
            group
                .read("temperature", Node::non_negative)?
                .unwrap_or(1.0),
        )?;
        let corners = [own.min(), own.max()].map(|corner| corner.map(|at| at * diameter));
        let own_box = upright(dim, corners, own.boundaries()).map_err(locate)?;
        Ok((bodies, Some(own_box)))
    }
}

/// Bodies are generated with unit mean mass at kT = 1. This scales their velocities so that they
/// have `temperature` once they are given the group's `mass`.
fn scale_speeds(group: &Node, bodies: &mut [Particle], temperature: f64) -> Read<()> {
    let scale = (temperature / group.read("mass", Node::positive)?.unwrap_or(1.0)).sqrt();
    if scale != 1.0 {
        // Adding zero turns -0.0 into 0.0.
        bodies
            .iter_mut()
            .for_each(|body| body.velocity = body.velocity.map(|part| part * scale + 0.0));
    }
    Ok(())
}

/// Applies the keys that any group, or an inlet, may have.
pub fn apply_common_keys(
    group: &Node,
    bodies: &mut [Particle],
    dim: usize,
    labels: &mut Labels,
) -> Read<()> {
    let vector = |key| group.read(key, |node| node.vector(dim).map(DVec3::from));
    let offset = vector("offset")?;
    let velocity = vector("velocity")?;
    let mass = group.read("mass", Node::positive)?;
    let spin = group.read("spin", |node| node.spin(dim))?;
    let kind = group
        .read("type", Node::name)?
        .map(|name| labels.register(&name));
    let is_frozen = group.read("frozen", Node::boolean)?;
    let plus = |own: [f64; 3], more: Option<DVec3>| {
        more.map_or(own, |more| (more + DVec3::from(own)).into())
    };
    labels.columns.spins |= spin.is_some();
    for body in bodies {
        body.position = plus(body.position, offset);
        body.velocity = plus(body.velocity, velocity);
        body.mass *= mass.unwrap_or(1.0);
        body.spin = spin.unwrap_or(body.spin);
        body.kind = kind.unwrap_or(body.kind);
        body.is_frozen = is_frozen.unwrap_or(body.is_frozen);
        labels.columns.frozen |= body.is_frozen;
    }
    labels.columns.frozen = labels.ranks.any(labels.columns.frozen);
    Ok(())
}

/// A file's bodies, at rest and of unit mass unless it says otherwise. Only the first group keeps
/// its ids, since those of two files may clash.
fn particles_of(
    frame: Frame,
    labels: &mut Labels,
    is_first: bool,
) -> crate::Result<(Vec<Particle>, Vec<Form>)> {
    let reason = "are points, and need a radius";
    let (spheres, forms) = frame
        .spheres_and_forms()
        .ok_or_else(|| Error::setting("bodies", reason))?;
    let kinds: Vec<u32> = match &frame.types {
        Some(types) => {
            // Every rank must number the types alike, whichever of them it has.
            let all = labels.ranks.gather(types.names().to_vec())?;
            all.iter()
                .flatten()
                .for_each(|name| _ = labels.register(name));
            types
                .names()
                .iter()
                .map(|name| labels.register(name))
                .collect()
        }
        None => vec![labels.register("0")],
    };
    let particle = |(index, sphere): (usize, &crate::Sphere<f64>)| {
        let mut particle = Particle::new(sphere.centre, sphere.radius)
            .with_velocity(frame.velocities.as_ref().map_or([0.0; 3], |all| all[index]))
            .with_mass(frame.masses.as_ref().map_or(1.0, |all| all[index]))
            .with_kind(
                kinds[frame
                    .types
                    .as_ref()
                    .map_or(0, |all| all.indices()[index] as usize)],
            )
            .with_spin(frame.spins.as_ref().map_or([0.0; 3], |all| all[index]));
        particle.is_frozen = frame.frozen.as_ref().is_some_and(|all| all[index]);
        particle
    };
    let particles: Vec<_> = spheres.iter().enumerate().map(particle).collect();
    let forms = forms.into_owned();
    labels.columns.types |= frame.types.is_some();
    labels.columns.spins |= frame.spins.is_some();
    labels.columns.frozen |= labels
        .ranks
        .any(particles.iter().any(|body| body.is_frozen));
    if is_first {
        labels.ids = frame.ids.unwrap_or_default();
        labels.images = frame.images.unwrap_or_default();
    }
    Ok((particles, forms))
}
