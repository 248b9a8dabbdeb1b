//! What is drawn: a simulation, or a frame from a file.

use std::collections::BTreeSet;

use glam::DVec3;

use crate::contact::Surface;
use crate::io::{Frame, Job};
use crate::scene::Preset;
use crate::{Backend, Domain, Error, PairFinder, Particle, Result, Simulation, Solver, Sphere};

/// Something to draw. It converts from a reference to a [`Simulation`], a [`Job`] or a [`Frame`].
#[derive(Clone, Copy, Debug)]
pub struct Subject<'a>(Held<'a>);

#[derive(Clone, Copy, Debug)]
enum Held<'a> {
    Simulation(&'a Simulation),
    Job(&'a Job),
    Frame(&'a Frame),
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

    pub(super) fn particles(self) -> Result<Vec<Particle>> {
        Ok(self.particles_and(None)?.0)
    }

    /// The bodies, and the one with this id if it is there.
    pub(super) fn particles_and(
        self,
        id: Option<usize>,
    ) -> Result<(Vec<Particle>, Option<Particle>)> {
        let of_simulation = |simulation: &Simulation| {
            simulation.state().map(|state| {
                let index = id.and_then(|id| state.ids().position(|each| each == id as u64));
                (state.into_particles(), index)
            })
        };
        let (particles, index) = match self.0 {
            Held::Simulation(simulation) => of_simulation(simulation)?,
            Held::Job(job) => of_simulation(job.simulation())?,
            Held::Frame(frame) => (particles_of(frame)?, id),
        };
        let chosen = index.and_then(|index| particles.get(index).copied());
        Ok((particles, chosen))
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
    pub(super) fn contacts(self, particles: &[Particle], most_pairs: usize) -> Result<Vec<u32>> {
        let sphere = |body: &Particle| Sphere::new(body.position, body.radius);
        let spheres: Vec<_> = particles.iter().map(sphere).collect();
        let is_hard = self
            .simulation()
            .is_some_and(|own| own.solver() != Solver::Soft);
        let least = particles.iter().map(|body| body.radius).reduce(f64::min);
        let margin = least
            .filter(|_| is_hard)
            .map_or(0.0, |radius| 0.02 * radius);
        let mut finder = PairFinder::new(Backend::Cpu)?;
        let mut contacts = vec![0; particles.len()];
        for pair in finder
            .set_domain(self.domain())
            .set_margin(margin)
            .set_max_pairs(most_pairs)
            .find(&spheres)?
            .iter()
        {
            let ends = [pair.i as usize, pair.j as usize];
            if !ends.iter().all(|&end| particles[end].is_frozen) {
                ends.into_iter().for_each(|end| contacts[end] += 1);
            }
        }
        Ok(contacts)
    }
}

fn particles_of(frame: &Frame) -> Result<Vec<Particle>> {
    frame.check_lengths()?;
    let reason = "are boxes or points, and only spheres are drawn; points need a --radius";
    let spheres = (frame.geometry.spheres()).ok_or_else(|| Error::setting("bodies", reason))?;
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
    spheres.iter().enumerate().map(particle).collect()
}
