// Draws instances of one model, a cube or a mesh, each scaled, rotated and moved. Faces are flat
// shaded.

struct Corner {
    @builtin(position) position: vec4f,
    // The position relative to the instance's centre, so that its screen derivatives stay precise.
    @location(0) offset: vec3f,
    // The position in the model's own frame. Its w is 1 on a cube, whose edges are darkened.
    @location(1) local: vec4f,
    @location(2) @interpolate(flat, either) centre: vec3f,
    @location(3) @interpolate(flat, either) colour: vec3f,
}

@vertex
fn vertex(
    @location(0) local: vec4f,
    @location(1) first: vec3f,
    @location(2) second: vec3f,
    @location(3) third: vec3f,
    @location(4) centre: vec3f,
    @location(5) colour: vec4f,
) -> Corner {
    let offset = mat3x3(first, second, third) * local.xyz;
    return Corner(project(centre + offset), offset, local, centre, colour.rgb);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    // The normal comes from screen derivatives and is flipped towards the eye, so winding does not
    // matter.
    let across = cross(dpdx(corner.offset) / lens.pixel, dpdy(corner.offset) / lens.pixel);
    let point = corner.centre + corner.offset;
    let facing = select(across, -across, dot(across, towards_eye(point)) < 0.0);
    let normal = facing / max(length(facing), 1e-20);
    // The distance, in samples, to each pair of the cube's faces. The face being drawn is left out,
    // so the least distance is that to the nearest edge.
    let slope = fwidth(corner.local.xyz);
    let inset = select((1.0 - abs(corner.local.xyz)) / max(slope, vec3(1e-6)), vec3(9.0), slope < vec3(1e-5));
    let rim = corner.local.w * (1.0 - smoothstep(0.5, 2.0, min(inset.x, min(inset.y, inset.z))));
    let lit = lighting(normal) * (1.0 - 0.35 * rim);
    return vec4(corner.colour * lit * depth_fade(point), 1.0);
}
