// Heavy: whole workgroups search for the bodies that are huge or in a crowd. Each lane looks up a
// run, and searches it if it is short. The long ones are then searched by all lanes together.

const SHORT_RUN = 16u;

var<workgroup> task: vec2u;
var<workgroup> long_runs: array<Run, HEAVY_WORKGROUP>;
var<workgroup> long_count: atomic<u32>;

fn search_block(own: Querier, block: Block, lane: u32, slice: u32, slices: u32) {
    // Slices share out the runs if there are enough, and otherwise each run's slots.
    let by_runs = block.runs >= HEAVY_WORKGROUP * slices;
    let batch = select(vec2(0u, 1u), vec2(slice, slices), by_runs) * HEAVY_WORKGROUP;
    let share = select(vec2(slice, slices), vec2(0u, 1u), by_runs);
    for (var first = batch.x; first < block.runs; first += batch.y) {
        if lane == 0u {
            atomicStore(&long_count, 0u);
        }
        workgroupBarrier();
        var run = Run();
        if first + lane < block.runs {
            run = run_of(own, block, first + lane);
        }
        if run.end - run.first > SHORT_RUN {
            long_runs[atomicAdd(&long_count, 1u)] = run;
            run = Run();
        }
        workgroupBarrier();
        let count = atomicLoad(&long_count);
        var stride = share;
        for (var turn = 0u; turn <= count; turn++) {
            if turn > 0u {
                run = long_runs[turn - 1u];
                stride = share * HEAVY_WORKGROUP + vec2(lane, 0u);
            }
            search_run(own, block, run, stride.x, stride.y);
        }
        workgroupBarrier();
    }
}

@compute @workgroup_size(HEAVY_WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    if lane == 0u {
        let index = group_index(group, groups);
        task = vec2(0u);
        if index < atomicLoad(&tally.heavy[job.direction]) && atomicLoad(&tally.flags) == 0u {
            task = heavy[index];
        }
    }
    let listed = workgroupUniformLoad(&task);
    if listed.y == 0u {
        return;
    }
    begin_output(lane);
    let own = load_querier(listed.x);
    for (var left = listed.y; left != 0u; left &= left - 1u) {
        search_block(own, block_around(own, firstTrailingBit(left)), lane, group.z, groups.z);
    }
    end_output(lane, HEAVY_WORKGROUP);
}
