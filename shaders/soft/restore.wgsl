// Rebuild: a thread per entry looks for its history in the stash.

@group(0) @binding(2) var<storage> bodies: array<Body>;
@group(0) @binding(3) var<storage> id_data: array<IdData>;
@group(0) @binding(4) var<storage> stash: array<u32>;
@group(0) @binding(5) var<storage, read_write> partners: array<u32>;
@group(0) @binding(6) var<storage, read_write> histories: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let entry = index_of(thread);
    if !is_rebuilding(thread.lane, 0u) || entry >= atomicLoad(&board.control.listed) {
        return;
    }
    // The draft's first word is the slot of the list's grain. It is the same throughout a list, so
    // it is still right although `rank.wgsl` has reordered the partners.
    let body = bodies[histories[entry * setup.width]];
    let partner = partners[entry];
    var ids = vec2(id_of(body.tag), partner);
    if partner < setup.count {
        let other = bodies[partner];
        ids.y = id_of(other.tag);
        ids = select(ids.yx, ids, owns_history(body, other));
    }
    let stride = 1u + setup.width;
    var low = id_data[ids.x].first;
    var count = id_data[ids.x].count;
    while count > 1u {
        let half = count / 2u;
        low += select(0u, half, stash[(low + half) * stride] <= ids.y);
        count -= half;
    }
    if count == 1u && stash[low * stride] == ids.y {
        partners[entry] = partner | TOUCHING;
        for (var word = 0u; word < setup.width; word++) {
            histories[entry * setup.width + word] = stash[low * stride + 1u + word];
        }
    }
}
