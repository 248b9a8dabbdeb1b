// Between submissions, with the history in the stash: drops the grains that leave, and closes the gaps in
// the ids. Each grain that stays goes to the slot of its new id.

struct Removal {
    // The number of grains afterwards, with those that the host will add.
    count: u32,
    // Ascending, and then NONE.
    ids: array<u32>,
}

@group(0) @binding(2) var<storage> bodies: array<Body>;
@group(0) @binding(3) var<storage> id_data: array<IdData>;
@group(0) @binding(4) var<storage> removal: Removal;
@group(0) @binding(5) var<storage, read_write> stash: array<u32>;
@group(0) @binding(6) var<storage, read_write> new_bodies: array<Body>;
@group(0) @binding(7) var<storage, read_write> new_id_data: array<IdData>;

// The new number of a grain or of a wall's part, or NONE for a grain that leaves.
fn renumbered(id: u32) -> u32 {
    if id >= setup.count {
        return id - setup.count + removal.count;
    }
    var low = 0u;
    var high = arrayLength(&removal.ids) - 1u;
    while low < high {
        let middle = (low + high) / 2u;
        if removal.ids[middle] < id {
            low = middle + 1u;
        } else {
            high = middle;
        }
    }
    return select(id - low, NONE, removal.ids[low] == id);
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= setup.count {
        return;
    }
    var body = bodies[slot];
    let old_id = id_of(body.tag);
    let id = renumbered(old_id);
    if id == NONE {
        return;
    }
    var data = id_data[old_id];
    let stride = 1u + setup.width;
    var kept = 0u;
    for (var record = data.first; record < data.first + data.count; record++) {
        let partner = renumbered(stash[record * stride]);
        if partner != NONE {
            let to = (data.first + kept) * stride;
            stash[to] = partner;
            for (var word = 1u; word < stride && data.first + kept < record; word++) {
                stash[to + word] = stash[record * stride + word];
            }
            kept++;
        }
    }
    data.count = kept;
    body.tag -= old_id - id;
    new_bodies[id] = body;
    new_id_data[id] = data;
    check_loops();
}
