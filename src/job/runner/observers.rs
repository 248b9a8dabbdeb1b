//! Sampling a job as it runs, and writing every output but the checkpoint.

use std::path::{Path, PathBuf};

#[cfg(feature = "render")]
use super::pictures::Pictures;
use super::record::{Cursor, Record};
use super::summary::{Summary, total_kinetic_energy};
use super::{loads, paths};
use crate::io::Labels;
use crate::io::fault::Fault;
use crate::io::polydata::PolyDataFile;
use crate::io::{Frame, Observations, Output};
use crate::job::outputs::Outputs;
use crate::job::stepping::Job;
use crate::observe::{Distribution, PressureGauge, Series};
use crate::{Error, Forces, Result, Simulation, Solver, State};

const DEFAULT_PERIOD: u64 = 10;
const DEFAULT_BINS: usize = 100;

/// The open files, and what has been gathered for them. All ranks take each measurement, and rank 0 writes it.
pub struct Observers {
    pub record: Record,
    /// The trajectory if there is a `frame_every`, and otherwise the file for the final state.
    state_file: Option<Output>,
    frame_every: Option<u64>,
    series_file: Option<Observations>,
    /// In the order of [`Record::distributions`].
    distribution_files: [Option<Observations>; 3],
    has_distributions: bool,
    sample_every: u64,
    contacts_file: Option<Observations>,
    /// In the order of [`loads::paths`].
    load_files: [Option<PolyDataFile>; 3],
    #[cfg(feature = "render")]
    pictures: Option<Pictures>,
    /// Set if there are pictures.
    picture_every: Option<u64>,
}

impl Observers {
    /// Checks the settings and the files before any step is taken. A resumed run passes the
    /// `record` and the `earlier` outputs of its checkpoint. Files that kept their names are then
    /// carried on, and the rest start afresh.
    pub fn open(
        outputs: &Outputs,
        earlier: &Outputs,
        mut record: Record,
        job: &Job,
    ) -> Result<Self> {
        let simulation = job.simulation();
        let ranks = simulation.ranks();
        check_suitable(outputs, job)?;
        let distribution_paths = [&outputs.rdf, &outputs.speeds, &outputs.heights];
        let has_distributions = distribution_paths.iter().any(|path| path.is_some());
        let mut distribution_files = Default::default();
        if has_distributions {
            job.on_root(|job| {
                distribution_files =
                    open_distributions(outputs, earlier, &mut record, job.simulation())?;
                Ok(())
            })?;
        } else {
            record.distributions = Default::default();
        }
        let [walls, contacts, grains] = loads::paths(outputs).map(|path| {
            path.as_deref()
                .map(|path| PolyDataFile::new(path, ranks))
                .transpose()
        });
        let load_files = [walls?, contacts?, grains?];
        let contacts_file = (outputs.contacts.as_ref())
            .filter(|_| load_files[1].is_none())
            .map(|path| Observations::on(path, ranks))
            .transpose()?;
        #[cfg(feature = "render")]
        let mut pictures = None;
        #[cfg(feature = "render")]
        if outputs.pictures.is_some() {
            job.on_root(|job| Pictures::open(outputs, job).map(|opened| pictures = opened))?;
        }
        let picture_every = (outputs.picture_every.or(outputs.every)).unwrap_or(DEFAULT_PERIOD);

        let state_file = (outputs.file.as_ref())
            .map(|path| Output::on(path, ranks))
            .transpose()?;
        let state_file = state_file.map(|file| file.with_least_id(job.labels().least_id()));
        if let Some(file) = &state_file
            && simulation.solver() == Solver::Rigid
        {
            file.check_holds(&job.labels().frame(&simulation.state()?))?;
        }
        let series_file = (outputs.series.as_ref())
            .map(|path| Observations::on(path, ranks))
            .transpose()?;
        let mut observers = Self {
            record,
            state_file,
            frame_every: outputs.every,
            series_file,
            distribution_files,
            has_distributions,
            sample_every: outputs.sample_every.unwrap_or(DEFAULT_PERIOD),
            contacts_file,
            load_files,
            #[cfg(feature = "render")]
            pictures,
            picture_every: outputs.pictures.is_some().then_some(picture_every),
        };
        observers.carry_on(outputs, earlier, job)?;
        Ok(observers)
    }

