// After a step: each servo takes the sums that `kick.wgsl` left, and moves its wall, as in
// `src/contact/servo.rs`.

@compute @workgroup_size(MAX_SERVOS)
fn main(@builtin(local_invocation_index) index: u32) {
    if must_wait() {
        return;
    }
    let servo = &board.control.servos[index];
    let sums = to_float(Wide(
        vec4(atomicExchange(&(*servo).sums[0], 0u), atomicExchange(&(*servo).sums[2], 0u), 0u, 0u),
        vec4(atomicExchange(&(*servo).sums[1], 0u), atomicExchange(&(*servo).sums[3], 0u), 0u, 0u),
    ));
    let missing = 1.0 - sums.x / LOAD_UNIT;
    let share = clamp(missing * IMPEDANCE_UNIT / max(2.0 * sums.y, 1.0), -1.0, 1.0);
    let speed = setup.servos[index].max_speed * share;
    let step = to_wide(vec4(ldexp(2.0 * speed * setup.half_step, -TRAVEL_SHIFT)));
    let travel = add(Wide((*servo).travel.xxxx, (*servo).travel.yyyy), step);
    (*servo).travel = vec2(travel.low.x, travel.high.x);
    (*servo).speed = speed;
}
