//! What is drawn: a simulation, or a frame from a file.

use std::collections::{BTreeMap, BTreeSet};

use glam::DVec3;

use crate::contact::Surface;
use crate::io::{Frame, Geometry};
use crate::query::{OrientedBox, Solid};
use crate::scene::BodyMesh;
use crate::{
    Backend, Domain, Error, Form, PairFinder, Particle, Result, Simulation, Solver, Sphere,
};

/// Something to draw. It converts from a reference to a [`Simulation`], a
/// [`Job`](crate::job::Job) or a [`Frame`].
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a>(Content<'a>);

#[derive(Clone, Copy, Debug)]
enum Content<'a> {
    Simulation(&'a Simulation, Option<Annotations<'a>>),
    Frame(&'a Frame),
}

/// What a job knows about its bodies that its simulation does not.
#[derive(Clone, Copy, Debug)]
pub struct Annotations<'a> {
    pub body_meshes: &'a [BodyMesh],
    /// The name of each kind of body.
    pub type_names: &'a BTreeMap<u32, String>,
    /// Whether grains come or go in any stage, even a later one.
    pub has_flow: bool,
    /// The body that is marked unless the view chooses another.
    pub default_tracer: Option<usize>,
}

/// A subject's bodies at one moment.
#[derive(Default)]
pub(super) struct Cast {
    pub particles: Vec<Particle>,
    /// In ascending order.
    pub ids: Vec<u64>,
    /// One for each body, or none.
    pub forms: Vec<Form>,
}

impl Cast {
    pub fn form(&self, index: usize) -> Form {
        self.forms.get(index).copied().unwrap_or(Form::SPHERE)
    }

    pub fn with_id(&self, id: Option<usize>) -> Option<Particle> {
        let index = self.ids.binary_search(&(id? as u64)).ok()?;
        Some(self.particles[index])
    }

    /// How far a body reaches from its centre along each axis.
    pub fn reach(&self, index: usize) -> DVec3 {
        let body = &self.particles[index];
        match self.form(index).solid(body) {
            Solid::Box(solid) => solid.axes.abs() * solid.half,
            _ => DVec3::splat(body.radius),
        }
    }
}

impl<'a> From<&'a Simulation> for Subject<'a> {
    fn from(simulation: &'a Simulation) -> Self {
        Self(Content::Simulation(simulation, None))
    }
}

impl<'a> From<&'a Frame> for Subject<'a> {
    fn from(frame: &'a Frame) -> Self {
        Self(Content::Frame(frame))
    }
}

impl<'a> Subject<'a> {
    pub(crate) fn annotated(simulation: &'a Simulation, annotations: Annotations<'a>) -> Self {
        Self(Content::Simulation(simulation, Some(annotations)))
    }

