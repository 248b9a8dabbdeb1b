//! GSD files in the `hoomd` schema: named arrays, listed frame by frame in an index.

mod container;
mod read;
mod store;
mod write;

pub use read::Gsd;
pub use store::{append, rewind, start};
pub use write::{chunks, mask};

pub const MAGIC: [u8; 8] = 0x65DF_65DF_65DF_65DF_u64.to_le_bytes();

const HEADER_BYTES: usize = 256;
const ENTRY_BYTES: usize = 32;
/// The list of names is allocated in blocks of this size, each with one name in version 1.
const NAME_BYTES: usize = 64;

/// The arrays that are read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
enum Name {
    Step, Dimensions, Box, Count, Types, TypeId, Mass, Diameter, Position, Velocity, Image,
    Periodic, Time, Id, Spin, Frozen, Orientation, HalfExtents,
}

/// In the order of [`Name`]. What the schema has no place for goes in its log.
const NAMES: [&str; 18] = [
    "configuration/step",
    "configuration/dimensions",
    "configuration/box",
    "particles/N",
    "particles/types",
    "particles/typeid",
    "particles/mass",
    "particles/diameter",
    "particles/position",
    "particles/velocity",
    "particles/image",
    "log/cellide/periodic",
    "log/cellide/time",
    "log/particles/cellide/id",
    "log/particles/cellide/spin",
    "log/particles/cellide/frozen",
    "particles/orientation",
    "log/particles/cellide/half_extents",
];

/// The places in [`NAMES`] of those that a file lists, given frame 0's [`mask`]. The `gsd` package
/// fails on a log that is listed and is not in frame 0.
fn listed(first_mask: u32) -> impl Iterator<Item = usize> {
    (0..NAMES.len()).filter(move |&at| at <= Name::Periodic as usize || first_mask >> at & 1 == 1)
}

/// The format's codes for the types of elements.
mod kind {
    pub const U8: u8 = 1;
    pub const U32: u8 = 3;
    pub const U64: u8 = 4;
    pub const I8: u8 = 5;
    pub const I32: u8 = 7;
    pub const I64: u8 = 8;
    pub const F32: u8 = 9;
    pub const F64: u8 = 10;

    pub fn size(code: u8) -> Option<usize> {
        let sizes = [1, 2, 4, 8, 1, 2, 4, 8, 4, 8, 1];
        sizes.get(usize::from(code).checked_sub(1)?).copied()
    }
}

/// One array of one frame, as the index lists it.
#[derive(Clone, Copy, Debug)]
struct Entry {
    frame: u64,
    rows: u64,
    location: u64,
    width: u32,
    name: u16,
    kind: u8,
}

impl Entry {
    fn from_bytes(bytes: &[u8]) -> Self {
        Self {
            frame: unsigned(&bytes[..8]),
            rows: unsigned(&bytes[8..16]),
            location: unsigned(&bytes[16..24]),
            width: unsigned(&bytes[24..28]) as u32,
            name: unsigned(&bytes[28..30]) as u16,
            kind: bytes[30],
        }
    }

    fn to_bytes(self) -> Vec<u8> {
        let wide = [self.frame, self.rows, self.location].map(u64::to_le_bytes);
        let (width, name) = (self.width.to_le_bytes(), self.name.to_le_bytes());
        [wide.as_flattened(), &width, &name, &[self.kind, 0]].concat()
    }
}

/// A little-endian number of up to eight bytes.
fn unsigned(bytes: &[u8]) -> u64 {
    (bytes.iter().rev()).fold(0, |value, &byte| value << 8 | u64::from(byte))
}
