//! `NeighbourFinder`, against a loop over every pair and every shift.

use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cellide::{
    Backend, Boundary, Cutoff, Domain, Error, NeighbourFinder, PairFinder, UnitCell, interruptible,
};
use glam::{DMat3, DQuat, DVec3};
use rand::{Rng, RngExt};

use crate::case::{on_both_back_ends, rng};

on_both_back_ends!(every_image_in_any_cell, batches_and_verlet_lists);

type Entry = (usize, usize, [i32; 3]);

fn cpu() -> NeighbourFinder {
    NeighbourFinder::new(Backend::Cpu).unwrap()
}

fn beside(finder: &mut PairFinder) -> NeighbourFinder {
    finder.find(&[[0.0; 3]; 2]).unwrap();
    NeighbourFinder::new(finder.report().backend).unwrap()
}

fn vector(rng: &mut impl Rng, most: f64) -> DVec3 {
    [(); 3].map(|()| rng.random_range(-most..most)).into()
}

/// Points in a plump cell, and that lattice given by edges that may be far from plump.
struct Structure {
    points: Vec<[f64; 3]>,
    periodic: [bool; 3],
    plump: DMat3,
    /// Converts counts of the plump edges to counts of the given ones.
    to_given: DMat3,
    cell: UnitCell,
}

impl Structure {
    fn random(rng: &mut impl Rng, count: usize) -> Self {
        let periodic = [(); 3].map(|()| rng.random_bool(0.75));
        let size = (count as f64).cbrt().max(1.0);
        let edges = DVec3::AXES.map(|axis| {
            let length = size * rng.random_range(0.6..1.5) * if rng.random() { 1.0 } else { -1.0 };
            (axis + vector(rng, 0.25)) * length
        });
        let turn = DMat3::from_quat(DQuat::from_scaled_axis(vector(rng, 2.0)));
        let plump = turn * DMat3::from_cols(edges[0], edges[1], edges[2]);
        let mut skew = DMat3::IDENTITY;
        for _ in 0..rng.random_range(0..5) {
            let [a, b] = [(); 2].map(|()| rng.random_range(0..3));
            if a != b && periodic[a] && periodic[b] {
                let added = skew.col(b) * f64::from(rng.random_range(-9..10));
                *skew.col_mut(a) += added;
            }
        }
        let mut given = (plump * skew).to_cols_array_2d();
        (0..3)
            .filter(|&axis| !periodic[axis] && rng.random())
            .for_each(|axis| given[axis] = [0.0; 3]);
        let wraps =
            DVec3::from(periodic.map(f64::from)) * [0.0, 3.0, 1000.0][rng.random_range(0..3)];
        let point = |_| (plump * (vector(rng, 0.5) + (wraps * vector(rng, 1.0)).round())).into();
        Self {
            points: (0..count).map(point).collect(),
            periodic,
            plump,
            to_given: skew.inverse(),
            cell: UnitCell::new(given, periodic).unwrap(),
        }
    }

    /// The full list in order, with each entry's distance.
    fn brute_force(&self, cutoff: impl Fn(usize, usize) -> f64) -> Vec<(Entry, f64)> {
        let inverse = self.plump.inverse();
        let per_length = [0, 1, 2].map(|axis| inverse.row(axis).length());
        let mut entries = Vec::new();
        for (i, &from) in self.points.iter().enumerate() {
            for (j, &to) in self.points.iter().enumerate() {
                let direct = DVec3::from(to) - DVec3::from(from);
                let [xs, ys, zs] = [0, 1, 2].map(|axis| {
                    let middle = -(inverse * direct)[axis];
                    let spread = cutoff(i, j) * per_length[axis] + 1e-3;
                    match self.periodic[axis] {
                        true => (middle - spread).ceil() as i32..=(middle + spread).floor() as i32,
                        false => 0..=0,
                    }
                });
                for a in xs {
                    for (b, c) in ys.clone().flat_map(|b| zs.clone().map(move |c| (b, c))) {
                        let counts = DVec3::from([a, b, c].map(f64::from));
                        let distance = (direct + self.plump * counts).length();
                        if distance < cutoff(i, j) && (i != j || counts != DVec3::ZERO) {
                            let shift = (self.to_given * counts).round().as_ivec3();
                            entries.push(((i, j, shift.into()), distance));
                        }
                    }
                }
            }
        }
        entries.sort_by_key(|&(entry, _)| entry);
        entries
    }
}

fn listed(finder: &mut NeighbourFinder) -> Vec<Entry> {
    let lists = finder.lists().unwrap();
    let entry = |i, at: usize| {
        (
            i,
            lists.indices()[at] as usize,
            lists.shifts().get(at).copied().unwrap_or_default(),
        )
    };
    let rows = lists.offsets().windows(2).enumerate();
    rows.flat_map(|(i, ends)| (ends[0]..ends[1]).map(move |at| entry(i, at)))
        .collect()
}

