// Rebuild: copies the grains into the order of their buckets. The order within one is left to
// chance, since no result depends on it.

@group(0) @binding(2) var<storage> bodies: array<Body>;
@group(0) @binding(3) var<storage, read_write> sorted: array<Body>;
@group(0) @binding(4) var<storage, read_write> buckets: array<Bucket>;

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if !is_rebuilding(thread.lane, 0u) || slot >= setup.count {
        return;
    }
    let body = bodies[slot];
    sorted[atomicSub(&buckets[own_bucket(body.place)].first, 1u) - 1u] = body;
}
