//! The broad phase: the pairs of bodies that may meet within a step.

use glam::DVec3;

use super::body::{Body, BodyPair, Shape, Status};
use super::manifold::NEAR;
use super::step::{CHUNK, Step};
use crate::query::Solid;
use crate::{Aabb, Error, PairFinder, Result, check_memory, parallel};

/// A free body's margin allows for an impact that kicks it to this many times the rms speed. If it
/// goes faster still, the step needs a second search.
const KICK_FACTOR: f64 = 2.0;

/// A step is refused as far too long if it has more pairs than this for each body, on top of
/// [`PAIR_ALLOWANCE`].
const MAX_PAIRS_PER_BODY: usize = 500;
const PAIR_ALLOWANCE: usize = 2_000_000;

/// About what a step takes for each pair, with its contact points and their constraints.
const BYTES_PER_PAIR: usize = 400;

/// How far each body is expected to move beyond its present bounds within the step.
pub(super) fn margins(bodies: &[Body], step: &Step) -> Vec<f64> {
    let moving = bodies.iter().filter(|body| !body.is_frozen);
    let squares: f64 = moving
        .clone()
        .map(|body| body.velocity.length_squared())
        .sum();
    let kicked_speed = KICK_FACTOR * (squares / moving.count().max(1) as f64).sqrt();
    let margin = |body: &Body| {
        if body.is_frozen {
            return 0.0;
        }
        let least = if body.status == Status::Free {
            kicked_speed
        } else {
            0.0
        };
        let speed = body.velocity.length().max(least) + step.resting_speed;
        speed * step.dt + body.swing(body.fastest_spin() * step.dt) + NEAR * body.inradius
    };
    parallel::collect(bodies.len(), CHUNK, |index| margin(&bodies[index]))
}

/// The pairs whose bounds overlap once they are widened by their margins. The order is the same on
/// every back end.
pub(super) fn search(
    finder: &mut PairFinder,
    bodies: &[Body],
    margins: &[f64],
    step: &Step,
) -> Result<Vec<BodyPair>> {
    let is_plane = |index: &u32| matches!(bodies[*index as usize].shape, Shape::Plane { .. });
    let (planes, finite): (Vec<u32>, Vec<u32>) = (0..bodies.len() as u32).partition(is_plane);
    let extent = |index: u32| (&bodies[index as usize], margins[index as usize]);
    check_period(finite.iter().map(|&index| extent(index)), step)?;
    let bounds = parallel::collect(finite.len(), CHUNK, |slot| {
        let (body, margin) = extent(finite[slot]);
        bounds_of(body, margin)
    });
    finder.set_max_pairs(PAIR_ALLOWANCE + MAX_PAIRS_PER_BODY * bodies.len());
    let overlaps = finder.find(&bounds).map_err(|error| match error {
        Error::TooManyPairs { limit, .. } => {
            step.too_long(&format!("more than {limit} pairs could meet"))
        }
        other => other,
    })?;
    check_memory(overlaps.len(), "pairs that may meet", BYTES_PER_PAIR)?;
    let mut pairs = Vec::with_capacity(overlaps.len() + bodies.len() / 4);
    for overlap in overlaps.sort().iter() {
        let [a, b] = [overlap.i, overlap.j].map(|slot| finite[slot as usize]);
        match [a, b].map(|index| bodies[index as usize].is_frozen) {
            [true, true] => {}
            [true, false] => pairs.push([b, a]),
            _ => pairs.push([a, b]),
        }
    }
    for plane in planes {
        let wall = &bodies[plane as usize];
        let Solid::Plane(surface) = wall.solid() else {
            continue;
        };
        let is_near = |index: &&u32| {
            let (body, margin) = extent(**index);
            // The margin applies along each axis, so it extends further along a slanted normal.
            let margin = margin * surface.normal.abs().element_sum();
            !body.is_frozen && surface.height_of(body.position) <= body.radius + margin
        };
        pairs.extend(finite.iter().filter(is_near).map(|&index| [index, plane]));
    }
    Ok(pairs)
}

fn bounds_of(body: &Body, margin: f64) -> Aabb<f64> {
    let half = match body.solid() {
        Solid::Box(solid) => solid.axes.abs() * solid.half,
        _ => DVec3::splat(body.radius),
    } + margin;
    Aabb::new((body.position - half).into(), (body.position + half).into())
}

/// Refuses a periodic box in which a body could reach two images of another, since only the nearest
/// image is ever tested.
fn check_period<'a>(extents: impl Iterator<Item = (&'a Body, f64)>, step: &Step) -> Result<()> {
    let period = step.physics.lattice.shortest_period();
    let mut largest = 0.0_f64;
    let mut moving = 0.0_f64;
    let mut with_margin = 0.0_f64;
    for (body, margin) in extents {
        largest = largest.max(body.radius);
        with_margin = with_margin.max(body.radius + margin);
        moving = if body.is_frozen {
            moving
        } else {
            moving.max(body.radius)
        };
    }
    if 2.0 * (largest + moving) >= period {
        let least = 2.0 * (largest + moving);
        let reason =
            format!("has a period of {period:?}, and these rigid bodies need more than {least:?}");
        return Err(Error::setting("domain", reason));
    }
    match 2.0 * (with_margin + moving) < period {
        true => Ok(()),
        false => Err(step.too_long("a body could reach two images of another")),
    }
}

/// For each body, the pairs that it is in, as compressed rows. Indices past the last body are
/// ignored.
pub(super) struct PairsByBody {
    starts: Vec<u32>,
    pairs: Vec<u32>,
}

impl PairsByBody {
    pub fn new(bodies: usize, pairs: &[BodyPair]) -> Self {
        let mut starts = vec![0; bodies + 1];
        let is_body = |body: &&u32| (**body as usize) < bodies;
        for &body in pairs.as_flattened().iter().filter(is_body) {
            starts[body as usize] += 1;
        }
        for body in 0..bodies {
            starts[body + 1] += starts[body];
        }
        let mut listed = vec![0; 2 * pairs.len()];
        for (pair, index) in pairs.iter().zip(0..) {
            for &body in pair.iter().filter(is_body) {
                starts[body as usize] -= 1;
                listed[starts[body as usize] as usize] = index;
            }
        }
        Self {
            starts,
            pairs: listed,
        }
    }

    /// The indices of the pairs that include this body.
    pub fn of(&self, body: u32) -> &[u32] {
        &self.pairs[self.starts[body as usize] as usize..self.starts[body as usize + 1] as usize]
    }
}
