// Shapes, and the padded boxes that stand for them in the grid.

// Coordinates are clamped to FAR and lengths to 4 FAR, which only ever adds candidates.
const FAR = 0x1p100f;
// Added to every length, so that nothing depends on subnormal numbers.
const TINY = 0x1p-50f;
// Each extent is padded by this fraction of its coordinates, which covers all the rounding between
// reading a body and finding its cell.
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
    // The cell size that the user asked for, or zero to choose one. Cells may be made larger.
    cell_wish: vec3f,
    // Whether the corners are exact and there is no margin or periodic axis, so that comparing
    // corners decides a pair of plain boxes exactly.
    corners_decide: u32,
    // For each shear, the length past which their product could overflow.
    shear_limit: vec3f,
}

// A box grown outwards by a radius. A sphere has equal corners, and a plain box has radius zero.
struct Shape {
    low: vec3f,
    high: vec3f,
    radius: f32,
}

// A shape as the bits of its floats. Shapes are copied and compared in this form, because WGSL
// lets even a `bitcast` turn a subnormal float into zero.
struct ShapeBits {
    low: vec3u,
    high: vec3u,
    radius: u32,
}

// A shape's bounding box, grown by half the margin and by its rounding error. In a tilted periodic
// box it is measured along that box's edges, as the cells are.
struct Extent {
    centre: vec3f,
    half: vec3f,
}

fn shape_of(bits: ShapeBits) -> Shape {
    return Shape(bitcast<vec3f>(bits.low), bitcast<vec3f>(bits.high), bitcast<f32>(bits.radius));
}

fn magnitude(shape: Shape) -> vec3f {
    return max(abs(shape.low), abs(shape.high));
}

// `length` times the shear numbered `tilt`: xy, xz or yz.
fn sheared(length: f32, tilt: u32, space: Space) -> f32 {
    return space.shear[tilt] * clamp(length, -space.shear_limit[tilt], space.shear_limit[tilt]);
}

fn extent_of(shape: Shape, space: Space, may_be_tilted: bool) -> Extent {
    var centre = 0.5 * (shape.low + shape.high);
    var half = 0.5 * (shape.high - shape.low) + (shape.radius + 0.5 * space.margin);
    half += PAD * (half + magnitude(shape)) + space.slack;
    if may_be_tilted {
        centre.y -= sheared(centre.z, 2u, space);
        centre.x -= sheared(centre.y, 0u, space) + sheared(centre.z, 1u, space);
        centre = clamp(centre, vec3(-2.0 * FAR), vec3(2.0 * FAR));
        half.y += abs(sheared(half.z, 2u, space));
        half.x += abs(sheared(half.y, 0u, space)) + abs(sheared(half.z, 1u, space));
    }
    return Extent(centre, min(half, vec3(4.0 * FAR)));
}

// From the bits of floats, integers that sort as the floats do, with both zeros equal.
fn ordered(bits: vec3u) -> vec3u {
    let size = bits & vec3(0x7fffffffu);
    return select(0x80000000u + size, 0x80000000u - size, bits != size);
}

// The inverse of `ordered`.
fn unordered(rank: vec3u) -> vec3f {
    let negative = rank < vec3(0x80000000u);
    return bitcast<vec3f>(select(rank - 0x80000000u, 0u - rank, negative));
}
