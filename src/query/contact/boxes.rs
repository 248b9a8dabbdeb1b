//! A box against a plane or a sphere.

use glam::DVec3;

use super::manifold::{Contact, zero_if_nan};
use crate::query::feature::Feature;
use crate::query::shapes::{Ball, OrientedBox, Plane};
use crate::query::vectors::direction_of;

/// The contact of a box with a plane, at every corner whose gap is at most `margin`.
#[inline]
pub fn contact_box_plane(solid: &OrientedBox, plane: &Plane, margin: f64) -> Option<Contact> {
    let margin = zero_if_nan(margin);
    let local = solid.along_axes(plane.normal);
    let height = plane.height_of(solid.centre);
    let half_edge_heights = local * solid.half;
    let depth_at = |signs: DVec3| -(height + half_edge_heights.dot(signs));
    let depth = depth_at(-half_edge_heights.signum());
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

/// The contact of a box with a sphere, if the gap is at most `margin`. If the centre is inside the
/// box, the normal is that of the nearest face.
#[inline]
pub fn contact_box_sphere(solid: &OrientedBox, ball: &Ball, margin: f64) -> Option<Contact> {
    let margin = zero_if_nan(margin);
    let (distance, normal, feature) = nearest_to_box(solid, ball.centre, ball.radius + margin)?;
    let surface = ball.centre - normal * distance;
    let depth = ball.radius - distance;
    Some(Contact::at(
        surface,
        normal,
        depth,
        [feature, Feature::Face],
    ))
}

/// The signed distance from a box to a point, with the outward normal and the nearest feature.
/// Returns `None` if the distance is above `reach`.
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
        distance => (distance, direction_of(outside)?),
    };
    let feature = Feature::at_ends(excess.cmpgt(DVec3::ZERO).bitmask().count_ones());
    (distance <= reach).then(|| (distance, solid.axes * outward.copysign(local), feature))
}
