//! Seeded shapes.

use cellide::query::OrientedBox;
use glam::DVec3;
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
