// Turns candidates into pairs in the output buffer.
//
// Searching threads queue ("stage") their candidates in workgroup memory, and all lanes then run
// the full test on the queue together. Testing during the search would leave most lanes idle, since
// few have a candidate at the same moment. One atomic add then reserves output for the whole
// workgroup.

// Whether the pairs will be downloaded. The host then settles the close calls, and keeps each
// submission within a budget of tests. A search that leaves its pairs on the device does neither.
override FOR_HOST: bool;
// Whether the adapter is a software one, which may end loops early.
override SOFTWARE: bool;

const STAGED_CANDIDATES = 896u;
const MAX_FOUND = 0x80000000u;
const CLOSE_MARK = 0x80000000u;
const NO_PAIR = 0xffffffffu;

@group(0) @binding(9) var<storage, read_write> tally: Tally;
@group(0) @binding(10) var<storage, read_write> pairs: array<vec2u>;

// The queue of candidates. Each is the slots of two bodies, until `write_tested` overwrites it with
// the result of `pair_of`.
var<workgroup> staged: array<vec2u, STAGED_CANDIDATES>;
// How many candidates have been offered to the queue, including those for which it had no room.
var<workgroup> staged_count: atomic<u32>;
// How many queued candidates proved to be certain pairs (low 16 bits) and close calls (high 16
// bits).
var<workgroup> kept_counts: atomic<u32>;
// The offsets in the output that are reserved for the workgroup's certain pairs and for its close
// calls. The second counts back from the end of the buffer.
var<workgroup> claimed: vec2u;
var<workgroup> test_count: atomic<u32>;
// Carries a value to every lane. Compilers accept a barrier only under a condition that came from
// `workgroupUniformLoad`, or from the same uniform inputs in every lane.
var<workgroup> broadcast: u32;

// Call it from one lane, before the first barrier.
fn reset_output() {
    atomicStore(&staged_count, 0u);
    atomicStore(&kept_counts, 0u);
    atomicStore(&test_count, 0u);
}

// Queues a candidate. Returns false if the queue is full: the caller must then offer the candidate
// again after a `flush`.
fn stage(own_slot: u32, slot: u32) -> bool {
    let place = atomicAdd(&staged_count, 1u);
    if place < STAGED_CANDIDATES {
        staged[place] = vec2(own_slot, slot);
    }
    return place < STAGED_CANDIDATES;
}

// Raises `flag` if adding `added` to a counter that held `before` took it past `limit`. The flag
// stays set even if the counter later wraps around.
fn flag_if_past(before: u32, added: u32, limit: u32, flag: u32) {
    if added > limit || before > limit - added {
        atomicOr(&tally.flags, flag);
    }
}

fn bodies_in(slots: vec2u) -> vec2u {
    let pair = vec2(own_entries[slots.x].y, entries[slots.y].y);
    let is_swapped = job.direction == BACKWARD || (job.is_within != 0u && pair.y < pair.x);
    return select(pair, pair.yx, is_swapped);
}

// The bodies in two slots, with CLOSE_MARK if f32 cannot decide them. NO_PAIR if they are apart.
fn pair_of(slots: vec2u) -> vec2u {
    let own = load_own_shape(slots.x);
    let other = load_shape(slots.y);
    var verdict = test_shapes(shape_of(own), shape_of(other), space);
    if verdict == CLOSE {
        verdict = decide_by_corners(own, other, space);
    }
    var pair = bodies_in(slots);
    pair.x |= select(0u, CLOSE_MARK, FOR_HOST && verdict == CLOSE && job.separates_close != 0u);
    return select(pair, vec2(NO_PAIR), verdict == APART);
}

fn claim_output(certain: u32, close: u32) {
    var places = vec2(0u);
    if certain != 0u {
        places.x = atomicAdd(&tally.certain, certain);
        let flag = select(TOO_MANY, SATURATED, job.max_certain > MAX_FOUND);
        flag_if_past(places.x, certain, min(job.max_certain, MAX_FOUND), flag);
    }
    if FOR_HOST && close != 0u {
        places.y = atomicAdd(&tally.close, close);
        flag_if_past(places.y, close, job.max_close, SATURATED);
    }
    claimed = places;
    atomicStore(&staged_count, 0u);
}

// How many candidates have been offered since the last flush. Call it from every lane.
fn offered_count(lane: u32) -> u32 {
    workgroupBarrier();
    if lane == 0u {
        broadcast = atomicLoad(&staged_count);
    }
    return workgroupUniformLoad(&broadcast);
}

// Tests the staged candidates and writes the pairs. Call it from every lane.
fn flush(lane: u32, lanes: u32, offered: u32) {
    let count = min(offered, STAGED_CANDIDATES);
    // For f32 spheres in open space, the full test would add nothing to `may_touch` but to tell close
    // calls from certain pairs. A list that stays on the device holds both alike.
    if !FOR_HOST && !BOXES && !PERIODIC {
        write_untested(lane, lanes, count);
    } else {
        write_tested(lane, lanes, count);
    }
    workgroupBarrier();
}

fn write_untested(lane: u32, lanes: u32, count: u32) {
    if lane == 0u {
        claim_output(count, 0u);
    }
    workgroupBarrier();
    // Pairs that do not fit are only counted.
    let room = job.capacity - min(claimed.x, job.capacity);
    for (var place = lane; place < min(count, room); place += lanes) {
        pairs[claimed.x + place] = bodies_in(staged[place]);
    }
}

fn write_tested(lane: u32, lanes: u32, count: u32) {
    var own_counts = 0u;
    for (var place = lane; place < count; place += lanes) {
        let pair = pair_of(staged[place]);
        staged[place] = pair;
        own_counts += select(select(1u, 0x10000u, pair.x >= CLOSE_MARK), 0u, pair.x == NO_PAIR);
    }
    let before = atomicAdd(&kept_counts, own_counts);
    workgroupBarrier();
    if lane == 0u {
        let counts = atomicExchange(&kept_counts, 0u);
        claim_output(counts & 0xffffu, counts >> 16u);
    }
    workgroupBarrier();
    var next = claimed + vec2(before & 0xffffu, before >> 16u);
    for (var place = lane; place < count; place += lanes) {
        let pair = staged[place];
        if pair.x != NO_PAIR {
            let is_close = FOR_HOST && pair.x >= CLOSE_MARK;
            // Pairs that do not fit are only counted.
            let at = select(next.x, job.capacity - 1u - next.y, is_close);
            if at < job.capacity {
                pairs[at] = vec2(pair.x & ~CLOSE_MARK, pair.y);
            }
            next += select(vec2(1u, 0u), vec2(0u, 1u), is_close);
        }
    }
}

// Adds the workgroup's tests to the submission's total, pauses the search if that passes the
// budget, and returns how many were added. Call it from one lane, after a barrier.
fn charge_tests() -> u32 {
    let tests = atomicExchange(&test_count, 0u);
    if FOR_HOST {
        flag_if_past(atomicAdd(&tally.tests, tests), tests, job.max_tests, PAUSED);
    }
    return tests;
}

// Detects a driver that has ended loops early, which would lose pairs. Some versions of lavapipe
// end every loop once a shader has run 65,535 iterations in all. If that has happened, the loop
// below also stops short of its two iterations, and CUT_SHORT is raised.
fn check_loops_ran() {
    if !SOFTWARE {
        return;
    }
    var turns = 0u;
    while turns < job.zero + 2u {
        // The product keeps a compiler from working out the result without the loop.
        turns = turns * (job.zero + 1u) + 1u;
    }
    if turns != 2u {
        atomicOr(&tally.flags, CUT_SHORT);
    }
}
