//! The event solver in a checkpoint. Bodies are stored in their slots, each at its own last event,
//! since bringing them to the present would round them.

use super::EventSolver;
use super::body::{Event, Flight, Record};
use super::calendar::Calendar;
use super::energy::Energy;
use super::neighbour_list::MAX_SLOTS;
use super::neighbours::Neighbours;
use super::rules::Rules;
use super::system::System;
use crate::dynamics::Particle;
use crate::dynamics::particle::check_stored;
use crate::dynamics::solver::Physics;
use crate::stored::{Sections, ensure, stored};
use crate::{Backend, Result, Sphere};

stored! { Flight { position, velocity, time, radius } }
stored! { Record { shell_centre, mass, last_impact, event, id, version, short_flights } }
stored! { enum Event { 0 => Shell, 1 => Wall(wall), 2 => Impact { neighbour, version } } }

struct StoredBody {
    flight: Flight,
    record: Record,
    image: [i32; 3],
    /// The time of its next event.
    due: f64,
}

stored! { StoredBody { flight, record, image, due } }

/// How far the present epoch has got.
struct Epoch {
    now: f64,
    events: u64,
    skin: f64,
    /// See [`Neighbours::limit`].
    limit: usize,
    energy: Energy,
}

stored! { Epoch { now, events, skin, limit, energy } }

impl EventSolver {
    pub(super) fn store(&self, sections: &mut Sections) {
        let system = &self.system;
        let body = |slot: usize| StoredBody {
            flight: system.flights[slot],
            record: system.records[slot],
            image: system.images[slot],
            due: system.calendar.due(slot),
        };
        sections.put_all("event/bodies", (0..system.flights.len()).map(body));
        let epoch = Epoch {
            now: system.now,
            events: system.events,
            skin: system.neighbours.skin,
            limit: system.neighbours.limit,
            energy: system.energy,
        };
        sections.put("event/epoch", &epoch);
    }

    pub fn restore(backend: Backend, physics: &Physics, sections: &Sections) -> Result<Self> {
        let Epoch {
            now,
            events,
            skin,
            limit,
            energy,
        } = sections.take("event/epoch")?;
        let mut solver = Self::new(backend, physics)?;
        let widest = 1e70_f64.min(0.25 * solver.system.space.width());
        ensure(now >= 0.0 && skin > 0.0 && skin <= widest, "event/epoch")?;
        let bodies: Vec<StoredBody> = sections.take("event/bodies")?;
        let mut particles = vec![Particle::new([f64::NAN; 3], 0.0); bodies.len()];
        for StoredBody {
            flight,
            record,
            due,
            ..
        } in &bodies
        {
            let has_partner = match record.event {
                Event::Shell => true,
                Event::Wall(wall) => (wall as usize) < physics.walls.len(),
                Event::Impact { neighbour, .. } => neighbour.slot() < bodies.len(),
            };
            let fits = 2.0 * flight.radius <= solver.system.space.widest_body();
            let is_placed = (record.id as usize) < bodies.len().min(MAX_SLOTS);
            let is_finite = flight.at(now, physics.gravity).position.is_finite();
            ensure(
                has_partner && fits && is_placed && is_finite && *due >= now,
                "event/bodies",
            )?;
            particles[record.id as usize] =
                Particle::new(record.shell_centre.into(), flight.radius)
                    .with_velocity(flight.velocity.into())
                    .with_mass(record.mass);
        }
        check_stored(particles.iter().copied())?;

        let mut system = System::new(&[], physics, Rules::new(&particles, physics));
        let anchored = |body: &StoredBody| Flight {
            position: body.record.shell_centre,
            ..body.flight
        };
        let anchored: Vec<Flight> = bodies.iter().map(anchored).collect();
        let neighbours = Neighbours::new(&system.space, &anchored, skin, 1.0, usize::MAX);
        system.neighbours = neighbours.unwrap_or_default();
        system.neighbours.limit = limit;
        system.flights = bodies.iter().map(|body| body.flight).collect();
        system.records = bodies.iter().map(|body| body.record).collect();
        system.images = bodies.iter().map(|body| body.image).collect();
        system.calendar = Calendar::new(bodies.iter().map(|body| body.due).collect());
        system.now = now;
        system.events = events;
        system.energy = energy;
        solver.system = system;
        // Nothing needs searching, but the report names a back end only after a search.
        solver.finder.find(&[] as &[Sphere])?;
        Ok(solver)
    }
}
