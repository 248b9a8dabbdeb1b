// Constants and helper functions that every compute shader includes.

const WORKGROUP = 128u;

// The linear index of a workgroup. One dimension of a dispatch holds only 65,535 workgroups, so the
// host lays larger dispatches out in two.
fn group_index(group: vec3u, groups: vec3u) -> u32 {
    return group.y * groups.x + group.x;
}

// An integer hash, used to hash rows of cells and to pick random samples.
fn scramble(seed: u32) -> u32 {
    var bits = seed * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15u)) * 0x85ebca6bu;
    return bits ^ (bits >> 13u);
}

fn longest(v: vec3f) -> f32 {
    return max(v.x, max(v.y, v.z));
}
