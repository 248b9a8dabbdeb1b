// Neighbours, last step: a thread per link takes a place in its body's list, from the end down. That
// leaves each offset at the start of its list.

@group(0) @binding(2) var<storage, read_write> tally: Tally;
@group(0) @binding(3) var<storage> pairs: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> indices: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let number = group_index(group, groups) * WORKGROUP + lane;
    let count = pair_status(atomicLoad(&tally.flags), atomicLoad(&tally.certain)).count;
    if number >= count * listing.links_per_pair {
        return;
    }
    // After a sort, `pairs` holds every link in its final order, so link n goes to `indices[n]`.
    let is_sorted = listing.is_sorted != 0u;
    let is_mirrored = number >= count && !is_sorted;
    let pair = pairs[select(number, number - count, is_mirrored)];
    let link = select(pair, pair.yx, is_mirrored);
    let place = atomicSub(&offsets[link.x], 1u) - 1u;
    indices[select(place, number, is_sorted)] = link.y;
}
