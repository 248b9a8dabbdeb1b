//! The bodies, and the loop that takes their events in order.

use glam::DVec3;

use super::body::{Event, Flight, Record};
use super::calendar::Calendar;
use super::energy::Energy;
use super::neighbours::Neighbours;
use super::rules::Rules;
use super::skin;
use super::space::Space;
use crate::dynamics::Particle;
use crate::dynamics::ledger::Ledger;
use crate::dynamics::scales::bounds;
use crate::dynamics::solver::Physics;
use crate::geometry::{Lattice, morton_code_of_cell};
use crate::interrupt;
use crate::prefetch::prefetch;

/// Growing radii gain at most this factor in an epoch.
pub(super) const HEADROOM: f64 = 1.03;

/// The loop looks for an interruption once in this many events.
const EVENTS_PER_CHECK: u64 = 4096;

/// All the bodies, and the structures that find their events. A body's index in these lists is its
/// slot, and slots are in spatial order.
///
/// Ties between events go by slot, so neither the order within a neighbour list nor the layout of
/// the calendar changes a result.
pub(super) struct System {
    pub flights: Vec<Flight>,
    pub records: Vec<Record>,
    pub images: Vec<[i32; 3]>,
    pub rules: Rules,
    pub energy: Energy,
    /// The time since the epoch began.
    pub now: f64,
    /// The events taken since the epoch began.
    pub events: u64,
    pub neighbours: Neighbours,
    pub calendar: Calendar,
    pub space: Space,
    lattice: Lattice,
}

impl System {
    pub fn new(particles: &[Particle], physics: &Physics, rules: Rules) -> Self {
        let record = |(body, id): (&Particle, u32)| Record::new(id, body.mass);
        let mut system = Self {
            flights: particles.iter().map(Flight::new).collect(),
            records: particles.iter().zip(0..).map(record).collect(),
            images: vec![[0; 3]; particles.len()],
            rules,
            energy: Energy::default(),
            now: 0.0,
            events: 0,
            neighbours: Neighbours::default(),
            calendar: Calendar::default(),
            space: Space::new(&physics.domain),
            lattice: physics.lattice,
        };
        system.begin_epoch(physics);
        system
    }

    /// Restarts the clock at zero, so that times keep their precision. Also sorts the bodies, and
    /// rebuilds the neighbour lists and the predictions.
    pub fn begin_epoch(&mut self, physics: &Physics) {
        self.rewind_clock();
        self.neighbours = Neighbours::default();
        let order = spatial_order(&self.flights);
        self.flights = order.iter().map(|&slot| self.flights[slot]).collect();
        self.records = order.iter().map(|&slot| self.records[slot]).collect();
        self.images = order.iter().map(|&slot| self.images[slot]).collect();
        for (record, flight) in self.records.iter_mut().zip(&self.flights) {
            record.shell_centre = flight.position;
        }
        let headroom = if self.rules.growth_rate > 0.0 {
            HEADROOM
        } else {
            1.0
        };
        let length = self.rules.length;
        self.neighbours = skin::list(&self.space, &self.flights, physics, length, headroom);
        self.predict_all(physics);
    }

    /// Advances every body to the present, which becomes time zero. All predictions are then stale.
    pub fn rewind_clock(&mut self) {
        let grown = 1.0 + self.rules.growth_rate * self.now;
        let each = self.flights.iter_mut().zip(&mut self.records);
        for ((flight, record), image) in each.zip(&mut self.images) {
            *flight = flight.at(self.now, self.rules.gravity);
            flight.time = 0.0;
            flight.radius *= grown;
            self.space.wrap(&mut flight.position, image);
            record.last_impact -= self.now;
        }
        self.rules.length *= grown;
        self.now = 0.0;
        self.events = 0;
    }

    pub fn set_velocities(&mut self, velocities: &[DVec3], physics: &Physics) {
        for (flight, record) in self.flights.iter_mut().zip(&self.records) {
            *flight = flight.at(self.now, self.rules.gravity);
            flight.velocity = velocities[record.id as usize];
        }
        self.predict_all(physics);
    }

    /// Predicts every body's next event afresh. Every flight must already be at the present time.
    fn predict_all(&mut self, physics: &Physics) {
        let each = self.records.iter().zip(&self.flights);
        let motions = each.map(|(record, flight)| (record.mass, flight.velocity));
        self.energy = Energy::new(motions, self.rules.gravity, self.now);
        let due = (0..self.flights.len()).map(|slot| self.predict(slot, physics));
        self.calendar = Calendar::new(due.collect());
    }

    /// The events in an epoch that has `per_body` of them for each body.
    pub fn epoch_events(&self, per_body: u64) -> u64 {
        per_body * self.flights.len().max(8) as u64
    }

