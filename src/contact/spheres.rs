//! Impacts between two spheres. Swapping the two changes no bit of any result.

use glam::DVec3;

/// When two surfaces meet, and how fast they are closing by then.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Approach {
    pub delay: f64,
    pub speed: f64,
}

/// When centres `offset` apart, at a steady relative `velocity`, come within `distance`.
/// Overlapping spheres meet at once if they are closing and never otherwise, so that an overlap
/// left by rounding cannot glue them together.
#[inline]
pub(crate) fn meeting(offset: DVec3, velocity: DVec3, distance: f64) -> Option<Approach> {
    let closing = -offset.dot(velocity);
    if closing <= 0.0 || distance == 0.0 {
        return None;
    }
    let clearance = offset.length_squared() - distance * distance;
    if clearance <= 0.0 {
        let speed = closing / offset.length();
        return Some(Approach { delay: 0.0, speed });
    }
    let discriminant = closing * closing - velocity.length_squared() * clearance;
    (discriminant > 0.0).then(|| {
        let root = discriminant.sqrt();
        Approach {
            // This form of the smaller root has no cancellation.
            delay: clearance / (closing + root),
            speed: root / distance,
        }
    })
}

/// The impulse that turns a closing `speed` into `restitution` times as much, parting.
/// `inverse_mass` is the sum of the inverse masses.
#[inline]
pub(crate) fn rebound_impulse(speed: f64, restitution: f64, inverse_mass: f64) -> f64 {
    (1.0 + restitution) * speed / inverse_mass
}
