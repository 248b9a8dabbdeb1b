//! A simulation on its way through a scene's stages.

use glam::DVec3;
use web_time::Instant;

use super::scene_file::{Built, PartNames, SceneFile, Span, Stage, unreadable};
use crate::Ranks;
use crate::device::wait::blocking;
use crate::io::Labels;
use crate::observe::{Sample, Series};
use crate::{Backend, Checkpoint, Error, Result, Simulation};

/// A stage with `until_rest` checks the bodies' speed at every multiple of this many steps.
const REST_CHECK_PERIOD: u64 = 100;

/// Bodies that have just been let go are slow too. So they count as resting only once they have
/// stayed slow for as long as a free fall takes to reach this multiple of the rest speed.
const REST_FALL_FACTOR: f64 = 4.0;

/// [`Job::run`] sizes its batches of steps to take between this long and twice as long.
const BATCH_SECONDS: f64 = 0.1;

/// A started [`SceneFile`]: its simulation, and how far through the stages that is. It writes no
/// files; a [`Runner`](super::Runner) does.
#[derive(Debug)]
pub struct Job {
    simulation: Simulation,
    labels: Labels,
    scene: SceneFile,
    stages: Vec<Stage>,
    progress: Progress,
    /// The most steps in the next batch of `run`.
    batch_limit: u64,
    last_batch: Batch,
    /// The length that the scene states, until the first step. A caller may replace it before then,
    /// so only then can it be said to cut stages off.
    stated_length: Option<Span>,
}

/// The steps that [`Job::run`] took between two calls of its callback.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Batch {
    pub steps: u64,
    pub seconds: f64,
    /// The part of `seconds` in which the host only waited for a GPU.
    pub device_seconds: f64,
    pub was_warm_up: bool,
}

/// How far a job has got. Checkpoints hold this as TOML, so a field cannot be renamed.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
struct Progress {
    /// The time at which the warm-up ends. None once it has.
    warmup_end: Option<f64>,
    /// When the job ends, if not with its last stage.
    stop: Option<Span>,
    stages_begun: usize,
    /// When the present stage ends. None between stages.
    stage_end: Option<Span>,
    /// The time since which the bodies have been slow, and how many grains inlets had added by
    /// then. A new grain starts the wait again.
    calm: Option<(f64, u64)>,
    names: PartNames,
    /// The names of the walls of every stage, in the order of their columns in a series.
    wall_columns: Vec<String>,
}

impl SceneFile {
    /// Checks every value, builds the simulation and grows the bodies. Each key that has no effect
    /// gives a warning with its line, through the `log` crate.
    ///
    /// # Errors
    /// If a value is bad, with its line, or as for [`SimulationBuilder::build`](crate::SimulationBuilder::build).
    pub fn start(mut self, backend: Backend) -> Result<Job> {
        let Built {
            simulation,
            labels,
            stages,
            names,
            warmup,
            length,
        } = self.build(backend)?;
        let mut job = Job {
            simulation,
            labels,
            scene: self,
            stages,
            progress: Progress {
                warmup_end: warmup,
                stop: length,
                names,
                ..Progress::default()
            },
            batch_limit: 1,
            last_batch: Batch::default(),
            stated_length: length,
        };
        job.name_parts_and_columns();
        Ok(job)
    }
}

impl Job {
    /// The simulation as it stands.
    pub fn simulation(&self) -> &Simulation {
        &self.simulation
    }

    /// The simulation, to be changed between steps. Leave its walls, inlets and outlets to the stages.
    pub fn simulation_mut(&mut self) -> &mut Simulation {
        &mut self.simulation
    }

    /// Takes the simulation and its labels out of the job.
    pub fn into_parts(self) -> (Simulation, Labels) {
        (self.simulation, self.labels)
    }

    /// What turns a state into a file's frame.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    #[cfg(feature = "render")]
    pub(super) fn preset(&self) -> Option<crate::scene::Preset> {
        self.scene.preset().ok()?
    }

    /// Whether it is still in the warm-up, after which the clock starts again from zero.
    pub fn is_warming_up(&self) -> bool {
        self.progress.warmup_end.is_some()
    }

    /// The name of the stage that took the last step, if the scene has stages.
    pub fn stage(&self) -> Option<&str> {
        self.last_begun_stage().map(|stage| stage.name.as_str())
    }

    pub(super) fn has_mesh_walls(&self) -> bool {
        let later = self
            .stages
            .iter()
            .flat_map(|stage| &stage.parts.walls)
            .map(|(_, wall)| wall);
        later
            .chain(self.simulation.walls())
            .any(|wall| wall.surface.mesh().is_some())
    }

    pub(super) fn stages_begun(&self) -> usize {
        self.progress.stages_begun
    }

