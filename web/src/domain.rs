//! Domains from JavaScript.

use std::array::from_fn;

use cellide::{Boundary, Domain};

use crate::arrays::vector;
use crate::errors::Result;

/// Unpacks what `packDomain` in `package/lib/domain.js` makes: the lower corner, the upper corner
/// and a periodic flag for each axis, and then the three tilts.
pub fn unpack(numbers: &[f64]) -> Result<Domain> {
    fn upright<const D: usize>(numbers: &[f64]) -> cellide::Result<Domain> {
        let boundary = |axis: usize| match numbers[2 * D + axis] == 0.0 {
            true => Boundary::Open,
            false => Boundary::Periodic,
        };
        Domain::new::<D>(
            from_fn(|axis| numbers[axis]),
            from_fn(|axis| numbers[D + axis]),
            from_fn(boundary),
        )
    }
    let (axes, tilt) = numbers.split_at(numbers.len() - 3);
    let domain = match axes.len() / 3 {
        2 => upright::<2>(axes),
        _ => upright::<3>(axes),
    };
    Ok(domain?.with_tilt(vector(tilt))?)
}
