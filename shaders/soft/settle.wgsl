// Rebuild: takes the sorted grains back, and begins their step again with empty lists.

@group(0) @binding(2) var<storage, read_write> bodies: array<Body>;
@group(0) @binding(3) var<storage, read_write> middles: array<Body>;
@group(0) @binding(4) var<storage, read_write> tracks: array<Track>;
@group(0) @binding(5) var<storage> homes: array<Home>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if !is_rebuilding(thread.lane, 0u) || slot >= setup.count {
        return;
    }
    let body = middles[slot];
    let place = midway(body);
    let anchor = mark(place);
    bodies[slot] = body;
    middles[slot].place = place;
    atomicStore(&tracks[slot].count, 0u);
    tracks[slot].fine = homes[id_of(body.tag)].fine;
    tracks[slot].anchor = array(anchor.x, anchor.y, anchor.z);
}