    /// Cuts the files that kept their names back to the checkpoint. What they gained later is kept
    /// in files beside them, except for the closing frame and sample of the checkpoint's own step.
    fn carry_on(&mut self, outputs: &Outputs, earlier: &Outputs, job: &Job) -> Result<()> {
        let step = job.simulation().totals().steps;
        let cursors = &mut self.record.cursors;
        let keeps_name = |cursor: &mut Cursor, now: &Option<PathBuf>, then: &Option<PathBuf>| {
            let is_same = paths::are_same(now.as_deref(), then.as_deref());
            if !is_same {
                *cursor = Cursor::default();
            }
            is_same
        };
        let has_frames = keeps_name(&mut cursors.trajectory, &outputs.file, &earlier.file)
            && outputs.every.or(earlier.every).is_some();
        let has_rows = keeps_name(&mut cursors.series, &outputs.series, &earlier.series);
        #[cfg_attr(not(feature = "render"), expect(unused_variables))]
        let has_pictures = keeps_name(&mut cursors.pictures, &outputs.pictures, &earlier.pictures);
        let mut trajectory = self.state_file.as_mut().filter(|_| has_frames);
        let mut series_file = self.series_file.as_mut().filter(|_| has_rows);

        let mut growing = Vec::new();
        let names = loads::paths(outputs).into_iter().zip(loads::paths(earlier));
        for ((file, cursor), (now, then)) in self
            .load_files
            .iter_mut()
            .zip(&mut cursors.loads)
            .zip(names)
        {
            let is_kept = keeps_name(cursor, &now, &then);
            growing.extend(
                file.as_mut()
                    .filter(|file| is_kept && file.grows())
                    .map(|file| (file, &*cursor)),
            );
        }

        let ranks = job.simulation().ranks();
        let has_closing_frame = trajectory.is_some() && cursors.trajectory.closes_at(step);
        let series = (self.record.series.as_ref())
            .filter(|_| series_file.is_some() && cursors.series.closes_at(step));
        let closing_sample = series
            .map(|series| job.sample(&mut series.clone()))
            .transpose()?;
        if !ranks.is_root() {
            return if has_closing_frame {
                with_frame(job, |_| Ok(()))
            } else {
                Ok(())
            };
        }
        ranks.check()?;

        // Every file is checked before any is cut, so that a refusal changes nothing.
        for (file, cursor) in &mut growing {
            file.reopen(&cursor.file)?;
        }
        if let Some(file) = &mut trajectory {
            file.reopen(&cursors.trajectory.file)?;
        }
        if let Some(file) = &mut series_file {
            file.reopen(&cursors.series.file)?;
        }
        for (file, cursor) in growing {
            file.cut(cursor.closes_at(step).then_some(job.simulation().time()))?;
        }
        match trajectory {
            Some(file) if has_closing_frame => with_frame(job, |frame| file.cut(Some(frame)))?,
            Some(file) => file.cut(None)?,
            None => {}
        }
        if let Some(file) = series_file {
            file.cut(closing_sample.as_ref())?;
        }
        #[cfg(feature = "render")]
        if let Some(pictures) = self.pictures.as_ref().filter(|_| has_pictures) {
            pictures.cut(cursors.pictures.records, cursors.pictures.closes_at(step))?;
        }
        Ok(())
    }

    /// The periods of the outputs, in steps. Soft grains need only be observed at their multiples.
    pub fn periods(&self) -> impl Iterator<Item = u64> + use<> {
        let is_sampled =
            self.series_file.is_some() || self.load_files[0].is_some() || self.has_distributions;
        let sample_every = is_sampled.then_some(self.sample_every);
        [self.frame_every, self.picture_every, sample_every]
            .into_iter()
            .flatten()
    }

