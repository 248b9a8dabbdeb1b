// A stable radix sort of (key, value) entries, a byte per pass: count, scan, scatter. No workgroup
// waits on another, and nothing depends on the subgroup width.

const DIGITS = 256u;
const SORT_TILE = 2048u;

// Shifts from 32 up take the digit from the value.
fn digit_of(entry: vec2u, shift: u32) -> u32 {
    return (select(entry.x, entry.y, shift >= 32u) >> (shift % 32u)) & (DIGITS - 1u);
}

fn tile_count(entries: u32) -> u32 {
    return (entries + SORT_TILE - 1u) / SORT_TILE;
}
