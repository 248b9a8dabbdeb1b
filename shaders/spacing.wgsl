// Spacing: how far apart the bodies of each class are, from all pairs of a few times sqrt(n)
// samples. By the birthday bound some of those are neighbours. Unlike count over volume, this is
// not fooled by strays or by clouds far apart. A workgroup compares two tiles of samples.

@group(0) @binding(3) var<storage, read_write> census: array<atomic<u32>>;
@group(0) @binding(4) var<storage> entries: array<vec2u>;
@group(0) @binding(5) var<uniform> plan: Plan;

struct Sample {
    centre: vec3f,
    size_class: u32,
    body: u32,
}

var<workgroup> tile: array<Sample, WORKGROUP>;

fn draw(number: u32) -> Sample {
    let body = scramble(scramble(number + 1u)) % arrayLength(&entries);
    let bin = entries[body].x;
    if bin == SKIPPED {
        return Sample(vec3(0.0), SKIPPED, body);
    }
    let size_class = atomicLoad(&census[bin * BIN_WORDS + BIN_CLASS]);
    return Sample(extent_of(load_body(body).shape, space).centre, size_class, body);
}

@compute @workgroup_size(WORKGROUP)
fn main(@builtin(workgroup_id) group: vec3u, @builtin(local_invocation_index) lane: u32) {
    // A lone class that only searches itself does best with cells as small as its bodies.
    if group.y < group.x || (plan.class_count < 2u && source.is_shared == 0u) {
        return;
    }
    tile[lane] = draw(group.y * WORKGROUP + lane);
    workgroupBarrier();
    let own = draw(group.x * WORKGROUP + lane);
    if own.size_class == SKIPPED {
        return;
    }
    let grid = plan.classes[own.size_class];
    var nearest = 8.0 * FAR;
    for (var place = select(0u, lane + 1u, group.x == group.y); place < WORKGROUP; place++) {
        if tile[place].size_class == own.size_class && tile[place].body != own.body {
            // Cells are never smaller than the bodies, so shorter offsets do not count.
            let offset = abs(tile[place].centre - own.centre);
            nearest = min(nearest, longest(select(vec3(0.0), offset, offset > 2.0 * grid.half)));
        }
    }
    if half_octave(nearest) <= grid.span {
        let depth = min(grid.span - half_octave(nearest), DISTANCES - 1u);
        atomicAdd(&census[HISTOGRAMS + own.size_class * DISTANCES + depth], 1u);
    }
}
