//! Adds an obstacle to a running simulation, and moves the bodies that are in its way.

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::playback::Playback;
use super::probe::{shapes_of, unwalled};
use crate::contact::Surface;
use crate::index::{Handle, Index, Structure};
use crate::{Boundary, Domain, Error, Particle, Result, Sphere, Wall};

/// Each body's search for room widens over this many tries, to the size of the scene.
const TRIES: u32 = 4000;
/// After this many bodies have found no room, the scene is taken to be full.
const MAX_FAILURES: usize = 16;

pub const NO_SIMULATION: &str = "needs a simulation, and this is a particle file";

/// What became of the bodies in an obstacle's way.
pub struct Displaced {
    pub moved: usize,
    /// Those for which there was no room.
    pub removed: usize,
}

/// Adds a fixed sphere. After an error, every body is where it was.
pub fn add(
    playback: &mut dyn Playback,
    centre: DVec3,
    radius: f64,
    scene_diagonal: f64,
) -> Result<Displaced> {
    let refusal = |reason| Error::setting("obstacle", reason);
    let subject = playback.subject();
    if subject.simulation().is_none() {
        return Err(refusal(NO_SIMULATION));
    }
    let cast = subject.cast()?;
    let domain = subject.domain();
    if !is_within(&domain, centre, 0.0) {
        return Err(refusal("would be outside the walls; click between them"));
    }
    let obstacle = Wall::sphere(centre.into(), radius);
    let mut surfaces = subject.surfaces();
    surfaces.push(obstacle.surface.clone());
    let index = Index::build(Structure::TREE, unwalled(domain)?, &shapes_of(&cast))?;
    let mut in_the_way = Vec::new();
    index.query(Sphere::new(centre.into(), radius), |body| {
        in_the_way.push(body)
    })?;
    in_the_way.retain(|body| !cast.particles[body.slot()].is_frozen);
    in_the_way.sort();

    let rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut free_space = FreeSpace {
        index,
        domain,
        surfaces,
        scene_diagonal,
        rng,
    };
    let mut particles = cast.particles.clone();
    let mut forms = cast.forms.clone();
    let mut without_room = Vec::new();
    for &handle in &in_the_way {
        let body = &mut particles[handle.slot()];
        if without_room.len() >= MAX_FAILURES || !free_space.relocate(handle, body, radius)? {
            without_room.push(handle.slot());
        }
    }
    // Meshes are given to bodies by their ids, which a removal would shift.
    if !without_room.is_empty() && !subject.body_meshes().is_empty() {
        return Err(refusal(
            "leaves no room for the bodies in its way; make it smaller",
        ));
    }
    for &slot in without_room.iter().rev() {
        particles.swap_remove(slot);
        if !forms.is_empty() {
            _ = forms.swap_remove(slot);
        }
    }

    let simulation = playback
        .simulation_mut()
        .ok_or_else(|| refusal(NO_SIMULATION))?;
    let walls = [simulation.walls(), &[obstacle]].concat();
    simulation.set_particles_and_forms(particles, forms)?;
    if let Err(error) = simulation.set_walls(&walls) {
        return (simulation.set_particles_and_forms(cast.particles, cast.forms)).and(Err(error));
    }
    Ok(Displaced {
        moved: in_the_way.len() - without_room.len(),
        removed: without_room.len(),
    })
}

/// The space that the bodies and the walls leave free.
struct FreeSpace {
    index: Index<f64>,
    domain: Domain,
    surfaces: Vec<Surface>,
    scene_diagonal: f64,
    rng: Xoshiro256PlusPlus,
}

impl FreeSpace {
    /// Tries random places around a body, and moves it to the first that is free. They lie within
    /// about `near` at first, and then ever further off. Returns whether one was free.
    fn relocate(&mut self, handle: Handle, body: &mut Particle, near: f64) -> Result<bool> {
        let domain = self.domain;
        for attempt in 1..=TRIES {
            let range = near
                + body.radius
                + self.scene_diagonal * (f64::from(attempt) / f64::from(TRIES)).powi(3);
            let mut place = DVec3::from(body.position);
            (0..domain.dim())
                .for_each(|axis| place[axis] += range * self.rng.random_range(-1.0..1.0));
            let sphere = Sphere::new(place.into(), body.radius);
            let mut is_free = is_within(&domain, place, body.radius)
                && self
                    .surfaces
                    .iter()
                    .all(|wall| gap(wall, &domain, place) > body.radius);
            if is_free {
                self.index
                    .query(sphere, |other| is_free &= other == handle)?;
            }
            if is_free {
                body.position = sphere.centre;
                return self.index.move_to(handle, sphere).map(|()| true);
            }
        }
        Ok(false)
    }
}

/// Whether a sphere at `place` is clear of the domain's own walls.
fn is_within(domain: &Domain, place: DVec3, radius: f64) -> bool {
    (0..domain.dim()).all(|axis| {
        let between = domain.min()[axis] + radius..=domain.max()[axis] - radius;
        domain.boundaries()[axis] != Boundary::Wall || between.contains(&place[axis])
    })
}

/// The distance from a point to a wall. For a sphere it is to the nearest periodic image.
fn gap(wall: &Surface, domain: &Domain, place: DVec3) -> f64 {
    match *wall {
        Surface::Sphere { centre, radius } => {
            DVec3::from(domain.separation(centre.into(), place.into())).length() - radius
        }
        _ => wall.distance(place).0,
    }
}
