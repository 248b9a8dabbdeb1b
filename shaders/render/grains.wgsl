// Turns the soft solver's grains into coloured balls in view space, and counts their contacts. It
// reads the solver's own buffers, so the grains never go to the host.

const SHADES = 256u;
const BY_SPEED = 0u;
const BY_TYPE = 1u;
const BY_CONTACTS = 2u;

struct GrainParams {
    // The camera's target, in the solver's fixed-point coordinates.
    origin: Wide,
    // The axes of view space, in world coordinates.
    axes: array<vec4f, 3>,
    // A centre is hidden if it is above this plane in view space.
    cut: vec4f,
    palette: array<vec4u, SHADES / 4u>,
    per_quantum: f32,
    // The factor from a speed or a number of contacts to an index into the palette.
    gain: f32,
    colouring: u32,
    count: u32,
    counts_contacts: u32,
}

struct Ball { place: array<f32, 4>, colour: u32 }

@group(0) @binding(2) var<uniform> params: GrainParams;
@group(0) @binding(3) var<storage, read> bodies: array<Body>;
@group(0) @binding(4) var<storage, read_write> tracks: array<SlotData>;
@group(0) @binding(5) var<storage, read> partners: array<u32>;
@group(0) @binding(6) var<storage, read_write> balls: array<Ball>;
@group(0) @binding(7) var<storage, read_write> pairs: atomic<u32>;

fn count_contacts(slot: u32, body: Body) -> u32 {
    let first = atomicLoad(&tracks[slot].first);
    var contacts = 0u;
    var kept = 0u;
    for (var end = first + atomicLoad(&tracks[slot].count); end > first; end--) {
        let partner = partners[end - 1u] ^ TOUCHING;
        if partner < params.count {
            contacts++;
            kept += u32(owns_history(body, bodies[partner]));
        }
    }
    atomicAdd(&pairs, kept);
    return contacts;
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= params.count {
        return;
    }
    let body = bodies[slot];
    var contacts = 0u;
    if params.counts_contacts != 0u {
        contacts = count_contacts(slot, body);
    }
    var shade = body.tag >> ID_BITS;
    if params.colouring != BY_TYPE {
        let value = select(length(body.velocity), f32(contacts), params.colouring == BY_CONTACTS);
        shade = u32(min(value * params.gain + 0.5, f32(SHADES - 1u)));
    }
    // Subtracting in integers, before converting to f32, keeps the detail of a scene far from the
    // origin.
    let offset = to_float(subtract(body.place, params.origin)) * params.per_quantum;
    let at = offset.xyz * mat3x3(params.axes[0].xyz, params.axes[1].xyz, params.axes[2].xyz);
    let is_hidden = dot(vec4(at, 1.0), params.cut) > 0.0;
    let colour = select(params.palette[shade / 4u][shade % 4u], 0u, is_hidden);
    balls[slot] = Ball(array(at.x, at.y, at.z, offset.w), colour);
}
