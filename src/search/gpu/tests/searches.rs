//! Whole searches against brute force, with buffers too small for the pairs.

use super::{DEFAULT_LIMITS, cloud, find, open, random};
use crate::pairs::Sink;
use crate::search::gpu::{Caps, GpuGrid};
use crate::search::{Search, Settings, Tile, brute_force};
use crate::{Aabb, Bodies, Boundary, Domain, Filter, Shape, Sphere};

pub fn check(
    grid: &mut GpuGrid,
    bodies: Bodies,
    against: Option<Bodies>,
    settings: &Settings,
) -> usize {
    let search = Search {
        bodies,
        against,
        settings,
    };
    let mut expected = Vec::new();
    brute_force(&search, &Sink::new(&mut expected, usize::MAX)).unwrap();
    expected.sort_unstable();
    let found = find(grid, &search).unwrap();
    assert_eq!(found.len(), expected.len(), "{settings:?}");
    assert!(found == expected, "{settings:?}");
    found.len()
}

/// Spheres and boxes of sizes over `decades`, the boxes with unlike sides, in a cube of side 20.
pub fn jumble(next: &mut impl FnMut() -> f32, count: usize, decades: f32) -> Vec<Shape> {
    let shape = |_| {
        let centre = [(); 3].map(|()| 20.0 * next() - 10.0);
        let half = [(); 3].map(|()| 0.08 * 10f32.powf(decades * next() * next()));
        let corner = |sign: f32| [0, 1, 2].map(|axis| centre[axis] + sign * half[axis]);
        match next() < 0.5 {
            true => Sphere::new(centre, half[0]).into(),
            false => Aabb::new(corner(-1.0), corner(1.0)).into(),
        }
    };
    (0..count).map(shape).collect()
}

