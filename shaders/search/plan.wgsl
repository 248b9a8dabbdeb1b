// Plan: groups the bodies into classes, and measures how far apart the bodies of each class are.
// `keys` chooses the cell sizes from that.
//
// The spacing is estimated from all pairs of about 4 sqrt(n) random bodies. As in the birthday
// problem, that is enough for some of the pairs to be neighbours. An estimate from count and volume
// would be misled by outliers, and by clusters that are far apart. Each workgroup compares two
// tiles of samples.

// The samples in a tile, one for each lane. `find_classes` needs a lane for each octave.
const SAMPLE_TILE = OCTAVES;

@group(0) @binding(3) var<storage, read_write> census: array<atomic<u32>>;
@group(0) @binding(4) var<storage> bins: array<u32>;

struct Sample {
    centre: vec3f,
    size_class: u32,
    body: u32,
}

var<workgroup> tile: array<Sample, SAMPLE_TILE>;

fn draw(number: u32) -> Sample {
    let body = scramble(scramble(number + 1u)) % slot_count(source);
    let bin = bins[body];
    if bin == SKIPPED {
        return Sample(vec3(0.0), SKIPPED, body);
    }
    return Sample(extent_of_body(load_body(body)).centre, class_of(bin), body);
}

fn three_totals(size_class: u32, word: u32) -> vec3u {
    let at = size_class * BIN_WORDS + word;
    return vec3(atomicLoad(&totals[at]), atomicLoad(&totals[at + 1u]), atomicLoad(&totals[at + 2u]));
}

@compute @workgroup_size(SAMPLE_TILE)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    if group.y < group.x {
        return;
    }
    let classes = find_classes(lane);
    if group.y == 0u {
        publish_classes(lane);
    }
    // A lone class that only searches itself does best with cells as small as its bodies.
    if classes < 2u && source.is_shared == 0u {
        return;
    }
    tile[lane] = draw(group.y * SAMPLE_TILE + lane);
    workgroupBarrier();
    let own = draw(group.x * SAMPLE_TILE + lane);
    if own.size_class == SKIPPED {
        return;
    }
    let width = 2.0 * bitcast<vec3f>(three_totals(own.size_class, BIN_HALF));
    var nearest = 8.0 * FAR;
    for (var place = select(0u, lane + 1u, group.x == group.y); place < SAMPLE_TILE; place++) {
        if tile[place].size_class == own.size_class && tile[place].body != own.body {
            // Cells are never smaller than the bodies, so shorter offsets do not count.
            let offset = abs(tile[place].centre - own.centre);
            nearest = min(nearest, longest(select(vec3(0.0), offset, offset > width)));
        }
    }
    let low = unordered(~three_totals(own.size_class, BIN_LOW));
    let span = span_of(low, unordered(three_totals(own.size_class, BIN_HIGH)));
    if half_octave(nearest) <= span {
        let depth = min(span - half_octave(nearest), DISTANCES - 1u);
        atomicAdd(&census[HISTOGRAMS + own.size_class * DISTANCES + depth], 1u);
    }
}
