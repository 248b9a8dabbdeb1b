//! A small case of each kind of scene that breaks grids.

use std::array::from_fn;

use cellide::{Aabb, Boundary, Domain, Pair, PairFinder, Shape, Sphere};
use rand::RngExt;

use crate::case::{Case, cuboid, rng, sphere, with_every_method};

with_every_method!(
    no_bodies_and_one,
    radii_over_six_decades,
    points,
    a_box_around_everything,
    a_few_giants,
    rods_along_mixed_axes,
    stacked_plates,
    a_line_and_a_plane,
    far_from_the_origin,
    a_sparse_world,
    extreme_units,
    a_lattice_that_touches_exactly,
    boxes_one_float_step_apart,
    gaps_of_1e_10,
    gaps_that_square_to_zero,
    coincident_spheres,
    periodic_boxes_of_few_cells,
    tilted_boxes,
    the_largest_tilts,
);

/// One giant widens a sweep's window to every body, which at this size takes minutes.
mod unswept {
    use super::one_body_touching_200_000;

    crate::case::on_both_back_ends!(one_body_touching_200_000);
    crate::case::with_every_method!(tree Tree: one_body_touching_200_000);
    crate::case::with_every_method!(orthtree Orthtree: one_body_touching_200_000);
}

fn scatter(count: usize, side: f64, seed: u64) -> impl Iterator<Item = [f64; 3]> {
    let mut rng = rng(seed);
    (0..count).map(move |_| from_fn(|_| side * (rng.random::<f64>() - 0.5)))
}

/// 2,000 unit spheres astride `offset`, with about one pair each.
fn cloud(offset: f64, seed: u64) -> impl Iterator<Item = Shape<f64>> {
    scatter(2_000, 15.0, seed).map(move |at| sphere(at.map(|x| x + offset), 0.5))
}

fn no_bodies_and_one(finder: &mut PairFinder) {
    let (none, one): ([Sphere; 0], _) = ([], [Sphere::new([1.0_f32; 3], 9.0)]);
    assert!(finder.find(&none).unwrap().is_empty());
    assert!(finder.find(&one).unwrap().is_empty());
    assert!(finder.find_between(&one, &none).unwrap().is_empty());
    assert!(finder.find_between(&none, &one).unwrap().is_empty());
    assert_eq!(
        finder.find_between(&one, &one).unwrap()[..],
        [Pair::new(0, 0)]
    );
}

fn radii_over_six_decades(finder: &mut PairFinder) {
    let mut rng = rng(1);
    let bodies = scatter(4_000, 1.0, 2).map(|at| {
        let radius = 10f64.powf(rng.random_range(-3.0..3.0));
        sphere(at.map(|x| x * radius * 60.0), radius)
    });
    Case::of(bodies).check(finder);
}

fn points(finder: &mut PairFinder) {
    let points = || scatter(2_000, 15.0, 3).map(|at| sphere(at, 0.0));
    assert_eq!(Case::of(points().chain(points())).check(finder), 2_000);
    Case::of(points().chain(cloud(0.0, 4))).check(finder);
    Case {
        margin: 1.0,
        ..Case::of(points())
    }
    .check(finder);
}

fn a_box_around_everything(finder: &mut PairFinder) {
    let case = Case::of(cloud(0.0, 5).chain([cuboid([0.0; 3], [1e30; 3])]));
    assert!(case.check(finder) > 2_000);
    let periodic = Domain::new([-7.5; 3], [7.5; 3], [Boundary::Periodic; 3]).unwrap();
    case.clone().within(periodic).check(finder);
    case.within(periodic.with_tilt([3.0, -2.0, 1.0]).unwrap())
        .check(finder);
}

fn one_body_touching_200_000(finder: &mut PairFinder) {
    let lattice = |n: u32| [n % 60, n / 60 % 60, n / 3600].map(|k| k as f32);
    let mut spheres: Vec<_> = (0..200_000)
        .map(|n| Sphere::new(lattice(n), 0.25))
        .collect();
    spheres.push(Sphere::new([30.0; 3], 60.0));
    let expected = (0..200_000).map(|i| Pair::new(i, 200_000));
    assert!(
        finder
            .find(&spheres)
            .unwrap()
            .sort()
            .into_iter()
            .eq(expected)
    );
}

