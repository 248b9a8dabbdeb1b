//! The space that bodies live in.

use crate::choices::Boundary;
use crate::pointers::borrow;
use crate::status::{Failure, Result};

/// A space in 2D or 3D. With only `dim` set, it is open on every axis.
#[repr(C)]
pub struct Domain {
    /// 2 or 3. In 2D, all that concerns z is ignored.
    pub dim: u32,
    /// A `cellide_boundary` for each axis.
    pub boundaries: [u32; 3],
    /// The lowest corner of the box. Bodies may lie outside the box.
    pub min: [f64; 3],
    /// The highest corner, before any tilt.
    pub max: [f64; 3],
    /// The tilts xy, xz and yz, as in LAMMPS. The box's edges are (lx, 0, 0), (xy, ly, 0) and
    /// (xz, yz, lz).
    pub tilt: [f64; 3],
}

pub(crate) unsafe fn read_domain(domain: *const Domain) -> Result<cellide::Domain> {
    let domain = unsafe { borrow(domain, "domain") }?;
    let periodic = periodic_axes(domain.dim, domain.boundaries, "domain")?;
    let boundaries = periodic.map(|is_periodic| match is_periodic {
        true => cellide::Boundary::Periodic,
        false => cellide::Boundary::Open,
    });
    let upright = match domain.dim {
        2 => cellide::Domain::new(planar(domain.min), planar(domain.max), planar(boundaries)),
        _ => cellide::Domain::new(domain.min, domain.max, boundaries),
    };
    Ok(upright?.with_tilt(domain.tilt)?)
}

/// Checks the fields `dim` and `boundaries` of the struct called `owner`.
pub(crate) fn periodic_axes(dim: u32, boundaries: [u32; 3], owner: &str) -> Result<[bool; 3]> {
    if dim != 2 && dim != 3 {
        let reason = format!("is {dim}, and must be 2 or 3");
        return Err(Failure::argument(format!("{owner}.dim"), reason));
    }
    let mut periodic = [false; 3];
    for axis in 0..dim as usize {
        let name = format_args!("{owner}.boundaries[{axis}]");
        periodic[axis] = Boundary::decode(boundaries[axis], name)? == Boundary::Periodic;
    }
    Ok(periodic)
}

fn planar<T>([x, y, _]: [T; 3]) -> [T; 2] {
    [x, y]
}
