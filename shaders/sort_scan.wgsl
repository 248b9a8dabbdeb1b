// Sort, second step: a workgroup turns one digit's counts into offsets, and appends their total.

@group(0) @binding(0) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    let tiles = arrayLength(&counts) / DIGITS - 1u;
    let row = group.x * (tiles + 1u);
    let each = (tiles + WORKGROUP - 1u) / WORKGROUP;
    let end = row + min((lane + 1u) * each, tiles);
    var sum = 0u;
    for (var place = row + lane * each; place < end; place++) {
        sum += counts[place];
    }
    var offset = sum_before(lane, sum);
    for (var place = row + lane * each; place < end; place++) {
        let count = counts[place];
        counts[place] = offset;
        offset += count;
    }
    if lane == WORKGROUP - 1u {
        counts[row + tiles] = offset;
    }
}
