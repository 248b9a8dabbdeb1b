//! Reading a GSD file's header, index and arrays. Every size is checked against the file's length
//! before anything is allocated.

use std::cell::RefCell;
use std::io::{Read, Seek, SeekFrom};

use super::schema::{ENTRY_BYTES, Entry, HEADER_BYTES, MAGIC, NAME_BYTES, NAMES, kind, unsigned};
use crate::io::common::fault::{Fault, Outcome, check_interrupt, check_memory, excerpt};
use crate::io::common::source::{Input, RandomAccess};

/// An entry identifies its name by a 16-bit number.
const MAX_NAMES: usize = 1 << 16;

/// A frame's index entry, if it has one, for each of [`NAMES`].
pub type Entries = [Option<Entry>; NAMES.len()];

pub struct Container {
    file: RefCell<Box<dyn RandomAccess>>,
    pub length: u64,
    /// For each name in the file's list, its position in [`NAMES`], or `None` if it is not one that
    /// we read.
    names: Vec<Option<usize>>,
    /// Where the index starts in the file.
    index: u64,
    /// The number of entries that the index has room for.
    capacity: u64,
    entries_read: u64,
    pub frames_read: u64,
}

impl Container {
    pub fn open(input: Input) -> Outcome<Self> {
        let mut container = Self {
            length: input.length()?,
            file: RefCell::new(input.open()?),
            names: Vec::new(),
            index: 0,
            capacity: 0,
            entries_read: 0,
            frames_read: 0,
        };
        if container.bytes("the header", 0, 1, MAGIC.len() as u64)? != MAGIC {
            return Err(Fault::new(
                "this is not a GSD file: it does not start as one",
            ));
        }
        let header = container.bytes("the header", 0, 1, HEADER_BYTES as u64)?;
        let [index, capacity, list, blocks] =
            [8, 16, 24, 32].map(|at| unsigned(&header[at..][..8]));
        let [schema_major, major] = [42, 46].map(|at| unsigned(&header[at..][..2]));
        let schema = text_of(&header[112..][..NAME_BYTES]);
        if !matches!(major, 1 | 2) {
            let reason = format!("this is GSD version {major}, and versions 1 and 2 are read");
            return Err(Fault::new(reason));
        }
        if schema != "hoomd" || schema_major > 2 {
            return Err(Fault::new(format!(
                "the schema is {} {schema_major}, and only hoomd 1 and 2 are read",
                excerpt(&schema)
            )));
        }
        container.size("the index", index, capacity, ENTRY_BYTES as u64)?;
        container.index = index;
        container.capacity = capacity;
        let list = container.bytes("the list of names", list, blocks, NAME_BYTES as u64)?;
        let names: Box<dyn Iterator<Item = &[u8]>> = match major {
            1 => Box::new(list.chunks(NAME_BYTES)),
            _ => Box::new(list.split(|&byte| byte == 0)),
        };
        let names = names.map(text_of).take_while(|name| !name.is_empty());
        let place = |name: String| NAMES.iter().position(|known| *known == name);
        container.names = names.take(MAX_NAMES).map(place).collect();
        Ok(container)
    }

    /// The next frame's entries, or `None` after the last frame.
    pub fn next_entries(&mut self) -> Outcome<Option<Entries>> {
        let mut entries = None;
        while self.entries_read < self.capacity {
            let size = ENTRY_BYTES as u64;
            let at = self.index + self.entries_read * size;
            let entry = Entry::from_bytes(&self.bytes("the index", at, 1, size)?);
            if entry.location == 0 {
                break;
            }
            let place = self.names.get(usize::from(entry.name));
            let is_in_order = (self.frames_read..self.capacity).contains(&entry.frame);
            let Some(place) = place.filter(|_| is_in_order) else {
                let number = self.entries_read;
                return Err(Fault::new(format!(
                    "entry {number} of the index is damaged"
                )));
            };
            // The index may skip a frame, which then has only default values.
            let entries: &mut Entries = entries.get_or_insert_default();
            if entry.frame > self.frames_read {
                break;
            }
            let name = place.map_or("an array", |place| NAMES[place]);
            self.size(name, entry.location, entry.rows, row_bytes(name, &entry)?)?;
            if let Some(place) = *place {
                entries[place] = Some(entry);
            }
            self.entries_read += 1;
        }
        self.frames_read += u64::from(entries.is_some());
        Ok(entries)
    }

    pub fn array(&self, name: &str, entry: &Entry) -> Outcome<Vec<u8>> {
        self.bytes(name, entry.location, entry.rows, row_bytes(name, entry)?)
    }

    /// Some rows of an array, of `each` bytes.
    pub fn rows(
        &self,
        name: &str,
        entry: &Entry,
        rows: std::ops::Range<usize>,
        each: u64,
    ) -> Outcome<Vec<u8>> {
        self.size(name, entry.location, entry.rows, row_bytes(name, entry)?)?;
        self.bytes(
            name,
            entry.location + rows.start as u64 * each,
            rows.len() as u64,
            each,
        )
    }

    fn bytes(&self, what: &str, location: u64, count: u64, each: u64) -> Outcome<Vec<u8>> {
        check_interrupt()?;
        let size = self.size(what, location, count, each)?;
        check_memory(size, "bytes of the file", 1)?;
        let mut bytes = vec![0; size];
        let mut file = self.file.borrow_mut();
        file.seek(SeekFrom::Start(location))?;
        file.read_exact(&mut bytes)?;
        Ok(bytes)
    }

    /// The length of `count` items of `each` bytes. Refuses them if they run past the end of the
    /// file.
    fn size(&self, what: &str, location: u64, count: u64, each: u64) -> Outcome<usize> {
        let size = u128::from(count) * u128::from(each);
        let end = u128::from(location) + size;
        let length = self.length;
        match usize::try_from(size) {
            Ok(size) if end <= length.into() => Ok(size),
            _ => Err(Fault::new(format!(
                "{what} ends at byte {end}, and the file has {length}; it is truncated or damaged"
            ))),
        }
    }
}

fn row_bytes(name: &str, entry: &Entry) -> Outcome<u64> {
    match kind::size(entry.kind) {
        Some(size) if entry.width > 0 => Ok(size as u64 * u64::from(entry.width)),
        _ => Err(Fault::new(format!(
            "{name} has {} columns of type {}; the index is damaged",
            entry.width, entry.kind
        ))),
    }
}

/// The text before the first zero byte.
pub fn text_of(bytes: &[u8]) -> String {
    let text = bytes.split(|&byte| byte == 0).next().unwrap_or_default();
    String::from_utf8_lossy(text).into_owned()
}
