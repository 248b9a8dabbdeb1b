// Deliver: turns a search's tally into a count, a flag and dispatch arguments for other shaders.

const OVERFLOWED = 1u;
const FAILED = 2u;

struct Delivery {
    capacity: u32,
    // Of the shader that will read the pairs.
    workgroup_size: u32,
    // Whether to fill the rest of the list with entries that sort last.
    pads: u32,
}

struct Status {
    workgroups: array<u32, 3>,
    count: u32,
    overflow: u32,
    needed: u32,
}

@group(0) @binding(0) var<uniform> delivery: Delivery;
@group(0) @binding(1) var<storage, read_write> tally: Tally;
@group(0) @binding(2) var<storage, read_write> status: Status;
@group(0) @binding(3) var<storage, read_write> pairs: array<vec2u>;

fn summarise() -> Status {
    let flags = atomicLoad(&tally.flags);
    if (flags & CUT_SHORT) != 0u {
        return Status(array(0u, 1u, 1u), 0u, FAILED, 0u);
    }
    // A search only stops early once the list is full, but its counter may have wrapped by then.
    let needed = max(atomicLoad(&tally.found), select(0u, delivery.capacity + 1u, flags != 0u));
    let count = min(needed, delivery.capacity);
    let groups = (count + delivery.workgroup_size - 1u) / delivery.workgroup_size;
    let rows = max((groups + 65534u) / 65535u, 1u);
    let workgroups = array((groups + rows - 1u) / rows, rows, 1u);
    return Status(workgroups, count, select(0u, OVERFLOWED, needed > count), needed);
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let place = group_index(group, groups) * WORKGROUP + lane;
    let summary = summarise();
    if place == 0u {
        status = summary;
    }
    if delivery.pads != 0u && place >= summary.count && place < delivery.capacity {
        pairs[place] = vec2(~0u);
    }
}
