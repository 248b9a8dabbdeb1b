//! The sizes that stand for a sieve curve.

use crate::{Error, Result};

/// Each size stands for this small a share of the mass, so the curve is matched to half of that.
const SIZES: u32 = 256;

/// The diameters at even steps of the mass that passes, in ascending order.
pub fn diameters(curve: &[[f64; 2]]) -> Result<Vec<f64>> {
    let refuse = |reason: &str| Err(Error::setting("sieve", reason));
    let mut points = curve.to_vec();
    // Laboratories list the coarsest sieve first, and plots the finest.
    points.sort_by(|a, b| a[0].total_cmp(&b[0]).then(a[1].total_cmp(&b[1])));
    let [[_, least], .., [_, all]] = points[..] else {
        return refuse(
            "needs at least two points, each an opening and the share of the mass that passes it",
        );
    };
    if !points
        .iter()
        .all(|[opening, _]| opening.is_normal() && *opening > 0.0)
    {
        return refuse(
            "needs openings that are finite and above 0; for the pan, give the size of the finest grains",
        );
    }
    if !points.is_sorted_by(|a, b| a[1] <= b[1]) {
        return refuse(
            "must not fall as the opening grows; give the share that passes each sieve, not the share that it retains",
        );
    }
    if least != 0.0 || (all != 1.0 && all != 100.0) {
        return refuse(&format!(
            "runs from {least} to {all}, and must run from 0 to 1 or 100; add the sizes of the finest and the coarsest grains"
        ));
    }
    let diameter = |step: u32| {
        let passing = all * (f64::from(step) + 0.5) / f64::from(SIZES);
        let above = points.partition_point(|point| point[1] < passing);
        let [[fine, low], [coarse, high]] = [points[above - 1], points[above]];
        fine * (coarse / fine).powf((passing - low) / (high - low))
    };
    Ok((0..SIZES).map(diameter).collect())
}
