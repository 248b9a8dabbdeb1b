//! The file that keeps what a resumed run cuts from an output: `a.cut-1.xyz` for `a.xyz`.

use std::path::{Path, PathBuf};

use super::atomic::{self, Out};
use super::fault::Outcome;
use crate::io::format::extension;

/// Writes the first cut file of `path` that does not exist yet, and tells the user.
pub fn keep(path: &Path, write: impl FnOnce(&mut Out) -> Outcome<()>) -> Outcome<()> {
    let kept = free_name(path, exists);
    atomic::replace(&kept, write)?;
    report(path, &kept);
    Ok(())
}

/// An output that has a numbered file for each frame, such as `a_000007.vtp` for `a.pvd`.
pub struct Members<'a> {
    path: &'a Path,
    extension: &'static str,
}

impl<'a> Members<'a> {
    pub fn new(path: &'a Path, extension: &'static str) -> Self {
        Self { path, extension }
    }

    pub fn path(&self, number: u64) -> PathBuf {
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{number:06}.{}", self.extension));
        self.path.with_file_name(name)
    }

    /// The numbers of the files that exist, from `first` on, in no set order.
    pub fn numbers_from(&self, first: u64) -> Outcome<Vec<u64>> {
        let number_of = |file: &Path| {
            let stem = file.file_stem()?.to_string_lossy();
            let number = stem.rsplit_once('_')?.1.parse().ok()?;
            (number >= first && self.path(number).file_name() == file.file_name()).then_some(number)
        };
        let mut numbers = Vec::new();
        for entry in std::path::absolute(self.path)?
            .with_file_name("")
            .read_dir()?
        {
            numbers.extend(number_of(&entry?.path()));
        }
        Ok(numbers)
    }

    /// Renames the files from the number `first` on, and returns the cut name that they are
    /// numbered after.
    pub fn move_from(&self, first: u64) -> Outcome<PathBuf> {
        let numbers = self.numbers_from(first)?;
        let kept = free_name(self.path, |name| {
            let earlier = Members::new(name, self.extension).numbers_from(0);
            exists(name) || earlier.is_ok_and(|numbers| !numbers.is_empty())
        });
        let moved = Members::new(&kept, self.extension);
        for number in numbers {
            std::fs::rename(self.path(number), moved.path(number))?;
        }
        Ok(kept)
    }
}

pub fn report(path: &Path, kept: &Path) {
    log::warn!(
        "{} went on past the checkpoint, and is cut back to it; what came later is kept in {}",
        path.display(),
        kept.display()
    );
}

/// The number goes before the extensions, so that the file opens as its format.
fn free_name(path: &Path, is_taken: impl Fn(&Path) -> bool) -> PathBuf {
    let (inner, packing) = match extension(path) == "gz" {
        true => (path.with_extension(""), path.extension()),
        false => (path.to_owned(), None),
    };
    let numbered = |number: u64| {
        let mut name = inner.with_extension(format!("cut-{number}"));
        for end in inner.extension().into_iter().chain(packing) {
            name.add_extension(end);
        }
        name
    };
    let mut number = 1;
    while is_taken(&numbered(number)) {
        number += 1;
    }
    numbered(number)
}

/// A link that leads nowhere takes its name too.
fn exists(path: &Path) -> bool {
    path.symlink_metadata().is_ok()
}
