//! Blocks hold 32 bodies here, so that most impacts are at a seam.

use std::collections::HashSet;

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::blocks::BLOCK;
use super::body::{Body, Leg};
use super::event::Event;
use super::neighbours::Neighbours;
use super::rules::{Flight, Rules};
use super::slot_pairs::SlotPairs;
use super::support::WarmStarts;
use super::swept::SweptTest;
use super::trace::{Trace, Tracer};
use crate::dynamics::solver::Physics;
use crate::search::gpu::tests::{DEFAULT_LIMITS, open};
use crate::stopwatch::Stopwatch;
use crate::{Backend, Boundary, Domain, Pair, PairFinder, Particle, Partner, Simulation};

/// One step with no blocks, lists or logs: the first event of all pairs, again and again.
fn serial_step(particles: &[Particle], physics: &Physics, dt: f64) -> Vec<Particle> {
    let each = particles.iter().enumerate();
    let mut bodies: Vec<Body> = each.map(|(id, particle)| Body::new(id, particle)).collect();
    let neighbours = &Neighbours::unbounded(bodies.len());
    let mut rules = Rules {
        physics,
        neighbours,
        loads: &WarmStarts::default(),
        gravity_magnitude: physics.gravity.length(),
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
            pairs.chain(rules.wall_or_escape_event(flight(i)))
        });
        let Some(event): Option<Event> = events.min() else {
            break;
        };
        let first = flight(event.slots[0]);
        let time = event.time;
        let kick = match event.partner() {
            Partner::Body(other) => rules.pair_kick(first, flight(other), time),
            Partner::Wall(wall) => rules.wall_kick(first, wall, time),
        };
        for (&slot, sign) in event.bodies().iter().zip([1.0, -1.0]) {
            let Body { leg, mass, .. } = &mut bodies[slot as usize];
            (leg.position, leg.velocity) = leg.at(time, physics.gravity);
            leg.velocity += kick.impulse * sign / *mass;
            leg.start = time;
            leg.depth = event.depth;
            leg.rounds += 1;
        }
        rules.start = time;
    }
    let synchronise = |mut body: Body| {
        let (mut position, velocity) = body.leg.reached(dt, physics);
        physics.lattice.wrap(&mut position, &mut body.image);
        body.leg = Leg::first(position, velocity);
        body.particle()
    };
    bodies.into_iter().map(synchronise).collect()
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

fn physics_of(domain: Domain) -> Physics {
    let lone = [Particle::new(domain.min(), 0.0)];
    let builder = Simulation::builder(lone).backend(Backend::Cpu).dt(1.0);
    builder.domain(domain).build().unwrap().physics
}

/// The bodies in their slots, and their list after `builds` builds.
fn listed(
    particles: &[Particle],
    physics: &Physics,
    finder: &mut PairFinder,
    builds: u32,
) -> (Vec<Body>, Neighbours) {
    let each = particles.iter().enumerate();
    let mut bodies: Vec<Body> = each.map(|(id, particle)| Body::new(id, particle)).collect();
    let mut neighbours = Neighbours::new(particles);
    finder.set_domain(physics.domain);
    for _ in 0..builds {
        neighbours.is_current = false;
        let watch = &mut Stopwatch::start();
        (neighbours.refresh(&mut bodies, 0.0, physics, finder, watch)).unwrap();
    }
    (bodies, neighbours)
}

#[test]
fn fine_bodies_beside_coarse_ones_keep_short_rows() {
    for ratio in [10.0, 100.0, 1e4] {
        let lattice = |size: f64, side: f64| {
            (0..1000_u32).map(move |site| {
                let cell = [site % 10, site / 10 % 10, site / 100];
                let position = cell.map(|place| side * (ratio + 1.4 * size * f64::from(place)));
                Particle::new(position, 0.5 * size).with_velocity([1.0, 0.0, 0.0])
            })
        };
        let particles: Vec<Particle> = lattice(1.0, -1.0).chain(lattice(ratio, 1.0)).collect();
        let finder = &mut PairFinder::new(Backend::Cpu).unwrap();
        for builds in [1, 2, 12] {
            let (_, neighbours) = listed(&particles, &physics_of(Domain::OPEN), finder, builds);
            let longest = (0..2000).map(|slot| neighbours.rows().of(slot).len()).max();
            assert!(longest <= Some(32), "{longest:?} at a ratio of {ratio}");
        }
    }
}

