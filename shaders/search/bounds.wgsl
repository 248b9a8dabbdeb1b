// Bounds: sorts the bodies into the bins of `common/bins.wgsl`, and finds each bin's count, its
// largest extent and the bounds of its centres. Each thread and then each workgroup accumulates its
// own results first, so that few global atomics are needed.

const BODIES_PER_THREAD = 16u;
const CACHED_BINS = 61u;

@group(0) @binding(3) var<storage, read_write> census: array<atomic<u32>>;
@group(0) @binding(4) var<storage, read_write> bins: array<u32>;
@group(0) @binding(5) var<storage> counters: array<u32>;

// The workgroup's own copy of some bins, as a direct-mapped cache. The BIN_CLASS word of a line is
// its tag: the bin's number plus one, or zero if the line is free.
var<workgroup> cache: array<atomic<u32>, CACHED_BINS * BIN_WORDS>;

struct Sum {
    bin: u32,
    count: u32,
    half: vec3u,
    low: vec3u,
    high: vec3u,
    least: u32,
}

fn bin_of(half: vec3f) -> u32 {
    let side = longest(half);
    let octave = (bitcast<u32>(max(side, TINY)) >> 23u) - (bitcast<u32>(TINY) >> 23u);
    var thin = vec3u(half * 8.0 < vec3(side)) + vec3u(half * 64.0 < vec3(side));
    thin.z *= u32(space.dim == 3u);
    let thinness = select(0u, thin.x + 3u * thin.y + 9u * thin.z, source.high != ABSENT);
    return octave * THINNESSES + thinness;
}

fn add_to_census(bin: u32, word: u32, value: u32) {
    if word == BIN_COUNT {
        if atomicAdd(&census[bin * BIN_WORDS], value) == 0u {
            atomicOr(&census[OCCUPIED + bin / THINNESSES], 1u << (bin % THINNESSES));
        }
    } else {
        atomicMax(&census[bin * BIN_WORDS + word], value);
    }
}

// Adds a thread's sum to the workgroup's cache, or straight to the census if it cannot claim the
// bin's cache line.
fn flush(sum: Sum) {
    var words = array(
        sum.count, sum.half.x, sum.half.y, sum.half.z, sum.low.x, sum.low.y, sum.low.z,
        sum.high.x, sum.high.y, sum.high.z, sum.least,
    );
    let line = (sum.bin % CACHED_BINS) * BIN_WORDS;
    let claim = atomicCompareExchangeWeak(&cache[line + BIN_CLASS], 0u, sum.bin + 1u);
    if claim.exchanged || claim.old_value == sum.bin + 1u {
        atomicAdd(&cache[line], sum.count);
        for (var word = BIN_HALF; word < BIN_CLASS; word++) {
            atomicMax(&cache[line + word], words[word]);
        }
    } else {
        for (var word = 0u; word < BIN_CLASS; word++) {
            add_to_census(sum.bin, word, words[word]);
        }
    }
}

fn body_count() -> u32 {
    if source.counter == ABSENT {
        return source.count;
    }
    return min(source.count, counters[source.counter]);
}

fn is_enabled(body: u32) -> bool {
    return source.flags == ABSENT || (word_of(body, source.flags) & source.enabled_bits) != 0u;
}

@compute @workgroup_size(WORKGROUP)
fn main(
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
) {
    for (var word = lane; word < CACHED_BINS * BIN_WORDS; word += WORKGROUP) {
        atomicStore(&cache[word], 0u);
    }
    workgroupBarrier();

    var sum = Sum();
    let count = body_count();
    let first = group_index(group, groups) * WORKGROUP * BODIES_PER_THREAD;
    let end = min(first + WORKGROUP * BODIES_PER_THREAD, slot_count(source));
    for (var index = first + lane; index < end; index += WORKGROUP) {
        var bin = SKIPPED;
        if index < count && is_enabled(index) {
            let body = load_body(index);
            if body.is_valid {
                let extent = extent_of_body(body);
                bin = bin_of(extent.half);
                if bin != sum.bin && sum.count > 0u {
                    flush(sum);
                    sum = Sum();
                }
                sum.bin = bin;
                sum.count++;
                sum.half = max(sum.half, bitcast<vec3u>(extent.half));
                let centre = ordered(bitcast<vec3u>(extent.centre));
                sum.low = max(sum.low, ~centre);
                sum.high = max(sum.high, centre);
                sum.least = max(sum.least, ~bitcast<u32>(longest(extent.half)));
            }
        }
        // The bin is stored for later stages. If they computed it again, they might round
        // differently and pick another.
        bins[index] = bin;
    }
    if sum.count > 0u {
        flush(sum);
    }
    workgroupBarrier();

    for (var place = lane; place < CACHED_BINS * BIN_WORDS; place += WORKGROUP) {
        let word = place % BIN_WORDS;
        let owner = atomicLoad(&cache[place - word + BIN_CLASS]);
        if owner != 0u && word != BIN_CLASS {
            add_to_census(owner - 1u, word, atomicLoad(&cache[place]));
        }
    }
}
