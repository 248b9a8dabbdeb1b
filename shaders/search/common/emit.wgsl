// From candidates to the output. Candidates are staged in workgroup memory, and then given the full
// test by all lanes together, where in the search only a few lanes at a time would have one. The
// workgroup claims room for the pairs among them with one atomic.

// Whether the host takes the pairs. It then settles the close calls, and keeps each submission within
// a budget. A search that leaves its pairs on the device needs neither.
override FOR_HOST: bool;
// Whether the adapter is a software one, which may end loops early.
override SOFTWARE: bool;

const STAGED_CANDIDATES = 896u;
const MAX_FOUND = 0x80000000u;
const CLOSE_MARK = 0x80000000u;
const NO_PAIR = 0xffffffffu;

@group(0) @binding(9) var<storage, read_write> tally: Tally;
@group(0) @binding(10) var<storage, read_write> pairs: array<vec2u>;

// Two slots each, until `flush` replaces them with two bodies.
var<workgroup> staged: array<vec2u, STAGED_CANDIDATES>;
// It also counts the candidates that were turned away.
var<workgroup> staged_count: atomic<u32>;
// The certain pairs among them in the low 16 bits, and the close calls in the high.
var<workgroup> kept_counts: atomic<u32>;
// Where the workgroup's certain pairs and its close calls start.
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

// False if there is no room.
fn stage(own_slot: u32, slot: u32) -> bool {
    let place = atomicAdd(&staged_count, 1u);
    if place < STAGED_CANDIDATES {
        staged[place] = vec2(own_slot, slot);
    }
    return place < STAGED_CANDIDATES;
}

// The flag outlives any wrapping of the counter.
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
    // For exact spheres in open space, the full test could only tell close calls from certain pairs.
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

// Charges the workgroup's tests to the submission, and returns them. Call it from one lane, after a
// barrier.
fn charge_tests() -> u32 {
    let tests = atomicExchange(&test_count, 0u);
    if FOR_HOST {
        flag_if_past(atomicAdd(&tally.tests, tests), tests, job.max_tests, PAUSED);
    }
    return tests;
}

// Old lavapipe ends every loop early after 65,535 turns in all. Then this one stops short too.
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
