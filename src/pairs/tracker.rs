//! Which pairs began and ended between two frames.

use std::borrow::Cow;

use rayon::slice::ParallelSliceMut;

use super::list::{Origin, PairList};
use crate::{Error, Result};

/// Compares each frame's pairs with the last frame's, by ids that you keep stable. Bodies may
/// change places in the input, come and go. A pair is its two ids, the lower first.
///
/// ```
/// use cellide::{Backend, PairFinder, PairTracker, Sphere};
///
/// let (mut finder, mut tracker) = (PairFinder::new(Backend::Auto)?, PairTracker::new());
/// let spheres = [Sphere::new([0.0_f32; 3], 1.0); 2];
/// tracker.update(finder.find(&spheres)?, &[7, 8])?;
/// // Body 9 takes the place of body 8.
/// tracker.update(finder.find(&spheres)?, &[7, 9])?;
/// assert_eq!((tracker.ended(), tracker.began()), (&[[7, 8]][..], &[[7, 9]][..]));
/// # Ok::<(), cellide::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct PairTracker {
    touching: Vec<[u64; 2]>,
    previous: Vec<[u64; 2]>,
    began: Vec<[u64; 2]>,
    ended: Vec<[u64; 2]>,
    removed: Vec<u64>,
}

impl PairTracker {
    /// A tracker in which nothing touches yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Takes a frame's pairs, and the id of each body that was searched. After a search between
    /// two sets, `ids` has those of the first and then those of the second. For the pairs of an
    /// [`Index`](crate::index::Index), give an id for each body in the order of their slots, or one
    /// for each slot, of which those of vacant slots are ignored.
    ///
    /// # Errors
    /// If the number of ids is wrong, or one is repeated. The tracker is then unchanged.
    pub fn update(&mut self, pairs: &PairList, ids: &[u64]) -> Result<()> {
        let Origin { first, second, .. } = pairs.origin;
        let vacant = &pairs.origin.vacant[..];
        let slots = first + second.unwrap_or(0);
        let bodies = slots - vacant.len();
        if ids.len() != bodies && ids.len() != slots {
            let reason = format!(
                "{} were given, and {bodies} bodies were searched",
                ids.len()
            );
            return Err(Error::setting("ids", reason));
        }
        let mut ids = Cow::from(ids);
        if ids.len() > bodies {
            let each = (0..).zip(ids.iter());
            let live = each.filter(|(slot, _)| vacant.binary_search(slot).is_err());
            ids = live.map(|(_, &id)| id).collect();
        }
        let ids = &ids[..];
        let place = |slot: u32| slot as usize - vacant.partition_point(|&other| other < slot);
        if let Some(id) = repeated(ids) {
            return Err(Error::setting(
                "ids",
                format!("{id} is given to two bodies"),
            ));
        }
        let second_ids = if second.is_some() { &ids[first..] } else { ids };
        std::mem::swap(&mut self.touching, &mut self.previous);
        self.touching.clear();
        self.touching.extend(pairs.iter().map(|pair| {
            let a = ids[place(pair.i)];
            let b = second_ids[place(pair.j)];
            [a.min(b), a.max(b)]
        }));
        self.touching.par_sort_unstable();
        self.compare();
        Ok(())
    }

    /// Makes the next update end all of this body's pairs, even if a new body has taken its id.
    /// A body whose id is simply gone needs no call.
    pub fn remove(&mut self, id: u64) {
        self.removed.push(id);
    }

    /// The pairs that touch now and did not before, sorted.
    pub fn began(&self) -> &[[u64; 2]] {
        &self.began
    }

    /// The pairs that touched before and do not now, sorted. Handle these before
    /// [`began`](Self::began): after [`remove`](Self::remove), a pair can be in both.
    pub fn ended(&self) -> &[[u64; 2]] {
        &self.ended
    }

    /// All the pairs that touch now, sorted.
    pub fn touching(&self) -> &[[u64; 2]] {
        &self.touching
    }

    /// Merges the two sorted lists, to find the pairs that only one of them has.
    fn compare(&mut self) {
        self.began.clear();
        self.ended.clear();
        self.removed.sort_unstable();
        let was_removed = |id: &u64| self.removed.binary_search(id).is_ok();
        let mut now = self.touching.iter().peekable();
        for pair in &self.previous {
            self.began
                .extend(std::iter::from_fn(|| now.next_if(|&next| next < pair)));
            if pair.iter().any(was_removed) || now.next_if_eq(&pair).is_none() {
                self.ended.push(*pair);
            }
        }
        self.began.extend(now);
        self.removed.clear();
    }
}

fn repeated(ids: &[u64]) -> Option<u64> {
    if ids.is_sorted_by(|a, b| a < b) {
        return None;
    }
    let mut ids = ids.to_vec();
    ids.par_sort_unstable();
    ids.windows(2)
        .find(|two| two[0] == two[1])
        .map(|two| two[0])
}
