//! Small seeded scenes that between them use all that a stepper can do.

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::Boundary::{Open, Periodic, Wall as Walled};
use crate::contact::Walls;
use crate::dynamics::soft::law::{PairLaw, Units};
use crate::dynamics::soft::stepper::{Grain, Snapshot, World};
use crate::geometry::Lattice;
use crate::query::{DistanceField, Mesh};
use crate::{Domain, Wall};

pub(crate) fn hooke() -> PairLaw {
    let mut law = PairLaw::default();
    law.normal.stiffness = 2e4;
    law.normal.damping_rate = 20.0;
    law.sliding.stiffness_ratio = 2.0 / 7.0;
    law.sliding.damping_ratio = 0.5;
    law.sliding.friction = 0.5;
    law
}

fn hertz() -> PairLaw {
    let mut law = hooke();
    law.is_hertz = true;
    law.normal.stiffness = 0.0;
    law.normal.stiffness_per_size = 2e5;
    law.normal.damping_ratio = 0.3;
    law.rolling.friction = 0.2;
    law
}

#[derive(Clone)]
pub(crate) struct Trial {
    pub name: &'static str,
    pub world: World,
    pub start: Snapshot,
    pub dt: f64,
    pub steps: usize,
}

impl Trial {
    /// Each pair of kinds, and each kind and wall, gets its own variation of the `law`.
    pub(crate) fn new(
        name: &'static str,
        law: PairLaw,
        domain: Domain,
        added: &[Wall],
        mut grains: Vec<Grain>,
    ) -> Self {
        let walls = Walls::new(domain, added, None).unwrap();
        let rows = grains.iter().map(|grain| usize::from(grain.row) + 1);
        let rows = rows.max().unwrap_or(0);
        let lattice = Lattice::new(domain);
        let mut laws = Vec::new();
        for row in 0..rows {
            laws.extend((row..row + rows + walls.len()).map(|sum| {
                let mut law = law;
                law.normal.stiffness /= 1.0 + 0.1 * sum as f64;
                law.normal.stiffness_per_size /= 1.0 + 0.1 * sum as f64;
                law.sliding.friction *= [1.0, 0.4, 2.0, 0.0][sum % 4];
                law.twisting.friction *= [1.0, 0.0, 0.5][sum % 3];
                law.rolling.friction *= [1.0, 0.5, 0.0][sum % 3];
                law.adhesion.strength *= [1.0, 0.0, 0.6][sum % 3];
                law.adhesion.stiffness = law.normal.stiffness_per_size;
                law.adhesion.damping_rate = law.normal.damping_rate;
                law.adhesion.damping_ratio = law.normal.damping_ratio;
                law
            }));
        }
        for grain in &mut grains {
            lattice.wrap(&mut grain.position, &mut grain.image);
        }
        let world = World {
            domain,
            gravity: DVec3::new(0.3, -2.0, if domain.dim() == 2 { 0.0 } else { -5.0 }),
            walls,
            rows,
            reach: crate::dynamics::soft::model::reach_of(&laws, 0.51),
            laws,
            units: Units {
                length: 0.5,
                mass: 2.0,
                time: 1.0 / 256.0,
            },
            range: f64::from(1 << 24),
        };
        let contacts = Vec::new();
        Self {
            name,
            world,
            start: Snapshot { grains, contacts },
            dt: 1e-3,
            steps: 60,
        }
    }

    pub fn mid_times(&self) -> Vec<f64> {
        let middle = |step| (step as f64 + 0.5) * self.dt;
        (0..self.steps).map(middle).collect()
    }
}

pub(crate) fn ball(position: [f64; 3], radius: f64) -> Grain {
    Grain {
        position: position.into(),
        residue: [0.0; 3],
        image: [0; 3],
        velocity: DVec3::ZERO,
        spin: DVec3::ZERO,
        radius,
        mass: 8.0 * radius.powi(3),
        row: 0,
        is_frozen: false,
    }
}

/// Restless grains of about unit diameter, in no order, on a jittered lattice from the origin.
fn block(counts: [usize; 3], spacing: f64, kinds: u8) -> Vec<Grain> {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(counts[0] as u64);
    let free = DVec3::new(1.0, 1.0, f64::from(counts[2] > 1));
    let mut grains = Vec::new();
    for index in 0..counts.iter().product() {
        let mut noise = || DVec3::from([0; 3].map(|_| random.random_range(-1.0..1.0)));
        let across = index / counts[0];
        let layer = index / (counts[0] * counts[1]);
        let cell = DVec3::from([index % counts[0], across % counts[1], layer].map(|at| at as f64));
        let position = ((cell + 0.5) * spacing + noise() * 0.01) * free;
        let turning = if counts[2] > 1 { free } else { DVec3::Z };
        grains.push(Grain {
            velocity: noise() * free * 2.0,
            // The GPU holds spins in f32, and a smooth grain's must not change.
            spin: (noise() * turning * 4.0).as_vec3().as_dvec3(),
            row: (index % usize::from(kinds)) as u8,
            ..ball(position.into(), 0.5 + 0.01 * noise().x)
        });
        grains.swap(index, random.random_range(0..=index));
    }
    grains
}

