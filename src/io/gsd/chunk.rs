//! An array on its way into the file.

use super::schema::{Entry, Name};

/// One array, ready to be written.
pub struct Chunk {
    /// Its `frame` and `location` are filled in when it is written.
    pub(super) entry: Entry,
    pub(super) bytes: Vec<u8>,
}

pub fn chunk<const SIZE: usize>(
    name: Name,
    kind: u8,
    width: usize,
    values: impl IntoIterator<Item = [u8; SIZE]>,
) -> Chunk {
    let values: Vec<_> = values.into_iter().collect();
    let entry = Entry {
        frame: 0,
        rows: (values.len() / width) as u64,
        location: 0,
        width: width as u32,
        name: name as u16,
        kind,
    };
    let bytes = values.into_flattened();
    Chunk { entry, bytes }
}
