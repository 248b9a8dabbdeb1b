// The overlap and the normal between a grain and a wall. Lengths are in quanta.

// The shapes of wall. Grains are outside a ROD and inside a DRUM, and a PLATE has a round opening.
const PLANE = 0u;
const BALL = 1u;
const ROD = 2u;
const DRUM = 3u;
const PLATE = 4u;
const FIELD = 5u;
const MESH = 6u;

// The host defines SHAPES, with a bit for each shape that the kernel must handle. The compiler drops
// the code of the others.
const HAS_MESHES = (SHAPES & (1u << MESH)) != 0u;

fn has_shape(wall: Wall, shape: u32) -> bool {
    return (SHAPES & (1u << shape)) != 0u && wall.shape == shape;
}

struct Clearance {
    overlap: f32,
    // From the wall towards the grain.
    normal: vec3f,
    // From the anchor of the wall's nearest image to the grain.
    offset: vec3f,
}

const WALL_ROWS = 8u;

// The host places a wall as if its servo had not moved it.
fn wall_in(index: u32) -> Wall {
    let row = WALL_ROWS * index;
    let moving = board.rows[row + 4u];
    let turning = board.rows[row + 5u];
    let driven = board.rows[row + 6u];
    let parts = board.rows[row + 7u];
    var wall = Wall(
        Wide(board.rows[row], board.rows[row + 1u]),
        Wide(board.rows[row + 2u], board.rows[row + 3u]),
        bitcast<vec3f>(moving.xyz), moving.w,
        bitcast<vec3f>(turning.xyz), turning.w,
        bitcast<vec3f>(driven.xyz), driven.w,
        parts.x, parts.y, parts.z,
    );
    if HAS_SERVOS && wall.servo != NONE {
        let direction = setup.servos[wall.servo].direction;
        let travel = board.control.servos[wall.servo].travel;
        let distance = shifted(Wide(travel.xxxx, travel.yyyy), TRAVEL_SHIFT);
        wall.place = add(wall.place, scaled(distance, direction));
        wall.velocity += to_float(direction).xyz * 0x1p-62f * board.control.servos[wall.servo].speed;
    }
    return wall;
}

// The number of the wall that has this part.
fn wall_of(part: u32) -> u32 {
    for (var wall = 0u; wall < setup.walls && part >= setup.walls; wall++) {
        let parts = board.rows[WALL_ROWS * wall + 7u];
        if part - parts.x < parts.y {
            return wall;
        }
    }
    return part;
}

fn moving_wall_at(moving_wall: u32, step: u32) -> Wall {
    return wall_in(setup.walls + step * setup.moving_walls + moving_wall);
}

fn wall_at(number: u32, step: u32) -> Wall {
    let wall = wall_in(number);
    if wall.moving_index == NONE {
        return wall;
    }
    return moving_wall_at(wall.moving_index, step);
}

fn direction_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let size = length(vector);
    return select(otherwise, vector / max(size, 0.5), size > 0.0);
}

// Some unit vector at a right angle to `axis`.
fn any_across(axis: vec3f) -> vec3f {
    let side = select(-1.0, 1.0, axis.z >= 0.0);
    let a = -1.0 / (side + axis.z);
    return vec3(axis.x * axis.y * a, side + axis.y * axis.y * a, -axis.y);
}

// Of any wall but a mesh. Only the inside of a box or a can has more than one face.
fn clearance(place: Wide, wall: Wall, face: u32) -> Clearance {
    var offset = subtract(place, wall.place);
    if SHAPES != 1u << PLANE && wall.shape != PLANE {
        offset = nearest(offset);
    }
    let rough = to_float(offset).xyz;
    if has_shape(wall, FIELD) {
        let found = from_field(rough, wall, face);
        return Clearance(to_float(place).w - found.w, found.xyz, rough);
    }
    let both_radii = add(place, wall.place);
    if has_shape(wall, BALL) {
        let overlap = excess(choose(offset, both_radii, LAST));
        return Clearance(overlap, direction_or(rough, vec3(0.0, 1.0, 0.0)), rough);
    }
    let axis = to_float(wall.direction).xyz * 0x1p-62f;
    let height = along(offset, wall.direction);
    if has_shape(wall, PLANE) {
        return Clearance(to_float(subtract(place, height)).w, axis, rough);
    }
    let across = subtract(offset, scaled(height, wall.direction));
    let outward = direction_or(to_float(across).xyz, any_across(axis));
    if has_shape(wall, ROD) {
        return Clearance(excess(choose(across, both_radii, LAST)), outward, rough);
    }
    if has_shape(wall, DRUM) {
        let room = subtract(wall.place, place);
        return Clearance(-excess(choose(across, room, LAST)), -outward, rough);
    }
    if !has_shape(wall, PLATE) {
        return Clearance();
    }
    // How far the centre is inside the plate's opening: an estimate, and then what that missed.
    var inside = Wide();
    let estimate = excess(choose(across, wall.place, LAST));
    if estimate > 0.0 {
        inside = to_wide(vec4(estimate));
        let missed = excess(choose(across, subtract(wall.place, inside), LAST));
        inside = add(inside, to_wide(vec4(missed)));
    }
    let legs = Wide(
        vec4(height.low.x, inside.low.w, 0u, place.low.w),
        vec4(height.high.x, inside.high.w, 0u, place.high.w),
    );
    let sides = to_float(legs);
    return Clearance(excess(legs), direction_or(axis * sides.x - outward * sides.y, axis), rough);
}
