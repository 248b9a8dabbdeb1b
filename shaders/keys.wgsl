// Keys: gives each body its cell, and counts it into that cell's bucket. The count before it is its
// turn in the bucket. That is left to chance, and decides only the order of the pairs.

@group(0) @binding(3) var<storage> census: array<u32>;
@group(0) @binding(4) var<storage> bins: array<u32>;
@group(0) @binding(5) var<uniform> plan: Plan;
@group(0) @binding(6) var<storage, read_write> counts: array<atomic<u32>>;
// Per body: the packed cell, the class or SKIPPED, and the turn.
@group(0) @binding(7) var<storage, read_write> places: array<vec4u>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let body = group_index(group, groups) * WORKGROUP + lane;
    if body >= source.count {
        return;
    }
    let bin = bins[body];
    var place = vec4(SKIPPED);
    if bin != SKIPPED {
        let size_class = census[bin * BIN_WORDS + BIN_CLASS];
        let grid = plan.classes[size_class];
        let centre = extent_of(load_body(body).shape, space).centre;
        let cell = wrap_cell(grid, unwrapped_cell(grid, centre), space.period > vec3(0.0));
        place = vec4(pack_cell(cell), size_class, atomicAdd(&counts[bucket_of(grid, cell)], 1u));
    }
    places[body] = place;
}
