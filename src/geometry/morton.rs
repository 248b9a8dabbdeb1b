//! Places along a Morton curve, which keeps most neighbours in space near each other in a list.

/// Of a point in the unit cube. One outside it counts as on its surface.
#[inline]
pub(crate) fn morton_code(point: [f64; 3]) -> u64 {
    const CELLS: f64 = ((1 << 21) - 1) as f64;
    morton_code_of_cell(point.map(|share| (share.min(1.0) * CELLS) as u64))
}

/// Interleaves the bits of a cell's coordinates, each below 2²¹, with x in the lowest place.
#[inline]
pub(crate) fn morton_code_of_cell(cell: [u64; 3]) -> u64 {
    let [x, y, z] = cell.map(spread_bits);
    x | y << 1 | z << 2
}

/// Puts two zeros after each of the low 21 bits.
#[inline]
fn spread_bits(bits: u64) -> u64 {
    let masks = [
        (32, 0x001f_0000_0000_ffff),
        (16, 0x001f_0000_ff00_00ff),
        (8, 0x100f_00f0_0f00_f00f),
        (4, 0x10c3_0c30_c30c_30c3),
        (2, 0x1249_2492_4924_9249),
    ];
    (masks.into_iter()).fold(bits, |bits, (shift, mask)| (bits | bits << shift) & mask)
}
