//! Tests every pair. It is the oracle for the grids, so it shares no cell code with them.

use rayon::prelude::*;

use super::request::Search;
use crate::pairs::Sink;
use crate::{Pair, Result};

pub(crate) fn brute_force(search: &Search, sink: &Sink) -> Result<()> {
    search.validate_bodies()?;
    let end = search.second().len() as u32;
    let rows = (0..search.bodies.len() as u32).into_par_iter();
    rows.try_for_each_init(Vec::new, |found, i| {
        let start = if search.against.is_some() { 0 } else { i + 1 };
        let partners = (start..end).filter(|&j| search.is_pair(i, j));
        found.clear();
        found.extend(partners.map(|j| Pair::new(i, j)));
        sink.push(found)
    })
}
