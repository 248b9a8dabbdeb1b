// A stable radix sort of (key, value) entries, a byte per pass: count, scan, scatter. No workgroup
// waits on another. Each has a lane for every digit.

const DIGITS = 256u;
const KEYS_PER_LANE = 8u;
const SORT_TILE = DIGITS * KEYS_PER_LANE;

struct SortPass {
    count: u32,
    // Where the digit starts. Shifts from 32 up take it from the value.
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
