// Chooses each class's cells, and lays them out in the ranges table, with a thread per class.
//
// Every workgroup of `keys` does this for itself, which saves a dispatch.

// The most cells across a periodic axis. An open axis needs no such cap: PAD widens each body in
// proportion to its coordinates, which bounds the number of cells in the same way.
const MAX_CELLS = 0x1p20f;
// The cube root of 2. Cells may grow to twice their volume if every cell then gets its own bucket,
// so that the class needs no hashing.
const STRETCH = 1.26;
// How many bodies should lie within a cell's length of each body.
const NEIGHBOURS = 4.0;

var<workgroup> grids: array<Class, MAX_CLASSES>;
// Per class, its buckets and its bodies.
var<workgroup> sizes: array<vec2u, MAX_CLASSES>;

fn total_of(size_class: u32, word: u32) -> u32 {
    return census[TOTALS + size_class * BIN_WORDS + word];
}

fn three_totals(size_class: u32, word: u32) -> vec3u {
    let x = total_of(size_class, word);
    return vec3(x, total_of(size_class, word + 1u), total_of(size_class, word + 2u));
}

// A class's count and bounds, with no grid yet.
fn summary_of(size_class: u32) -> Class {
    var summary = Class();
    summary.count = total_of(size_class, BIN_COUNT);
    summary.half = bitcast<vec3f>(three_totals(size_class, BIN_HALF));
    summary.low = unordered(~three_totals(size_class, BIN_LOW));
    summary.high = unordered(three_totals(size_class, BIN_HIGH));
    return summary;
}

// Estimates the spacing of a class's bodies from the histogram that `plan` sampled: the longest
// distance within which a body has at most about NEIGHBOURS others. Zero if the samples give no
// estimate.
fn spacing(size_class: u32, summary: Class) -> f32 {
    let sampled = f32(source.samples) / f32(slot_count(source));
    let allowed = 0.5 * NEIGHBOURS * sampled * sampled * f32(summary.count);
    let span = span_of(summary.low, summary.high);
    var seen = 0u;
    var length = 0.0;
    for (var depth = DISTANCES - 1u; depth > 0u; depth--) {
        seen += census[HISTOGRAMS + size_class * DISTANCES + depth];
        if f32(seen + 1u) <= allowed && depth <= span {
            length = bitcast<f32>((span - depth + 1u) << 22u);
        }
    }
    seen += census[HISTOGRAMS + size_class * DISTANCES];
    return select(0.0, length, seen > 0u);
}

// The class with cells no smaller than `least`. A whole number of cells spans each periodic axis.
fn with_cells(summary: Class, least: vec3f) -> Class {
    let is_periodic = space.period > vec3(0.0);
    let size = max(least, space.period / MAX_CELLS);
    let across = max(floor(space.period / size), vec3(1.0));
    var grid = summary;
    grid.cells_per_length = select(1.0 / size, across * space.inverse_period, is_periodic);
    let far = 2.0 * MAX_CELLS / grid.cells_per_length;
    grid.low = select(summary.low, -far, is_periodic);
    grid.high = select(summary.high, far, is_periodic);
    let first = floor(grid.low * grid.cells_per_length);
    let last = floor(grid.high * grid.cells_per_length);
    grid.cells = vec3u(select(last - first + 1.0, across, is_periodic));
    grid.origin = vec3i(first);
    return grid;
}

fn cell_count(grid: Class) -> f32 {
    return f32(grid.cells.x) * f32(grid.cells.y) * f32(grid.cells.z);
}

// Chooses a class's cells. Each gets its own bucket if they fit the class's share of the table, and
// otherwise the rows are hashed.
fn lay_out(size_class: u32) -> Class {
    let summary = summary_of(size_class);
    var least = space.cell_wish;
    let was_sampled = source.is_shared != 0u || total_of(1u, BIN_COUNT) != 0u;
    if longest(least) == 0.0 && was_sampled {
        least = vec3(spacing(size_class, summary));
    }
    least = max(least, 2.0 * summary.half);
    let share = BUCKETS_PER_BODY * summary.count + SPARE_BUCKETS;
    for (var attempt = 0u; attempt < 3u && source.world == ABSENT; attempt++) {
        var grid = with_cells(summary, least * mix(1.0, STRETCH, 0.5 * f32(attempt)));
        if cell_count(grid) < 0.999 * f32(share) {
            grid.buckets = grid.cells.x * grid.cells.y * grid.cells.z;
            return grid;
        }
    }
    var grid = with_cells(summary, least);
    // A hashed row must fit the table, with room to start in many places.
    while grid.cells.x > share / 2u {
        least.x = 2.0 / grid.cells_per_length.x;
        grid = with_cells(summary, least);
    }
    grid.buckets = share;
    grid.row_starts = share - grid.cells.x;
    return grid;
}

struct GridTotals {
    classes: u32,
    buckets: u32,
    bodies: u32,
}

// Chooses every class's grid, gives the classes consecutive ranges of buckets, and leaves the
// result in `grids`. Call it from every lane.
fn lay_out_grids(lane: u32) -> GridTotals {
    var grid = Class();
    if lane < MAX_CLASSES {
        if total_of(lane, BIN_COUNT) != 0u {
            grid = lay_out(lane);
        }
        sizes[lane] = vec2(grid.buckets, grid.count);
    }
    workgroupBarrier();
    var sum = GridTotals();
    // Classes are numbered from zero with no gaps, and none is empty.
    while sum.classes < MAX_CLASSES && sizes[sum.classes % MAX_CLASSES].y != 0u {
        if sum.classes == lane {
            grid.first_bucket = sum.buckets;
        }
        sum.buckets += sizes[sum.classes].x;
        sum.bodies += sizes[sum.classes].y;
        sum.classes++;
    }
    if lane < MAX_CLASSES {
        grids[lane] = grid;
    }
    workgroupBarrier();
    return sum;
}
