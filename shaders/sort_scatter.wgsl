// Sort, third step: a workgroup moves one tile's entries to their places, a lane's worth at a time.
// Lanes sign a bit mask per digit, and an entry's rank is the number of bits below its own.

@group(0) @binding(0) var<uniform> shift: u32;
@group(0) @binding(1) var<storage> entries: array<vec2u>;
@group(0) @binding(2) var<storage> counts: array<u32>;
@group(0) @binding(3) var<storage, read_write> sorted: array<vec2u>;

const_assert WORKGROUP == 4u * 32u && DIGITS == 2u * WORKGROUP;

var<workgroup> masks: array<atomic<u32>, 4u * DIGITS>;
var<workgroup> offsets: array<u32, DIGITS>;

fn lanes_with(digit: u32) -> vec4u {
    return vec4(
        atomicLoad(&masks[digit]),
        atomicLoad(&masks[digit + DIGITS]),
        atomicLoad(&masks[digit + 2u * DIGITS]),
        atomicLoad(&masks[digit + 3u * DIGITS]),
    );
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = group_index(group, groups);
    let tiles = tile_count(arrayLength(&entries));
    if tile >= tiles {
        return;
    }
    for (var word = lane; word < 4u * DIGITS; word += WORKGROUP) {
        atomicStore(&masks[word], 0u);
    }
    let rows = (2u * lane + vec2(0u, 1u)) * (tiles + 1u);
    let totals = vec2(counts[rows.x + tiles], counts[rows.y + tiles]);
    let start = sum_before(lane, totals.x + totals.y);
    offsets[2u * lane] = start + counts[rows.x + tile];
    offsets[2u * lane + 1u] = start + totals.x + counts[rows.y + tile];

    let bit = 1u << (lane % 32u);
    let words = vec4(0u, 1u, 2u, 3u);
    let own_word = vec4(lane / 32u);
    let below = select(vec4u(words == own_word) * (bit - 1u), vec4(~0u), words < own_word);
    let end = min((tile + 1u) * SORT_TILE, arrayLength(&entries));
    for (var first = tile * SORT_TILE; first < end; first += WORKGROUP) {
        let is_active = first + lane < end;
        let entry = entries[min(first + lane, end - 1u)];
        let digit = digit_of(entry, shift);
        let word = digit + own_word.x * DIGITS;
        // Toggled, so that one lane's signing commutes with another's erasing of the last round.
        atomicXor(&masks[word], select(0u, bit, is_active));
        workgroupBarrier();
        let peers = lanes_with(digit);
        let rank = dot(countOneBits(peers & below), vec4(1u));
        let offset = offsets[digit];
        workgroupBarrier();
        if is_active {
            sorted[offset + rank] = entry;
            atomicXor(&masks[word], bit);
            if rank == 0u {
                offsets[digit] = offset + dot(countOneBits(peers), vec4(1u));
            }
        }
    }
}
