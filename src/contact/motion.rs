//! How walls move, and where they stand at a given moment.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};

use super::servo::{Servo, ServoState};
use super::surface::{ALIGNED, Surface};
use crate::Domain;
use crate::geometry::Lattice;

/// A wall's prescribed motion. It rotates about a pivot, which itself moves at a constant velocity
/// plus a sinusoidal vibration.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Motion {
    pub velocity: DVec3,
    pub pivot: DVec3,
    pub spin: DVec3,
    pub amplitude: DVec3,
    pub frequency: f64,
    pub drive: Drive,
}

/// The parts of a motion that machines add.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Drive {
    /// The surface slides at the part of this that is along it. It turns with the wall.
    pub surface_velocity: DVec3,
    pub servo: Option<Servo>,
}

/// A wall at one moment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placed {
    pub surface: Surface,
    /// The velocity of the wall's material at the surface's [anchor](Surface::parts).
    pub velocity: DVec3,
    pub spin: DVec3,
    pub surface_velocity: DVec3,
    pub pivot: DVec3,
}

/// The gap and the contact geometry between a sphere and a wall.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clearance {
    /// Negative in an overlap.
    pub gap: f64,
    /// From the wall towards the sphere.
    pub normal: DVec3,
    /// From the anchor of the wall's nearest image to the middle of the overlap.
    pub lever: DVec3,
}

impl Motion {
    /// Whether the wall stays where it is. Its surface may still slide.
    pub fn is_still(&self) -> bool {
        [self.velocity, self.spin, self.amplitude] == [DVec3::ZERO; 3] && self.drive.servo.is_none()
    }

    /// A bound on the speed of these points of the wall, as they were before it moved.
    pub fn top_speed(&self, points: &[DVec3]) -> f64 {
        let turning = points
            .iter()
            .map(|&point| self.spin.cross(point - self.pivot).length());
        let servo = self.drive.servo.map_or(0.0, |servo| servo.max_speed);
        self.velocity.length()
            + self.amplitude.length() * TAU * self.frequency
            + turning.fold(0.0, f64::max)
            + servo
    }

    /// Where `surface` is, this long after it began to move.
    pub fn place(&self, surface: Surface, elapsed: f64, servo: ServoState) -> Placed {
        let (sine, cosine) = (TAU * (self.frequency * elapsed).fract()).sin_cos();
        let mut pivot = self.pivot + self.velocity * elapsed + self.amplitude * sine;
        let mut velocity = self.velocity;
        if let Some(direction) = self.drive.servo.map(|servo| servo.direction()) {
            pivot += direction * servo.travel;
            velocity += direction * servo.speed;
        }
        let turn = DQuat::from_scaled_axis(self.spin * elapsed);
        let surface = match self.is_still() {
            true => surface,
            false => surface.moved(&DAffine3::from_rotation_translation(
                turn,
                pivot - turn * self.pivot,
            )),
        };
        let vibration = self.amplitude * (TAU * self.frequency * cosine);
        Placed {
            velocity: velocity + vibration + self.spin.cross(surface.parts().0 - pivot),
            surface,
            spin: self.spin,
            surface_velocity: turn * self.drive.surface_velocity,
            pivot,
        }
    }

    /// Why a surface cannot have this motion in this domain, if it cannot.
    pub(super) fn fault(&self, surface: &Surface, domain: &Domain) -> Option<String> {
        let is_flat = domain.dim() == 2;
        let spin = self.spin;
        let Drive {
            surface_velocity,
            servo,
        } = self.drive;
        let force = servo.map_or(DVec3::ZERO, |servo| servo.force);
        for (name, vector, out_of_plane) in [
            ("surface velocity", surface_velocity, surface_velocity.z),
            ("force", force, force.z),
            ("velocity", self.velocity, self.velocity.z),
            ("pivot", self.pivot, 0.0),
            ("amplitude", self.amplitude, self.amplitude.z),
            ("spin", spin, spin.truncate().length()),
        ] {
            if !vector.abs().cmple(DVec3::splat(1e60)).all() {
                return Some(format!(
                    "has the {name} {vector}, which must be finite and within ±1e60"
                ));
            }
            if is_flat && out_of_plane != 0.0 {
                return Some(format!(
                    "has the {name} {vector}, which would take it out of the plane of a 2D domain"
                ));
            }
        }
        if !(0.0..=1e60).contains(&self.frequency) {
            let frequency = self.frequency;
            return Some(format!(
                "has a frequency of {frequency:?}, which must be from 0 to 1e60"
            ));
        }
        if let Some(Servo { max_speed, .. }) = servo
            && !(force.length() >= 1e-60 && (1e-60..=1e60).contains(&max_speed))
        {
            return Some(format!(
                "has a servo with the force {:?} and a top speed of {max_speed:?}; neither may be zero, \
                 and each must be from 1e-60 to 1e60 in size",
                force.to_array()
            ));
        }
        let turns = |line: DVec3| spin.cross(line).length() > ALIGNED * spin.length();
        let skews = |&axis: &usize| {
            domain.is_periodic(axis) && turns(DVec3::from(domain.edge(axis)).normalize())
        };
        surface.parts().1.filter(|&direction| turns(direction))?;
        let name = ["x", "y", "z"][(0..3).find(skews)?];
        Some(format!(
            "has the spin {spin}, which would turn it across the periodic axis {name}; turn it \
             about {name}, or about its own direction"
        ))
    }
}

impl Placed {
    /// The clearance between a sphere and the wall's nearest periodic image.
    #[inline]
    pub fn clearance(&self, position: DVec3, radius: f64, lattice: &Lattice) -> Clearance {
        self.measure(position, radius, lattice, |position| {
            self.surface.distance(position)
        })
    }

    /// The same for one of the surface's [faces](Surface::faces), unless it is a mesh.
    #[inline(always)]
    pub fn face_clearance(
        &self,
        face: u32,
        position: DVec3,
        radius: f64,
        lattice: &Lattice,
    ) -> Clearance {
        match self.surface {
            // Most contacts with walls are with planes, and a call would cost more than the work.
            Surface::Plane { point, normal } => {
                self.measure(position, radius, lattice, |position| {
                    (normal.dot(position - point), normal)
                })
            }
            _ => self.curved_face_clearance(face, position, radius, lattice),
        }
    }

    fn curved_face_clearance(
        &self,
        face: u32,
        position: DVec3,
        radius: f64,
        lattice: &Lattice,
    ) -> Clearance {
        self.measure(position, radius, lattice, |position| {
            match self.surface.field() {
                Some(field) => field.face_distance(face, position),
                None => self.surface.distance(position),
            }
        })
    }

    #[inline(always)]
    fn measure(
        &self,
        position: DVec3,
        radius: f64,
        lattice: &Lattice,
        distance: impl Fn(DVec3) -> (f64, DVec3),
    ) -> Clearance {
        let anchor = self.surface.parts().0;
        let position = match self.surface.is_plane() {
            true => position,
            false => position - lattice.nearest(position - anchor),
        };
        let (distance, normal) = distance(position);
        Clearance {
            gap: distance - radius,
            normal,
            lever: position - anchor - normal * (0.5 * (radius + distance)),
        }
    }

    /// The velocity of the wall's material at a contact.
    #[inline]
    pub fn velocity_at(&self, lever: DVec3, normal: DVec3) -> DVec3 {
        let velocity = self.velocity + self.spin.cross(lever);
        match self.surface_velocity == DVec3::ZERO {
            true => velocity,
            false => velocity + self.surface_velocity.reject_from_normalized(normal),
        }
    }
}
