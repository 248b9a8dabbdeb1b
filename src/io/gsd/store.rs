//! Writing arrays into a GSD file of version 2, so that the file is valid after every frame.
//!
//! Each frame ends with a trailer: the location, capacity and length that the index had at that
//! time. No entry points to it, so other readers ignore it. It lets a resumed run restore the file
//! to how it was after any frame.

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use super::schema::{ENTRY_BYTES, Entry, HEADER_BYTES, MAGIC, NAME_BYTES, NAMES, listed, unsigned};
use super::write::Chunks;
use crate::io::common::atomic::Out;
use crate::io::common::cut;
use crate::io::common::fault::{Fault, Outcome};
use crate::io::common::series::Series;

const NAME_BLOCKS: usize = 16;
const FIRST_CAPACITY: u64 = 128;
const ENTRY: u64 = ENTRY_BYTES as u64;

struct Index {
    location: u64,
    capacity: u64,
    used: u64,
}

/// Writes a new file with one frame. Returns the frame's range of bytes.
pub fn start(out: &mut Out, chunks: &Chunks, mask: u32) -> Outcome<Range<u64>> {
    let padded = |text: &str, length: usize| {
        let mut bytes = text.as_bytes().to_vec();
        bytes.resize(length, 0);
        bytes
    };
    let index = Index {
        location: (HEADER_BYTES + NAME_BLOCKS * NAME_BYTES) as u64,
        capacity: FIRST_CAPACITY,
        used: 0,
    };
    let places = [
        index.location,
        index.capacity,
        HEADER_BYTES as u64,
        NAME_BLOCKS as u64,
    ];
    // The schema's version, 1.4, and then the file's, 2.0. Each has its minor number first.
    let versions: [u16; 4] = [4, 1, 0, 2];
    out.write_all(&MAGIC)?;
    out.write_all(places.map(u64::to_le_bytes).as_flattened())?;
    out.write_all(versions.map(u16::to_le_bytes).as_flattened())?;
    out.write_all(&padded("cellide", NAME_BYTES))?;
    out.write_all(&padded("hoomd", NAME_BYTES + 80))?;
    let names: Vec<_> = listed(mask).map(|at| NAMES[at]).collect();
    out.write_all(&padded(&names.join("\0"), NAME_BLOCKS * NAME_BYTES))?;
    write_zeros(out, index.capacity * ENTRY)?;
    add(out, index, chunks, 0)
}

/// Appends frame `number`, first moving the index to a larger place if it is full. Returns the
/// frame's range of bytes.
pub fn append(out: &mut Out, chunks: &Chunks, number: u64) -> Outcome<Range<u64>> {
    let end = out.stream_position()?;
    let mut file = *out.get_ref();
    let mut index = Index::from_trailer(file, end)?;
    if index.used + chunks.entries().len() as u64 > index.capacity {
        let mut entries = vec![0; (index.used * ENTRY) as usize];
        file.seek(SeekFrom::Start(index.location))?;
        file.read_exact(&mut entries)?;
        index.location = out.seek(SeekFrom::Start(end))?;
        index.capacity *= 2;
        out.write_all(&entries)?;
        write_zeros(out, (index.capacity - index.used) * ENTRY)?;
    }
    add(out, index, chunks, number)
}

/// Restores the header and the index to how they were when the file ended at `end`.
pub fn rewind(mut file: &File, end: u64) -> Outcome<()> {
    let index = Index::from_trailer(file, end)?;
    index.write_to_header(&mut file)?;
    file.seek(SeekFrom::Start(index.location + index.used * ENTRY))?;
    write_zeros(&mut file, (index.capacity - index.used) * ENTRY)
}

