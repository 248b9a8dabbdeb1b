// Rebuild, first kernel: saves each contact's history under its owner's id, and empties the grid.

const SCAN_LANES = WORKGROUP;

@group(0) @binding(2) var<storage> bodies: array<Body>;
@group(0) @binding(3) var<storage, read_write> slot_data: array<SlotData>;
@group(0) @binding(4) var<storage> partners: array<u32>;
@group(0) @binding(5) var<storage> histories: array<u32>;
@group(0) @binding(6) var<storage, read_write> id_data: array<IdData>;
// Each record is the partner's id and then the history.
@group(0) @binding(7) var<storage, read_write> stash: array<u32>;
@group(0) @binding(8) var<storage, read_write> buckets: array<vec2u>;

var<workgroup> share: u32;

// The partner's id, or NONE if the entry has no history or the partner owns it.
fn stashed_partner(body: Body, entry: u32) -> u32 {
    let partner = partners[entry] ^ TOUCHING;
    if partner >= TOUCHING {
        return NONE;
    }
    if partner >= setup.count {
        return partner;
    }
    let other = bodies[partner];
    return select(NONE, id_of(other.tag), owns_history(body, other));
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if !is_rebuilding(thread.lane, FULL_STASH) {
        return;
    }
    for (var bucket = slot; slot < setup.count && bucket < setup.buckets; bucket += setup.count) {
        buckets[bucket] = vec2(0u);
    }
    let is_saving = slot < setup.count && board.control.is_stashed == 0u;
    var body = Body();
    var first = 0u;
    var end = 0u;
    if is_saving {
        body = bodies[slot];
        first = atomicLoad(&slot_data[slot].first);
        end = first + atomicLoad(&slot_data[slot].count);
    }
    var count = 0u;
    for (var entry = first; entry < end; entry++) {
        count += u32(stashed_partner(body, entry) != NONE);
    }
    // A workgroup claims its share with one atomic.
    let before = scan(thread.lane, vec4(count, 0u, 0u, 0u)).before.x;
    if thread.lane == WORKGROUP - 1u {
        share = atomicAdd(&board.control.stashed, before + count);
    }
    workgroupBarrier();
    if !is_saving {
        return;
    }
    let start = share + before;
    id_data[id_of(body.tag)].velocity_low = slot_data[slot].velocity_low;
    id_data[id_of(body.tag)].first = start;
    id_data[id_of(body.tag)].count = count;
    if start + count > setup.stash_room {
        atomicOr(&board.control.stop, FULL_STASH);
        return;
    }
    var to = start * (1u + setup.width);
    for (var entry = first; entry < end; entry++) {
        let partner = stashed_partner(body, entry);
        if partner != NONE {
            stash[to] = partner;
            copy_history(to + 1u, entry * setup.width);
            to += 1u + setup.width;
        }
    }
    check_loops();
}

// The three words that every history has are copied outside the loop, since some drivers limit a
// thread's loop iterations.
fn copy_history(to: u32, word: u32) {
    stash[to] = histories[word];
    stash[to + 1u] = histories[word + 1u];
    stash[to + 2u] = histories[word + 2u];
    for (var index = 3u; index < setup.width; index++) {
        stash[to + index] = histories[word + index];
    }
}
