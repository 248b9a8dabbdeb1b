//! The contact of two boxes. The separating axis test, over 15 axes, finds the normal. Clipping one
//! box's face against the other's then finds the points.

use glam::DVec3;

use super::manifold::{Contact, zero_if_nan};
use crate::query::feature::Feature;
use crate::query::nearest::between_segments;
use crate::query::shapes::OrientedBox;

/// Two edges count as parallel if the squared sine between them is below this. Their cross product
/// is then skipped, since a face's axis gives the same gap to within rounding.
const PARALLEL: f64 = 1e-28;

/// Two edges count as nearly parallel if the squared sine between them is below this. The usual
/// formula for their gap divides its rounding error by the sine, so it is not used for them.
const NEARLY_PARALLEL: f64 = 1e-2;

/// A bound on the rounding error of the gap between two edges, as a fraction of the boxes' sizes.
const ROUNDING: f64 = 1e-14;

/// For a contact, a later axis must beat the best by this fraction of the boxes' sizes. Otherwise
/// rounding would decide among equal axes.
const TIE: f64 = 1e-9;

/// If an edge-edge normal has at least this cosine with a face's normal, the faces lie almost flat
/// on each other. They are then clipped, because a single contact point would let them rock.
const NEARLY_FLAT: f64 = 0.99;

/// The best of the 15 axes.
#[derive(Clone, Copy)]
pub(crate) struct Separation {
    /// Negative in an overlap. Otherwise it is at most the true distance, and at least 1/√3 of it.
    pub gap: f64,
    /// A unit vector from the first box towards the second.
    pub normal: DVec3,
    /// The axis of each box that the normal comes from: of one box for a face, and of both for two
    /// edges.
    axes: [Option<usize>; 2],
}

/// The axis along which the boxes are furthest apart, or `None` if their gap is above `margin`.
#[inline(always)]
pub(crate) fn separating_axis(a: &OrientedBox, b: &OrientedBox, margin: f64) -> Option<Separation> {
    separating_axis_within(a, b, margin, TIE)
}

/// As [`separating_axis`], with a gap that falls short of the widest by no more than about
/// `precision` times the boxes' sizes.
#[inline(always)]
pub(crate) fn separating_axis_within(
    a: &OrientedBox,
    b: &OrientedBox,
    margin: f64,
    precision: f64,
) -> Option<Separation> {
    let rotation = a.axes.transpose() * b.axes;
    let offset = a.along_axes(b.centre - a.centre);
    let abs_rotation = rotation.abs();
    let sizes = (a.half + b.half).element_sum();
    let tie = precision * sizes;
    let gaps_a = offset.abs() - a.half - abs_rotation * b.half;
    let gaps_b = (rotation.transpose() * offset).abs() - b.half - abs_rotation.transpose() * a.half;
    let gap_a = gaps_a.max_element();
    let gap_b = gaps_b.max_element();
    if !(gap_a <= margin && gap_b <= margin) {
        return None;
    }
    let i = gaps_a.max_position();
    let j = gaps_b.max_position();
    let (mut gap, mut local, mut axes) = match gap_b > gap_a + tie {
        true => (gap_b, rotation.col(j), [None, Some(j)]),
        false => (gap_a, DVec3::AXES[i], [Some(i), None]),
    };
    for j in 0..3 {
        let edge = rotation.col(j);
        let size = abs_rotation.col(j);
        let next = (j + 1) % 3;
        let last = (j + 2) % 3;
        // This tests three axes at once: each of the first box's axes crossed with this edge.
        let [y, z] = [cycle(size, 1), cycle(size, 2)];
        let reach = cycle(a.half, 1) * z + cycle(a.half, 2) * y;
        let reach =
            reach + abs_rotation.col(last) * b.half[next] + abs_rotation.col(next) * b.half[last];
        let gaps = edge.cross(offset).abs() - reach;
        let squares = y * y + z * z;
        for i in (0..3).filter(|&i| squares[i] > PARALLEL) {
            let normal = || DVec3::AXES[i].cross(edge).normalize();
            let found = if squares[i] > NEARLY_PARALLEL {
                gaps[i] / squares[i].sqrt()
            } else {
                let normal = normal();
                let reach_b = (rotation.transpose() * normal).abs().dot(b.half);
                normal.dot(offset).abs() - normal.abs().dot(a.half) - reach_b
            };
            if found > margin + ROUNDING * sizes {
                return None;
            }
            // Between edges that are parallel to within `precision`, the axis may point anywhere.
            // It can show that the boxes are apart, but would make an unsteady normal.
            if found > gap + tie && squares[i] > precision * precision {
                gap = found;
                local = normal();
                axes = [Some(i), Some(j)];
            }
        }
    }
    let normal = a.axes * local * local.dot(offset).signum();
    (gap <= margin).then_some(Separation { gap, normal, axes })
}

#[inline(always)]
fn cycle(vector: DVec3, by: usize) -> DVec3 {
    DVec3::new(vector[by % 3], vector[(by + 1) % 3], vector[(by + 2) % 3])
}

