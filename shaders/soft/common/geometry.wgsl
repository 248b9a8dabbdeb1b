// The geometry of one contact, as in `src/dynamics/soft/geometry.rs`.

fn radius_of(body: Body) -> f32 {
    return to_float(body.place).w * setup.quantum;
}

// The contact as `a` sees it, or as `b` does if `is_reversed`. Both grains ask for the same view,
// and so get the same bits. If the two are out of reach, only the overlap is set.
fn grain_contact(a: Body, b: Body, is_reversed: bool) -> Contact {
    let apart = nearest(negate_where(subtract(a.place, b.place), vec4(is_reversed)));
    let offset_and_radii = choose(apart, add(a.place, b.place), LAST);
    let overlap = excess(offset_and_radii) * setup.quantum;
    if overlap <= -setup.reach {
        return Contact(vec3f(), overlap, vec3f(), 0.0, vec3f(), 0.0);
    }
    let normal = direction_or(to_float(offset_and_radii).xyz, vec3(0.0, 1.0, 0.0));
    let own = vec2(radius_of(a), radius_of(b));
    let radii = select(own, own.yx, is_reversed);
    let first_spin = select(a.spin, b.spin, is_reversed);
    let second_spin = select(b.spin, a.spin, is_reversed);
    let turning = first_spin * (radii.x - 0.5 * overlap) + second_spin * (radii.y - 0.5 * overlap);
    let passing = select(a.velocity, b.velocity, is_reversed)
        - select(b.velocity, a.velocity, is_reversed);
    return Contact(
        normal,
        overlap,
        passing - cross(turning, normal),
        radii.x * radii.y / (radii.x + radii.y),
        first_spin - second_spin,
        1.0 / (a.inverse_mass + b.inverse_mass),
    );
}

fn wall_contact(body: Body, wall: Wall, face: u32) -> Contact {
    var found: Clearance;
    if HAS_MESHES && wall.shape == MESH {
        found = triangle_clearance(body.place, wall, face);
    } else {
        found = clearance(body.place, wall, face);
    }
    let overlap = found.overlap * setup.quantum;
    let arm = found.normal * (0.5 * overlap - radius_of(body));
    let sliding = wall.surface_velocity - found.normal * dot(found.normal, wall.surface_velocity);
    let of_wall = wall.velocity + sliding + cross(wall.spin, found.offset * setup.quantum + arm);
    let velocity = body.velocity + cross(body.spin, arm) - of_wall;
    let spin = body.spin - wall.spin;
    return Contact(found.normal, overlap, velocity, radius_of(body), spin, 1.0 / body.inverse_mass);
}
