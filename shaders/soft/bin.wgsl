// Rebuild: counts the grains of each bucket.

@group(0) @binding(2) var<storage> bodies: array<Body>;
@group(0) @binding(3) var<storage, read_write> tracks: array<Track>;
@group(0) @binding(4) var<storage, read_write> homes: array<Home>;
@group(0) @binding(5) var<storage, read_write> buckets: array<Bucket>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if !is_rebuilding(thread.lane, 0u) || slot >= setup.count {
        return;
    }
    if slot == 0u {
        board.control.is_stashed = 1u;
    }
    let body = bodies[slot];
    homes[id_of(body.tag)].fine = tracks[slot].fine;
    atomicAdd(&buckets[own_bucket(midway(body))].count, 1u);
}
