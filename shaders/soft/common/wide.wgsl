// Four signed 64-bit integers side by side, since WGSL has none. As lengths they count quanta, and
// as fixed-point factors they count 2^-62.

struct Wide { low: vec4u, high: vec4u }

const WORD = 4294967296.0;
const LAST = vec4(false, false, false, true);

fn add(a: Wide, b: Wide) -> Wide {
    let low = a.low + b.low;
    return Wide(low, a.high + b.high + vec4u(low < a.low));
}

fn subtract(a: Wide, b: Wide) -> Wide {
    return Wide(a.low - b.low, a.high - b.high - vec4u(a.low < b.low));
}

fn choose(a: Wide, b: Wide, takes_b: vec4<bool>) -> Wide {
    return Wide(select(a.low, b.low, takes_b), select(a.high, b.high, takes_b));
}

fn is_negative(a: Wide) -> vec4<bool> {
    return a.high >= vec4(1u << 31u);
}

fn negate_where(a: Wide, flips: vec4<bool>) -> Wide {
    return choose(a, subtract(Wide(), a), flips);
}

fn magnitude(a: Wide) -> Wide {
    return negate_where(a, is_negative(a));
}

// The low word is taken as signed, so that a small negative number does not cancel.
fn to_float(a: Wide) -> vec4f {
    let high = bitcast<vec4i>(a.high + (a.low >> vec4(31u)));
    return vec4f(high) * WORD + vec4f(bitcast<vec4i>(a.low));
}

fn to_wide(value: vec4f) -> Wide {
    let size = min(round(abs(value)), vec4(0x1p61f));
    let high = floor(size * (1.0 / WORD));
    return negate_where(Wide(vec4u(size - high * WORD), vec4u(high)), value < vec4(0.0));
}

// Times 2^shift, for a shift from -31 to 63.
fn shifted(a: Wide, shift: i32) -> Wide {
    let by = vec4(u32(abs(shift)) % 32u);
    let back = vec4(31u) - by;
    if shift >= 32 {
        return Wide(vec4(0u), a.low << by);
    }
    if shift >= 0 {
        return Wide(a.low << by, (a.high << by) | ((a.low >> vec4(1u)) >> back));
    }
    let high = bitcast<vec4u>(bitcast<vec4i>(a.high) >> by);
    return Wide((a.low >> by) | ((a.high << vec4(1u)) << back), high);
}

fn product(a: vec4u, b: vec4u) -> Wide {
    let half = vec4(16u);
    let mask = vec4(0xffffu);
    let first = (a >> half) * (b & mask) + (((a & mask) * (b & mask)) >> half);
    let second = (a & mask) * (b >> half) + (first & mask);
    return Wide(a * b, (a >> half) * (b >> half) + (first >> half) + (second >> half));
}

fn times(a: Wide, count: i32) -> Wide {
    let size = vec4(u32(abs(count)));
    let low = product(a.low, size);
    return negate_where(Wide(low.low, low.high + a.high * size), vec4(count < 0));
}

// `value` times a fixed-point `factor` of at most 1 in size. The result is within 3 quanta, and
// exact for factors of 0 and 1.
fn scaled(value: Wide, factor: Wide) -> Wide {
    let a = shifted(magnitude(value), 1);
    let b = shifted(magnitude(factor), 1);
    let first = Wide(product(a.high, b.low).high, vec4(0u));
    let second = Wide(product(a.low, b.high).high, vec4(0u));
    let size = add(product(a.high, b.high), add(first, second));
    return negate_where(size, is_negative(value) != is_negative(factor));
}

// The dot product of x, y and z, in every lane.
fn along(value: Wide, direction: Wide) -> Wide {
    let terms = scaled(value, direction);
    let two = add(Wide(terms.low.xxxx, terms.high.xxxx), Wide(terms.low.yyyy, terms.high.yyyy));
    return add(two, Wide(terms.low.zzzz, terms.high.zzzz));
}

fn exponent_of(value: f32) -> i32 {
    return i32((bitcast<u32>(value) >> 23u) & 255u) - 127;
}

// w less the length of x, y and z, to about 2^-37 of w. The squares of the top 15 bits cancel as
// integers, and only what the lower bits add to them is rounded.
fn excess(a: Wide) -> f32 {
    let rough = to_float(a);
    let distance = length(rough.xyz);
    if abs(rough.w - distance) >= 0.25 * rough.w {
        return rough.w - distance;
    }
    let shift = 46 - exponent_of(rough.w);
    let parts = shifted(a, shift);
    let top = bitcast<vec4i>(parts.high);
    let rest = vec4f(parts.low) * (1.0 / WORD);
    let coarse = top * top;
    let fine = (2.0 * vec4f(top) + rest) * rest;
    let squares = f32(coarse.w - coarse.x - coarse.y - coarse.z) + fine.w - fine.x - fine.y - fine.z;
    let unit = ldexp(1.0, 32 - shift);
    return squares * unit * (unit / (rough.w + distance));
}
