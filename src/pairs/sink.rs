//! Where threads put the pairs they find.

use std::sync::atomic::AtomicBool;
use std::sync::{Mutex, MutexGuard};

use web_time::Instant;

use crate::{Error, Pair, Result, interrupt, memory, parallel};

/// The most pairs that a search returns unless told otherwise. They take 2 GB.
pub const DEFAULT_MAX_PAIRS: usize = 250_000_000;

/// Collects batches of pairs from any thread, up to a limit.
pub(crate) struct Sink<'a> {
    pairs: Mutex<&'a mut Vec<Pair>>,
    limit: usize,
    interrupt: Option<&'a AtomicBool>,
    deadline: Option<Instant>,
}

impl<'a> Sink<'a> {
    /// Empties `pairs`, and keeps its allocation.
    pub fn new(pairs: &'a mut Vec<Pair>, limit: usize) -> Self {
        pairs.clear();
        let pairs = Mutex::new(pairs);
        Self {
            pairs,
            limit,
            interrupt: None,
            deadline: None,
        }
    }

    /// Makes every later push fail once another thread sets this flag, which ends the search.
    pub fn until(self, interrupt: Option<&'a AtomicBool>) -> Self {
        Self { interrupt, ..self }
    }

    /// A sink for a part of the same search, which fills another list.
    pub fn beside<'b>(&'b self, pairs: &'b mut Vec<Pair>) -> Sink<'b> {
        Sink::new(pairs, self.limit).until(self.interrupt)
    }

    /// Makes [`check_deadline`](Self::check_deadline) fail from this time on.
    pub fn with_deadline(self, deadline: Option<Instant>) -> Self {
        Self { deadline, ..self }
    }

    /// Forgets the pairs so far, for a search that starts again.
    pub fn clear(&self) {
        parallel::lock(&self.pairs).clear();
    }

    /// Forgets some of the pairs so far, for a search that will find them again.
    pub fn retain(&self, keep: impl Fn(&Pair) -> bool) {
        parallel::lock(&self.pairs).retain(keep);
    }

    pub fn push(&self, batch: &[Pair]) -> Result<()> {
        self.with_room(batch.len())?.extend_from_slice(batch);
        Ok(())
    }

    /// Copies a large batch on all threads. No other thread may be pushing meanwhile.
    pub fn push_in_parallel(&self, batch: &[Pair]) -> Result<()> {
        let mut pairs = self.with_room(batch.len())?;
        parallel::append(&mut pairs, batch);
        Ok(())
    }

    pub fn check_interrupt(&self) -> Result<()> {
        interrupt::check_flag(self.interrupt)
    }

    /// Fails if the search is interrupted or overdue. Call it before starting more work. A push does
    /// not, since work that is already done is worth keeping.
    pub fn check_deadline(&self) -> Result<()> {
        match self.deadline {
            Some(deadline) if Instant::now() >= deadline => Err(Error::Interrupted),
            _ => self.check_interrupt(),
        }
    }

    /// Makes room for `count` more pairs, so that the list is not moved as they arrive.
    pub fn reserve(&self, count: usize) -> Result<()> {
        self.with_room(count).map(drop)
    }

    fn with_room(&self, count: usize) -> Result<MutexGuard<'_, &'a mut Vec<Pair>>> {
        self.check_interrupt()?;
        let mut pairs = parallel::lock(&self.pairs);
        if count > self.limit - pairs.len() {
            return Err(Error::too_many_pairs(self.limit));
        }
        memory::reserve(&mut pairs, count, "further pairs")?;
        Ok(pairs)
    }
}
