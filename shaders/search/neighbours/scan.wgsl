// Neighbours, third step: a workgroup turns one tile's degrees into the ends of their lists. It also
// writes that tile of the cell order, and the first one writes the status.

struct NeighbourStatus {
    status: Status,
    bodies: u32,
}

@group(0) @binding(2) var<storage> tile_sums: array<u32>;
@group(0) @binding(3) var<storage, read_write> tally: Tally;
@group(0) @binding(4) var<uniform> plan: Plan;
@group(0) @binding(5) var<storage> entries: array<vec2u>;
@group(0) @binding(6) var<storage, read_write> order: array<u32>;
@group(0) @binding(7) var<storage, read_write> result: NeighbourStatus;

fn write_status() {
    var status = pair_status(atomicLoad(&tally.flags), atomicLoad(&tally.certain));
    status.workgroups = workgroups_for(plan.count, listing.workgroup_size);
    status.count *= listing.links_per_pair;
    status.needed = min(status.needed, 0x7fffffffu) * listing.links_per_pair;
    result = NeighbourStatus(status, plan.count);
}

@compute @workgroup_size(SCAN_LANES)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) local_index: u32,
) {
    let tile = group_index(group, groups);
    if tile >= arrayLength(&tile_sums) {
        return;
    }
    let lane = scan_lane(local_index);
    var in_earlier_tiles = 0u;
    for (var earlier = lane; earlier < tile; earlier += SCAN_LANES) {
        in_earlier_tiles += tile_sums[earlier];
    }
    let first = tile * DEGREE_TILE + lane * DEGREES_PER_LANE;
    let end = min(first + DEGREES_PER_LANE, listing.bodies + 1u);
    var own = 0u;
    for (var body = first; body < end; body++) {
        own += atomicLoad(&offsets[body]);
    }
    workgroupBarrier();
    let sums = scan(lane, vec4(own, in_earlier_tiles, 0u, 0u));
    var sum = sums.total.y + sums.before.x;
    for (var body = first; body < end; body++) {
        sum += atomicLoad(&offsets[body]);
        atomicStore(&offsets[body], sum);
    }

    let last_slot = min((tile + 1u) * DEGREE_TILE, listing.bodies);
    for (var slot = tile * DEGREE_TILE + lane; slot < last_slot; slot += SCAN_LANES) {
        order[slot] = entries[slot].y;
    }
    if tile == 0u && lane == 0u {
        write_status();
    }
}
