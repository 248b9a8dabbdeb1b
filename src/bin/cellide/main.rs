//! The `cellide` command. Each subcommand has a file or a folder of its own name.
//!
//! They share `common.rs` (the options of every subcommand), `input.rs` (the options for reading
//! bodies), `console.rs` (printing and progress), `flags.rs` (the library's messages in terms of
//! options), `signals.rs` (Ctrl-C and SIGTERM) and `timing.rs` (timing and comparing searches).
//! `launch.rs` starts MPI, `examples.rs` holds the examples in the help, and `allocator.rs` reports a failed allocation.

mod allocator;
mod bench;
mod common;
mod completions;
mod console;
mod convert;
mod examples;
mod flags;
mod generate;
mod info;
mod input;
mod launch;
mod pairs;
mod plot;
mod render;
mod run;
mod signals;
mod timing;
mod validate;

use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser, Subcommand};

/// Any error ends the program with its message and status 1. Bad usage is clap's, with status 2.
type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Finds every touching pair among millions of bodies, and simulates particles.
#[derive(Parser)]
#[command(version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    common: common::Common,
}

#[derive(Subcommand)]
enum Command {
    /// Find the touching pairs in a file
    Pairs(Box<pairs::Args>),
    /// Simulate a preset, a scene file, or the bodies in a file
    Run(Box<run::Args>),
    /// Write a file's frames in another format
    Convert(Box<convert::Args>),
    /// Draw observables or benchmark results
    Plot(plot::Args),
    /// Write a seeded scene to a file
    Generate(generate::Args),
    /// Draw a file, a preset or a checkpoint, with no window
    Render(Box<render::Args>),
    /// Time and verify every back end on the built-in scenes
    Bench(bench::Args),
    /// Hold the solvers to published physics, in long runs
    Validate(validate::Args),
    /// List the GPU adapters and the limits
    Info,
    /// Print a script that completes the options in a shell
    Completions(completions::Args),
}

fn command() -> clap::Command {
    examples::add(Cli::command())
}

fn main() -> ExitCode {
    console::show_warnings();
    launch::with_ranks(|started| {
        let work = || {
            let matches = command().try_get_matches()?;
            dispatch(&Cli::from_arg_matches(&matches)?)
        };
        let outcome = started.and_then(|()| launch::ranks().together(work));
        signals::end_if_signalled();
        report(outcome)
    })
}

fn report(outcome: Result) -> ExitCode {
    match outcome {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            // This is also how clap gives the help and the version.
            if let Some(message) = error.downcast_ref::<clap::Error>() {
                if launch::is_root() {
                    _ = message.print();
                }
                return ExitCode::from(message.exit_code() as u8);
            }
            if let Some(interrupted) = error.downcast_ref::<signals::Interrupted>() {
                console::note(interrupted);
                return ExitCode::from(interrupted.status());
            }
            console::note(flags::in_message(&format!("error: {error}")));
            ExitCode::FAILURE
        }
    }
}

fn dispatch(Cli { command, common }: &Cli) -> Result {
    signals::catch()?;
    common.start_threads()?;
    launch::refuse(
        "every command but run and pairs",
        !matches!(command, Command::Run(_) | Command::Pairs(_)),
    )?;
    match command {
        Command::Pairs(args) => pairs::run(args, common),
        Command::Run(args) => run::run(args, common),
        Command::Convert(args) => convert::run(args, common),
        Command::Plot(args) => plot::run(args, common),
        Command::Generate(args) => generate::run(args, common),
        Command::Render(args) => render::run(args, common),
        Command::Bench(args) => bench::run(args, common),
        Command::Validate(args) => validate::run(args, common),
        Command::Info => info::run(common),
        Command::Completions(args) => completions::run(args, self::command(), common),
    }
}
