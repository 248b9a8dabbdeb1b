//! What a search refuses, and the words it uses.

use super::request::{Search, Settings};
use crate::geometry::{
    Bodies, Body, MAX_BODIES, MAX_MAGNITUDE, body_fault, validate_cell_size, with_slice,
};
use crate::{Error, Result, parallel};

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
            let lengths = [
                ("filters", set.filters.map(<[_]>::len)),
                ("worlds", set.worlds.map(<[_]>::len)),
                (
                    "exclusions",
                    set.exclusions.map(|(ids, each)| ids.len() / each),
                ),
            ];
            for (name, length) in lengths {
                if let Some(length) = length.filter(|&length| length != count) {
                    let reason = format!("{length} were given for {count} bodies");
                    return Err(Error::setting(name, reason));
                }
            }
        }
        check_worlds([self.bodies, self.second()].map(|set| set.worlds.is_some()))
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

/// Names the first bad body of one set.
fn validate_bodies(bodies: Bodies, settings: &Settings) -> Result<()> {
    let Settings { domain, margin, .. } = settings;
    parallel::try_for_each(parallel::ranges(bodies.len(), 1 << 14), |mut range| {
        with_slice!(bodies.slice, slice => range.try_for_each(|index| {
            let fault = body_fault(&slice[index].rounded(), domain, *margin);
            fault.map_or(Ok(()), |reason| Err(Error::body(index, reason)))
        }))
    })
}

/// Refuses a search in which only one of the two sets has worlds.
pub(crate) fn check_worlds([first, second]: [bool; 2]) -> Result<()> {
    let reason = "were given for only one of the two sets; give them for both, or for neither if \
                  one set is in every world";
    (first == second)
        .then_some(())
        .ok_or_else(|| Error::setting("worlds", reason))
}
