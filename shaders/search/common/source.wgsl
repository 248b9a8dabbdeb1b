// Where a set's bodies lie in their buffer.

const ABSENT = 0xffffffffu;

// Offsets and the stride are in 32-bit words. The offset of a field counts from the start of its
// body, and is ABSENT if the bodies have no such field.
struct Source {
    count: u32,
    offset: u32,
    stride: u32,
    high: u32,
    radius: u32,
    groups: u32,
    // Whether this set takes part in a search between two sets.
    is_shared: u32,
    samples: u32,
    low: u32,
    // A body is skipped unless its word at `flags` has one of `enabled_bits`.
    flags: u32,
    enabled_bits: u32,
    // The offset in the `counters` buffer of the actual number of bodies, which `count` then only
    // caps. ABSENT if `count` is the actual number.
    counter: u32,
    world: u32,
    exclusions: u32,
    exclusion_count: u32,
}

// An empty set has one slot, since a binding cannot be empty.
fn slot_count(source: Source) -> u32 {
    return max(source.count, 1u);
}
