// The periodic box, and the grids. Lengths are in quanta.

fn is_periodic() -> bool {
    return any(setup.inverse_periods != vec3(0.0));
}

// The offset to the nearest periodic image along one axis.
fn nearest_along(offset: Wide, axis: u32) -> Wide {
    let periods = i32(round(to_float(offset)[axis] * setup.inverse_periods[axis]));
    if periods == 0 {
        return offset;
    }
    return subtract(offset, times(setup.edges[axis], periods));
}

// A tilted edge also shifts the lower axes, so z goes first.
fn nearest(offset: Wide) -> Wide {
    if !is_periodic() {
        return offset;
    }
    return nearest_along(nearest_along(nearest_along(offset, 2u), 1u), 0u);
}

fn lattice_vector(periods: vec3i) -> Wide {
    let two = add(times(setup.edges[0], periods.x), times(setup.edges[1], periods.y));
    return add(two, times(setup.edges[2], periods.z));
}

// The offset from the box's corner, with the tilt taken out.
fn upright(place: Wide) -> Wide {
    let offset = subtract(place, setup.corner);
    let rough = to_float(offset);
    let of_y = setup.shear.z * rough.z;
    let of_x = setup.shear.x * (rough.y - of_y) + setup.shear.y * rough.z;
    return subtract(offset, to_wide(vec4(of_x, of_y, 0.0, 0.0)));
}

// On each periodic axis, -1 below the box and 1 above it.
fn crossings(place: Wide) -> vec3i {
    let offset = upright(place);
    let is_above = !is_negative(subtract(offset, setup.periods));
    let sides = vec4i(is_above) - vec4i(is_negative(offset));
    return select(vec3(0), sides.xyz, setup.inverse_periods != vec3(0.0));
}

fn level_of(place: Wide) -> u32 {
    let radius = to_float(place).w;
    var level = 0u;
    while level + 1u < setup.level_count && radius <= setup.levels[level + 1u].radius {
        level++;
    }
    return level;
}

// A place in a level's grid: the cell in the high words, and the fraction of a cell in the low.
fn in_grid(place: Wide, level: u32) -> Wide {
    let scale = setup.levels[level].scale;
    return shifted(scaled(place, Wide(scale.xxxx, scale.yyyy)), 16);
}

// A block of 4 by 4 by 4 cells is one run of buckets, so that neighbours are near in memory.
fn bucket_of(cell: vec3u, level: u32) -> u32 {
    let block = cell >> vec3(2u);
    let start = scramble(scramble(scramble(block.x + (level << 27u)) + block.y) + block.z);
    return ((start >> 1u) + dot(cell & vec3(3u), vec3(1u, 4u, 16u))) % setup.buckets;
}

fn own_bucket(place: Wide) -> u32 {
    let level = level_of(place);
    return bucket_of(in_grid(place, level).high.xyz, level);
}

// The widest gap across which a contact term acts.
fn term_reach() -> f32 {
    return setup.reach / setup.quantum;
}
