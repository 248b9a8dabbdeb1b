//! Two rippling sheets, and the exact list of their close edges.

use std::collections::BTreeSet;

use cellide::query::Mesh;
use cellide::{Aabb, Backend, PairFinder};
use parry3d::math::{Pose, Vector};
use parry3d::query::details::closest_points_segment_segment_with_locations as closest;
use parry3d::shape::Segment;

pub type Edges = [[u32; 2]; 2];

/// Unit squares of `side` by `side` cells, one over the other. The upper one has bumps that travel,
/// and dip towards the lower one and rise again, each in its own time.
pub fn sheets(side: u32, frame: u32) -> [Mesh; 2] {
    let time = f64::from(frame);
    let sheet = |place: &dyn Fn(f64, f64) -> [f64; 3]| {
        let along = |step: u32| f64::from(step) / f64::from(side);
        let vertices =
            (0..(side + 1).pow(2)).map(|at| place(along(at % (side + 1)), along(at / (side + 1))));
        let triangles = (0..side * side).flat_map(|cell| {
            let at = cell + cell / side;
            [
                [at, at + 1, at + side + 2],
                [at, at + side + 2, at + side + 1],
            ]
        });
        Mesh::new(vertices.collect(), triangles.collect()).unwrap()
    };
    let lower = sheet(&|x, y| [x, y, 0.01 * (7.0 * x + 4.0 * y + 0.1 * time).sin()]);
    let upper = sheet(&|x, y| {
        let bumps = (19.0 * x + 0.08 * time).sin() * (23.0 * y - 0.05 * time).sin();
        let swell = (5.0 * x - 3.0 * y + 0.2 * time).sin();
        [
            x + 0.031 * y,
            y - 0.023 * x,
            0.11 + 0.08 * bumps + 0.025 * swell,
        ]
    });
    [lower, upper]
}

/// By parry's distance between segments, among the pairs whose boxes are that close.
pub fn exact(meshes: &[Mesh; 2], distance: f64) -> BTreeSet<Edges> {
    let edges = meshes.each_ref().map(|mesh| {
        let sides = mesh
            .triangles()
            .iter()
            .flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
        Vec::from_iter(BTreeSet::from_iter(
            sides.map(|[a, b]| [a.min(b), a.max(b)]),
        ))
    });
    let points =
        |side: usize, edge: [u32; 2]| edge.map(|end| meshes[side].vertices()[end as usize]);
    let [first, second] = [0, 1].map(|side| {
        let around = |&edge| {
            let [from, to] = points(side, edge);
            let [min, max] =
                [f64::min, f64::max].map(|pick| [0, 1, 2].map(|axis| pick(from[axis], to[axis])));
            Aabb::new(min, max)
        };
        Vec::from_iter(edges[side].iter().map(around))
    });
    let mut finder = PairFinder::new(Backend::Cpu).unwrap();
    let near = finder
        .set_margin(distance)
        .find_between(&first, &second)
        .unwrap();
    let pairs = near
        .iter()
        .map(|pair| [edges[0][pair.i as usize], edges[1][pair.j as usize]]);
    pairs
        .filter(|pair| gap([0, 1].map(|side| points(side, pair[side]))) <= distance)
        .collect()
}

/// Parry works in f32 with fixed tolerances, so it is given large segments near the origin.
fn gap(segments: [[[f64; 3]; 2]; 2]) -> f64 {
    const SCALE: f64 = 1000.0;
    let local = |point: [f64; 3]| {
        Vector::from([0, 1, 2].map(|axis| (SCALE * (point[axis] - segments[0][0][axis])) as f32))
    };
    let [[a, b], [c, d]] = segments.map(|ends| ends.map(local));
    let (first, second) = closest(&Pose::IDENTITY, &Segment::new(a, b), &Segment::new(c, d));
    let ([u, v], [s, t]) = (
        first.barycentric_coordinates(),
        second.barycentric_coordinates(),
    );
    f64::from((a * u + b * v - c * s - d * t).length()) / SCALE
}
