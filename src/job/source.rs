//! Opens what a user names for drawing: a preset, a scene file, a checkpoint or a particle file.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::scene_file::SceneFile;
use super::stepping::Job;
use crate::io::fault::Fault;
use crate::io::{Frame, Geometry, Input, ReadOptions};
use crate::scene::Preset;
use crate::{Backend, Error, Result, Sphere};

/// A preset, a scene file (`.toml`), a checkpoint or a particle file. It can be opened many times.
#[derive(Clone)]
pub struct Source {
    pub(super) name: PathBuf,
    /// The contents of a file that is in memory.
    bytes: Option<Arc<[u8]>>,
    keys: Vec<String>,
    backend: Backend,
    radius: Option<f64>,
    columns: Option<Vec<String>>,
}

pub(super) type Frames = Box<dyn Iterator<Item = Result<Frame>>>;

impl Source {
    /// A preset's name, or a path. A file that is named like a preset needs `./` before it.
    pub fn new(name: impl AsRef<Path>) -> Self {
        Self {
            name: name.as_ref().to_owned(),
            bytes: None,
            keys: Vec::new(),
            backend: Backend::Auto,
            radius: None,
            columns: None,
        }
    }

    /// A file that is in memory, as a browser's is. `name` gives the extension, and appears in messages.
    pub fn from_bytes(name: impl AsRef<Path>, bytes: impl Into<Arc<[u8]>>) -> Self {
        Self {
            bytes: Some(bytes.into()),
            ..Self::new(name)
        }
    }

    /// Overrides keys of a preset or a scene file, as [`SceneFile::set`] does.
    pub fn set(mut self, keys: impl Into<String>) -> Self {
        self.keys.push(keys.into());
        self
    }

    /// Chooses where a simulation runs.
    pub fn backend(mut self, backend: Backend) -> Self {
        self.backend = backend;
        self
    }

    /// Gives every body of a particle file this radius.
    pub fn radius(mut self, radius: f64) -> Self {
        self.radius = Some(radius);
        self
    }

    /// Names the columns of a particle file, as [`ReadOptions::columns`] does.
    pub fn columns(mut self, names: impl IntoIterator<Item = impl AsRef<str>>) -> Self {
        let names = names.into_iter().map(|name| name.as_ref().to_owned());
        self.columns = Some(names.collect());
        self
    }

    /// Starts the job, or resumes it. A particle file has none.
    ///
    /// # Errors
    /// If there is no such preset or file, the job cannot start, or a setting does not apply.
    pub fn job(&self) -> Result<Option<Job>> {
        let is_toml = (self.name.extension()).is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        let names: Vec<_> = Preset::ALL.iter().map(|preset| preset.name()).collect();
        let mut scene = SceneFile::default();
        let input = self.input();
        let is_preset = |name: &&&str| self.bytes.is_none() && self.name.as_os_str() == **name;
        if let Some(name) = names.iter().find(is_preset) {
            scene.set(&format!("preset = {name:?}"))?;
        } else if self.bytes.is_none() && !self.name.exists() {
            let reason = format!(
                "there is no such file; the presets are {}",
                names.join(", ")
            );
            return Err(Fault::new(reason).in_file(&self.name));
        } else if is_toml {
            scene = SceneFile::read(input)?;
        } else if let Some(keys) = self.keys.first() {
            let reason = format!("`{keys}` applies only to a preset or a scene file");
            return Err(Fault::new(reason).in_file(&self.name));
        } else if input.is_checkpoint() {
            self.refuse_file_settings()?;
            return Job::resume(&input.checkpoint()?, self.backend).map(Some);
        } else {
            return Ok(None);
        }
        self.refuse_file_settings()?;
        self.keys.iter().try_for_each(|keys| scene.set(keys))?;
        scene.start(self.backend).map(Some)
    }

    /// The first frame of a particle file or a checkpoint, with any [radius](Self::radius).
    ///
    /// # Errors
    /// If the file cannot be read, or the radius does not apply.
    pub fn frame(&self) -> Result<Frame> {
        Ok(self.frames()?.0)
    }

    fn input(&self) -> Input<'_> {
        Input {
            path: &self.name,
            bytes: self.bytes.as_ref(),
        }
    }

    fn refuse_file_settings(&self) -> Result<()> {
        let given = (self.radius.map(|_| "radius")).or(self.columns.as_ref().map(|_| "columns"));
        given.map_or(Ok(()), |name| {
            Err(Error::setting(name, "applies only to a particle file"))
        })
    }

    /// A particle file's first frame, and the frames after it.
    pub(super) fn frames(&self) -> Result<(Frame, Frames)> {
        let options = self
            .columns
            .iter()
            .fold(ReadOptions::new(), ReadOptions::columns);
        let mut reader = options.open_input(self.input())?;
        let radius = self.radius;
        let with_radius = move |mut frame: Frame| {
            let has_boxes =
                frame.has_oriented_boxes() || matches!(frame.geometry, Geometry::Boxes(_));
            if has_boxes && radius.is_some() {
                return Err(Error::setting(
                    "radius",
                    "does not apply to a file of boxes",
                ));
            }
            match (&mut frame.geometry, radius) {
                (Geometry::Points(centres), Some(radius)) => {
                    let spheres = centres.iter().map(|&centre| Sphere::new(centre, radius));
                    frame.geometry = Geometry::Spheres(spheres.collect());
                }
                (Geometry::Spheres(all), Some(radius)) => {
                    all.iter_mut().for_each(|each| each.radius = radius)
                }
                _ => {}
            }
            Ok(frame)
        };
        let first = with_radius(reader.read_frame(0)?)?;
        Ok((
            first,
            Box::new(reader.map(move |frame| frame.and_then(with_radius))),
        ))
    }
}

impl std::fmt::Debug for Source {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Source");
        fields.field("name", &self.name).field("keys", &self.keys);
        fields
            .field("backend", &self.backend)
            .field("columns", &self.columns);
        fields.field("radius", &self.radius).finish_non_exhaustive()
    }
}
