//! What is drawn: a simulation, or a frame from a file.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::contact::Surface;
use crate::io::{Frame, Geometry};
use crate::job::{Job, Skin};
use crate::query::{OrientedBox, Solid};
use crate::scene::Preset;
use crate::{
    Backend, Domain, Error, Form, PairFinder, Particle, Result, Simulation, Solver, Sphere,
};

/// Something to draw. It converts from a reference to a [`Simulation`], a [`Job`] or a [`Frame`].
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a>(Held<'a>);

#[derive(Clone, Copy, Debug)]
enum Held<'a> {
    Simulation(&'a Simulation),
    Job(&'a Job),
    Frame(&'a Frame),
}

/// A subject's bodies at one moment.
#[derive(Default)]
pub(super) struct Cast {
    pub particles: Vec<Particle>,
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
        Self(Held::Simulation(simulation))
    }
}

impl<'a> From<&'a Job> for Subject<'a> {
    fn from(job: &'a Job) -> Self {
        Self(Held::Job(job))
    }
}

impl<'a> From<&'a Frame> for Subject<'a> {
    fn from(frame: &'a Frame) -> Self {
        Self(Held::Frame(frame))
    }
}

impl<'a> Subject<'a> {
    /// The simulation, unless it is a file's frame.
    #[doc(hidden)]
    pub fn simulation(self) -> Option<&'a Simulation> {
        match self.0 {
            Held::Simulation(simulation) => Some(simulation),
            Held::Job(job) => Some(job.simulation()),
            Held::Frame(_) => None,
        }
    }

    pub(super) fn domain(self) -> Domain {
        match self.0 {
            Held::Simulation(simulation) => simulation.domain(),
            Held::Job(job) => job.simulation().domain(),
            Held::Frame(frame) => frame.domain,
        }
    }

    pub(super) fn surfaces(self) -> Vec<Surface> {
        self.simulation().map_or(Vec::new(), Simulation::surfaces)
    }

    pub(super) fn cast(self) -> Result<Cast> {
        let state = match self.0 {
            Held::Simulation(simulation) => simulation.state()?,
            Held::Job(job) => job.simulation().state()?,
            Held::Frame(frame) => return cast_of(frame),
        };
        Ok(Cast {
            forms: state.forms().to_vec(),
            ids: state.ids().collect(),
            particles: state.into_particles(),
        })
    }

    pub(super) fn skins(self) -> &'a [Skin] {
        match self.0 {
            Held::Job(job) => &job.labels().skins,
            _ => &[],
        }
    }

    /// How many ids have been given, unless more may be.
    pub(super) fn ids(self, present: usize) -> Option<usize> {
        let has_flow =
            |own: &Simulation| own.totals().removed > 0 || own.inlet_corners().next().is_some();
        let will_flow = matches!(self.0, Held::Job(job) if job.labels().has_flow());
        (!will_flow && !self.simulation().is_some_and(has_flow)).then_some(present)
    }

    pub(super) fn usual_tracer(self) -> Option<usize> {
        matches!(self.0, Held::Job(job) if job.preset() == Some(Preset::Mix)).then_some(0)
    }

    /// A number that grows from picture to picture, until the subject starts again.
    pub(super) fn clock(self) -> f64 {
        match self.0 {
            Held::Frame(frame) => {
                (frame.time.or(frame.step.map(|step| step as f64))).unwrap_or(0.0)
            }
            _ => self.simulation().map_or(0.0, Simulation::time),
        }
    }

    /// Each kind, with its name.
    pub(super) fn kinds(self, particles: &[Particle]) -> Vec<(u32, String)> {
        if let Held::Frame(Frame {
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
        let name = |kind: u32| match self.0 {
            Held::Job(job) => job.labels().name_of(kind).to_owned(),
            _ => kind.to_string(),
        };
        kinds.into_iter().map(|kind| (kind, name(kind))).collect()
    }

    /// How many others each body touches, from a search on the CPU.
    pub(super) fn contacts(self, cast: &Cast, most_pairs: usize) -> Result<Vec<u32>> {
        let (particles, domain) = (&cast.particles, self.domain());
        let is_hard = self
            .simulation()
            .is_some_and(|own| own.solver() != Solver::Soft);
        let each = || particles.iter().enumerate();
        let least = each()
            .map(|(index, body)| cast.form(index).thinness(body.radius))
            .reduce(f64::min);
        let margin = least
            .filter(|_| is_hard)
            .map_or(0.0, |radius| 0.02 * radius);
        let mut finder = PairFinder::new(Backend::Cpu)?;
        finder
            .set_domain(domain)
            .set_margin(margin)
            .set_max_pairs(most_pairs);
        let (pairs, are_exact) = match self.0 {
            Held::Frame(Frame {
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
    let reason = "are points, which need a --radius to be drawn";
    let (spheres, forms) = frame
        .spheres_and_forms()
        .ok_or_else(|| Error::setting("bodies", reason))?;
    let kinds = (frame.types.as_ref()).map(|types| (types.numbers(), types.indices()));
    let particle = |(index, &Sphere { centre, radius }): (usize, &Sphere<f64>)| {
        let is_sound = |value: &f64| value.abs() <= crate::geometry::MAX_MAGNITUDE;
        if !(centre.iter().chain([&radius]).all(is_sound) && radius >= 0.0) {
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
