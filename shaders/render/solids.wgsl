// Draws copies of one model, a cube or a mesh, each stretched, turned and moved. Faces are flat.

struct Corner {
    @builtin(position) position: vec4f,
    // From the centre, so that its slopes keep their digits.
    @location(0) offset: vec3f,
    // In the model. Its w is 1 on a cube, whose edges are darkened.
    @location(1) own: vec4f,
    @location(2) @interpolate(flat, either) centre: vec3f,
    @location(3) @interpolate(flat, either) colour: vec3f,
}

@vertex
fn vertex(
    @location(0) own: vec4f,
    @location(1) first: vec3f,
    @location(2) second: vec3f,
    @location(3) third: vec3f,
    @location(4) centre: vec3f,
    @location(5) colour: vec4f,
) -> Corner {
    let offset = mat3x3(first, second, third) * own.xyz;
    return Corner(project(centre + offset), offset, own, centre, colour.rgb);
}

@fragment
fn fragment(corner: Corner) -> @location(0) vec4f {
    // From the slopes, so it faces the eye whichever way the triangle winds.
    let across = cross(dpdx(corner.offset) / lens.pixel, dpdy(corner.offset) / lens.pixel);
    let point = corner.centre + corner.offset;
    let facing = select(across, -across, dot(across, towards_eye(point)) < 0.0);
    let normal = facing / max(length(facing), 1e-20);
    // In samples from each pair of a cube's faces. The face that is drawn does not count.
    let slope = fwidth(corner.own.xyz);
    let inset = select((1.0 - abs(corner.own.xyz)) / max(slope, vec3(1e-6)), vec3(9.0), slope < vec3(1e-5));
    let rim = corner.own.w * (1.0 - smoothstep(0.5, 2.0, min(inset.x, min(inset.y, inset.z))));
    let lit = daylight(normal) * (1.0 - 0.35 * rim);
    return vec4(corner.colour * lit * clearness(point), 1.0);
}