/// A box full of grains, with Hertz's law, sliding and rolling friction, and three kinds.
pub(crate) fn crowd(side: usize) -> Trial {
    let domain = Domain::new([0.0; 3], [side as f64; 3], [Periodic, Periodic, Walled]).unwrap();
    Trial::new("crowd", hertz(), domain, &[], block([side; 3], 1.0, 3))
}

pub(crate) fn all() -> Vec<Trial> {
    let boxed = |side, boundaries| Domain::new([0.0; 3], [side; 3], boundaries).unwrap();
    let of = |name, law, domain, grains| Trial::new(name, law, domain, &[], grains);
    let cube = |kinds| block([4; 3], 1.0, kinds);
    let mut smooth = hooke();
    smooth.sliding.friction = 0.0;
    let mut rolling = hooke();
    rolling.normal.stiffness = 0.0;
    rolling.normal.stiffness_per_size = 8e4;
    rolling.normal.damping_ratio = 0.2;
    rolling.rolling.friction = 0.3;
    let mut twisting = hertz();
    twisting.twisting.friction = 0.3;
    // With the other terms off, this one's history is stored at another offset on the GPU.
    let mut only_twisting = smooth;
    only_twisting.twisting.friction = 0.3;
    let mut adhesive = twisting;
    adhesive.adhesion.strength = 0.02;
    let mut cohesive = hertz();
    cohesive.cohesion.energy_density = 3e3;
    cohesive.limit_damping.is_limited = 1.0;
    let mut frozen = cube(2);
    for grain in frozen.iter_mut().step_by(3) {
        grain.is_frozen = true;
        grain.velocity = DVec3::ZERO;
        grain.spin = DVec3::ZERO;
    }
    let streaming = |mut grains: Vec<Grain>| {
        for grain in &mut grains {
            grain.velocity += DVec3::new(25.0, -18.0, 12.0);
        }
        grains
    };
    let periodic = boxed(4.0, [Periodic; 3]);
    let tilted = periodic.with_tilt([1.0, -1.0, 2.0]).unwrap();
    let narrow = boxed(2.56, [Periodic; 3]).with_tilt([1.2, 0.0, -0.3]);
    let mut few = block([2; 3], 1.28, 1);
    few.iter_mut().for_each(|grain| grain.velocity *= 6.0);
    let flat = Domain::new([0.0; 2], [7.0; 2], [Periodic, Walled]).unwrap();
    let walled = boxed(4.0, [Walled; 3]);
    let mut trials = vec![
        of("smooth", smooth, Domain::OPEN, cube(1)),
        of("friction", hooke(), walled, cube(1)),
        of(
            "rolling",
            rolling,
            boxed(4.0, [Periodic, Open, Walled]),
            cube(4),
        ),
        of("twisting", twisting, walled, cube(3)),
        of("only twisting", only_twisting, walled, cube(1)),
        of("adhesive", adhesive, walled, cube(3)),
        of("cohesive", cohesive, walled, cube(2)),
        crowd(5),
        of("frozen", hertz(), walled, frozen),
        of("2D", hertz(), flat, block([7, 7, 1], 1.0, 2)),
        of("periodic", hooke(), periodic, streaming(cube(1))),
        of("tilted", hertz(), tilted, streaming(cube(2))),
        of("narrow", hooke(), narrow.unwrap(), streaming(few)),
        of("boulder", hooke(), Domain::OPEN, boulder()),
        of("empty", hooke(), walled, Vec::new()),
        glass(),
    ];
    trials.extend(among_walls());
    trials
}

/// One grain with 300 small ones pressing on it.
fn boulder() -> Vec<Grain> {
    let on_spiral = |index: i32| {
        let turn = 2.399963 * f64::from(index);
        let z = f64::from(index) / 150.0;
        let outward = (glam::DVec2::from_angle(turn) * (1.0 - z * z).sqrt()).extend(z);
        Grain {
            velocity: DVec3::new(0.3, z, 0.0) - outward,
            ..ball((outward * 6.49).into(), 0.5)
        }
    };
    let mut grains: Vec<Grain> = (-150..150).map(on_spiral).collect();
    grains.insert(100, ball([0.0; 3], 6.0));
    grains
}

