// Groups the census's bins into size classes, with a thread per octave. The fullest bins of thin
// bodies (rods and plates) each become a class of their own. The other bins are grouped by their
// bodies' longest side.
//
// Every workgroup of `plan` repeats this work for itself, which saves a dispatch.

const MAX_THIN_CLASSES = 12u;
// The bits of a positive float rise by 2^23 an octave, so they serve as its logarithm. Octaves
// share a class while their sizes differ by at most this, which is a ratio of about 2.5.
const SIZE_RANGE = 11u << 20u;
const BIN_BITS = 0x1fffu;

// Per thin class, the bin that was chosen for it, packed as by `best_bid`.
var<workgroup> winners: array<atomic<u32>, MAX_THIN_CLASSES>;
// Per octave, the bits of the smallest and the largest side, outside the thin classes.
var<workgroup> sides: array<vec2u, OCTAVES>;
// A bit for each octave that has any such side.
var<workgroup> used_octaves: array<atomic<u32>, OCTAVES / 32u>;
var<workgroup> octave_class: array<u32, OCTAVES>;
var<workgroup> class_count: u32;
var<workgroup> totals: array<atomic<u32>, MAX_CLASSES * BIN_WORDS>;

fn census_word(bin: u32, word: u32) -> u32 {
    return atomicLoad(&census[bin * BIN_WORDS + word]);
}

fn add_bin_to_class(bin: u32, size_class: u32) {
    atomicAdd(&totals[size_class * BIN_WORDS], census_word(bin, BIN_COUNT));
    for (var word = BIN_HALF; word < BIN_LEAST; word++) {
        atomicMax(&totals[size_class * BIN_WORDS + word], census_word(bin, word));
    }
}

// An octave's candidate ("bid") for the next thin class: its fullest thin bin, or zero if it has
// none. The high bits hold the bin's approximate count and the low 13 its number, so `atomicMax`
// over all the bids picks the fullest bin, with no ties.
fn best_bid(first_bin: u32, occupied: u32) -> u32 {
    var best = 0u;
    for (var left = occupied & ~1u; left != 0u; left &= left - 1u) {
        let bin = first_bin + firstTrailingBit(left);
        best = max(best, (bitcast<u32>(f32(census_word(bin, BIN_COUNT))) & ~BIN_BITS) | bin);
    }
    return best;
}

// Groups the octaves from the largest down, and returns the number of classes.
fn group_octaves(first_class: u32, size_range: u32) -> u32 {
    var count = first_class;
    // This is far above the bits of any size, so the first octave always starts a new class.
    var largest = ~0u;
    for (var word = OCTAVES / 32u; word > 0u; word--) {
        var left = atomicLoad(&used_octaves[word - 1u]);
        while left != 0u {
            let bit = firstLeadingBit(left);
            left ^= 1u << bit;
            let octave = 32u * (word - 1u) + bit;
            if largest - sides[octave].x > size_range {
                largest = sides[octave].y;
                count++;
            }
            octave_class[octave] = count - 1u;
        }
    }
    return count;
}

// Returns the number of classes, and leaves each one's count and bounds in `totals`. Call it from
// every lane.
fn find_classes(octave: u32) -> u32 {
    for (var word = octave; word < MAX_CLASSES * BIN_WORDS; word += OCTAVES) {
        atomicStore(&totals[word], 0u);
    }
    if octave < MAX_THIN_CLASSES {
        atomicStore(&winners[octave], 0u);
    }
    if octave < OCTAVES / 32u {
        atomicStore(&used_octaves[octave], 0u);
    }
    let first_bin = octave * THINNESSES;
    var occupied = atomicLoad(&census[OCCUPIED + octave]);
    workgroupBarrier();

    var thin_classes = 0u;
    let turns = select(MAX_THIN_CLASSES, 0u, source.high == ABSENT);
    for (var turn = 0u; turn < turns; turn++) {
        let bid = best_bid(first_bin, occupied);
        if bid != 0u {
            atomicMax(&winners[turn], bid);
        }
        workgroupBarrier();
        let winner = atomicLoad(&winners[turn]);
        thin_classes += u32(winner != 0u);
        if bid != 0u && bid == winner {
            add_bin_to_class(bid & BIN_BITS, turn);
            occupied ^= 1u << ((bid & BIN_BITS) - first_bin);
        }
    }

    var side = vec2(~0u, 0u);
    for (var left = occupied; left != 0u; left &= left - 1u) {
        let bin = first_bin + firstTrailingBit(left);
        side.x = min(side.x, ~census_word(bin, BIN_LEAST));
        for (var axis = 0u; axis < 3u; axis++) {
            side.y = max(side.y, census_word(bin, BIN_HALF + axis));
        }
    }
    sides[octave] = side;
    if occupied != 0u {
        atomicOr(&used_octaves[octave / 32u], 1u << (octave % 32u));
    }
    workgroupBarrier();

    if octave == 0u {
        var count = MAX_CLASSES + 1u;
        for (var size_range = SIZE_RANGE; count > MAX_CLASSES; size_range += size_range / 2u) {
            count = group_octaves(thin_classes, size_range);
        }
        class_count = count;
    }
    workgroupBarrier();

    for (var left = occupied; left != 0u; left &= left - 1u) {
        add_bin_to_class(first_bin + firstTrailingBit(left), octave_class[octave]);
    }
    return workgroupUniformLoad(&class_count);
}

// The class of a bin that holds a body.
fn class_of(bin: u32) -> u32 {
    var size_class = octave_class[bin / THINNESSES];
    for (var turn = 0u; turn < MAX_THIN_CLASSES; turn++) {
        let winner = atomicLoad(&winners[turn]);
        size_class = select(size_class, turn, winner != 0u && (winner & BIN_BITS) == bin);
    }
    return size_class;
}

// Writes the classes to the census, for the next stage. Call it from every lane of one workgroup.
fn publish_classes(octave: u32) {
    for (var left = atomicLoad(&census[OCCUPIED + octave]); left != 0u; left &= left - 1u) {
        let bin = octave * THINNESSES + firstTrailingBit(left);
        atomicStore(&census[bin * BIN_WORDS + BIN_CLASS], class_of(bin));
    }
    for (var word = octave; word < MAX_CLASSES * BIN_WORDS; word += OCTAVES) {
        atomicStore(&census[TOTALS + word], atomicLoad(&totals[word]));
    }
}
