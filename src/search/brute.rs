//! Tests every pair. It is the oracle for the grids, so it shares no cell code with them.

use super::request::Search;
use crate::pairs::Sink;
use crate::parallel;
use crate::{Pair, Result};

pub(crate) fn brute_force(search: &Search, sink: &Sink) -> Result<()> {
    search.validate_bodies()?;
    let end = search.second().len() as u32;
    // A few rows to a task, so that one task's pairs take little memory and an error ends it soon.
    let tasks = parallel::ranges(search.bodies.len(), 64);
    parallel::try_for_each_with(tasks, Vec::new, |found, rows| {
        for i in rows.start as u32..rows.end as u32 {
            let start = if search.against.is_some() { 0 } else { i + 1 };
            let partners = (start..end).filter(|&j| search.is_pair(i, j));
            found.clear();
            found.extend(partners.map(|j| Pair::new(i, j)));
            sink.push(found)?;
        }
        Ok(())
    })
}
