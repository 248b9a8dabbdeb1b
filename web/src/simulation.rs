//! `Simulation`, as a scene's job.

use cellide::job::{Job, SceneFile};
use cellide::{Backend, Particle, Solver, check_memory};
use js_sys::{Float64Array, Uint32Array};
use wasm_bindgen::prelude::*;

use crate::backend::Choice;
use crate::errors::{Failure, Result};
use crate::values::{object, or_null};

/// The name by which errors and warnings refer to the text.
const SCENE_NAME: &str = "scene";

#[wasm_bindgen]
pub struct SceneJob {
    job: Job,
    choice: Choice,
}

#[wasm_bindgen]
impl SceneJob {
    /// `steps` or `time` replaces the scene's length. `steps` may be infinite.
    pub async fn create(
        text: &str,
        backend: &str,
        steps: Option<f64>,
        time: Option<f64>,
    ) -> Result<SceneJob> {
        let mut choice = Choice::open(backend).await?;
        let mut job = start(text, &mut choice)?;
        if let Some(steps) = steps {
            job.stop_after_steps(steps as u64);
        }
        if let Some(time) = time {
            job.stop_after_time(time);
        }
        Ok(Self { job, choice })
    }

    /// Takes so many steps, or fewer if the job ends first. `steps` may be infinite.
    pub async fn advance(&mut self, steps: f64) -> Result<()> {
        let mut left = steps as u64;
        // The job also returns early at the end of a warm-up.
        while left > 0 && !self.job.is_finished() {
            left -= self.job.advance_async(left).await?;
        }
        Ok(())
    }

    pub fn status(&self) -> JsValue {
        let simulation = self.job.simulation();
        let report = simulation.search_report();
        let totals = simulation.totals();
        let fallback = report.fallback.as_ref().or(self.choice.fallback.as_ref());
        object([
            ("solver", simulation.solver().to_string().into()),
            ("backend", report.backend.to_string().into()),
            ("adapter", or_null(report.adapter.as_ref())),
            ("fallback", or_null(fallback)),
            ("time", simulation.time().into()),
            ("dt", simulation.dt().into()),
            ("steps", (totals.steps as f64).into()),
            ("collisions", (totals.collisions as f64).into()),
            ("stage", or_null(self.job.stage())),
            ("isFinished", self.job.is_finished().into()),
        ])
    }

    pub async fn state(&mut self) -> Result<JsValue> {
        self.job.simulation_mut().fetch().await?;
        let simulation = self.job.simulation();
        let dim = simulation.domain().dim();
        let state = simulation.state()?;
        let particles = state.particles();
        // The columns are made one at a time, and the widest is that of the orientations.
        check_memory(particles.len(), "bodies", size_of::<[f64; 4]>())?;

        let scalars = |field: fn(&Particle) -> f64| floats(particles.iter().map(field));
        let vectors = |field: fn(&Particle) -> [f64; 3], width: usize| {
            floats((particles.iter()).flat_map(|body| field(body).into_iter().take(width)))
        };
        let kinds: Vec<u32> = particles.iter().map(|body| body.kind).collect();
        let forms = state.forms().iter();
        let half_extents = (forms.clone()).flat_map(|form| form.half_extents.unwrap_or_default());
        Ok(object([
            ("dim", dim.into()),
            ("positions", vectors(|body| body.position, dim)),
            ("velocities", vectors(|body| body.velocity, dim)),
            ("spins", vectors(|body| body.spin, 3)),
            ("radii", scalars(|body| body.radius)),
            ("masses", scalars(|body| body.mass)),
            ("types", Uint32Array::from(&kinds[..]).into()),
            ("ids", floats(state.ids().map(|id| id as f64))),
            ("halfExtents", floats(half_extents)),
            (
                "orientations",
                floats(forms.flat_map(|form| form.orientation)),
            ),
            ("kineticEnergy", state.kinetic_energy().into()),
            ("potentialEnergy", state.potential_energy().into()),
            ("hash", format!("{:016x}", state.hash()).into()),
        ]))
    }
}

/// Only a started job tells which solver a scene uses. So one that does not suit the GPU is started
/// again on the CPU, which also shows whether the scene or the GPU was at fault.
fn start(text: &str, choice: &mut Choice) -> Result<Job> {
    let start_on = |backend: Backend| SceneFile::parse(text, SCENE_NAME)?.start(backend);
    let is_soft = |job: &Job| job.simulation().solver() == Solver::Soft;
    let gpu_error = match start_on(choice.backend) {
        outcome if choice.backend != Backend::Gpu => return Ok(outcome?),
        Ok(job) if is_soft(&job) => return Ok(job),
        outcome => outcome.err(),
    };
    let job = start_on(Backend::Cpu)?;
    let reason = match gpu_error {
        Some(error) if is_soft(&job) => error.to_string(),
        _ => "only soft grains can use a browser's GPU".to_owned(),
    };
    match choice.give_up_gpu(reason.clone()) {
        true => Ok(job),
        false => Err(Failure::new("gpu", &reason)),
    }
}

fn floats(values: impl Iterator<Item = f64>) -> JsValue {
    Float64Array::from(&values.collect::<Vec<_>>()[..]).into()
}
