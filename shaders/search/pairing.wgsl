// Pairing: in a search between two sets, decides for each class of the first and each class of the
// second which of them searches the other. It picks the cheaper direction.

@group(0) @binding(0) var<uniform> first: Plan;
@group(0) @binding(1) var<uniform> second: Plan;
@group(0) @binding(2) var<storage, read_write> tally: Tally;

@compute @workgroup_size(MAX_CLASSES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) b: u32) {
    let a = group.x;
    if a >= first.class_count || b >= second.class_count {
        return;
    }
    let forward_cost = search_cost(first.classes[a], second.classes[b]);
    if forward_cost <= search_cost(second.classes[b], first.classes[a]) {
        atomicOr(&tally.searched[FORWARD * MAX_CLASSES + a], 1u << b);
    } else {
        atomicOr(&tally.searched[BACKWARD * MAX_CLASSES + b], 1u << a);
    }
}