    /// Records whatever is due at the job's present step. Observing a step twice counts it once.
    pub fn observe(&mut self, job: &Job, is_last: bool) -> Result<()> {
        let simulation = job.simulation();
        let step = simulation.totals().steps;
        let is_hard = simulation.solver() != Solver::Soft;
        let has_distributions = self.has_distributions;
        let record = &mut self.record;
        let cursors = &mut record.cursors;

        if record.kinetic_energy_at_start.is_none() {
            record.kinetic_energy_at_start = Some(total_kinetic_energy(&simulation.state()?));
            record.pressure = is_hard
                .then(|| PressureGauge::new(simulation))
                .transpose()?;
        } else if let Some(gauge) = &mut record.pressure {
            gauge.record(simulation)?;
        }
        if let Some((file, every)) = self.state_file.as_mut().zip(self.frame_every)
            && cursors.trajectory.advance_if_due(step, every, is_last)
        {
            with_frame(job, |frame| file.append_frame(frame))?;
        }
        #[cfg(feature = "render")]
        if let Some(every) = self.picture_every
            && cursors.pictures.advance_if_due(step, every, is_last)
        {
            let number = cursors.pictures.records - 1;
            job.on_root(|job| {
                self.pictures
                    .iter_mut()
                    .try_for_each(|pictures| pictures.draw(job, number))
            })?;
        }
        if let Some(file) = &mut self.series_file {
            let series = match &mut record.series {
                Some(series) => series,
                None => record.series.insert(Series::new(simulation)?),
            };
            if cursors
                .series
                .advance_if_due(step, self.sample_every, is_last)
            {
                let sample = job.sample(series)?;
                simulation.ranks().check()?;
                if simulation.ranks().is_root() {
                    file.append_sample(&sample)?;
                }
            } else if is_hard {
                series.record(simulation)?;
            }
        }
        if has_distributions
            && cursors
                .distributions
                .advance_if_due(step, self.sample_every, is_last)
        {
            job.on_root(|job| {
                let state = job.simulation().state()?;
                (record.distributions.iter_mut().flatten())
                    .try_for_each(|distribution| distribution.add(&state))
            })?;
        }
        self.observe_loads(job, is_last)
    }

    fn observe_loads(&mut self, job: &Job, is_last: bool) -> Result<()> {
        let step = job.simulation().totals().steps;
        let Record {
            cursors,
            mean_loads,
            ..
        } = &mut self.record;
        // The last step is not sampled for its own sake, since a longer run would not have it.
        let is_sampled = self.load_files[0].is_some()
            && cursors
                .mean_loads
                .advance_if_due(step, self.sample_every, false);
        let mut due = Vec::new();
        for (position, (file, cursor)) in self
            .load_files
            .iter_mut()
            .zip(&mut cursors.loads)
            .enumerate()
        {
            let is_due = |file: &&mut PolyDataFile| match self.frame_every.filter(|_| file.grows())
            {
                Some(every) => cursor.advance_if_due(step, every, is_last),
                None => is_last,
            };
            due.extend(file.as_mut().filter(is_due).map(|file| (position, file)));
        }
        if !is_sampled && due.is_empty() {
            return Ok(());
        }
        let forces = job.simulation().forces()?;
        if is_sampled {
            mean_loads.add(job, &forces);
        }
        for (position, file) in due {
            let ranks = job.simulation().ranks();
            // The loads on walls are sums over the ranks. The others have a row for each grain or contact.
            if ranks.is_alone() || position == 0 {
                let data = loads::poly_data(position, job, &forces, mean_loads)?;
                ranks.check()?;
                ranks.is_root().then(|| file.write(&data)).transpose()?;
            } else {
                job.on_root(|job| {
                    file.write(&loads::poly_data(
                        position,
                        job,
                        &job.simulation().forces()?,
                        mean_loads,
                    )?)
                })?;
            }
        }
        Ok(())
    }

    /// One process writes the contacts in [`finish`](Self::finish), from forces that it needs anyway.
    pub fn write_contacts_of_ranks(&mut self, job: &Job) -> Result<()> {
        let file = self
            .contacts_file
            .take_if(|_| !job.simulation().ranks().is_alone());
        file.map_or(Ok(()), |file| {
            job.on_root(|job| file.write_contacts(&job.simulation().forces()?))
        })
    }

    /// Puts the growing files on disk, and notes in the record where they end.
    pub fn sync_files(&mut self) -> Result<()> {
        let cursors = &mut self.record.cursors;
        cursors.trajectory.file =
            (self.state_file.as_ref()).map_or(Ok(Vec::new()), Output::mark)?;
        cursors.series.file =
            (self.series_file.as_ref()).map_or(Ok(Vec::new()), Observations::mark)?;
        for (file, cursor) in self.load_files.iter().zip(&mut cursors.loads) {
            cursor.file = file.as_ref().map_or(Ok(Vec::new()), PolyDataFile::mark)?;
        }
        Ok(())
    }

