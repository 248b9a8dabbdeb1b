//! Which bodies can be searched, and the words for those that cannot.

use super::domain::{Domain, MAX_IMAGE_PERIODS};
use super::shape::{MAX_MAGNITUDE, Rounded};
use crate::{Error, Result};

/// The most bodies in one set.
pub const MAX_BODIES: usize = 500_000_000;

/// Added to every reach, because gaps below it may square to zero and so count as touching.
pub(crate) const REACH_PAD: f64 = 1e-150;

/// Further from a periodic box than this, f64 cannot say where in the box a centre falls.
pub(crate) const MAX_PERIODS_AWAY: f64 = 1e12;

const AXES: [&str; 3] = ["x", "y", "z"];

pub(crate) fn validate_cell_size(cell_size: Option<[f64; 3]>, domain: &Domain) -> Result<()> {
    let positive = |size: &f64| *size > 0.0 && *size <= MAX_MAGNITUDE;
    let mut sizes = cell_size.into_iter().flatten().take(domain.dim());
    match sizes.find(|size| !positive(size)) {
        Some(size) => Err(Error::setting(
            "cell_size",
            format!("is {size:?}, and must be above 0 and at most 1e150"),
        )),
        None => Ok(()),
    }
}

/// Why one body cannot be searched.
#[inline(always)]
pub(crate) fn body_fault(body: &Rounded, domain: &Domain, margin: f64) -> Option<String> {
    fault(body, domain, margin).map(|fault| fault.explain(body))
}

#[inline(always)]
pub(crate) fn is_valid_body(body: &Rounded, domain: &Domain, margin: f64) -> bool {
    is_well_formed(body) && (!domain.any_periodic() || fault(body, domain, margin).is_none())
}

/// Whether a body is valid in a domain with no periodic axis. It has no branch, unlike the search
/// for a fault.
#[inline(always)]
pub(crate) fn is_well_formed(body: &Rounded) -> bool {
    let is_in_order =
        |least: f64, low: f64, high: f64| (least <= low) & (low <= high) & (high <= MAX_MAGNITUDE);
    let along = |axis: usize| is_in_order(-MAX_MAGNITUDE, body.min[axis], body.max[axis]);
    along(0) & along(1) & along(2) & is_in_order(0.0, body.radius, body.radius)
}

#[derive(Clone, Copy)]
enum Fault {
    Coordinate(usize),
    Inverted(usize),
    Radius,
    FarFromBox(usize),
    TooManyImages(usize),
}

#[inline(always)]
fn fault(body: &Rounded, domain: &Domain, margin: f64) -> Option<Fault> {
    for axis in 0..3 {
        if !(body.min[axis].abs() <= MAX_MAGNITUDE && body.max[axis].abs() <= MAX_MAGNITUDE) {
            return Some(Fault::Coordinate(axis));
        }
        if body.min[axis] > body.max[axis] {
            return Some(Fault::Inverted(axis));
        }
    }
    if !(0.0..=MAX_MAGNITUDE).contains(&body.radius) {
        return Some(Fault::Radius);
    }
    for axis in (0..3).filter(|&axis| domain.is_periodic(axis)) {
        let length = domain.length(axis);
        if (body.centre(axis) - domain.min()[axis]).abs() > MAX_PERIODS_AWAY * length {
            return Some(Fault::FarFromBox(axis));
        }
        let width = 2.0 * body.half_width(axis) + margin;
        if width > MAX_IMAGE_PERIODS * length
            && domain.is_tilted_on(axis)
            && !covers_every_image(body, margin, domain)
        {
            return Some(Fault::TooManyImages(axis));
        }
    }
    None
}

/// Whether the body is so large that the first image tried decides every pair.
fn covers_every_image(body: &Rounded, margin: f64, domain: &Domain) -> bool {
    let spans = |axis: usize| body.half_width(axis) + margin >= domain.length(axis);
    (0..domain.dim()).all(|axis| domain.is_periodic(axis) && spans(axis))
}

impl Fault {
    #[cold]
    fn explain(self, body: &Rounded) -> String {
        match self {
            Self::Coordinate(axis) => {
                let name = AXES[axis];
                let min = body.min[axis];
                let value = if min.abs() <= MAX_MAGNITUDE {
                    body.max[axis]
                } else {
                    min
                };
                format!("{name} is {value:?}, and must be finite and within ±1e150")
            }
            Self::Inverted(axis) => {
                let name = AXES[axis];
                let min = body.min[axis];
                let max = body.max[axis];
                format!("the box is inverted: {name}min {min:?} is above {name}max {max:?}")
            }
            Self::Radius => {
                format!(
                    "the radius is {:?}, and must be from 0 to 1e150",
                    body.radius
                )
            }
            Self::FarFromBox(axis) => format!(
                "{} is {:?}, over 1e12 periods from the periodic box; wrap it into the box",
                AXES[axis],
                body.centre(axis)
            ),
            Self::TooManyImages(axis) => format!(
                "with the margin it spans over {MAX_IMAGE_PERIODS} periods of the tilted box \
                 along {}; shorten it, or use a larger box",
                AXES[axis]
            ),
        }
    }
}
