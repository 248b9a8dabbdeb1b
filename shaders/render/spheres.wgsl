// Draws spheres as impostors: a square that faces the eye, with a ray traced through each of its
// pixels.

struct Corner {
    @builtin(position) position: vec4f,
    // The position on the square relative to the sphere's centre, in radii.
    @location(0) offset: vec3f,
    @location(1) @interpolate(flat, either) ball: vec4f,
    @location(2) @interpolate(flat, either) colour: vec3f,
}

struct Pixel { @location(0) colour: vec4f, @builtin(frag_depth) depth: f32 }

@vertex
fn vertex(@builtin(vertex_index) index: u32, @location(0) ball: vec4f, @location(1) colour: vec4f) -> Corner {
    // A body smaller than a pixel is enlarged, so that it cannot fall between the samples.
    let radius = max(ball.w, 0.75 * lens.pixel * project(ball.xyz).w);
    let out = towards_eye(ball.xyz);
    let right = normalize(vec3(out.z, 0.0, -out.x));
    let side = vec2f(vec2(index & 1u, index >> 1u)) * 2.0 - 1.0;
    let offset = out + right * side.x + cross(out, right) * side.y;
    let position = select(project(ball.xyz + offset * radius), vec4(0.0, 0.0, -1.0, 1.0), colour.a == 0.0);
    return Corner(position, offset, vec4(ball.xyz, radius), colour.rgb);
}

@fragment
fn fragment(corner: Corner) -> Pixel {
    let out = towards_eye(corner.ball.xyz + corner.offset * corner.ball.w);
    let across = corner.offset - out * dot(corner.offset, out);
    let facing = 1.0 - dot(across, across);
    if facing < 0.0 {
        discard;
    }
    let normal = across + out * sqrt(facing);
    let point = corner.ball.xyz + normal * corner.ball.w;
    let lit = lighting(normal) * (0.7 + 0.3 * sqrt(facing));
    let specular = 0.25 * pow(max(dot(normal, normalize(LIGHT + out)), 1e-6), 40.0);
    let clip = project(point);
    return Pixel(vec4((corner.colour * lit + specular) * depth_fade(point), 1.0), clip.z / clip.w);
}
