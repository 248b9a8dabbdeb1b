// Rebuild: takes the sorted grains back, with empty lists.

@group(0) @binding(2) var<storage> sorted: array<Body>;
@group(0) @binding(3) var<storage, read_write> midstep: array<Body>;
@group(0) @binding(4) var<storage, read_write> slot_data: array<SlotData>;
@group(0) @binding(5) var<storage> id_data: array<IdData>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if !is_rebuilding(thread.lane, 0u) || slot >= setup.count {
        return;
    }
    let body = sorted[slot];
    let anchor = coarse_position(body.place);
    midstep[slot] = body;
    atomicStore(&slot_data[slot].count, 0u);
    slot_data[slot].velocity_low = id_data[id_of(body.tag)].velocity_low;
    slot_data[slot].anchor = array(anchor.x, anchor.y, anchor.z);
}
