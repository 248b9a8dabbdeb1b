// The plan of an index: its size classes, and the grid of each. An index is one set of bodies
// sorted by cell, and a slot is a position in that order. Each cell maps to a bucket, and the
// ranges table gives each bucket's first slot.

const MAX_CLASSES = 32u;
// A class's share of the ranges table.
const BUCKETS_PER_BODY = 3u;
const SPARE_BUCKETS = 16u;

struct Class {
    // The largest half extent.
    half: vec3f,
    count: u32,
    // `low` and `high` bound the bodies' centres. On a periodic axis they are instead the limits to
    // which positions are clamped, so that cell coordinates cannot overflow.
    low: vec3f,
    first_bucket: u32,
    high: vec3f,
    buckets: u32,
    cells_per_length: vec3f,
    // How many buckets a hashed row may start at. Zero if every cell has a bucket of its own.
    row_starts: u32,
    origin: vec3i,
    // In a search within the set, a bit for each class that this one's bodies search.
    searched: u32,
    cells: vec3u,
}

struct Plan {
    classes: array<Class, MAX_CLASSES>,
    class_count: u32,
    // The number of buckets in all classes. Skipped bodies get this as their key, and so sort last.
    buckets: u32,
    // The bodies that were not skipped. They fill the first slots.
    count: u32,
    // All the bodies, skipped or not.
    slots: u32,
    // Vectors per sorted body: its low corner and radius, then its high corner.
    stride: u32,
    has_corners: u32,
    // Which labels the bodies have. They follow the last body: first a vector of exclusion ids for
    // each slot, then half a vector for each filter, and then half a vector for each world.
    has_filters: u32,
    has_worlds: u32,
    has_exclusions: u32,
}

// Fills a place that holds no exclusion id.
const NO_ID = 0xffffffffu;

// Where each kind of label starts among the sorted bodies, in halves of a vector.
struct LabelPlaces {
    exclusions: u32,
    filters: u32,
    worlds: u32,
}

fn label_places(count: u32, stride: u32, has_exclusions: u32, has_filters: u32) -> LabelPlaces {
    let filters = 2u * count * (stride + has_exclusions);
    return LabelPlaces(2u * count * stride, filters, filters + count * has_filters);
}

// The cell that holds `position`, without wrapping on periodic axes. Rounding here cannot lose a
// pair, because a greater position never gives a lower cell.
fn unwrapped_cell(grid: Class, position: vec3f) -> vec3u {
    let scaled = clamp(position, grid.low, grid.high) * grid.cells_per_length;
    return vec3u(max(vec3i(floor(scaled)) - grid.origin, vec3(0)));
}

fn wrap_cell(grid: Class, cell: vec3u, is_periodic: vec3<bool>) -> vec3u {
    return select(min(cell, grid.cells - 1u), cell % grid.cells, is_periodic);
}

// The first bucket of a row, which is the cells along x at one y and z. A row's cells take
// consecutive buckets, whether or not the class is hashed. Each world has rows of its own, so bodies
// with worlds are always hashed.
fn row_bucket(grid: Class, row: vec2u, world: u32) -> u32 {
    if grid.row_starts == 0u {
        return grid.first_bucket + grid.cells.x * (row.x + grid.cells.y * row.y);
    }
    // This maps the hash into range as `hash * row_starts / 2^32`, which is far cheaper than a
    // remainder. It multiplies 16-bit halves, since the whole product would not fit a u32.
    let hash = scramble(row.x + row.y * 0x3779b1u + world * 0x9e3779b9u);
    let high = (hash >> 16u) * (grid.row_starts >> 16u);
    let low = ((hash >> 16u) * (grid.row_starts & 0xffffu)) >> 16u;
    let fine = ((hash & 0xffffu) * (grid.row_starts >> 16u)) >> 16u;
    return grid.first_bucket + high + low + fine;
}

// The cost, in tests, of looking through a block of cells.
fn block_cost(grid: Class, cells: vec3f) -> f32 {
    let bodies_per_bucket = min(f32(grid.count) / f32(grid.buckets), 1.0);
    return cells.y * cells.z * (4.0 + cells.x * bodies_per_bucket);
}

// The cost, in tests, of one class's bodies looking for those of another.
fn search_cost(queriers: Class, grid: Class) -> f32 {
    let width = min(2.0 * (queriers.half + grid.half), grid.high - grid.low);
    let cells = min(1.0 + width * grid.cells_per_length, vec3f(grid.cells));
    return f32(queriers.count) * (8.0 + min(block_cost(grid, cells), f32(grid.count)));
}