fn is_in_half(&(i, j, shift): &Entry) -> bool {
    (j, shift) > (i, [0; 3])
}

/// Checks every way of taking the neighbours.
#[track_caller]
fn assert_finds(finder: &mut NeighbourFinder, expected: &[(Entry, f64)], case: &str) {
    let full: Vec<Entry> = expected.iter().map(|&(entry, _)| entry).collect();
    let half: Vec<Entry> = full.iter().copied().filter(is_in_half).collect();
    assert!(listed(finder.set_half(true)) == half, "half list, {case}");
    assert!(listed(finder.set_half(false)) == full, "full list, {case}");
    let mut unsorted = listed(finder.set_sorted(false));
    unsorted.sort();
    assert!(unsorted == full, "unsorted list, {case}");
    finder.set_sorted(true);

    let mut visited = Vec::new();
    let visit = |i, other: cellide::Neighbour| {
        let j = other.index as usize;
        let both = [(i, j, other.shift), (j, i, other.shift.map(|count| -count))];
        visited.extend(both.into_iter().filter(is_in_half));
    };
    finder.for_each_pair(visit).unwrap();
    visited.sort();
    assert!(visited == half, "pairs, {case}");

    let rows = finder.map_bodies(|i, neighbours| {
        let each = neighbours.map(|other| {
            assert_eq!(
                DVec3::from(other.vector).length_squared(),
                other.distance_squared
            );
            (
                (i, other.index as usize, other.shift),
                other.distance_squared.sqrt(),
            )
        });
        each.collect::<Vec<_>>()
    });
    let mut seen = rows.unwrap().concat();
    seen.sort_by_key(|&(entry, _)| entry);
    let agree = |(a, b): (&(Entry, f64), &(Entry, f64))| a.0 == b.0 && (a.1 - b.1).abs() < 1e-6;
    assert!(
        seen.len() == full.len() && seen.iter().zip(expected).all(agree),
        "bodies, {case}"
    );

    let mut nearest = Vec::new();
    for row in seen.chunk_by_mut(|a, b| a.0.0 == b.0.0) {
        // The sort is stable, so a tie goes to the earlier entry.
        row.sort_by(|a, b| a.1.total_cmp(&b.1));
        nearest.extend(row.iter().take(5).map(|&(entry, _)| entry));
    }
    nearest.sort();
    assert!(
        listed(finder.set_nearest(Some(5))) == nearest,
        "nearest, {case}"
    );
    finder.set_nearest(None);
}

fn every_image_in_any_cell(finder: &mut PairFinder) {
    let finder = &mut beside(finder);
    for seed in 0..60 {
        let rng = &mut rng(seed);
        let count = [0, 1, 2, 9, 40, 300][seed as usize % 6];
        let structure = Structure::random(rng, count);
        let longest = rng.random_range(0.5..3.5);
        let radii: Vec<f64> = (0..count)
            .map(|_| rng.random_range(0.0..0.5 * longest))
            .collect();
        let species: Vec<u32> = (0..count).map(|_| rng.random_range(0..2)).collect();
        let table = [0.0, longest, longest, 0.4 * longest];
        let (cutoff, expected) = match seed / 6 % 3 {
            0 => (longest.into(), structure.brute_force(|_, _| longest)),
            1 => (
                Cutoff::Radii(&radii),
                structure.brute_force(|i, j| radii[i] + radii[j]),
            ),
            _ => (
                Cutoff::Species {
                    species: &species,
                    table: &table,
                },
                structure.brute_force(|i, j| table[(2 * species[i] + species[j]) as usize]),
            ),
        };
        assert!(
            finder
                .update(&structure.points, structure.cell, cutoff)
                .unwrap()
        );
        assert_finds(finder, &expected, &format!("seed {seed}"));
    }
}

/// The bodies wander, and some are wrapped by the caller.
fn batches_and_verlet_lists(finder: &mut PairFinder) {
    let finder = &mut beside(finder);
    let rng = &mut rng(7);
    let mut structures = [5, 0, 1, 280, 30, 0].map(|count| Structure::random(rng, count));
    let systems = structures
        .each_ref()
        .map(|each| (each.points.len(), each.cell));
    let mut rebuilds = Vec::new();
    for step in 0..12 {
        let mut points = Vec::new();
        let mut expected = Vec::new();
        for structure in &mut structures {
            for point in &mut structure.points {
                let edge = structure.cell.edges()[rng.random_range(0..3)];
                let wrap = DVec3::from(edge) * f64::from(rng.random_range(-1..2));
                *point = (DVec3::from(*point) + vector(rng, 0.04) + wrap).into();
            }
            let first = points.len();
            let own = structure.brute_force(|_, _| 1.4).into_iter();
            expected.extend(
                own.map(|((i, j, shift), distance)| ((first + i, first + j, shift), distance)),
            );
            points.extend(&structure.points);
        }
        rebuilds.push(
            finder
                .set_skin(0.3)
                .update_batch(&points, &systems, 1.4)
                .unwrap(),
        );
        assert_finds(finder, &expected, &format!("step {step}"));
    }
    assert_eq!(rebuilds[..3], [true, false, false]);
    assert!(rebuilds[3..].contains(&true));
}

