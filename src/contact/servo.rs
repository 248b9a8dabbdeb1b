//! A servo, which moves a wall until the grains push back with a given force.
//!
//! The wall's speed is the missing force over twice the *impedance* of its contacts: the force with
//! which they resist a unit of speed within a step. That is stable for any number of contacts, and
//! absorbs the waves that reach the wall. `shaders/soft/servo.wgsl` does the same.

use glam::DVec3;

use crate::stored::stored;

/// The most walls with a servo.
pub(crate) const MAX_SERVOS: usize = 8;

/// Sums over contacts are in fixed point, so that their order cannot matter. These stand for one in the
/// load and in the impedance, which has the wider range.
pub(crate) const LOAD_UNIT: f64 = (1_u64 << 32) as f64;
pub(crate) const IMPEDANCE_UNIT: f64 = (1_u64 << 20) as f64;
/// No one contact adds more than this, so that no sum overflows.
pub(crate) const LARGEST_TERM: f64 = (1_u64 << 46) as f64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Servo {
    /// On the grains.
    pub force: DVec3,
    pub max_speed: f64,
}

/// How far a servo has moved its wall along its force, and how fast.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct ServoState {
    pub travel: f64,
    pub speed: f64,
}

stored! { ServoSums { 0 } }
stored! { Servo { force, max_speed } }
stored! { ServoState { travel, speed } }

/// The load on a wall over the servo's force, and its impedance times the top speed over that force.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ServoSums([i64; 2]);

impl std::ops::AddAssign for ServoSums {
    fn add_assign(&mut self, other: Self) {
        self.0 = [0, 1].map(|at| self.0[at].wrapping_add(other.0[at]));
    }
}

impl Servo {
    pub fn direction(&self) -> DVec3 {
        super::direction_of(self.force.into())
    }

    /// What one contact adds. `force` is on the grain.
    pub fn sums(&self, force: DVec3, impedance: f64) -> ServoSums {
        let size = self.force.length();
        // The impedance is rounded up, since too little of it would be unstable.
        let terms = [
            (force.dot(self.direction()) / size * LOAD_UNIT).round(),
            (impedance * self.max_speed / size * IMPEDANCE_UNIT).ceil(),
        ];
        ServoSums(terms.map(|term| term.clamp(-LARGEST_TERM, LARGEST_TERM) as i64))
    }

    pub fn advance(&self, state: &mut ServoState, sums: ServoSums, dt: f64) {
        let [load, impedance] = sums.0.map(|sum| sum as f64);
        let share = (1.0 - load / LOAD_UNIT) * IMPEDANCE_UNIT / (2.0 * impedance).max(1.0);
        state.speed = self.max_speed * share.clamp(-1.0, 1.0);
        state.travel += state.speed * dt;
    }
}
