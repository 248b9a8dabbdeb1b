// One body's search of one class: the block of cells in its reach, as runs of slots.

@group(0) @binding(0) var<uniform> space: Space;
@group(0) @binding(1) var<uniform> job: Job;
@group(0) @binding(2) var<uniform> own_plan: Plan;
@group(0) @binding(3) var<storage> own_shapes: array<vec4u>;
@group(0) @binding(4) var<storage> own_marks: array<vec4u>;
@group(0) @binding(5) var<uniform> plan: Plan;
@group(0) @binding(6) var<storage> shapes: array<vec4u>;
@group(0) @binding(7) var<storage> marks: array<vec4u>;
@group(0) @binding(8) var<storage> ranges: array<u32>;
// Queriers with too much work for one thread: a slot, and a bit for each class left to search.
@group(0) @binding(11) var<storage, read_write> heavy: array<vec2u>;

struct Querier {
    shape: Shape,
    extent: Extent,
    slot: u32,
    body: u32,
    size_class: u32,
    cell: vec3u,
    groups_and_mask: vec2u,
}

struct Block {
    grid: Class,
    first: vec3u,
    cells: vec3u,
    runs: u32,
    // One if each row is two runs, because it crosses a periodic side.
    split: u32,
    // Whether the block is so large that the whole class is read as one run instead.
    is_scan: bool,
    // Within a class, a pair belongs to the body that comes first by z, y and slot.
    is_own: bool,
    // Whether every touching body in its runs is wanted: there is no filter and no hash.
    wants_all: bool,
}

struct Run {
    first: u32,
    end: u32,
    // The cells meant. A hashed run also holds bodies from others.
    low: vec3u,
    high: vec3u,
}

fn shape_from(first: vec4u, corner: vec4u) -> Shape {
    return Shape(bitcast<vec3f>(first.xyz), bitcast<vec3f>(corner.xyz), bitcast<f32>(first.w));
}

fn filter_from(two: vec4u, slot: u32) -> vec2u {
    return select(two.xy, two.zw, slot % 2u == 1u);
}

fn load_querier(slot: u32) -> Querier {
    let at = slot * own_plan.stride;
    let shape = shape_from(own_shapes[at], own_shapes[at + select(0u, own_plan.has_corners, BOXES)]);
    let mark = own_marks[slot];
    var bits = vec2(~0u);
    if own_plan.has_filters != 0u {
        bits = filter_from(own_shapes[own_plan.count * own_plan.stride + slot / 2u], slot);
    }
    return Querier(shape, extent_of(shape, space), slot, mark.w, mark.z, unpack_cell(mark.xy), bits);
}

fn block_around(own: Querier, size_class: u32) -> Block {
    let grid = plan.classes[size_class];
    let is_periodic = (space.period > vec3(0.0)) & vec3(PERIODIC);
    let low = own.extent.centre - (own.extent.half + grid.half);
    let high = own.extent.centre + (own.extent.half + grid.half);
    let is_own = job.direction == WITHIN && size_class == own.size_class;
    var first = unwrapped_cell(grid, low);
    var last = unwrapped_cell(grid, high);
    first = select(min(first, grid.cells - 1u), first, is_periodic);
    last = select(min(last, grid.cells - 1u), last, is_periodic);
    if is_own && !is_periodic.z {
        first.z = own.cell.z;
    }
    var cells = max(last + 1u, first) - first;
    if PERIODIC {
        let is_whole = is_periodic & ((cells >= grid.cells) | (low <= grid.low) | (high >= grid.high));
        first = select(wrap_cell(grid, first, is_periodic), vec3(0u), is_whole);
        cells = select(cells, grid.cells, is_whole);
    }
    let split = u32(PERIODIC && first.x + cells.x > grid.cells.x);
    let is_scan = block_cost(grid, vec3f(cells)) > f32(grid.count);
    let misses = any(!is_periodic & ((high < grid.low) | (low > grid.high)));
    let runs = select(select((cells.y * cells.z) << split, 1u, is_scan), 0u, misses);
    let wants_all = (own_plan.has_filters | plan.has_filters | grid.row_starts) == 0u;
    return Block(grid, first, cells, runs, split, is_scan, is_own, wants_all);
}

