//! The observables that a run writes.

use std::path::{Path, PathBuf};

use cellide::io::Observations;
use cellide::observe::{Distribution, Series};
use cellide::{Forces, Simulation, Solver};

use crate::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Observables, as CSV")]
pub struct ObserveOptions {
    /// Energy, momentum, temperature, pressure, collision rate, displacement and mixing over time
    #[arg(long, value_name = "FILE")]
    series: Option<PathBuf>,
    /// The radial distribution function g(r)
    #[arg(long, value_name = "FILE")]
    rdf: Option<PathBuf>,
    /// The distribution of speeds
    #[arg(long, value_name = "FILE")]
    speeds: Option<PathBuf>,
    /// The number density against height
    #[arg(long, value_name = "FILE")]
    heights: Option<PathBuf>,
    /// The force at every contact of soft grains, at the end
    #[arg(long, value_name = "FILE")]
    contacts: Option<PathBuf>,
    /// Sample the start, every Nth step and the end
    #[arg(long, value_name = "N", default_value_t = 10, value_parser = clap::value_parser!(u64).range(1..))]
    sample_every: u64,
    /// The number of bins in each distribution
    #[arg(long, value_name = "N", default_value_t = 100)]
    bins: usize,
    /// How far g(r) reaches [default: 4 mean diameters, or half the box]
    #[arg(long, value_name = "R", requires = "rdf")]
    rdf_range: Option<f64>,
}

/// The files, and what has been gathered for them.
pub struct Observers {
    every: u64,
    series_file: Option<Observations>,
    /// It begins at the first step, after the warm-up.
    series: Option<Series>,
    distributions: Vec<(Distribution, Observations)>,
    contacts: Option<Observations>,
}

impl ObserveOptions {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [
            &self.series,
            &self.rdf,
            &self.speeds,
            &self.heights,
            &self.contacts,
        ]
        .into_iter()
        .filter_map(Option::as_deref)
    }

    /// Checks the files and the settings, before any step is taken.
    pub fn open(&self, simulation: &Simulation) -> Result<Observers> {
        if self.contacts.is_some() && simulation.solver() != Solver::Soft {
            return Err("--contacts lists forces, which only the soft solver has".into());
        }
        let mut distributions = Vec::new();
        if let Some(path) = &self.rdf {
            let rdf = Distribution::radial(&simulation.state()?, self.bins, self.rdf_range)?;
            distributions.push((rdf, Observations::new(path)?));
        }
        if let Some(path) = &self.speeds {
            distributions.push((Distribution::speeds(self.bins)?, Observations::new(path)?));
        }
        if let Some(path) = &self.heights {
            let heights = Distribution::heights(&simulation.state()?, self.bins, None)?;
            distributions.push((heights, Observations::new(path)?));
        }
        Ok(Observers {
            every: self.sample_every,
            series_file: self.series.as_ref().map(Observations::new).transpose()?,
            series: None,
            distributions,
            contacts: self.contacts.as_ref().map(Observations::new).transpose()?,
        })
    }
}

impl Observers {
    /// The steps between samples, if any are taken.
    pub fn every(&self) -> Option<u64> {
        (self.series_file.is_some() || !self.distributions.is_empty()).then_some(self.every)
    }

    /// To be called at the start and after every step. Soft grains need only the steps that are due.
    pub fn observe(&mut self, simulation: &Simulation, is_last: bool) -> Result {
        let is_due = is_last || simulation.totals().steps.is_multiple_of(self.every);
        if let Some(file) = &mut self.series_file {
            let series = match &mut self.series {
                Some(series) => series,
                None => self.series.insert(Series::new(simulation)?),
            };
            match is_due {
                true => file.append_sample(&series.sample(simulation)?)?,
                false if simulation.solver() == Solver::Soft => {}
                false => series.record(simulation)?,
            }
        }
        if is_due && !self.distributions.is_empty() {
            let state = simulation.state()?;
            for (distribution, _) in &mut self.distributions {
                distribution.add(&state)?;
            }
        }
        Ok(())
    }

    pub fn finish(self, forces: Option<&Forces>) -> Result {
        if let Some((file, forces)) = self.contacts.zip(forces) {
            file.write_contacts(forces)?;
        }
        for (distribution, file) in self.distributions {
            file.write_distribution(&distribution)?;
        }
        Ok(())
    }
}
