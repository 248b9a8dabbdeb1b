// Sort, third step: a workgroup moves one tile's entries to their places. It first orders the tile
// in workgroup memory, so that neighbouring lanes write to neighbouring addresses.

// Whether the input is bare keys, whose values are their indices.
override BARE_KEYS: bool;

const SCAN_LANES = DIGITS;
// The tile is sorted as one-word items in place of whole entries. An item has the entry's digit in
// its high bits, and the entry's index in the tile in its low INDEX_BITS.
const INDEX_BITS = 11u;
// The items are sorted on this many bits at a time. Eight counts of 16 bits then fit one vector.
const ROUND_BITS = 3u;

const_assert SORT_TILE == 1u << INDEX_BITS;

@group(0) @binding(0) var<uniform> sort: SortPass;
@group(0) @binding(1) var<storage> counts: array<u32>;
@group(0) @binding(2) var<storage> unsorted: array<u32>;
@group(0) @binding(3) var<storage, read_write> sorted: array<vec2u>;

var<workgroup> items: array<u32, SORT_TILE + SORT_TILE / 32u>;
// Per digit, what to add to an item's place in the tile to get its place in the output.
var<workgroup> offsets: array<u32, DIGITS>;

// Lanes read items eight apart. A gap after every 32 puts those in different memory banks.
fn padded(place: u32) -> u32 {
    return place + place / 32u;
}

fn entry_at(index: u32) -> vec2u {
    if BARE_KEYS {
        return vec2(unsorted[index], index);
    }
    return vec2(unsorted[2u * index], unsorted[2u * index + 1u]);
}

// Widens four 8-bit counts to 16 bits each, so that their sums over the workgroup cannot overflow.
fn widened(bytes: u32) -> vec2u {
    let pairs = vec2(bytes, bytes >> 16u);
    return (pairs & vec2(0xffu)) | ((pairs & vec2(0xff00u)) << vec2(8u));
}

// Extracts count number `bin` from a vector of eight 16-bit counts.
fn count_of(packed: vec4u, bin: u32) -> u32 {
    let half = select(packed.xy, packed.zw, (bin & 4u) != 0u);
    return (select(half.x, half.y, (bin & 2u) != 0u) >> (16u * (bin & 1u))) & 0xffffu;
}

// The exclusive prefix sum of eight packed 16-bit counts, which is where each bin starts.
fn bin_starts(sizes: vec4u) -> vec4u {
    let pairs = (sizes & vec4(0xffffu)) + (sizes >> vec4(16u));
    let before = vec4(0u, pairs.x, pairs.x + pairs.y, pairs.x + pairs.y + pairs.z);
    return before * 0x10001u + (sizes << vec4(16u));
}

// One round of a counting sort, in which a lane takes KEYS_PER_LANE consecutive items.
fn sort_items(lane: u32, shift: u32) {
    var own: array<u32, KEYS_PER_LANE>;
    // Each item's rank among the lane's items of the same bin, in four bits.
    var ranks = 0u;
    // The lane's count of each bin, in eight bits.
    var lane_counts = vec2(0u);
    for (var turn = 0u; turn < KEYS_PER_LANE; turn++) {
        own[turn] = items[padded(lane * KEYS_PER_LANE + turn)];
        let bin = (own[turn] >> shift) % 8u;
        let byte = 8u * (bin % 4u);
        ranks |= ((select(lane_counts.x, lane_counts.y, bin >= 4u) >> byte) & 0xfu) << (4u * turn);
        lane_counts += select(vec2(1u << byte, 0u), vec2(0u, 1u << byte), bin >= 4u);
    }
    // The scan has a barrier, after which every lane has read its items.
    let sums = scan(lane, vec4(widened(lane_counts.x), widened(lane_counts.y)));
    let starts = bin_starts(sums.total) + sums.before;
    for (var turn = 0u; turn < KEYS_PER_LANE; turn++) {
        let rank = (ranks >> (4u * turn)) & 0xfu;
        items[padded(count_of(starts, (own[turn] >> shift) % 8u) + rank)] = own[turn];
    }
    workgroupBarrier();
}

@compute @workgroup_size(DIGITS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local_index: u32,
) {
    let tile = group_index(group, groups);
    let tiles = tile_count(sort.count);
    if tile >= tiles {
        return;
    }
    let lane = scan_lane(local_index);
    let first = tile * SORT_TILE;
    let length = min(SORT_TILE, sort.count - first);

    // Lane d computes the output offset of digit d. The scan has turned the counts into offsets, so
    // this tile's count is the next tile's offset minus its own.
    let own_count = count_place(lane, tile, sort.count);
    let in_earlier_tiles = counts[own_count];
    let in_tile = counts[own_count + 1u] - in_earlier_tiles;
    let in_all_tiles = counts[count_place(lane, tiles, sort.count)];
    let lower_digits = scan(lane, vec4(in_all_tiles, in_tile, 0u, 0u)).before;
    offsets[lane] = lower_digits.x + in_earlier_tiles - lower_digits.y;

    for (var place = lane; place < SORT_TILE; place += DIGITS) {
        // Items past the end take the highest digit, and so stay last.
        var digit = DIGITS - 1u;
        if place < length {
            digit = digit_of(entry_at(first + place), sort.shift);
        }
        items[padded(place)] = (digit << INDEX_BITS) | place;
    }
    workgroupBarrier();
    for (var shift = INDEX_BITS; shift < INDEX_BITS + 8u; shift += ROUND_BITS) {
        sort_items(lane, shift);
    }
    for (var place = lane; place < length; place += DIGITS) {
        let item = items[padded(place)];
        sorted[offsets[item >> INDEX_BITS] + place] = entry_at(first + item % SORT_TILE);
    }
}
