//! Which grains are near which walls, and for how long that holds.

use glam::DVec3;

use crate::Sphere;
use crate::contact::{Placed, Surface};
use crate::dynamics::soft::history::History;
use crate::dynamics::soft::stepper::World;
use crate::dynamics::soft::wall_contacts::{WallContact, WallsNow};
use crate::geometry::Lattice;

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
    let walls = WallsNow {
        world,
        lattice: &lattice,
        placed: walls,
    };
    // A wall that is far from the patch's bounding sphere is skipped. That test is not valid for a
    // curved wall in a tilted box, where another image may be nearer, nor for a distance field,
    // which is only exact near its surface. A mesh has its own tree.
    let is_near = |&number: &usize| {
        let wall = &walls.placed[number];
        (world.domain.is_tilted() && !wall.surface.is_plane())
            || wall.surface.frame().is_some()
            || wall.clearance(centre, radius, &lattice).gap <= skin
    };
    // Half of the skin is for the wall's own motion.
    let with_skin = |wall: usize| match world.walls[wall].motion.is_still() {
        true => (wall, 0.5 * (skin + world.reach)),
        false => (wall, skin),
    };
    let near: Vec<_> = (0..walls.placed.len())
        .filter(is_near)
        .map(with_skin)
        .collect();
    // A contact that has just ended stays listed, since the next may take its history.
    wall_contacts.retain(|listed| listed.history != History::default());
    for (place, slot) in places.iter().zip(start as u32..) {
        for &(wall, skin) in &near {
            walls.for_each_near(wall, place.centre.into(), place.radius, skin, |part| {
                let history = History::default();
                wall_contacts.push(WallContact::new(slot, part, history));
            });
        }
    }
    // The sort is stable, so of two equal entries the one with a history is kept.
    wall_contacts.sort_by_key(|listed| (listed.slot, listed.part));
    wall_contacts.dedup_by_key(|listed| (listed.slot, listed.part));
}

/// A bound on how much nearer a wall has come to any point in a sphere. A belt that runs along
/// itself, or a drum that turns on its axis, has not moved.
pub fn approach(
    before: &Placed,
    now: &Placed,
    (centre, radius): (DVec3, f64),
    world: &World,
) -> f64 {
    if let Some((before, now)) = before.surface.mesh().zip(now.surface.mesh()) {
        // No point of a box moves further than its corners.
        let corners = before.corners().into_iter().zip(now.corners());
        return corners
            .map(|(from, to)| from.distance(to))
            .fold(0.0, f64::max);
    }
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