/// The contact of two boxes, if no axis separates them by more than `margin`.
///
/// In an overlap, the depth is the shortest move that separates them. Across a gap it is measured
/// along the best of the 15 axes, which between corners may give as little as 1/√3 of the distance.
pub fn contact_box_box(first: &OrientedBox, second: &OrientedBox, margin: f64) -> Option<Contact> {
    let margin = zero_if_nan(margin);
    let Separation { gap, normal, axes } = separating_axis(first, second, margin)?;
    let in_first = first.along_axes(normal);
    let in_second = second.along_axes(-normal);
    let features = match axes {
        [Some(_), Some(_)] => [Feature::Edge; 2],
        _ => [in_first, in_second].map(Feature::furthest_along),
    };
    let mut contact = Contact::new(normal, -gap, features);
    let flatness = [in_first, in_second].map(|local| local.abs().max_element());
    if axes[0].is_some() && flatness[0] >= flatness[1].max(NEARLY_FLAT) || axes[1].is_none() {
        clip_to_face(first, in_first, second, in_second, margin, &mut contact);
    } else if flatness[1] >= NEARLY_FLAT {
        clip_to_face(second, in_second, first, in_first, margin, &mut contact);
    }
    if contact.points().is_empty() {
        let ends = [(first, in_first, axes[0]), (second, in_second, axes[1])];
        let [a, b] = ends.map(|(solid, local, axis)| leading_edge(solid, local, axis));
        let [a, b] = between_segments(a, b);
        contact.push(a.midpoint(b), -gap);
    }
    Some(contact)
}

/// The edge that reaches furthest in `direction`, which is in the box's axes. It runs along `axis`
/// if that is usable, and otherwise along the axis most perpendicular to `direction`.
fn leading_edge(solid: &OrientedBox, direction: DVec3, axis: Option<usize>) -> [DVec3; 2] {
    let is_free = |&axis: &usize| direction[axis].abs() < NEARLY_FLAT;
    let axis = axis
        .filter(is_free)
        .unwrap_or(direction.abs().min_position());
    [-1.0, 1.0].map(|end| {
        let mut corner = solid.half.copysign(direction);
        corner[axis] *= end;
        solid.centre + solid.axes * corner
    })
}

/// Clips a face of the `incident` box to a face of the `reference` box, and adds the corners of the
/// result to `contact`. `upward` and `downward` point from each box to the other, in its own axes.
/// Depths are measured from the reference face.
fn clip_to_face(
    reference: &OrientedBox,
    upward: DVec3,
    incident: &OrientedBox,
    downward: DVec3,
    margin: f64,
    contact: &mut Contact,
) {
    let up = upward.abs().max_position();
    let down = downward.abs().max_position();
    let half_edge =
        |axis: usize| reference.along_axes(incident.axes.col(axis % 3)) * incident.half[axis % 3];
    let middle = reference.along_axes(incident.centre - reference.centre)
        + half_edge(down) * downward[down].signum();
    let u = half_edge(down + 1);
    let v = half_edge(down + 2);
    let mut polygon = Polygon::default();
    for corner in [u + v, v - u, -u - v, u - v] {
        polygon.push(middle + corner);
    }
    // The incident box's corners have rounding errors too, which matter if the reference box is
    // tiny.
    let slack = TIE * (reference.half + 1e-4 * incident.half).element_sum();
    for axis in [(up + 1) % 3, (up + 2) % 3] {
        for side in [-1.0, 1.0] {
            polygon.clip(|point| side * point[axis] - reference.half[axis], slack);
        }
    }
    let side = upward[up].signum();
    for mut point in polygon.corners[..polygon.count].iter().copied() {
        let depth = (reference.half[up] - side * point[up]).min(contact.depth);
        if depth >= -margin - slack {
            point[up] += side * 0.5 * depth;
            contact.push(reference.centre + reference.axes * point, depth);
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Polygon {
    corners: [DVec3; 8],
    count: usize,
}

impl Polygon {
    #[inline(always)]
    fn push(&mut self, corner: DVec3) {
        if let Some(slot) = self.corners.get_mut(self.count) {
            *slot = corner;
            self.count += 1;
        }
    }

    /// One Sutherland-Hodgman step: keeps the part where `excess` is at most zero. A corner within
    /// `slack` of the boundary is kept as it is.
    #[inline(always)]
    fn clip(&mut self, excess: impl Fn(DVec3) -> f64, slack: f64) {
        if (self.corners[..self.count].iter()).all(|&corner| excess(corner) <= slack) {
            return;
        }
        let old = self.corners;
        let count = std::mem::take(&mut self.count);
        let mut from = old[count - 1];
        for to in old.into_iter().take(count) {
            let before = excess(from);
            let after = excess(to);
            if before.min(after) < -slack && before.max(after) > slack {
                self.push(from.lerp(to, before / (before - after)));
            }
            if after <= slack {
                self.push(to);
            }
            from = to;
        }
    }
}
