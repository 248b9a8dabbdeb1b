//! Convex polygons, and their overlap by the separating axis test.

use std::f64::consts::PI;

use super::hull::convex_hull;
use super::number::{Coordinate, checked, cross, dot, offset};
use crate::{Error, Result};

/// A convex polygon, with its outline.
#[derive(Clone, Debug, PartialEq)]
pub struct ConvexPolygon<T> {
    vertices: Vec<[T; 2]>,
    /// The outline that is tested. Rounding can leave `vertices` with dents, and a dent's side does
    /// not have the whole polygon behind it.
    hull: Vec<[T; 2]>,
    min: [T; 2],
    max: [T; 2],
}

impl<T: Coordinate> ConvexPolygon<T> {
    /// From its vertices in order, in either winding. A vertex may repeat the one before, or lie
    /// along a side; floats may do so to within their rounding.
    ///
    /// # Errors
    /// If it is not convex, has no area, or has a value that is not finite and within ±1e60.
    pub fn new(vertices: &[[T; 2]]) -> Result<Self> {
        let mut largest = 0.0_f64;
        for &value in vertices.as_flattened() {
            largest = largest.max(checked("vertex", value)?.into().abs());
        }
        let slack = 4.0 * T::ROUNDING * largest;
        let coincide = |a: &[T; 2], b: &[T; 2]| length::<T>(offset(*a, *b)) <= slack;
        let hull = convex_hull(vertices.to_vec());
        let mut vertices = vertices.to_vec();
        vertices.dedup_by(|a, b| coincide(a, b));
        while matches!(&vertices[..], [first, .., last] if coincide(first, last)) {
            vertices.pop();
        }
        if is_clockwise(&vertices, slack)? {
            vertices.reverse();
        }
        let mut min = vertices[0];
        let mut max = vertices[0];
        for (vertex, axis) in hull.iter().flat_map(|vertex| [(vertex, 0), (vertex, 1)]) {
            if vertex[axis] < min[axis] {
                min[axis] = vertex[axis];
            } else if vertex[axis] > max[axis] {
                max[axis] = vertex[axis];
            }
        }
        Ok(Self {
            vertices,
            hull,
            min,
            max,
        })
    }

    /// Its vertices without repeats, anticlockwise when y is up.
    pub fn vertices(&self) -> &[[T; 2]] {
        &self.vertices
    }

    /// Whether all of `other` lies outside one of this polygon's sides.
    fn has_separating_side(&self, other: &Self) -> bool {
        self.hull.windows(2).any(|side| {
            let is_outside = |&vertex: &[T; 2]| T::turn(side[0], side[1], vertex) < 0.0;
            other.hull[1..].iter().all(is_outside)
        })
    }
}

/// Whether two convex polygons share a point.
pub fn overlap_polygon_polygon<T: Coordinate>(
    first: &ConvexPolygon<T>,
    second: &ConvexPolygon<T>,
) -> bool {
    (0..2).all(|axis| first.min[axis] <= second.max[axis] && second.min[axis] <= first.max[axis])
        && !first.has_separating_side(second)
        && !second.has_separating_side(first)
}

/// The Manhattan length, which is enough for scaling a tolerance.
fn length<T: Coordinate>(vector: [T::Wide; 2]) -> f64 {
    T::approximate(vector[0]).abs() + T::approximate(vector[1]).abs()
}

/// The winding of an outline. Refuses one that does not turn in one direction, exactly once around.
/// A vertex may be misplaced by `slack`.
fn is_clockwise<T: Coordinate>(vertices: &[[T; 2]], slack: f64) -> Result<bool> {
    let refuse = |reason: String| Err(Error::setting("polygon", reason));
    let mut left = None;
    let mut right = None;
    let mut back = None;
    let mut angle = 0.0;
    for (index, &vertex) in vertices.iter().enumerate() {
        let [before, after] = [vertices.len() - 1, 1].map(|by| (index + by) % vertices.len());
        let a = offset(vertices[before], vertex);
        let b = offset(vertex, vertices[after]);
        let turn = T::approximate(cross(a, b));
        let ahead = T::approximate(dot(a, b));
        angle += turn.atan2(ahead);
        if turn.abs() > slack * (length::<T>(a) + length::<T>(b)) {
            *(if turn > 0.0 { &mut left } else { &mut right }) = Some(vertex);
        } else if ahead < 0.0 {
            back = Some(vertex);
        }
    }
    let dent = if angle > 0.0 { right } else { left };
    if left.or(right).is_none() {
        refuse("has no area; give at least three vertices that are not in a line".into())
    } else if let Some(vertex) = back.or(dent) {
        refuse(format!(
            "is not convex, since it turns back at {vertex:?}; give the vertices in order, or \
             split it into convex parts"
        ))
    } else if !(PI..3.0 * PI).contains(&angle.abs()) {
        refuse("is not convex, since its sides cross; give the vertices in order".into())
    } else {
        Ok(angle < 0.0)
    }
}