fn is_later_row(cell: vec3u, than: vec3u) -> bool {
    return cell.z > than.z || (cell.z == than.z && cell.y > than.y);
}

fn run_of(own: Querier, block: Block, number: u32) -> Run {
    let grid = block.grid;
    let row = number >> block.split;
    let z = row / block.cells.y;
    var low = block.first + vec3(0u, row - z * block.cells.y, z);
    var last_x = low.x + block.cells.x - 1u;
    if PERIODIC {
        low -= select(vec3(0u), grid.cells, low >= grid.cells);
        let is_wrapped = (number & block.split) != 0u;
        last_x = select(min(last_x, grid.cells.x - 1u), last_x - grid.cells.x, is_wrapped);
        low.x = select(low.x, 0u, is_wrapped);
    }
    var high = vec3(last_x, low.yz);
    var buckets = row_bucket(grid, low.y, low.z) + (vec2(low.x, last_x) >> vec2(grid.x_shift));
    var starts_at_own = all(low.yz == own.cell.yz);
    if block.is_scan {
        low = vec3(0u);
        high = grid.cells;
        buckets = grid.first_bucket + vec2(0u, grid.buckets - 1u);
        starts_at_own = grid.row_starts == 0u;
    } else if block.is_own && is_later_row(own.cell, low) {
        return Run();
    }
    let first = max(ranges[buckets.x], select(0u, own.slot + 1u, block.is_own && starts_at_own));
    return Run(first, max(first, ranges[buckets.y + 1u]), low, high);
}

fn is_wanted(own: Querier, block: Block, run: Run, slot: u32, cell: vec3u) -> bool {
    let is_later = is_later_row(cell, own.cell) || (all(cell.yz == own.cell.yz) && slot > own.slot);
    var bits = vec2(~0u);
    if plan.has_filters != 0u {
        bits = filter_from(shapes[plan.count * plan.stride + slot / 2u], slot);
    }
    let is_allowed = all((own.groups_and_mask & bits.yx) != vec2(0u));
    return is_allowed && all((cell >= run.low) & (cell <= run.high)) && (is_later || !block.is_own);
}

fn load_shape(slot: u32) -> Shape {
    let first = shapes[slot * plan.stride];
    if BOXES {
        return shape_from(first, shapes[slot * plan.stride + plan.has_corners]);
    }
    return shape_from(first, first);
}

fn report(own: Querier, block: Block, run: Run, slot: u32, is_close: bool) {
    let mark = marks[slot];
    if is_wanted(own, block, run, slot, unpack_cell(mark.xy)) {
        let is_swapped = job.direction == BACKWARD || (job.direction == WITHIN && mark.w < own.body);
        emit(select(vec2(own.body, mark.w), vec2(mark.w, own.body), is_swapped), is_close);
    }
}

// Tests every `step`th slot of the run, after the first `skip`. Verdicts gather as bits, 32 slots
// at a time, so that lanes stay together in the test and only part over the few hits.
fn search_run(own: Querier, block: Block, run: Run, skip: u32, step: u32) {
    var slot = run.first + skip;
    while slot < run.end {
        let first = slot;
        var hits = 0u;
        var close = 0u;
        for (var bit = 1u; bit != 0u && slot < run.end; bit <<= 1u) {
            let other = load_shape(slot);
            var verdict = test_shapes(own.shape, other, space);
            if verdict == CLOSE {
                verdict = decide_by_corners(own.shape, other, space);
            }
            hits |= select(0u, bit, verdict != APART);
            close |= select(0u, bit, verdict == CLOSE);
            slot += step;
        }
        if is_full && block.wants_all {
            count_only(countOneBits(hits & ~close), countOneBits(close));
            hits = 0u;
        }
        for (; hits != 0u; hits &= hits - 1u) {
            let place = firstTrailingBit(hits);
            report(own, block, run, first + place * step, ((close >> place) & 1u) != 0u);
        }
    }
}
