//! The typical length and speed of a scene, which set the defaults.

use glam::DVec3;

use super::Particle;
use super::solver::Physics;
use crate::Boundary;
use crate::Ranks;

pub(super) struct TypicalScales {
    pub length: f64,
    /// Zero if nothing moves or falls.
    pub speed: f64,
}

/// The scales of the bodies and of the grains that inlets will add: the shorter length of the two
/// groups, and the higher speed.
pub(super) fn typical_scales(particles: &[Particle], physics: &Physics) -> TypicalScales {
    let poured: Vec<Particle> = (physics.granular.inlets.iter())
        .flat_map(|inlet| {
            inlet.grains.iter().map(|&body| Particle {
                position: inlet.max.into(),
                ..body
            })
        })
        .collect();
    let groups = [(particles, &physics.ranks), (&poured, &Ranks::default())];
    let scales = (groups.into_iter())
        .filter(|(group, ranks)| ranks.any(!group.is_empty()))
        .map(|(group, ranks)| scales_of(group, physics, ranks));
    let stricter = |a: TypicalScales, b: TypicalScales| TypicalScales {
        length: a.length.min(b.length),
        speed: a.speed.max(b.speed),
    };
    scales.reduce(stricter).unwrap_or(TypicalScales {
        length: 1.0,
        speed: 0.0,
    })
}

fn scales_of(particles: &[Particle], physics: &Physics, ranks: &Ranks) -> TypicalScales {
    let count = ranks.total(particles.len()) as f64;
    let length = match ranks.is_alone() {
        true => typical_length(particles),
        false => ranks.sum(particles.iter().map(|body| 2.0 * body.radius)) / count,
    };
    let mean_square = ranks.sum(particles.iter().map(Particle::speed_squared)) / count;
    let gravity = physics.gravity;
    let fall = largest_fall(particles, physics, ranks).max(gravity.length() * length);
    // The speed of the fall is doubled, since resting contacts need a shorter step than impacts do.
    let speed = mean_square.sqrt().max(2.0 * (2.0 * fall).sqrt());
    TypicalScales { length, speed }
}

/// The energy per mass of a fall from the highest body to the lowest, or to the floor.
fn largest_fall(particles: &[Particle], physics: &Physics, ranks: &Ranks) -> f64 {
    let gravity = physics.gravity;
    let (mut low, mut high) =
        ranks.bounds(bounds(particles.iter().map(|body| body.position.into())));
    for axis in (0..3).filter(|&axis| physics.domain.boundaries()[axis] == Boundary::Wall) {
        if gravity[axis] < 0.0 {
            low[axis] = physics.domain.min()[axis];
        } else {
            high[axis] = physics.domain.max()[axis];
        }
    }
    let among_bodies = gravity.abs().dot((high - low).max(DVec3::ZERO));
    // An added wall may lie far below all the bodies.
    let first = ranks
        .reduce(particles.first().map(|body| body.position), Option::or)
        .unwrap_or_default();
    let drops = physics
        .walls
        .added()
        .iter()
        .map(|wall| wall.distance(first));
    let drop = drops.reduce(f64::min).unwrap_or(0.0);
    among_bodies.max(gravity.length() * drop)
}

/// The lowest and highest corners of the points; inverted if there are none.
pub(super) fn bounds(points: impl Iterator<Item = DVec3>) -> (DVec3, DVec3) {
    let empty = (DVec3::INFINITY, DVec3::NEG_INFINITY);
    points.fold(empty, |(low, high), point| {
        (low.min(point), high.max(point))
    })
}

/// The mean diameter. If all the bodies are points, it is a length somewhat below their spacing.
pub(super) fn typical_length(particles: &[Particle]) -> f64 {
    let count = particles.len() as f64;
    let diameters: f64 = particles.iter().map(|body| 2.0 * body.radius).sum();
    if diameters > 0.0 {
        return diameters / count;
    }
    let (low, high) = bounds(particles.iter().map(|body| body.position.into()));
    let extent = (high - low).max_element();
    if extent > 0.0 {
        extent / count.sqrt()
    } else {
        1.0
    }
}
