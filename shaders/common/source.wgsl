// Where a set's bodies lie in their buffer.

const ABSENT = 0xffffffffu;

// Places are in words. `high`, `radius` and `groups` count from a body's start, or are ABSENT.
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
}
