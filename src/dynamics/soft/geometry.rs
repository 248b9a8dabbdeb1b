//! The geometry of one soft contact, in f64.

use glam::DVec3;

use super::law::Contact;
use super::stepper::Grain;
use crate::contact::{Clearance, Placed};

/// The contact as `a` sees it, if the gap is narrower than `reach`. `offset` runs from the nearest
/// image of `b` to `a`. At most one of the two may be frozen.
#[inline]
pub(super) fn grain_contact(a: &Grain, b: &Grain, offset: DVec3, reach: f64) -> Option<Contact> {
    let overlap = a.radius + b.radius - offset.length();
    (overlap > -reach).then(|| {
        let normal = offset.normalize_or(DVec3::Y);
        let turning = |grain: &Grain| grain.spin * (grain.radius - 0.5 * overlap);
        let inverse_mass = |grain: &Grain| f64::from(!grain.is_frozen) / grain.mass;
        Contact {
            normal: normal.into(),
            overlap,
            radius: a.radius * b.radius / (a.radius + b.radius),
            mass: 1.0 / (inverse_mass(a) + inverse_mass(b)),
            velocity: (a.velocity - b.velocity - (turning(a) + turning(b)).cross(normal)).into(),
            spin: (a.spin - b.spin).into(),
        }
    })
}

/// The contact with a wall, if the gap is narrower than `reach`, and the vector from the wall's
/// anchor to the contact point.
#[inline]
pub(super) fn wall_contact(
    grain: &Grain,
    wall: &Placed,
    clearance: Clearance,
    reach: f64,
) -> Option<(Contact, DVec3)> {
    let overlap = -clearance.gap;
    (overlap > -reach).then(|| {
        let turning = grain.spin.cross(clearance.normal) * (grain.radius - 0.5 * overlap);
        let contact = Contact {
            normal: clearance.normal.into(),
            overlap,
            radius: grain.radius,
            mass: grain.mass,
            velocity: (grain.velocity
                - turning
                - wall.velocity_at(clearance.lever, clearance.normal))
            .into(),
            spin: (grain.spin - wall.spin).into(),
        };
        (contact, clearance.lever)
    })
}

/// The vector from the centre of the contact's grain, which has this radius, to the contact point.
/// For the partner, pass its radius and negate the result.
#[inline]
pub(super) fn lever_arm(contact: &Contact, radius: f64) -> DVec3 {
    DVec3::from(contact.normal) * (0.5 * contact.overlap - radius)
}
