// Heavy: whole workgroups finish the searches that `pairs` deferred, which are those of bodies that
// are huge or in a crowd. Each lane looks up one run of slots, and searches it if it is short. All
// lanes then search the long runs together.
//
// If few bodies were deferred, or the set that they search is large, each body's search is cut into
// slices for several workgroups to share. A task is one slice of one body's search.

const HEAVY_WORKGROUP = 64u;
const SHORT_RUN = 16u;

const BUSY_WORKGROUPS = 2048u;
const MOST_SLOTS_PER_SLICE = 1u << 19u;
const LEAST_SLOTS_PER_SLICE = 1u << 12u;

// On lavapipe the first workgroup would take every task, and so reach that driver's limit on loop
// iterations (see `check_loops_ran`). So on a software adapter, each workgroup but the last stops
// taking tasks after this many tests. Each task counts as TESTS_PER_TASK more, for the loops that
// set it up.
const SOFTWARE_ALLOWANCE = 1u << 17u;
const TESTS_PER_TASK = 256u;

struct Task {
    deferred: Deferred,
    slice: u32,
    slices: u32,
}

// The part of a block that one slice walks: of every `stride` runs or slots, those from `first`.
struct Share {
    first: u32,
    stride: u32,
}

var<workgroup> drawn: Task;
var<workgroup> run_count: u32;
var<workgroup> long_runs: array<Run, HEAVY_WORKGROUP>;
var<workgroup> long_count: atomic<u32>;

fn slices_for(bodies: u32) -> u32 {
    let least = plan.count / MOST_SLOTS_PER_SLICE + 1u;
    let most = plan.count / LEAST_SLOTS_PER_SLICE + 1u;
    // The second limit keeps the number of tasks, `bodies * slices`, from overflowing.
    return min(clamp(BUSY_WORKGROUPS / bodies, least, most), 0x7fffffffu / bodies);
}

// Takes the next task from the shared list. The result has no classes if none is left, or if a flag
// has stopped the search.
fn draw_task() -> Task {
    let bodies = atomicLoad(&tally.progress[job.direction].deferred);
    if bodies != 0u && atomicLoad(&tally.flags) == 0u {
        let slices = slices_for(bodies);
        let number = atomicAdd(&tally.progress[job.direction].tasks, 1u);
        if number < bodies * slices {
            return Task(heavy[number / slices], number % slices, slices);
        }
    }
    return Task();
}

// The run numbered `number`, less any cells that come before `start`.
fn run_from(own: Querier, block: Block, number: u32, start: vec3u) -> Run {
    let row = number / runs_per_row(block);
    let step = vec3(number % runs_per_row(block), row % block.cells.y, row / block.cells.y);
    var cell = first_cell(block, step);
    let last = last_x(block, step);
    if all(cell.yz == start.yz) {
        cell.x = max(cell.x, start.x);
    }
    if cell.x > last || cell.z < start.z || (cell.z == start.z && cell.y < start.y) {
        return Run();
    }
    return run_of_cells(own, block, cell, last, false);
}

// Searches one run for each lane. Call it from every lane.
fn search_runs(own: Querier, lane_run: Run, slots: Share, lane: u32) {
    if lane == 0u {
        atomicStore(&long_count, 0u);
    }
    workgroupBarrier();
    var run = lane_run;
    atomicAdd(&test_count, 1u + (run.end - run.first) / slots.stride);
    if run.end - run.first > SHORT_RUN {
        long_runs[atomicAdd(&long_count, 1u)] = run;
        run = Run();
    }
    workgroupBarrier();
    let count = atomicLoad(&long_count);
    run.first += slots.first;
    var stride = slots.stride;
    var taken = 0u;
    var offered = STAGED_CANDIDATES + 1u;
    while offered > STAGED_CANDIDATES {
        loop {
            run.first = search_run(own, run, stride);
            if run.first < run.end || taken == count {
                break;
            }
            run = long_runs[taken];
            run.first += slots.first * HEAVY_WORKGROUP + lane;
            stride = slots.stride * HEAVY_WORKGROUP;
            taken++;
        }
        offered = offered_count(lane);
        if offered > STAGED_CANDIDATES {
            flush(lane, HEAVY_WORKGROUP, offered);
        }
    }
}

fn search_block(own: Querier, block: Block, start: vec3u, task: Task, lane: u32) {
    // Reading the whole class as one run is allowed only if `pairs` searched none of its cells.
    // Otherwise their pairs would be found twice.
    let scans = all(start == vec3(0u)) && is_scan(block);
    if lane == 0u {
        run_count = select(runs_per_row(block) * block.cells.y * block.cells.z, 1u, scans);
    }
    let count = workgroupUniformLoad(&run_count);
    // Slices share out the runs if there are enough, and otherwise each run's slots.
    var runs = Share(0u, 1u);
    var slots = Share(task.slice, task.slices);
    if count >= HEAVY_WORKGROUP * task.slices {
        runs = slots;
        slots = Share(0u, 1u);
    }
    let stride = runs.stride * HEAVY_WORKGROUP;
    for (var first = runs.first * HEAVY_WORKGROUP; first < count; first += stride) {
        var run = Run();
        if first + lane < count {
            if scans {
                run = run_of_cells(own, block, vec3(0u), 0u, true);
            } else {
                run = run_from(own, block, first + lane, start);
            }
        }
        search_runs(own, run, slots, lane);
    }
}

@compute @workgroup_size(HEAVY_WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane == 0u {
        reset_output();
        drawn = draw_task();
    }
    var task = workgroupUniformLoad(&drawn);
    if task.deferred.classes == 0u {
        return;
    }
    var spent = 0u;
    while task.deferred.classes != 0u {
        let own = load_querier(task.deferred.slot);
        var start = unpack_cell(task.deferred.cell);
        for (var left = task.deferred.classes; left != 0u; left &= left - 1u) {
            search_block(own, block_around(own, firstTrailingBit(left)), start, task, lane);
            start = vec3(0u);
        }
        if lane == 0u {
            spent += charge_tests() + TESTS_PER_TASK;
            drawn = Task();
            if !SOFTWARE || spent < SOFTWARE_ALLOWANCE || group.x + 1u == groups.x {
                drawn = draw_task();
            }
        }
        task = workgroupUniformLoad(&drawn);
    }
    flush(lane, HEAVY_WORKGROUP, offered_count(lane));
    check_loops_ran();
}
