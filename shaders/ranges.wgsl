// Ranges: for each bucket, the first slot whose key is not below it. A slot fills the gap before
// it, but only within the blocks at the gap's two ends, so its work is bounded. Blocks that hold
// no key find their slot by bisection.

const RANGE_BLOCK = 32u;

@group(0) @binding(0) var<uniform> plan: Plan;
@group(0) @binding(1) var<storage> entries: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> ranges: array<u32>;

fn fill(first: u32, end: u32, slot: u32) {
    for (var bucket = first; bucket < end; bucket++) {
        ranges[bucket] = slot;
    }
}

// One slot past the last stands for the end of the table.
fn key_at(slot: u32) -> u32 {
    if slot < plan.count {
        return entries[slot].x;
    }
    return plan.buckets;
}

fn fill_gap_before(slot: u32) {
    let key = key_at(slot);
    var first = key & ~(RANGE_BLOCK - 1u);
    if slot > 0u {
        let previous = key_at(slot - 1u);
        if previous < first {
            fill(previous + 1u, (previous | (RANGE_BLOCK - 1u)) + 1u, slot);
        }
        first = max(first, previous + 1u);
    }
    fill(first, key + 1u, slot);
}

fn fill_if_empty(first: u32) {
    var low = 0u;
    var high = plan.count;
    while low < high {
        let middle = (low + high) / 2u;
        if entries[middle].x < first {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    if key_at(low) >= first + RANGE_BLOCK {
        fill(first, first + RANGE_BLOCK, low);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let index = group_index(group, groups) * WORKGROUP + lane;
    if index <= plan.count {
        fill_gap_before(index);
    }
    if index < plan.buckets / RANGE_BLOCK {
        fill_if_empty(index * RANGE_BLOCK);
    }
}
