// What the soft solver's kernels share. Positions and radii are 64-bit integers, whose unit is
// called a quantum. Floats are in the world's units, unless a comment says quanta.

const MAX_LEVELS = 24u;
// A grain's list holds while it has moved less than this share of its radius.
const SKIN = 0.125f;
const NONE = 0xffffffffu;
const ID_BITS = 24u;
// Set in an entry of a neighbour list while the two are in contact, and so have a history.
const TOUCHING = 0x80000000u;
// Set by `bearing.wgsl` in the entry of a triangle that has no contact, and cleared by `kick.wgsl`.
const HIDDEN = 0x40000000u;

const MAX_SERVOS = 8u;
// What stands for one in a servo's sums, and the most that one contact adds to either.
const LOAD_UNIT = 0x1p32f;
const IMPEDANCE_UNIT = 0x1p20f;
const LARGEST_TERM = 0x1p46f;
// A servo's travel counts 2^TRAVEL_SHIFT quanta, so that an f64 holds it exactly.
const TRAVEL_SHIFT = 10i;

// The bits of `Control.stop`, which say why the remaining steps do nothing.
const FULL_STASH = 1u;
const FULL_LISTS = 2u;
const LOOP_ENDED = 4u;

// The grid for the grains whose radii are within one factor of two.
struct Level {
    // A fixed-point factor from quanta to 2^-16 of a cell.
    scale: vec2u,
    cells_per_quantum: f32,
    // The largest radius in the level, in quanta.
    radius: f32,
}

struct Servo {
    direction: Wide,
    max_speed: f32,
    // One over the force that it holds.
    per_force: f32,
}

struct ServoState {
    // The low and the high word of the load, and then of the impedance, in this step.
    sums: array<atomic<u32>, 4>,
    travel: vec2u,
    speed: f32,
}

struct Setup {
    corner: Wide,
    periods: Wide,
    edges: array<Wide, 3>,
    // Largest first.
    levels: array<Level, MAX_LEVELS>,
    servos: array<Servo, MAX_SERVOS>,
    gravity: vec3f,
    dt: f32,
    // One over each period in quanta, or 0 on an axis that is not periodic.
    inverse_periods: vec3f,
    // The length of a quantum.
    quantum: f32,
    // x per y, x per z, and y per z.
    shear: vec3f,
    // Multiplies a velocity to give the quanta moved in half a step.
    half_step: f32,
    count: u32,
    rows: u32,
    walls: u32,
    moving_walls: u32,
    level_count: u32,
    buckets: u32,
    // The words of a contact's history, at least 3.
    width: u32,
    dim: u32,
    list_room: u32,
    stash_room: u32,
    // 0 and 1 in turn. Each `kick` swaps the two buffers of grains, and the two counts of steps.
    parity: u32,
    // Always 0, which no compiler can know. It keeps some code from being optimised away.
    zero: u32,
    // The widest gap across which a contact term acts.
    reach: f32,
    // The most that any triangle moves in a step, over the least radius.
    mesh_step: f32,
}

struct Control {
    // The first step that must not be taken. A halt or a stop lowers it.
    steps: atomic<u32>,
    // The steps taken. A `kick` reads the one at `Setup.parity`, and writes the other.
    done: array<u32, 2>,
    // The step before which the neighbour lists must be rebuilt, or NONE. A `kick` only ever names
    // the next step, so its threads all agree on whether to take theirs.
    stale_at: atomic<u32>,
    // Whether the stash holds the history, and the lists nothing.
    is_stashed: u32,
    stop: atomic<u32>,
    // The least `4 * id + cause` of any grain that blew up, or NONE.
    halt: atomic<u32>,
    // In a rebuild, the room claimed so far in the buckets, the lists and the stash.
    binned: atomic<u32>,
    listed: atomic<u32>,
    stashed: atomic<u32>,
    rebuilds: u32,
    // The grains that `select.wgsl` has found, or the bits of the top speed from `halo.wgsl`.
    selected: atomic<u32>,
    servos: array<ServoState, MAX_SERVOS>,
    // The sum of `Setup.mesh_step` since the lists were built.
    @size(16) mesh_travel: f32,
}

