// Pairs: one thread for each body searches the classes that were assigned to that body's class. A
// thread that would exceed THREAD_TESTS defers the rest to `heavy.wgsl`, so that one crowded body
// cannot hold up its whole workgroup.

// The most rows that one thread may look up and bodies that it may test, added together.
const THREAD_TESTS = 768u;
const NO_BATCH = 0xffffffffu;

// A thread's place in its search, which it takes up again after the staging area is emptied.
struct Cursor {
    // A bit for each class that is not finished. The rest is about the lowest of them.
    classes: u32,
    // The run, as `first_cell` counts it.
    step: vec3u,
    // Where to resume in the run: one more than the slot whose candidate found the queue full, or
    // zero if the run has not been started.
    resume_at: u32,
    tests: u32,
}

var<private> cursor: Cursor;

fn defer(slot: u32, cell: vec3u) {
    let place = atomicAdd(&tally.progress[job.direction].deferred, 1u);
    heavy[place] = Deferred(slot, cursor.classes, pack_cell(cell));
    cursor.classes = 0u;
}

// Moves the cursor through one block. False if it stopped before the end.
fn search_block(own: Querier, block: Block) -> bool {
    // A test in a tilted box may try nine images.
    let limit = select(THREAD_TESTS, THREAD_TESTS / 2u, TILTED);
    let scans = is_scan(block);
    var steps = vec3(runs_per_row(block), block.cells.yz);
    steps = select(steps, vec3(1u), scans);
    while cursor.step.z < steps.z {
        let cell = select(first_cell(block, cursor.step), vec3(0u), scans);
        var run = run_of_cells(own, block, cell, last_x(block, cursor.step), scans);
        if cursor.resume_at == 0u {
            let tests = cursor.tests + 1u + run.end - run.first;
            if tests > limit {
                defer(own.slot, cell);
                return false;
            }
            cursor.tests = tests;
        } else {
            run.first = cursor.resume_at - 1u;
        }
        let stopped_at = search_run(own, run, 1u);
        if stopped_at < run.end {
            cursor.resume_at = stopped_at + 1u;
            return false;
        }
        cursor.resume_at = 0u;
        cursor.step.x++;
        if cursor.step.x == steps.x {
            cursor.step.x = 0u;
            cursor.step.y++;
        }
        if cursor.step.y == steps.y {
            cursor.step.y = 0u;
            cursor.step.z++;
        }
    }
    return true;
}

// Searches until the thread is done, or the staging area is full.
fn search(slot: u32) {
    let own = load_querier(slot);
    // All lanes take the classes in step, so that they share one grid's constants.
    for (var size_class = 0u; size_class < plan.class_count; size_class++) {
        if (cursor.classes & (1u << size_class)) != 0u {
            if !search_block(own, block_around(own, size_class)) {
                return;
            }
            cursor.classes ^= 1u << size_class;
            cursor.step = vec3(0u);
        }
    }
}

fn classes_searched_by(slot: u32) -> u32 {
    let key = own_entries[slot].x;
    var size_class = 0u;
    while size_class + 1u < own_plan.class_count && key >= own_plan.classes[size_class + 1u].first_bucket {
        size_class++;
    }
    if job.is_within != 0u {
        return own_plan.classes[size_class].searched;
    }
    return atomicLoad(&tally.searched[job.direction * MAX_CLASSES + size_class]);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(local_invocation_index) lane: u32) {
    if lane == 0u {
        reset_output();
        broadcast = NO_BATCH;
        if atomicLoad(&tally.flags) == 0u {
            broadcast = atomicAdd(&tally.progress[job.direction].batches, 1u);
        }
    }
    let batch = workgroupUniformLoad(&broadcast);
    if batch == NO_BATCH {
        return;
    }
    let slot = job.first_slot + batch * WORKGROUP + lane;
    if slot < min(job.end_slot, own_plan.count) {
        cursor.classes = classes_searched_by(slot);
    }
    var offered = STAGED_CANDIDATES + 1u;
    // Repeat while the queue overflowed, since some thread then stopped before it had finished.
    while offered > STAGED_CANDIDATES {
        if cursor.classes != 0u {
            search(slot);
        }
        offered = offered_count(lane);
        flush(lane, WORKGROUP, offered);
    }
    if FOR_HOST {
        atomicAdd(&test_count, cursor.tests);
        workgroupBarrier();
        if lane == 0u {
            _ = charge_tests();
        }
    }
    check_loops_ran();
}
