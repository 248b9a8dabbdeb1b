// Turns a list of pairs into each body's neighbours, by a counting sort: count each body's degree,
// sum the degrees, and fill the lists.
//
// A link is a pair seen from one of its bodies. Within a set each pair gives two links, and between
// two sets one.

const SCAN_LANES = 256u;
const DEGREES_PER_LANE = 8u;
const DEGREE_TILE = SCAN_LANES * DEGREES_PER_LANE;

struct Listing {
    bodies: u32,
    links_per_pair: u32,
    // How many pairs the list holds.
    capacity: u32,
    // The workgroup size of the caller's shader, for its indirect-dispatch arguments.
    workgroup_size: u32,
    is_sorted: u32,
}

@group(0) @binding(0) var<uniform> listing: Listing;
// A word for each body, and one more. `count` stores the body's degree here, `scan` turns that into
// the end of its list, and `fill` counts it down to the start.
@group(0) @binding(1) var<storage, read_write> offsets: array<atomic<u32>>;

// What the status would be for the pairs themselves.
fn pair_status(flags: u32, found: u32) -> Status {
    return status_of(flags, found, Delivery(listing.capacity, listing.workgroup_size, 0u));
}