    /// Takes events until the time `end`, and says whether it got there. It stops early once the
    /// epoch has had `max_events`, or the lists have grown too long, or the call is interrupted.
    pub fn run(
        &mut self,
        end: f64,
        max_events: u64,
        physics: &Physics,
        ledger: &mut Ledger,
    ) -> bool {
        let start = self.now;
        let ledger_start = ledger.time;
        let has_arrived = loop {
            if self.events >= max_events || self.neighbours.total > self.neighbours.limit {
                break false;
            }
            if (self.events + 1).is_multiple_of(EVENTS_PER_CHECK) && interrupt::check().is_err() {
                break false;
            }
            let Some((time, slot)) = self.calendar.next(end) else {
                self.now = end;
                break true;
            };
            self.prefetch_upcoming();
            self.now = time;
            self.events += 1;
            ledger.time = ledger_start + (time - start);
            match self.records[slot].event {
                Event::Shell => self.move_shell(slot),
                Event::Wall(wall) => self.hit_wall(slot, wall, physics, ledger),
                Event::Impact { neighbour, version }
                    if self.records[neighbour.slot()].version == version =>
                {
                    self.collide(slot, neighbour, physics, ledger);
                    self.schedule(neighbour.slot(), physics);
                }
                Event::Impact { .. } => {}
            }
            self.schedule(slot, physics);
        };
        ledger.totals.kinetic_integral += self.energy.advance(self.now);
        has_arrived
    }

    #[inline(always)]
    fn schedule(&mut self, slot: usize, physics: &Physics) {
        let due = self.predict(slot, physics);
        self.calendar.set(slot, due);
    }

    /// Prefetches what the next three events will read. Each address depends on the data before it,
    /// so the loads are staggered: a body three events ahead, its partner two ahead, and the
    /// neighbours of both one ahead.
    #[inline(always)]
    fn prefetch_upcoming(&self) {
        let partner = |slot: usize| match self.records[slot].event {
            Event::Impact { neighbour, .. } => Some(neighbour.slot()),
            _ => None,
        };
        let prefetch_body = |slot: usize| {
            prefetch(&self.records[slot]);
            prefetch(&self.flights[slot]);
            self.neighbours.lists[slot].prefetch();
        };
        let prefetch_neighbours = |slot: usize| {
            for neighbour in self.neighbours.lists[slot].as_slice() {
                prefetch(&self.flights[neighbour.slot()]);
            }
        };
        self.calendar
            .upcoming(2)
            .into_iter()
            .for_each(prefetch_body);
        self.calendar
            .upcoming(1)
            .and_then(partner)
            .into_iter()
            .for_each(prefetch_body);
        if let Some(slot) = self.calendar.upcoming(0) {
            prefetch_neighbours(slot);
            partner(slot).into_iter().for_each(prefetch_neighbours);
        }
    }

    /// Centres a body's shell on it again.
    fn move_shell(&mut self, slot: usize) {
        let flight = &mut self.flights[slot];
        let record = &mut self.records[slot];
        *flight = flight.at(self.now, self.rules.gravity);
        if self
            .space
            .wrap(&mut flight.position, &mut self.images[slot])
        {
            // It has wrapped, so predictions about it refer to the wrong periodic image.
            record.version = record.version.wrapping_add(1);
        }
        let from = std::mem::replace(&mut record.shell_centre, flight.position);
        self.neighbours
            .renew(&self.space, slot, from, flight.position);
    }

    /// The wrapped bodies and their image counts, in the user's order.
    pub fn read(&self) -> (Vec<Particle>, Vec<[i32; 3]>) {
        let mut particles = vec![Particle::new([0.0; 3], 0.0); self.flights.len()];
        let mut images = vec![[0; 3]; self.flights.len()];
        for (slot, record) in self.records.iter().enumerate() {
            let id = record.id as usize;
            let mut image = self.images[slot];
            let mut flight = self.flights[slot].at(self.now, self.rules.gravity);
            self.lattice.wrap(&mut flight.position, &mut image);
            particles[id] = Particle::new(flight.position.into(), flight.radius)
                .with_velocity(flight.velocity.into())
                .with_mass(record.mass);
            images[id] = image;
        }
        (particles, images)
    }
}

/// The slots along a Morton curve, so that neighbours in space are mostly neighbours in memory.
fn spatial_order(flights: &[Flight]) -> Vec<usize> {
    // Ties between events go by slot, so results depend on this resolution.
    const LAST_CELL: u64 = (1 << 16) - 1;
    let (low, high) = bounds(flights.iter().map(|body| body.position));
    let scale = LAST_CELL as f64 / (high - low).max_element();
    let key = |body: &Flight| {
        let cell = ((body.position - low) * scale).as_u64vec3();
        morton_code_of_cell((cell & LAST_CELL).into())
    };
    let mut keyed: Vec<(u64, usize)> = flights.iter().map(key).zip(0..).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, slot)| slot).collect()
}
