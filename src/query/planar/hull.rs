//! The convex hull of points in a plane.

use super::number::Coordinate;

/// The exact convex hull, by Andrew's monotone chain. It runs anticlockwise, and its last point
/// repeats its first.
pub(in crate::query) fn convex_hull<T: Coordinate>(mut points: Vec<[T; 2]>) -> Vec<[T; 2]> {
    // Adding zero turns -0 into 0, which `total_cmp` would tell apart.
    let compare = |a: T, b: T| f64::total_cmp(&(a.into() + 0.0), &(b.into() + 0.0));
    points.sort_unstable_by(|a, b| compare(a[0], b[0]).then(compare(a[1], b[1])));
    let mut hull: Vec<[T; 2]> = Vec::new();
    for _ in 0..2 {
        let start = hull.len();
        for &point in &points {
            while let [.., a, b] = hull[start..]
                && T::turn(a, b, point) <= 0.0
            {
                hull.pop();
            }
            hull.push(point);
        }
        points.reverse();
    }
    hull.dedup();
    hull
}
