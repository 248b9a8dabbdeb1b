// The layout of the census, a histogram of the bodies from which the size classes are chosen.
//
// A body's bin depends on the octave (power of two) of its longest side, and on how thin it is
// along each axis. There are three degrees of thinness and three axes, so an octave has 27 bins.

const OCTAVES = 160u;
const THINNESSES = 27u;
const BINS = OCTAVES * THINNESSES;
const SKIPPED = 0xffffffffu;

// The offsets of a bin's words: its count of bodies, their largest half extent on each axis, the
// bounds of their centres, the least of their longest half extents, and the bin's class. Minima are
// stored with their bits inverted. Then `atomicMax` serves for every bound, and a bin of all zeros
// is empty.
const BIN_COUNT = 0u;
const BIN_HALF = 1u;
const BIN_LOW = 4u;
const BIN_HIGH = 7u;
const BIN_LEAST = 10u;
const BIN_CLASS = 11u;
const BIN_WORDS = 12u;

// The census is an array of words. After the bins come three more tables, which start here.
// Per octave, a bit for each of its bins that holds a body.
const OCCUPIED = BINS * BIN_WORDS;
// Per class, the totals of its bins, in the words of a bin.
const TOTALS = OCCUPIED + OCTAVES;
// Per class, a histogram of the distances between sampled bodies, in half octaves down from the
// class's span.
const HISTOGRAMS = TOTALS + MAX_CLASSES * BIN_WORDS;
const DISTANCES = 64u;
const CENSUS_WORDS = HISTOGRAMS + MAX_CLASSES * DISTANCES;

// The logarithm of `length` in steps of about half an octave: the float's exponent and the first
// bit of its mantissa. Unlike WGSL's `log2`, this is sure to be repeatable and monotonic.
fn half_octave(length: f32) -> u32 {
    return bitcast<u32>(length) >> 22u;
}

// The half octave of the longest side of a class's bounds.
fn span_of(low: vec3f, high: vec3f) -> u32 {
    return half_octave(max(longest(high - low), TINY));
}
