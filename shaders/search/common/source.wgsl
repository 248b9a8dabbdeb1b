// Where a set's bodies lie in their buffer.

const ABSENT = 0xffffffffu;

// Places are in words. Those of a body's fields count from its start, or are ABSENT.
struct Source {
    count: u32,
    offset: u32,
    stride: u32,
    high: u32,
    radius: u32,
    groups: u32,
    // Whether another set will search this one.
    is_shared: u32,
    samples: u32,
    low: u32,
    // A body is skipped unless its word at `flags` has one of `enabled_bits`.
    flags: u32,
    enabled_bits: u32,
    // The place, in a buffer of its own, of a count that may be lower than `count`; or ABSENT.
    counter: u32,
}

// An empty set has one slot, since a binding cannot be empty.
fn slot_count(source: Source) -> u32 {
    return max(source.count, 1u);
}
