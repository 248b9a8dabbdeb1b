// The ranges table is scanned in chunks, and each workgroup takes a span of them. Spans are few
// enough that a workgroup can add up the totals of all those before its own.

const CHUNK_BUCKETS = 2048u;
const CHUNK_VECTORS = CHUNK_BUCKETS / 4u;
const MAX_SPANS = 1024u;

@group(0) @binding(0) var<uniform> plan: Plan;
@group(0) @binding(1) var<storage, read_write> ranges: array<vec4u>;
@group(0) @binding(2) var<storage, read_write> totals: array<u32, MAX_SPANS>;

// A span's first vector and its end. One bucket past the last stands for the end of the table.
fn span_of(group: u32) -> vec2u {
    let chunks = plan.buckets / CHUNK_BUCKETS + 1u;
    let each = (chunks + MAX_SPANS - 1u) / MAX_SPANS;
    return min((group + vec2(0u, 1u)) * each, vec2(chunks)) * CHUNK_VECTORS;
}
