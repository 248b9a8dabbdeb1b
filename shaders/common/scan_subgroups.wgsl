// Prefix sums across a workgroup of SCAN_LANES, by subgroups. `scan.wgsl` describes the functions.
//
// WGSL does not say how wide a subgroup is, whether it is full, or which threads are in it. So the
// subgroups number themselves: each takes a "ticket" from an atomic counter, and the order of the
// tickets decides the order of the lanes.

// A ticket's high 16 bits count the subgroups that took a ticket earlier, and its low 16 bits count
// their lanes.
const TICKET_SHIFT = 16u;

struct Scan {
    before: vec4u,
    total: vec4u,
}

var<workgroup> next_ticket: atomic<u32>;
var<workgroup> subgroup_sums: array<vec4u, SCAN_LANES>;

var<private> own_subgroup: u32;
var<private> subgroup_count: u32;
var<private> is_last_in_subgroup: bool;

fn scan_lane(local_index: u32) -> u32 {
    if local_index == 0u {
        atomicStore(&next_ticket, 0u);
    }
    workgroupBarrier();
    let rank = subgroupExclusiveAdd(1u);
    let width = subgroupAdd(1u);
    var drawn = 0u;
    if rank == 0u {
        drawn = atomicAdd(&next_ticket, (1u << TICKET_SHIFT) + width);
    }
    workgroupBarrier();
    let ticket = subgroupAdd(drawn);
    own_subgroup = ticket >> TICKET_SHIFT;
    subgroup_count = atomicLoad(&next_ticket) >> TICKET_SHIFT;
    is_last_in_subgroup = rank + 1u == width;
    return ticket % (1u << TICKET_SHIFT) + rank;
}

fn scan(lane: u32, value: vec4u) -> Scan {
    var result = Scan(subgroupExclusiveAdd(value), vec4(0u));
    if is_last_in_subgroup {
        subgroup_sums[own_subgroup] = result.before + value;
    }
    workgroupBarrier();
    for (var subgroup = 0u; subgroup < subgroup_count; subgroup++) {
        let sum = subgroup_sums[subgroup];
        result.before += select(vec4(0u), sum, subgroup < own_subgroup);
        result.total += sum;
    }
    return result;
}
