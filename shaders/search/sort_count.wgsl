// Sort, first step: a workgroup counts the digits of one tile.

@group(0) @binding(0) var<uniform> sort: SortPass;
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;
@group(0) @binding(2) var<storage> entries: array<vec2u>;

@compute @workgroup_size(DIGITS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = group_index(group, groups);
    if tile >= tile_count(sort.count) {
        return;
    }
    atomicStore(&histogram[lane], 0u);
    workgroupBarrier();
    let end = min((tile + 1u) * SORT_TILE, sort.count);
    for (var index = tile * SORT_TILE + lane; index < end; index += DIGITS) {
        atomicAdd(&histogram[digit_of(entries[index], sort.shift)], 1u);
    }
    workgroupBarrier();
    counts[count_place(lane, tile, sort.count)] = atomicLoad(&histogram[lane]);
}
