//! Brings the contact terms their constants and histories, for eight pairs of grains at a time.

use fearless_simd::f32x8;
use fearless_simd::prelude::*;

use super::lanes::{LANES, Vectors, gather, scatter};
use super::patch::{INLINE_TERM, Patch};
use crate::dynamics::soft::law::{MAX_CONSTANTS, PairLaw, Storage, TERMS, TermId, TermSet};
use crate::dynamics::soft::stepper::World;

/// The laws between kinds of grain, in f32 and in the world's units. Walls use the f64 laws.
pub struct Laws {
    /// For each pair of kinds, [`MAX_CONSTANTS`] numbers for each term.
    table: Vec<[f32; MAX_CONSTANTS * TERMS.len()]>,
    pub terms: TermSet,
    pub is_hertz: bool,
}

impl Laws {
    pub fn new(world: &World) -> Self {
        let of_row = |row| (0..world.rows).map(move |column| world.law(row, column));
        let laws = || (0..world.rows).flat_map(of_row);
        let packed = |law: &PairLaw| {
            let law = law.in_units(world.units);
            std::array::from_fn(|at| {
                law.constants(TERMS[at / MAX_CONSTANTS].id)[at % MAX_CONSTANTS] as f32
            })
        };
        Self {
            table: laws().map(packed).collect(),
            terms: TermSet::used_by(laws()),
            is_hertz: laws().any(|law| law.is_hertz),
        }
    }

    /// Whether all grains are of one kind, so that [`EightPairs::law_indices`] is not needed.
    pub fn is_single(&self) -> bool {
        self.table.len() == 1
    }
}

/// Eight pairs of one patch.
pub struct EightPairs<'a, S: Simd> {
    pub laws: &'a Laws,
    /// Each pair's row in the table of laws.
    pub law_indices: [u32; LANES],
    pub patch: &'a mut Patch,
    /// Each pair's index in the patch's list.
    pub pairs: &'a [u32; LANES],
    /// A history is moved four words at a time. These are the fourth words, to be put back as
    /// they were.
    pub fourth: f32x8<S>,
}

impl<S: Simd> Storage<f32x8<S>> for EightPairs<'_, S> {
    #[inline(always)]
    fn constants(&self, term: TermId) -> [f32x8<S>; MAX_CONSTANTS] {
        let simd = self.fourth.simd;
        let start = MAX_CONSTANTS * term as usize;
        if let [only] = &self.laws.table[..] {
            return [
                f32x8::splat(simd, only[start]),
                f32x8::splat(simd, only[start + 1]),
                f32x8::splat(simd, only[start + 2]),
                f32x8::splat(simd, only[start + 3]),
            ];
        }
        let (three, fourth) = gather(simd, &self.laws.table, &self.law_indices, start);
        [three.x, three.y, three.z, fourth]
    }

    #[inline(always)]
    fn history(&mut self, term: TermId) -> Vectors<S> {
        let simd = self.fourth.simd;
        let (history, fourth) = if term == INLINE_TERM {
            gather(simd, self.patch.pairs_as_rows(), self.pairs, 0)
        } else {
            gather(simd, &self.patch.histories[term as usize], self.pairs, 0)
        };
        self.fourth = fourth;
        history
    }

    #[inline(always)]
    fn set_history(&mut self, term: TermId, history: Vectors<S>) {
        if term == INLINE_TERM {
            scatter(history, self.fourth, self.patch.pairs_as_rows(), self.pairs);
        } else {
            scatter(
                history,
                self.fourth,
                &mut self.patch.histories[term as usize],
                self.pairs,
            );
        }
    }
}
