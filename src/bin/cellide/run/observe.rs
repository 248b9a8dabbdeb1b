//! What a run gathers and writes as it goes.

use cellide::io::{Job, Labels, Observations, Output, Outputs};
use cellide::observe::{Distribution, PressureGauge, Series};
use cellide::{Forces, Simulation, Solver, State};

use super::files::{are_same, check_count_may_change};
use super::keeper::{Earlier, Mark, Marks};
use super::pictures::Pictures;
use crate::{Result, console};

const USUAL_PERIOD: u64 = 10;
const USUAL_BINS: usize = 100;

/// Their names in a checkpoint.
pub const DISTRIBUTIONS: [&str; 3] = ["run/rdf", "run/speeds", "run/heights"];

/// What the summary needs of the whole run, after the warm-up.
#[derive(Default)]
pub struct Tally {
    pub energy_at_start: Option<f64>,
    /// Of hard bodies.
    pub pressure: Option<PressureGauge>,
    /// In stepping alone.
    pub seconds: f64,
    /// The part of that in which the host only waited for a GPU.
    pub device_seconds: f64,
}

/// The files, and what has been gathered for them.
pub struct Observers {
    pub tally: Tally,
    /// It begins at the first step, after the warm-up.
    pub series: Option<Series>,
    pub distributions: Vec<(&'static str, Distribution, Observations)>,
    marks: Marks,
    states: Option<Output>,
    /// Without it, only the final state is written.
    frame_every: Option<u64>,
    sample_every: u64,
    series_file: Option<Observations>,
    contacts: Option<Observations>,
    /// With the steps between them.
    pictures: Option<(Pictures, u64)>,
}

impl Observers {
    /// Checks the settings and the files before any step is taken, and carries on those that the
    /// `earlier` run wrote.
    pub fn open(outputs: &Outputs, earlier: Earlier, job: &Job) -> Result<Self> {
        let (simulation, before, mut marks) = (job.simulation(), &earlier.outputs, earlier.marks);
        if outputs.contacts.is_some() && simulation.solver() != Solver::Soft {
            return Err("--contacts lists forces, which only the soft solver has".into());
        }
        if let Some(path) = &outputs.file
            && outputs.every.is_some()
            && job.labels().has_flow()
        {
            check_count_may_change(path)?;
        }
        let distributions = distributions(outputs, before, earlier.distributions, simulation)?;
        let contacts = outputs
            .contacts
            .as_ref()
            .map(Observations::new)
            .transpose()?;
        let picture_every = outputs
            .picture_every
            .or(outputs.every)
            .unwrap_or(USUAL_PERIOD);
        let pictures = Pictures::open(outputs, job)?.map(|pictures| (pictures, picture_every));
        for (mark, now, then) in [
            (&mut marks.trajectory, &outputs.file, &before.file),
            (&mut marks.series, &outputs.series, &before.series),
            (&mut marks.pictures, &outputs.pictures, &before.pictures),
        ] {
            if !are_same(now, then) {
                *mark = Mark::default();
            }
        }
        let states =
            (outputs.file.as_ref()).map(|path| Output::resume(path, &marks.trajectory.file));
        let states = states.transpose()?;
        if let Some(output) = states
            .as_ref()
            .filter(|_| simulation.solver() == Solver::Rigid)
        {
            output.check_holds(&job.labels().frame(&simulation.state()?))?;
        }
        let series_file =
            (outputs.series.as_ref()).map(|path| Observations::resume(path, &marks.series.file));
        Ok(Self {
            tally: earlier.tally,
            series: earlier.series,
            distributions,
            marks,
            states,
            frame_every: outputs.every,
            sample_every: outputs.sample_every.unwrap_or(USUAL_PERIOD),
            series_file: series_file.transpose()?,
            contacts,
            pictures,
        })
    }

    /// Soft grains need be shown only the steps that are a multiple of one of these.
    pub fn periods(&self) -> impl Iterator<Item = u64> + use<> {
        let is_sampled = self.series_file.is_some() || !self.distributions.is_empty();
        let of_pictures = self.pictures.as_ref().map(|pictures| pictures.1);
        [
            self.frame_every,
            of_pictures,
            is_sampled.then_some(self.sample_every),
        ]
        .into_iter()
        .flatten()
    }

