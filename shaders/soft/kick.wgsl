// A step: each grain sums its contacts in order of id, takes the kick, and drifts on to the middle of the
// next step.

const INERTIA = 0.4f;
const MAX_OVERLAP = 0.8f;
const MAX_TRAVEL = 0.25f;

@group(0) @binding(2) var<storage, read_write> next: array<Body>;
@group(0) @binding(3) var<storage> midstep: array<Body>;
@group(0) @binding(4) var<storage, read_write> slot_data: array<SlotData>;
@group(0) @binding(5) var<storage, read_write> partners: array<u32>;
@group(0) @binding(6) var<storage, read_write> histories: array<f32>;
@group(0) @binding(7) var<storage> laws: array<Law>;
@group(0) @binding(8) var<storage, read_write> id_data: array<IdData>;

struct Load { force: vec3f, torque: vec3f, is_crushed: bool }

// Adds a contact to a servo's sums. They are 64-bit integers, so the order cannot matter.
fn add_to_servo(index: u32, force: vec3f, impedance: f32) {
    let servo = setup.servos[index];
    let load = dot(force, to_float(servo.direction).xyz * 0x1p-62f);
    let shares = vec2(load, impedance * servo.max_speed) * servo.per_force;
    let rounded = vec4(shares.x * LOAD_UNIT, ceil(shares.y * IMPEDANCE_UNIT), 0.0, 0.0);
    let terms = to_wide(clamp(rounded, vec4(-LARGEST_TERM), vec4(LARGEST_TERM)));
    for (var sum = 0u; sum < 2u; sum++) {
        let before = atomicAdd(&board.control.servos[index].sums[2u * sum], terms.low[sum]);
        let carry = u32(before + terms.low[sum] < before);
        atomicAdd(&board.control.servos[index].sums[2u * sum + 1u], terms.high[sum] + carry);
    }
}

// The load from one entry of the grain's list. It also advances the contact's history.
fn load_from(body: Body, entry: u32) -> Load {
    let marked = partners[entry];
    let partner = marked & ~(TOUCHING | HIDDEN);
    if HAS_MESHES && (marked & HIDDEN) != 0u {
        partners[entry] = partner;
        return Load();
    }
    let radius = radius_of(body);
    var contact: Contact;
    var kinds = vec2(body.tag >> ID_BITS);
    var servo = NONE;
    var smaller = radius;
    var is_reversed = false;
    if SHAPES == 0u || partner < setup.count {
        let other = midstep[partner];
        is_reversed = id_of(other.tag) < id_of(body.tag);
        contact = grain_contact(body, other, is_reversed);
        kinds.y = other.tag >> ID_BITS;
        smaller = min(radius, radius_of(other));
    } else {
        let number = wall_of(partner - setup.count);
        let wall = wall_at(number, current_step());
        contact = wall_contact(body, wall, partner - setup.count - wall.first_part);
        kinds.y = setup.rows + number;
        servo = wall.servo;
    }
    let is_touching = contact.overlap > -setup.reach;
    if is_touching != (marked != partner) {
        partners[entry] = marked ^ TOUCHING;
    }
    if !is_touching {
        return Load();
    }
    // Both grains must use the same law, so the one of lower id picks the row.
    kinds = select(kinds, kinds.yx, is_reversed);
    let law = laws[kinds.x * (setup.rows + setup.walls) + kinds.y];
    let response = respond(law, contact, entry * setup.width, marked != partner);
    let side = select(1.0, -1.0, is_reversed);
    let arm = contact.normal * (0.5 * contact.overlap - radius);
    let torque = cross(arm, response.tangential_force) + response.couple * side;
    let force = contact.normal * response.normal_force + response.tangential_force;
    if HAS_SERVOS && servo != NONE {
        add_to_servo(servo, force, response.spring * setup.dt + response.dashpot + response.impedance);
    }
    return Load(force * side, torque, contact.overlap > MAX_OVERLAP * smaller);
}

// Compilers may regroup float arithmetic, but not across this.
fn fenced(value: vec3f) -> vec3f {
    return bitcast<vec3f>(bitcast<vec3u>(value) ^ vec3(setup.zero));
}

