// What every stage shares.

const WORKGROUP = 128u;

// Dispatches are folded into two dimensions, since one holds only 65,535 workgroups.
fn group_index(group: vec3u, groups: vec3u) -> u32 {
    return group.y * groups.x + group.x;
}

fn scramble(seed: u32) -> u32 {
    var bits = seed * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    return bits ^ (bits >> 13u);
}

fn longest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}