#[test]
fn random_settings_match_brute_force() {
    let Some(mut grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let mut total = 0;
    for seed in 0..60 {
        let next = &mut random(seed);
        let sets = [(); 2].map(|()| {
            let count = (1500.0 * next()) as usize;
            let decades = 3.0 * next();
            jumble(next, count, decades)
        });
        let mut bits = || (8.0 * next()) as u32;
        let filters: Vec<_> = sets[0]
            .iter()
            .map(|_| Filter::new(bits(), bits()))
            .collect();
        let sides = [(); 3].map(|()| f64::from(2.0 + 30.0 * next()));
        let ends = [(); 3].map(|()| {
            if next() < 0.5 {
                Boundary::Periodic
            } else {
                Boundary::Open
            }
        });
        let tilt = [(); 3].map(|()| f64::from(20.0 * next() - 10.0) * f64::from(seed % 3 == 0));
        let domain = Domain::new([0.0; 3], sides, ends)
            .unwrap()
            .with_tilt(tilt)
            .unwrap();
        let settings = Settings {
            domain: if seed % 7 == 0 {
                Domain::OPEN_2D
            } else {
                domain
            },
            margin: f64::from((next() - 0.5).max(0.0)),
            cell_size: (seed % 5 == 0).then_some([0.3, 2.0, 7.0]),
            ..Settings::default()
        };
        let bodies = Bodies::from(&sets[0]);
        let bodies = if seed % 4 == 0 {
            bodies.with_filters(&filters)
        } else {
            bodies
        };
        total += check(
            &mut grid,
            bodies,
            (next() < 0.4).then(|| (&sets[1]).into()),
            &settings,
        );
    }
    assert!(total > 100_000, "{total}");
}

#[test]
fn pairs_past_the_buffer_come_in_windows() {
    let Some(mut grid) = open(Caps {
        pairs: 500,
        ..DEFAULT_LIMITS
    }) else {
        return;
    };
    let settings = &Settings::default();
    let mut spheres = cloud(3000, 1.0);
    // One slot alone has more pairs than the cap.
    spheres[7].radius = 100.0;
    assert!(check(&mut grid, (&spheres).into(), None, settings) > 8000);
    let others = cloud(1000, 1.0);
    assert!(
        check(
            &mut grid,
            (&others).into(),
            Some((&spheres).into()),
            settings
        ) > 3000
    );
    // Nothing but close calls, of which half are pairs.
    let points: Vec<_> = (0..200)
        .map(|k| Sphere::new([0.1 + 1e-12 * f64::from(k % 2); 3], 0.0))
        .collect();
    assert_eq!(check(&mut grid, (&points).into(), None, settings), 2 * 4950);
    let search = |against| Search {
        bodies: (&points).into(),
        against,
        settings,
    };
    assert_eq!(Tile::whole(search(None)).coincident_pairs(), 2 * 4950);
    let few = Some(points[..3].into());
    assert_eq!(Tile::whole(search(few)).coincident_pairs(), 300);
}

#[test]
fn one_body_may_touch_more_than_a_loop_can_count() {
    let Some(mut grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let spheres = cloud(200_000, 0.5);
    // The first takes the whole class as one run, and the second goes row by row.
    let giants = [Sphere::new([0.0f32; 3], 1e6), Sphere::new([0.0; 3], 30.0)];
    let found = check(
        &mut grid,
        (&giants).into(),
        Some((&spheres).into()),
        &Settings::default(),
    );
    assert!(found > 250_000);
}

/// Sizes on both sides of a power of two fall in different octaves, however close they are.
#[test]
fn sizes_one_float_apart_lose_no_pair() {
    let Some(mut grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let settings = &Settings::default();
    for exponent in [-40, -7, -1, 0, 1, 3, 20, 60] {
        let size = 2f32.powi(exponent);
        // The shaders pad each size by several floats before they take its octave.
        let radii = std::iter::successors(Some(size), |radius| Some(radius.next_down()));
        let radii: Vec<f32> = radii.take(40).collect();
        for two in radii.windows(2) {
            let spheres = [two[0], two[1]].map(|radius| Sphere::new([0.0; 3], radius));
            assert_eq!(check(&mut grid, (&spheres).into(), None, settings), 1);
        }
        let mut spheres = cloud(400, 1.0);
        for (sphere, &radius) in spheres.iter_mut().zip(radii.iter().cycle()) {
            *sphere = Sphere::new(sphere.centre.map(|x| 2.0 * size * x), radius);
        }
        assert!(check(&mut grid, (&spheres).into(), None, settings) > 400);
    }
}

#[test]
fn subnormal_gaps_and_radii_count() {
    let Some(mut grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let tiny = |steps: u32| f32::from_bits(steps);
    let slab = |low, high| Shape::from(Aabb::new([low, -1.0, -1.0], [high, 1.0, 1.0]));
    let shapes = [
        slab(-1.0, tiny(1)),
        slab(tiny(2), 1.0),
        slab(-1.0, tiny(2)),
        slab(-1.0, -tiny(5)),
        Sphere::new([-tiny(3), 0.0, 0.0], tiny(2)).into(),
    ];
    // The first two miss, as do the second and each of the last two.
    assert_eq!(
        check(&mut grid, (&shapes).into(), None, &Settings::default()),
        7
    );
}

/// A thread gives up part of the way through its block, and the heavy stage goes on from there.
#[test]
fn crowds_are_shared_between_the_two_stages() {
    let Some(mut grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let periodic = Domain::new([-2.0; 3], [2.0; 3], [Boundary::Periodic; 3]).unwrap();
    for domain in [
        Domain::OPEN,
        periodic,
        periodic.with_tilt([0.7, 0.0, -0.4]).unwrap(),
    ] {
        let settings = &Settings {
            domain,
            ..Settings::default()
        };
        let mut spheres = cloud(4000, 70.0);
        assert!(check(&mut grid, (&spheres).into(), None, settings) > 300_000);
        // A stray makes the grid too large for a table, so that its rows are hashed.
        spheres[0].centre = [3e3; 3];
        check(&mut grid, (&spheres).into(), None, settings);
        check(
            &mut grid,
            spheres[..900].into(),
            Some(spheres[900..].into()),
            settings,
        );
    }
}
