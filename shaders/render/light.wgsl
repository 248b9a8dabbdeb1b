// How bodies are lit, in view space.

const LIGHT = vec3(-0.36, 0.54, 0.76);

fn towards_eye(point: vec3f) -> vec3f {
    return normalize(vec3(0.0, 0.0, 1.0) - point * lens.perspective);
}

// Ambient plus diffuse light.
fn lighting(normal: vec3f) -> f32 {
    return 0.45 + 0.62 * max(dot(normal, LIGHT), 0.0);
}

// The depth cue: a factor that dims distant points.
fn depth_fade(point: vec3f) -> f32 {
    return clamp(0.92 + point.z * lens.depth_fade_rate, 0.6, 1.0);
}
