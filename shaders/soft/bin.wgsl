// Rebuild: counts the grains of each bucket.

@group(0) @binding(2) var<storage> bodies: array<Body>;
@group(0) @binding(3) var<storage, read_write> buckets: array<Bucket>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if !is_rebuilding(thread.lane, 0u) || slot >= setup.count {
        return;
    }
    if slot == 0u {
        board.control.is_stashed = 1u;
    }
    atomicAdd(&buckets[own_bucket(bodies[slot].place)].count, 1u);
}
