//! No submission holds more than its budget of work, and cutting the work changes no answer.

use super::searches::check;
use super::{DEFAULT_LIMITS, cloud, find, open};
use crate::device::testing::take_counts;
use crate::search::gpu::Caps;
use crate::search::{Search, Settings};
use crate::{Bodies, Filter, Sphere};

#[test]
fn a_crowd_that_filters_exclude_is_searched_in_many_submissions() {
    let budget = 1 << 20;
    let Some(mut grid) = open(Caps {
        budget,
        ..DEFAULT_LIMITS
    }) else {
        return;
    };
    let count = 8000;
    let crowd = vec![Sphere::new([1.0_f32; 3], 0.5); count];
    let mut filters = vec![Filter::new(1, 2); count];
    filters[count - 1] = Filter::ALL;
    let search = Search {
        bodies: Bodies::from(&crowd).with_filters(&filters),
        against: None,
        settings: &Settings::default(),
    };
    assert_eq!(find(&mut grid, &search).unwrap().len(), count - 1);
    let tests = take_counts().tests;
    // Every two bodies were tested, and the device counted each test.
    assert!(tests.iter().sum::<u64>() >= (count * (count - 1) / 2) as u64);
    // Workgroups that have started finish their task. Hardware starts thousands at once.
    if crate::adapters()
        .iter()
        .any(|it| it.is_software && it.name == grid.gpu.name)
    {
        let in_flight = 32 * 8000;
        assert!(
            tests.iter().all(|&tests| tests <= budget + in_flight),
            "{tests:?}"
        );
    }
    assert!(tests.len() > 1);
}

#[test]
fn paused_searches_and_cut_builds_match_brute_force() {
    let budget = 30_000;
    let Some(mut grid) = open(Caps {
        budget,
        ..DEFAULT_LIMITS
    }) else {
        return;
    };
    let settings = &Settings::default();
    let mut spheres = cloud(6000, 3.0);
    spheres
        .iter_mut()
        .step_by(300)
        .for_each(|sphere| sphere.radius = 6.0);
    let (first, second) = spheres.split_at(3500);
    for (bodies, against) in [(&spheres[..], None), (first, Some(second.into()))] {
        check(&mut grid, bodies.into(), against, settings);
        let counts = take_counts();
        assert!(counts.tests.len() > 1);
        assert!(counts.cost > 5 * budget && counts.dearest_dispatch <= budget);
        assert!(counts.dearest_submission <= budget);
    }
}

#[test]
fn a_million_like_spheres_take_one_submission_of_fourteen_dispatches() {
    let Some(mut grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let spheres = cloud(1_000_000, 0.4);
    let search = Search {
        bodies: (&spheres).into(),
        against: None,
        settings: &Settings::default(),
    };
    assert!(find(&mut grid, &search).unwrap().len() > 500_000);
    let counts = take_counts();
    // A search that leaves its pairs on the device adds `deliver`.
    assert_eq!((counts.dispatches, counts.tests.len()), (14, 1));
    assert_eq!(counts.dearest_submission, counts.cost);
}
