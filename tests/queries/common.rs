//! Seeded shapes, their twins in parry, and slow measures of distance.

use cellide::query::{Ball, OrientedBox, Plane, Solid};
use glam::DVec3;
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::shape::SharedShape;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub const UPRIGHT: [f64; 4] = [0.0, 0.0, 0.0, 1.0];

pub struct Draw(pub Xoshiro256PlusPlus);

impl Draw {
    pub fn new(seed: u64) -> Self {
        Self(Xoshiro256PlusPlus::seed_from_u64(seed))
    }

    pub fn within<const N: usize>(&mut self, reach: f64) -> [f64; N] {
        std::array::from_fn(|_| self.0.random_range(-reach..=reach))
    }

    pub fn size(&mut self) -> f64 {
        self.0.random_range(0.05..1.0)
    }

    pub fn ball(&mut self, reach: f64) -> Ball {
        ball(self.within(reach), self.size())
    }

    pub fn plane(&mut self) -> Plane {
        Plane::new(self.within(1.0), self.within(1.0)).unwrap()
    }

    /// Small whole and half numbers, which make ties, parallels and zero lengths common.
    pub fn coarse<const N: usize>(&mut self) -> [f64; N] {
        self.within(2.4).map(|part| 0.5 * part.round())
    }

    pub fn solid(&mut self, reach: f64) -> OrientedBox {
        let half = [(); 3].map(|()| self.size());
        OrientedBox::new(self.within(reach), half, self.within(1.0)).unwrap()
    }
}

/// A point's signed distance from a box.
pub fn outside(solid: &OrientedBox, point: [f64; 3]) -> f64 {
    let back = glam::DQuat::from_array(solid.orientation()).inverse();
    let local = back * (DVec3::from(point) - DVec3::from(solid.centre()));
    let excess = local.abs() - DVec3::from(solid.half_extents());
    excess.max(DVec3::ZERO).length() + excess.max_element().min(0.0)
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    let error = (found - expected).abs();
    assert!(error <= tolerance, "{found} is not {expected}");
}

#[track_caller]
pub fn assert_refused<T: std::fmt::Debug>(result: cellide::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
}

pub fn ball(centre: [f64; 3], radius: f64) -> Ball {
    Ball::new(centre, radius).unwrap()
}

pub fn upright(centre: [f64; 3], half: [f64; 3]) -> OrientedBox {
    OrientedBox::new(centre, half, UPRIGHT).unwrap()
}

/// All that is below z = 0.
pub fn floor() -> Plane {
    Plane::new([0.0; 3], [0.0, 0.0, 1.0]).unwrap()
}

pub fn narrow(vector: [f64; 3]) -> Vector {
    vector.map(|part| part as f32).into()
}

pub fn in_parry(solid: &Solid) -> (Pose, SharedShape) {
    let at = |point| Pose::from_translation(narrow(point));
    match solid {
        Solid::Ball(ball) => (at(ball.centre()), SharedShape::ball(ball.radius() as f32)),
        Solid::Plane(plane) => (
            at(plane.point()),
            SharedShape::halfspace(narrow(plane.normal())),
        ),
        Solid::Box(solid) => {
            let turn = Rotation::from_array(solid.orientation().map(|part| part as f32));
            let half = narrow(solid.half_extents());
            let pose = Pose::from_parts(narrow(solid.centre()), turn);
            (pose, SharedShape::cuboid(half.x, half.y, half.z))
        }
        _ => unreachable!(),
    }
}

/// The distance of two segments by ternary search, which is sound since it is convex along either.
pub fn between_edges(first: [DVec3; 2], second: [DVec3; 2]) -> f64 {
    let from = |share: f64| from_edge(first[0].lerp(first[1], share), second);
    let (mut low, mut high) = (0.0, 1.0);
    for _ in 0..60 {
        let third = (high - low) / 3.0;
        match from(low + third) < from(high - third) {
            true => high -= third,
            false => low += third,
        }
    }
    from(low)
}

pub fn from_edge(point: DVec3, [a, b]: [DVec3; 2]) -> f64 {
    let share = (point - a).dot(b - a) / a.distance_squared(b).max(1e-300);
    point.distance(a.lerp(b, share.clamp(0.0, 1.0)))
}
