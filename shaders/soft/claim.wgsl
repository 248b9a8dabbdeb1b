// Rebuild: gives each bucket, or each list, the room that it counted. A workgroup claims its share
// with one atomic. `first` is left at the end of the room, and filling brings it to the start.

override LISTS: bool;

const SCAN_LANES = WORKGROUP;

// The buckets, or the grains' `SlotData`. Both begin with `first` and `count`.
@group(0) @binding(2) var<storage, read_write> runs: array<vec2u>;

var<workgroup> start: u32;

fn claim(total: u32) -> u32 {
    if !LISTS {
        return atomicAdd(&board.control.binned, total);
    }
    let first = atomicAdd(&board.control.listed, total);
    if total > setup.list_room || first > setup.list_room - total {
        atomicOr(&board.control.stop, FULL_LISTS);
    }
    return first;
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    if !is_rebuilding(thread.lane, FULL_LISTS) {
        return;
    }
    let is_real = index_of(thread) < select(setup.buckets, setup.count, LISTS);
    let run = index_of(thread) * select(1u, 4u, LISTS);
    var count = 0u;
    if is_real {
        count = runs[run].y;
    }
    let end = scan(thread.lane, vec4(count, 0u, 0u, 0u)).before.x + count;
    if thread.lane == WORKGROUP - 1u {
        start = claim(end);
    }
    workgroupBarrier();
    if is_real {
        runs[run].x = start + end;
    }
}
