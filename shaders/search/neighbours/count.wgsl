// Neighbours, first step: a thread per link adds one to its body's degree. If the lists are to be
// sorted, it also prepares `pairs` for the sort. After the pairs (i, j) it writes the links (j, i),
// if there are any, and then padding that sorts last.

@group(0) @binding(2) var<storage, read_write> tally: Tally;
@group(0) @binding(3) var<storage, read_write> pairs: array<vec2u>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let number = group_index(group, groups) * WORKGROUP + lane;
    let count = pair_status(atomicLoad(&tally.flags), atomicLoad(&tally.certain)).count;
    var link = vec2(~0u);
    if number < count * listing.links_per_pair {
        let pair = pairs[select(number, number - count, number >= count)];
        link = select(pair, pair.yx, number >= count);
        atomicAdd(&offsets[link.x], 1u);
    }
    if listing.is_sorted != 0u && number >= count && number < listing.capacity * listing.links_per_pair {
        pairs[number] = link;
    }
}
