// What the soft solver's stages share. Floats are in the world's units unless they count quanta.

const MAX_LEVELS = 24u;
// A grain's list holds while it has moved less than this share of its radius.
const SKIN = 0.125f;
const NONE = 0xffffffffu;
const ID_BITS = 24u;
// Marks a partner whose springs are wound.
const TOUCHING = 0x80000000u;

// Why the remaining steps do nothing.
const FULL_STASH = 1u;
const FULL_LISTS = 2u;
const LOOP_ENDED = 4u;

// Grains of like size, and their grid.
struct Level {
    // From quanta to 2^-16 of a cell.
    scale: vec2u,
    cells_per_quantum: f32,
    // The largest, in quanta.
    radius: f32,
}

struct Setup {
    corner: Wide,
    periods: Wide,
    edges: array<Wide, 3>,
    // Largest first.
    levels: array<Level, MAX_LEVELS>,
    gravity: vec3f,
    dt: f32,
    // Per quantum, and 0 on an axis that is not periodic.
    inverse_periods: vec3f,
    quantum: f32,
    // x per y, x per z, and y per z.
    shear: vec3f,
    // From a velocity to the quanta of half a step.
    half_step: f32,
    count: u32,
    rows: u32,
    walls: u32,
    moving_walls: u32,
    level_count: u32,
    buckets: u32,
    // The words of a contact's springs: 3, or 6 with rolling friction.
    width: u32,
    dim: u32,
    list_room: u32,
    stash_room: u32,
    is_hertz: u32,
    // No compiler can know that this is 0.
    zero: u32,
    // The widest gap across which a contact term acts.
    reach: f32,
}

struct Control {
    // The steps asked for, those taken, and the one under way.
    steps: u32,
    done: u32,
    current: u32,
    is_due: u32,
    is_stale: atomic<u32>,
    // Whether the stash holds the history, and the lists nothing.
    is_stashed: u32,
    stop: atomic<u32>,
    // The least of 4 * id + cause.
    halt: atomic<u32>,
    binned: atomic<u32>,
    listed: atomic<u32>,
    stashed: atomic<u32>,
    rebuilds: u32,
}

struct Wall {
    // The anchor and the radius.
    place: Wide,
    // A unit vector, or a field's quaternion.
    direction: Wide,
    velocity: vec3f,
    shape: u32,
    spin: vec3f,
    // In the first row, its place among the movers, or NONE. In a row of movers, its number.
    cross_index: u32,
}

// A row of all the walls, and then a row of the moving ones for each step, and then the distance
// fields. They share a binding because the kick has none to spare.
struct Board { control: Control, rows: array<vec4u> }

struct Body {
    // The centre and the radius.
    place: Wide,
    velocity: vec3f,
    // One over the mass, and 0 if it is frozen.
    inverse_mass: f32,
    spin: vec3f,
    // The id, and above it the row of laws.
    tag: u32,
}

// What only the grain itself reads.
struct SlotData {
    first: atomic<u32>,
    count: atomic<u32>,
    // The velocity's lower bits.
    velocity_low: array<f32, 3>,
    // Its `coarse_position` when the lists were built.
    anchor: array<u32, 3>,
}

// Kept in order of id.
struct IdData {
    // Its contacts in the stash.
    first: u32,
    count: u32,
    // Held here while the grains are sorted.
    velocity_low: array<f32, 3>,
    image: array<i32, 3>,
}

struct Bucket { first: atomic<u32>, count: atomic<u32> }

@group(0) @binding(0) var<uniform> setup: Setup;
@group(0) @binding(1) var<storage, read_write> board: Board;

struct Thread {
    @builtin(workgroup_id) group: vec3u,
    @builtin(num_workgroups) groups: vec3u,
    @builtin(local_invocation_index) lane: u32,
}

fn index_of(thread: Thread) -> u32 {
    return group_index(thread.group, thread.groups) * WORKGROUP + thread.lane;
}

fn id_of(tag: u32) -> u32 {
    return tag & ((1u << ID_BITS) - 1u);
}

fn is_frozen(body: Body) -> bool {
    return body.inverse_mass == 0.0;
}

// Which of two grains keeps their history in the stash.
fn owns_history(body: Body, other: Body) -> bool {
    return is_frozen(other) || id_of(body.tag) < id_of(other.tag);
}

fn half_step(velocity: vec3f) -> Wide {
    return to_wide(vec4(velocity * setup.half_step, 0.0));
}

// Where its forces are taken.
fn midway(body: Body) -> Wide {
    return add(body.place, half_step(body.velocity));
}

const COARSE_BITS = 20;

// 32 bits of the centre, in which the radius has MARK_BITS after its first.
fn coarse_position(place: Wide) -> vec3u {
    return shifted(place, 32 + COARSE_BITS - exponent_of(to_float(place).w)).high.xyz;
}

var<workgroup> must_rebuild: u32;

// A barrier. One lane asks for all, or every thread would queue for one cache line. A stage passes
// the stop that it may raise itself, so that it counts all the room it needs.
fn is_rebuilding(lane: u32, despite: u32) -> bool {
    if lane == 0u {
        let is_wanted = board.control.is_due != 0u && atomicLoad(&board.control.is_stale) != 0u;
        must_rebuild = u32(is_wanted && (atomicLoad(&board.control.stop) & ~despite) == 0u);
    }
    return workgroupUniformLoad(&must_rebuild) != 0u;
}

// Some drivers end every loop at once after 65,535 turns in all. Call this last.
fn check_loops() {
    var turns = 0u;
    while turns < setup.zero + 2u {
        turns = turns * (setup.zero + 1u) + 1u;
    }
    if turns != 2u {
        atomicOr(&board.control.stop, LOOP_ENDED);
    }
}
