// Pairs: a thread per body searches the classes given to its own. A class that would take it past
// its budget is left, whole, to the heavy stage, which might round its block differently.

const BUDGET = 768u;

// The tally's, read once for the workgroup, or every thread would queue for one cache line.
var<workgroup> quarry: array<u32, MAX_CLASSES>;

// The runs plus their slots, or anything above `limit` if they come to more.
fn work_in(own: Querier, block: Block, limit: u32) -> u32 {
    var work = block.runs;
    for (var number = 0u; number < block.runs && work <= limit; number++) {
        let run = run_of(own, block, number);
        work += run.end - run.first;
    }
    return work;
}

fn search(slot: u32) {
    let own = load_querier(slot);
    // A test in a tilted box may try nine images.
    var budget = select(BUDGET, BUDGET / 2u, TILTED);
    var deferred = 0u;
    for (var left = quarry[own.size_class]; left != 0u; left &= left - 1u) {
        let size_class = firstTrailingBit(left);
        let block = block_around(own, size_class);
        let work = work_in(own, block, budget);
        let fits = work <= budget;
        deferred |= u32(!fits) << size_class;
        budget -= select(0u, work, fits);
        if fits && work > block.runs {
            for (var number = 0u; number < block.runs; number++) {
                search_run(own, block, run_of(own, block, number), 0u, 1u);
            }
        }
    }
    if deferred != 0u {
        heavy[atomicAdd(&tally.heavy[job.direction], 1u)] = vec2(slot, deferred);
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane < own_plan.class_count {
        let classes = atomicLoad(&tally.quarry[job.direction * MAX_CLASSES + lane]);
        quarry[lane] = select(0u, classes, atomicLoad(&tally.flags) == 0u);
    }
    begin_output(lane);
    let slot = job.first_slot + group_index(group, groups) * WORKGROUP + lane;
    if slot < min(job.end_slot, own_plan.count) {
        search(slot);
    }
    end_output(lane, WORKGROUP);
}