    fn last_begun_stage(&self) -> Option<&Stage> {
        self.stages.get(self.progress.stages_begun.checked_sub(1)?)
    }

    /// Whether it has come to its end.
    pub fn is_finished(&self) -> bool {
        let Progress {
            stop,
            stages_begun,
            stage_end,
            ..
        } = self.progress;
        let are_stages_over = stage_end.is_none() && stages_begun >= self.stages.len();
        !self.is_warming_up()
            && stop.map_or(are_stages_over, |stop| {
                stop.steps_left(&self.simulation) == 0
            })
    }

    /// The steps that are left of the warm-up, or after that of the whole job. It is an estimate:
    /// stages may end early, and the time step may change.
    pub fn steps_left(&self) -> u64 {
        let Self {
            progress,
            simulation,
            ..
        } = self;
        let later = self
            .stages
            .iter()
            .skip(progress.stages_begun)
            .map(|stage| stage.length.ahead_of(simulation));
        match progress.warmup_end.map(Span::Time).or(progress.stop) {
            Some(end) => end.steps_left(simulation),
            None => later
                .chain(progress.stage_end)
                .map(|end| end.steps_left(simulation))
                .fold(0, u64::saturating_add),
        }
    }

    /// Ends the job after this many further steps, warm-up apart. The stages still follow each
    /// other, and the last goes on for as long as is needed.
    pub fn stop_after_steps(&mut self, steps: u64) {
        self.stop_after(Span::Steps(steps));
    }

    /// The same, after exactly this much further time.
    pub fn stop_after_time(&mut self, time: f64) {
        self.stop_after(Span::Time(time));
    }

    fn stop_after(&mut self, length: Span) {
        self.stated_length = None;
        // The clock starts again from zero after a warm-up, so during one the length is the end.
        self.progress.stop = Some(match length {
            Span::Steps(steps) if self.is_warming_up() => Span::Steps(steps.min(i64::MAX as u64)),
            Span::Time(_) if self.is_warming_up() => length,
            _ => length.ahead_of(&self.simulation),
        });
    }

    /// Ends the job with its last stage, in place of any stop.
    pub fn stop_after_stages(&mut self) {
        self.stated_length = None;
        self.progress.stop = None;
    }

    /// Takes `most_steps`, or fewer if the warm-up or the job ends first, and returns how many. The
    /// result does not depend on how the steps are shared among calls.
    ///
    /// # Errors
    /// As for [`Simulation::step`], or if a stage's changes do not suit the bodies.
    pub fn advance(&mut self, most_steps: u64) -> Result<u64> {
        blocking(self.advance_async(most_steps))
    }

    /// [`advance`](Self::advance), awaited as [`Simulation::advance_steps_async`] is.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance).
    pub async fn advance_async(&mut self, most_steps: u64) -> Result<u64> {
        if let Some(end) = self.stated_length.take() {
            (self.scene).warn_of_unreached_stages(&self.stages, end, self.simulation.dt());
        }
        let mut taken = 0;
        while taken < most_steps && !self.is_finished() {
            if let Some(end) = self.progress.warmup_end {
                taken += self
                    .step_towards(&[Span::Time(end)], most_steps - taken)
                    .await?;
                if self.simulation.time() >= end {
                    self.simulation.reset_clock();
                    self.progress.warmup_end = None;
                    break;
                }
                continue;
            }
            if self.progress.stage_end.is_none() {
                self.begin_stage().await?;
            }
            taken += self.step_within_stage(most_steps - taken).await?;
        }
        Ok(taken)
    }

    /// Takes the job to its end in batches of steps, and calls `watch` before the first batch and
    /// after each. `watch` returns the most steps that may pass before it is called again, or 0 to
    /// stop there. Batches are kept to a fraction of a second, and one ends with the warm-up.
    ///
    /// # Errors
    /// As for [`advance`](Self::advance), and those of `watch`.
    pub fn run<E: From<Error>>(
        &mut self,
        mut watch: impl FnMut(&Self) -> Result<u64, E>,
    ) -> Result<(), E> {
        self.last_batch = Batch::default();
        loop {
            let allowed = watch(self)?;
            if allowed == 0 || self.is_finished() {
                return Ok(());
            }
            self.take_batch(allowed)?;
        }
    }

    fn take_batch(&mut self, most_steps: u64) -> Result<()> {
        let was_warm_up = self.is_warming_up();
        let device_seconds_before = self.simulation.device_seconds();
        let started = Instant::now();
        let steps = self.advance(most_steps.min(self.batch_limit))?;
        // Every rank must take the same batches.
        let seconds = self.simulation.ranks().max(started.elapsed().as_secs_f64());
        if seconds > 2.0 * BATCH_SECONDS {
            self.batch_limit = self.batch_limit.div_ceil(2);
        } else if steps == self.batch_limit && seconds < BATCH_SECONDS {
            self.batch_limit = self.batch_limit.saturating_mul(2);
        }
        self.last_batch = Batch {
            steps,
            seconds,
            device_seconds: self.simulation.device_seconds() - device_seconds_before,
            was_warm_up,
        };
        Ok(())
    }