struct Wall {
    // The anchor and the radius.
    place: Wide,
    // A unit vector, or the quaternion of a field or a mesh.
    direction: Wide,
    velocity: vec3f,
    shape: u32,
    spin: vec3f,
    // Its index among the moving walls, or NONE.
    moving_index: u32,
    surface_velocity: vec3f,
    // Its index among the servos, or NONE.
    servo: u32,
    // The numbers by which lists name its faces or triangles.
    first_part: u32,
    parts: u32,
    // Where its field or mesh is on the board.
    row: u32,
}

// `rows` holds all the walls, then the moving walls for each step, and then the fields and meshes.
// They share a binding with the control because `kick.wgsl` is at WebGPU's limit of bindings.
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

// The data of a grain that its neighbours never read, stored by slot.
struct SlotData {
    // Its neighbour list, as a range of entries.
    first: atomic<u32>,
    count: atomic<u32>,
    // What is left of the velocity after rounding it to f32.
    velocity_low: array<f32, 3>,
    // Its `coarse_position` when the lists were built.
    anchor: array<u32, 3>,
}

// The data of a grain that must outlast a change of slots, stored by id.
struct IdData {
    // Its contacts in the stash.
    first: u32,
    count: u32,
    // Held here while the history is in the stash.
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

// Whether `body`, rather than `other`, saves their history in the stash. A frozen grain has no
// list, so it never does.
fn owns_history(body: Body, other: Body) -> bool {
    return is_frozen(other) || id_of(body.tag) < id_of(other.tag);
}

fn half_step(velocity: vec3f) -> Wide {
    return to_wide(vec4(velocity * setup.half_step, 0.0));
}

// The grain's place half a step later.
fn midway(body: Body) -> Wide {
    return add(body.place, half_step(body.velocity));
}

const COARSE_BITS = 20;

// The low 32 bits of the centre, in a unit of about 2^-COARSE_BITS of the radius. That is enough to
// tell how far a grain has moved since the lists were built.
fn coarse_position(place: Wide) -> vec3u {
    return shifted(place, 32 + COARSE_BITS - exponent_of(to_float(place).w)).high.xyz;
}

// Whether a grain at this place has left the skin around its `anchor`.
fn has_left_skin(place: Wide, anchor: array<u32, 3>) -> bool {
    let radius = to_float(place).w;
    let travel = bitcast<vec3i>(coarse_position(place) - vec3(anchor[0], anchor[1], anchor[2]));
    return length(vec3f(travel)) > 0.99 * SKIN * ldexp(radius, COARSE_BITS - exponent_of(radius));
}

fn current_step() -> u32 {
    return board.control.done[setup.parity];
}

fn is_due() -> bool {
    return current_step() < atomicLoad(&board.control.steps);
}

fn is_stale() -> bool {
    return atomicLoad(&board.control.stale_at) <= current_step();
}

// Whether the current step must not be taken.
fn must_wait() -> bool {
    return !is_due() || is_stale();
}

var<workgroup> must_rebuild: u32;

// Whether the rebuild kernels have work to do. This is a workgroup barrier: one lane reads the
// control, since otherwise every thread would queue for one cache line. `despite` is the stop bit
// that the calling kernel may raise itself. Ignoring it lets the kernel finish counting the room
// that it needs.
fn is_rebuilding(lane: u32, despite: u32) -> bool {
    if lane == 0u {
        let is_wanted = is_due() && is_stale();
        must_rebuild = u32(is_wanted && (atomicLoad(&board.control.stop) & ~despite) == 0u);
    }
    return workgroupUniformLoad(&must_rebuild) != 0u;
}

// Some drivers silently end every loop once a thread has made 65,535 iterations in all. Call this
// last: if its own short loop is cut off, the run stops with an error.
fn check_loops() {
    var turns = 0u;
    while turns < setup.zero + 2u {
        turns = turns * (setup.zero + 1u) + 1u;
    }
    if turns != 2u {
        atomicOr(&board.control.stop, LOOP_ENDED);
    }
}
