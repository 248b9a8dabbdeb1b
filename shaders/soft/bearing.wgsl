// Between a step's halves: marks the listed triangles that do not bear on their grain, and hands
// their histories on. `src/dynamics/soft/wall_contacts.rs` explains the rules.

const HIDING_SHARE = 0.996f;
const HANDOVER_COSINE = 0.94f;

@group(0) @binding(2) var<storage> midstep: array<Body>;
@group(0) @binding(3) var<storage, read_write> slot_data: array<SlotData>;
@group(0) @binding(4) var<storage, read_write> partners: array<u32>;
@group(0) @binding(5) var<storage, read_write> histories: array<u32>;

struct Listed { entry: u32, offset: vec3f, distance: f32 }

fn part_in(entry: u32) -> u32 {
    return (partners[entry] & ~(TOUCHING | HIDDEN)) - setup.count;
}

fn listed_at(wall: Wall, entry: u32) -> Listed {
    let found = nearest_on(wall, part_in(entry) - wall.first_part);
    return Listed(entry, found.offset, found.distance);
}

fn hides(own: Listed, other: Listed) -> bool {
    let is_nearer = own.distance < other.distance
        || (own.distance == other.distance && own.entry < other.entry);
    return is_nearer && own.entry != other.entry
        && dot(own.offset, other.offset) >= HIDING_SHARE * own.distance * own.distance;
}

fn take_history(wall: Wall, own: Listed, first: u32, end: u32, reach: f32) {
    var best = HANDOVER_COSINE;
    var donor = NONE;
    for (var entry = first; entry < end; entry++) {
        if (partners[entry] & TOUCHING) != 0u {
            let theirs = listed_at(wall, entry);
            let cosine = dot(own.offset, theirs.offset) / max(own.distance * theirs.distance, 1.0);
            if hides(own, theirs) && theirs.distance < reach && cosine > best {
                best = cosine;
                donor = entry;
            }
        }
    }
    if donor != NONE {
        partners[donor] &= ~TOUCHING;
        partners[own.entry] |= TOUCHING;
        for (var word = 0u; word < setup.width; word++) {
            histories[own.entry * setup.width + word] = histories[donor * setup.width + word];
        }
    }
}

// The entries from `first` up to `end` are all of this mesh.
fn resolve(place: Wide, wall: Wall, first: u32, end: u32) {
    let touching = to_float(place).w + term_reach();
    find_images(place, wall, furthest(place));
    // There is nowhere to keep every triangle's point. The nearest one hides most of the others,
    // and the last that hid another is the likeliest to hide the rest.
    var least = Listed(NONE, vec3f(), 3e38);
    for (var entry = first; entry < end; entry++) {
        let own = listed_at(wall, entry);
        if own.distance < least.distance {
            least = own;
        }
        if own.distance >= touching {
            partners[entry] |= HIDDEN;
        }
    }
    var hider = least;
    for (var entry = first; entry < end; entry++) {
        if (partners[entry] & HIDDEN) != 0u {
            continue;
        }
        var own = least;
        var is_hidden = false;
        if entry != least.entry {
            own = listed_at(wall, entry);
            is_hidden = hides(least, own) || hides(hider, own);
            for (var other = first; other < end && !is_hidden; other++) {
                hider = listed_at(wall, other);
                is_hidden = hides(hider, own);
            }
        }
        if is_hidden {
            partners[entry] |= HIDDEN;
        } else if (partners[entry] & TOUCHING) == 0u {
            take_history(wall, own, first, end, furthest(place));
        }
    }
}

@compute @workgroup_size(WORKGROUP)
fn main(thread: Thread) {
    let slot = index_of(thread);
    if slot >= setup.count || must_wait() {
        return;
    }
    let list = atomicLoad(&slot_data[slot].first);
    var end = list + atomicLoad(&slot_data[slot].count);
    // Parts come last in a list, wall by wall.
    while end > list && (partners[end - 1u] & ~TOUCHING) >= setup.count + setup.walls {
        let wall = wall_at(wall_of(part_in(end - 1u)), current_step());
        var first = end - 1u;
        while first > list && part_in(first - 1u) - wall.first_part < wall.parts {
            first--;
        }
        if wall.shape == MESH {
            resolve(midstep[slot].place, wall, first, end);
        }
        end = first;
    }
    check_loops();
}
