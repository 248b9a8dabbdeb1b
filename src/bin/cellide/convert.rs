//! `cellide convert`: a file's frames in another format.

use std::fmt;
use std::path::PathBuf;

use crate::common::{Common, open_output};
use crate::input::Input;
use crate::{Result, console};

#[derive(clap::Args)]
pub struct Args {
    /// The file to read; every frame of it, unless --frame chooses one
    file: PathBuf,
    /// The file to write: .csv, .xyz, .dump or .data, with .gz or without; .npy, .gsd, .vtp or .pvd
    #[arg(required_unless_present = "output")]
    target: Option<PathBuf>,
    /// The same as TARGET
    #[arg(long, short, value_name = "FILE", conflicts_with = "target")]
    output: Option<PathBuf>,
    /// Write plain XYZ, with only types and centres
    #[arg(long)]
    plain: bool,
    #[command(flatten)]
    input: Input,
}

#[derive(serde::Serialize)]
struct Summary {
    frames: usize,
    /// In the last frame.
    bodies: usize,
    output: String,
}

pub fn run(args: &Args, common: &Common) -> Result {
    let target = (args.target.as_ref().or(args.output.as_ref())).ok_or("name a file to write")?;
    if common.verify {
        return Err("convert searches nothing, so --verify has nothing to check".into());
    }
    let mut output = open_output(target, [args.file.as_path()])?;
    if args.plain {
        output = output.plain()?;
    }
    let mut summary = Summary {
        frames: 0,
        bodies: 0,
        output: target.display().to_string(),
    };
    let spinner = console::progress("converting", None);
    output.write_frames(args.input.frames(&args.file)?.inspect(|frame| {
        summary.frames += 1;
        summary.bodies = frame.as_ref().map_or(0, |frame| frame.len());
    }))?;
    drop(spinner);
    common.print(&summary)
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "frames    {}", self.frames)?;
        writeln!(out, "bodies    {}", self.bodies)?;
        writeln!(out, "output    {}", self.output)
    }
}
