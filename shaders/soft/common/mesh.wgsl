// Triangle walls, as in `src/contact/mesh.rs`. Lengths are in quanta, and in the mesh's own frame.

// No triangle plays a part that is further than this share of a radius from touching.
const HANDOVER_GAP = 0.1f;

// The first row of a mesh on the board. Its nodes follow, two rows each, and then its triangles. A
// triangle is three rows of integers: each has a corner, and then one component of the unit normal.
struct Mesh {
    nodes: u32,
    // A corner counts 2^shift quanta.
    shift: i32,
    // One over the quanta in the unit of the nodes' boxes.
    per_quantum: f32,
}

fn mesh_in(row: u32) -> Mesh {
    let head = board.rows[row];
    return Mesh(head.x, bitcast<i32>(head.y), bitcast<f32>(head.z));
}

// The grain's centre as the periodic images of a mesh see it. `find_images` sets these.
var<private> images: array<Wide, 8>;
var<private> image_count: u32;

fn rolled(a: Wide) -> Wide {
    return Wide(a.low.yzxw, a.high.yzxw);
}

fn cross_wide(factor: Wide, value: Wide) -> Wide {
    return rolled(subtract(scaled(rolled(value), factor), scaled(value, rolled(factor))));
}

// Undoes the rotation of a unit quaternion. In f32, the rounding would be as deep as an overlap.
fn unturned(turn: Wide, value: Wide) -> Wide {
    if all((turn.low.xyz | turn.high.xyz) == vec3(0u)) {
        return value;
    }
    let scalar = Wide(turn.low.wwww, turn.high.wwww);
    let change = cross_wide(turn, subtract(cross_wide(turn, value), scaled(value, scalar)));
    return add(value, add(change, change));
}

fn find_images(place: Wide, wall: Wall, reach: f32) {
    images[0] = subtract(place, wall.place);
    image_count = 1u;
    for (var axis = 2; axis >= 0 && is_periodic(); axis--) {
        let per_period = setup.inverse_periods[axis];
        let known = image_count;
        for (var image = 0u; image < known && per_period != 0.0; image++) {
            let offset = nearest_along(images[image], u32(axis));
            let along_axis = to_float(offset)[axis];
            images[image] = offset;
            if (abs(along_axis) + reach) * per_period > 0.499999 {
                let beyond = negate_where(setup.edges[axis], vec4(along_axis > 0.0));
                images[image_count] = add(offset, beyond);
                image_count++;
            }
        }
    }
    for (var image = 0u; image < image_count; image++) {
        images[image] = unturned(wall.direction, images[image]);
    }
}

fn furthest(place: Wide) -> f32 {
    return (1.0 + HANDOVER_GAP) * to_float(place).w + term_reach();
}

fn from_integers(bits: vec4u, shift: i32) -> Wide {
    return shifted(Wide(bits, bitcast<vec4u>(bitcast<vec4i>(bits) >> vec4(31u))), shift);
}

// The shortest vector to a point from a segment, given the vectors to it from the two ends.
fn from_segment(first: vec3f, second: vec3f) -> vec3f {
    // Starting at the nearer end keeps the rounding small.
    let is_nearer = dot(first, first) <= dot(second, second);
    let near = select(second, first, is_nearer);
    let edge = near - select(first, second, is_nearer);
    return near - edge * clamp(dot(near, edge) / max(dot(edge, edge), 1e-30), 0.0, 1.0);
}

fn shorter(a: vec3f, b: vec3f) -> vec3f {
    return select(b, a, dot(a, a) <= dot(b, b));
}

// The shortest vector to a point from a triangle. Its part along the normal is found in fixed
// point, so the depth in a face is as exact for a large triangle as for a small one.
fn from_triangle(wall: Wall, triangle: u32, point: Wide) -> vec3f {
    let mesh = mesh_in(wall.row);
    let row = wall.row + 1u + 2u * mesh.nodes + 3u * triangle;
    let rows = array(board.rows[row], board.rows[row + 1u], board.rows[row + 2u]);
    let exact = subtract(point, from_integers(rows[0], mesh.shift));
    // Products of four lengths in quanta would overflow.
    let a = to_float(exact).xyz * mesh.per_quantum;
    let b = to_float(subtract(point, from_integers(rows[1], mesh.shift))).xyz * mesh.per_quantum;
    let c = to_float(subtract(point, from_integers(rows[2], mesh.shift))).xyz * mesh.per_quantum;
    let normal_bits = vec4(rows[0].w, rows[1].w, rows[2].w, 0u);
    let normal = vec3f(bitcast<vec3i>(normal_bits.xyz)) * 0x1p-30f;
    let height = to_float(along(exact, Wide(vec4(0u), normal_bits))).x;
    let sides = normal * mat3x3(cross(a, b), cross(b, c), cross(c, a));
    // Past the tip of a needle, rounding can put a point inside every edge, but not beside one.
    let is_beside = dot(a, a - b) * dot(b, a - b) < 0.0 || dot(b, b - c) * dot(c, b - c) < 0.0
        || dot(c, c - a) * dot(a, c - a) < 0.0;
    if all(sides > vec3(0.0)) && is_beside {
        return normal * height;
    }
    let rough = shorter(shorter(from_segment(a, b), from_segment(b, c)), from_segment(c, a));
    return normal * height + (rough - normal * dot(normal, rough)) / mesh.per_quantum;
}

// A triangle's nearest point to any of the `images`.
struct Nearest {
    // From there to the grain's centre.
    offset: vec3f,
    distance: f32,
    image: u32,
}

fn nearest_on(wall: Wall, triangle: u32) -> Nearest {
    var best = Nearest();
    for (var image = 0u; image < image_count; image++) {
        let offset = from_triangle(wall, triangle, images[image]);
        if image == 0u || length(offset) < best.distance {
            best = Nearest(offset, length(offset), image);
        }
    }
    return best;
}

fn triangle_clearance(place: Wide, wall: Wall, triangle: u32) -> Clearance {
    find_images(place, wall, furthest(place));
    let found = nearest_on(wall, triangle);
    let turn = to_float(wall.direction) * 0x1p-62f;
    return Clearance(
        to_float(place).w - found.distance,
        rotated(turn, direction_or(found.offset, vec3(0.0, 0.0, 1.0))),
        rotated(turn, to_float(images[found.image]).xyz),
    );
}
