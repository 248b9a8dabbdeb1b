// A prefix sum across a workgroup.

var<workgroup> partial_sums: array<u32, 2u * WORKGROUP>;

// The sum of `value` over the lanes before this one. Call it from every lane, with a barrier
// between calls.
fn sum_before(lane: u32, value: u32) -> u32 {
    var sum = value;
    var side = 0u;
    for (var reach = 1u; reach < WORKGROUP; reach *= 2u) {
        partial_sums[side + lane] = sum;
        workgroupBarrier();
        if lane >= reach {
            sum += partial_sums[side + lane - reach];
        }
        side ^= WORKGROUP;
    }
    return sum - value;
}
