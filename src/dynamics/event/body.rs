//! What is kept for each body, in records of one cache line.

use glam::DVec3;

use super::link::Link;
use crate::dynamics::Particle;

/// All that a neighbour reads.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Flight {
    pub position: DVec3,
    pub velocity: DVec3,
    /// When the position and velocity held.
    pub time: f64,
    /// At time zero.
    pub radius: f64,
}

impl Flight {
    pub fn new(body: &Particle) -> Self {
        Self {
            position: body.position.into(),
            velocity: body.velocity.into(),
            time: 0.0,
            radius: body.radius,
        }
    }

    /// The same path, described at another time.
    #[inline(always)]
    pub fn at(&self, time: f64, gravity: DVec3) -> Self {
        let elapsed = time - self.time;
        let gain = gravity * elapsed;
        Self {
            position: self.position + (self.velocity + 0.5 * gain) * elapsed,
            velocity: self.velocity + gain,
            time,
            radius: self.radius,
        }
    }
}

/// What happens to a body next.
#[derive(Clone, Copy)]
pub(super) enum Event {
    /// It may be about to leave its shell.
    Shell,
    Wall(u32),
    /// It meets a neighbour, unless that has turned since.
    Impact {
        link: Link,
        turns: u32,
    },
}

/// What only a body's own events read.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(super) struct Record {
    /// The centre of its shell.
    pub anchor: DVec3,
    pub mass: f64,
    pub last_impact: f64,
    pub event: Event,
    /// Its position in the input.
    pub id: u32,
    /// Counts the changes that make others' predictions about it void.
    pub turns: u32,
    /// How many of its impacts in a row came with almost no flight between.
    pub streak: u32,
}

impl Record {
    pub fn new(id: u32, mass: f64) -> Self {
        Self {
            anchor: DVec3::ZERO,
            mass,
            last_impact: f64::NEG_INFINITY,
            event: Event::Shell,
            id,
            turns: 0,
            streak: 0,
        }
    }
}

/// Asks for a value's first cache line. It changes no result.
#[inline(always)]
pub(super) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 processor has SSE, and a prefetch neither reads nor faults.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(value).cast());
    }
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
