//! Two boxes, by their 15 separating axes.

use glam::DVec3;

use super::{Contact, Feature, usable};
use crate::query::OrientedBox;
use crate::query::nearest::between_segments;

/// Edges with a smaller squared sine between them are parallel, and a face's axis stands for theirs.
const PARALLEL: f64 = 1e-14;

/// A later axis must be better by this share of the boxes' sizes, or rounding would pick among ties.
const TIE: f64 = 1e-9;

/// Edges that cross with their normal this near to a face's are faces that lie almost flat on each
/// other, and one point would let them rock.
const NEARLY_FLAT: f64 = 0.99;

#[derive(Clone, Copy)]
pub(crate) struct Separation {
    /// Negative in an overlap. Otherwise at most the distance, and at least 1/√3 of it.
    pub gap: f64,
    /// From the first box towards the second.
    pub normal: DVec3,
    /// Which axis of each box it comes from: one for a face, and both for edges.
    axes: [Option<usize>; 2],
}

/// The axis along which the boxes are furthest apart, unless some axis has a gap above `margin`.
#[inline(always)]
pub(crate) fn separating_axis(a: &OrientedBox, b: &OrientedBox, margin: f64) -> Option<Separation> {
    let (turn, offset) = (
        a.axes.transpose() * b.axes,
        a.along_axes(b.centre - a.centre),
    );
    let (spread, tie) = (turn.abs(), TIE * (a.half + b.half).element_sum());
    let of_a = offset.abs() - a.half - spread * b.half;
    let of_b = (turn.transpose() * offset).abs() - b.half - spread.transpose() * a.half;
    let (gap_a, gap_b) = (of_a.max_element(), of_b.max_element());
    if !(gap_a <= margin && gap_b <= margin) {
        return None;
    }
    let (i, j) = (of_a.max_position(), of_b.max_position());
    let (mut gap, mut local, mut axes) = match gap_b > gap_a + tie {
        true => (gap_b, turn.col(j), [None, Some(j)]),
        false => (gap_a, DVec3::AXES[i], [Some(i), None]),
    };
    for j in 0..3 {
        let (edge, size) = (turn.col(j), spread.col(j));
        let (next, last) = ((j + 1) % 3, (j + 2) % 3);
        // All of the first box's axes at once, each crossed with this edge.
        let [y, z] = [rotate(size, 1), rotate(size, 2)];
        let reach = rotate(a.half, 1) * z + rotate(a.half, 2) * y;
        let reach = reach + spread.col(last) * b.half[next] + spread.col(next) * b.half[last];
        let (gaps, squares) = (edge.cross(offset).abs() - reach, y * y + z * z);
        for i in (0..3).filter(|&i| squares[i] > PARALLEL) {
            let found = gaps[i] / squares[i].sqrt();
            if found > margin + tie {
                return None;
            } else if found > gap + tie {
                let normal = DVec3::AXES[i].cross(edge).normalize();
                (gap, local, axes) = (found, normal, [Some(i), Some(j)]);
            }
        }
    }
    let normal = a.axes * local * local.dot(offset).signum();
    (gap <= margin).then_some(Separation { gap, normal, axes })
}

#[inline(always)]
fn rotate(vector: DVec3, by: usize) -> DVec3 {
    DVec3::new(vector[by % 3], vector[(by + 1) % 3], vector[(by + 2) % 3])
}

/// The contact of two boxes, if no axis separates them by more than `margin`.
///
/// The depth of an overlap is the least that parts them. Across a gap it is measured along the best
/// of the 15 axes, which between corners may give as little as 1/√3 of the distance.
pub fn contact_box_box(first: &OrientedBox, second: &OrientedBox, margin: f64) -> Option<Contact> {
    let margin = usable(margin);
    let Separation { gap, normal, axes } = separating_axis(first, second, margin)?;
    let (in_first, in_second) = (first.along_axes(normal), second.along_axes(-normal));
    let features = match axes {
        [Some(_), Some(_)] => [Feature::Edge; 2],
        _ => [in_first, in_second].map(Feature::furthest_along),
    };
    let mut contact = Contact::new(normal, -gap, features);
    let flatness = [in_first, in_second].map(|local| local.abs().max_element());
    if axes[0].is_some() && flatness[0] >= flatness[1].max(NEARLY_FLAT) || axes[1].is_none() {
        clip_to_face((first, in_first), (second, in_second), margin, &mut contact);
    } else if flatness[1] >= NEARLY_FLAT {
        clip_to_face((second, in_second), (first, in_first), margin, &mut contact);
    }
    if contact.points().is_empty() {
        let ends = [(first, in_first, axes[0]), (second, in_second, axes[1])];
        let [a, b] = ends.map(|(solid, local, axis)| leading_edge(solid, local, axis));
        let [a, b] = between_segments(a, b);
        contact.push(a.midpoint(b), -gap);
    }
    Some(contact)
}

/// The edge along `axis`, or along the flattest one, that reaches furthest in a local direction.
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

/// Adds the corners of the overlap of two faces. Each box comes with the local direction to the
/// other, and depths are measured from the `base`'s face.
fn clip_to_face(
    (base, upward): (&OrientedBox, DVec3),
    (other, downward): (&OrientedBox, DVec3),
    margin: f64,
    contact: &mut Contact,
) {
    let (up, down) = (upward.abs().max_position(), downward.abs().max_position());
    let arm = |axis: usize| base.along_axes(other.axes.col(axis % 3)) * other.half[axis % 3];
    let middle = base.along_axes(other.centre - base.centre) + arm(down) * downward[down].signum();
    let (u, v) = (arm(down + 1), arm(down + 2));
    let mut polygon = Polygon::default();
    for corner in [u + v, v - u, -u - v, u - v] {
        polygon.push(middle + corner);
    }
    // The other's corners bring their own rounding, which is all there is if the base has no size.
    let slack = TIE * (base.half + 1e-4 * other.half).element_sum();
    for axis in [(up + 1) % 3, (up + 2) % 3] {
        for side in [-1.0, 1.0] {
            polygon.clip(|point| side * point[axis] - base.half[axis], slack);
        }
    }
    let side = upward[up].signum();
    for mut point in polygon.corners[..polygon.count].iter().copied() {
        let depth = (base.half[up] - side * point[up]).min(contact.depth);
        if depth >= -margin - slack {
            point[up] += side * 0.5 * depth;
            contact.push(base.centre + base.axes * point, depth);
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

    /// Keeps the part whose `excess` is not above zero. Corners within `slack` stay as they are.
    #[inline(always)]
    fn clip(&mut self, excess: impl Fn(DVec3) -> f64, slack: f64) {
        if (self.corners[..self.count].iter()).all(|&corner| excess(corner) <= slack) {
            return;
        }
        let (old, count) = (self.corners, std::mem::take(&mut self.count));
        let mut from = old[count - 1];
        for to in old.into_iter().take(count) {
            let (before, after) = (excess(from), excess(to));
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