// Knuth's two-sum. The lower part is cut to 48 bits in all, so that an f64 holds both exactly.
fn accelerate(slot: u32, before: vec3f, kick: vec3f) -> vec3f {
    let velocity_low = slot_data[slot].velocity_low;
    let change = fenced(fenced(kick) + vec3(velocity_low[0], velocity_low[1], velocity_low[2]));
    let sum = fenced(before + change);
    let taken = fenced(sum - before);
    let lost = fenced(before - fenced(sum - taken)) + fenced(change - taken);
    let exponent = vec3(exponent_of(sum.x), exponent_of(sum.y), exponent_of(sum.z));
    let last_bit = max(exponent - 47, vec3(-120));
    let kept = ldexp(trunc(ldexp(lost, -last_bit)), last_bit);
    slot_data[slot].velocity_low = array(kept.x, kept.y, kept.z);
    return sum;
}

// Whether a vector is on its way to overflow, or is not finite. WGSL lets arithmetic and comparisons
// do anything with an infinity or a NaN, so this looks at the bits, and stops a run before them.
fn is_huge(vector: vec3f) -> bool {
    return any((bitcast<vec3u>(vector) & vec3(0x7fffffffu)) > vec3(bitcast<u32>(0x1p60f)));
}

// Wraps a place into the periodic box, and updates the grain's image count and list anchor to
// match.
fn wrapped(slot: u32, id: u32, place: Wide) -> Wide {
    let periods = crossings(place);
    if all(periods == vec3(0)) {
        return place;
    }
    let inside = subtract(place, lattice_vector(periods));
    let jump = coarse_position(inside) - coarse_position(place);
    let anchor = slot_data[slot].anchor;
    slot_data[slot].anchor = array(anchor[0] + jump.x, anchor[1] + jump.y, anchor[2] + jump.z);
    let image = id_data[id].image;
    id_data[id].image = array(image[0] + periods.x, image[1] + periods.y, image[2] + periods.z);
    return inside;
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= setup.count {
        return;
    }
    let step = current_step();
    let is_waiting = must_wait();
    if slot == 0u {
        board.control.done[1u - setup.parity] = step + u32(!is_waiting);
        board.control.mesh_travel += select(setup.mesh_step, 0.0, is_waiting);
        if is_waiting && atomicLoad(&board.control.stop) != 0u {
            atomicStore(&board.control.steps, 0u);
        }
    }
    var body = midstep[slot];
    if is_waiting || is_frozen(body) {
        next[slot] = body;
        return;
    }
    var sum = Load();
    let first = atomicLoad(&slot_data[slot].first);
    let end = first + atomicLoad(&slot_data[slot].count);
    for (var entry = first; entry < end; entry++) {
        let load = load_from(body, entry);
        let is_crushed = sum.is_crushed || load.is_crushed;
        sum = Load(sum.force + load.force, sum.torque + load.torque, is_crushed);
    }

    let id = id_of(body.tag);
    let radius = radius_of(body);
    let kick = (sum.force * body.inverse_mass + setup.gravity) * setup.dt;
    body.velocity = accelerate(slot, body.velocity, kick);
    body.spin += sum.torque * (setup.dt * body.inverse_mass / (INERTIA * radius * radius));
    body.place = midway(body);
    if is_periodic() {
        body.place = wrapped(slot, id, body.place);
    }
    let is_far = any(magnitude(body.place).high.xyz >= vec3(1u << 30u));
    body.place = midway(body);
    next[slot] = body;
    if has_left_skin(body.place, slot_data[slot].anchor) {
        atomicStore(&board.control.stale_at, step + 1u);
    }

    let is_wild = is_huge(sum.force) || is_huge(sum.torque)
        || is_huge(body.velocity) || is_huge(body.spin);
    let is_fast = is_wild || length(body.velocity * setup.dt) > MAX_TRAVEL * radius;
    if sum.is_crushed || is_fast || is_far {
        let cause = select(select(2u, 1u, is_fast), 0u, sum.is_crushed);
        atomicMin(&board.control.halt, 4u * id + cause);
        atomicStore(&board.control.steps, step + 1u);
    }
    check_loops();
}