#[test]
fn a_verlet_list_is_made_again_for_another_cell_or_cutoff() {
    let cube = |side: f64| Domain::new([0.0; 3], [side; 3], [Boundary::Periodic; 3]).unwrap();
    let mut finder = cpu();
    for (side, cutoff, is_rebuilt, count) in [
        (2.0, 1.5, true, 0),
        (2.0, 1.5, false, 0),
        (1.2, 1.5, true, 6),
        (1.2, 1.9, true, 18),
    ] {
        assert_eq!(
            finder
                .set_skin(0.1)
                .update(&[[0.0_f32; 3]], cube(side), cutoff)
                .unwrap(),
            is_rebuilt
        );
        assert_eq!(listed(&mut finder).len(), count);
    }
}

/// The shells of a face-centred lattice hold 12, 6, 24 and 12, and those of a square one 4 and 4.
#[test]
fn a_pair_at_exactly_the_cutoff_is_left_out() {
    let primitive = UnitCell::new(
        [[0.0, 1.0, 1.0], [1.0, 0.0, 1.0], [1.0, 1.0, 0.0]],
        [true; 3],
    )
    .unwrap();
    let square = Domain::new([0.0; 2], [1.0; 2], [Boundary::Periodic; 2])
        .unwrap()
        .into();
    let mut finder = cpu();
    for (cell, shells) in [
        (primitive, &[(2, 12), (4, 18), (6, 42), (8, 54)][..]),
        (square, &[(1, 4), (2, 8)]),
    ] {
        let mut within = 0;
        for &(square, total) in shells {
            let distance = f64::from(square).sqrt();
            for (cutoff, count) in [(distance, within), (distance.next_up(), total)] {
                finder.update(&[[0.3, -7.1, 1e3]], cell, cutoff).unwrap();
                assert_eq!(listed(&mut finder).len(), count, "{cutoff}");
            }
            within = total;
        }
    }
}

/// Each would put nearly all the points in one cell of a plain grid.
#[test]
fn uneven_scenes_give_the_pair_finders_pairs() {
    let rng = &mut rng(3);
    let cloud: Vec<[f64; 3]> = (0..6000).map(|_| vector(rng, 9.0).into()).collect();
    let moved = |every: usize, by: f64| -> Vec<[f64; 3]> {
        let shift = |index: usize| if index.is_multiple_of(every) { by } else { 0.0 };
        (cloud.iter().enumerate())
            .map(|(index, point)| point.map(|value| value + shift(index)))
            .collect()
    };
    let small = vec![0.5; cloud.len()];
    let giant = [&[20.0], &small[1..]].concat();
    for (points, radii, needs_pair_finder) in [
        (moved(499, 1e12), &small, false),
        (moved(5, 1e9), &small, true),
        (cloud.clone(), &giant, true),
    ] {
        let spheres: Vec<_> = (points.iter().zip(radii))
            .map(|(&point, &radius)| cellide::Sphere::new(point, radius))
            .collect();
        let expected = PairFinder::new(Backend::Cpu)
            .unwrap()
            .find(&spheres)
            .unwrap()
            .neighbour_lists();
        let mut finder = cpu();
        let cutoff = if radii == &small {
            1.0.into()
        } else {
            Cutoff::Radii(radii)
        };
        finder.update(&points, UnitCell::OPEN, cutoff).unwrap();
        assert_eq!(finder.report().is_some(), needs_pair_finder);
        assert!(*finder.lists().unwrap() == expected);
        let mut order = finder.order().to_vec();
        order.sort_unstable();
        assert!(order.into_iter().eq(0..6000));
    }
}

#[test]
fn a_verlet_list_may_mix_even_and_uneven_systems() {
    let rng = &mut rng(4);
    let point = |index: usize| {
        (vector(rng, 4.0)
            + if index.is_multiple_of(5) && index > 300 {
                1e9
            } else {
                0.0
            })
        .into()
    };
    let points: Vec<[f64; 3]> = (0..2300).map(point).collect();
    let systems = [300, 2000].map(|size| (size, UnitCell::OPEN));
    let [plain, kept] = [0.0, 0.3].map(|skin| {
        let mut finder = cpu();
        finder
            .set_skin(skin)
            .update_batch(&points, &systems, 1.0)
            .unwrap();
        assert!(finder.report().is_some());
        listed(&mut finder)
    });
    assert!(plain == kept);
}

