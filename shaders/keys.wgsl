// Keys: gives each body its cell, and the bucket of that cell as its sort key.

@group(0) @binding(3) var<storage> census: array<u32>;
@group(0) @binding(4) var<storage, read_write> entries: array<vec2u>;
@group(0) @binding(5) var<uniform> plan: Plan;
// Per body, its packed cell and its class. This is the ranges table, which is free until later.
@group(0) @binding(6) var<storage, read_write> places: array<array<u32, 3>>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let body = group_index(group, groups) * WORKGROUP + lane;
    if body >= arrayLength(&entries) {
        return;
    }
    let bin = entries[body].x;
    var key = plan.buckets;
    if bin != SKIPPED {
        let size_class = census[bin * BIN_WORDS + BIN_CLASS];
        let grid = plan.classes[size_class];
        let centre = extent_of(load_body(body).shape, space).centre;
        let cell = wrap_cell(grid, unwrapped_cell(grid, centre), space.period > vec3(0.0));
        let bits = pack_cell(cell);
        places[body] = array(bits.x, bits.y, size_class);
        key = row_bucket(grid, cell.y, cell.z) + (cell.x >> grid.x_shift);
    }
    entries[body].x = key;
}
