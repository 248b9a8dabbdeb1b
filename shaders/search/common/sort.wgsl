// A stable radix sort of (key, value) entries. Each pass sorts on one byte, the digit, in three
// dispatches: count, scan and scatter. So no workgroup has to wait for another.
//
// Count and scatter give each workgroup one tile of SORT_TILE consecutive entries, and have a lane
// for each of the 256 digits.

const DIGITS = 256u;
const KEYS_PER_LANE = 8u;
const SORT_TILE = DIGITS * KEYS_PER_LANE;

struct SortPass {
    count: u32,
    // The digit's lowest bit. Bits 0 to 31 are in the key, and 32 to 63 in the value.
    shift: u32,
}

// How many entries of one tile have each digit.
var<workgroup> histogram: array<atomic<u32>, DIGITS>;

fn digit_of(entry: vec2u, shift: u32) -> u32 {
    return (select(entry.x, entry.y, shift >= 32u) >> (shift % 32u)) % DIGITS;
}

fn tile_count(entries: u32) -> u32 {
    return (entries + SORT_TILE - 1u) / SORT_TILE;
}

// The table of counts has a row for each digit: a count for each tile, and then their total.
fn count_place(digit: u32, tile: u32, entries: u32) -> u32 {
    return digit * (tile_count(entries) + 1u) + tile;
}
