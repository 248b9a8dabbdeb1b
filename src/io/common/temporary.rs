//! The list of this process's temporary files, so that a signal can remove them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard};

use crate::parallel;

static PATHS: Mutex<BTreeSet<PathBuf>> = Mutex::new(BTreeSet::new());
static PUBLISHING: Mutex<()> = Mutex::new(());

/// Removes the half-written files and the lock files of every thread, and then calls `exit`, which
/// should end the process. The files that they were to replace stay as they were.
///
/// A process that a signal ends runs no destructors, so call this from the thread that waits for
/// signals. It takes locks, and must not be called within a signal handler. Until `exit` returns,
/// any other thread that starts a file waits.
pub fn remove_temporary_files<T>(exit: impl FnOnce() -> T) -> T {
    let _publishing = delay_removal();
    let paths = parallel::lock(&PATHS);
    for path in &*paths {
        // Nothing more can be done about one that will not go.
        _ = std::fs::remove_file(path).or_else(|_| std::fs::remove_dir_all(path));
    }
    exit()
}

/// Makes [`remove_temporary_files`] wait, while several files that belong together are moved into
/// place.
pub fn delay_removal() -> MutexGuard<'static, ()> {
    parallel::lock(&PUBLISHING)
}

/// A path's place on the list. Dropping it takes the path off, and leaves the file alone.
#[derive(Debug)]
pub struct Temporary(PathBuf);

impl Temporary {
    pub fn new(path: &Path) -> Self {
        parallel::lock(&PATHS).insert(path.to_owned());
        Self(path.to_owned())
    }

    /// Lists the file or folder that `create` makes. No removal can come between the two.
    pub fn create<T, E>(
        create: impl FnOnce() -> Result<T, E>,
        path_of: impl FnOnce(&T) -> PathBuf,
    ) -> Result<(T, Self), E> {
        let mut paths = parallel::lock(&PATHS);
        let created = create()?;
        let path = path_of(&created);
        paths.insert(path.clone());
        Ok((created, Self(path)))
    }

    pub fn is_listed(path: &Path) -> bool {
        parallel::lock(&PATHS).contains(path)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        parallel::lock(&PATHS).remove(&self.0);
    }
}
