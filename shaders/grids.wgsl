// Grids: a thread per class chooses its cells, and lays them out in the ranges table.

// The most cells across a periodic axis. PAD keeps an open axis to as many.
const MAX_CELLS = 0x1p20f;
// Cells grow to twice the volume if that spares them the hash.
const STRETCH = 1.26;
// How many bodies should lie within a cell's length of each body.
const NEIGHBOURS = 4.0;

@group(0) @binding(0) var<uniform> space: Space;
@group(0) @binding(1) var<uniform> source: Source;
@group(0) @binding(2) var<storage> census: array<u32>;
@group(0) @binding(3) var<storage, read_write> plan: Plan;

var<workgroup> sizes: array<vec2u, MAX_CLASSES>;

// The longest distance at which the samples show few neighbours. Zero if they show nothing.
fn spacing(size_class: u32, summary: Class) -> f32 {
    let sampled = f32(source.samples) / f32(max(source.count, 1u));
    let allowed = 0.5 * NEIGHBOURS * sampled * sampled * f32(summary.count);
    var seen = 0u;
    var length = 0.0;
    for (var depth = DISTANCES - 1u; depth > 0u; depth--) {
        seen += census[HISTOGRAMS + size_class * DISTANCES + depth];
        if f32(seen + 1u) <= allowed && depth <= summary.span {
            length = bitcast<f32>((summary.span - depth + 1u) << 22u);
        }
    }
    seen += census[HISTOGRAMS + size_class * DISTANCES];
    return select(0.0, length, seen > 0u);
}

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

fn lay_out(size_class: u32) -> Class {
    let summary = plan.classes[size_class];
    var least = space.cell_wish;
    if longest(least) == 0.0 {
        least = vec3(spacing(size_class, summary));
    }
    least = max(least, 2.0 * summary.half);
    let share = BUCKETS_PER_BODY * summary.count + SPARE_BUCKETS;
    for (var attempt = 0u; attempt < 3u; attempt++) {
        var grid = with_cells(summary, least * mix(1.0, STRETCH, 0.5 * f32(attempt)));
        if cell_count(grid) < 0.999 * f32(share) {
            grid.buckets = grid.cells.x * grid.cells.y * grid.cells.z;
            return grid;
        }
    }
    var grid = with_cells(summary, least);
    while (grid.cells.x >> grid.x_shift) > share / 2u {
        grid.x_shift++;
    }
    grid.buckets = share;
    grid.row_starts = share - (grid.cells.x >> grid.x_shift);
    return grid;
}

@compute @workgroup_size(MAX_CLASSES)
fn main(@builtin(local_invocation_index) lane: u32) {
    var grid = Class();
    if lane < plan.class_count {
        grid = lay_out(lane);
    }
    sizes[lane] = vec2(grid.buckets, grid.count);
    workgroupBarrier();
    var before = vec2(0u);
    for (var earlier = 0u; earlier < lane; earlier++) {
        before += sizes[earlier];
    }
    grid.first_bucket = before.x;
    plan.classes[lane] = grid;
    if lane == MAX_CLASSES - 1u {
        plan.buckets = before.x + grid.buckets;
        plan.count = before.y + grid.count;
        plan.has_corners = u32(source.high != ABSENT);
        plan.has_filters = u32(source.groups != ABSENT);
        plan.stride = 1u + plan.has_corners;
    }
}