/// Two stacks of 1 mm beads, 10 m apart, with overlaps of a nanometre.
fn glass() -> Trial {
    let bead = |index: u32| {
        let x = f64::from(index % 2) * 10.0;
        let level = f64::from(index / 2);
        Grain {
            mass: 1.3e-6,
            velocity: DVec3::new(1e-5 * level, 0.0, -1e-5),
            ..ball([x, 0.3, (level + 0.5) * (1e-3 - 1e-9)], 5e-4)
        }
    };
    let mut law = hertz();
    law.normal.stiffness_per_size = 4.4e10;
    let floor = [Wall::plane([0.0; 3], [0.0, 0.0, 1.0])];
    let beads = (0..8).map(bead).collect();
    let mut trial = Trial::new("glass", law, Domain::OPEN, &floor, beads);
    trial.dt = 2e-7;
    trial.world.gravity = DVec3::Z * -9.81;
    trial.world.range = 16384.0;
    trial.world.units = Units {
        length: 2_f64.powi(-10),
        mass: 2_f64.powi(-20),
        time: 2_f64.powi(-22),
    };
    trial
}

/// A floor and a side wall of small triangles, which run through a period along y.
fn folded_sheet() -> Wall {
    let at = |across: i32, along: i32| {
        let unfolded = f64::from(across) * 0.4;
        [
            1.0 + unfolded.max(0.0),
            f64::from(along) * 0.5,
            1.0 - unfolded.min(0.0),
        ]
    };
    let cells = (-8..8).flat_map(|across| (0..10).map(move |along| (across, along)));
    let halves = |(across, along)| {
        [at(across + 1, along), at(across, along + 1)]
            .map(|side| [at(across, along), side, at(across + 1, along + 1)])
    };
    let triangles: Vec<_> = cells.flat_map(halves).collect();
    Wall::mesh(&Mesh::welded(&triangles).unwrap()).unwrap()
}

/// Each shape of wall, standing and moving, in a block of grains with room cut for it.
fn among_walls() -> Vec<Trial> {
    let middle = [2.5; 3];
    let y = [0.0, 1.0, 0.0];
    let shapes = [
        ("plane", Wall::plane([0.0, 0.0, 1.0], [0.05, 0.0, 1.0])),
        ("sphere", Wall::sphere([0.5, 2.5, 2.5], 0.5)),
        ("cylinder", Wall::cylinder(middle, y, 2.5)),
        ("pillar", Wall::pillar(middle, y, 0.5)),
        ("plate", Wall::plate([2.5, 2.5, 2.0], [0.0, 0.0, 1.0], 0.9)),
        (
            "torus",
            Wall::field(DistanceField::torus(middle, [0.3, 0.0, 1.0], 1.4, 0.4).unwrap()),
        ),
        (
            "can",
            Wall::field(
                DistanceField::cylinder(middle, [1.0, 0.0, 0.0], 2.5, 5.0)
                    .unwrap()
                    .inverted(),
            ),
        ),
        (
            "mesh",
            folded_sheet().with_surface_velocity([1.0, 2.0, 0.0]),
        ),
    ];
    let mut trials = Vec::new();
    for (name, still) in shapes {
        let across = if name == "sphere" { Periodic } else { Open };
        let domain = Domain::new([0.0; 3], [5.0; 3], [across, Periodic, Open]).unwrap();
        let mut grains = block([5; 3], 1.0, 2);
        grains.retain(|grain| still.distance(grain.position.into()) > 0.47);
        let moving = (still.clone().with_velocity([1.0, 2.0, 4.0]))
            .with_rotation([2.0, 0.0, 2.0], [0.0, 1.5, 0.0])
            .with_vibration([0.01, 0.0, 0.02], 20.0);
        // Hertz's damping is steep at the first touch. Among a can's many contacts, that magnifies
        // the GPU's rounding of a field as much as the tolerance, as it does any shift of 2e-7.
        let cases = [(hertz(), still), (hooke(), moving)].into_iter();
        for (law, wall) in cases.skip(usize::from(name == "can")) {
            trials.push(Trial::new(name, law, domain, &[wall], grains.clone()));
        }
    }
    // The wall comes from afar to a grain that hardly moves.
    let bat = [Wall::plane([-1.5, 0.0, 0.0], [1.0, 0.0, 0.0]).with_velocity([25.0, 0.0, 0.0])];
    let lone = vec![ball([0.0; 3], 0.5)];
    trials.push(Trial::new("bat", hooke(), Domain::OPEN, &bat, lone));
    trials
}
