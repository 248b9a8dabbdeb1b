//! Opens what a user names for drawing: a preset, a scene file, a checkpoint or a particle file.

use std::path::{Path, PathBuf};

use super::scene_file::SceneFile;
use super::stepping::Job;
use crate::io::fault::Fault;
use crate::io::{Frame, Geometry, ReadOptions};
use crate::scene::Preset;
use crate::{Backend, Checkpoint, Error, Result, Sphere};

/// A preset, a scene file (`.toml`), a checkpoint or a particle file. It can be opened many times.
#[derive(Clone, Debug)]
pub struct Source {
    pub(super) name: PathBuf,
    keys: Vec<String>,
    backend: Backend,
    radius: Option<f64>,
}

pub(super) type Frames = Box<dyn Iterator<Item = Result<Frame>>>;

impl Source {
    /// A preset's name, or a path. A file that is named like a preset needs `./` before it.
    pub fn new(name: impl AsRef<Path>) -> Self {
        Self {
            name: name.as_ref().to_owned(),
            keys: Vec::new(),
            backend: Backend::Auto,
            radius: None,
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

    /// Starts the job, or resumes it. A particle file has none.
    ///
    /// # Errors
    /// If there is no such preset or file, the job cannot start, or a setting does not apply.
    pub fn job(&self) -> Result<Option<Job>> {
        let is_toml = (self.name.extension()).is_some_and(|end| end.eq_ignore_ascii_case("toml"));
        let names: Vec<_> = Preset::ALL.iter().map(|preset| preset.name()).collect();
        let mut scene = SceneFile::default();
        if let Some(name) = names.iter().find(|&&name| self.name.as_os_str() == name) {
            scene.set(&format!("preset = {name:?}"))?;
        } else if !self.name.exists() {
            let reason = format!(
                "there is no such file; the presets are {}",
                names.join(", ")
            );
            return Err(Fault::new(reason).in_file(&self.name));
        } else if is_toml {
            scene = SceneFile::open(&self.name)?;
        } else if let Some(keys) = self.keys.first() {
            let reason = format!("`{keys}` applies only to a preset or a scene file");
            return Err(Fault::new(reason).in_file(&self.name));
        } else if Checkpoint::is_in(&self.name) {
            self.refuse_radius()?;
            return Job::resume(&Checkpoint::open(&self.name)?, self.backend).map(Some);
        } else {
            return Ok(None);
        }
        self.refuse_radius()?;
        self.keys.iter().try_for_each(|keys| scene.set(keys))?;
        scene.start(self.backend).map(Some)
    }

    fn refuse_radius(&self) -> Result<()> {
        let refusal = |_| Err(Error::setting("radius", "applies only to a particle file"));
        self.radius.map_or(Ok(()), refusal)
    }

    /// A particle file's first frame, and the frames after it.
    pub(super) fn frames(&self) -> Result<(Frame, Frames)> {
        let mut reader = ReadOptions::new().open(&self.name)?;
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
