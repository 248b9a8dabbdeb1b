// An index's size classes, and the grid of each.

const MAX_CLASSES = 32u;
// A class's share of the ranges table.
const BUCKETS_PER_BODY = 3u;
const SPARE_BUCKETS = 16u;

struct Class {
    // The largest half extent.
    half: vec3f,
    count: u32,
    // The bounds of the centres. On a periodic axis, how far out cells can be counted.
    low: vec3f,
    first_bucket: u32,
    high: vec3f,
    buckets: u32,
    cells_per_length: vec3f,
    // How many buckets a hashed row may start at. Zero if every cell has a bucket of its own.
    row_starts: u32,
    origin: vec3i,
    // Hashed rows that are longer than the table put 2^x_shift cells in a bucket.
    x_shift: u32,
    cells: vec3u,
    // The half octave of the longest side of the bounds.
    span: u32,
}

struct Plan {
    classes: array<Class, MAX_CLASSES>,
    class_count: u32,
    // Also the key of skipped bodies.
    buckets: u32,
    // The bodies that were not skipped. They fill the first slots.
    count: u32,
    // Vectors per sorted body: its low corner and radius, then its high corner. The filters follow
    // the last body, two to a vector.
    stride: u32,
    has_corners: u32,
    has_filters: u32,
}

// Monotone in `position`, which is all that exactness asks of it. Periodic axes are not wrapped.
fn unwrapped_cell(grid: Class, position: vec3f) -> vec3u {
    let scaled = clamp(position, grid.low, grid.high) * grid.cells_per_length;
    return vec3u(max(vec3i(floor(scaled)) - grid.origin, vec3(0)));
}

fn wrap_cell(grid: Class, cell: vec3u, is_periodic: vec3<bool>) -> vec3u {
    return select(min(cell, grid.cells - 1u), cell % grid.cells, is_periodic);
}

// The cells of a row along x are consecutive buckets from here, hashed or not.
fn row_bucket(grid: Class, y: u32, z: u32) -> u32 {
    if grid.row_starts == 0u {
        return grid.first_bucket + grid.cells.x * (y + grid.cells.y * z);
    }
    return grid.first_bucket + scramble(y + z * 0x3779b1u) % grid.row_starts;
}

// A grid has under 2^21 cells on each axis.
fn pack_cell(cell: vec3u) -> vec2u {
    return cell.xy | (vec2(cell.z, cell.z >> 11u) << vec2(21u));
}

fn unpack_cell(bits: vec2u) -> vec3u {
    return vec3(bits & vec2(0x1fffffu), (bits.x >> 21u) | ((bits.y >> 21u) << 11u));
}

// The cost, in tests, of looking through a block of cells.
fn block_cost(grid: Class, cells: vec3f) -> f32 {
    let buckets = cells.x / f32(1u << grid.x_shift);
    return cells.y * cells.z * (4.0 + buckets * min(f32(grid.count) / f32(grid.buckets), 1.0));
}
