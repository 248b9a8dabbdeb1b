//! Searches on many ranks, against brute force on one.

use rand::RngExt;

use super::case::{Case, Set, rng, sphere};
use super::generator::{case_at_the_limits, case_between};
use crate::ranks::threads::on_ranks;
use crate::{Backend, DistributedPairs, PairFinder, Result, Sphere};

/// Gives each body to the rank that `holder` names, under the id `first_id` plus its index.
fn search(
    case: &Case,
    count: usize,
    first_id: u64,
    holder: impl Fn(usize) -> usize + Sync,
) -> Vec<Result<(DistributedPairs, u64)>> {
    on_ranks(count, |ranks| {
        let all = &case.first;
        let own: Vec<usize> = (0..all.shapes.len())
            .filter(|&index| holder(index) == ranks.rank())
            .collect();
        let set = Set {
            shapes: own.iter().map(|&index| all.shapes[index]).collect(),
            filters: (all.filters.as_ref()).map(|all| own.iter().map(|&at| all[at]).collect()),
        };
        let ids: Vec<u64> = own.iter().map(|&index| first_id + index as u64).collect();
        let mut finder = PairFinder::new(Backend::Cpu)?;
        finder.set_domain(case.domain).set_margin(case.margin);
        let found =
            set.with_bodies(false, |bodies| finder.find_distributed(ranks, bodies, &ids))?;
        let hash = found.hash();
        Ok((found, hash))
    })
}

#[test]
fn each_pair_goes_to_the_rank_that_gave_its_first_body() {
    let mut pairs = 0;
    for seed in 0..600 {
        let mut case = match seed % 5 {
            0 => case_at_the_limits(seed),
            _ => case_between(seed, 2, 200),
        };
        case.second = None;
        let Ok(expected) = case.brute_force(false) else {
            continue;
        };
        let count = [2, 3, 4, 7][seed as usize % 4];
        // The last rank is often given nothing.
        let givers = count - seed as usize / 4 % 2;
        let holder = |index: usize| rng(seed << 16 | index as u64).random_range(0..givers);
        for (rank, result) in search(&case, count, 0, holder).into_iter().enumerate() {
            let own: Vec<[u64; 2]> = (expected.iter())
                .filter(|pair| holder(pair.i as usize) == rank)
                .map(|pair| [pair.i.into(), pair.j.into()])
                .collect();
            let found = result.unwrap().0;
            assert_eq!(found.own(), own, "seed {seed}");
            assert_eq!(found.total(), expected.len() as u64, "seed {seed}");
        }
        pairs += expected.len();
    }
    assert!(pairs > 50_000, "{pairs}");
}

fn fnv(bytes: impl Iterator<Item = u8>) -> u64 {
    bytes.fold(0xcbf2_9ce4_8422_2325, |hash, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    })
}

#[test]
fn ids_past_32_bits_widen_the_hash() {
    let chain = Case::of((0..30).map(|at| sphere([f64::from(at), 0.0, 0.0], 0.6)));
    // In the second, only the last rank has such an id.
    for (first_id, width) in [(0, 4), ((1 << 32) - 25, 8), (u64::MAX - 30, 8)] {
        let expected: Vec<[u64; 2]> = (first_id..first_id + 29).map(|id| [id, id + 1]).collect();
        let bytes = expected.as_flattened().iter();
        let hash = fnv(bytes.flat_map(|id| id.to_le_bytes().into_iter().take(width)));
        let mut joined = Vec::new();
        for result in search(&chain, 3, first_id, |index| index / 10) {
            let (found, own_hash) = result.unwrap();
            assert_eq!(own_hash, hash);
            joined.extend_from_slice(found.own());
        }
        assert_eq!(joined, expected);
    }
}

#[test]
fn bad_input_on_one_rank_fails_on_all() {
    for (x, id, cause) in [(f64::NAN, 77, "body 77"), (0.0, 1, "have the id 1")] {
        let results = on_ranks(3, |ranks| {
            let own = ranks.rank() as u64;
            let (x, id) = if own == 2 { (x, id) } else { (0.0, own) };
            PairFinder::new(Backend::Cpu)?.find_distributed(
                ranks,
                &[Sphere::new([x; 3], 1.0)],
                &[id],
            )
        });
        for result in results {
            let message = result.unwrap_err().to_string();
            assert!(message.contains(cause), "{message}");
        }
    }
}
