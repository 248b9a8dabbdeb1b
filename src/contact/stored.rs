//! Walls and materials in a checkpoint.

use super::material::{ContactLaw, Damping};
use super::motion::Motion;
use super::{Surface, Wall};
use crate::stored::stored;

stored!(enum Surface {
    0 => Plane { point, normal },
    1 => Sphere { centre, radius },
    2 => Cylinder { point, axis, radius, holds_inside },
    3 => Plate { centre, normal, radius },
    4 => Field(field),
});
stored! { Motion { velocity, pivot, spin, amplitude, frequency } }
stored! { Wall { surface, restitution, kind, motion } }

stored! { enum ContactLaw { 0 => Hertz, 1 => Hooke } }
stored! { enum Damping { 0 => Rate(rate), 1 => Restitution(restitution) } }