/// Pairs that graze, or only just arrive, within one unit of time. They are `unit` across, and
/// anywhere in a cube of 40 units from `corner`.
fn grazing_pairs(corner: f64, unit: f64) -> Vec<Particle> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut particles = Vec::new();
    for pair in 0..1500 {
        let mut vector = || DVec3::from([(); 3].map(|()| random.random_range(-1.0..1.0)));
        let place = 20.0 + 20.0 * vector();
        let normal = vector().normalize();
        let drift = vector();
        let (velocity, when) = match pair % 2 {
            0 => (0.1 * normal.any_orthonormal_vector(), 0.5),
            _ => (-0.1 * normal, 1.0),
        };
        let offset = normal * (1.0 - 1e-9) - velocity * when;
        for (position, velocity) in [(place, drift), (place + offset, drift + velocity)] {
            let particle = Particle::new((corner + position * unit).into(), 0.5 * unit);
            particles.push(particle.with_velocity((velocity * unit).into()));
        }
    }
    particles
}

#[test]
fn both_culls_keep_every_pair_that_meets_and_few_others() {
    let small_budget = crate::search::gpu::Caps {
        budget: 4000,
        ..DEFAULT_LIMITS
    };
    let gpu = open(small_budget).map(|grid| PairFinder::on(grid, Backend::Gpu));
    let mut finders: Vec<PairFinder> = gpu.into_iter().collect();
    finders.push(PairFinder::new(Backend::Cpu).unwrap());
    let periodic = Domain::new([0.0; 3], [40.0; 3], [Boundary::Periodic; 3]).unwrap();
    let scenes = [
        (Domain::OPEN, 0.0, 1.0),
        (Domain::OPEN, 1e-28, 1e-32),
        (Domain::OPEN, 1e5, 1.0),
        (periodic, 0.0, 1.0),
        (periodic.with_tilt([17.0, -90.0, 8.0]).unwrap(), 0.0, 1.0),
    ];
    for (domain, corner, unit) in scenes {
        let physics = &physics_of(domain);
        for finder in &mut finders {
            let (bodies, neighbours) = listed(&grazing_pairs(corner, unit), physics, finder, 4);
            let tracer = Tracer::new(*neighbours.frame(), DVec3::ZERO, 0.0, 1.0);
            let traces: Vec<Trace> = bodies.iter().map(|body| tracer.trace(body)).collect();
            let swept_test = SweptTest::new(physics, neighbours.frame());
            let mut kept = Vec::new();
            let words = bytemuck::cast_slice(&traces);
            let watch = &mut Stopwatch::start();
            let was_on_gpu = finder.cull_on_gpu(&swept_test.periods(), words, &mut kept, watch);
            assert_eq!(was_on_gpu.unwrap(), finder.report().backend == Backend::Gpu);
            if finder.report().backend == Backend::Cpu {
                let mut by_block = vec![SlotPairs::default(); bodies.len().div_ceil(BLOCK)];
                swept_test.cull(neighbours.rows(), &traces, &mut by_block);
                kept.extend(by_block.iter().flat_map(SlotPairs::iter));
            }
            let kept: HashSet<Pair> = kept.into_iter().collect();

            let mut meetings = 0;
            for (a, i) in bodies.iter().zip(0..) {
                for &j in neighbours.rows().of(i).iter().filter(|&&j| j > i) {
                    let b = &bodies[j as usize];
                    let offset = domain.separation(a.leg.position.into(), b.leg.position.into());
                    let offset = DVec3::from(offset) / unit;
                    let motion = (b.leg.velocity - a.leg.velocity) / unit;
                    let share = (-offset.dot(motion) / motion.length_squared()).clamp(0.0, 1.0);
                    let gap = (offset + share * motion).length() - 1.0;
                    meetings += usize::from(gap <= 0.0);
                    let is_kept = kept.contains(&Pair::new(i, j));
                    assert!(is_kept == (gap <= 0.0) || (is_kept && gap < 0.01), "{gap}");
                }
            }
            assert!(meetings >= 1500 && neighbours.rows().slots.len() > 3 * kept.len());
        }
    }
}
