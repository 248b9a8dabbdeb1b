//! The bodies, and the loop that takes their events in order.

use glam::DVec3;

use super::body::{Event, Flight, Record, prefetch};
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
use crate::geometry::Lattice;

/// Growing radii gain at most this factor in an epoch.
pub(super) const HEADROOM: f64 = 1.03;

/// Bodies are held in slots, in spatial order. Ties between events go by slot, so neither the
/// order within a list nor the layout of the calendar changes a result.
pub(super) struct Crowd {
    pub flights: Vec<Flight>,
    pub records: Vec<Record>,
    pub images: Vec<[i32; 3]>,
    pub rules: Rules,
    pub energy: Energy,
    /// The time, and the events taken, since the epoch began.
    pub now: f64,
    pub events: u64,
    pub neighbours: Neighbours,
    pub calendar: Calendar,
    pub space: Space,
    lattice: Lattice,
}

impl Crowd {
    pub fn new(particles: &[Particle], physics: &Physics, rules: Rules) -> Self {
        let record = |(body, id): (&Particle, u32)| Record::new(id, body.mass);
        let mut crowd = Self {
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
        crowd.begin_epoch(physics);
        crowd
    }

    /// Sets the clock to zero, so that it never grows coarse, and sorts and lists the bodies anew.
    pub fn begin_epoch(&mut self, physics: &Physics) {
        self.rewind_clock();
        self.neighbours = Neighbours::default();
        let order = spatial_order(&self.flights);
        self.flights = order.iter().map(|&slot| self.flights[slot]).collect();
        self.records = order.iter().map(|&slot| self.records[slot]).collect();
        self.images = order.iter().map(|&slot| self.images[slot]).collect();
        for (record, flight) in self.records.iter_mut().zip(&self.flights) {
            record.anchor = flight.position;
        }
        let headroom = if self.rules.swell > 0.0 {
            HEADROOM
        } else {
            1.0
        };
        let sizes = (self.rules.length, headroom);
        self.neighbours = skin::list(&self.space, &self.flights, physics, sizes);
        self.predict_all(physics);
    }

    /// Brings every body to the present, and calls that time zero. The predictions are then void.
    pub fn rewind_clock(&mut self) {
        let grown = 1.0 + self.rules.swell * self.now;
        let each = self.flights.iter_mut().zip(&mut self.records);
        for ((flight, record), image) in each.zip(&mut self.images) {
            *flight = flight.at(self.now, self.rules.gravity);
            (flight.time, flight.radius) = (0.0, flight.radius * grown);
            self.space.wrap(&mut flight.position, image);
            record.last_impact -= self.now;
        }
        self.rules.length *= grown;
        (self.now, self.events) = (0.0, 0);
    }

    pub fn set_velocities(&mut self, velocities: &[DVec3], physics: &Physics) {
        for (flight, record) in self.flights.iter_mut().zip(&self.records) {
            *flight = flight.at(self.now, self.rules.gravity);
            flight.velocity = velocities[record.id as usize];
        }
        self.predict_all(physics);
    }

    /// Every flight must be at the present.
    fn predict_all(&mut self, physics: &Physics) {
        let each = self.records.iter().zip(&self.flights);
        let motions = each.map(|(record, flight)| (record.mass, flight.velocity));
        self.energy = Energy::new(motions, self.rules.gravity, self.now);
        let due = (0..self.flights.len()).map(|slot| self.predict(slot, physics));
        self.calendar = Calendar::new(due.collect());
    }

    /// Takes events until the time `end`, and says whether it got there. It stops early once the
    /// epoch has had `per_body` events for each body, or the lists have grown too long.
    pub fn run(&mut self, end: f64, per_body: u64, physics: &Physics, ledger: &mut Ledger) -> bool {
        let most = per_body * self.flights.len().max(8) as u64;
        let (start, started) = (self.now, ledger.time);
        let has_arrived = loop {
            if self.events >= most || self.neighbours.total > self.neighbours.limit {
                break false;
            }
            let Some((time, slot)) = self.calendar.next(end) else {
                self.now = end;
                break true;
            };
            self.look_ahead();
            (self.now, self.events) = (time, self.events + 1);
            ledger.time = started + (time - start);
            match self.records[slot].event {
                Event::Shell => self.move_shell(slot),
                Event::Wall(wall) => self.hit_wall(slot, wall, physics, ledger),
                Event::Impact { link, turns } if self.records[link.slot()].turns == turns => {
                    self.collide(slot, link, physics, ledger);
                    self.schedule(link.slot(), physics);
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

    /// Fetches what the next events will read, each link of the chain one event before the next.
    #[inline(always)]
    fn look_ahead(&self) {
        let partner = |slot: usize| match self.records[slot].event {
            Event::Impact { link, .. } => Some(link.slot()),
            _ => None,
        };
        let own = |slot: usize| {
            prefetch(&self.records[slot]);
            prefetch(&self.flights[slot]);
            self.neighbours.lists[slot].prefetch();
        };
        let around = |slot: usize| {
            for link in self.neighbours.lists[slot].as_slice() {
                prefetch(&self.flights[link.slot()]);
            }
        };
        self.calendar.upcoming(2).into_iter().for_each(own);
        self.calendar
            .upcoming(1)
            .and_then(partner)
            .into_iter()
            .for_each(own);
        if let Some(slot) = self.calendar.upcoming(0) {
            around(slot);
            partner(slot).into_iter().for_each(around);
        }
    }

    /// Centres a body's shell on it again.
    fn move_shell(&mut self, slot: usize) {
        let (flight, record) = (&mut self.flights[slot], &mut self.records[slot]);
        *flight = flight.at(self.now, self.rules.gravity);
        if self
            .space
            .wrap(&mut flight.position, &mut self.images[slot])
        {
            // Predictions about it name the wrong image now.
            record.turns = record.turns.wrapping_add(1);
        }
        let from = std::mem::replace(&mut record.anchor, flight.position);
        self.neighbours
            .renew(&self.space, slot, from, flight.position);
    }

    /// The wrapped bodies and their image counts, in the user's order.
    pub fn read(&self) -> (Vec<Particle>, Vec<[i32; 3]>) {
        let mut particles = vec![Particle::new([0.0; 3], 0.0); self.flights.len()];
        let mut images = vec![[0; 3]; self.flights.len()];
        for (slot, record) in self.records.iter().enumerate() {
            let (id, mut image) = (record.id as usize, self.images[slot]);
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
    const BITS: u32 = 16;
    let (low, high) = bounds(flights.iter().map(|body| body.position));
    let scale = f64::from((1 << BITS) - 1) / (high - low).max_element();
    let key = |body: &Flight| {
        let cell = ((body.position - low) * scale).as_u64vec3();
        let spread = |bit: u32| ((cell >> bit) & 1).dot([1, 2, 4].into()) << (3 * bit);
        (0..BITS).map(spread).sum::<u64>()
    };
    let mut keyed: Vec<(u64, usize)> = flights.iter().map(key).zip(0..).collect();
    keyed.sort_unstable();
    keyed.into_iter().map(|(_, slot)| slot).collect()
}
