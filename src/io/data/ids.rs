//! Atom ids, which tie a data file's sections together.

/// Each id with the index of its row, sorted by id. Refuses an id that repeats.
pub fn rows_by_id(ids: &[i64]) -> Result<Vec<(i64, usize)>, String> {
    let mut places: Vec<_> = ids.iter().copied().zip(0..).collect();
    places.sort_unstable();
    match places.windows(2).find(|two| two[0].0 == two[1].0) {
        Some(two) => Err(format!("two atoms have the id {}", two[0].0)),
        None => Ok(places),
    }
}
