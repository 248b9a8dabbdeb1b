//! The event solver in a checkpoint. Bodies are stored in their slots, each at its own last event,
//! since bringing them to the present would round them.

use super::EventSolver;
use super::body::{Event, Flight, Record};
use super::calendar::Calendar;
use super::crowd::Crowd;
use super::link::MAX_SLOTS;
use super::neighbours::Neighbours;
use super::rules::Rules;
use crate::dynamics::Particle;
use crate::dynamics::particle::check_stored;
use crate::dynamics::solver::Physics;
use crate::stored::{Sections, ensure, stored};
use crate::{Backend, Result, Sphere};

stored! { Flight { position, velocity, time, radius } }
stored! { Record { anchor, mass, last_impact, event, id, turns, streak } }
stored! { enum Event { 0 => Shell, 1 => Wall(wall), 2 => Impact { link, turns } } }

/// With its image counts, and when its event is due.
type Body = (Flight, Record, [i32; 3], f64);

impl EventSolver {
    pub(super) fn store(&self, sections: &mut Sections) {
        let crowd = &self.crowd;
        let body = |slot: usize| -> Body {
            let due = crowd.calendar.due(slot);
            (
                crowd.flights[slot],
                crowd.records[slot],
                crowd.images[slot],
                due,
            )
        };
        sections.put_all("event/bodies", (0..crowd.flights.len()).map(body));
        let lists = (crowd.neighbours.skin, crowd.neighbours.limit);
        sections.put(
            "event/epoch",
            &(crowd.now, crowd.events, lists, crowd.energy),
        );
    }

    pub fn restore(backend: Backend, physics: &Physics, sections: &Sections) -> Result<Self> {
        let (now, events, (skin, limit), energy): (f64, _, (f64, _), _) =
            sections.take("event/epoch")?;
        let mut solver = Self::new(backend, physics)?;
        let widest = 1e70_f64.min(0.25 * solver.crowd.space.width());
        ensure(now >= 0.0 && skin > 0.0 && skin <= widest, "event/epoch")?;
        let bodies: Vec<Body> = sections.take("event/bodies")?;
        let mut particles = vec![Particle::new([f64::NAN; 3], 0.0); bodies.len()];
        for (flight, record, _, due) in &bodies {
            let has_partner = match record.event {
                Event::Shell => true,
                Event::Wall(wall) => (wall as usize) < physics.walls.len(),
                Event::Impact { link, .. } => link.slot() < bodies.len(),
            };
            let fits = 2.0 * flight.radius <= solver.crowd.space.widest_body();
            let is_placed = (record.id as usize) < bodies.len().min(MAX_SLOTS);
            let is_finite = flight.at(now, physics.gravity).position.is_finite();
            ensure(
                has_partner && fits && is_placed && is_finite && *due >= now,
                "event/bodies",
            )?;
            particles[record.id as usize] = Particle::new(record.anchor.into(), flight.radius)
                .with_velocity(flight.velocity.into())
                .with_mass(record.mass);
        }
        check_stored(particles.iter().copied())?;

        let mut crowd = Crowd::new(&[], physics, Rules::new(&particles, physics));
        let anchored = |&(flight, record, ..): &Body| Flight {
            position: record.anchor,
            ..flight
        };
        let anchored: Vec<Flight> = bodies.iter().map(anchored).collect();
        let neighbours = Neighbours::new(&crowd.space, &anchored, (skin, 1.0), usize::MAX);
        crowd.neighbours = neighbours.unwrap_or_default();
        crowd.neighbours.limit = limit;
        crowd.flights = bodies.iter().map(|body| body.0).collect();
        crowd.records = bodies.iter().map(|body| body.1).collect();
        crowd.images = bodies.iter().map(|body| body.2).collect();
        crowd.calendar = Calendar::new(bodies.iter().map(|body| body.3).collect());
        (crowd.now, crowd.events, crowd.energy) = (now, events, energy);
        solver.crowd = crowd;
        // Nothing needs searching, but the report names a back end only after a search.
        solver.finder.find(&[] as &[Sphere])?;
        Ok(solver)
    }
}
