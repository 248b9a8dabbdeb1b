// A stable radix sort of (key, value) entries, a byte per pass: count, scan, scatter. No workgroup
// waits on another, and nothing depends on the subgroup width.

const DIGITS = 256u;
const SORT_TILE = 2048u;

var<workgroup> partial_sums: array<u32, 2u * WORKGROUP>;

// Shifts from 32 up take the digit from the value.
fn digit_of(entry: vec2u, shift: u32) -> u32 {
    return (select(entry.x, entry.y, shift >= 32u) >> (shift % 32u)) & (DIGITS - 1u);
}

fn tile_count(entries: u32) -> u32 {
    return (entries + SORT_TILE - 1u) / SORT_TILE;
}

// The sum of `value` over the lanes before this one. Call it once, from every lane.
fn sum_before(lane: u32, value: u32) -> u32 {
    var sum = value;
    var side = 0u;
    for (var reach = 1u; reach < WORKGROUP; reach *= 2u) {
        partial_sums[side + lane] = sum;
        workgroupBarrier();
        if lane >= reach {
            sum += partial_sums[side + lane - reach];
        }
        side ^= WORKGROUP;
    }
    return sum - value;
}
