//! A sphere against a sphere, a plane or a triangle.

use glam::DVec3;

use super::manifold::{Contact, zero_if_nan};
use crate::query::feature::Feature::Face;
use crate::query::nearest::on_triangle;
use crate::query::separation::separating_direction;
use crate::query::shapes::{Ball, Plane, Triangle};
use crate::query::vectors::{direction_of, normal_to};

/// The offset to a triangle carries the rounding errors of the offsets to its corners. Its
/// direction is not trusted if it is shorter than this fraction of them.
const SHORT_OFFSET: f64 = 1e-5;

/// The contact of two spheres whose gap is at most `margin`. If their centres coincide, the normal
/// is +z.
#[inline]
pub fn contact_sphere_sphere(first: &Ball, second: &Ball, margin: f64) -> Option<Contact> {
    let margin = zero_if_nan(margin);
    let offset = second.centre - first.centre;
    let depth = first.radius + second.radius - offset.length();
    (depth >= -margin).then(|| {
        let normal = direction_of(offset).unwrap_or(DVec3::Z);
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
    // Measured from the centre, rounding errors do not grow with the distance from the origin.
    let corners @ [a, b, c] = triangle.0.map(|corner| corner - ball.centre);
    let (offset, feature) = on_triangle(corners, DVec3::ZERO);
    let distance = offset.length();
    let depth = ball.radius - distance;
    (depth >= -margin).then(|| {
        let size = a.abs().max(b.abs()).max(c.abs()).max_element();
        let normal = if feature == Face {
            // If the centre lies in the face, its offset is only rounding error, so the face's
            // normal is used.
            let backward = normal_to(c - a, b - a).normalize_or(DVec3::Z);
            backward * backward.dot(offset).signum()
        } else if distance > SHORT_OFFSET * size {
            offset * distance.recip()
        } else {
            separating_direction(corners)
        };
        Contact::at(
            ball.centre + normal * ball.radius,
            normal,
            depth,
            [Face, feature],
        )
    })
}