    /// To be called at the start and after every step. A step that it sees twice counts once.
    pub fn observe(&mut self, job: &Job, is_last: bool) -> Result {
        let (simulation, marks) = (job.simulation(), &mut self.marks);
        let (step, is_hard) = (
            simulation.totals().steps,
            simulation.solver() != Solver::Soft,
        );
        if self.tally.energy_at_start.is_none() {
            self.tally.energy_at_start = Some(kinetic_energy(&simulation.state()?));
            self.tally.pressure = is_hard
                .then(|| PressureGauge::new(simulation))
                .transpose()?;
        } else if let Some(gauge) = &mut self.tally.pressure {
            gauge.record(simulation)?;
        }
        if let Some((output, every)) = self.states.as_mut().zip(self.frame_every)
            && marks.trajectory.takes(step, every, is_last)
        {
            let mut frame = job.labels().frame(&simulation.state()?);
            (frame.step, frame.time) = (Some(step), Some(simulation.time()));
            output.append_frame(&frame)?;
        }
        if let Some((pictures, every)) = &mut self.pictures
            && marks.pictures.takes(step, *every, is_last)
        {
            pictures.draw(job, marks.pictures.records - 1)?;
        }
        if let Some(file) = &mut self.series_file {
            let series = match &mut self.series {
                Some(series) => series,
                None => self.series.insert(Series::new(simulation)?),
            };
            if marks.series.takes(step, self.sample_every, is_last) {
                let mut sample = series.sample(simulation)?;
                job.align_walls(&mut sample);
                file.append_sample(&sample)?;
            } else if is_hard {
                series.record(simulation)?;
            }
        }
        if !self.distributions.is_empty()
            && marks.distributions.takes(step, self.sample_every, is_last)
        {
            let state = simulation.state()?;
            for (_, distribution, _) in &mut self.distributions {
                distribution.add(&state)?;
            }
        }
        Ok(())
    }

    /// Puts the files on disk, and says how far they have got.
    pub fn marks(&self) -> Result<Marks> {
        let mut marks = self.marks.clone();
        marks.trajectory.file = self.states.as_ref().map_or(Ok(Vec::new()), Output::mark)?;
        marks.series.file =
            (self.series_file.as_ref()).map_or(Ok(Vec::new()), Observations::mark)?;
        Ok(marks)
    }

    pub fn finish(self, state: &State, forces: Option<&Forces>, labels: &Labels) -> Result {
        let _spinner = console::progress("writing", None);
        if let Some(output) = self.states.filter(|_| self.frame_every.is_none()) {
            output.write_frame(&labels.frame(state))?;
        }
        if let Some((file, forces)) = self.contacts.zip(forces) {
            file.write_contacts(forces)?;
        }
        for (_, distribution, file) in self.distributions {
            file.write_distribution(&distribution)?;
        }
        Ok(())
    }
}

/// A rigid body's includes its spin.
pub fn kinetic_energy(state: &State) -> f64 {
    state.kinetic_energy() + rigid_spin_energy(state).unwrap_or(0.0)
}

pub fn rigid_spin_energy(state: &State) -> Option<f64> {
    (!state.forms().is_empty()).then(|| state.rotational_energy())
}

/// Those that were `kept` go on, unless their bins have changed.
fn distributions(
    outputs: &Outputs,
    before: &Outputs,
    kept: [Option<Distribution>; 3],
    simulation: &Simulation,
) -> Result<Vec<(&'static str, Distribution, Observations)>> {
    let binning = |of: &Outputs| (of.bins.unwrap_or(USUAL_BINS), of.rdf_range);
    let (bins, range) = binning(outputs);
    let kinds: [(_, &dyn Fn() -> cellide::Result<Distribution>); 3] = [
        (&outputs.rdf, &|| {
            Distribution::radial(&simulation.state()?, bins, range)
        }),
        (&outputs.speeds, &|| Distribution::speeds(bins)),
        (&outputs.heights, &|| {
            Distribution::heights(&simulation.state()?, bins, None)
        }),
    ];
    let mut all = Vec::new();
    for (((path, new), kept), name) in kinds.into_iter().zip(kept).zip(DISTRIBUTIONS) {
        if let Some(path) = path {
            let kept = kept.filter(|_| binning(before) == (bins, range));
            all.push((name, kept.map_or_else(new, Ok)?, Observations::new(path)?));
        }
    }
    Ok(all)
}
