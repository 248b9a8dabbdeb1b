// The last pass: averages the scene's samples into pixels, and blends the text over them.

@group(0) @binding(0) var scene: texture_2d<f32>;
// It has premultiplied alpha, and one texel for each pixel of the picture.
@group(0) @binding(1) var overlay: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4(vec2f(vec2(index & 1u, index >> 1u)) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn fragment(@builtin(position) position: vec4f) -> @location(0) vec4f {
    let pixel = vec2u(position.xy);
    let samples = textureDimensions(scene).x / textureDimensions(overlay).x;
    var sum = vec3(0.0);
    for (var index = 0u; index < 4u; index++) {
        sum += textureLoad(scene, pixel * samples + vec2(index & 1u, index >> 1u) * (samples - 1u), 0).rgb;
    }
    let text = textureLoad(overlay, pixel, 0);
    return vec4(0.25 * sum * (1.0 - text.a) + text.rgb, 1.0);
}