    pub(super) fn last_batch(&self) -> Batch {
        self.last_batch
    }

    /// Steps up to the end of the job, the end of the stage or the next check for rest, and ends the
    /// stage if it is over.
    async fn step_within_stage(&mut self, most_steps: u64) -> Result<u64> {
        let Progress {
            stop, stage_end, ..
        } = self.progress;
        let rest_speed = stage_end.and_then(|_| self.last_begun_stage()?.rest_speed);
        let next_step = self.simulation.totals().steps + 1;
        let rest_check =
            rest_speed.map(|_| Span::Steps(next_step.next_multiple_of(REST_CHECK_PERIOD)));
        let ends: Vec<_> = [stop, stage_end, rest_check]
            .into_iter()
            .flatten()
            .collect();
        let taken = self.step_towards(&ends, most_steps).await?;

        let is_reached =
            |end: Option<Span>| end.is_some_and(|end| end.steps_left(&self.simulation) == 0);
        let is_out_of_time = is_reached(stage_end);
        if let Some(speed) = rest_speed.filter(|_| is_reached(rest_check))
            && self.check_rest(speed).await?
        {
            self.progress.stage_end = None;
        } else if is_out_of_time {
            if rest_speed.is_some() {
                let name = self.stage().unwrap_or_default();
                log::warn!("{name} came to its end before the bodies rested");
            }
            self.progress.stage_end = None;
        }
        Ok(taken)
    }

    async fn begin_stage(&mut self) -> Result<()> {
        let progress = &mut self.progress;
        if let Some(stage) = self.stages.get(progress.stages_begun) {
            self.simulation.fetch().await?;
            let mut names = progress.names.clone();
            let applied = stage.apply(&mut self.simulation, &mut names);
            applied.map_err(|error| {
                Error::setting("stage", format!("{:?} cannot begin: {error}", stage.name))
            })?;
            progress.stages_begun += 1;
            progress.names = names;
            progress.calm = None;
            progress.stage_end = Some(stage.length.ahead_of(&self.simulation));
        }
        Ok(())
    }

    /// Takes up to `most` steps, and passes none of the `ends`.
    async fn step_towards(&mut self, ends: &[Span], most: u64) -> Result<u64> {
        let mut count = most;
        let mut time: Option<f64> = None;
        for &end in ends {
            let left = end.steps_left(&self.simulation);
            count = count.min(left);
            if let Span::Time(end) = end {
                // The clock is a sum of rounded steps, so `left` may be off by one. Take the last
                // steps singly, so that the very last can be shortened to land on the end.
                count = count.min(left.saturating_sub(2).clamp(1, 1 << 16));
                time = Some(time.map_or(end, |time| time.min(end)));
            }
        }
        match time {
            Some(time) if count == 1 => _ = self.simulation.step_towards_async(time).await?,
            _ if count == 0 => {}
            _ => self.simulation.advance_steps_async(count).await?,
        }
        Ok(count)
    }

    /// Whether the rms speed of the free bodies has stayed below `speed` for long enough.
    async fn check_rest(&mut self, speed: f64) -> Result<bool> {
        self.simulation.fetch().await?;
        let simulation = &self.simulation;
        let state = simulation.state()?;
        let free = || state.particles().iter().filter(|body| !body.is_frozen);
        let ranks = simulation.ranks();
        let squares = ranks.sum(free().map(|body| DVec3::from(body.velocity).length_squared()));
        let time = simulation.time();
        let totals = simulation.totals();
        let is_slow = squares < speed * speed * ranks.total(free().count()) as f64;
        let earlier = self
            .progress
            .calm
            .filter(|&(_, inserted)| is_slow && inserted == totals.inserted);
        self.progress.calm = earlier.or(is_slow.then_some((time, totals.inserted)));
        let gravity = DVec3::from(simulation.gravity()).length();
        Ok(earlier.is_some_and(|(since, _)| {
            gravity == 0.0 || (time - since) * gravity >= REST_FALL_FACTOR * speed
        }))
    }

