// Pairing: for each two classes, decides whose bodies look for the other's.

@group(0) @binding(0) var<uniform> job: Job;
@group(0) @binding(1) var<uniform> first: Plan;
@group(0) @binding(2) var<uniform> second: Plan;
@group(0) @binding(3) var<storage, read_write> tally: Tally;

fn cost(queriers: Class, grid: Class) -> f32 {
    let width = min(2.0 * (queriers.half + grid.half), grid.high - grid.low);
    let cells = min(1.0 + width * grid.cells_per_length, vec3f(grid.cells));
    return f32(queriers.count) * (8.0 + min(block_cost(grid, cells), f32(grid.count)));
}

@compute @workgroup_size(MAX_CLASSES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) b: u32) {
    let a = group.x;
    let is_within = job.direction == WITHIN;
    if a >= first.class_count || b >= second.class_count || (is_within && b < a) {
        return;
    }
    if cost(first.classes[a], second.classes[b]) <= cost(second.classes[b], first.classes[a]) {
        atomicOr(&tally.quarry[job.direction * MAX_CLASSES + a], 1u << b);
    } else {
        atomicOr(&tally.quarry[select(BACKWARD, WITHIN, is_within) * MAX_CLASSES + b], 1u << a);
    }
}
