//! Adds an obstacle to a running simulation, and moves the bodies that are in its way.

use glam::DVec3;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use super::Subject;
use super::probe::{shapes_of, unwalled};
use crate::contact::Surface;
use crate::index::{Handle, Index, Structure};
use crate::job::Job;
use crate::{Boundary, Domain, Error, Particle, Result, Sphere, Wall};

/// Each body's search for room widens over this many tries, to the size of the scene.
const TRIES: u32 = 4000;
/// After this many bodies have found no room, the scene is taken to be full.
const MOST_FAILURES: usize = 16;

/// Returns how many bodies were moved, and how many were taken out for want of room. After an error
/// all are where they were.
pub fn add(job: &mut Job, (centre, radius): (DVec3, f64), scene: f64) -> Result<[usize; 2]> {
    let (subject, refusal) = (Subject::from(&*job), |reason| {
        Error::setting("obstacle", reason)
    });
    let (cast, domain) = (subject.cast()?, subject.domain());
    if !is_within(&domain, centre, 0.0) {
        return Err(refusal("would be outside the walls; click between them"));
    }
    let (obstacle, mut surfaces) = (Wall::sphere(centre.into(), radius), subject.surfaces());
    surfaces.push(obstacle.surface.clone());
    let index = Index::build(Structure::TREE, unwalled(domain)?, &shapes_of(&cast))?;
    let mut in_the_way = Vec::new();
    index.query(Sphere::new(centre.into(), radius), |body| {
        in_the_way.push(body)
    })?;
    in_the_way.retain(|body| !cast.particles[body.slot()].is_frozen);
    in_the_way.sort();

    let rng = Xoshiro256PlusPlus::seed_from_u64(0);
    let mut room = Room {
        index,
        domain,
        surfaces,
        scene,
        rng,
    };
    let (mut particles, mut forms, mut lost) =
        (cast.particles.clone(), cast.forms.clone(), Vec::new());
    for &handle in &in_the_way {
        let body = &mut particles[handle.slot()];
        if lost.len() >= MOST_FAILURES || !room.rehouse(handle, body, radius)? {
            lost.push(handle.slot());
        }
    }
    // Meshes are given to bodies by their ids, which a removal would shift.
    if !lost.is_empty() && !subject.skins().is_empty() {
        return Err(refusal(
            "leaves no room for the bodies in its way; make it smaller",
        ));
    }
    for &slot in lost.iter().rev() {
        particles.swap_remove(slot);
        if !forms.is_empty() {
            _ = forms.swap_remove(slot);
        }
    }

    let simulation = job.simulation_mut();
    let walls = [simulation.walls(), &[obstacle]].concat();
    simulation.set_particles_and_forms(particles, forms)?;
    if let Err(error) = simulation.set_walls(&walls) {
        return (simulation.set_particles_and_forms(cast.particles, cast.forms)).and(Err(error));
    }
    Ok([in_the_way.len() - lost.len(), lost.len()])
}

/// The space that the bodies and the walls leave free.
struct Room {
    index: Index<f64>,
    domain: Domain,
    surfaces: Vec<Surface>,
    /// The scene's diagonal.
    scene: f64,
    rng: Xoshiro256PlusPlus,
}

impl Room {
    /// Moves a body to a free place, if it finds one. It looks as far as `near` at first.
    fn rehouse(&mut self, handle: Handle, body: &mut Particle, near: f64) -> Result<bool> {
        let domain = self.domain;
        for attempt in 1..=TRIES {
            let range =
                near + body.radius + self.scene * (f64::from(attempt) / f64::from(TRIES)).powi(3);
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

fn is_within(domain: &Domain, place: DVec3, radius: f64) -> bool {
    (0..domain.dim()).all(|axis| {
        let between = domain.min()[axis] + radius..=domain.max()[axis] - radius;
        domain.boundaries()[axis] != Boundary::Wall || between.contains(&place[axis])
    })
}

/// Obstacles repeat along periodic axes.
fn gap(wall: &Surface, domain: &Domain, place: DVec3) -> f64 {
    match *wall {
        Surface::Sphere { centre, radius } => {
            DVec3::from(domain.separation(centre.into(), place.into())).length() - radius
        }
        _ => wall.distance(place).0,
    }
}
