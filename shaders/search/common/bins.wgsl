// The census sorts bodies into bins: by the octave of the longest side, then by thinness per axis.

const OCTAVES = 160u;
const THINNESSES = 27u;
const BINS = OCTAVES * THINNESSES;
const SKIPPED = 0xffffffffu;

// A bin's words. All but the count are maxima, so that zero is an empty bin: minima are inverted.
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

// A logarithm that is exact and monotone, which WGSL does not promise of `log2`.
fn half_octave(length: f32) -> u32 {
    return bitcast<u32>(length) >> 22u;
}

// The half octave of the longest side of a class's bounds.
fn span_of(low: vec3f, high: vec3f) -> u32 {
    return half_octave(max(longest(high - low), TINY));
}
