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

// After the bins comes a histogram per class of the distances between sampled bodies, in half
// octaves down from the class's span.
const DISTANCES = 64u;
const HISTOGRAMS = BINS * BIN_WORDS;

fn half_octave(length: f32) -> u32 {
    return bitcast<u32>(length) >> 22u;
}
