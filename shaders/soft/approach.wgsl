// Before a step with moving walls: marks the lists as stale if a wall has come near a grain that does
// not list it.

@group(0) @binding(2) var<storage> midstep: array<Body>;
@group(0) @binding(3) var<storage, read_write> slot_data: array<SlotData>;
@group(0) @binding(4) var<storage> partners: array<u32>;

// Walls come last in a list.
fn is_listed(slot: u32, part: u32) -> bool {
    let first = atomicLoad(&slot_data[slot].first);
    for (var end = first + atomicLoad(&slot_data[slot].count); end > first; end--) {
        let partner = partners[end - 1u] & ~TOUCHING;
        if partner <= setup.count + part {
            return partner == setup.count + part;
        }
    }
    return false;
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= setup.count || must_wait() {
        return;
    }
    let body = midstep[slot];
    let radius = to_float(body.place).w;
    // Triangles are listed with a second skin for their own motion.
    var is_missing = board.control.mesh_travel + 0.5 * setup.mesh_step > SKIN;
    for (var index = 0u; index < setup.moving_walls && !is_frozen(body); index++) {
        let wall = moving_wall_at(index, current_step());
        for (var face = 0u; face < wall.parts && wall.shape != MESH; face++) {
            if clearance(body.place, wall, face).overlap > -0.01 * SKIN * radius - term_reach() {
                is_missing |= !is_listed(slot, wall.first_part + face);
            }
        }
    }
    if is_missing {
        atomicStore(&board.control.stale_at, current_step());
    }
}