fn a_few_giants(finder: &mut PairFinder) {
    let giants = scatter(10, 1_000.0, 6).map(|at| sphere(at, 500.0));
    Case::of(cloud(0.0, 7).chain(giants).chain(cloud(600.0, 8))).check(finder);
}

fn rods_along_mixed_axes(finder: &mut PairFinder) {
    for (long, short) in [(50.0, 0.5), (0.05, 20.0)] {
        let rods = scatter(4_000, 250.0, 9).enumerate().map(|(index, at)| {
            cuboid(
                at,
                from_fn(|axis| if axis == index % 3 { long } else { short }),
            )
        });
        Case::of(rods).check(finder);
    }
}

fn stacked_plates(finder: &mut PairFinder) {
    let plates = scatter(4_000, 1.0, 10).map(|[x, y, z]| [10.0 * x, 10.0 * y, 200.0 * z]);
    Case::of(plates.map(|at| cuboid(at, [50.0, 50.0, 0.05]))).check(finder);
}

fn a_line_and_a_plane(finder: &mut PairFinder) {
    for along in [[1.0, 0.0, 0.0], [0.0, 0.0, 1.0], [1.0, -1.0, 1.0]] {
        let line = scatter(3_000, 2_000.0, 11).map(|[t, ..]| sphere(along.map(|x| x * t), 0.5));
        Case::of(line).check(finder);
    }
    let plane = scatter(3_000, 60.0, 12).map(|[u, v, _]| sphere([7.0, u, v], 0.5));
    Case::of(plane).check(finder);
}

fn far_from_the_origin(finder: &mut PairFinder) {
    Case::of(cloud(-1e9, 13)).check(finder);
    Case::of(cloud(0.0, 14).chain(cloud(1e9, 15))).check(finder);
    Case::of(cloud(0.0, 16).chain([sphere([1e10; 3], 0.5)])).check(finder);
    Case::of(cloud(1e14, 17).chain([sphere([-1e30, 0.0, 3e38], 0.5)])).check(finder);
}

fn a_sparse_world(finder: &mut PairFinder) {
    let twins = |[x, y, z]: [f64; 3]| [sphere([x, y, z], 0.5), sphere([x, y + 0.9, z], 0.5)];
    assert_eq!(
        Case::of(scatter(50, 46_416.0, 18).flat_map(twins)).check(finder),
        50
    );
}

fn extreme_units(finder: &mut PairFinder) {
    let scaled =
        |unit: f64| Case::of(scatter(2_000, 15.0 * unit, 19).map(|at| sphere(at, 0.5 * unit)));
    let plain = scaled(1.0).check(finder);
    for unit in [1e-9, 1e12, 1e-30, 1e-41, 1e30] {
        assert_eq!(scaled(unit).check(finder), plain);
    }
    for unit in [1e-120, 1e140] {
        assert_eq!(scaled(unit).check_as(finder, false, "units"), plain);
    }
}

fn a_lattice_that_touches_exactly(finder: &mut PairFinder) {
    let sites = || (0..1_728).map(|n| [n % 12, n / 12 % 12, n / 144].map(|k| f64::from(k - 5)));
    let spheres = Case::of(sites().map(|at| sphere(at, 0.5)));
    assert_eq!(spheres.check(finder), 3 * 11 * 144);
    let periodic = Domain::new([0.0; 3], [12.0; 3], [Boundary::Periodic; 3]).unwrap();
    assert_eq!(spheres.within(periodic).check(finder), 3 * 1_728);
    let boxes = Case::of(sites().map(|at| cuboid(at, [0.5; 3])));
    assert_eq!(boxes.within(periodic).check(finder), 13 * 1_728);
}

