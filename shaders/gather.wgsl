// Gather: copies the bodies into cell order, so that a search reads runs of memory.

@group(0) @binding(3) var<storage> entries: array<vec2u>;
@group(0) @binding(4) var<uniform> plan: Plan;
@group(0) @binding(5) var<storage> places: array<array<u32, 3>>;
// In half vectors, since two slots share a vector of filters.
@group(0) @binding(6) var<storage, read_write> shapes: array<vec2u>;
// Per slot: the packed cell, the class, and the body's index in the input.
@group(0) @binding(7) var<storage, read_write> marks: array<vec4u>;

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    let slot = group_index(group, groups) * WORKGROUP + lane;
    if slot >= plan.count {
        return;
    }
    let body = entries[slot].y;
    let place = places[body];
    marks[slot] = vec4(place[0], place[1], place[2], body);
    let shape = load_body(body).shape;
    let at = 2u * slot * plan.stride;
    shapes[at] = bitcast<vec2u>(shape.low.xy);
    shapes[at + 1u] = bitcast<vec2u>(vec2(shape.low.z, shape.radius));
    if plan.has_corners != 0u {
        shapes[at + 2u] = bitcast<vec2u>(shape.high.xy);
        shapes[at + 3u] = bitcast<vec2u>(vec2(shape.high.z, 0.0));
    }
    if plan.has_filters != 0u {
        let bits = vec2(word_of(body, source.groups), word_of(body, source.groups + 1u));
        shapes[2u * plan.count * plan.stride + slot] = bits;
    }
}
