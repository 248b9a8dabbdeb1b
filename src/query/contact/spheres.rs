//! A sphere against a sphere, a plane or a triangle.

use glam::DVec3;

use super::Feature::Face;
use super::{Contact, usable};
use crate::query::nearest::on_triangle;
use crate::query::{Ball, Plane, Triangle};

/// The contact of two spheres whose gap is at most `margin`. With one centre, the normal is +z.
#[inline]
pub fn contact_sphere_sphere(first: &Ball, second: &Ball, margin: f64) -> Option<Contact> {
    let margin = usable(margin);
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
    let margin = usable(margin);
    let (depth, normal) = (ball.radius - plane.height_of(ball.centre), -plane.normal);
    (depth >= -margin)
        .then(|| Contact::at(ball.centre + normal * ball.radius, normal, depth, [Face; 2]))
}

/// The contact of a sphere with either side of a triangle, if the gap is at most `margin`.
#[inline]
pub fn contact_sphere_triangle(ball: &Ball, triangle: &Triangle, margin: f64) -> Option<Contact> {
    let margin = usable(margin);
    let (nearest, feature) = on_triangle(triangle.0, ball.centre);
    let (offset, [a, b, c]) = (nearest - ball.centre, triangle.0);
    let depth = ball.radius - offset.length();
    (depth >= -margin).then(|| {
        let backward = (c - a).cross(b - a).normalize_or(DVec3::Z);
        let normal = match feature {
            // The offset of a centre in the face is all rounding.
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
