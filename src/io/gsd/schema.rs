//! What reading and writing share: the format's constants, the names of arrays, and index entries.

pub const MAGIC: [u8; 8] = 0x65DF_65DF_65DF_65DF_u64.to_le_bytes();

pub const HEADER_BYTES: usize = 256;
pub const ENTRY_BYTES: usize = 32;
/// The list of names is allocated in blocks of this size. In version 1, each block holds one name.
pub const NAME_BYTES: usize = 64;

/// The arrays that are read and written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[rustfmt::skip]
pub enum Name {
    Step, Dimensions, Box, Count, Types, TypeId, Mass, Diameter, Position, Velocity, Image,
    Periodic, Time, Id, Spin, Frozen, Orientation, HalfExtents, TypeShapes, UnsplitTypes,
}

/// The name in the file of each [`Name`]. Quantities that the `hoomd` schema lacks go under `log/`.
pub const NAMES: [&str; 20] = [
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
    "particles/type_shapes",
    "log/cellide/unsplit_types",
];

/// The positions in [`NAMES`] of the names that a file lists, given the mask of its first frame. A
/// log is listed only if that frame has it, because the `gsd` Python package fails otherwise.
pub fn listed(first_mask: u32) -> impl Iterator<Item = usize> {
    (0..NAMES.len()).filter(move |&at| at <= Name::Periodic as usize || first_mask >> at & 1 == 1)
}

/// The format's codes for the types of elements.
pub mod kind {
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
pub struct Entry {
    pub frame: u64,
    pub rows: u64,
    pub location: u64,
    pub width: u32,
    pub name: u16,
    pub kind: u8,
}

impl Entry {
    pub fn from_bytes(bytes: &[u8]) -> Self {
        Self {
            frame: unsigned(&bytes[..8]),
            rows: unsigned(&bytes[8..16]),
            location: unsigned(&bytes[16..24]),
            width: unsigned(&bytes[24..28]) as u32,
            name: unsigned(&bytes[28..30]) as u16,
            kind: bytes[30],
        }
    }

    pub fn to_bytes(self) -> Vec<u8> {
        let wide = [self.frame, self.rows, self.location].map(u64::to_le_bytes);
        let width = self.width.to_le_bytes();
        let name = self.name.to_le_bytes();
        [wide.as_flattened(), &width, &name, &[self.kind, 0]].concat()
    }
}

/// Reads a little-endian number of up to eight bytes.
pub fn unsigned(bytes: &[u8]) -> u64 {
    (bytes.iter().rev()).fold(0, |value, &byte| value << 8 | u64::from(byte))
}
