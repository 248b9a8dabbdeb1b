//! The versions of the checkpoint format, and the upgrades from each to the next.
//!
//! New state needs no new version. Write it to a new section, and read it with
//! [`Sections::take_optional`]. To change what an existing section holds, append a function to
//! [`MIGRATIONS`] that rewrites the old section as the new one. The code that reads sections then
//! only ever sees the present version.

use crate::stored::Sections;
use crate::{Error, Result};

/// Rewrites the sections of one version as those of the next.
type Migration = fn(&mut Sections) -> Result<()>;

/// Entry `n` upgrades version `n + 1`. There are none while version 1 is the only one.
const MIGRATIONS: &[Migration] = &[];

/// The version that this release writes.
pub(crate) const VERSION: u64 = MIGRATIONS.len() as u64 + 1;

/// The migrations to run, in order, on a checkpoint of this version.
pub(super) fn migrations_from(version: u64) -> Result<&'static [Migration]> {
    if !(1..=VERSION).contains(&version) {
        let reason = format!(
            "its format has version {version}, and this release reads version {VERSION}; use a \
             newer cellide"
        );
        return Err(Error::setting("checkpoint", reason));
    }
    Ok(&MIGRATIONS[version as usize - 1..])
}
