// Ranges, first step: a workgroup adds up the counts of one span of buckets.

var<workgroup> total: atomic<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        atomicStore(&total, 0u);
    }
    workgroupBarrier();
    let span = span_of(group.x);
    var sum = vec4(0u);
    for (var at = span.x + lane; at < span.y; at += WORKGROUP) {
        sum += ranges[at];
    }
    atomicAdd(&total, dot(sum, vec4(1u)));
    workgroupBarrier();
    if lane == 0u {
        totals[group.x] = atomicLoad(&total);
    }
}
