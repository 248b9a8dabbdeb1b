//! The options that name a run's outputs. Each overrides its key of a scene's `[output]`.

use std::path::PathBuf;

use cellide::job::Plan;
use clap::builder::RangedU64ValueParser;

#[derive(clap::Args)]
#[command(next_help_heading = "Outputs")]
pub struct OutputOptions {
    /// Write the final state, in the format that the extension names
    #[arg(long = "output", short = 'o', id = "output", value_name = "FILE")]
    file: Option<PathBuf>,
    /// Write the start, every Nth step and the end instead
    #[arg(long, value_name = "N", value_parser = period())]
    every: Option<u64>,
    /// Draw numbered pictures: a.png gives a_000000.png and so on
    #[arg(long, value_name = "FILE")]
    pictures: Option<PathBuf>,
    /// Draw the start, every Nth step and the end [default: --every, or 10]
    #[arg(long, value_name = "N", value_parser = period())]
    picture_every: Option<u64>,
    /// Options of `cellide render`, in quotes, such as "--size 640x480 --cut y"
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    picture_options: Option<String>,
    /// Keep all that --resume needs: at intervals, at the end, and on Ctrl-C or SIGTERM
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,
    /// Renew the checkpoint at every Nth step too
    #[arg(long, value_name = "N", value_parser = period())]
    checkpoint_every: Option<u64>,
    /// Renew the checkpoint after this much real time [default: 300]
    #[arg(long, value_name = "S")]
    checkpoint_seconds: Option<f64>,
    /// Energy, momentum, temperature, pressure, collision rate, displacement and mixing over time, as CSV
    #[arg(long, value_name = "FILE")]
    series: Option<PathBuf>,
    /// The radial distribution function g(r), as CSV
    #[arg(long, value_name = "FILE")]
    rdf: Option<PathBuf>,
    /// The distribution of speeds, as CSV
    #[arg(long, value_name = "FILE")]
    speeds: Option<PathBuf>,
    /// The number density against height, as CSV
    #[arg(long, value_name = "FILE")]
    heights: Option<PathBuf>,
    /// The force at every contact of soft grains at the end as .csv or .vtp, or in every frame as .pvd
    #[arg(long, value_name = "FILE")]
    contacts: Option<PathBuf>,
    /// The mesh walls with the pressure and shear on each triangle, as .vtp or .pvd
    #[arg(long, value_name = "FILE")]
    wall_loads: Option<PathBuf>,
    /// The force and stress on each soft grain, as .vtp or .pvd
    #[arg(long, value_name = "FILE")]
    grain_loads: Option<PathBuf>,
    /// Sample the start, every Nth step and the end [default: 10]
    #[arg(long, value_name = "N", value_parser = period())]
    sample_every: Option<u64>,
    /// The number of bins in each distribution [default: 100]
    #[arg(long, value_name = "N")]
    bins: Option<usize>,
    /// How far g(r) reaches [default: 4 mean diameters, or half the box]
    #[arg(long, value_name = "R")]
    rdf_range: Option<f64>,
}

fn period() -> RangedU64ValueParser {
    clap::value_parser!(u64).range(1..=i64::MAX as u64)
}

impl OutputOptions {
    /// These are not translated to scene keys, because their paths start at the working folder and
    /// not at the scene's, and because they also apply to a resumed run.
    pub fn apply(&self, mut plan: Plan) -> Plan {
        let outputs = plan.outputs_mut();
        macro_rules! take {
            ($($key:ident)*) => { $(outputs.$key = self.$key.clone().or(outputs.$key.take());)* };
        }
        take!(file every pictures picture_every checkpoint checkpoint_every checkpoint_seconds);
        take!(series rdf speeds heights contacts wall_loads grain_loads sample_every bins rdf_range);
        if let Some(words) = &self.picture_options {
            outputs.picture_options = words.split_whitespace().map(str::to_owned).collect();
        }
        plan
    }
}
