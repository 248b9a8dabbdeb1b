// Culls a neighbour list for one window of the impulse solver: a thread per pair keeps it if the two
// swept spheres may touch. It is the twin of `may_meet` in `dynamics/impulse/swept.rs`.
//
// The host has padded each radius by far more than this test can round, so no order of operations
// and no flush to zero can lose a pair that meets.

// A radius whose bits are at least this marks a trace whose other fields may not be finite. Its
// pairs are always kept.
const UNBOUNDED_RADIUS = 0x7f000000u;
// Motions whose square is below this are far shorter than the least padding.
const LEAST_SQUARED_MOTION = 1e-30;

struct Periods {
    // The step to the next image along each axis, or zero if there is none.
    edge_x: vec3f,
    inverse_x: f32,
    edge_y: vec3f,
    inverse_y: f32,
    edge_z: vec3f,
    inverse_z: f32,
    // A third of the square of the shortest period.
    one_image_limit: f32,
}

// The part of the list that one dispatch takes.
struct PairRange {
    first: u32,
    end: u32,
}

// A swept sphere: where it starts, its radius, and how far it moves. The floats are stored as bits,
// because WGSL leaves the result undefined if an infinity is read as a float.
struct Trace {
    position: vec3u,
    radius: u32,
    displacement: vec3u,
}

@group(0) @binding(0) var<uniform> periods: Periods;
@group(0) @binding(1) var<uniform> pair_range: PairRange;
@group(0) @binding(2) var<storage> traces: array<Trace>;
@group(0) @binding(3) var<storage> pairs: array<vec2u>;
// How many pairs passed the test, including those for which `kept` has no room.
@group(0) @binding(4) var<storage, read_write> kept_count: atomic<u32>;
@group(0) @binding(5) var<storage, read_write> kept: array<vec2u>;

var<workgroup> kept_in_group: atomic<u32>;
var<workgroup> group_start: u32;

fn nearest_image(direct: vec3f) -> vec3f {
    // A tilted edge also shifts the lower axes, so z goes first.
    var offset = direct - periods.edge_z * round(direct.z * periods.inverse_z);
    offset -= periods.edge_y * round(offset.y * periods.inverse_y);
    return offset - periods.edge_x * round(offset.x * periods.inverse_x);
}

fn may_meet(a: Trace, b: Trace) -> bool {
    if max(a.radius, b.radius) >= UNBOUNDED_RADIUS {
        return true;
    }
    let reach = bitcast<f32>(a.radius) + bitcast<f32>(b.radius);
    let motion = bitcast<vec3f>(b.displacement) - bitcast<vec3f>(a.displacement);
    let offset = nearest_image(bitcast<vec3f>(b.position) - bitcast<vec3f>(a.position));

    let motion_squared = dot(motion, motion);
    let approach = min(max(-dot(offset, motion), 0.0), motion_squared);
    let closest = offset + motion * (approach / max(motion_squared, LEAST_SQUARED_MOTION));
    let is_clear = dot(closest, closest) > reach * reach;
    // To touch another image, the offset, the motion and the reach must add up to a period. The
    // square of a sum of three is at most three times the sum of their squares.
    let squares = dot(offset, offset) + motion_squared + reach * reach;
    return !(is_clear && squares < periods.one_image_limit);
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane == 0u {
        atomicStore(&kept_in_group, 0u);
    }
    workgroupBarrier();
    let number = pair_range.first + group_index(group, groups) * WORKGROUP + lane;
    var pair = vec2(0u);
    var place = WORKGROUP;
    if number < pair_range.end {
        pair = pairs[number];
        if may_meet(traces[pair.x], traces[pair.y]) {
            place = atomicAdd(&kept_in_group, 1u);
        }
    }
    workgroupBarrier();
    if lane == 0u {
        group_start = atomicAdd(&kept_count, atomicLoad(&kept_in_group));
    }
    workgroupBarrier();
    if place < WORKGROUP && group_start + place < arrayLength(&kept) {
        kept[group_start + place] = pair;
    }
}
