// Distance fields, as in `src/query/field/`. Each function gives the slope and then the distance.

// The first two rows of a field on the board. Its samples follow, four to a row.
struct Field {
    // Half a box's extents, or a grid's samples along each axis.
    size: vec3f,
    figure: u32,
    // One over the quanta in the unit of these lengths, which for a grid is the cell.
    per_quantum: f32,
    // A grid's margin, or how far a turned rectangle is from the axis.
    reach: f32,
    rounding: f32,
    // -1 for a container.
    side: f32,
}

const CUBOID = 0u;
const TURNED = 1u;
const SAMPLED = 2u;

fn field_in(row: u32) -> Field {
    let first = board.rows[row];
    let rest = bitcast<vec4f>(board.rows[row + 1u]);
    return Field(bitcast<vec3f>(first.xyz), first.w, rest.x, rest.y, rest.z, rest.w);
}

fn unit_or(vector: vec3f, otherwise: vec3f) -> vec3f {
    let size = length(vector);
    return select(otherwise, vector / max(size, 1e-18), size > 1e-18);
}

fn from_box(point: vec3f, half: vec3f) -> vec4f {
    let beyond = abs(point) - half;
    let most = max(beyond.x, max(beyond.y, beyond.z));
    let signs = select(vec3(1.0), vec3(-1.0), point < vec3(0.0));
    var face = vec3(0.0, 0.0, 1.0);
    face = select(face, vec3(0.0, 1.0, 0.0), beyond.y >= beyond.z);
    face = select(face, vec3(1.0, 0.0, 0.0), beyond.x >= beyond.y && beyond.x >= beyond.z);
    let outside = max(beyond, vec3(0.0));
    return vec4(unit_or(outside, face) * signs, length(outside) + min(most, 0.0));
}

fn from_turned(point: vec3f, field: Field) -> vec4f {
    let in_section = vec3(length(point.xy) - field.reach, 0.0, point.z);
    let found = from_box(in_section, vec3(field.size.x, 1e30, field.size.z));
    let outward = unit_or(vec3(point.xy, 0.0), vec3(1.0, 0.0, 0.0));
    return vec4(outward.xy * found.x, found.zw);
}

// One face of a box or a can, extended without end.
fn from_face(point: vec3f, field: Field, face: u32) -> vec4f {
    if field.figure == TURNED && face == 2u {
        let outward = unit_or(vec3(point.xy, 0.0), vec3(1.0, 0.0, 0.0));
        return vec4(outward, length(point.xy) - field.size.x);
    }
    let axis = vec3f(vec3(select(face / 2u, 2u, field.figure == TURNED)) == vec3(0u, 1u, 2u));
    let outward = axis * select(-1.0, 1.0, face % 2u == 0u);
    return vec4(outward, dot(outward, point) - dot(axis, field.size));
}

fn sample_at(index: u32) -> f32 {
    return bitcast<f32>(board.rows[index / 4u][index % 4u]);
}

fn along_x(first: u32, share: vec3f) -> vec4f {
    let low = sample_at(first);
    let rise = sample_at(first + 1u) - low;
    return vec4(rise, 0.0, 0.0, low + rise * share.x);
}

fn along_y(first: u32, stride: u32, share: vec3f) -> vec4f {
    let low = along_x(first, share);
    let rise = along_x(first + stride, share) - low;
    return low + rise * share.y + vec4(0.0, rise.w, 0.0, 0.0);
}

fn from_samples(point: vec3f, field: Field, start: u32) -> vec4f {
    let last = field.size - 1.0;
    let place = point + 0.5 * last;
    let within = clamp(place, vec3(0.0), last);
    let corner = min(floor(within), last - 1.0);
    let share = within - corner;
    let counts = vec3u(field.size);
    let first = start + (u32(corner.z) * counts.y + u32(corner.y)) * counts.x + u32(corner.x);
    let low = along_y(first, counts.x, share);
    let rise = along_y(first + counts.x * counts.y, counts.x, share) - low;
    let found = low + rise * share.z + vec4(0.0, 0.0, rise.w, 0.0);
    let out = max(abs(point) - 0.5 * last, vec3(0.0));
    if all(out == vec3(0.0)) {
        return found;
    }
    let slope = select(found.xyz * found.w, (out + field.reach) * sign(point), out > vec3(0.0));
    return vec4(slope, sqrt(found.w * found.w + dot(out, out + 2.0 * field.reach)));
}

fn rotated(turn: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(turn.xyz, cross(turn.xyz, vector) + turn.w * vector);
}

// The unit normal and the distance, at an offset from the wall's anchor. Both are in quanta.
fn from_field(offset: vec3f, wall: Wall, face: u32) -> vec4f {
    let field = field_in(wall.row);
    let turn = to_float(wall.direction) * 0x1p-62f;
    let point = rotated(vec4(-turn.xyz, turn.w), offset * field.per_quantum);
    var found: vec4f;
    if wall.parts > 1u {
        found = from_face(point, field, face);
    } else if field.figure == CUBOID {
        found = from_box(point, field.size);
    } else if field.figure == TURNED {
        found = from_turned(point, field);
    } else {
        found = from_samples(point, field, 4u * (wall.row + 2u));
    }
    let normal = rotated(turn, unit_or(found.xyz, vec3(0.0, 0.0, 1.0)));
    return vec4(normal, (found.w - field.rounding) / field.per_quantum) * field.side;
}
