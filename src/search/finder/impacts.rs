//! Impacts in time order, from the caller's own function of a pair.

use rayon::slice::ParallelSliceMut;

use super::pair_finder::PairFinder;
use crate::{Bodies, Error, Pair, Result, parallel};

/// Two bodies of a set, and when they meet.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct PairImpact {
    /// The bodies, with `i < j`.
    pub pair: Pair,
    /// What the impact function gave.
    pub time: f64,
}

/// Which impacts [`PairFinder::find_impacts`] returns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Keep {
    /// Every one.
    #[default]
    All,
    /// Each body's first. A body appears again if it is also the first that another meets.
    FirstOfEither,
    /// Those that are the first for both bodies. No body appears twice.
    FirstOfBoth,
}

impl PairFinder {
    /// Calls `impact` once, on any thread, for each pair whose `swept` bounds touch, and returns the
    /// times that it gives, ordered by time and then by pair.
    ///
    /// The finder's domain and margin, and the bodies' filters, apply to the bounds. In a periodic
    /// domain `impact` chooses the image, as with [`Domain::separation`](crate::Domain::separation).
    ///
    /// # Errors
    /// As for [`find`](Self::find), or if `impact` gives a time that is not finite.
    pub fn find_impacts<'a>(
        &mut self,
        swept: impl Into<Bodies<'a>>,
        keep: Keep,
        impact: impl Fn(Pair) -> Option<f64> + Sync,
    ) -> Result<Vec<PairImpact>> {
        let swept = swept.into();
        let timed = |&pair: &Pair| {
            // Adding zero turns -0 into 0, which `total_cmp` would otherwise sort apart.
            let time = impact(pair)? + 0.0;
            Some(PairImpact { pair, time })
        };
        let pairs = self.find(swept)?;
        // The caller's function may be slow, so even a few pairs are shared among the threads.
        let chunks = pairs.chunks((pairs.len() / 1024).max(1));
        let of_chunk = |pairs: &[Pair]| pairs.iter().filter_map(timed).collect::<Vec<_>>();
        let mut impacts = parallel::map(chunks, of_chunk).concat();
        impacts.par_sort_unstable_by(|a, b| a.time.total_cmp(&b.time).then(a.pair.cmp(&b.pair)));
        if let Some(PairImpact { pair, time }) = impacts.iter().find(|hit| !hit.time.is_finite()) {
            let reason = format!(
                "gave {time:?} for bodies {} and {}, and must give a finite time or None",
                pair.i, pair.j
            );
            return Err(Error::setting("impact function", reason));
        }
        let mut has_no_impact_yet = vec![true; swept.len()];
        impacts.retain(|&PairImpact { pair, .. }| {
            let [a, b] =
                [pair.i, pair.j].map(|body| std::mem::take(&mut has_no_impact_yet[body as usize]));
            match keep {
                Keep::All => true,
                Keep::FirstOfEither => a || b,
                Keep::FirstOfBoth => a && b,
            }
        });
        Ok(impacts)
    }
}
