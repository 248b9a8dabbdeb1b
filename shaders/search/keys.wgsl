// Keys: gives each body its cell, and the bucket of that cell as its sort key. A workgroup takes
// one tile of the sort, and also counts the digits for the sort's first pass.

@group(0) @binding(3) var<storage> census: array<u32>;
// Per body, its bin on entry and its key on return.
@group(0) @binding(4) var<storage, read_write> keys: array<u32>;
@group(0) @binding(5) var<storage, read_write> plan: Plan;
// Only the second half is written here: the row of each body whose class is hashed.
@group(0) @binding(6) var<storage, read_write> entries: array<vec2u>;
@group(0) @binding(7) var<storage, read_write> counts: array<u32>;

// Per class, the classes that it searches.
var<workgroup> searched: array<atomic<u32>, MAX_CLASSES>;

// For every two classes, decides which searches the other: the one for which it is cheaper. Only
// one thread compares the costs. Two comparisons might round differently, and then both classes
// would search, or neither.
fn assign_searches(own: u32, classes: u32) {
    for (var other = own; other < classes; other++) {
        if search_cost(grids[own], grids[other]) <= search_cost(grids[other], grids[own]) {
            atomicOr(&searched[own], 1u << other);
        } else {
            atomicOr(&searched[other], 1u << own);
        }
    }
}

fn publish_plan(lane: u32, sum: GridTotals) {
    if lane < MAX_CLASSES {
        atomicStore(&searched[lane], 0u);
    }
    workgroupBarrier();
    assign_searches(lane, sum.classes);
    workgroupBarrier();
    if lane < MAX_CLASSES {
        var grid = grids[lane];
        grid.searched = atomicLoad(&searched[lane]);
        plan.classes[lane] = grid;
    }
    if lane == 0u {
        let has_corners = u32(source.high != ABSENT);
        plan.class_count = sum.classes;
        plan.buckets = sum.buckets;
        plan.count = sum.bodies;
        plan.slots = slot_count(source);
        plan.stride = 1u + has_corners;
        plan.has_corners = has_corners;
        plan.has_filters = u32(source.groups != ABSENT);
        plan.has_worlds = u32(source.world != ABSENT);
        plan.has_exclusions = u32(source.exclusions != ABSENT);
    }
}

fn key_of(body: u32, bin: u32) -> u32 {
    let grid = grids[census[bin * BIN_WORDS + BIN_CLASS]];
    var cell = unwrapped_cell(grid, extent_of_body(load_body(body)).centre);
    if longest(space.period) > 0.0 {
        cell = wrap_cell(grid, cell, space.period > vec3(0.0));
    }
    cell = min(cell, grid.cells - 1u);
    if grid.row_starts != 0u {
        entries[slot_count(source) + body] = cell.yz;
    }
    return row_bucket(grid, cell.yz, world_of(body)) + cell.x;
}

@compute @workgroup_size(DIGITS)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let tile = group_index(group, groups);
    let slots = slot_count(source);
    if tile >= tile_count(slots) {
        return;
    }
    atomicStore(&histogram[lane], 0u);
    let sum = lay_out_grids(lane);
    if tile == 0u {
        publish_plan(lane, sum);
    }
    let end = min((tile + 1u) * SORT_TILE, slots);
    for (var body = tile * SORT_TILE + lane; body < end; body += DIGITS) {
        let bin = keys[body];
        var key = sum.buckets;
        if bin != SKIPPED {
            key = key_of(body, bin);
        }
        keys[body] = key;
        atomicAdd(&histogram[key % DIGITS], 1u);
    }
    workgroupBarrier();
    counts[count_place(lane, tile, slots)] = atomicLoad(&histogram[lane]);
}
