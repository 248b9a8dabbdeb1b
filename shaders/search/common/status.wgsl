// Turns a search's tally into a count, a flag and dispatch arguments, for the caller's shaders.

const OVERFLOWED = 1u;
const FAILED = 2u;

struct Delivery {
    // How many pairs the list holds.
    capacity: u32,
    // The workgroup size of the caller's shader, for its indirect-dispatch arguments.
    workgroup_size: u32,
    // Whether the list is going to be sorted, and so must be filled with entries that sort last.
    is_sorted: u32,
}

struct Status {
    workgroups: array<u32, 3>,
    count: u32,
    overflow: u32,
    needed: u32,
}

// The indirect-dispatch arguments that cover `threads`. Past 65,535 workgroups they use y as well.
fn workgroups_for(threads: u32, workgroup_size: u32) -> array<u32, 3> {
    let groups = (threads + workgroup_size - 1u) / workgroup_size;
    let rows = max((groups + 65534u) / 65535u, 1u);
    return array((groups + rows - 1u) / rows, rows, 1u);
}

fn status_of(flags: u32, found: u32, delivery: Delivery) -> Status {
    if (flags & CUT_SHORT) != 0u {
        return Status(array(0u, 1u, 1u), 0u, FAILED, 0u);
    }
    // A raised flag means that the search stopped early, which it does only after the list has
    // overflowed. Trust the flag over `found`, which may have wrapped around.
    let needed = max(found, select(0u, delivery.capacity + 1u, flags != 0u));
    let count = min(needed, delivery.capacity);
    let overflow = select(0u, OVERFLOWED, needed > count);
    return Status(workgroups_for(count, delivery.workgroup_size), count, overflow, needed);
}
