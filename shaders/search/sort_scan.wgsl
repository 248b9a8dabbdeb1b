// Sort, second step: a workgroup turns one digit's counts into offsets, and appends their total.

const SCAN_LANES = WORKGROUP;

@group(0) @binding(0) var<uniform> sort: SortPass;
@group(0) @binding(1) var<storage, read_write> counts: array<u32>;

@compute @workgroup_size(SCAN_LANES)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) local_index: u32) {
    let lane = scan_lane(local_index);
    let tiles = tile_count(sort.count);
    let row = count_place(group.x, 0u, sort.count);
    let each = (tiles + SCAN_LANES - 1u) / SCAN_LANES;
    let end = row + min((lane + 1u) * each, tiles);
    var sum = 0u;
    for (var place = row + lane * each; place < end; place++) {
        sum += counts[place];
    }
    workgroupBarrier();
    let sums = scan(lane, vec4(sum, 0u, 0u, 0u));
    var offset = sums.before.x;
    for (var place = row + lane * each; place < end; place++) {
        let count = counts[place];
        counts[place] = offset;
        offset += count;
    }
    if lane == 0u {
        counts[row + tiles] = sums.total.x;
    }
}
