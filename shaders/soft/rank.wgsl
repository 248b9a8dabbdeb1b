// Rebuild: a thread per entry puts its partner in the list, in order of id.

@group(0) @binding(2) var<storage, read_write> slot_data: array<SlotData>;
@group(0) @binding(3) var<storage> drafts: array<u32>;
@group(0) @binding(4) var<storage, read_write> partners: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let entry = index_of(thread);
    if !is_rebuilding(thread.lane, 0u) || entry >= atomicLoad(&board.control.listed) {
        return;
    }
    let word = entry * setup.width;
    let first = atomicLoad(&slot_data[drafts[word]].first);
    let end = first + atomicLoad(&slot_data[drafts[word]].count);
    let id = drafts[word + 2u];
    var place = first;
    for (var other = first; other < end; other++) {
        place += u32(drafts[other * setup.width + 2u] < id);
    }
    partners[place] = drafts[word + 1u];
    check_loops();
}
