//! Where a run's states go, and the check that none of its files is another.

use std::path::{Path, PathBuf};

use cellide::io::Output;
use cellide::{Simulation, State};

use super::labels::Labels;
use crate::{Result, console};

#[derive(clap::Args)]
pub struct OutputOptions {
    /// Write the final state to a .csv, .npy or .data file
    #[arg(long, short, value_name = "FILE")]
    output: Option<PathBuf>,
    /// Write the start, every Nth step and the end instead
    #[arg(long, value_name = "N", requires = "output", value_parser = clap::value_parser!(u64).range(1..))]
    every: Option<u64>,
}

/// The final state or the trajectory, if either is wanted.
pub struct States {
    output: Option<Output>,
    every: Option<u64>,
}

impl OutputOptions {
    pub fn path(&self) -> Option<&Path> {
        self.output.as_deref()
    }

    /// Refuses an array for a trajectory whose grains come and go, before it fails in mid-run.
    pub fn check_count_may_change(&self) -> Result {
        let is_array = |path: &&Path| {
            path.extension()
                .is_some_and(|end| end.eq_ignore_ascii_case("npy"))
        };
        match self.path().filter(is_array).zip(self.every) {
            Some((path, _)) => Err(format!(
                "{}: grains come or go in this run, and every frame of a .npy file has the \
                 same number; use .csv",
                path.display()
            )
            .into()),
            None => Ok(()),
        }
    }

    pub fn every(&self) -> Option<u64> {
        self.every
    }

    pub fn open(&self) -> Result<States> {
        let output = self.path().map(Output::new).transpose()?;
        Ok(States {
            output,
            every: self.every,
        })
    }
}

impl States {
    /// To be called at the start, at every step that is due and at the end.
    pub fn observe(&mut self, simulation: &Simulation, labels: &Labels, is_last: bool) -> Result {
        let step = simulation.totals().steps;
        if let Some((output, every)) = self.output.as_mut().zip(self.every)
            && (is_last || step.is_multiple_of(every))
        {
            let mut frame = labels.frame(&simulation.state()?);
            (frame.step, frame.time) = (Some(step), Some(simulation.time()));
            output.append_frame(&frame)?;
        }
        Ok(())
    }

    pub fn finish(self, state: &State, labels: &Labels) -> Result {
        if let Some(output) = self.output.filter(|_| self.every.is_none()) {
            let _spinner = console::progress("writing", None);
            output.write_frame(&labels.frame(state))?;
        }
        Ok(())
    }
}

/// Refuses an output that would replace the input or another output.
pub fn check_distinct<'a>(input: Option<&Path>, outputs: impl Iterator<Item = &'a Path>) -> Result {
    let mut earlier = Vec::new();
    for path in outputs {
        crate::common::refuse_inputs(path, input)?;
        // A path that leads nowhere is reported when it is opened.
        let Some(target) = resolved(path) else {
            continue;
        };
        if earlier.contains(&target) {
            let path = path.display();
            return Err(format!("{path} is named for two outputs; give each its own file").into());
        }
        earlier.push(target);
    }
    Ok(())
}

/// Where a file is, or will be once it is written.
fn resolved(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().or_else(|| {
        let folder = std::path::absolute(path)
            .ok()?
            .parent()?
            .canonicalize()
            .ok()?;
        Some(folder.join(path.file_name()?))
    })
}