    /// Writes the files that hold only the end of the run.
    pub fn finish(
        self,
        summary: &Summary,
        state: &State,
        forces: Option<&Forces>,
        labels: &Labels,
    ) -> Result<()> {
        if let Some(file) = self.state_file.filter(|_| self.frame_every.is_none()) {
            let mut frame = labels.frame(state);
            frame.step = Some(summary.steps);
            frame.time = Some(summary.time);
            frame.on_root(&state.ranks, |frame| file.write_frame(frame))?;
        }
        if let Some((file, forces)) = self.contacts_file.zip(forces) {
            file.write_contacts(forces)?;
        }
        for (file, distribution) in self
            .distribution_files
            .into_iter()
            .zip(self.record.distributions)
        {
            if let Some((file, distribution)) = file.zip(distribution) {
                file.write_distribution(&distribution)?;
            }
        }
        Ok(())
    }
}

/// Calls `write` on rank 0 with the job's present state.
fn with_frame(job: &Job, write: impl FnOnce(&Frame) -> Result<()>) -> Result<()> {
    let simulation = job.simulation();
    job.labels()
        .present_frame(simulation)?
        .on_root(simulation.ranks(), write)
}

/// Refuses outputs that this job cannot give, so that they do not fail in mid-run.
fn check_suitable(outputs: &Outputs, job: &Job) -> Result<()> {
    for (name, path) in [
        ("contacts", &outputs.contacts),
        ("wall_loads", &outputs.wall_loads),
        ("grain_loads", &outputs.grain_loads),
    ] {
        if path.is_some() && job.simulation().solver() != Solver::Soft {
            let reason = "lists forces, which only the soft solver has";
            return Err(Error::setting(name, reason));
        }
    }
    if outputs.wall_loads.is_some() && !job.has_mesh_walls() {
        let reason = "are written for walls of triangles, and no stage has one; the series has the \
                      force on every wall";
        return Err(Error::setting("wall_loads", reason));
    }
    if outputs.pictures.is_some() && cfg!(not(feature = "render")) {
        let reason = "need cellide's Cargo feature render, which this build lacks";
        return Err(Error::setting("pictures", reason));
    }
    let is_npy = |path: &Path| {
        path.extension()
            .is_some_and(|end| end.eq_ignore_ascii_case("npy"))
    };
    if let Some(path) = &outputs.file
        && outputs.every.is_some()
        && job.labels().has_flow()
        && is_npy(path)
    {
        let reason = "grains come or go in this run, and every frame of a .npy file has the same \
                      number; use .csv";
        return Err(Fault::new(reason).in_file(path));
    }
    Ok(())
}

/// Opens the distributions' files, and leaves in `record` a distribution for each file and no other.
/// One from the earlier run is carried on, unless its bins have changed.
fn open_distributions(
    outputs: &Outputs,
    earlier: &Outputs,
    record: &mut Record,
    simulation: &Simulation,
) -> Result<[Option<Observations>; 3]> {
    let bins = outputs.bins.unwrap_or(DEFAULT_BINS);
    let has_same_bins =
        earlier.bins.unwrap_or(DEFAULT_BINS) == bins && earlier.rdf_range == outputs.rdf_range;
    let open = |path: &Option<PathBuf>,
                distribution: &mut Option<Distribution>,
                new: &dyn Fn() -> Result<Distribution>| {
        let carried_on = distribution.take().filter(|_| has_same_bins);
        let Some(path) = path else {
            return Ok(None);
        };
        *distribution = Some(carried_on.map_or_else(new, Ok)?);
        Observations::new(path).map(Some)
    };
    let new_rdf = || Distribution::radial(&simulation.state()?, bins, outputs.rdf_range);
    let new_heights = || Distribution::heights(&simulation.state()?, bins, None);
    let [rdf, speeds, heights] = &mut record.distributions;
    Ok([
        open(&outputs.rdf, rdf, &new_rdf)?,
        open(&outputs.speeds, speeds, &|| Distribution::speeds(bins))?,
        open(&outputs.heights, heights, &new_heights)?,
    ])
}
