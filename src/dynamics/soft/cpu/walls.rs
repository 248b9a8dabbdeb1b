//! Which grains are near which walls, and for how long that holds.

use glam::DVec3;

use crate::Sphere;
use crate::contact::{Placed, Surface};
use crate::dynamics::soft::history::History;
use crate::dynamics::soft::stepper::World;
use crate::geometry::Lattice;

/// A grain that may touch a wall before the lists are rebuilt.
#[derive(Clone, Copy)]
pub struct WallContact {
    pub slot: u32,
    pub wall: u32,
    pub history: History,
}

/// The centre and radius of a sphere that holds all the `places`.
pub fn enclosing(places: &[Sphere<f64>]) -> (DVec3, f64) {
    let mut low = DVec3::MAX;
    let mut high = DVec3::MIN;
    for place in places {
        let centre = DVec3::from(place.centre);
        low = low.min(centre - place.radius);
        high = high.max(centre + place.radius);
    }
    (0.5 * (low + high), 0.5 * low.distance(high))
}

/// Lists the `places`, whose slots begin at `start`, that are within `skin` of a wall. Contacts
/// that were listed before keep their history.
pub fn relist(
    wall_contacts: &mut Vec<WallContact>,
    places: &[Sphere<f64>],
    start: usize,
    world: &World,
    walls: &[Placed],
    skin: f64,
) {
    let lattice = Lattice::new(world.domain);
    let (centre, radius) = enclosing(places);
    // A wall that is far from the patch's bounding sphere is skipped. That test is not valid for a
    // curved wall in a tilted box, where another image may be nearer, nor for a distance field,
    // which is only exact near its surface.
    let is_near = |(wall, _): &(&Placed, u32)| {
        (world.domain.is_tilted() && !wall.surface.is_plane())
            || wall.surface.field().is_some()
            || wall.clearance(centre, radius, &lattice).gap <= skin
    };
    let near: Vec<_> = walls.iter().zip(0..).filter(is_near).collect();
    let key = |listed: &WallContact| (listed.slot, listed.wall);
    let mut old = std::mem::take(wall_contacts);
    old.sort_unstable_by_key(key);
    for (place, slot) in places.iter().zip(start as u32..) {
        for &(placed, wall) in &near {
            if placed
                .clearance(place.centre.into(), place.radius, &lattice)
                .gap
                <= skin * placed.surface.steepness()
            {
                let known = old.binary_search_by_key(&(slot, wall), key);
                let history = known.map_or(History::default(), |at| old[at].history);
                wall_contacts.push(WallContact {
                    slot,
                    wall,
                    history,
                });
            }
        }
    }
}

/// A bound on how much nearer a wall has come to any point in a sphere. A belt that runs along
/// itself, or a drum that turns on its axis, has not moved.
pub fn approach(
    before: &Placed,
    now: &Placed,
    (centre, radius): (DVec3, f64),
    world: &World,
) -> f64 {
    let (from, faced, _) = before.surface.parts();
    let (to, faces, _) = now.surface.parts();
    let shift = match now.surface {
        Surface::Plane { normal, .. } => normal.dot(to - from).abs(),
        Surface::Cylinder { axis, .. } => (to - from).reject_from_normalized(axis).length(),
        _ => to.distance(from),
    };
    let turn = match before.surface.field().zip(now.surface.field()) {
        Some((a, b)) => 2.0 * (a.turn * b.turn.conjugate()).xyz().length(),
        None => faced.zip(faces).map_or(0.0, |(a, b)| a.distance(b)),
    };
    let to_any_image: f64 = (0..3)
        .filter(|&axis| world.domain.is_periodic(axis) && !now.surface.is_plane())
        .map(|axis| DVec3::from(world.domain.edge(axis)).length())
        .sum();
    shift + turn * (centre.distance(from) + radius + to_any_image)
}
