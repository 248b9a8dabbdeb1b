//! A run's numbered pictures.

use std::path::PathBuf;

use crate::Result;
use crate::io::cut::{self, Members};
use crate::io::fault::Fault;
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
        let picture = self.renderer.render(job, view, self.options.size())?;
        picture.save(self.files().path(number))
    }

    /// Renames the pictures from the number `first` on, so that a resumed run does not draw over
    /// them. If the run `may_have_closed` with one more picture, and there is only that one, it
    /// stays.
    pub fn cut(&self, first: u64, may_have_closed: bool) -> Result<()> {
        let in_file = |fault: Fault| fault.in_file(&self.path);
        let files = self.files();
        let later = files.numbers_from(first).map_err(in_file)?;
        if later
            .iter()
            .any(|&number| number > first || !may_have_closed)
        {
            let kept = files.move_from(first).map_err(in_file)?;
            let mut pattern = kept.with_extension("").into_os_string();
            pattern.push("_*.png");
            cut::report(&self.path, pattern.as_ref());
        }
        Ok(())
    }

    fn files(&self) -> Members<'_> {
        Members::new(&self.path, "png")
    }
}
