//! A simulation on its way through a scene's stages.

use glam::DVec3;

use super::labels::Labels;
use super::stage::{Names, Span, Stage};
use super::{SceneFile, unreadable};
use crate::observe::Sample;
use crate::{Backend, Checkpoint, Error, Result, Simulation, Solver};

/// Steps between two looks at whether the bodies rest.
const REST_PERIOD: u64 = 100;

/// A rest must last for as long as a free fall takes to reach this many times the resting speed.
const REST_FALL: f64 = 4.0;

/// A started [`SceneFile`]: its simulation, and how far through the stages that is.
#[derive(Debug)]
pub struct Job {
    pub(super) simulation: Simulation,
    pub(super) labels: Labels,
    pub(super) scene: SceneFile,
    pub(super) stages: Vec<Stage>,
    pub(super) progress: Progress,
}

/// Checkpoints hold it as TOML, which `docs/checkpoints.md` describes: rename no field.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub(super) struct Progress {
    pub warmup_end: Option<f64>,
    /// It overrides the end of the last stage.
    pub stop: Option<Span>,
    pub stages_begun: usize,
    /// None once that stage is over.
    pub stage_end: Option<Span>,
    /// Since when the bodies have rested, and how many had come in by then.
    pub calm: Option<(f64, u64)>,
    pub names: Names,
    /// Every wall of any stage.
    pub wall_columns: Vec<String>,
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

    /// Ends the job.
    pub fn into_parts(self) -> (Simulation, Labels) {
        (self.simulation, self.labels)
    }

    /// What turns a state into a file's frame.
    pub fn labels(&self) -> &Labels {
        &self.labels
    }

    #[cfg(feature = "render")]
    pub(crate) fn preset(&self) -> Option<crate::scene::Preset> {
        self.scene.preset().ok()?
    }

    /// Whether it is still in the warm-up, after which the clock starts again from zero.
    pub fn is_warming_up(&self) -> bool {
        self.progress.warmup_end.is_some()
    }

    /// The name of the stage that took the last step, if the scene has stages.
    pub fn stage(&self) -> Option<&str> {
        Some(
            &self
                .stages
                .get(self.progress.stages_begun.checked_sub(1)?)?
                .name,
        )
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

    /// About the most steps that are left of the warm-up, or after it of the whole job.
    pub fn steps_left(&self) -> u64 {
        let (progress, simulation) = (&self.progress, &self.simulation);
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
        self.progress.stop = Some(match length {
            Span::Steps(steps) if self.is_warming_up() => Span::Steps(steps.min(i64::MAX as u64)),
            Span::Time(_) if self.is_warming_up() => length,
            _ => length.ahead_of(&self.simulation),
        });
    }

    /// Ends the job with its last stage, in place of any stop.
    pub fn stop_after_stages(&mut self) {
        self.progress.stop = None;
    }

    /// Takes `most_steps`, or fewer if the warm-up or the job ends first, and returns how many. The
    /// result does not depend on how the steps are shared among calls.
    ///
    /// # Errors
    /// As for [`Simulation::step`], or if a stage's changes do not suit the bodies.
    pub fn advance(&mut self, most_steps: u64) -> Result<u64> {
        let mut taken = 0;
        while taken < most_steps && !self.is_finished() {
            if let Some(end) = self.progress.warmup_end {
                taken += self.step_towards(&[Span::Time(end)], most_steps - taken)?;
                if self.simulation.time() >= end {
                    self.simulation.reset_clock();
                    self.progress.warmup_end = None;
                    break;
                }
                continue;
            }
            if self.progress.stage_end.is_none() {
                self.begin_stage()?;
            }
            let Progress {
                stop,
                stage_end,
                stages_begun,
                ..
            } = self.progress;
            let rest = stage_end.and_then(|_| self.stages.get(stages_begun.checked_sub(1)?)?.rest);
            let look = rest.map(|_| {
                Span::Steps((self.simulation.totals().steps + 1).next_multiple_of(REST_PERIOD))
            });
            let ends: Vec<_> = [stop, stage_end, look].into_iter().flatten().collect();
            taken += self.step_towards(&ends, most_steps - taken)?;
            let is_reached =
                |end: Option<Span>| end.is_some_and(|end| end.steps_left(&self.simulation) == 0);
            let (is_over, rest) = (is_reached(stage_end), rest.filter(|_| is_reached(look)));
            if rest.map_or(Ok(false), |speed| self.rests(speed))? {
                self.progress.stage_end = None;
            } else if is_over {
                if look.is_some() {
                    log::warn!(
                        "{} came to its end before the bodies rested",
                        self.stage().unwrap_or_default()
                    );
                }
                self.progress.stage_end = None;
            }
        }
        Ok(taken)
    }

    fn begin_stage(&mut self) -> Result<()> {
        let progress = &mut self.progress;
        if let Some(stage) = self.stages.get(progress.stages_begun) {
            let mut names = progress.names.clone();
            let applied = stage.apply(&mut self.simulation, &mut names);
            applied.map_err(|error| {
                Error::setting("stage", format!("{:?} cannot begin: {error}", stage.name))
            })?;
            progress.stages_begun += 1;
            (progress.names, progress.calm) = (names, None);
            progress.stage_end = Some(stage.length.ahead_of(&self.simulation));
        }
        Ok(())
    }

    /// Takes up to `most` steps, and passes none of the `ends`.
    fn step_towards(&mut self, ends: &[Span], most: u64) -> Result<u64> {
        let (mut count, mut time) = (most, None::<f64>);
        for &end in ends {
            let left = end.steps_left(&self.simulation);
            count = count.min(left);
            if let Span::Time(end) = end {
                // The last steps are single, so that the clock's rounding cannot carry it past the end.
                count = count.min(left.saturating_sub(2).clamp(1, 1 << 16));
                time = Some(time.map_or(end, |time| time.min(end)));
            }
        }
        match time {
            Some(time) if count == 1 => _ = self.simulation.step_towards(time)?,
            _ if count == 0 => {}
            _ => self.simulation.advance_steps(count)?,
        }
        Ok(count)
    }

    fn rests(&mut self, speed: f64) -> Result<bool> {
        let (simulation, state) = (&self.simulation, self.simulation.state()?);
        let free = || state.particles().iter().filter(|body| !body.is_frozen);
        let squares: f64 = free()
            .map(|body| DVec3::from(body.velocity).length_squared())
            .sum();
        let (time, totals) = (simulation.time(), simulation.totals());
        let is_slow = squares < speed * speed * free().count() as f64;
        let earlier = self
            .progress
            .calm
            .filter(|calm| is_slow && calm.1 == totals.inserted);
        self.progress.calm = earlier.or(is_slow.then_some((time, totals.inserted)));
        let gravity = DVec3::from(simulation.gravity()).length();
        Ok(earlier.is_some_and(|(since, _)| {
            gravity == 0.0 || (time - since) * gravity >= REST_FALL * speed
        }))
    }

    /// Gives a sample a load for every wall of any stage, so that a series keeps its columns. A
    /// wall that is not there bears none.
    #[doc(hidden)]
    pub fn align_walls(&self, sample: &mut Sample) {
        let (present, Some(grains)) = (&self.progress.names.walls, &mut sample.grains) else {
            return;
        };
        let added = grains
            .wall_forces
            .split_off(grains.wall_forces.len().saturating_sub(present.len()));
        let load = |name| {
            present
                .iter()
                .zip(&added)
                .find(|(known, _)| *known == name)
                .map_or([0.0; 3], |found| *found.1)
        };
        grains
            .wall_forces
            .extend(self.progress.wall_columns.iter().map(load));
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
        let (simulation, scene) = (checkpoint.resume(backend)?, SceneFile::kept(checkpoint)?);
        let mut labels = Labels::kept(checkpoint, simulation.domain())?;
        let (_, stages) = scene
            .stages(&mut labels, simulation.solver())
            .map_err(|flaw| flaw.in_file(&scene.path))?;
        let progress: Option<String> = checkpoint.kept("job/progress")?;
        let mut job = Self {
            progress: toml::from_str(progress.as_deref().unwrap_or_default())
                .map_err(unreadable)?,
            simulation,
            labels,
            scene,
            stages,
        };
        if progress.is_none() {
            let mut bodies = job.simulation.state()?.into_particles();
            super::bodies::label(&mut bodies, &mut job.labels);
            job.labels.columns.frozen = bodies.iter().any(|body| body.is_frozen);
            job.take_stock();
        }
        Ok(job)
    }

    /// Names the parts that have no name, and fixes the columns of frames and series.
    pub(super) fn take_stock(&mut self) {
        let ((walls, inlets, outlets), progress) = (self.simulation.parts(), &mut self.progress);
        let Names {
            walls: of_walls,
            inlets: of_inlets,
            outlets: of_outlets,
        } = &mut progress.names;
        for (names, count) in [
            (of_walls, walls.len()),
            (of_inlets, inlets.len()),
            (of_outlets, outlets.len()),
        ] {
            names.resize(count, String::new());
            for (number, name) in names
                .iter_mut()
                .enumerate()
                .filter(|(_, name)| name.is_empty())
            {
                *name = format!("#{number}");
            }
        }
        progress.wall_columns.clone_from(&progress.names.walls);
        for (name, _) in self.stages.iter().flat_map(|stage| &stage.parts.walls) {
            if !progress.wall_columns.contains(name) {
                progress.wall_columns.push(name.clone());
            }
        }
        // A preset may have opened the box.
        self.labels.domain = self.simulation.domain();
        self.labels.columns.flow |= inlets.len() + outlets.len() > 0;
        self.labels.columns.spins |=
            matches!(self.simulation.solver(), Solver::Soft | Solver::Rigid);
    }
}
