//! Turning a frame's edits into the pairs that began and ended.

use super::bodies::{BroadPhase, Change, Proxy};
use super::cache::Candidate;
use crate::index::{FatIndex, Handle, Real};
use crate::query::shapes_touch;
use crate::{DEFAULT_MAX_PAIRS, Domain, Error, Pair, Report, Result, check_memory, memory};

/// A search of the tree for one body takes about as long as a batch search takes for this many.
const BATCH_GAIN: usize = 8;
/// With fewer bodies to search for, the batch search's fixed cost outweighs that gain.
const LEAST_BATCH: usize = 128;

impl<T: Real> BroadPhase<T> {
    /// Brings the pairs up to date with the edits, and lists those that began and ended.
    ///
    /// # Errors
    /// If over [`DEFAULT_MAX_PAIRS`] pairs touch or nearly touch, memory runs out, or the GPU fails
    /// under [`Backend::Gpu`](crate::Backend::Gpu). The pairs and the events then stay as they were,
    /// and the edits wait for the next update.
    pub fn update(&mut self) -> Result<()> {
        let wants_batch = self.renewed >= LEAST_BATCH.max(self.len() / BATCH_GAIN);
        let is_batch = wants_batch && self.search_in_batch()?;
        if !is_batch {
            self.search_tree()?;
        }
        let kept = if is_batch { 0 } else { self.cache.len() };
        self.reserve(kept + self.found.len())?;
        // Nothing can fail from here on.
        self.batch.was_used = is_batch;
        self.list_events(is_batch);
        for slot in self.changed.drain(..) {
            let proxy = &mut self.proxies[slot as usize];
            if std::mem::replace(&mut proxy.change, Change::None) != Change::Moved {
                proxy.last_labels = proxy.labels;
            }
            proxy.last_shape = *self.bodies.shape(slot);
        }
        self.renewed = 0;
        Ok(())
    }

    /// The pairs that touch since the last update and did not before it, sorted.
    pub fn began(&self) -> &[[u64; 2]] {
        &self.began
    }

    /// The pairs that touched before the last update and do not since, sorted. Handle these before
    /// [`began`](Self::began): if a new body took a removed one's id, a pair can be in both.
    pub fn ended(&self) -> &[[u64; 2]] {
        &self.ended
    }

    /// All the pairs that touched at the last update. They are not sorted, but the same edits and
    /// updates give the same order, on any back end and any number of threads.
    pub fn touching(&self) -> impl Iterator<Item = [u64; 2]> {
        let id = |slot: u32| self.proxies[slot as usize].last_labels.id;
        self.cache
            .touching()
            .map(move |slots| sorted(slots.map(id)))
    }

    /// The ids of the bodies that touched this one at the last update, in a repeatable order.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn partners(&self, handle: Handle) -> Result<impl Iterator<Item = u64>> {
        self.bodies.index.check_handle(handle)?;
        // A new body's slot may still list the pairs of the body that had it before.
        let is_new = self.proxies[handle.slot()].change == Change::Replaced;
        let slots = self.cache.partners(handle.slot() as u32);
        let slots = slots.take_while(move |_| !is_new);
        Ok(slots.map(|slot| self.proxies[slot as usize].last_labels.id))
    }

    /// How the last update's batch search ran, or `None` if it needed none.
    pub fn report(&self) -> Option<&Report> {
        self.batch.report()
    }

    /// Finds the candidates of the bodies that need new ones.
    fn search_tree(&mut self) -> Result<()> {
        self.found.clear();
        if self.renewed == 0 {
            return Ok(());
        }
        self.bodies.follow_scene();
        let proxies = &self.proxies;
        for &slot in &self.changed {
            if proxies[slot as usize].change == Change::Renewed {
                self.bodies.reinsert(slot);
            }
        }
        for &slot in &self.changed {
            let own = &proxies[slot as usize];
            if own.change < Change::Renewed || self.bodies.index.handle(slot as usize).is_none() {
                continue;
            }
            memory::reserve(&mut self.found, proxies.len(), "further pairs")?;
            self.bodies.for_each_neighbour(slot, |neighbour| {
                let other = &proxies[neighbour as usize];
                // If both search, the pair is left to the one in the lower slot.
                let is_ours = other.change < Change::Renewed || slot < neighbour;
                if is_ours && own.labels.allows(&other.labels) {
                    self.found.push(Pair::new(slot, neighbour));
                }
            });
            check_count(self.found.len())?;
        }
        Ok(())
    }

    /// Makes room for this many candidates and their events. Whenever it grows the buffers or the
    /// scene has grown, it leaves as much again to spare, so that steady frames need not allocate.
    fn reserve(&mut self, candidates: usize) -> Result<()> {
        let slots = self.proxies.len();
        if candidates <= self.cache.capacity() && slots == self.reserved_slots {
            return Ok(());
        }
        check_count(candidates)?;
        let total = 2 * (candidates + slots + 64);
        let bytes_each = size_of::<(Candidate, Pair, [[u64; 2]; 2])>();
        let more = total.saturating_sub(self.cache.capacity());
        check_memory(more, "further pairs", bytes_each)?;
        self.cache.reserve(total);
        let total = self.cache.capacity();
        self.found.reserve(total.saturating_sub(self.found.len()));
        self.began.reserve(total - self.began.len());
        self.ended.reserve(total - self.ended.len());
        self.bodies.reserve();
        self.reserved_slots = slots;
        Ok(())
    }

    /// Puts the candidates that were found in place of those that no longer hold, and tests every
    /// candidate that may have changed. A batch search finds all the candidates.
    fn list_events(&mut self, is_batch: bool) {
        self.began.clear();
        self.ended.clear();
        let mut events = Events {
            bodies: &self.bodies,
            proxies: &self.proxies,
            domain: self.bodies.index.domain(),
            began: &mut self.began,
            ended: &mut self.ended,
        };
        let change = |slot: u32| self.proxies[slot as usize].change;
        if is_batch {
            self.cache
                .touching()
                .for_each(|slots| events.removed(slots));
            self.cache.clear();
        } else {
            for &slot in (self.changed.iter()).filter(|&&slot| change(slot) >= Change::Renewed) {
                while let Some(candidate) = self.cache.pop(slot) {
                    if candidate.is_touching {
                        events.removed(candidate.slots);
                    }
                }
            }
            // If many bodies moved, one pass in memory's order beats following each one's list.
            if 4 * self.changed.len() > self.proxies.len() {
                (self.cache.iter_mut()).for_each(|candidate| events.retest(candidate));
            } else {
                for &slot in &self.changed {
                    (self.cache).for_each_of(slot, |candidate| events.retest(candidate));
                }
            }
        }
        for &pair in &self.found {
            self.cache.insert(pair, events.added([pair.i, pair.j]));
        }
        self.began.sort_unstable();
        self.ended.sort_unstable();
    }
}

