//! Where threads put the pairs they find.

use std::sync::{Mutex, PoisonError};

use crate::{Error, Pair, Result};

/// Collects batches of pairs from any thread, up to a limit.
pub(crate) struct Sink<'a> {
    pairs: Mutex<&'a mut Vec<Pair>>,
    limit: usize,
}

impl<'a> Sink<'a> {
    /// Empties `pairs`, and keeps its allocation.
    pub fn new(pairs: &'a mut Vec<Pair>, limit: usize) -> Self {
        pairs.clear();
        let pairs = Mutex::new(pairs);
        Self { pairs, limit }
    }

    pub fn push(&self, batch: &[Pair]) -> Result<()> {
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
