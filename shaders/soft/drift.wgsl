// Within a submission, grains are held at the middle of their next step, where its forces are taken.
// This moves them there at the start, or back at the end. Places are integers, so that is exact.

override IS_BACK: bool;

@group(0) @binding(2) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(3) var<storage, read_write> midstep: array<Body>;
@group(0) @binding(4) var<storage, read_write> slot_data: array<SlotData>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= setup.count {
        return;
    }
    var body = bodies[slot];
    if IS_BACK {
        if setup.parity == 0u {
            body = midstep[slot];
        }
        body.place = subtract(body.place, half_step(body.velocity));
        bodies[slot] = body;
        return;
    }
    body.place = midway(body);
    midstep[slot] = body;
    if has_left_skin(body.place, slot_data[slot].anchor) {
        atomicStore(&board.control.stale_at, 0u);
    }
}
