//! A static set's index is kept, and gives the same pairs as a new one.

use super::searches::{check, jumble};
use super::{DEFAULT_LIMITS, cloud, find, open, random, read, record};
use crate::search::{Search, Settings};
use crate::{Bodies, Boundary, Domain, Sphere, StaticSet};

fn moved(spheres: &[Sphere], by: f64) -> Vec<Sphere<f64>> {
    let at = |sphere: &Sphere| sphere.centre.map(|x| f64::from(x) + by);
    spheres.iter().map(|s| Sphere::new(at(s), 0.5)).collect()
}

#[test]
fn kept_indices_match_brute_force() {
    let Some(mut grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let levels = [1, 2].map(|seed| StaticSet::new(&jumble(&mut random(seed), 2000, 1.5)));
    let periodic = Domain::new([0.0; 3], [100.0; 3], [Boundary::Periodic; 3]).unwrap();
    for (domain, margin) in [(Domain::OPEN, 0.0), (Domain::OPEN, 0.5), (periodic, 0.5)] {
        let settings = &Settings {
            domain,
            margin,
            ..Settings::default()
        };
        for level in [0, 1, 0].map(|number| Some((&levels[number]).into())) {
            // The sparse cloud crosses the periodic sides, and the last is many periods away.
            for (density, by) in [(0.5, 0.0), (0.5, 3.3), (0.002, 0.0), (0.5, 1.0), (0.5, 1e9)] {
                let movers = moved(&cloud(1000, density), by);
                let pairs = check(&mut grid, (&movers).into(), level, settings);
                assert!(pairs > 0 || (by == 1e9 && domain == Domain::OPEN));
                check(&mut grid, (&movers).into(), None, settings);
            }
        }
    }
}

#[test]
fn a_static_set_is_not_read_or_indexed_again() {
    let Some(mut grid) = open(DEFAULT_LIMITS) else {
        return;
    };
    let level = StaticSet::new(&cloud(3000, 0.5));
    let movers = cloud(1000, 0.5);
    let level = Bodies::from(&level);
    let movers = Bodies::from(&movers);
    let search = |against, settings| Search {
        bodies: movers,
        against,
        settings,
    };
    let settings = &Settings::default();
    let expected = find(&mut grid, &search(Some(level), settings)).unwrap();
    assert!(expected.len() > 1000);
    find(&mut grid, &search(None, settings)).unwrap();

    // Neither the host's copy nor the device's is of any use from here on.
    let spoilt = vec![Sphere::new([f32::NAN; 3], 0.5); level.len()];
    let mut impostor = Bodies::from(&spoilt);
    impostor.identity = level.identity;
    let uploaded = &grid.session.as_ref().unwrap().second_bodies;
    assert!(
        read::<u32>(&grid.gpu, uploaded)
            .iter()
            .any(|&word| word != 0)
    );
    record(&grid.gpu, |recorder| recorder.clear(uploaded));
    let found = find(&mut grid, &search(Some(impostor), settings)).unwrap();
    // Close calls are settled from the host's copy, so a few may be missing.
    assert!(found.len() + 5 > expected.len());
    assert!(found.iter().all(|pair| expected.contains(pair)));

    let margin = 0.1;
    let wider = Settings {
        margin,
        ..*settings
    };
    assert!(find(&mut grid, &search(Some(impostor), &wider)).is_err());
}
