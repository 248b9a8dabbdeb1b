//! The pairs that may meet within a step, from the broad phase.

use glam::DVec3;
use rayon::prelude::*;

use super::body::{Body, Shape, Status};
use super::touch::NEAR;
use super::{GRAIN, Step};
use crate::query::Solid;
use crate::{Aabb, Error, PairFinder, Result};

/// A free body may be knocked to this many times the rms speed before a step needs a second search.
const KNOCK: f64 = 2.0;

/// More pairs than this for each body, over the allowance, mean that the step is far too long.
const MOST_LINKS: usize = 500;
const LINK_ALLOWANCE: usize = 2_000_000;

/// Two bodies. The first can move, and comes earlier if both can.
pub(super) type Link = [u32; 2];

/// How far beyond its bounds each body is expected to stray.
pub(super) fn reaches(bodies: &[Body], step: &Step) -> Vec<f64> {
    let moving = bodies.iter().filter(|body| !body.is_frozen);
    let squares: f64 = moving
        .clone()
        .map(|body| body.velocity.length_squared())
        .sum();
    let knock = KNOCK * (squares / moving.count().max(1) as f64).sqrt();
    let reach = |body: &Body| {
        if body.is_frozen {
            return 0.0;
        }
        let least = if body.status == Status::Free {
            knock
        } else {
            0.0
        };
        let speed = body.velocity.length().max(least) + step.resting_speed;
        speed * step.dt + body.swing(body.fastest_spin() * step.dt) + NEAR * body.thinness
    };
    bodies.par_iter().with_min_len(GRAIN).map(reach).collect()
}

/// In an order that is the same for every back end.
pub(super) fn search(
    finder: &mut PairFinder,
    bodies: &[Body],
    reaches: &[f64],
    step: &Step,
) -> Result<Vec<Link>> {
    let is_plane = |index: &u32| matches!(bodies[*index as usize].shape, Shape::Plane { .. });
    let (planes, finite): (Vec<u32>, Vec<u32>) = (0..bodies.len() as u32).partition(is_plane);
    let extent = |index: u32| (&bodies[index as usize], reaches[index as usize]);
    check_period(finite.iter().map(|&index| extent(index)), step)?;
    let bounds = finite
        .par_iter()
        .with_min_len(GRAIN)
        .map(|&index| bounds_of(extent(index)));
    let bounds: Vec<_> = bounds.collect();
    finder.set_max_pairs(LINK_ALLOWANCE + MOST_LINKS * bodies.len());
    let pairs = finder.find(&bounds).map_err(|error| match error {
        Error::TooManyPairs { limit } => {
            step.too_long(&format!("more than {limit} pairs could meet"))
        }
        other => other,
    })?;
    let mut links = Vec::with_capacity(pairs.len() + bodies.len() / 4);
    for pair in pairs.sort().iter() {
        let [a, b] = [pair.i, pair.j].map(|slot| finite[slot as usize]);
        match [a, b].map(|index| bodies[index as usize].is_frozen) {
            [true, true] => {}
            [true, false] => links.push([b, a]),
            _ => links.push([a, b]),
        }
    }
    for plane in planes {
        let wall = &bodies[plane as usize];
        let Solid::Plane(surface) = wall.solid() else {
            continue;
        };
        let is_near = |index: &&u32| {
            let (body, reach) = extent(**index);
            // A reach holds along each axis, and so is longer on a slant.
            let reach = reach * surface.normal.abs().element_sum();
            !body.is_frozen && surface.height_of(body.position) <= body.radius + reach
        };
        links.extend(finite.iter().filter(is_near).map(|&index| [index, plane]));
    }
    Ok(links)
}

fn bounds_of((body, reach): (&Body, f64)) -> Aabb<f64> {
    let half = match body.solid() {
        Solid::Box(solid) => solid.axes.abs() * solid.half,
        _ => DVec3::splat(body.radius),
    } + reach;
    Aabb::new((body.position - half).into(), (body.position + half).into())
}

/// Only the nearest image of a partner is looked at, so no second one may be within reach.
fn check_period<'a>(extents: impl Iterator<Item = (&'a Body, f64)>, step: &Step) -> Result<()> {
    let period = step.physics.lattice.shortest_period();
    let (mut largest, mut moving, mut with_reach) = (0.0_f64, 0.0_f64, 0.0_f64);
    for (body, reach) in extents {
        largest = largest.max(body.radius);
        with_reach = with_reach.max(body.radius + reach);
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
    match 2.0 * (with_reach + moving) < period {
        true => Ok(()),
        false => Err(step.too_long("a body could reach two images of another")),
    }
}

/// Each body's partners.
pub(super) struct Partners {
    starts: Vec<u32>,
    links: Vec<u32>,
}

impl Partners {
    pub fn new(bodies: usize, links: &[Link]) -> Self {
        let mut starts = vec![0; bodies + 1];
        links
            .as_flattened()
            .iter()
            .for_each(|&body| starts[body as usize] += 1);
        for body in 0..bodies {
            starts[body + 1] += starts[body];
        }
        let mut listed = vec![0; 2 * links.len()];
        for (link, index) in links.iter().zip(0..) {
            for &body in link {
                starts[body as usize] -= 1;
                listed[starts[body as usize] as usize] = index;
            }
        }
        Self {
            starts,
            links: listed,
        }
    }

    /// The places of the links that hold this body.
    pub fn of(&self, body: u32) -> &[u32] {
        &self.links[self.starts[body as usize] as usize..self.starts[body as usize + 1] as usize]
    }
}
