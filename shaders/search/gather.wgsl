// Gather: copies the bodies into cell order, so that a search reads contiguous memory. It also
// fills the ranges table, which gives for each bucket the first slot whose key is not below it.
//
// Each slot's thread fills the buckets between the previous slot's key and its own. That gap can be
// huge, so the table is divided into blocks of RANGE_BLOCK buckets, and the thread fills only the
// blocks at the gap's two ends. A block that holds no key is filled by another thread, which finds
// the slot by binary search.

const RANGE_BLOCK = 32u;

@group(0) @binding(3) var<storage> entries: array<vec2u>;
@group(0) @binding(4) var<uniform> plan: Plan;
@group(0) @binding(5) var<storage, read_write> ranges: array<u32>;
// The searches read this as `vec4u`. It is written as `vec2u` because two slots' labels may share one
// `vec4u`, and different threads write them.
@group(0) @binding(6) var<storage, read_write> shapes: array<vec2u>;

fn copy_body(slot: u32) {
    let body = entries[slot].y;
    let bits = load_body(body).bits;
    let at = 2u * slot * plan.stride;
    shapes[at] = bits.low.xy;
    shapes[at + 1u] = vec2(bits.low.z, bits.radius);
    if plan.has_corners != 0u {
        shapes[at + 2u] = bits.high.xy;
        shapes[at + 3u] = vec2(bits.high.z, 0u);
    }
    let places = label_places(plan.count, plan.stride, plan.has_exclusions, plan.has_filters);
    if plan.has_exclusions != 0u {
        // A body with fewer than four ids repeats its last.
        let words = source.exclusions + min(vec4(0u, 1u, 2u, 3u), vec4(source.exclusion_count - 1u));
        shapes[places.exclusions + 2u * slot] = vec2(word_of(body, words.x), word_of(body, words.y));
        shapes[places.exclusions + 2u * slot + 1u] = vec2(word_of(body, words.z), word_of(body, words.w));
    }
    if plan.has_filters != 0u {
        shapes[places.filters + slot] = vec2(word_of(body, source.groups), word_of(body, source.groups + 1u));
    }
    if plan.has_worlds != 0u {
        shapes[places.worlds + slot] = vec2(world_of(body), 0u);
    }
}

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
    if index < plan.count {
        copy_body(index);
    }
    if index <= plan.count {
        fill_gap_before(index);
    }
    if index < plan.buckets / RANGE_BLOCK {
        fill_if_empty(index * RANGE_BLOCK);
    }
}
