// How one body, the querier, searches one size class. The cells within its reach form a block. Each
// row of the block is a run: a range of consecutive slots in the sorted bodies.

@group(0) @binding(0) var<uniform> space: Space;
@group(0) @binding(1) var<uniform> job: Job;
// The index of the bodies that search, and then the index that is searched. They may be the same.
@group(0) @binding(2) var<uniform> own_plan: Plan;
@group(0) @binding(3) var<storage> own_shapes: array<vec4u>;
@group(0) @binding(4) var<storage> own_entries: array<vec2u>;
@group(0) @binding(5) var<uniform> plan: Plan;
@group(0) @binding(6) var<storage> shapes: array<vec4u>;
// Per slot, its key and its body. Then per body of a hashed class, its row.
@group(0) @binding(7) var<storage> entries: array<vec2u>;
@group(0) @binding(8) var<storage> ranges: array<u32>;
@group(0) @binding(11) var<storage, read_write> heavy: array<Deferred>;

// The rest of a search that was too long for one thread of `pairs`. `heavy` finishes it.
struct Deferred {
    slot: u32,
    // A bit for each class that is still to be searched.
    classes: u32,
    // In the lowest of those, the first cell that was not searched, as packed by `pack_cell`.
    cell: vec2u,
}

struct Querier {
    shape: Shape,
    padded_radius: f32,
    slot: u32,
    key: u32,
    groups_and_mask: vec2u,
    world: u32,
}

// The cells of one class that are within a querier's reach. They are visited in rising order of z,
// y and x. So a single cell is enough to tell `heavy` where `pairs` stopped, even if the two
// shaders round the block's edges differently.
struct Block {
    grid: Class,
    first: vec3u,
    // Zero if the querier is out of the class's reach.
    cells: vec3u,
    // How many of those lie past a periodic side, and so are the grid's lowest cells.
    wrapped: vec3u,
    // Whether the querier is in the class that it searches. It then tests only the slots above its
    // own, so that each pair is found once.
    is_own_class: bool,
}

// The slots of some consecutive cells in one row.
struct Run {
    first: u32,
    end: u32,
    // In a hashed class, the row's y and z, by which to reject the bodies of other rows that share
    // its buckets. ANY_ROW if no such check is needed.
    row: vec2u,
}

const ANY_ROW = 0xffffffffu;

// Packs a cell's coordinates into two words. Each coordinate is below 2^21.
fn pack_cell(cell: vec3u) -> vec2u {
    return cell.xy | (vec2(cell.z, cell.z >> 11u) << vec2(21u));
}

fn unpack_cell(bits: vec2u) -> vec3u {
    return vec3(bits & vec2(0x1fffffu), (bits.x >> 21u) | ((bits.y >> 21u) << 11u));
}

fn load_own_shape(slot: u32) -> ShapeBits {
    if BOXES {
        let at = slot * own_plan.stride;
        let first = own_shapes[at];
        return ShapeBits(first.xyz, own_shapes[at + own_plan.has_corners].xyz, first.w);
    }
    let sphere = own_shapes[slot];
    return ShapeBits(sphere.xyz, sphere.xyz, sphere.w);
}

fn load_shape(slot: u32) -> ShapeBits {
    if BOXES {
        let at = slot * plan.stride;
        let first = shapes[at];
        return ShapeBits(first.xyz, shapes[at + plan.has_corners].xyz, first.w);
    }
    let sphere = shapes[slot];
    return ShapeBits(sphere.xyz, sphere.xyz, sphere.w);
}

// The half of a vector that a place, which counts halves, names.
fn half_of(vector: vec4u, place: u32) -> vec2u {
    return select(vector.xy, vector.zw, place % 2u == 1u);
}

fn own_label_places() -> LabelPlaces {
    return label_places(own_plan.count, own_plan.stride, own_plan.has_exclusions, own_plan.has_filters);
}

fn load_querier(slot: u32) -> Querier {
    let shape = shape_of(load_own_shape(slot));
    var own = Querier(shape, padded_radius(shape, space), slot, own_entries[slot].x, vec2(~0u), 0u);
    if LABELS && own_plan.has_filters != 0u {
        let place = own_label_places().filters + slot;
        own.groups_and_mask = half_of(own_shapes[place / 2u], place);
    }
    if LABELS && own_plan.has_worlds != 0u {
        let place = own_label_places().worlds + slot;
        own.world = half_of(own_shapes[place / 2u], place).x;
    }
    return own;
}

