//! Lubachevsky–Stillinger growth: radii grow at a steady rate while the bodies collide.

use std::f64::consts::PI;

use glam::DVec3;

use super::rules::Rules;
use super::space::Space;
use super::start;
use super::system::{HEADROOM, System};
use crate::dynamics::ledger::Ledger;
use crate::dynamics::solver::Physics;
use crate::dynamics::thermostat::Heat;
use crate::dynamics::{Particle, State};
use crate::{Backend, Boundary, Domain, Error, PairFinder, Result};

/// A packing has jammed once bodies fly less than this many diameters between events.
pub(in crate::dynamics) const JAMMED: f64 = 1e-6;

/// Growth heats the bodies, so they are cooled back after this many events each.
const EVENTS_PER_EPOCH: u64 = 32;

pub(in crate::dynamics) struct Growth {
    pub packing: f64,
    /// The growth of the mean diameter, over the thermal speed.
    pub rate: f64,
    /// Growth ends once the flight between events is below this many diameters.
    pub least_flight: f64,
}

/// The bodies after growth, in the user's order.
struct Grown {
    particles: Vec<Particle>,
    /// The periods that each crossed while it grew.
    images: Vec<[i32; 3]>,
    has_jammed: bool,
}

impl Growth {
    /// Grows the bodies of a state, and returns the packing that they reached.
    pub fn apply(&self, state: &mut State, physics: &Physics) -> Result<f64> {
        let domain = &physics.domain;
        let particles = &mut state.particles;
        let packing = packing_of(particles, domain);
        self.check(packing, domain)?;
        let heat = Heat::of(particles, domain.dim(), &crate::Ranks::default());
        if heat.temperature <= 0.0 {
            let reason = "needs bodies that move relative to each other; give them velocities";
            return Err(Error::setting("growth", reason));
        }
        start::check(
            particles,
            physics,
            PairFinder::internal(Backend::Cpu)?.set_domain(*domain),
        )?;

        let largest = particles
            .iter()
            .map(|body| 2.0 * body.radius)
            .fold(0.0, f64::max);
        let sides = (0..domain.dim()).map(|axis| domain.length(axis));
        let largest_factor =
            sides.fold(Space::new(domain).widest_body(), f64::min) * (1.0 - 1e-9) / largest;
        let wanted = (self.packing / packing).powf(1.0 / domain.dim() as f64);
        let Grown {
            particles: grown,
            images,
            has_jammed,
        } = self.grow_by(particles, physics, wanted.min(largest_factor), &heat)?;
        for (body, grown) in particles.iter_mut().zip(grown) {
            *body = grown.with_kind(body.kind).with_spin(body.spin);
        }
        for (count, more) in (state.images.as_flattened_mut().iter_mut()).zip(images.as_flattened())
        {
            *count = count.saturating_add(*more);
        }
        let now = Heat::of(particles, domain.dim(), &crate::Ranks::default());
        let cooling = (heat.temperature / now.temperature).sqrt();
        for body in &mut *particles {
            body.velocity =
                (heat.drift + (DVec3::from(body.velocity) - now.drift) * cooling).into();
        }
        Ok(match has_jammed || largest_factor < wanted {
            true => packing_of(particles, domain),
            false => self.packing,
        })
    }

    fn check(&self, packing: f64, domain: &Domain) -> Result<()> {
        let wanted = self.packing;
        let rate = self.rate;
        if domain.boundaries()[..domain.dim()].contains(&Boundary::Open) || packing == 0.0 {
            let reason = "needs bodies with a size, in a box with no open axis (`domain`)";
            return Err(Error::setting("growth", reason));
        }
        if !(packing * (1.0 - 1e-9)..=1.0).contains(&wanted) {
            let reason =
                format!("to grow to is {wanted:?}, and must be from the present {packing:.6} to 1");
            return Err(Error::setting("packing", reason));
        }
        if !(1e-9..=1.0).contains(&rate) {
            let reason = format!("is {rate:?}, and must be from 1e-9 to 1");
            return Err(Error::setting("growth rate", reason));
        }
        Ok(())
    }

    /// Grows the bodies to `factor` times their size, or until they jam.
    fn grow_by(
        &self,
        particles: &[Particle],
        physics: &Physics,
        factor: f64,
        heat: &Heat,
    ) -> Result<Grown> {
        let physics = &Physics {
            gravity: DVec3::ZERO,
            ..physics.clone()
        };
        let count = particles.len() as f64;
        let speed = (heat.temperature * count / heat.mass).sqrt();
        let kinetic = 0.5 * physics.domain.dim() as f64 * count * heat.temperature;
        let mut system = System::new(particles, physics, Rules::new(particles, physics));
        (system.flights.iter_mut()).for_each(|body| body.velocity -= heat.drift);
        let goal = system.rules.length * factor;
        let mut ledger = Ledger::new(false);
        let mut has_jammed = false;
        while !has_jammed && system.rules.length < goal * (1.0 - 1e-14) {
            let each = system.flights.iter().zip(&system.records);
            let squares = each.map(|(body, record)| record.mass * body.velocity.length_squared());
            let cooling = (2.0 * kinetic / squares.sum::<f64>()).sqrt();
            (system.flights.iter_mut()).for_each(|body| body.velocity *= cooling);
            let length = system.rules.length;
            system.rules.growth_rate = self.rate * speed / length;
            system.begin_epoch(physics);
            let end = ((goal / length).min(HEADROOM) - 1.0) / system.rules.growth_rate;
            let max_events = system.epoch_events(EVENTS_PER_EPOCH);
            let has_arrived = system.run(end, max_events, physics, &mut ledger);
            crate::interrupt::check()?;
            let flight = system.now * speed * count / system.events as f64;
            has_jammed = !has_arrived && flight < self.least_flight * length;
            system.rewind_clock();
        }
        let (particles, images) = system.read();
        Ok(Grown {
            particles,
            images,
            has_jammed,
        })
    }
}

/// The share of the box that the bodies fill.
fn packing_of(particles: &[Particle], domain: &Domain) -> f64 {
    let dim = domain.dim();
    let cubes = particles
        .iter()
        .map(|body| (2.0 * body.radius).powi(dim as i32));
    let volume: f64 = (0..dim).map(|axis| domain.length(axis)).product();
    cubes.sum::<f64>() * PI / (2 * dim) as f64 / volume
}
