// Rebuild: each grain finds its neighbours among its own level and the larger ones, and enters
// each pair in both lists. It runs twice, to count and then to fill. Lengths are in quanta.

@group(0) @binding(2) var<storage> midstep: array<Body>;
@group(0) @binding(3) var<storage> buckets: array<vec2u>;
@group(0) @binding(4) var<storage, read_write> slot_data: array<SlotData>;
// The buffer of histories, which is free while they are in the stash. Each entry borrows three
// words of it for a draft: its grain's slot, its partner's slot and its partner's id.
@group(0) @binding(5) var<storage, read_write> drafts: array<u32>;

var<private> is_filling: bool;

struct Query { slot: u32, id: u32, level: u32, is_frozen: bool }

fn enter(slot: u32, partner: u32, id: u32) {
    if !is_filling {
        atomicAdd(&slot_data[slot].count, 1u);
        return;
    }
    let word = (atomicSub(&slot_data[slot].first, 1u) - 1u) * setup.width;
    drafts[word] = slot;
    drafts[word + 1u] = partner;
    drafts[word + 2u] = id;
}

fn search_cell(query: Query, place: Wide, cell: vec3u, level: u32) {
    let run = buckets[bucket_of(cell, level)];
    let first = max(run.x, select(0u, query.slot + 1u, level == query.level));
    for (var slot = first; slot < run.x + run.y; slot++) {
        let there = midstep[slot].place;
        let offset_and_radii = to_float(choose(subtract(place, there), add(place, there), LAST));
        if length(offset_and_radii.xyz) > (1.0 + SKIN) * offset_and_radii.w + term_reach() {
            continue;
        }
        // Other cells hash to the same bucket, so check that the grain is really in this one.
        if level_of(there) != level || any(in_grid(there, level).high.xyz != cell) {
            continue;
        }
        let other = midstep[slot];
        if !query.is_frozen {
            enter(query.slot, slot, id_of(other.tag));
        }
        if !is_frozen(other) {
            enter(slot, query.slot, query.id);
        }
    }
}

// The `index`th point of a block that begins at `low`.
fn point_of(index: i32, low: vec3i, sides: vec3i) -> vec3i {
    return low + vec3(index % sides.x, index / sides.x % sides.y, index / (sides.x * sides.y));
}

fn search_image(query: Query, place: Wide, reach: f32, level: u32) {
    let centre = in_grid(place, level);
    let within = vec3f(centre.low.xyz) * (1.0 / WORD);
    let cells = reach * setup.levels[level].cells_per_quantum + 1e-3;
    let spread = vec3(cells, cells, select(0.0, cells, setup.dim == 3u));
    let low = vec3i(floor(within - spread));
    let sides = vec3i(floor(within + spread)) - low + 1;
    for (var index = 0; index < sides.x * sides.y * sides.z; index++) {
        let cell = centre.high.xyz + bitcast<vec3u>(point_of(index, low, sides));
        search_cell(query, place, cell, level);
    }
}

fn search_level(query: Query, place: Wide, level: u32) {
    let reach = (1.0 + SKIN) * (to_float(place).w + setup.levels[level].radius) + term_reach();
    // Half a step may take a partner out of the box, and a tilt is taken out in f32.
    let stray = 0.25 * setup.levels[level].radius;
    let rounding = 1e-6 * length(to_float(subtract(place, setup.corner)).xyz);
    let shear = abs(setup.shear);
    let slant = vec3(1.0 + shear.x + shear.y + shear.x * shear.z, 1.0 + shear.z, 1.0);
    let margin = (reach + stray + rounding) * slant * setup.inverse_periods + 1e-6;
    let share = to_float(upright(place)).xyz * setup.inverse_periods;
    let repeats = setup.inverse_periods != vec3(0.0);
    let low = select(vec3(0), vec3i(ceil(-margin - share)), repeats);
    let sides = select(vec3(0), vec3i(floor(1.0 + margin - share)), repeats) - low + 1;
    for (var index = 0; index < sides.x * sides.y * sides.z; index++) {
        search_image(query, add(place, lattice_vector(point_of(index, low, sides))), reach, level);
    }
}

fn enter_part(slot: u32, part: u32) {
    enter(slot, setup.count + part, setup.count + part);
}

// Walks the tree of `src/query/surface/tree.rs`.
fn search_mesh(slot: u32, place: Wide, wall: Wall, reach: f32) {
    let mesh = mesh_in(wall.row);
    find_images(place, wall, reach);
    for (var image = 0u; image < image_count; image++) {
        let point = to_float(images[image]).xyz * mesh.per_quantum;
        var node = 0u;
        while node < mesh.nodes {
            let low = board.rows[wall.row + 1u + 2u * node];
            let high = board.rows[wall.row + 2u + 2u * node];
            let within = clamp(point, bitcast<vec3f>(low.xyz), bitcast<vec3f>(high.xyz));
            let is_near = distance(point, within) <= reach * mesh.per_quantum;
            node = select(low.w, node + 1u, is_near);
            let first = high.w / 8u;
            for (var triangle = first; is_near && triangle < first + high.w % 8u; triangle++) {
                // Of a triangle's images, only the nearest is entered.
                let found = nearest_on(wall, triangle);
                if found.image == image && found.distance <= reach {
                    enter_part(slot, wall.first_part + triangle);
                }
            }
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if !is_rebuilding(thread.lane, 0u) || slot >= setup.count {
        return;
    }
    is_filling = atomicLoad(&board.control.listed) != 0u;
    let body = midstep[slot];
    let query = Query(slot, id_of(body.tag), level_of(body.place), is_frozen(body));
    for (var level = 0u; level <= query.level; level++) {
        search_level(query, body.place, level);
    }
    let radius = to_float(body.place).w;
    for (var wall = 0u; wall < setup.walls && !query.is_frozen; wall++) {
        let placed = wall_at(wall, current_step());
        if HAS_MESHES && placed.shape == MESH {
            let skins = select(1.0, 2.0, setup.mesh_step > 0.0) * SKIN;
            search_mesh(slot, body.place, placed, (1.0 + skins) * radius + term_reach());
            continue;
        }
        // A field's distance may change faster than the grain moves.
        let reach = select(1.0, 2.0, placed.shape == FIELD) * (SKIN * radius + term_reach());
        for (var face = 0u; face < placed.parts; face++) {
            if clearance(body.place, placed, face).overlap > -reach {
                enter_part(slot, placed.first_part + face);
            }
        }
    }
    check_loops();
}
