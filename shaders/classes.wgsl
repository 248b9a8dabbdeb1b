// Classes: one workgroup, with a thread per octave, groups the census's bins into size classes.
// The most populous thin bins are classes of their own. The rest go by their longest side.

const MAX_THIN_CLASSES = 12u;
// Octaves share a class while its largest body is at most this many times its smallest.
const SIZE_RATIO = 2.5;

@group(0) @binding(0) var<storage, read_write> census: array<u32>;
@group(0) @binding(1) var<storage, read_write> plan: Plan;

var<workgroup> winners: array<atomic<u32>, MAX_THIN_CLASSES>;
// Per octave, the logarithms of the smallest and largest side, outside the thin classes.
var<workgroup> sides: array<vec2f, OCTAVES>;
var<workgroup> octave_class: array<u32, OCTAVES>;
var<workgroup> totals: array<atomic<u32>, MAX_CLASSES * BIN_WORDS>;

fn three_words(bin: u32, word: u32) -> vec3u {
    let at = bin * BIN_WORDS + word;
    return vec3(census[at], census[at + 1u], census[at + 2u]);
}

fn three_totals(at: u32) -> vec3u {
    return vec3(atomicLoad(&totals[at]), atomicLoad(&totals[at + 1u]), atomicLoad(&totals[at + 2u]));
}

fn join(bin: u32, size_class: u32) {
    census[bin * BIN_WORDS + BIN_CLASS] = size_class;
    atomicAdd(&totals[size_class * BIN_WORDS], census[bin * BIN_WORDS]);
    for (var word = BIN_HALF; word < BIN_LEAST; word++) {
        atomicMax(&totals[size_class * BIN_WORDS + word], census[bin * BIN_WORDS + word]);
    }
}

// The rough count of an octave's fullest thin bin, above the bin's number. Zero if it has none.
fn best_bid(first_bin: u32, occupied: u32) -> u32 {
    var best = 0u;
    for (var left = occupied & ~1u; left != 0u; left &= left - 1u) {
        let bin = first_bin + firstTrailingBit(left);
        best = max(best, (bitcast<u32>(f32(census[bin * BIN_WORDS])) & ~0x1fffu) | bin);
    }
    return best;
}

// Groups the octaves from the largest down, and returns the number of classes.
fn group_octaves(first_class: u32, log_ratio: f32) -> u32 {
    var count = first_class;
    var top = 1e9;
    for (var octave = i32(OCTAVES) - 1; octave >= 0; octave--) {
        let side = sides[octave];
        if side.x <= side.y {
            if top - side.x > log_ratio {
                top = side.y;
                count++;
            }
            octave_class[octave] = count - 1u;
        }
    }
    return count;
}

@compute @workgroup_size(OCTAVES)
fn main(@builtin(local_invocation_index) lane: u32) {
    for (var word = lane; word < MAX_CLASSES * BIN_WORDS; word += OCTAVES) {
        atomicStore(&totals[word], 0u);
    }
    if lane < MAX_THIN_CLASSES {
        atomicStore(&winners[lane], 0u);
    }
    let first_bin = lane * THINNESSES;
    var occupied = 0u;
    for (var thinness = 0u; thinness < THINNESSES; thinness++) {
        occupied |= u32(census[(first_bin + thinness) * BIN_WORDS] != 0u) << thinness;
    }
    workgroupBarrier();

    var thin_classes = 0u;
    for (var turn = 0u; turn < MAX_THIN_CLASSES; turn++) {
        let bid = best_bid(first_bin, occupied);
        if bid != 0u {
            atomicMax(&winners[turn], bid);
        }
        workgroupBarrier();
        let winner = atomicLoad(&winners[turn]);
        thin_classes += u32(winner != 0u);
        if bid != 0u && bid == winner {
            join(bid & 0x1fffu, turn);
            occupied ^= 1u << ((bid & 0x1fffu) - first_bin);
        }
    }

    var side = vec2(1e9, -1e9);
    for (var left = occupied; left != 0u; left &= left - 1u) {
        let bin = first_bin + firstTrailingBit(left);
        side.x = min(side.x, log2(bitcast<f32>(~census[bin * BIN_WORDS + BIN_LEAST])));
        side.y = max(side.y, log2(longest(bitcast<vec3f>(three_words(bin, BIN_HALF)))));
    }
    sides[lane] = side;
    workgroupBarrier();

    if lane == 0u {
        var count = MAX_CLASSES + 1u;
        for (var log_ratio = log2(SIZE_RATIO); count > MAX_CLASSES; log_ratio *= 1.6) {
            count = group_octaves(thin_classes, log_ratio);
        }
        plan.class_count = count;
    }
    workgroupBarrier();

    for (var left = occupied; left != 0u; left &= left - 1u) {
        join(first_bin + firstTrailingBit(left), octave_class[lane]);
    }
    workgroupBarrier();

    if lane < MAX_CLASSES {
        let at = lane * BIN_WORDS;
        var summary = Class();
        summary.count = atomicLoad(&totals[at]);
        if summary.count > 0u {
            summary.half = bitcast<vec3f>(three_totals(at + BIN_HALF));
            summary.low = unordered(~three_totals(at + BIN_LOW));
            summary.high = unordered(three_totals(at + BIN_HIGH));
            summary.span = half_octave(max(longest(summary.high - summary.low), TINY));
        }
        plan.classes[lane] = summary;
    }
}
