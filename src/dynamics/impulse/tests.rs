//! Blocks hold 32 bodies here, so that most impacts are at a seam.

use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::body::{Body, Leg};
use super::event::Event;
use super::neighbours::Neighbours;
use super::rules::{Flight, Rules};
use crate::dynamics::solver::Physics;
use crate::{Backend, Boundary, Domain, Particle, Partner, Simulation};

/// One step with no blocks, lists or logs: the first event of all pairs, again and again.
fn serial_step(particles: &[Particle], physics: &Physics, dt: f64) -> Vec<Particle> {
    let each = particles.iter().enumerate();
    let mut bodies: Vec<Body> = each.map(|(id, particle)| Body::new(id, particle)).collect();
    let neighbours = &Neighbours::unbounded(bodies.len());
    let mut rules = Rules {
        physics,
        neighbours,
        dt,
        start: 0.0,
        end: dt,
    };
    loop {
        let before = bodies.clone();
        let flight = |slot: u32| {
            let body = &before[slot as usize];
            Flight {
                slot,
                body,
                leg: &body.leg,
            }
        };
        let events = (0..before.len() as u32).flat_map(|i| {
            let pairs = (0..i).filter_map(move |j| rules.pair_impact(flight(i), flight(j)));
            pairs.chain(rules.lone_event(flight(i)))
        });
        let Some(event): Option<Event> = events.min() else {
            break;
        };
        let (first, time) = (flight(event.slots[0]), event.time);
        let kick = match event.partner() {
            Partner::Body(other) => rules.pair_kick(first, flight(other), time),
            Partner::Wall(wall) => rules.wall_kick(first, wall, time),
        };
        for (&slot, sign) in event.bodies().iter().zip([1.0, -1.0]) {
            let Body { leg, mass, .. } = &mut bodies[slot as usize];
            (leg.position, leg.velocity) = leg.at(time, physics.gravity);
            leg.velocity += kick.impulse * sign / *mass;
            (leg.start, leg.depth, leg.rounds) = (time, event.depth, leg.rounds + 1);
        }
        rules.start = time;
    }
    let land = |mut body: Body| {
        let (mut position, velocity) = body.leg.reached(dt, physics);
        physics.lattice.wrap(&mut position, &mut body.image);
        body.leg = Leg::first(position, velocity);
        body.particle()
    };
    bodies.into_iter().map(land).collect()
}

#[test]
fn joined_blocks_equal_one_serial_queue_bit_for_bit() {
    for seed in 0..12 {
        let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
        // Touching rows with whole-number speeds make chains of impacts at one time.
        let has_ties = seed % 3 == 0;
        let spacing = if has_ties {
            [1.0, 1.25, 1.25]
        } else {
            [1.1; 3]
        };
        let particles = (0..125).map(|site: u32| {
            let cell = [site % 5, site / 5 % 5, site / 25];
            let position = [0, 1, 2].map(|axis| 0.75 + spacing[axis] * f64::from(cell[axis]));
            let velocity = [(); 3].map(|()| random.random_range(-2.0..2.0_f64));
            Particle::new(position, 0.5)
                .with_velocity(if has_ties {
                    velocity.map(f64::round)
                } else {
                    velocity
                })
                .with_mass(if has_ties {
                    1.0
                } else {
                    random.random_range(0.1..3.0)
                })
        });
        let boundary = [Boundary::Periodic, Boundary::Wall][seed as usize % 2];
        let (gravity, restitution) = [(0.0, 1.0), (-1.0, 1.0), (0.0, 0.8)][seed as usize / 4];
        let mut simulation = Simulation::builder(particles.collect::<Vec<_>>())
            .domain(Domain::new([0.0; 3], [6.5; 3], [boundary; 3]).unwrap())
            .gravity([0.0, 0.0, gravity])
            .restitution(restitution)
            .backend(Backend::Cpu)
            .dt(0.25)
            .build()
            .unwrap();
        for step in 0..2 {
            let before = simulation.state().unwrap();
            let expected = serial_step(before.particles(), &simulation.physics, 0.25);
            simulation.step().unwrap();
            let after = simulation.state().unwrap();
            assert!(after.particles() == expected, "seed {seed}, step {step}");
        }
        assert!(simulation.totals().collisions > 200, "seed {seed}");
    }
}
