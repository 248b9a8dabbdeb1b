//! A run's numbered pictures.

use std::path::PathBuf;

use crate::Result;
use crate::job::outputs::Outputs;
use crate::job::stepping::Job;
use crate::render::{Picture, PictureOptions, Renderer, View};

pub struct Pictures {
    /// Each picture's name is this one with a number before the extension.
    path: PathBuf,
    options: PictureOptions,
    renderer: Renderer,
    /// It is fitted to the first picture and then stays fixed, so that the pictures make a film.
    view: Option<View>,
}

impl Pictures {
    /// Checks the name, the options and the adapter, before any step is taken.
    pub fn open(outputs: &Outputs, job: &Job) -> Result<Option<Self>> {
        let Some(path) = outputs.pictures.clone() else {
            return Ok(None);
        };
        Picture::check_path(&path)?;
        let options = PictureOptions::from_words(&outputs.picture_options)?;
        options.view(job)?;
        Ok(Some(Self {
            path,
            options,
            renderer: Renderer::new()?,
            view: None,
        }))
    }

    pub fn draw(&mut self, job: &Job, number: u64) -> Result<()> {
        let view = match &mut self.view {
            Some(view) => view,
            None => self.view.insert(self.options.view(job)?),
        };
        view.set_caption(format!("time {:.3}", job.simulation().time()));
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{number:06}.png"));
        let picture = self.renderer.render(job, view, self.options.size())?;
        picture.save(self.path.with_file_name(name))
    }
}
