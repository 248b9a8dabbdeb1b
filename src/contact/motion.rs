//! How walls move, and where they stand at a given moment.

use std::f64::consts::TAU;

use glam::{DAffine3, DQuat, DVec3};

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
}

/// A wall at one moment.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Placed {
    pub surface: Surface,
    /// The velocity of the wall's material at the surface's [anchor](Surface::parts).
    pub velocity: DVec3,
    pub spin: DVec3,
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
    pub fn is_still(&self) -> bool {
        [self.velocity, self.spin, self.amplitude] == [DVec3::ZERO; 3]
    }

    /// Where `surface` is, this long after it began to move.
    pub fn place(&self, surface: Surface, elapsed: f64) -> Placed {
        let (sine, cosine) = (TAU * (self.frequency * elapsed).fract()).sin_cos();
        let pivot = self.pivot + self.velocity * elapsed + self.amplitude * sine;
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
            velocity: self.velocity + vibration + self.spin.cross(surface.parts().0 - pivot),
            surface,
            spin: self.spin,
        }
    }

    /// Why a surface cannot have this motion in this domain, if it cannot.
    pub(super) fn fault(&self, surface: &Surface, domain: &Domain) -> Option<String> {
        let is_flat = domain.dim() == 2;
        let spin = self.spin;
        for (name, vector, out_of_plane) in [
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
        let anchor = self.surface.parts().0;
        let position = match self.surface.is_plane() {
            true => position,
            false => position - lattice.nearest(position - anchor),
        };
        let (distance, normal) = self.surface.distance(position);
        Clearance {
            gap: distance - radius,
            normal,
            lever: position - anchor - normal * (0.5 * (radius + distance)),
        }
    }

    /// The velocity of the wall's material at a [`Clearance::lever`].
    #[inline]
    pub fn velocity_at(&self, lever: DVec3) -> DVec3 {
        self.velocity + self.spin.cross(lever)
    }
}
