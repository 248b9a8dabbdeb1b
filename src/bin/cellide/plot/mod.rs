//! `cellide plot`: observables and benchmark results as a picture.
//!
//! `tables.rs`, `benchmarks.rs` and `methods.rs` each turn one kind of input into panels, whose lines
//! `label.rs` names. `figure.rs` draws the panels, with the axes of `axis.rs` and the curves of
//! `stroke.rs`.

mod axis;
mod benchmarks;
mod figure;
mod label;
mod methods;
mod stroke;
mod tables;

use std::fmt;
use std::path::{Path, PathBuf};

use cellide::render::Picture;
use plotters::prelude::{BitMapBackend, IntoDrawingArea, SVGBackend};

use self::figure::{Medium, Panel};
use crate::Result;
use crate::common::{Common, one_of, refuse_inputs};

#[derive(clap::Args)]
pub struct Args {
    /// Observables as .csv, or the output of `cellide bench --json` as .json
    #[arg(required = true)]
    files: Vec<PathBuf>,
    /// The picture to write: .png or .svg
    #[arg(long, short, value_name = "FILE")]
    output: PathBuf,
    /// The column along the bottom [default: time, or else the first]
    #[arg(long, short, value_name = "COLUMN")]
    x: Option<String>,
    /// The columns of one panel; repeat it for more panels [default: a panel for each observable]
    #[arg(long, short, value_name = "A,B")]
    y: Vec<String>,
    /// The axes that are logarithmic
    #[arg(long, value_name = "AXES", value_parser = one_of(&[
        ("x", [true, false]), ("y", [false, true]), ("xy", [true, true]),
    ]))]
    log: Option<[bool; 2]>,
    /// A line of text above the panels
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// The picture's size in pixels [default: to suit the panels]
    #[arg(long, value_name = "WxH", value_parser = crate::render::options::size)]
    size: Option<[u32; 2]>,
}

#[derive(serde::Serialize)]
struct Summary {
    panels: Vec<String>,
    output: String,
}

pub fn run(args: &Args, common: &Common) -> Result {
    let output = &args.output;
    refuse_inputs(output, args.files.iter().map(PathBuf::as_path))?;
    let is_svg = has_extension(output, "svg");
    if !is_svg && !has_extension(output, "png") {
        return Err(format!(
            "{}: a plot's name must end in .png or .svg",
            output.display()
        )
        .into());
    }
    let (panels, note) = args.panels()?;
    let title = args.title.as_deref().or(note.as_deref());
    let [width, height] = figure::size(&panels, args.size)?;
    if is_svg {
        let mut text = String::new();
        let backend = SVGBackend::with_string(&mut text, (width, height));
        figure::draw(backend.into_drawing_area(), &panels, title, Medium::Vectors)?;
        std::fs::write(output, stroke::with_round_corners(&text))
            .map_err(|error| format!("{}: {error}", output.display()))?;
    } else {
        let mut pixels = vec![[0; 3]; (width * height) as usize];
        let backend = BitMapBackend::with_buffer(pixels.as_flattened_mut(), (width, height));
        figure::draw(backend.into_drawing_area(), &panels, title, Medium::Pixels)?;
        Picture::new([width, height], pixels)?.save(output)?;
    }
    common.print(&Summary {
        panels: panels.into_iter().map(|panel| panel.title).collect(),
        output: output.display().to_string(),
    })
}

impl Args {
    /// The panels, and a caveat to show if the user gives no title.
    fn panels(&self) -> Result<(Vec<Panel>, Option<String>)> {
        let is_json = |file: &PathBuf| has_extension(file, "json");
        if !self.files.iter().any(is_json) {
            let log = self.log.unwrap_or_default();
            return Ok((
                tables::panels(&self.files, self.x.as_deref(), &self.y, log)?,
                None,
            ));
        }
        if !self.files.iter().all(is_json) {
            return Err("benchmarks and observables cannot share a plot; give one kind".into());
        }
        if self.x.is_some() || !self.y.is_empty() || self.log.is_some() {
            return Err("--x, --y and --log are for tables; a benchmark has its own axes".into());
        }
        benchmarks::panels(&self.files)
    }
}

fn has_extension(path: &Path, wanted: &str) -> bool {
    path.extension()
        .is_some_and(|extension| extension.eq_ignore_ascii_case(wanted))
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "panels    {}", self.panels.join("; "))?;
        writeln!(out, "output    {}", self.output)
    }
}
