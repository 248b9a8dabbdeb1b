//! Writing so that a failure leaves a file as it was.

use std::fs::File;
use std::io::{self, BufWriter, ErrorKind, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};

use tempfile::{NamedTempFile, TempDir};

use super::fault::{Fault, Outcome};

pub type Out<'a> = BufWriter<&'a File>;

const BUFFER_BYTES: usize = 1 << 18;

/// A new file beside the one that `path` leads to, and that one's own path.
pub fn draft(path: &Path) -> Outcome<(NamedTempFile, PathBuf)> {
    let target = path.canonicalize().or_else(|_| std::path::absolute(path))?;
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
    // Created as any other file is, so that it gets the user's usual permissions.
    let create = |name: &Path| File::create_new(name);
    let draft = tempfile::Builder::new()
        .prefix(".cellide-")
        .make_in(folder, create)?;
    if let Some(old) = existing {
        draft.as_file().set_permissions(old.permissions())?;
    }
    Ok((draft, target))
}

/// Gives `path` the new contents, whole or not at all.
pub fn replace(path: &Path, write: impl FnOnce(&mut Out) -> Outcome<()>) -> Outcome<File> {
    let (draft, target) = draft(path)?;
    buffered(draft.as_file(), write)?;
    persist(draft, &target)
}

pub fn persist(draft: NamedTempFile, target: &Path) -> Outcome<File> {
    draft.as_file().sync_all()?;
    Ok(draft.persist(target).map_err(|failure| failure.error)?)
}

/// A folder beside `path`, for a file that takes many writes, and any that go with it.
pub struct Stage {
    folder: TempDir,
    path: PathBuf,
}

impl Stage {
    pub fn new(path: &Path) -> Outcome<Self> {
        let path = std::path::absolute(path)?;
        let beside = path.parent().unwrap_or(&path);
        let folder = tempfile::Builder::new()
            .prefix(".cellide-")
            .tempdir_in(beside)?;
        Ok(Self { folder, path })
    }

    /// Where to write the file meanwhile.
    pub fn path(&self) -> PathBuf {
        self.folder
            .path()
            .join(self.path.file_name().unwrap_or_default())
    }

    /// Moves the files into place, the main one last.
    pub fn publish(self) -> Outcome<()> {
        let main = self.path();
        for entry in self.folder.path().read_dir()? {
            let entry = entry?;
            if entry.path() != main {
                put(&entry.path(), &self.path.with_file_name(entry.file_name()))?;
            }
        }
        put(&main, &self.path)
    }
}

fn put(from: &Path, to: &Path) -> Outcome<()> {
    let (draft, target) = draft(to)?;
    std::fs::set_permissions(from, draft.as_file().metadata()?.permissions())?;
    match std::fs::rename(from, target) {
        // A link may lead to another disk.
        Err(error) if error.kind() == ErrorKind::CrossesDevices => replace(to, |out| {
            Ok(io::copy(&mut File::open(from)?, out).map(drop)?)
        })
        .map(drop),
        moved => Ok(moved?),
    }
}

/// Adds to the end of `file`, whole or not at all.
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