/// Compares a pair as it is with how it was. A pair that carries on may have its candidate removed
/// and added again. Both steps test the other state from the shapes, so neither needs a lookup.
struct Events<'a, T> {
    bodies: &'a FatIndex<T>,
    proxies: &'a [Proxy<T>],
    domain: Domain,
    began: &'a mut Vec<[u64; 2]>,
    ended: &'a mut Vec<[u64; 2]>,
}

impl<T: Real> Events<'_, T> {
    /// For a candidate that stays.
    #[inline(always)]
    fn retest(&mut self, candidate: &mut Candidate) {
        if self.touch_now(candidate.slots) != candidate.is_touching {
            candidate.is_touching ^= true;
            let ids = (candidate.slots).map(|slot| self.proxies[slot as usize].labels.id);
            match candidate.is_touching {
                true => self.began.push(sorted(ids)),
                false => self.ended.push(sorted(ids)),
            }
        }
    }

    /// For a candidate that was touching.
    #[inline(always)]
    fn removed(&mut self, slots: [u32; 2]) {
        let [a, b] = slots.map(|slot| &self.proxies[slot as usize]);
        if !(are_same_bodies(a, b) && a.labels.allows(&b.labels) && self.touch_now(slots)) {
            self.ended
                .push(sorted([a.last_labels.id, b.last_labels.id]));
        }
    }

    /// For a new candidate. Returns whether it is touching.
    #[inline(always)]
    fn added(&mut self, slots: [u32; 2]) -> bool {
        if !self.touch_now(slots) {
            return false;
        }
        let [a, b] = slots.map(|slot| &self.proxies[slot as usize]);
        let carries_on = are_same_bodies(a, b)
            && a.last_labels.allows(&b.last_labels)
            && shapes_touch(&a.last_shape, &b.last_shape, &self.domain);
        if !carries_on {
            self.began.push(sorted([a.labels.id, b.labels.id]));
        }
        true
    }

    #[inline(always)]
    fn touch_now(&self, [a, b]: [u32; 2]) -> bool {
        shapes_touch(self.bodies.shape(a), self.bodies.shape(b), &self.domain)
    }
}

/// Whether both slots hold the bodies that they held at the last update.
#[inline(always)]
fn are_same_bodies<T>(a: &Proxy<T>, b: &Proxy<T>) -> bool {
    a.change != Change::Replaced && b.change != Change::Replaced
}

#[inline(always)]
fn sorted([a, b]: [u64; 2]) -> [u64; 2] {
    [a.min(b), a.max(b)]
}

fn check_count(candidates: usize) -> Result<()> {
    let limit = DEFAULT_MAX_PAIRS;
    (candidates <= limit)
        .then_some(())
        .ok_or(Error::too_many_pairs(limit))
}
