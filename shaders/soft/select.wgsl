// Between submissions: copies out the grains that may reach into an inlet or an outlet. The host decides
// which really do, so this errs on the side of too many. Lengths are in quanta.

struct Region {
    // The centre of a box.
    centre: Wide,
    // Half of the box's sides, or the normal of a plane.
    vector: vec3f,
    is_plane: u32,
    // Of a plane above the origin.
    @size(16) height: f32,
}

// Relative to a distance, far more than its rounding.
const SLACK = 1e-5f;

@group(0) @binding(2) var<storage> bodies: array<Body>;
@group(0) @binding(3) var<storage> regions: array<Region>;
@group(0) @binding(4) var<storage, read_write> selected: array<Body>;

fn may_reach(place: Wide, region: Region) -> bool {
    let rough = to_float(place);
    if region.is_plane != 0u {
        let slack = SLACK * (dot(abs(rough.xyz), vec3(1.0)) + abs(region.height));
        return dot(rough.xyz, region.vector) + rough.w + slack >= region.height;
    }
    let offset = abs(to_float(nearest(subtract(place, region.centre))).xyz);
    return all(offset * (1.0 - SLACK) <= region.vector + 1.01 * rough.w);
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= setup.count {
        return;
    }
    for (var region = 0u; region < arrayLength(&regions); region++) {
        if may_reach(bodies[slot].place, regions[region]) {
            selected[atomicAdd(&board.control.selected, 1u)] = bodies[slot];
            return;
        }
    }
    check_loops();
}