/// Keeps the frames after the last record in a cut file, unless they are just the frame `closing`.
pub fn keep_tail(path: &Path, series: &Series, closing: Option<&Chunks>) -> Outcome<()> {
    let entries = tail_entries(series)?;
    let is_closing = closing.is_some_and(|chunks| {
        let compare = |array: usize, offset: u64, bytes: &[u8]| {
            let stored = read_at(
                &series.file,
                entries[array].location.saturating_add(offset),
                bytes.len() as u64,
            )?;
            (stored == bytes)
                .then_some(())
                .ok_or_else(|| Fault::new("it differs"))
        };
        chunks.entries().len() == entries.len() && chunks.for_each_piece(compare).is_ok()
    });
    if entries.is_empty() || is_closing {
        return Ok(());
    }
    // Every frame has all its arrays, so the later ones need only the header, the names and an
    // index.
    let index = Index {
        location: (HEADER_BYTES + NAME_BLOCKS * NAME_BYTES) as u64,
        capacity: entries.len() as u64 + 1,
        used: entries.len() as u64,
    };
    let tail_start = index.location + index.capacity * ENTRY;
    cut::keep(path, |out| {
        out.write_all(&read_at(&series.file, 0, index.location)?)?;
        for entry in &entries {
            let moved = Entry {
                frame: entry.frame - series.records,
                location: entry.location - series.end() + tail_start,
                ..*entry
            };
            out.write_all(&moved.to_bytes())?;
        }
        write_zeros(out, ENTRY)?;
        series.copy_tail(out)?;
        index.write_to_header(out)
    })
}

/// The entries of the frames after the last record, from the index that the header points to.
fn tail_entries(series: &Series) -> Outcome<Vec<Entry>> {
    let place = read_at(&series.file, MAGIC.len() as u64, 16)?;
    let (location, capacity) = place.split_at_checked(8).unwrap_or_default();
    let length = unsigned(capacity).saturating_mul(ENTRY);
    let index = read_at(&series.file, unsigned(location), length)?;
    let end = series.end() + series.tail_length()?;
    let is_later = |entry: &Entry| {
        entry.frame >= series.records && (series.end()..=end).contains(&entry.location)
    };
    let entries = index.chunks_exact(ENTRY_BYTES).map(Entry::from_bytes);
    Ok(entries.filter(is_later).collect())
}

/// Reads up to `length` bytes. There are fewer if the file ends.
fn read_at(mut file: &File, location: u64, length: u64) -> Outcome<Vec<u8>> {
    let mut bytes = Vec::new();
    file.seek(SeekFrom::Start(location))?;
    file.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes a frame's arrays and then its entries, so that the index never lists a missing array.
fn add(out: &mut Out, mut index: Index, chunks: &Chunks, frame: u64) -> Outcome<Range<u64>> {
    let start = out.stream_position()?;
    let mut entries = Vec::new();
    let mut location = start;
    let mut locations = Vec::new();
    for (entry, length) in chunks.entries() {
        entries.extend(
            Entry {
                frame,
                location,
                ..entry
            }
            .to_bytes(),
        );
        locations.push(location);
        location += length;
    }
    chunks.for_each_piece(|array, offset, bytes| {
        out.seek(SeekFrom::Start(locations[array] + offset))?;
        Ok(out.write_all(bytes)?)
    })?;
    out.seek(SeekFrom::Start(location))?;
    let free = index.location + index.used * ENTRY;
    index.used += locations.len() as u64;
    let trailer = [index.location, index.capacity, index.used];
    out.write_all(trailer.map(u64::to_le_bytes).as_flattened())?;
    let end = out.stream_position()?;
    out.seek(SeekFrom::Start(free))?;
    out.write_all(&entries)?;
    index.write_to_header(out)?;
    Ok(start..end)
}

impl Index {
    /// Reads the trailer that ends at `end`.
    fn from_trailer(mut file: &File, end: u64) -> Outcome<Self> {
        let mut bytes = [[0; 8]; 3];
        file.seek(SeekFrom::Start(end.saturating_sub(24)))?;
        file.read_exact(bytes.as_flattened_mut())?;
        let [location, capacity, used] = bytes.map(|bytes| unsigned(&bytes));
        let index_end = capacity.saturating_mul(ENTRY).saturating_add(location);
        if location < HEADER_BYTES as u64 || used > capacity || index_end > end {
            return Err(Fault::new("another program has changed the file"));
        }
        Ok(Self {
            location,
            capacity,
            used,
        })
    }

    /// Points the file's header to this index.
    fn write_to_header(&self, out: &mut (impl Write + Seek)) -> Outcome<()> {
        out.seek(SeekFrom::Start(MAGIC.len() as u64))?;
        let place = [self.location, self.capacity].map(u64::to_le_bytes);
        Ok(out.write_all(place.as_flattened())?)
    }
}

fn write_zeros(out: &mut impl Write, count: u64) -> Outcome<()> {
    Ok(io::copy(&mut io::repeat(0).take(count), out).map(drop)?)
}
