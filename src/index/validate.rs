//! Checks the bodies that are given to an index.

use super::accelerator::GRAIN;
use super::real::Real;
use crate::geometry::{Body, Rounded, body_fault, is_well_formed};
use crate::parallel;
use crate::{Boundary, Domain, Error, MAX_BODIES, Result, Shape};

pub(super) fn check_count(count: usize) -> Result<()> {
    let reason = || format!("{count} would be past the limit of {MAX_BODIES}");
    (count <= MAX_BODIES)
        .then_some(())
        .ok_or_else(|| Error::setting("bodies", reason()))
}

/// What is wrong with a body or a query's shape, wherever it lies.
#[inline(always)]
pub(super) fn fault(body: &Rounded, domain: &Domain) -> Option<String> {
    body_fault(body, domain, 0.0)
}

/// Refuses a body that is malformed, or whose centre is outside the domain's walls.
#[inline(always)]
pub(super) fn check(index: usize, body: &Rounded, domain: &Domain) -> Result<()> {
    if domain.boundaries() == [Boundary::Open; 3] && is_well_formed(body) {
        return Ok(());
    }
    check_fully(index, body, domain)
}

fn check_fully(index: usize, body: &Rounded, domain: &Domain) -> Result<()> {
    if let Some(reason) = fault(body, domain) {
        return Err(Error::body(index, reason));
    }
    for (axis, name) in ["x", "y", "z"].into_iter().enumerate() {
        let min = domain.min()[axis];
        let max = domain.max()[axis];
        let at = body.centre(axis);
        if domain.boundaries()[axis] == Boundary::Wall && !(min..=max).contains(&at) {
            let reason = format!(
                "{name} is {at:?}, outside the walls at {min:?} and {max:?}; widen the domain, or open that axis"
            );
            return Err(Error::body(index, reason));
        }
    }
    Ok(())
}

/// Checks every body that `is_live` selects, and reports the first that fails.
pub(super) fn check_all<T: Real, B: Copy + Into<Shape<T>> + Sync>(
    bodies: &[B],
    domain: &Domain,
    is_live: impl Fn(usize) -> bool + Sync,
) -> Result<()> {
    parallel::try_for_each(bodies.chunks(GRAIN).enumerate(), |(chunk, bodies)| {
        (chunk * GRAIN..)
            .zip(bodies)
            .filter(|&(index, _)| is_live(index))
            .try_for_each(|(index, &body)| check(index, &body.into().rounded(), domain))
    })
}

pub(super) fn check_distance(name: &'static str, distance: f64) -> Result<()> {
    if distance >= 0.0 {
        return Ok(());
    }
    let reason = format!("is {distance:?}, and must be 0 or more");
    Err(Error::setting(name, reason))
}
