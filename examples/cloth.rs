//! A sheet of cloth that folds onto itself. Triangles that share a vertex always touch, so the
//! search is told to leave those pairs out.

use cellide::{Aabb, Backend, Bodies, PairFinder};
use glam::Vec3;

/// The number of vertices along each side of the sheet, which is one metre square.
const SIDE: u32 = 200;
const THICKNESS: f64 = 0.001;

fn main() -> cellide::Result<()> {
    let squares = (0..SIDE - 1).flat_map(|y| (0..SIDE - 1).map(move |x| y * SIDE + x));
    let triangles: Vec<[u32; 3]> = squares
        .flat_map(|at| [[at, at + 1, at + SIDE], [at + 1, at + SIDE + 1, at + SIDE]])
        .collect();

    let mut finder = PairFinder::new(Backend::Auto)?;
    finder.set_margin(THICKNESS);
    println!("fold  all pairs  without neighbours");
    for degrees in [0.0_f32, 90.0, 170.0, 179.0, 180.0] {
        let place = |vertex: u32| folded(vertex, degrees.to_radians());
        let bounds: Vec<Aabb> = (triangles.iter().map(|corners| corners.map(place)))
            .map(|[a, b, c]| Aabb::new(a.min(b).min(c).into(), a.max(b).max(c).into()))
            .collect();
        let all = finder.find(&bounds)?.len();
        // These are the pairs to hand to a test of the triangles themselves.
        let pairs = finder.find(Bodies::from(&bounds).with_exclusions(&triangles))?;
        println!("{degrees:4}  {all:9}  {:18}", pairs.len());
    }
    Ok(())
}

/// Where a vertex is when a quarter of the sheet is turned up by an angle.
fn folded(vertex: u32, angle: f32) -> Vec3 {
    let [x, y] = [vertex % SIDE, vertex / SIDE].map(|index| index as f32 / (SIDE - 1) as f32);
    let beyond = (x - 0.75).max(0.0);
    Vec3::new(x - beyond + beyond * angle.cos(), y, beyond * angle.sin())
}
