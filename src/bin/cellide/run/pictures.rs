//! A run's numbered pictures.

use std::path::PathBuf;

use cellide::io::{Job, Outputs};
use cellide::render::{Picture, Renderer, View};
use clap::Parser;

use crate::Result;
use crate::render::options::PictureOptions;

#[derive(Parser)]
#[command(no_binary_name = true, disable_help_flag = true)]
struct Words {
    #[command(flatten)]
    options: PictureOptions,
}

pub struct Pictures {
    path: PathBuf,
    options: PictureOptions,
    renderer: Renderer,
    /// It is fitted to the first picture, and then stays.
    view: Option<View>,
}

impl Pictures {
    /// Checks the name, the options and the adapter, before any step is taken.
    pub fn open(outputs: &Outputs, job: &Job) -> Result<Option<Self>> {
        let Some(path) = outputs.pictures.clone() else {
            return Ok(None);
        };
        Picture::check_path(&path)?;
        let Words { options } =
            Words::try_parse_from(&outputs.picture_options).map_err(|error| {
                let text = error.to_string();
                let cause = text
                    .lines()
                    .next()
                    .unwrap_or_default()
                    .trim_start_matches("error: ");
                format!(
                    "picture options: {cause}; `cellide render --help` lists them under Pictures"
                )
            })?;
        options.view(job)?;
        Ok(Some(Self {
            path,
            options,
            renderer: Renderer::new()?,
            view: None,
        }))
    }

    pub fn draw(&mut self, job: &Job, number: u64) -> Result {
        let view = match &mut self.view {
            Some(view) => view,
            None => self.view.insert(self.options.view(job)?),
        };
        view.set_caption(format!("time {:.3}", job.simulation().time()));
        let mut name = self.path.file_stem().unwrap_or_default().to_owned();
        name.push(format!("_{number:06}.png"));
        let picture = self.renderer.render(job, view, self.options.size)?;
        Ok(picture.save(self.path.with_file_name(name))?)
    }
}
