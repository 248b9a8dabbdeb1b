// Shapes, and the padded boxes that stand for them in the grid.

// Coordinates are clamped to FAR and lengths to 4 FAR, which only ever adds candidates.
const FAR = 0x1p100f;
// Added to every length, so that nothing depends on subnormal numbers.
const TINY = 0x1p-50f;
// Covers, relative to a coordinate, all rounding between the input and its cell.
const PAD = 0x1p-20f;

struct Space {
    // Zero on an open axis.
    period: vec3f,
    margin: f32,
    inverse_period: vec3f,
    // The absolute error of a coordinate; at least TINY.
    slack: f32,
    // xy, xz and yz, as lengths.
    tilt: vec3f,
    // The relative error of a coordinate.
    rounding: f32,
    // The tilts per unit of height.
    shear: vec3f,
    dim: u32,
    // The least cell size, or zero.
    cell_wish: vec3f,
    // Whether comparing corners decides a pair that has no radius.
    corners_decide: u32,
}

// A box swollen by a radius.
struct Shape {
    low: vec3f,
    high: vec3f,
    radius: f32,
}

// A shape's bounds, with half the margin and its rounding error, along the periodic box's edges.
struct Extent {
    centre: vec3f,
    half: vec3f,
}

fn magnitude(shape: Shape) -> vec3f {
    return max(abs(shape.low), abs(shape.high));
}

fn extent_of(shape: Shape, space: Space) -> Extent {
    var centre = 0.5 * (shape.low + shape.high);
    var half = 0.5 * (shape.high - shape.low) + (shape.radius + 0.5 * space.margin);
    half += PAD * (half + magnitude(shape)) + space.slack;
    centre.y -= space.shear.z * centre.z;
    centre.x -= space.shear.x * centre.y + space.shear.y * centre.z;
    half.y += abs(space.shear.z) * half.z;
    half.x += abs(space.shear.x) * half.y + abs(space.shear.y) * half.z;
    return Extent(clamp(centre, vec3(-2.0 * FAR), vec3(2.0 * FAR)), min(half, vec3(4.0 * FAR)));
}

// Integers that sort as the floats do, with both zeros equal.
fn ordered(value: vec3f) -> vec3u {
    let bits = bitcast<vec3u>(value);
    let size = bits & vec3(0x7fffffffu);
    return select(0x80000000u + size, 0x80000000u - size, bits != size);
}

fn unordered(rank: vec3u) -> vec3f {
    let negative = rank < vec3(0x80000000u);
    return bitcast<vec3f>(select(rank - 0x80000000u, 0u - rank, negative));
}
