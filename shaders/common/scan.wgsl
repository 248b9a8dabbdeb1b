// Exclusive prefix sums across a workgroup of SCAN_LANES threads (lanes), using only workgroup
// memory. Four sums are taken at once, one in each component of a vector. `scan_subgroups.wgsl` has
// the same functions for adapters with subgroups.

const LANES_PER_SEGMENT = 16u;
const SEGMENTS = SCAN_LANES / LANES_PER_SEGMENT;

struct Scan {
    // The sum over the earlier lanes.
    before: vec4u,
    total: vec4u,
}

var<workgroup> lane_sums: array<vec4u, SCAN_LANES>;
var<workgroup> segment_sums: array<vec4u, SEGMENTS>;

// The thread's place in the order of the sums. Call it once, from every thread.
fn scan_lane(local_index: u32) -> u32 {
    return local_index;
}

// Sums `value` over the earlier lanes, and over all lanes. Call it from every lane, with a barrier
// between one call and the next, because each call overwrites the same workgroup memory.
fn scan(lane: u32, value: vec4u) -> Scan {
    lane_sums[lane] = value;
    workgroupBarrier();
    if lane < SEGMENTS {
        var sum = vec4(0u);
        for (var step = 0u; step < LANES_PER_SEGMENT; step++) {
            let place = lane * LANES_PER_SEGMENT + step;
            let next = sum + lane_sums[place];
            lane_sums[place] = sum;
            sum = next;
        }
        segment_sums[lane] = sum;
    }
    workgroupBarrier();
    var result = Scan(lane_sums[lane], vec4(0u));
    for (var segment = 0u; segment < SEGMENTS; segment++) {
        let sum = segment_sums[segment];
        result.before += select(vec4(0u), sum, segment < lane / LANES_PER_SEGMENT);
        result.total += sum;
    }
    return result;
}
