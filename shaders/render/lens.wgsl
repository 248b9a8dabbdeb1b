// The projection from view space to the picture.
//
// In view space the camera's target is the origin, x is right, y is up, and z is towards the eye.
// The picture is two units high at the target. The host converts to it in f64, so f32 serves here
// for a scene of any position and size.

struct Lens {
    // The picture's height over its width.
    inverse_aspect: f32,
    // The reciprocal of the eye's distance. It is 0 in 2D, which makes the projection orthographic.
    perspective: f32,
    // The size of one sample in view space.
    pixel: f32,
    // How quickly bodies dim with depth.
    depth_fade_rate: f32,
}

@group(0) @binding(0) var<uniform> lens: Lens;

const NEAR = 0.01;

// Returns clip coordinates. Depth is reversed, so that nearer is greater.
fn project(point: vec3f) -> vec4f {
    let w = 1.0 - point.z * lens.perspective;
    let depth = select(NEAR, clamp(0.5 + 1e-3 * point.z, 0.0, 1.0), lens.perspective == 0.0);
    return vec4(point.x * lens.inverse_aspect, point.y, depth, w);
}
