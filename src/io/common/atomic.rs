//! Atomic writing: a failure or a kill leaves a file as it was.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use super::fault::{Fault, Outcome, check_interrupt};
use super::lock;
use super::temporary::{Temporary, delay_removal};

/// The buffered writer that each format is given.
pub type Out<'a> = BufWriter<&'a File>;

const BUFFER_BYTES: usize = 1 << 18;

/// A temporary file that will replace `target`. Dropping it deletes it.
#[derive(Debug)]
pub struct Draft {
    file: NamedTempFile,
    _listed: Temporary,
    target: PathBuf,
}

impl Draft {
    pub fn file(&self) -> &File {
        self.file.as_file()
    }

    /// Flushes the file to disk, and renames it to its target.
    pub fn persist(self) -> Outcome<File> {
        check_interrupt()?;
        self.file().sync_all()?;
        Ok(self
            .file
            .persist(&self.target)
            .map_err(|failure| failure.error)?)
    }
}

/// Checks that the file can be written. Only rank 0 does, since it alone writes, and holds the lock.
pub fn check_writable(path: &Path, ranks: &crate::Ranks) -> crate::Result<()> {
    if ranks.is_root() {
        draft(path).map_err(|fault| fault.in_file(path))?;
    }
    Ok(())
}

/// Creates a draft for `path`, in the same folder, following any link. It refuses a file that a run
/// in another process is writing.
pub fn draft(path: &Path) -> Outcome<Draft> {
    let target = resolve(path).map_or_else(|| std::path::absolute(path), Ok)?;
    let existing = target.metadata().ok();
    if existing
        .as_ref()
        .is_some_and(|old| !old.is_file() || old.permissions().readonly())
    {
        return Err(Fault::new(
            "it is read-only or not a plain file; choose another name",
        ));
    }
    let folder = target.parent().unwrap_or(&target);
    if !folder.is_dir() {
        return Err(Fault::new(format!(
            "the folder {} does not exist",
            folder.display()
        )));
    }
    lock::check_free(&target)?;
    // `tempfile` would make the file private. Creating it ourselves gives the user's usual
    // permissions.
    let create = |name: &Path| File::create_new(name);
    let (file, _listed) = Temporary::create(
        || (tempfile::Builder::new().prefix(".cellide-")).make_in(folder, create),
        |file| file.path().to_owned(),
    )?;
    if let Some(old) = existing {
        file.as_file().set_permissions(old.permissions())?;
    }
    Ok(Draft {
        file,
        _listed,
        target,
    })
}

/// The canonical path of a file, which need not exist yet. Its folder must.
pub fn resolve(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let folder = std::path::absolute(path).ok()?.with_file_name("");
        Some(folder.canonicalize().ok()?.join(path.file_name()?))
    })
}

/// Replaces `path` with what `write` writes, completely or not at all.
pub fn replace(path: &Path, write: impl FnOnce(&mut Out) -> Outcome<()>) -> Outcome<File> {
    let draft = draft(path)?;
    buffered(draft.file(), write)?;
    draft.persist()
}

/// A temporary folder beside `path`. A file that takes many writes is built there, with any files
/// that go with it, and all are moved into place at the end.
pub struct StagingFolder {
    folder: TempDir,
    _listed: Temporary,
    path: PathBuf,
}

impl StagingFolder {
    pub fn new(path: &Path) -> Outcome<Self> {
        let path = std::path::absolute(path)?;
        let beside = path.parent().unwrap_or(&path);
        let (folder, _listed) = Temporary::create(
            || (tempfile::Builder::new().prefix(".cellide-")).tempdir_in(beside),
            |folder| folder.path().to_owned(),
        )?;
        Ok(Self {
            folder,
            _listed,
            path,
        })
    }

    /// The temporary path to write the main file to.
    pub fn path(&self) -> PathBuf {
        self.folder
            .path()
            .join(self.path.file_name().unwrap_or_default())
    }

    /// Moves the files into place. The main one goes last, so that it never names a missing file.
    pub fn publish(self) -> Outcome<()> {
        check_interrupt()?;
        let _delay = delay_removal();
        let main = self.path();
        for entry in self.folder.path().read_dir()? {
            let entry = entry?;
            if entry.path() != main {
                move_file(&entry.path(), &self.path.with_file_name(entry.file_name()))?;
            }
        }
        move_file(&main, &self.path)
    }
}

fn move_file(from: &Path, to: &Path) -> Outcome<()> {
    let draft = draft(to)?;
    std::fs::set_permissions(from, draft.file().metadata()?.permissions())?;
    match std::fs::rename(from, &draft.target) {
        // The target may be a link to another disk, which a rename cannot reach.
        Err(error) if error.kind() == ErrorKind::CrossesDevices => replace(to, |out| {
            Ok(io::copy(&mut File::open(from)?, out).map(drop)?)
        })
        .map(drop),
        moved => Ok(moved?),
    }
}

/// Appends what `write` writes to `file`, and truncates it again if that fails.
pub fn append(mut file: &File, write: impl FnOnce(&mut Out) -> Outcome<()>) -> Outcome<()> {
    let length = file.seek(SeekFrom::End(0))?;
    buffered(file, write).or_else(|fault| {
        file.set_len(length)?;
        Err(fault)
    })
}

fn buffered(file: &File, write: impl FnOnce(&mut Out) -> Outcome<()>) -> Outcome<()> {
    let mut out = BufWriter::with_capacity(BUFFER_BYTES, file);
    write(&mut out)?;
    Ok(out.flush()?)
}