// Whether the filters, the worlds and the exclusions let the querier pair with a slot.
fn labels_allow(own: Querier, slot: u32) -> bool {
    let places = label_places(plan.count, plan.stride, plan.has_exclusions, plan.has_filters);
    var groups_and_mask = vec2(~0u);
    if plan.has_filters != 0u {
        groups_and_mask = half_of(shapes[(places.filters + slot) / 2u], places.filters + slot);
    }
    var allows = all((own.groups_and_mask & groups_and_mask.yx) != vec2(0u));
    if plan.has_worlds != 0u {
        allows &= half_of(shapes[(places.worlds + slot) / 2u], places.worlds + slot).x == own.world;
    }
    if plan.has_exclusions != 0u && own_plan.has_exclusions != 0u {
        // The querier's ids are read again each time, which leaves more registers for the search.
        let ids = own_shapes[own_label_places().exclusions / 2u + own.slot];
        let others = shapes[places.exclusions / 2u + slot];
        let is_shared = (ids == others) | (ids == others.yzwx) | (ids == others.zwxy) | (ids == others.wxyz);
        allows &= !any(is_shared & (ids != vec4(NO_ID)));
    }
    return allows;
}

fn holds_key(grid: Class, key: u32) -> bool {
    return key - grid.first_bucket < grid.buckets;
}

fn block_around(own: Querier, size_class: u32) -> Block {
    let grid = plan.classes[size_class];
    let is_periodic = (space.period > vec3(0.0)) & vec3(PERIODIC);
    let extent = extent_of(own.shape, space, TILTED);
    let low = extent.centre - (extent.half + grid.half);
    let high = extent.centre + (extent.half + grid.half);
    var first = unwrapped_cell(grid, low);
    var last = unwrapped_cell(grid, high);
    first = select(min(first, grid.cells - 1u), first, is_periodic);
    last = select(min(last, grid.cells - 1u), last, is_periodic);
    var cells = last + 1u - first;
    var wrapped = vec3(0u);
    if PERIODIC {
        let is_whole = is_periodic & ((cells >= grid.cells) | (low <= grid.low) | (high >= grid.high));
        first = select(wrap_cell(grid, first, is_periodic), vec3(0u), is_whole);
        cells = select(cells, grid.cells, is_whole);
        wrapped = max(first + cells, grid.cells) - grid.cells;
    }
    let misses = any(!is_periodic & ((high < grid.low) | (low > grid.high)));
    cells = select(cells, vec3(0u), misses);
    return Block(grid, first, cells, wrapped, job.is_within != 0u && holds_key(grid, own.key));
}

// Whether the block is so large that reading the whole class as one run is quicker.
fn is_scan(block: Block) -> bool {
    return block_cost(block.grid, vec3f(block.cells)) > f32(block.grid.count);
}

// A row that crosses a periodic side is two runs.
fn runs_per_row(block: Block) -> u32 {
    return 1u + u32(block.wrapped.x != 0u);
}

// The first cell of a run. `step` counts the run within its row, and the row along y and z.
fn first_cell(block: Block, step: vec3u) -> vec3u {
    let row = step.yz + select(block.first.yz - block.wrapped.yz, vec2(0u), step.yz < block.wrapped.yz);
    return vec3(select(block.first.x, 0u, step.x + 1u < runs_per_row(block)), row);
}

// The x of the same run's last cell.
fn last_x(block: Block, step: vec3u) -> u32 {
    let end = block.first.x + block.cells.x - block.wrapped.x;
    return select(end, block.wrapped.x, step.x + 1u < runs_per_row(block)) - 1u;
}

// The slots from cell `first` along its row to `last_x`, or with `scans` all those of the class.
fn run_of_cells(own: Querier, block: Block, first: vec3u, last_x: u32, scans: bool) -> Run {
    let whole_class = block.grid.first_bucket + vec2(0u, block.grid.buckets - 1u);
    let in_row = row_bucket(block.grid, first.yz, own.world) + vec2(first.x, last_x);
    let buckets = select(in_row, whole_class, scans);
    // Lower keys have lower slots, which the querier does not test. So these buckets need not even
    // be looked up.
    if block.is_own_class && buckets.y < own.key {
        return Run();
    }
    let start = max(ranges[buckets.x], select(0u, own.slot + 1u, block.is_own_class));
    let row = select(first.yz, vec2(ANY_ROW), scans || block.grid.row_starts == 0u);
    return Run(start, max(start, ranges[buckets.y + 1u]), row);
}

fn is_candidate(own: Querier, slot: u32, row: vec2u) -> bool {
    if !may_touch(own.shape, own.padded_radius, shape_of(load_shape(slot)), space) {
        return false;
    }
    var is_wanted = true;
    if LABELS {
        is_wanted = labels_allow(own, slot);
    }
    if row.x != ANY_ROW {
        is_wanted &= all(entries[plan.slots + entries[slot].y] == row);
    }
    return is_wanted;
}

// Stages the candidates in every `stride`th slot of the run. If the staging area fills, this
// returns the slot to go on from, and otherwise one that is past the run.
fn search_run(own: Querier, run: Run, stride: u32) -> u32 {
    var slot = run.first;
    for (; slot < run.end; slot += stride) {
        if is_candidate(own, slot, run.row) {
            if !stage(own.slot, slot) {
                break;
            }
        }
    }
    return slot;
}
