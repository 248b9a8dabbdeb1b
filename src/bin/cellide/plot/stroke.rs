//! A curve as a line two pixels wide, which stays within a pixel of the data.
//!
//! plotters mitres the corners of a wide line, and at a sharp peak the mitre reaches far past the
//! data. So corners are round: in an SVG file by an attribute, and in pixels by drawing them here.

use std::collections::HashMap;

use glam::{IVec2, Vec2};

pub const WIDTH: u32 = 2;

/// A column and a row of the picture.
type Pixel = (i32, i32);

/// Of each run of points in one column of pixels, keeps the first, the last, the lowest and the
/// highest. The line through those covers the same pixels as the line through all.
pub fn thinned(points: &[Pixel]) -> Vec<Pixel> {
    let mut kept = Vec::new();
    for run in points.chunk_by(|left, right| left.0 == right.0) {
        let extremes = [run.iter().min(), run.iter().max()];
        kept.extend(run.first());
        kept.extend(extremes.into_iter().flatten().chain(run.last()));
    }
    kept.dedup();
    kept
}

/// The pixels under the line through these points, with the share of each that it covers.
pub fn coverage(points: &[Pixel]) -> HashMap<Pixel, f32> {
    let mut covered = HashMap::new();
    let mut segments: Vec<_> = points.windows(2).collect();
    // A long series may go over the same segment many times.
    segments.sort_unstable();
    segments.dedup();
    for segment in segments {
        let from = IVec2::from(segment[0]);
        let along = IVec2::from(segment[1]) - from;
        let steps = along.abs().max_element();
        let across = match along.x.abs() == steps {
            true => IVec2::Y,
            false => IVec2::X,
        };
        let along = along.as_vec2();
        // Walk along the longer axis, a pixel past each end, and try the pixels to each side.
        for step in -1..=steps + 1 {
            let middle = (along * (step as f32 / steps as f32)).round().as_ivec2();
            for offset in (-2..=2).map(|side| middle + side * across) {
                let gap = distance_to_segment(offset.as_vec2(), along);
                let share = (0.5 * WIDTH as f32 + 0.5 - gap).min(1.0);
                if share > 0.0 {
                    let known = covered.entry((from + offset).into()).or_insert(share);
                    *known = share.max(*known);
                }
            }
        }
    }
    covered
}

/// The segment runs from the origin to `end`.
fn distance_to_segment(point: Vec2, end: Vec2) -> f32 {
    point.distance(end * (point.dot(end) / end.length_squared()).clamp(0.0, 1.0))
}

/// Makes the corners of every line in an SVG file round.
pub fn with_round_corners(svg: &str) -> String {
    svg.replacen("<svg ", "<svg stroke-linejoin=\"round\" ", 1)
}
