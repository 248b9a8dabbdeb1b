// Sort, first step: a workgroup counts the digits of one tile.

@group(0) @binding(0) var<uniform> shift: u32;
@group(0) @binding(1) var<storage> entries: array<vec2u>;
// A row per digit: a count per tile, then their total.
@group(0) @binding(2) var<storage, read_write> counts: array<u32>;

var<workgroup> histogram: array<atomic<u32>, DIGITS>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = group_index(group, groups);
    let tiles = tile_count(arrayLength(&entries));
    if tile >= tiles {
        return;
    }
    for (var digit = lane; digit < DIGITS; digit += WORKGROUP) {
        atomicStore(&histogram[digit], 0u);
    }
    workgroupBarrier();
    let end = min((tile + 1u) * SORT_TILE, arrayLength(&entries));
    for (var index = tile * SORT_TILE + lane; index < end; index += WORKGROUP) {
        atomicAdd(&histogram[digit_of(entries[index], shift)], 1u);
    }
    workgroupBarrier();
    for (var digit = lane; digit < DIGITS; digit += WORKGROUP) {
        counts[digit * (tiles + 1u) + tile] = atomicLoad(&histogram[digit]);
    }
}
