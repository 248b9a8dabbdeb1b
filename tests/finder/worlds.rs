//! Worlds and exclusions, against the pairs of a search without them.

use cellide::{Bodies, Error, PairFinder, Sphere, StaticSet};
use rand::RngExt;

use crate::case::{Rng, on_both_back_ends, rng};
use crate::generator::{pick, random_case};

on_both_back_ends!(
    only_bodies_of_one_world_with_no_shared_id_pair,
    excluded_pairs_do_not_count_against_the_limit,
    bad_input_is_named_by_its_place_in_the_whole_set,
);

struct Labels {
    worlds: Option<Vec<u32>>,
    ids: Vec<[u32; 4]>,
    single_ids: Vec<[u32; 1]>,
    triples: Vec<[u32; 3]>,
    width: usize,
}

impl Labels {
    fn new(rng: &mut Rng, count: usize, worlds: u32) -> Self {
        let is_sorted = rng.random_bool(0.5);
        // The numbers are spread over the whole range, and one world is far larger than the rest.
        let mut world = || u32::MAX - 7919 * rng.random_range(0..2 * worlds).saturating_sub(worlds);
        let mut worlds: Option<Vec<_>> =
            (worlds > 0).then(|| (0..count).map(|_| world()).collect());
        worlds
            .iter_mut()
            .filter(|_| is_sorted)
            .for_each(|all| all.sort());
        let mut id = || rng.random_range(0..30_u32).wrapping_sub(1) | pick(rng, &[0, 0, u32::MAX]);
        let ids: Vec<_> = (0..count).map(|_| [id(), id(), id(), id()]).collect();
        Self {
            worlds,
            single_ids: ids.iter().map(|ids| [ids[0]]).collect(),
            triples: ids.iter().map(|ids| [ids[0], ids[1], ids[2]]).collect(),
            ids,
            width: pick(rng, &[0, 1, 3, 4]),
        }
    }

    fn on<'a>(&'a self, bodies: Bodies<'a>) -> Bodies<'a> {
        let bodies = (self.worlds.as_ref()).map_or(bodies, |worlds| bodies.with_worlds(worlds));
        match self.width {
            0 => bodies,
            1 => bodies.with_exclusions(&self.single_ids),
            3 => bodies.with_exclusions(&self.triples),
            _ => bodies.with_exclusions(&self.ids),
        }
    }

    fn of(&self, body: u32) -> (Option<u32>, &[u32]) {
        let world = self.worlds.as_ref().map(|worlds| worlds[body as usize]);
        (world, &self.ids[body as usize][..self.width])
    }
}

fn only_bodies_of_one_world_with_no_shared_id_pair(finder: &mut PairFinder) {
    let (mut kept, mut dropped) = (0, 0);
    for seed in 0..120 {
        let (case, rng, single) = (random_case(seed, 900), &mut rng(seed), seed % 2 == 0);
        let worlds = pick(rng, &[0, 1, 3, 40]);
        let first = Labels::new(rng, case.first.shapes.len(), worlds);
        let second = (case.second.as_ref()).map(|set| Labels::new(rng, set.shapes.len(), worlds));
        let mut expected = case.brute_force(single).unwrap();
        dropped += expected.len();
        expected.retain(|pair| {
            let (a, b) = (
                first.of(pair.i),
                second.as_ref().unwrap_or(&first).of(pair.j),
            );
            a.0 == b.0 && !a.1.iter().any(|id| *id != u32::MAX && b.1.contains(id))
        });
        kept += expected.len();
        dropped -= expected.len();

        finder
            .set_domain(case.domain)
            .set_margin(case.margin)
            .set_cell_size(case.cell_size);
        let found = case.first.with_bodies(single, |bodies| {
            let bodies = first.on(bodies);
            let Some((set, labels)) = case.second.as_ref().zip(second.as_ref()) else {
                return finder.find(bodies).unwrap().sort().to_vec();
            };
            let fixed = set.with_bodies(single, |set| StaticSet::new(labels.on(set)));
            finder.find_between(bodies, &fixed).unwrap().sort().to_vec()
        });
        assert!(
            found == expected,
            "seed {seed}: {} for {}",
            found.len(),
            expected.len()
        );
    }
    assert!(kept > 10_000 && dropped > 10_000, "{kept} and {dropped}");
}

fn excluded_pairs_do_not_count_against_the_limit(finder: &mut PairFinder) {
    let heap = vec![Sphere::new([0.0_f32; 3], 0.0); 600];
    let worlds: Vec<u32> = (0..600).map(|body| body / 2).collect();
    let mut ids = vec![[5]; 600];
    ids[9] = [6];
    finder.set_max_pairs(599);
    let bodies = Bodies::from(&heap);
    assert_eq!(finder.find(bodies.with_worlds(&worlds)).unwrap().len(), 300);
    assert_eq!(
        finder.find(bodies.with_exclusions(&ids)).unwrap().len(),
        599
    );
    let one_world = finder.find(bodies.with_worlds(&[0; 600]));
    assert!(matches!(
        one_world,
        Err(Error::TooManyPairs { limit: 599, .. })
    ));
}

fn bad_input_is_named_by_its_place_in_the_whole_set(finder: &mut PairFinder) {
    let good: Vec<_> = (0..900)
        .map(|x| Sphere::new([x as f32, 0.0, 0.0], 0.6))
        .collect();
    let mut bad = good.clone();
    bad[700].radius = f32::NAN;
    let mut says = |first: Bodies, second: Option<Bodies>, phrase: &str| {
        let found = match second {
            Some(second) => finder.find_between(first, second),
            None => finder.find(first),
        };
        let message = found.unwrap_err().to_string();
        assert!(message.contains(phrase), "{message}");
    };
    let [good, bad] = [&good, &bad].map(Bodies::from);
    for count in [2, 300] {
        let worlds: Vec<u32> = (0..900).map(|body| body % count).collect();
        says(bad.with_worlds(&worlds), None, "body 700");
        says(
            good.with_worlds(&[999; 900]),
            Some(bad.with_worlds(&worlds)),
            "body 700",
        );
    }
    says(good.with_worlds(&[0; 3]), None, "3 were given for 900");
    says(
        good.with_exclusions(&[[0; 2]; 5]),
        None,
        "5 were given for 900",
    );
    says(
        good,
        Some(good.with_worlds(&[0; 900])),
        "only one of the two sets",
    );
}
