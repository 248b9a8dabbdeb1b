//! What a search refuses, and the words it uses.

use rayon::prelude::*;

use super::{MAX_BODIES, Search, Settings};
use crate::geometry::{
    Bodies, Body, Domain, MAX_IMAGE_PERIODS, MAX_MAGNITUDE, Rounded, with_slice,
};
use crate::{Error, Result};

/// Further from a periodic box than this, f64 cannot say where in the box a centre falls.
pub(crate) const MAX_PERIODS_AWAY: f64 = 1e12;

const AXES: [&str; 3] = ["x", "y", "z"];

impl Search<'_> {
    /// Checks all that needs no pass over the bodies. Back ends may assume that it passed.
    pub fn validate_settings(&self) -> Result<()> {
        self.settings.validate()?;
        for set in [Some(self.bodies), self.against].into_iter().flatten() {
            let count = set.len();
            if count > MAX_BODIES {
                let reason = format!("{count} were given, and the limit is {MAX_BODIES}");
                return Err(Error::setting("bodies", reason));
            }
            if let Some(filters) = set.filters.filter(|filters| filters.len() != count) {
                let reason = format!("{} were given for {count} bodies", filters.len());
                return Err(Error::setting("filters", reason));
            }
        }
        Ok(())
    }

    /// Names the first bad body of either set.
    pub fn validate_bodies(&self) -> Result<()> {
        validate_bodies(self.bodies, self.settings)?;
        let Some(against) = self.against else {
            return Ok(());
        };
        validate_bodies(against, self.settings).map_err(|error| match error {
            Error::Body { index, reason } => {
                Error::body(index, format!("{reason} (in the second set)"))
            }
            other => other,
        })
    }
}

impl Settings {
    pub fn validate(&self) -> Result<()> {
        if !(0.0..=MAX_MAGNITUDE).contains(&self.margin) {
            let reason = format!("is {:?}, and must be from 0 to 1e150", self.margin);
            return Err(Error::setting("margin", reason));
        }
        validate_cell_size(self.cell_size, &self.domain)
    }
}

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
pub(crate) fn body_fault(body: &Rounded, settings: &Settings) -> Option<String> {
    fault(body, settings).map(|fault| fault.explain(body))
}

#[inline(always)]
pub(crate) fn is_valid_body(body: &Rounded, settings: &Settings) -> bool {
    fault(body, settings).is_none()
}

/// Names the first bad body of one set.
pub(crate) fn validate_bodies(bodies: Bodies, settings: &Settings) -> Result<()> {
    let first = with_slice!(bodies.slice, slice => slice
        .par_iter()
        .with_min_len(1 << 14)
        .position_first(|body| fault(&body.rounded(), settings).is_some()));
    match first.and_then(|index| Some((index, fault(&bodies.get(index), settings)?))) {
        Some((index, fault)) => Err(Error::body(index, fault.explain(&bodies.get(index)))),
        None => Ok(()),
    }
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
fn fault(body: &Rounded, settings: &Settings) -> Option<Fault> {
    let domain = &settings.domain;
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
        let width = 2.0 * body.half_width(axis) + settings.margin;
        if width > MAX_IMAGE_PERIODS * length
            && domain.is_tilted_on(axis)
            && !covers_every_image(body, settings.margin, domain)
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
                let (name, min) = (AXES[axis], body.min[axis]);
                let value = if min.abs() <= MAX_MAGNITUDE {
                    body.max[axis]
                } else {
                    min
                };
                format!("{name} is {value:?}, and must be finite and within ±1e150")
            }
            Self::Inverted(axis) => {
                let (name, min, max) = (AXES[axis], body.min[axis], body.max[axis]);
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
