// Deliver: writes the status of a pair list, and pads the list if it is to be sorted.

@group(0) @binding(0) var<uniform> delivery: Delivery;
@group(0) @binding(1) var<storage, read_write> tally: Tally;
@group(0) @binding(2) var<storage, read_write> status: Status;
@group(0) @binding(3) var<storage, read_write> pairs: array<vec2u>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let place = group_index(group, groups) * WORKGROUP + lane;
    let summary = status_of(atomicLoad(&tally.flags), atomicLoad(&tally.certain), delivery);
    if place == 0u {
        status = summary;
    }
    if delivery.is_sorted != 0u && place >= summary.count && place < delivery.capacity {
        pairs[place] = vec2(~0u);
    }
}