    fn annotations(self) -> Option<Annotations<'a>> {
        match self.0 {
            Content::Simulation(_, annotations) => annotations,
            Content::Frame(_) => None,
        }
    }

    /// The simulation that is shown, or `None` for a file's frame. Use it to read the state of a
    /// [`Viewer`](super::Viewer).
    pub fn simulation(self) -> Option<&'a Simulation> {
        match self.0 {
            Content::Simulation(simulation, _) => Some(simulation),
            Content::Frame(_) => None,
        }
    }

    pub(super) fn frame(self) -> Option<&'a Frame> {
        match self.0 {
            Content::Simulation(..) => None,
            Content::Frame(frame) => Some(frame),
        }
    }

    pub(super) fn domain(self) -> Domain {
        match self.0 {
            Content::Simulation(simulation, _) => simulation.domain(),
            Content::Frame(frame) => frame.domain,
        }
    }

    pub(super) fn surfaces(self) -> Vec<Surface> {
        self.simulation().map_or(Vec::new(), Simulation::surfaces)
    }

    pub(super) fn cast(self) -> Result<Cast> {
        let state = match self.0 {
            Content::Simulation(simulation, _) => simulation.state()?,
            Content::Frame(frame) => return cast_of(frame),
        };
        Ok(Cast {
            forms: state.forms().to_vec(),
            ids: state.ids().collect(),
            particles: state.into_particles(),
        })
    }

    pub(super) fn body_meshes(self) -> &'a [BodyMesh] {
        self.annotations()
            .map_or(&[], |annotations| annotations.body_meshes)
    }

    /// The number of ids in use, given the number of bodies `present`. None if bodies come or go,
    /// since any id may then turn up.
    pub(super) fn ids(self, present: usize) -> Option<usize> {
        let has_flow = self.simulation().is_some_and(|simulation| {
            simulation.totals().removed > 0 || simulation.inlet_corners().next().is_some()
        });
        let will_flow = self
            .annotations()
            .is_some_and(|annotations| annotations.has_flow);
        (!has_flow && !will_flow).then_some(present)
    }

    pub(super) fn usual_tracer(self) -> Option<usize> {
        self.annotations()?.default_tracer
    }

    /// The time, or a frame's step if it has no time. When this goes down, the subject has started
    /// again.
    pub(super) fn clock(self) -> f64 {
        match self.0 {
            Content::Frame(frame) => {
                (frame.time.or(frame.step.map(|step| step as f64))).unwrap_or(0.0)
            }
            _ => self.simulation().map_or(0.0, Simulation::time),
        }
    }

    /// Each kind of body that is present or that an inlet will add, with its name, in order.
    pub(super) fn kinds(self, particles: &[Particle]) -> Vec<(u32, String)> {
        if let Content::Frame(Frame {
            types: Some(types), ..
        }) = self.0
        {
            let names = types.names().iter().cloned();
            let mut kinds: Vec<_> = types.numbers().into_iter().zip(names).collect();
            kinds.sort();
            return kinds;
        }
        let coming = self.simulation().map_or(&[][..], Simulation::soft_kinds);
        let present = particles.iter().map(|body| body.kind);
        let kinds: BTreeSet<u32> = present.chain(coming.iter().copied()).collect();
        let name = |kind: u32| match self.annotations() {
            Some(annotations) => {
                (annotations.type_names.get(&kind).cloned()).unwrap_or_else(|| "0".to_owned())
            }
            None => kind.to_string(),
        };
        kinds.into_iter().map(|kind| (kind, name(kind))).collect()
    }

    /// How many others each body touches or is within `margin` of, from a search on the CPU.
    pub(super) fn contacts(self, cast: &Cast, margin: f64, most_pairs: usize) -> Result<Vec<u32>> {
        let particles = &cast.particles;
        let domain = self.domain();
        let is_hard = self
            .simulation()
            .is_some_and(|simulation| simulation.solver() != Solver::Soft);
        let each = || particles.iter().enumerate();
        let thinnest = each()
            .map(|(index, body)| cast.form(index).inradius(body.radius))
            .reduce(f64::min);
        // Hard bodies never quite touch, so they get a margin of 1% of the thinnest diameter.
        let margin = thinnest
            .filter(|_| is_hard)
            .map_or(margin, |radius| margin.max(0.02 * radius));
        let mut finder = PairFinder::internal(Backend::Cpu)?;
        finder.set_interrupt(crate::interrupt::flag());
        finder
            .set_domain(domain)
            .set_margin(margin)
            .set_max_pairs(most_pairs);
        // Oriented boxes are found by their bounding spheres, so their pairs need a further test.
        let (pairs, are_exact) = match self.0 {
            Content::Frame(Frame {
                geometry: Geometry::Boxes(boxes),
                ..
            }) => (finder.find(boxes)?, true),
            _ => {
                let spheres: Vec<_> = particles
                    .iter()
                    .map(|body| Sphere::new(body.position, body.radius))
                    .collect();
                (finder.find(&spheres)?, cast.forms.is_empty())
            }
        };
        let touch = |ends: [usize; 2]| {
            let [from, to] = ends.map(|end| particles[end].position);
            let [first, second] = ends.map(|end| cast.form(end).solid(&particles[end]));
            let shift =
                DVec3::from(from) + DVec3::from(domain.separation(from, to)) - DVec3::from(to);
            first.gap(&second.shifted(shift)) <= margin
        };
        let mut contacts = vec![0; particles.len()];
        for pair in pairs.iter() {
            let ends = [pair.i as usize, pair.j as usize];
            if !ends.iter().all(|&end| particles[end].is_frozen) && (are_exact || touch(ends)) {
                ends.into_iter().for_each(|end| contacts[end] += 1);
            }
        }
        Ok(contacts)
    }
}

fn cast_of(frame: &Frame) -> Result<Cast> {
    frame.check_lengths()?;
    let reason = "are points, which need a `radius` to be drawn";
    let (spheres, forms) = frame
        .spheres_and_forms()
        .ok_or_else(|| Error::setting("bodies", reason))?;
    let kinds = (frame.types.as_ref()).map(|types| (types.numbers(), types.indices()));
    let particle = |(index, &Sphere { centre, radius }): (usize, &Sphere<f64>)| {
        let is_in_range = |value: &f64| value.abs() <= crate::geometry::MAX_MAGNITUDE;
        if !(centre.iter().chain([&radius]).all(is_in_range) && radius >= 0.0) {
            let reason = format!(
                "it is at {centre:?} with a radius of {radius:?}; all must be within 1e150, and the radius not negative"
            );
            return Err(Error::body(index, reason));
        }
        let mut position = DVec3::from(centre);
        if frame.domain.dim() == 2 {
            position.z = 0.0;
        }
        Ok(Particle::new(position.into(), radius)
            .with_velocity(frame.velocities.as_ref().map_or([0.0; 3], |all| all[index]))
            .with_kind(
                kinds
                    .as_ref()
                    .map_or(0, |(numbers, each)| numbers[each[index] as usize]),
            ))
    };
    let checked = |(index, form): (usize, &Form)| {
        let half = form.half_extents.unwrap_or_default();
        let solid = OrientedBox::new([0.0; 3], half, form.orientation)
            .map_err(|error| Error::body(index, error.to_string()))?;
        Ok(form.with_orientation(solid.orientation()))
    };
    Ok(Cast {
        particles: spheres
            .iter()
            .enumerate()
            .map(particle)
            .collect::<Result<_>>()?,
        ids: (0..spheres.len() as u64).collect(),
        forms: forms
            .iter()
            .enumerate()
            .map(checked)
            .collect::<Result<_>>()?,
    })
}
