//! Brute force is the grids' oracle. This holds it to geometry written out separately.

use std::array::from_fn;

use cellide::{Boundary, Domain, Filter, Pair, Shape};
use rand::RngExt;

use crate::case::{Case, cuboid, rng, sphere};

/// Every lattice vector within five periods.
fn lattice(domain: &Domain) -> Vec<[f64; 3]> {
    let [lx, ly, lz]: [f64; 3] = from_fn(|axis| domain.max()[axis] - domain.min()[axis]);
    let [xy, xz, yz] = domain.tilt();
    let periods = |axis: usize| {
        let most = if domain.boundaries()[axis] == Boundary::Periodic {
            5
        } else {
            0
        };
        (-most..=most).map(f64::from)
    };
    let mut vectors = Vec::new();
    for (a, b) in periods(0).flat_map(|a| periods(1).map(move |b| (a, b))) {
        vectors.extend(periods(2).map(|c| [a * lx + b * xy + c * xz, b * ly + c * yz, c * lz]));
    }
    vectors
}

/// The gap between two shapes, from the nearest point of their Minkowski difference.
fn gap(a: &Shape<f64>, b: &Shape<f64>, shift: [f64; 3], dim: usize) -> f64 {
    let parts = |shape: &Shape<f64>| match *shape {
        Shape::Sphere(s) => (s.centre, s.centre, s.radius),
        Shape::Aabb(b) => (b.min, b.max, 0.0),
    };
    let ((a_min, a_max, a_radius), (b_min, b_max, b_radius)) = (parts(a), parts(b));
    let away = |k: usize| shift[k] - shift[k].clamp(a_min[k] - b_max[k], a_max[k] - b_min[k]);
    (0..dim).map(away).fold(0.0, f64::hypot) - a_radius - b_radius
}

fn random_domain(seed: u64) -> Domain {
    let kind = |axis: u64| [Boundary::Periodic, Boundary::Wall][(seed >> axis & 1) as usize];
    let domain = match seed % 5 {
        0 => Domain::new([0.0; 2], [3.0, 2.0], [kind(0), kind(1)]),
        _ => Domain::new([0.0; 3], [3.0, 2.0, 2.5], [kind(0), kind(1), kind(2)]),
    };
    let tilt = [[0.0; 3], [1.4, -1.0, 0.9], [-0.7, 0.0, 0.0]][seed as usize % 3];
    domain.unwrap().with_tilt(tilt).unwrap()
}

#[test]
fn brute_force_pairs_bodies_whose_images_are_within_the_margin() {
    for seed in 0..48 {
        let rng = &mut rng(seed);
        let shapes = (0..24).map(|index| {
            let centre = from_fn(|_| rng.random_range(-1.0..3.0));
            let half: [f64; 3] = from_fn(|_| 1.3 * rng.random::<f64>().powi(3));
            if index % 2 == 0 {
                sphere(centre, half[0])
            } else {
                cuboid(centre, half)
            }
        });
        let mut case = Case::of(shapes).within(random_domain(seed));
        case.margin = if seed < 24 { 0.0 } else { 0.2 };
        let (shapes, images) = (&case.first.shapes, lattice(&case.domain));
        let mut expected = Vec::new();
        for (i, j) in (0..24).flat_map(|i| (i + 1..24).map(move |j| (i, j))) {
            let gap = |&shift| gap(&shapes[i], &shapes[j], shift, case.domain.dim());
            if images.iter().any(|shift| gap(shift) <= case.margin) {
                expected.push(Pair::new(i as u32, j as u32));
            }
        }
        assert!(!expected.is_empty());
        assert_eq!(case.brute_force(false).unwrap(), expected, "seed {seed}");
    }
}

#[test]
fn separation_is_to_the_nearest_image() {
    for seed in 0..48 {
        let (domain, rng) = (random_domain(seed), &mut rng(seed));
        let [from, to] = from_fn(|_| from_fn(|_| rng.random_range(-1.0..3.0)));
        let distance = |shift| gap(&sphere(to, 0.0), &sphere(from, 0.0), shift, domain.dim());
        let nearest = lattice(&domain)
            .into_iter()
            .map(distance)
            .fold(f64::MAX, f64::min);
        let length = domain
            .separation(from, to)
            .into_iter()
            .fold(0.0, f64::hypot);
        assert!((length - nearest).abs() < 1e-12, "seed {seed}");
    }
    assert_eq!(
        Domain::OPEN.separation([1.0; 3], [2.0, 0.0, 4.0]),
        [1.0, -1.0, 3.0]
    );
}

#[test]
fn filters_must_agree_both_ways() {
    let mut case = Case::of([sphere([0.0; 3], 1.0); 4]);
    let bits = [(1, 2), (2, 1), (2, 4), (4, 7)];
    case.first.filters = Some(
        bits.map(|(groups, mask)| Filter::new(groups, mask))
            .to_vec(),
    );
    assert_eq!(
        case.brute_force(false).unwrap(),
        [Pair::new(0, 1), Pair::new(2, 3)]
    );
}
