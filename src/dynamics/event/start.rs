//! Validates the bodies that the event solver starts from. It cannot undo an overlap, so it refuses
//! one.

use glam::DVec3;

use super::neighbour_list::MAX_SLOTS;
use super::space::Space;
use crate::dynamics::Particle;
use crate::dynamics::solver::Physics;
use crate::dynamics::state::overlap_scale;
use crate::{Error, Pair, PairFinder, Result, Sphere};

/// The overlap that rounding to six digits can leave, as a share of the largest coordinate.
const SIX_DIGITS: f64 = 2e-5;

/// An overlap below this share of a diameter is always put down to rounding.
const SLIGHT: f64 = 2e-4;
/// An overlap above this share of a diameter is never put down to rounding.
const DEEP: f64 = 0.02;

/// Names the first body that overlaps another, or a wall, by more than rounding.
pub(super) fn check(
    particles: &[Particle],
    physics: &Physics,
    finder: &mut PairFinder,
) -> Result<()> {
    check_limits(particles, physics)?;
    let sphere = |body: &Particle| Sphere::new(body.position, body.radius);
    let spheres: Vec<_> = particles.iter().map(sphere).collect();
    let between = |pair: &Pair| {
        let a = spheres[pair.i as usize];
        let b = spheres[pair.j as usize];
        let distance = DVec3::from(physics.domain.separation(a.centre, b.centre)).length();
        let share = real_overlap(a.radius + b.radius - distance, a, b)?;
        Some((pair.i, pair.j, share))
    };
    let overlaps = finder.find(&spheres)?.iter().filter_map(between);
    if let Some((i, j, share)) = overlaps.min_by_key(|&(i, j, _)| (i, j)) {
        return Err(refusal(i as usize, &format!("body {j}"), share));
    }
    for (index, &body) in spheres.iter().enumerate() {
        let centre = body.centre.into();
        let mut depth = 0.0_f64;
        physics
            .walls
            .for_each_near(centre, body.radius, |wall, shift| {
                depth = depth.max(-physics.walls[wall as usize].gap(centre - shift, body.radius));
            });
        if let Some(share) = real_overlap(depth, body, body) {
            return Err(refusal(index, "a wall", share));
        }
    }
    Ok(())
}

fn check_limits(particles: &[Particle], physics: &Physics) -> Result<()> {
    if particles.len() > MAX_SLOTS {
        let count = particles.len();
        let reason = format!("{count} were given, and the event solver takes {MAX_SLOTS}");
        return Err(Error::setting("bodies", reason));
    }
    let widest = Space::new(&physics.domain).widest_body();
    let Some(index) = particles.iter().position(|body| 2.0 * body.radius > widest) else {
        return Ok(());
    };
    let reason = format!(
        "the diameter is {:?}, and in a box so tilted the event solver takes up to {widest:?}; \
         use a larger or more upright box",
        2.0 * particles[index].radius
    );
    Err(Error::body(index, reason))
}

/// A depth as a share of the smaller diameter, if rounding cannot explain it.
fn real_overlap(depth: f64, a: Sphere<f64>, b: Sphere<f64>) -> Option<f64> {
    let scale = overlap_scale(a.radius, b.radius);
    let values = a
        .centre
        .into_iter()
        .chain(b.centre)
        .chain([a.radius, b.radius]);
    let rounding = SIX_DIGITS * values.map(f64::abs).fold(0.0, f64::max);
    (scale > 0.0 && depth > rounding.clamp(SLIGHT * scale, DEEP * scale)).then(|| depth / scale)
}

fn refusal(index: usize, other: &str, share: f64) -> Error {
    let reason = format!(
        "it overlaps {other} by {share:.4} of a diameter, and the event solver needs a start with \
         no overlaps; relax them with the impulse solver (`solver.name = 'impulse'` `run.steps = 0` \
         `output.file = 'relaxed.csv'`) and start from its result, or shrink the radii (`scale_radii`)"
    );
    Error::body(index, reason)
}
