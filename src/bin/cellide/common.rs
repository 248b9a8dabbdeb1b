//! The options that every subcommand takes.

use std::path::Path;

use cellide::io::Output;
use cellide::{Backend, Solver};
use clap::builder::{PossibleValuesParser, TypedValueParser};

use crate::{Result, console};

#[derive(clap::Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Where the work runs; auto takes a hardware GPU where it pays
    #[arg(long, global = true, default_value = "auto", value_parser = one_of(&[
        ("auto", Backend::Auto), ("gpu", Backend::Gpu), ("cpu", Backend::Cpu),
    ]))]
    pub backend: Backend,
    /// CPU threads [default: one per core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Print one JSON object, and nothing else
    #[arg(long, global = true)]
    pub json: bool,
    /// Check the result against the other back end
    #[arg(long, global = true)]
    pub verify: bool,
}

impl Common {
    pub fn start_threads(&self) -> Result {
        let threads = self.threads.map_or(0, usize::from);
        Ok(rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build_global()?)
    }

    /// Prints a subcommand's result, as JSON or for people.
    pub fn print(&self, result: &(impl serde::Serialize + std::fmt::Display)) -> Result {
        // A rank that has failed would have left this result incomplete.
        crate::launch::ranks().together(|| Result::Ok(()))?;
        match self.json {
            true => console::print(serde_json::to_string(result)?),
            false => console::print(result.to_string().trim_end()),
        }
    }
}

/// Opens the back end that `--verify` compares with. If there is none, that is an error.
pub fn other_backend<T>(
    used: Backend,
    open: impl FnOnce(Backend) -> cellide::Result<T>,
) -> Result<T> {
    let other = if used == Backend::Gpu {
        Backend::Cpu
    } else {
        Backend::Gpu
    };
    open(other).map_err(|error| {
        format!("--verify could not check against the {other} back end: {error}").into()
    })
}

/// Checks, before any work, that `path` can be written and is none of the inputs.
pub fn open_output<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result<Output> {
    refuse_inputs(path, inputs)?;
    Ok(Output::new(path)?)
}

/// Refuses an output `path` that leads to one of the inputs.
pub fn refuse_inputs<'a>(path: &Path, inputs: impl IntoIterator<Item = &'a Path>) -> Result {
    if let Ok(target) = path.canonicalize()
        && inputs
            .into_iter()
            .any(|input| input.canonicalize().is_ok_and(|input| input == target))
    {
        return Err(format!("{} is also an input; choose another output", path.display()).into());
    }
    Ok(())
}

/// Checks that there is memory for all that will be done with these bodies, before they are made. A
/// count past the limit is left for the library to refuse as that.
pub fn check_bodies(count: usize, bytes_each: usize) -> Result {
    if count <= cellide::MAX_BODIES {
        cellide::check_memory(count, "bodies", bytes_each)?;
    }
    Ok(())
}

/// Parses an option that takes one of a few names.
pub fn one_of<T: Copy + Send + Sync + 'static>(
    choices: &[(&'static str, T)],
) -> impl TypedValueParser<Value = T> + use<T> {
    let choices = choices.to_vec();
    let names = PossibleValuesParser::new(choices.iter().map(|&(name, _)| name));
    names.try_map(move |given| {
        let found = choices.iter().find(|(name, _)| *name == given);
        found
            .map(|&(_, value)| value)
            .ok_or("it is not one of the choices")
    })
}

pub fn solver_name() -> impl TypedValueParser<Value = Solver> {
    one_of(&[
        ("impulse", Solver::Impulse),
        ("event", Solver::Event),
        ("soft", Solver::Soft),
        ("rigid", Solver::Rigid),
    ])
}

/// Parses a count, also as `1e6` or `1_000_000`.
pub fn count(text: &str) -> std::result::Result<usize, String> {
    let value = text.replace('_', "").parse::<f64>().ok();
    let whole = value.filter(|value| *value >= 0.0 && value.fract() == 0.0);
    whole
        .map(|value| value as usize)
        .ok_or_else(|| "it must be a whole number, 0 or more".to_owned())
}
