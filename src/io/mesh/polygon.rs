//! Cutting a polygon into triangles.
//!
//! Every corner is kept, even on a straight side, so that the neighbouring faces still share whole
//! edges with this one.

use std::collections::VecDeque;

use glam::{DVec2, DVec3};

use crate::io::common::fault::{Fault, Outcome, check_interrupt};

/// How many corners are tried as the apex of a fan.
const MAX_APEXES: usize = 64;
/// Ear clipping can take a time that grows with the square of the corners.
const MAX_CONCAVE_CORNERS: usize = 10_000;

/// Replaces `triangles` by those of the face on this line, as indices into `outline`. Returns false
/// if the outline is found to cross itself, in which case they overlap.
pub fn triangulate(outline: &[DVec3], line: u64, triangles: &mut Vec<[usize; 3]>) -> Outcome<bool> {
    let count = outline.len();
    let fan = |apex: usize| {
        (2..count).map(move |step| [apex, (apex + step - 1) % count, (apex + step) % count])
    };
    triangles.clear();
    if count <= 3 {
        triangles.extend(fan(0));
        return Ok(true);
    }
    let area = |[a, b, c]: [usize; 3]| (outline[b] - outline[a]).cross(outline[c] - outline[a]);
    let normal: DVec3 = fan(0).map(area).sum();
    let folds = |part| area(part).dot(normal) < -1e-9 * normal.length_squared();
    if let Some(apex) = (0..count.min(MAX_APEXES)).find(|&apex| !fan(apex).any(folds)) {
        triangles.extend(fan(apex));
        return Ok(true);
    }
    if count > MAX_CONCAVE_CORNERS {
        let reason = format!(
            "the face is concave and has {count} corners, and the limit is {MAX_CONCAVE_CORNERS}; \
             export the mesh as triangles"
        );
        return Err(Fault::at(line, reason));
    }
    let is_simple = Ring::new(outline, normal).clip_ears(triangles)?;
    if !is_simple {
        triangles.clear();
        triangles.extend(fan(0));
    }
    Ok(is_simple)
}

/// What remains of an outline, projected so that it runs anticlockwise.
struct Ring {
    points: Vec<DVec2>,
    /// The corners before and after each one, or `None` once it has been clipped.
    neighbours: Vec<Option<[usize; 2]>>,
    /// The corners in order of x, to find those near a triangle.
    by_x: Vec<usize>,
}

impl Ring {
    fn new(outline: &[DVec3], normal: DVec3) -> Self {
        // Dropping a coordinate rounds nothing, so corners that are in line stay so.
        let axis = normal.abs().max_position();
        let sign = normal[axis].signum();
        let project = |at: &DVec3| DVec2::new(at[(axis + 1) % 3], sign * at[(axis + 2) % 3]);
        let points: Vec<DVec2> = outline.iter().map(project).collect();
        let count = points.len();
        let mut by_x: Vec<usize> = (0..count).collect();
        by_x.sort_by(|&a, &b| points[a].x.total_cmp(&points[b].x));
        let around = |at: usize| Some([(at + count - 1) % count, (at + 1) % count]);
        Self {
            points,
            neighbours: (0..count).map(around).collect(),
            by_x,
        }
    }

    /// Cuts off one ear after another: a convex corner whose triangle holds no other corner.
    /// Returns false if the ears run out, which they cannot for a simple polygon.
    fn clip_ears(mut self, triangles: &mut Vec<[usize; 3]>) -> Outcome<bool> {
        let count = self.points.len();
        // A corner on a straight side makes a triangle with no area, so it is the last resort.
        let mut takes_straight = false;
        loop {
            check_interrupt()?;
            let done = triangles.len();
            let mut queue: VecDeque<usize> = (0..count).collect();
            while let Some(corner) = queue.pop_front() {
                let Some([before, after]) = self.neighbours[corner] else {
                    continue;
                };
                if !self.is_ear([before, corner, after], takes_straight) {
                    continue;
                }
                triangles.push([before, corner, after]);
                if triangles.len() == count - 2 {
                    return Ok(true);
                }
                self.neighbours[corner] = None;
                self.neighbours[before] = self.neighbours[before].map(|[far, _]| [far, after]);
                self.neighbours[after] = self.neighbours[after].map(|[_, far]| [before, far]);
                queue.extend([before, after]);
            }
            let is_stuck = triangles.len() == done;
            if is_stuck && takes_straight {
                return Ok(false);
            }
            takes_straight = is_stuck;
        }
    }

    fn is_ear(&self, corners: [usize; 3], takes_straight: bool) -> bool {
        let [a, b, c] = corners.map(|at| self.points[at]);
        let bend = turn(a, b, c);
        if bend <= 0.0 {
            let is_repeated = a == b || b == c || a == c;
            return is_repeated || takes_straight && bend == 0.0;
        }
        let low = a.min(b).min(c);
        let high = a.max(b).max(c);
        let start = self.by_x.partition_point(|&at| self.points[at].x < low.x);
        let mut near = (self.by_x[start..].iter()).take_while(|&&at| self.points[at].x <= high.x);
        // An outline that runs out to a hole and back visits the same point twice, so a corner may
        // lie on one of the ear's own.
        !near.any(|&at| {
            let point = self.points[at];
            (low.y..=high.y).contains(&point.y)
                && self.neighbours[at].is_some()
                && ![a, b, c].contains(&point)
                && [[a, b], [b, c], [c, a]]
                    .iter()
                    .all(|&[from, to]| turn(from, to, point) >= 0.0)
        })
    }
}

/// Positive if the path from `a` through `b` to `c` turns left. Its sign is exact.
fn turn(a: DVec2, b: DVec2, c: DVec2) -> f64 {
    let [a, b, c] = [a, b, c].map(|at| robust::Coord { x: at.x, y: at.y });
    robust::orient2d(a, b, c)
}