fn boxes_one_float_step_apart(finder: &mut PairFinder) {
    let mut boxes = Vec::new();
    for row in 0..900 {
        let (border, y) = ((row / 3 - 150) as f32, 3.0 * row as f32);
        let start = [border.next_down(), border, border.next_up()][row as usize % 3];
        boxes.push(Aabb::new([border - 1.0, y, 0.0], [border, y + 1.0, 1.0]));
        boxes.push(Aabb::new([start, y, 0.0], [border + 1.0, y + 1.0, 1.0]));
    }
    let touching = (0..900).filter(|row| row % 3 < 2);
    let expected: Vec<_> = touching
        .map(|row| Pair::new(2 * row, 2 * row + 1))
        .collect();
    assert_eq!(finder.find(&boxes).unwrap().sort()[..], expected);
}

fn gaps_of_1e_10(finder: &mut PairFinder) {
    let twins = (0..1_000).flat_map(|n| {
        let at = [n % 10, n / 10 % 10, n / 100].map(|k| 5.1 * f64::from(k));
        let distance = if n % 2 == 0 { 1.0 - 1e-10 } else { 1.0 + 1e-10 };
        let other = [at[0] + 0.6 * distance, at[1], at[2] + 0.8 * distance];
        [sphere(at, 0.5), sphere(other, 0.5)]
    });
    assert_eq!(Case::of(twins).check(finder), 500);
}

fn gaps_that_square_to_zero(finder: &mut PairFinder) {
    let points = Case::of(scatter(300, 1e-170, 20).map(|at| sphere(at, 0.0)));
    assert_eq!(points.check_as(finder, false, "points"), 300 * 299 / 2);
    let boxes = Case::of(scatter(300, 1e-170, 20).map(|at| cuboid(at, [0.0; 3])));
    assert_eq!(boxes.check_as(finder, false, "boxes"), 0);
}

fn coincident_spheres(finder: &mut PairFinder) {
    let spheres = vec![Sphere::new([3.0_f32, -2.0, 1.0], 0.5); 2_000];
    let expected = (0..2_000).flat_map(|i| (i + 1..2_000).map(move |j| Pair::new(i, j)));
    assert!(
        finder
            .find(&spheres)
            .unwrap()
            .sort()
            .into_iter()
            .eq(expected)
    );
}

/// Centres lie outside the box too, and at the small sides bodies are wider than half of it.
fn periodic_boxes_of_few_cells(finder: &mut PairFinder) {
    for axes in 1..8 {
        let kinds = from_fn(|axis| [Boundary::Open, Boundary::Periodic][axes >> axis & 1]);
        for side in [0.7, 1.0, 1.9, 2.0, 2.5, 3.0, 4.1] {
            let domain = Domain::new([-1.0; 3], [side - 1.0; 3], kinds).unwrap();
            let spheres = scatter(300, 12.0, 21).map(|at| sphere(at, 0.5));
            Case::of(spheres).within(domain).check(finder);
        }
    }
}

fn tilted_boxes(finder: &mut PairFinder) {
    for side in [1.5, 4.0, 15.0] {
        for tilt in [[0.5, 0.0, 0.0], [0.3, -0.5, 0.4], [2.6, 1.2, -3.1]] {
            let domain = Domain::new([0.0; 3], [side; 3], [Boundary::Periodic; 3]).unwrap();
            let domain = domain.with_tilt(tilt.map(|share| share * side)).unwrap();
            let mixed = scatter(500, 30.0, 22)
                .enumerate()
                .map(|(index, at)| match index % 2 {
                    0 => sphere(at, 0.5),
                    _ => cuboid(at, [0.1, 0.2, 1.5]),
                });
            Case::of(mixed).within(domain).check(finder);
        }
    }
}

fn the_largest_tilts(finder: &mut PairFinder) {
    let domain = Domain::new([0.0; 3], [10.0; 3], [Boundary::Periodic; 3]).unwrap();
    let centres = [[5.0, 5.0, 0.1], [5.9, 5.0, 0.1], [2.0, 2.0, 0.1]];
    for tilt in [
        [0.0, 0.0, 400.0],
        [640.0, -640.0, 640.0],
        [-325.0, 0.0, -333.0],
    ] {
        let case = Case::of(centres.map(|at| sphere(at, 0.5)));
        let case = case.within(domain.with_tilt(tilt).unwrap());
        assert_eq!(case.pairs(finder, false).unwrap(), [Pair::new(0, 1)]);
    }
}
