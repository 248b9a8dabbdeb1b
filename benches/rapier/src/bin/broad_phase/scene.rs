//! Boxes of mixed sizes on a slab. Some wander and hop, the rest sleep, and a few respawn.

use cellide::Aabb;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

/// The id of the slab, which never moves.
pub const SLAB: u32 = 0;
/// Other boxes wake up after this many frames.
const FRAMES_AWAKE: usize = 120;

/// One frame's edits. An id is never used twice.
#[derive(Default)]
pub struct Frame {
    pub removed: Vec<u32>,
    pub inserted: Vec<(u32, Aabb)>,
    pub moved: Vec<(u32, Aabb)>,
}

struct Body {
    id: u32,
    centre: [f32; 2],
    half: [f32; 3],
    /// The distance that it covers in a frame, which is up to 9 m/s at 60 frames a second.
    velocity: [f32; 2],
    hop: f32,
}

pub struct Scene {
    rng: Xoshiro256PlusPlus,
    side: f32,
    bodies: Vec<Body>,
    /// Those that respawn. They do not move.
    pickups: Vec<Body>,
    moving: usize,
    frame: usize,
    next_id: u32,
}

impl Scene {
    pub fn new(boxes: usize, moving: usize) -> Self {
        let mut scene = Self {
            rng: Xoshiro256PlusPlus::seed_from_u64(1),
            side: 2.0 * (boxes as f32).sqrt(),
            bodies: Vec::new(),
            pickups: Vec::new(),
            moving,
            frame: 0,
            next_id: SLAB + 1,
        };
        scene.bodies = (0..boxes).map(|_| scene.spawn()).collect();
        scene.pickups = (0..moving.div_ceil(50).min(5))
            .map(|_| scene.spawn())
            .collect();
        scene
    }

    pub fn moving(&self) -> usize {
        self.moving
    }

    pub fn next_frame(&mut self) -> Frame {
        let mut edits = Frame::default();
        self.frame += 1;
        if self.frame == 1 {
            let slab = Aabb::new([-9.0, -1.0, -9.0], [self.side + 9.0, 0.0, self.side + 9.0]);
            let bodies = self.bodies.iter().chain(&self.pickups).map(Body::placed);
            edits.inserted = [(SLAB, slab)].into_iter().chain(bodies).collect();
            return edits;
        }
        let count = self.bodies.len();
        let first = self.frame / FRAMES_AWAKE * self.moving;
        for index in first..first + self.moving {
            // The awake bodies are scattered through the list, as in a real game.
            let body = &mut self.bodies[if self.moving < count {
                index * 7919
            } else {
                index
            } % count];
            for (at, speed) in body.centre.iter_mut().zip(&mut body.velocity) {
                *at += *speed;
                if !(0.0..self.side).contains(at) {
                    *speed = -*speed;
                }
            }
            body.hop += 0.08;
            edits.moved.push(body.placed());
        }
        // With few bodies moving, a respawn in every frame would be most of the work.
        if self.moving >= 10 || self.frame.is_multiple_of(10) {
            for index in 0..self.pickups.len() {
                let new = self.spawn();
                edits.inserted.push(new.placed());
                edits
                    .removed
                    .push(std::mem::replace(&mut self.pickups[index], new).id);
            }
        }
        edits
    }

    fn spawn(&mut self) -> Body {
        let rng = &mut self.rng;
        let size = if rng.random_ratio(1, 50) { 3.0 } else { 0.75 };
        self.next_id += 1;
        Body {
            id: self.next_id - 1,
            centre: [(); 2].map(|()| rng.random_range(0.0..self.side)),
            half: [(); 3].map(|()| size * rng.random_range(0.25..1.0)),
            velocity: [(); 2].map(|()| rng.random_range(-0.1..0.1)),
            hop: rng.random_range(0.0..std::f32::consts::TAU),
        }
    }
}

impl Body {
    fn placed(&self) -> (u32, Aabb) {
        let ([x, z], [dx, dy, dz]) = (self.centre, self.half);
        let y = self.hop.sin().max(0.0) - 0.01;
        (
            self.id,
            Aabb::new([x - dx, y, z - dz], [x + dx, y + 2.0 * dy, z + dz]),
        )
    }
}
