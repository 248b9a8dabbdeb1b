// A step's first half: copies each grain to where its forces are taken, and checks its list.
// It changes no grain, so a step that must wait for new lists can begin again.

@group(0) @binding(2) var<storage> bodies: array<Body>;
@group(0) @binding(3) var<storage, read_write> midstep: array<Body>;
@group(0) @binding(4) var<storage, read_write> slot_data: array<SlotData>;
@group(0) @binding(5) var<storage> partners: array<u32>;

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
    let step = board.control.done;
    let is_due = step < board.control.steps;
    if slot == 0u {
        let is_sound = atomicLoad(&board.control.stop) == 0u
            && atomicLoad(&board.control.halt) == NONE;
        board.control.current = step;
        board.control.is_due = u32(is_due && is_sound);
    }
    if slot >= setup.count || !is_due || atomicLoad(&board.control.is_stale) != 0u {
        return;
    }
    var body = bodies[slot];
    body.place = midway(body);
    midstep[slot] = body;

    let radius = to_float(body.place).w;
    let anchor = slot_data[slot].anchor;
    let listed_at = vec3(anchor[0], anchor[1], anchor[2]);
    let travel = bitcast<vec3i>(coarse_position(body.place) - listed_at);
    let allowed = 0.99 * SKIN * ldexp(radius, COARSE_BITS - exponent_of(radius));
    var is_stale = length(vec3f(travel)) > allowed;
    // Triangles are listed with a second skin for their own motion.
    is_stale |= board.control.mesh_travel + 0.5 * setup.mesh_step > SKIN;
    // Any other moving wall may come to a grain that stands still.
    for (var index = 0u; index < setup.moving_walls && !is_frozen(body); index++) {
        let wall = moving_wall_at(index, step);
        for (var face = 0u; face < wall.parts && wall.shape != MESH; face++) {
            if clearance(body.place, wall, face).overlap > -0.01 * SKIN * radius - term_reach() {
                is_stale |= !is_listed(slot, wall.first_part + face);
            }
        }
    }
    if is_stale {
        atomicStore(&board.control.is_stale, 1u);
    }
}
