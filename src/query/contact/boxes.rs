//! A box against a plane or a sphere.

use glam::DVec3;

use super::{Contact, Feature, usable};
use crate::query::{Ball, OrientedBox, Plane};

/// The contact of a box with a plane, at every corner whose gap is at most `margin`.
#[inline]
pub fn contact_box_plane(solid: &OrientedBox, plane: &Plane, margin: f64) -> Option<Contact> {
    let margin = usable(margin);
    let local = solid.along_axes(plane.normal);
    let (height, rises) = (plane.height_of(solid.centre), local * solid.half);
    let depth_at = |signs: DVec3| -(height + rises.dot(signs));
    let depth = depth_at(-rises.signum());
    (depth >= -margin).then(|| {
        let features = [Feature::furthest_along(local), Feature::Face];
        let mut contact = Contact::new(-plane.normal, depth, features);
        for index in 0..8 {
            let signs = [1, 2, 4].map(|bit| if index & bit == 0 { -1.0 } else { 1.0 });
            let depth = depth_at(signs.into());
            if depth >= -margin {
                contact.push(solid.corner(index) + plane.normal * (0.5 * depth), depth);
            }
        }
        contact
    })
}

/// The contact of a box with a sphere, if the gap is at most `margin`. A centre inside the box
/// leaves by the nearest face.
#[inline]
pub fn contact_box_sphere(solid: &OrientedBox, ball: &Ball, margin: f64) -> Option<Contact> {
    let margin = usable(margin);
    let (distance, normal, feature) = nearest_to_box(solid, ball.centre, ball.radius + margin)?;
    let (surface, depth) = (ball.centre - normal * distance, ball.radius - distance);
    Some(Contact::at(
        surface,
        normal,
        depth,
        [feature, Feature::Face],
    ))
}

/// A point's signed distance if it is within `reach`, the outward normal, and the nearest part.
#[inline(always)]
pub(crate) fn nearest_to_box(
    solid: &OrientedBox,
    point: DVec3,
    reach: f64,
) -> Option<(f64, DVec3, Feature)> {
    let local = solid.along_axes(point - solid.centre);
    let excess = local.abs() - solid.half;
    let outside = excess.max(DVec3::ZERO);
    let (distance, outward) = match outside.length() {
        0.0 => (excess.max_element(), DVec3::AXES[excess.max_position()]),
        distance if distance > reach => return None,
        distance => (distance, outside * distance.recip()),
    };
    let feature = Feature::at_ends(excess.cmpgt(DVec3::ZERO).bitmask().count_ones());
    (distance <= reach).then(|| (distance, solid.axes * outward.copysign(local), feature))
}
