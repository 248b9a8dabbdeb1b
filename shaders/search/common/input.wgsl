// Reads bodies from a buffer of any stride. Stages that use it number their own bindings from 3.

@group(0) @binding(0) var<uniform> space: Space;
@group(0) @binding(1) var<uniform> source: Source;
@group(0) @binding(2) var<storage> bodies: array<u32>;

struct Body {
    bits: ShapeBits,
    is_valid: bool,
}

fn word_of(body: u32, place: u32) -> u32 {
    return bodies[source.offset + body * source.stride + place];
}

fn world_of(body: u32) -> u32 {
    if source.world == ABSENT {
        return 0u;
    }
    return word_of(body, source.world);
}

fn corner_of(body: u32, place: u32) -> vec3u {
    let z = select(0u, word_of(body, place + space.dim - 1u), space.dim == 3u);
    return vec3(word_of(body, place), word_of(body, place + 1u), z);
}

// Clamps floats to the range from `-limit` to `limit`. It works on their bits, because float
// operations may flush subnormals to zero and may assume that there is no NaN.
fn limited(bits: vec3u, limit: f32) -> vec3u {
    let size = bits & vec3(0x7fffffffu);
    return (bits ^ size) | min(size, vec3(bitcast<u32>(limit)));
}

fn load_body(body: u32) -> Body {
    let low = corner_of(body, source.low);
    var high = low;
    var radius = vec3(0u);
    if source.high != ABSENT {
        high = corner_of(body, source.high);
    }
    if source.radius != ABSENT {
        radius = vec3(word_of(body, source.radius));
    }
    let bits = ShapeBits(limited(low, FAR), limited(high, FAR), limited(radius, 4.0 * FAR).x);
    let exponent = vec3(0x7f800000u);
    let is_finite = all(max(max(low & exponent, high & exponent), radius & exponent) < exponent);
    let is_upright = all(ordered(low) <= ordered(high)) && radius.x <= 0x80000000u;
    return Body(bits, is_finite && is_upright);
}

fn extent_of_body(body: Body) -> Extent {
    return extent_of(shape_of(body.bits), space, true);
}
