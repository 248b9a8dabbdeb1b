// The f32 overlap test. It computes a lower and an upper bound on the gap between two shapes, and
// answers APART, TOUCHING, or CLOSE if rounding leaves the answer in doubt.

// Whether either set has boxes or labels (filters, worlds or exclusions), any axis is periodic, and
// the periodic box is tilted.
override BOXES: bool;
override LABELS: bool;
override PERIODIC: bool;
override TILTED: bool;

const APART = 0u;
const CLOSE = 1u;
const TOUCHING = 2u;

// Lengths are capped near this value so that their squares cannot overflow. The caps are chosen so
// that they can turn an answer into CLOSE, but never into a wrong one.
const SQUARABLE = 0x1p60f;
const SQUARES_ERROR = 1.0 + 0x1p-19f;

// More than any rounding error that a shape's coordinates can bring to `may_touch`.
fn coordinate_error(shape: Shape, space: Space) -> f32 {
    return 4.0 * space.rounding * dot(magnitude(shape), vec3(1.0));
}

// The part of `may_touch` that depends on its first shape alone.
fn padded_radius(shape: Shape, space: Space) -> f32 {
    return shape.radius + space.margin + 3.0 * space.slack + coordinate_error(shape, space);
}

// A cheap test that rules out most candidates, and never a pair that touches.
fn may_touch(a: Shape, padded_radius_of_a: f32, b: Shape, space: Space) -> bool {
    if TILTED {
        return true;
    }
    var above = a.low - b.high;
    var below = b.low - a.high;
    var reach = padded_radius_of_a + b.radius;
    if PERIODIC {
        let shift = space.period * round(0.5 * (above - below) * space.inverse_period);
        above -= shift;
        below += shift;
        // In open space `b` is near `a` if they touch, so the error of `a` stands for both.
        reach += coordinate_error(b, space);
    }
    var gap = min(abs(above), vec3(SQUARABLE));
    if BOXES {
        gap = clamp(max(above, below), vec3(0.0), vec3(SQUARABLE));
    }
    reach = min(reach, 2.0 * SQUARABLE);
    return dot(gap, gap) <= reach * reach * SQUARES_ERROR;
}

// Tests `a` against the periodic image of `b` that is moved by `shift`. `shift_size` is the sum of
// the magnitudes of the terms in `shift`, and so bounds its rounding error.
fn test_image(a: Shape, b: Shape, shift: vec3f, shift_size: vec3f, space: Space) -> u32 {
    let above = (a.low - b.high) - shift;
    var below = -above;
    var above_size = abs(a.low) + abs(b.high);
    var below_size = above_size;
    if BOXES {
        below = (b.low - a.high) + shift;
        below_size = abs(b.low) + abs(a.high);
    }
    if PERIODIC {
        // The choice of image depends on all four sides.
        above_size = max(above_size, below_size) + shift_size;
        below_size = above_size;
    }
    let above_error = space.rounding * above_size + space.slack;
    let below_error = space.rounding * below_size + space.slack;
    let least = clamp(max(above - above_error, below - below_error), vec3(0.0), vec3(SQUARABLE));
    let reach = a.radius + b.radius + space.margin;
    let outer = min(reach, 2.0 * SQUARABLE);
    if dot(least, least) > outer * outer * SQUARES_ERROR {
        return APART;
    }
    var most = clamp(max(above + above_error, below + below_error), vec3(0.0), vec3(SQUARABLE));
    most.z *= f32(space.dim == 3u);
    let inner = min(reach, 0.5 * SQUARABLE);
    return select(CLOSE, TOUCHING, dot(most, most) * SQUARES_ERROR <= inner * inner);
}

// Tests the image that is `away` periods in y and z from the nearest.
fn test_tilted_image(a: Shape, b: Shape, offset: vec3f, away: vec2f, space: Space) -> u32 {
    let z = round(offset.z * space.inverse_period.z) + away.y;
    let y = round((offset.y - z * space.tilt.z) * space.inverse_period.y) + away.x;
    let lean = vec3(y * space.tilt.x, z * space.tilt.y, z * space.tilt.z);
    let x = round((offset.x - lean.x - lean.y) * space.inverse_period.x);
    let straight = vec3(x, y, z) * space.period;
    let shift = straight + vec3(lean.x + lean.y, lean.z, 0.0);
    let size = abs(straight) + vec3(abs(lean.x) + abs(lean.y), abs(lean.z), 0.0);
    return test_image(a, b, shift, size, space);
}

// In a tilted box, bodies that reach over half a period may touch in an image that is not the
// nearest. Those next to it are tried, and any beyond are left to the exact test.
fn test_tilted(a: Shape, b: Shape, offset: vec3f, space: Space) -> u32 {
    let halves = 0.5 * ((a.high - a.low) + (b.high - b.low)) + (a.radius + b.radius + space.margin);
    let reach = halves + 4.0 * PAD * (magnitude(a) + magnitude(b)) + space.slack;
    let leans = vec2(space.tilt.x != 0.0, any(space.tilt.yz != vec2(0.0)));
    let periods = min(reach, 2.0 * space.period).yz * space.inverse_period.yz;
    let spread = select(vec2(0.0), floor(periods + 0.501), leans);
    var verdict = select(APART, CLOSE, any(spread > vec2(1.0)));
    let last = min(spread, vec2(1.0));
    var away = -last;
    while away.y <= last.y {
        verdict = max(verdict, test_tilted_image(a, b, offset, away, space));
        away = select(vec2(-last.x, away.y + 1.0), vec2(away.x + 1.0, away.y), away.x < last.x);
    }
    return verdict;
}

fn test_shapes(a: Shape, b: Shape, space: Space) -> u32 {
    if !PERIODIC {
        return test_image(a, b, vec3(0.0), vec3(0.0), space);
    }
    let offset = 0.5 * ((a.low + a.high) - (b.low + b.high));
    if TILTED {
        return test_tilted(a, b, offset, space);
    }
    let shift = space.period * round(offset * space.inverse_period);
    return test_image(a, b, shift, abs(shift), space);
}

// Decides a close call between boxes whose corners are exact.
fn decide_by_corners(a: ShapeBits, b: ShapeBits, space: Space) -> u32 {
    if !BOXES || space.corners_decide == 0u || (a.radius | b.radius) << 1u != 0u {
        return CLOSE;
    }
    let meet = all(ordered(a.low) <= ordered(b.high)) && all(ordered(b.low) <= ordered(a.high));
    return select(APART, TOUCHING, meet);
}
