// Neighbours, second step: a workgroup sums the degrees of one tile of bodies.

@group(0) @binding(2) var<storage, read_write> tile_sums: array<u32>;

var<workgroup> tile_sum: atomic<u32>;

@compute @workgroup_size(SCAN_LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = group_index(group, groups);
    if lane == 0u {
        atomicStore(&tile_sum, 0u);
    }
    workgroupBarrier();
    var sum = 0u;
    let end = min((tile + 1u) * DEGREE_TILE, listing.bodies);
    for (var body = tile * DEGREE_TILE + lane; body < end; body += SCAN_LANES) {
        sum += atomicLoad(&offsets[body]);
    }
    atomicAdd(&tile_sum, sum);
    workgroupBarrier();
    if lane == 0u && tile < arrayLength(&tile_sums) {
        tile_sums[tile] = atomicLoad(&tile_sum);
    }
}
