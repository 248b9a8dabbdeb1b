//! Which bodies an index takes.

use rayon::prelude::*;

use super::Real;
use super::engine::GRAIN;
use crate::geometry::body_fault;
use crate::geometry::{Body, Rounded};
use crate::{Boundary, Domain, Error, MAX_BODIES, Result, Shape};

pub(super) fn check_count(count: usize) -> Result<()> {
    let reason = || format!("{count} would be past the limit of {MAX_BODIES}");
    (count <= MAX_BODIES)
        .then_some(())
        .ok_or_else(|| Error::setting("bodies", reason()))
}

#[inline(always)]
pub(super) fn fault(body: &Rounded, domain: &Domain) -> Option<String> {
    body_fault(body, domain, 0.0)
}

#[inline(always)]
pub(super) fn check(index: usize, body: &Rounded, domain: &Domain) -> Result<()> {
    if let Some(reason) = fault(body, domain) {
        return Err(Error::body(index, reason));
    }
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let (min, max, at) = (domain.min()[axis], domain.max()[axis], body.centre(axis));
        if domain.boundaries()[axis] == Boundary::Wall && !(min..=max).contains(&at) {
            let reason = format!(
                "{name} is {at:?}, outside the walls at {min:?} and {max:?}; widen the domain, or open that axis"
            );
            return Err(Error::body(index, reason));
        }
    }
    Ok(())
}

pub(super) fn check_all<T: Real, B: Copy + Into<Shape<T>> + Sync>(
    bodies: &[B],
    domain: &Domain,
    is_live: impl Fn(usize) -> bool + Sync,
) -> Result<()> {
    let first_of = |(block, bodies): (usize, &[B])| {
        let mut each = (block * GRAIN..)
            .zip(bodies)
            .filter(|&(index, _)| is_live(index));
        each.try_for_each(|(index, &body)| check(index, &body.into().rounded(), domain))
            .err()
    };
    bodies
        .par_chunks(GRAIN)
        .enumerate()
        .find_map_first(first_of)
        .map_or(Ok(()), Err)
}
