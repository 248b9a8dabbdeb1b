// Ranges, second step: a workgroup turns each count in its span into that bucket's first slot.

const_assert CHUNK_VECTORS == 4u * WORKGROUP;

// The bodies before the chunk in hand.
var<workgroup> carry: atomic<u32>;

// Writes the first slots of four buckets, and returns the slot after them.
fn set_starts(at: u32, counts: vec4u, first: u32) -> u32 {
    let two = counts.x + counts.y;
    ranges[at] = first + vec4(0u, counts.x, two, two + counts.z);
    return first + two + counts.z + counts.w;
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let span = span_of(group.x);
    if span.x == span.y {
        return;
    }
    if lane == 0u {
        atomicStore(&carry, 0u);
    }
    workgroupBarrier();
    var earlier = 0u;
    for (var other = lane; other < group.x; other += WORKGROUP) {
        earlier += totals[other];
    }
    atomicAdd(&carry, earlier);

    for (var chunk = span.x; chunk < span.y; chunk += CHUNK_VECTORS) {
        let at = chunk + 4u * lane;
        let counts = array(ranges[at], ranges[at + 1u], ranges[at + 2u], ranges[at + 3u]);
        var slot = sum_before(lane, dot(counts[0] + counts[1] + counts[2] + counts[3], vec4(1u)));
        slot += atomicLoad(&carry);
        workgroupBarrier();
        slot = set_starts(at, counts[0], slot);
        slot = set_starts(at + 1u, counts[1], slot);
        slot = set_starts(at + 2u, counts[2], slot);
        slot = set_starts(at + 3u, counts[3], slot);
        if lane == WORKGROUP - 1u {
            atomicStore(&carry, slot);
        }
    }
}
