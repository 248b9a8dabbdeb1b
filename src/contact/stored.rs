//! Walls and materials in a checkpoint.

use super::material::{ContactLaw, Damping};
use super::motion::{Drive, Motion};
use super::{Surface, Wall};
use crate::stored::{Stored, Words, stored};

stored!(enum Surface {
    0 => Plane { point, normal },
    1 => Sphere { centre, radius },
    2 => Cylinder { point, axis, radius, holds_inside },
    3 => Plate { centre, normal, radius },
    4 => Field(field),
    5 => Mesh(mesh),
});
stored! { Drive { surface_velocity, servo } }

/// The drive has a section of its own.
impl Stored for Motion {
    fn put(&self, words: &mut Vec<u64>) {
        (
            (self.velocity, self.pivot, self.spin),
            self.amplitude,
            self.frequency,
        )
            .put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let ((velocity, pivot, spin), amplitude, frequency) = Stored::take(words)?;
        Some(Self {
            velocity,
            pivot,
            spin,
            amplitude,
            frequency,
            drive: Drive::default(),
        })
    }
}

stored! { Wall { surface, restitution, kind, motion } }

stored! { enum ContactLaw { 0 => Hertz, 1 => Hooke } }
stored! { enum Damping { 0 => Rate(rate), 1 => Restitution(restitution) } }
