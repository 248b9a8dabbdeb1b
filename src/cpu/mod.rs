//! The CPU grid.

use crate::Result;
use crate::search::{Search, Sink, Stopwatch, brute_force};

#[derive(Default)]
pub(crate) struct CpuGrid {}

impl CpuGrid {
    pub fn find(&mut self, search: &Search, sink: &Sink, watch: &mut Stopwatch) -> Result<()> {
        brute_force(search, sink)?;
        watch.lap("pairs");
        Ok(())
    }

    pub fn bytes(&self) -> usize {
        0
    }
}
