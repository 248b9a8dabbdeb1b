// View space: the camera's target is the origin, x is right, y is up, and z is towards the eye.
// The picture is two units high at the target. So no float here knows the scene's place or size.

struct Lens {
    // Height over width.
    squeeze: f32,
    // One over the eye's distance, and 0 in 2D.
    perspective: f32,
    pixel: f32,
    // How quickly bodies dim with depth.
    haze: f32,
}

@group(0) @binding(0) var<uniform> lens: Lens;

const NEAR = 0.01;

// Depth is reversed: nearer is greater.
fn project(point: vec3f) -> vec4f {
    let w = 1.0 - point.z * lens.perspective;
    let depth = select(NEAR, clamp(0.5 + 1e-3 * point.z, 0.0, 1.0), lens.perspective == 0.0);
    return vec4(point.x * lens.squeeze, point.y, depth, w);
}
