// What a search is told, and what it reports.

// Each of these flags ends the search early.
const TOO_MANY = 1u;
const SATURATED = 2u;
const CUT_SHORT = 4u;

// Two sets are searched in two directions, since either may hold the better queriers.
const WITHIN = 0u;
const FORWARD = 1u;
const BACKWARD = 2u;

const HEAVY_WORKGROUP = 64u;

struct Job {
    // The slots that query.
    first_slot: u32,
    end_slot: u32,
    direction: u32,
    // How many pairs the output holds.
    capacity: u32,
    // More certain pairs than this raise TOO_MANY.
    max_certain: u32,
    // More close calls than this raise SATURATED.
    max_close: u32,
    // Two, in a form that no compiler can see through.
    two: u32,
    // Set in a pair's first index if f32 could not decide it.
    close_mark: u32,
}

struct Tally {
    // Pairs found, whether or not they fitted.
    found: atomic<u32>,
    certain: atomic<u32>,
    close: atomic<u32>,
    flags: atomic<u32>,
    // Per direction, the length of the heavy list.
    heavy: array<atomic<u32>, 3>,
    // Per direction and class, a bit for each class that it queries.
    quarry: array<atomic<u32>, 3u * MAX_CLASSES>,
}
