//! A scene's groups of bodies.

use std::collections::BTreeMap;
use std::path::Path;

use glam::DVec3;

use super::domain::domain;
use super::keys::{OF_FILE, OF_GENERATED};
use super::labels::Labels;
use super::node::{Node, Read};
use super::shape::Shape;
use crate::io::{Frame, Geometry, ReadOptions};
use crate::scene::{Gas, Lattice, Preset, Scatter, Sizes, upright};
use crate::{Domain, Error, Form, Particle, Solver};

const LATTICES: &[(&str, Lattice)] = &[
    ("sc", Lattice::Cubic),
    ("bcc", Lattice::BodyCentred),
    ("fcc", Lattice::FaceCentred),
    ("hcp", Lattice::Hexagonal),
];

/// The bodies at the start. The labels hold the box.
pub struct Start {
    pub particles: Vec<Particle>,
    /// One for each body, or none.
    pub forms: Vec<Form>,
    pub labels: Labels,
    /// How many of the first bodies the preset made.
    pub of_preset: usize,
}

impl Start {
    /// Where the scene names none.
    pub fn usual_solver(&self) -> Solver {
        let has_meshes = !self.labels.skins.is_empty() && self.labels.domain.dim() == 3;
        match has_meshes || self.forms.iter().any(|form| form.half_extents.is_some()) {
            true => Solver::Rigid,
            false => Solver::default(),
        }
    }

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

/// What the groups share.
struct Site<'a> {
    folder: &'a Path,
    dim: Option<usize>,
    seed: u64,
    /// The `[domain]`, if it has corners.
    stated: Option<Domain>,
    /// The axes along which a gas may reach over the faces of its own box.
    periodic: [bool; 3],
}

/// `given` replaces the file's groups, and its box if it has one.
pub fn start(
    root: &Node,
    folder: &Path,
    preset: Option<Preset>,
    given: Option<Frame>,
) -> Read<Start> {
    let table = root.table("domain")?;
    let first_point = root
        .all("bodies")
        .first()
        .and_then(|group| group.get("min").or(group.all("positions").first()));
    let listed = table
        .get("min")
        .or(first_point)
        .and_then(|point| point.list().ok());
    let dim = root.read("dim", |dim| match dim.count()? {
        count @ (2 | 3) => Ok(count as usize),
        count => Err(dim.flaw(format!("is {count}, and must be 2 or 3"))),
    })?;
    let dim = dim.or(listed.map(|parts| parts.len().clamp(2, 3)));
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
        of_preset: 0,
    };
    if let Some(frame) = given {
        start.labels.domain = stated
            .filter(|_| frame.domain.min() == frame.domain.max())
            .unwrap_or(frame.domain);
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
    let (mut site, mut own) = (
        Site {
            folder,
            dim,
            seed,
            stated,
            periodic,
        },
        None,
    );
    let groups = match root.all("bodies") {
        [] if preset.is_some() => std::slice::from_ref(root.table("bodies")?),
        groups => groups,
    };
    for (number, group) in groups.iter().enumerate() {
        let shape = Shape::read(group, folder)?;
        let ((mut bodies, mut forms), its_box) = if group.has("file") {
            let frame = site.file(group)?;
            let its_box = frame.domain;
            (
                particles_of(frame, &mut start.labels, number == 0)
                    .map_err(|error| group.blame(error))?,
                its_box,
            )
        } else if group.has("positions") {
            (
                (site.listed(group, &shape, &mut start.labels)?, Vec::new()),
                open,
            )
        } else {
            let preset = preset.filter(|_| number == 0 && !group.has("min"));
            let (mut bodies, its_box) = site.generated(group, &shape, number, preset)?;
            let forms = preset
                .filter(|_| shape.radius().is_none())
                .map_or(Vec::new(), |preset| preset.forms(&bodies));
            start.labels.columns.spins |= !forms.is_empty();
            if preset.is_some() {
                start.of_preset = bodies.len();
            }
            if !group.has("type") {
                label(&mut bodies, &mut start.labels);
            }
            ((bodies, forms), its_box.unwrap_or(open))
        };
        shape.apply(&bodies, &mut forms, site.seed_of(group, number)?);
        dress(
            group,
            &mut bodies,
            *site.dim.get_or_insert(its_box.dim()),
            &mut start.labels,
        )?;
        own = own.or(Some(its_box));
        let first = start.particles.len() as u64;
        start
            .labels
            .skins
            .extend(shape.skin(first..first + bodies.len() as u64));
        start.add(bodies, forms);
    }
    let (own, is_of_file) = (
        own.unwrap_or(open),
        groups.first().is_some_and(|first| first.has("file")),
    );
    start.labels.domain = match stated {
        Some(stated) => stated,
        None => domain(table, own, preset.filter(|_| is_of_file))?,
    };
    Ok(start)
}