#[test]
fn any_scale_gives_the_same_list() {
    let structure = Structure::random(&mut rng(11), 20);
    let expected: Vec<_> = structure
        .brute_force(|_, _| 2.0)
        .into_iter()
        .map(|(entry, _)| entry)
        .collect();
    for scale in [2_f64.powi(-400), 2_f64.powi(400)] {
        let scaled = |row: &[f64; 3]| row.map(|value| value * scale);
        let points: Vec<_> = structure.points.iter().map(scaled).collect();
        let cell = UnitCell::new(
            structure.cell.edges().each_ref().map(scaled),
            structure.periodic,
        )
        .unwrap();
        let mut finder = cpu();
        finder.update(&points, cell, 2.0 * scale).unwrap();
        assert!(listed(&mut finder) == expected, "{scale:e}");
    }
}

#[test]
fn bad_input_is_named_and_leaves_no_points() {
    let singular = UnitCell::new(
        [[1.0, 0.0, 0.0], [2.0, 0.0, 0.0], [0.0; 3]],
        [true, true, false],
    );
    assert!(
        singular
            .unwrap_err()
            .to_string()
            .contains("[2.0, 0.0, 0.0]] are singular")
    );
    assert!(UnitCell::new([[0.0; 3]; 3], [false, false, true]).is_err());
    assert!(UnitCell::new([[f64::NAN; 3]; 3], [true, false, false]).is_err());

    let cube = UnitCell::new(DMat3::IDENTITY.to_cols_array_2d(), [true; 3]).unwrap();
    let two = [[0.0; 3], [0.5; 3]];
    let batch = [(1, UnitCell::OPEN), (1, cube)];
    let table = |species, table| Cutoff::Species { species, table };
    let mut finder = cpu();
    for (points, systems, cutoff, phrase) in [
        (
            two,
            &batch[..],
            1e4.into(),
            "10000.0, by system 1 of the batch, gives more than 250000000",
        ),
        (two, &batch[..1], 1.0.into(), "add up to 1, and there are 2"),
        (two, &batch, f64::NAN.into(), "cutoff: it is NaN"),
        (
            two,
            &batch,
            Cutoff::Radii(&[1.0]),
            "1 radii were given for 2",
        ),
        (two, &batch, Cutoff::Radii(&[1.0, -1.0]), "body 1 is -1.0"),
        (
            two,
            &batch,
            table(&[0, 1], &[1.0]),
            "body 1 is of species 1",
        ),
        (
            two,
            &batch,
            table(&[0, 1], &[1.0, 2.0, 3.0, 1.0]),
            "symmetric",
        ),
        (
            [[0.0; 3], [0.0, f64::INFINITY, 0.0]],
            &batch,
            1.0.into(),
            "body 1: y is inf",
        ),
        (
            [[0.0; 3], [3e9, 0.0, 0.0]],
            &batch,
            1.0.into(),
            "body 1: [3000000000.0, 0.0, 0.0] is over 1e9",
        ),
    ] {
        finder.update(&two, cube, 1.0).unwrap();
        let message = finder
            .update_batch(&points, systems, cutoff)
            .unwrap_err()
            .to_string();
        assert!(message.contains(phrase), "{message}");
        assert_eq!(finder.lists().unwrap().offsets(), [0]);
    }

    // The eight corners of a body-centred cube, from each of its two atoms.
    finder.update(&two, cube, 0.9).unwrap();
    assert_eq!(listed(finder.set_max_pairs(16)).len(), 16);
    assert!(matches!(
        finder.set_max_pairs(15).lists(),
        Err(Error::TooManyPairs { limit: 15, .. })
    ));
    assert!(finder.set_half(true).set_nearest(Some(1)).lists().is_err());
    let flag = Arc::new(AtomicBool::new(true));
    assert!(matches!(
        interruptible(&flag, || finder.for_each_pair(|_, _| {})),
        Err(Error::Interrupted)
    ));
}

/// The quick refusal rests on a bound, which must never be above the true count.
#[test]
fn a_list_that_just_fits_is_not_refused() {
    for seed in 0..40 {
        let rng = &mut rng(seed);
        let structure = Structure::random(rng, 1 + seed as usize % 7);
        let cutoff = rng.random_range(1.0..12.0);
        let count = structure.brute_force(|_, _| cutoff).len();
        let mut finder = cpu();
        finder
            .set_max_pairs(count)
            .update(&structure.points, structure.cell, cutoff)
            .unwrap();
        assert_eq!(listed(&mut finder).len(), count);
    }
}
