//! A sphere against a sphere, a plane or a triangle.

use glam::DVec3;

use super::manifold::{Contact, zero_if_nan};
use crate::query::feature::Feature::Face;
use crate::query::nearest::on_triangle;
use crate::query::shapes::{Ball, Plane, Triangle};

/// The contact of two spheres whose gap is at most `margin`. If their centres coincide, the normal
/// is +z.
#[inline]
pub fn contact_sphere_sphere(first: &Ball, second: &Ball, margin: f64) -> Option<Contact> {
    let margin = zero_if_nan(margin);
    let offset = second.centre - first.centre;
    let depth = first.radius + second.radius - offset.length();
    (depth >= -margin).then(|| {
        let normal = offset.normalize_or(DVec3::Z);
        Contact::at(
            first.centre + normal * first.radius,
            normal,
            depth,
            [Face; 2],
        )
    })
}

/// The contact of a sphere with a plane, if the gap is at most `margin`.
#[inline]
pub fn contact_sphere_plane(ball: &Ball, plane: &Plane, margin: f64) -> Option<Contact> {
    let margin = zero_if_nan(margin);
    let depth = ball.radius - plane.height_of(ball.centre);
    let normal = -plane.normal;
    (depth >= -margin)
        .then(|| Contact::at(ball.centre + normal * ball.radius, normal, depth, [Face; 2]))
}

/// The contact of a sphere with either side of a triangle, if the gap is at most `margin`.
#[inline]
pub fn contact_sphere_triangle(ball: &Ball, triangle: &Triangle, margin: f64) -> Option<Contact> {
    let margin = zero_if_nan(margin);
    let (nearest, feature) = on_triangle(triangle.0, ball.centre);
    let offset = nearest - ball.centre;
    let [a, b, c] = triangle.0;
    let depth = ball.radius - offset.length();
    (depth >= -margin).then(|| {
        let backward = (c - a).cross(b - a).normalize_or(DVec3::Z);
        let normal = match feature {
            // If the centre lies in the face, its offset is only rounding error, so the face's
            // normal is used.
            Face => backward * backward.dot(offset).signum(),
            _ => offset.normalize_or(backward),
        };
        Contact::at(
            ball.centre + normal * ball.radius,
            normal,
            depth,
            [Face, feature],
        )
    })
}