impl Site<'_> {
    fn seed_of(&self, group: &Node, number: usize) -> Read<u64> {
        Ok(group
            .read("seed", Node::seed)?
            .unwrap_or(self.seed.wrapping_add(number as u64)))
    }

    fn file(&self, group: &Node) -> Read<Frame> {
        for keys in [OF_GENERATED, "positions half_extents"] {
            group.forbid(keys, "does not apply to bodies from a file")?;
        }
        let mut options = ReadOptions::new();
        if let Some(format) = group.read("format", Node::parsed)? {
            options = options.format(format);
        }
        if let Some(columns) = group.read("columns", Node::list)? {
            options = options.columns(columns.iter().map(Node::text).collect::<Read<Vec<_>>>()?);
        }
        let (file, index) = (
            group.need("file")?,
            group.read("frame", Node::count)?.unwrap_or(0),
        );
        let reader = options.open(self.folder.join(file.text()?));
        let mut frame = reader
            .and_then(|mut reader| reader.read_frame(index as usize))
            .map_err(|error| file.blame(error))?;
        if frame.has_oriented_boxes() || matches!(frame.geometry, Geometry::Boxes(_)) {
            group.forbid("radius scale_radii", "does not apply to a file of boxes")?;
        }
        let radius = group.read("radius", Node::amount)?;
        let scale = group.read("scale_radii", Node::amount)?.unwrap_or(1.0);
        if let Geometry::Points(centres) = &frame.geometry {
            let radius = radius.ok_or_else(|| file.flaw("gives no sizes; add the key radius"))?;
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
            Some(dim) if dim != frame.domain.dim() => Err(file.flaw(format!(
                "is {}D, and the scene is {dim}D",
                frame.domain.dim()
            ))),
            _ => Ok(frame),
        }
    }

    fn listed(&self, group: &Node, shape: &Shape, labels: &mut Labels) -> Read<Vec<Particle>> {
        for keys in [OF_GENERATED, OF_FILE] {
            group.forbid(keys, "does not apply to listed bodies")?;
        }
        let positions = group.need("positions")?.list()?;
        let radius = match shape.radius() {
            Some(own) if !group.has("radius") => own,
            _ => group.need("radius")?.amount()?,
        };
        let kind = if group.has("type") {
            0
        } else {
            labels.admit("0")
        };
        let body = |at: &Node| {
            Ok(Particle::new(at.vector(self.dim.unwrap_or(3))?, radius).with_kind(kind))
        };
        positions.iter().map(body).collect()
    }

    /// Bodies in a box of their own, or scattered over a region.
    fn generated(
        &self,
        group: &Node,
        shape: &Shape,
        number: usize,
        preset: Option<Preset>,
    ) -> Read<(Vec<Particle>, Option<Domain>)> {
        group.forbid(OF_FILE, "applies only to bodies from a file")?;
        group.forbid(
            "radius",
            "does not apply to generated bodies; give their mean diameter",
        )?;
        let (dim, blame) = (self.dim.unwrap_or(3), |error| group.blame(error));
        let count = match preset {
            Some(preset) if !group.has("count") => preset.usual_bodies(),
            _ => group.need("count")?.count()? as usize,
        };
        let seed = self.seed_of(group, number)?;
        let sizes: Sizes = group.read("sizes", Node::parsed)?.unwrap_or_default();
        let diameter = group.read("diameter", Node::positive)?;
        let diameter = diameter.unwrap_or(2.0 * shape.radius().unwrap_or(0.5));
        let has_own_box = preset.is_some() || group.has("packing") || group.has("lattice");
        let region = match group.has("min") || group.has("max") {
            true => Some([
                group.need("min")?.vector(dim)?,
                group.need("max")?.vector(dim)?,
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
            let temperature = group.read("temperature", Node::amount)?.unwrap_or(0.0);
            let mut bodies = Scatter {
                count,
                dim,
                sizes,
                diameter,
                seed,
            }
            .between(corners)
            .map_err(blame)?;
            scale_speeds(group, &mut bodies, temperature)?;
            return Ok((bodies, None));
        }
        let mut gas = Gas::new(count).dim(dim).seed(seed).sizes(sizes);
        if let Some(lattice) = group.read("lattice", |name| name.choice(LATTICES))? {
            gas = gas.lattice(lattice);
        }
        if let Some(packing) = group.read("packing", Node::number)? {
            gas = gas.packing(packing);
        }
        let generated = preset.map_or_else(
            || gas.periodic(self.periodic).generate(),
            |preset| preset.generate(gas),
        );
        let (mut bodies, own) = generated.map_err(blame)?;
        for body in &mut bodies {
            (body.position, body.radius) = (
                body.position.map(|at| at * diameter),
                body.radius * diameter,
            );
        }
        scale_speeds(
            group,
            &mut bodies,
            group.read("temperature", Node::amount)?.unwrap_or(1.0),
        )?;
        let ([min, max], kinds) = (
            [own.min(), own.max()].map(|corner| corner.map(|at| at * diameter)),
            own.boundaries(),
        );
        Ok((
            bodies,
            Some(upright(dim, [min, max], kinds).map_err(blame)?),
        ))
    }
}

/// Takes bodies of unit mean mass from kT = 1 to this one, at the mass that the group will get.
fn scale_speeds(group: &Node, bodies: &mut [Particle], temperature: f64) -> Read<()> {
    let scale = (temperature / group.read("mass", Node::positive)?.unwrap_or(1.0)).sqrt();
    if scale != 1.0 {
        bodies
            .iter_mut()
            .for_each(|body| body.velocity = body.velocity.map(|part| part * scale + 0.0));
    }
    Ok(())
}

/// Makes generated kinds known as types.
pub fn label(bodies: &mut [Particle], labels: &mut Labels) {
    let mut kinds = BTreeMap::new();
    for body in bodies {
        body.kind = *kinds
            .entry(body.kind)
            .or_insert_with(|| labels.admit(&body.kind.to_string()));
    }
}

/// Applies the keys that any group, or an inlet, may have.
pub fn dress(group: &Node, bodies: &mut [Particle], dim: usize, labels: &mut Labels) -> Read<()> {
    let vector = |key| group.read(key, |node| node.vector(dim).map(DVec3::from));
    let (offset, velocity) = (vector("offset")?, vector("velocity")?);
    let (mass, spin) = (
        group.read("mass", Node::positive)?,
        group.read("spin", |node| node.spin(dim))?,
    );
    let kind = group
        .read("type", Node::name)?
        .map(|name| labels.admit(&name));
    let is_frozen = group.read("frozen", Node::truth)?;
    let plus = |own: [f64; 3], more: Option<DVec3>| {
        more.map_or(own, |more| (more + DVec3::from(own)).into())
    };
    labels.columns.spins |= spin.is_some();
    for body in bodies {
        (body.position, body.velocity) =
            (plus(body.position, offset), plus(body.velocity, velocity));
        body.mass *= mass.unwrap_or(1.0);
        body.spin = spin.unwrap_or(body.spin);
        body.kind = kind.unwrap_or(body.kind);
        body.is_frozen = is_frozen.unwrap_or(body.is_frozen);
        labels.columns.frozen |= body.is_frozen;
    }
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
        Some(types) => types
            .names()
            .iter()
            .map(|name| labels.admit(name))
            .collect(),
        None => vec![labels.admit("0")],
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
    labels.columns.frozen |= particles.iter().any(|body| body.is_frozen);
    if is_first {
        (labels.ids, labels.images) = (
            frame.ids.unwrap_or_default(),
            frame.images.unwrap_or_default(),
        );
    }
    Ok((particles, forms))
}
