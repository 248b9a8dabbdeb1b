// Between submissions, on many ranks: copies out the grains that are ghosts on other ranks, or replaces this
// rank's ghosts with their owners' copies. It also finds the top speed, which says how long the halo lasts.

override IS_UNPACKING: bool;

struct Routes {
    // How many grains are sent. They come first in `packed`, and the ghosts follow.
    sent: u32,
    // By id, each grain's index in `packed`, or NONE.
    offsets: array<u32>,
}

@group(0) @binding(2) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(3) var<storage> routes: Routes;
@group(0) @binding(4) var<storage, read_write> packed: array<Body>;
@group(0) @binding(5) var<storage, read_write> slot_data: array<SlotData>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= setup.count {
        return;
    }
    let body = bodies[slot];
    let at = routes.offsets[id_of(body.tag)];
    let is_ghost = at != NONE && at >= routes.sent;
    if IS_UNPACKING && is_ghost {
        var copy = packed[at];
        copy.tag = body.tag;
        bodies[slot] = copy;
        // If only one of the two was wrapped into the box, the anchor is off by a period. Make the lists stale.
        if length(to_float(subtract(copy.place, body.place)).xyz) > to_float(body.place).w {
            slot_data[slot].anchor[0] = coarse_position(copy.place).x + (1u << 30u);
        }
    }
    if !IS_UNPACKING && !is_ghost {
        if at != NONE {
            packed[at] = body;
        }
        // The bits of positive floats are in the same order as their values.
        let speed = bitcast<u32>(length(body.velocity));
        if speed > atomicLoad(&board.control.selected) {
            atomicMax(&board.control.selected, speed);
        }
    }
}