    /// Like [`Series::sample`], but with a load for every wall of any stage, so that all the samples
    /// of a job have the same columns. A wall that is not there now has a load of zero.
    ///
    /// # Errors
    /// As for [`Series::sample`].
    pub fn sample(&self, series: &mut Series) -> Result<Sample> {
        let mut sample = series.sample(&self.simulation)?;
        if let Some(grains) = &mut sample.grains {
            // The box's own walls come first, and stay where they are.
            let present = &self.progress.names.walls;
            let loads = &mut grains.wall_loads;
            let on_present = loads.split_off(loads.len().saturating_sub(present.len()));
            loads.extend(self.progress.wall_columns.iter().map(|column| {
                let found = present
                    .iter()
                    .zip(&on_present)
                    .find(|(name, _)| *name == column);
                found.map(|(_, load)| *load).unwrap_or_default()
            }));
            grains.wall_forces = loads.iter().map(|load| load.force).collect();
        }
        Ok(sample)
    }

    /// The simulation's checkpoint, with the scene's text, the labels and the progress.
    ///
    /// # Errors
    /// As for [`Simulation::checkpoint`].
    pub fn checkpoint(&self) -> Result<Checkpoint> {
        let mut checkpoint = self.simulation.checkpoint()?;
        self.labels.keep(&mut checkpoint);
        self.scene.keep(&mut checkpoint);
        checkpoint.keep(
            "job/progress",
            &toml::to_string(&self.progress).map_err(unreadable)?,
        );
        Ok(checkpoint)
    }

    /// The job as it was. It needs neither the scene file nor any file that the scene names. The
    /// checkpoint of a bare simulation gives a job with no stages, which is finished until told to
    /// [go on](Self::stop_after_steps).
    ///
    /// # Errors
    /// As for [`Checkpoint::resume`].
    pub fn resume(checkpoint: &Checkpoint, backend: Backend) -> Result<Self> {
        Self::resume_on(checkpoint, backend, &Ranks::default())
    }

    /// Calls `work` on rank 0 with the whole job, which on many ranks is first copied there.
    pub(super) fn on_root(&self, work: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let ranks = self.simulation.ranks();
        if ranks.is_alone() {
            return work(self);
        }
        let whole = self.checkpoint()?.joined(ranks)?;
        whole.map_or(Ok(()), |checkpoint| {
            work(&Self::resume(&checkpoint, Backend::Cpu)?)
        })
    }

    /// The checkpoint has this rank's block.
    pub(super) fn resume_on(
        checkpoint: &Checkpoint,
        backend: Backend,
        ranks: &Ranks,
    ) -> Result<Self> {
        let simulation = checkpoint.resume_on(backend, ranks)?;
        let scene = SceneFile::kept(checkpoint)?;
        let mut labels = Labels::kept(checkpoint, &simulation)?;
        let stages = scene.stages(&mut labels, simulation.solver())?;
        let progress: Option<String> = checkpoint.kept("job/progress")?;
        let mut job = Self {
            progress: toml::from_str(progress.as_deref().unwrap_or_default())
                .map_err(unreadable)?,
            simulation,
            labels,
            scene,
            stages,
            batch_limit: 1,
            last_batch: Batch::default(),
            stated_length: None,
        };
        if progress.is_none() {
            job.name_parts_and_columns();
        }
        Ok(job)
    }

    /// The job as it was, with the `changes` made to its scene. They are a scene with only the keys that
    /// differ and any further stages, or an edited copy of the whole file. Contacts keep their history.
    /// `docs/branching.md` has the rules.
    ///
    /// # Errors
    /// If a run cannot take a change, such as another solver, or as for [`resume`](Self::resume).
    pub fn branch(checkpoint: &Checkpoint, changes: &SceneFile, backend: Backend) -> Result<Self> {
        let mut job = Self::resume_on(checkpoint, backend, &changes.ranks)?;
        let was_finished = job.is_finished();
        let branched = job.scene.branch(
            changes,
            &mut job.simulation,
            &mut job.labels,
            &mut job.progress.names,
            job.progress.stages_begun,
        )?;
        job.stages = branched.stages;
        job.name_parts_and_columns();
        match branched.length {
            Some(length) => job.stop_after(length),
            None if was_finished || branched.has_new_stages => job.stop_after_stages(),
            None => {}
        }
        Ok(job)
    }

    /// Names the parts that have no name, and fixes the columns of frames and series.
    fn name_parts_and_columns(&mut self) {
        let (walls, inlets, outlets) = self.simulation.parts();
        let progress = &mut self.progress;
        for (names, count) in [
            (&mut progress.names.walls, walls.len()),
            (&mut progress.names.inlets, inlets.len()),
            (&mut progress.names.outlets, outlets.len()),
        ] {
            names.resize(count, String::new());
            for (number, name) in names.iter_mut().enumerate() {
                if name.is_empty() {
                    *name = format!("#{number}");
                }
            }
        }
        progress.wall_columns.clone_from(&progress.names.walls);
        for (name, _) in self.stages.iter().flat_map(|stage| &stage.parts.walls) {
            if !progress.wall_columns.contains(name) {
                progress.wall_columns.push(name.clone());
            }
        }
        self.labels.fit(&self.simulation);
    }
}
