//! Finding all the candidates at once with the grid, in a frame in which many bodies need new ones.

use super::bodies::{BroadPhase, Change};
use crate::geometry::{Body, NO_ID, is_valid_body};
use crate::index::Real;
use crate::memory;
use crate::{Aabb, Backend, Bodies, Domain, Filter, Pair, PairFinder, Report, Result};

pub struct Batch {
    finder: PairFinder,
    /// The finder's input, which has no vacant slots, and the slot of each body in it.
    boxes: Vec<Aabb<f64>>,
    filters: Vec<Filter>,
    exclusions: Vec<[u32; 1]>,
    slots: Vec<u32>,
    /// Scratch space for sorting the pairs.
    starts: Vec<u32>,
    pub was_used: bool,
}

impl Batch {
    pub fn new(backend: Backend, domain: Domain) -> Result<Self> {
        let mut finder = PairFinder::internal(backend)?;
        finder.set_domain(domain);
        Ok(Self {
            finder,
            boxes: Vec::new(),
            filters: Vec::new(),
            exclusions: Vec::new(),
            slots: Vec::new(),
            starts: Vec::new(),
            was_used: false,
        })
    }

    pub fn report(&self) -> Option<&Report> {
        self.was_used.then(|| self.finder.report())
    }

    fn search(&mut self, found: &mut Vec<Pair>) -> Result<()> {
        let mut bodies = Bodies::from(&self.boxes);
        if self.filters.iter().any(|&filter| filter != Filter::ALL) {
            bodies = bodies.with_filters(&self.filters);
        }
        let statics = self.exclusions.iter().filter(|&&own| own == STATIC);
        if statics.count() > 1 {
            bodies = bodies.with_exclusions(&self.exclusions);
        }
        let pairs = &mut self.finder.find(bodies)?.pairs;
        found.clear();
        memory::reserve(found, pairs.len(), "pairs")?;
        found.resize(pairs.len(), Pair::default());
        // The finder's order varies, and the order of the standing pairs must not.
        let count = self.slots.len();
        counting_sort(pairs, found, &mut self.starts, count, |pair| pair.j);
        counting_sort(found, pairs, &mut self.starts, count, |pair| pair.i);
        for (found, pair) in found.iter_mut().zip(pairs) {
            *found = Pair::new(self.slots[pair.i as usize], self.slots[pair.j as usize]);
        }
        Ok(())
    }
}

/// A stable sort by a key that is below `count`. `starts` is scratch space.
fn counting_sort(
    from: &[Pair],
    to: &mut [Pair],
    starts: &mut Vec<u32>,
    count: usize,
    key: impl Fn(&Pair) -> u32,
) {
    starts.clear();
    starts.resize(count, 0);
    from.iter().for_each(|pair| starts[key(pair) as usize] += 1);
    let mut total = 0;
    for start in starts.iter_mut() {
        total += std::mem::replace(start, total);
    }
    for pair in from {
        let place = &mut starts[key(pair) as usize];
        to[*place as usize] = *pair;
        *place += 1;
    }
}

/// Static bodies share an id, so that the search itself drops their pairs.
const STATIC: [u32; 1] = [0];

impl<T: Real> BroadPhase<T> {
    /// Finds every candidate. Returns `false` if the tree must find them instead.
    pub(super) fn search_in_batch(&mut self) -> Result<bool> {
        // New fat boxes for all that moved cost little now, and put off the next batch search.
        for index in 0..self.changed.len() {
            let slot = self.changed[index];
            let proxy = &self.proxies[slot as usize];
            if proxy.change == Change::Moved {
                self.bodies.renew_box(slot, &proxy.last_shape);
                self.note(slot as usize, Change::Renewed);
            }
        }
        self.bodies.refit();

        let batch = &mut self.batch;
        batch.boxes.clear();
        batch.filters.clear();
        batch.exclusions.clear();
        batch.slots.clear();
        let domain = self.bodies.index.domain();
        for (handle, _) in self.bodies.index.iter() {
            let slot = handle.slot() as u32;
            let fat = self.bodies.fat_box(slot);
            // A body at the limits of a search can have a fat box that is past them.
            if !is_valid_body(&fat.rounded(), &domain, 0.0) {
                return Ok(false);
            }
            let labels = &self.proxies[handle.slot()].labels;
            batch.boxes.push(fat);
            batch.filters.push(labels.filter);
            batch.exclusions.push(match labels.is_static {
                true => STATIC,
                false => [NO_ID],
            });
            batch.slots.push(slot);
        }
        batch.search(&mut self.found)?;
        Ok(true)
    }
}
