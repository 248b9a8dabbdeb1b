//! Where threads put the pairs they find.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Mutex, PoisonError};

use crate::{Error, Pair, Result};

/// Collects batches of pairs from any thread, up to a limit.
pub(crate) struct Sink<'a> {
    pairs: Mutex<&'a mut Vec<Pair>>,
    limit: usize,
    interrupt: Option<&'a AtomicBool>,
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
        }
    }

    /// Takes no more once the flag is set, which ends the search.
    pub fn until(self, interrupt: Option<&'a AtomicBool>) -> Self {
        Self { interrupt, ..self }
    }

    pub fn push(&self, batch: &[Pair]) -> Result<()> {
        if self
            .interrupt
            .is_some_and(|flag| flag.load(Ordering::Relaxed))
        {
            return Err(Error::Interrupted);
        }
        let mut pairs = self.pairs.lock().unwrap_or_else(PoisonError::into_inner);
        if batch.len() > self.limit - pairs.len() {
            return Err(Error::TooManyPairs { limit: self.limit });
        }
        if pairs.try_reserve(batch.len()).is_err() {
            let reason = format!("memory ran out after {} pairs", pairs.len());
            return Err(Error::setting("max_pairs", reason));
        }
        pairs.extend_from_slice(batch);
        Ok(())
    }
}
