//! Solids whose distance has a closed form.

use glam::{DVec3, Vec3Swizzles};

use crate::query::vectors::direction_of;

/// One formula for several solids, each grown outwards by `rounding`.
///
/// Without a `ring` it is a box. With one it is a rectangle in x and z, revolved about z. That
/// gives a cylinder, and as the rectangle shrinks to a line or a point, a capsule, a sphere or a
/// torus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Analytic {
    pub half: DVec3,
    /// For a solid of revolution, the distance from the axis to the rectangle's centre.
    pub ring: Option<f64>,
    pub rounding: f64,
}

impl Analytic {
    pub(super) fn cuboid(half: DVec3) -> Self {
        Self {
            half,
            ring: None,
            rounding: 0.0,
        }
    }

    pub(super) fn revolved(ring: f64, [radius, length]: [f64; 2], rounding: f64) -> Self {
        Self {
            half: DVec3::new(radius, 0.0, 0.5 * length),
            ring: Some(ring),
            rounding,
        }
    }

    pub(super) fn half_extents(&self) -> DVec3 {
        let revolved = |ring: f64| self.half.xxz() + DVec3::new(ring, ring, 0.0);
        self.ring.map_or(self.half, revolved) + self.rounding
    }

    /// The signed distance and the outward normal at a point.
    pub(super) fn measure(&self, point: DVec3) -> (f64, DVec3) {
        let Some(ring) = self.ring else {
            return self.of_box(point, self.half);
        };
        let across = point.with_z(0.0);
        let in_section = DVec3::new(across.length() - ring, 0.0, point.z);
        let (distance, normal) = self.of_box(in_section, self.half.with_y(f64::INFINITY));
        let outward = direction_of(across).unwrap_or(DVec3::X);
        (distance, (outward * normal.x).with_z(normal.z))
    }

    /// How many faces a body can touch at once from inside: a box's six, or a can's side and two ends.
    /// A rounded solid has no corners, and counts as one.
    pub(super) fn inner_faces(&self) -> u32 {
        match self.ring {
            _ if self.rounding > 0.0 => 1,
            None => 6,
            Some(_) => 3,
        }
    }

    /// As [`measure`](Self::measure), for one of those faces, extended without end. A box's are the upper
    /// and the lower along x, and so on. A can's are the top, the bottom and the side.
    pub(super) fn measure_face(&self, face: u32, point: DVec3) -> (f64, DVec3) {
        if self.ring.is_some() && face == 2 {
            let across = point.with_z(0.0);
            return (
                across.length() - self.half.x,
                direction_of(across).unwrap_or(DVec3::X),
            );
        }
        let axis = if self.ring.is_some() {
            2
        } else {
            face as usize / 2
        };
        let side = if face.is_multiple_of(2) { 1.0 } else { -1.0 };
        (
            side * point[axis] - self.half[axis],
            DVec3::AXES[axis] * side,
        )
    }

    fn of_box(&self, point: DVec3, half: DVec3) -> (f64, DVec3) {
        let beyond = point.abs() - half;
        let outside = beyond.max(DVec3::ZERO);
        let (distance, normal) = match direction_of(outside) {
            Some(normal) => (outside.length(), normal),
            None => (beyond.max_element(), DVec3::AXES[beyond.max_position()]),
        };
        (distance - self.rounding, normal * point.signum())
    }
}
