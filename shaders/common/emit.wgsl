// Output. Pairs gather in workgroup memory, and a workgroup claims room for them with one atomic.

const STAGED_PAIRS = 1024u;
const MAX_FOUND = 0x80000000u;

@group(0) @binding(9) var<storage, read_write> tally: Tally;
@group(0) @binding(10) var<storage, read_write> pairs: array<vec2u>;

var<workgroup> staged: array<vec2u, STAGED_PAIRS>;
var<workgroup> staged_count: atomic<u32>;
var<workgroup> certain_count: atomic<u32>;
var<workgroup> close_count: atomic<u32>;
var<workgroup> claimed: u32;

var<private> own_certain: u32;
var<private> own_close: u32;
var<private> own_stored: u32;
var<private> is_full: bool;

fn begin_output(lane: u32) {
    if lane == 0u {
        atomicStore(&staged_count, 0u);
        atomicStore(&certain_count, 0u);
        atomicStore(&close_count, 0u);
    }
    workgroupBarrier();
}

// The flag outlives any wrapping of the counter.
fn flag_if_past(before: u32, added: u32, limit: u32, flag: u32) {
    if added > limit || before > limit - added {
        atomicOr(&tally.flags, flag);
    }
}

fn claim(count: u32) -> u32 {
    let place = atomicAdd(&tally.found, count);
    flag_if_past(place, count, MAX_FOUND, SATURATED);
    return place;
}

// Once the output is full, pairs are only counted.
fn count_only(certain: u32, close: u32) {
    own_certain += certain;
    own_close += close;
}

fn emit(pair: vec2u, is_close: bool) {
    count_only(u32(!is_close), u32(is_close));
    if is_full {
        return;
    }
    own_stored++;
    let marked = vec2(pair.x | select(0u, job.close_mark, is_close), pair.y);
    let turn = atomicAdd(&staged_count, 1u);
    if turn < STAGED_PAIRS {
        staged[turn] = marked;
        return;
    }
    let place = claim(1u);
    is_full = place >= job.capacity;
    if !is_full {
        pairs[place] = marked;
    }
}

// Old lavapipe ends every loop early after 65,535 turns in all. Then this one stops short too.
fn check_loops_ran() {
    var turns = 0u;
    while turns < job.two {
        turns++;
    }
    if turns != job.two {
        atomicOr(&tally.flags, CUT_SHORT);
    }
}

fn end_output(lane: u32, lanes: u32) {
    if own_certain + own_close > own_stored {
        claim(own_certain + own_close - own_stored);
    }
    atomicAdd(&certain_count, own_certain);
    if own_close > 0u {
        atomicAdd(&close_count, own_close);
    }
    workgroupBarrier();
    let count = min(atomicLoad(&staged_count), STAGED_PAIRS);
    if lane == 0u && count > 0u {
        claimed = claim(count);
        let certain = atomicLoad(&certain_count);
        let close = atomicLoad(&close_count);
        flag_if_past(atomicAdd(&tally.certain, certain), certain, job.max_certain, TOO_MANY);
        if close > 0u {
            flag_if_past(atomicAdd(&tally.close, close), close, job.max_close, SATURATED);
        }
    }
    workgroupBarrier();
    for (var turn = lane; turn < count; turn += lanes) {
        if claimed + turn < job.capacity {
            pairs[claimed + turn] = staged[turn];
        }
    }
    check_loops_ran();
}
