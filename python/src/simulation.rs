//! `Simulation`, as a scene's job.

use std::collections::HashMap;
use std::path::PathBuf;

use cellide::observe::{Distribution, Series};
use cellide::{Checkpoint, Partner, Wall, interruptible};
use numpy::PyReadonlyArray2;
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::bodies::{flat, vector};
use crate::errors::{Result, choose, refuse};
use crate::frames::{Columns, columns_of};
use crate::render::Options;
use crate::run::scene;
use crate::runtime::{Shared, backend, run_or_leave};

/// The checkpoint section that holds the series of `Simulation.observe`.
const SERIES: &str = "python/series";

struct Running {
    job: cellide::job::Job,
    /// It is made when the first sample is taken.
    series: Option<Series>,
}

/// The names and values of the observables at one moment.
type Sample = Vec<(String, Option<f64>)>;

fn sample(job: &cellide::job::Job, series: &mut Option<Series>) -> Result<Sample> {
    let series = match series {
        Some(series) => series,
        None => series.insert(Series::new(job.simulation())?),
    };
    Ok(job.sample(series)?.columns())
}

#[pyclass(frozen)]
pub struct Job(Shared<Running>);

#[derive(IntoPyObject)]
struct Status {
    solver: String,
    backend: String,
    time: f64,
    dt: f64,
    steps: u64,
    collisions: u64,
    stage: Option<String>,
    is_finished: bool,
}

impl Job {
    fn of(job: cellide::job::Job, series: Option<Series>) -> Result<Self> {
        let report = job.simulation().search_report().clone();
        let shared = Shared::new(Running { job, series });
        shared.note(&report)?;
        Ok(Self(shared))
    }
}

#[pymethods]
impl Job {
    #[new]
    fn new(
        py: Python,
        path: Option<PathBuf>,
        keys: Vec<String>,
        bodies: Option<Columns>,
        backend_name: &str,
    ) -> Result<Self> {
        let frame = bodies.as_ref().map(Columns::frame).transpose()?;
        let backend = backend(backend_name)?;
        run_or_leave(py, move || {
            let mut scene = scene(path.as_deref(), &keys)?;
            frame
                .into_iter()
                .try_for_each(|frame| scene.set_bodies(frame))?;
            Self::of(scene.start(backend)?, None)
        })
    }

    #[staticmethod]
    fn resume(
        py: Python,
        path: PathBuf,
        changes: Option<PathBuf>,
        keys: Vec<String>,
        backend_name: &str,
    ) -> Result<Self> {
        let backend = backend(backend_name)?;
        run_or_leave(py, move || {
            let checkpoint = Checkpoint::open(path)?;
            if changes.is_some() || !keys.is_empty() {
                let changes = scene(changes.as_deref(), &keys)?;
                return Self::of(
                    cellide::job::Job::branch(&checkpoint, &changes, backend)?,
                    None,
                );
            }
            Self::of(
                cellide::job::Job::resume(&checkpoint, backend)?,
                checkpoint.kept(SERIES)?,
            )
        })
    }

    fn checkpoint(&self, py: Python, path: PathBuf) -> Result<()> {
        self.0.run(py, |running, _| {
            let mut checkpoint = running.job.checkpoint()?;
            running
                .series
                .iter()
                .for_each(|series| checkpoint.keep(SERIES, series));
            Ok(checkpoint.save(path)?)
        })
    }

    fn stop_after(&self, steps: Option<u64>, time: Option<f64>) -> Result<()> {
        let job = &mut self.0.lock()?.job;
        match (steps, time) {
            (Some(steps), _) => job.stop_after_steps(steps),
            (_, Some(time)) => job.stop_after_time(time),
            _ => job.stop_after_stages(),
        }
        Ok(())
    }

    /// Runs to the end. With `sample_every`, returns samples from the end of the warm-up, after
    /// every so many steps, and at the end.
    fn run(&self, py: Python, sample_every: Option<u64>) -> Result<Vec<Sample>> {
        self.0.run(py, |Running { job, series }, interrupt| {
            let mut samples = Vec::new();
            let mut next_sample = 0;
            let watch = |job: &cellide::job::Job| -> Result<u64> {
                self.0.note(job.simulation().search_report())?;
                if interrupt.is_set() {
                    return Ok(0);
                }
                let Some(every) = sample_every.filter(|_| !job.is_warming_up()) else {
                    return Ok(u64::MAX);
                };
                let step = job.simulation().totals().steps;
                if step >= next_sample || job.is_finished() {
                    samples.push(sample(job, series)?);
                    next_sample = step.saturating_add(every);
                }
                Ok(next_sample - step)
            };
            interruptible(&interrupt.overdue, || job.run(watch))?;
            Ok(samples)
        })
    }

    fn status(&self) -> Result<Status> {
        let job = &self.0.lock()?.job;
        let simulation = job.simulation();
        Ok(Status {
            solver: simulation.solver().to_string(),
            backend: simulation.search_report().backend.to_string(),
            time: simulation.time(),
            dt: simulation.dt(),
            steps: simulation.totals().steps,
            collisions: simulation.totals().collisions,
            stage: job.stage().map(str::to_owned),
            is_finished: job.is_finished(),
        })
    }

    fn state<'py>(&self, py: Python<'py>) -> Result<Bound<'py, PyDict>> {
        let frame = self.0.run(py, |Running { job, .. }, _| {
            let simulation = job.simulation();
            let mut frame = job.labels().frame(&simulation.state()?);
            frame.step = Some(simulation.totals().steps);
            frame.time = Some(simulation.time());
            Ok(frame)
        })?;
        columns_of(py, frame)
    }

    fn state_hash(&self, py: Python) -> Result<u64> {
        self.0.run(py, |running, _| {
            Ok(running.job.simulation().state()?.hash())
        })
    }

    fn max_overlap(&self, py: Python) -> Result<f64> {
        self.0.run(py, |running, _| {
            Ok(running.job.simulation().state()?.max_overlap()?)
        })
    }

    fn sample(&self, py: Python) -> Result<Sample> {
        self.0
            .run(py, |Running { job, series }, _| sample(job, series))
    }

    /// Rows of a bin's centre and its value.
    fn distribution<'py>(
        &self,
        py: Python<'py>,
        kind: &str,
        bins: usize,
        range: Option<f64>,
    ) -> Result<Bound<'py, PyAny>> {
        type Make = fn(&cellide::State, usize, Option<f64>) -> cellide::Result<Distribution>;
        let makers: [(&str, Make); 3] = [
            ("rdf", Distribution::radial),
            ("speeds", |_, bins, _| Distribution::speeds(bins)),
            ("heights", |state, bins, _| {
                Distribution::heights(state, bins, None)
            }),
        ];
        let make = choose("kind", kind, &makers)?;
        let rows = self.0.run(py, |running, _| {
            let state = running.job.simulation().state()?;
            let mut distribution = make(&state, bins, range)?;
            distribution.add(&state)?;
            Ok(distribution
                .bins()
                .iter()
                .map(|bin| [bin.centre(), bin.value])
                .collect())
        })?;
        Ok(flat::<f64, [f64; 2]>(py, rows))
    }

    /// Two flat tables with a row for each contact. The first holds the grain, the other grain and
    /// the wall, of which one is −1. The second holds the point, the normal, the force and the
    /// overlap.
    fn contact_forces<'py>(
        &self,
        py: Python<'py>,
    ) -> Result<(Bound<'py, PyAny>, Bound<'py, PyAny>)> {
        let (sides, values): (Vec<[i32; 3]>, Vec<[f64; 10]>) = self.0.run(py, |running, _| {
            let row = |contact: cellide::ContactForce| {
                let [other, wall] = match contact.partner {
                    Partner::Body(other) => [other.cast_signed(), -1],
                    Partner::Wall(wall) => [-1, wall.cast_signed()],
                    _ => [-1; 2],
                };
                let vectors = [contact.point, contact.normal, contact.force];
                let values = std::array::from_fn(|at| {
                    vectors
                        .as_flattened()
                        .get(at)
                        .copied()
                        .unwrap_or(contact.overlap)
                });
                ([contact.body.cast_signed(), other, wall], values)
            };
            Ok(running
                .job
                .simulation()
                .forces()?
                .contacts()
                .map(row)
                .unzip())
        })?;
        Ok((flat::<i32, _>(py, sides), flat::<f64, _>(py, values)))
    }

    fn update(
        &self,
        py: Python,
        positions: Option<PyReadonlyArray2<f64>>,
        velocities: Option<PyReadonlyArray2<f64>>,
    ) -> Result<()> {
        let [positions, velocities] =
            [&positions, &velocities].map(|given| given.as_ref().map(|table| table.as_array()));
        self.0.run(py, |running, _| {
            let mut bodies = running.job.simulation().state()?.into_particles();
            for (name, table) in [("positions", positions), ("velocities", velocities)] {
                if let Some(rows) = table
                    .map(|table| table.nrows())
                    .filter(|&rows| rows != bodies.len())
                {
                    return refuse(format!(
                        "{name} has {rows} rows, and there are {} bodies",
                        bodies.len()
                    ));
                }
            }
            for (row, body) in bodies.iter_mut().enumerate() {
                body.position = positions.map_or(body.position, |table| vector(&table, row));
                body.velocity = velocities.map_or(body.velocity, |table| vector(&table, row));
            }
            Ok(running.job.simulation_mut().set_particles(bodies)?)
        })
    }

    fn set_gravity(&self, py: Python, gravity: [f64; 3]) -> Result<()> {
        self.0.run(py, |running, _| {
            Ok(running.job.simulation_mut().set_gravity(gravity)?)
        })
    }

    /// `vectors` has those that were given, by their keys in a scene file.
    fn set_wall_motion(
        &self,
        py: Python,
        number: usize,
        vectors: HashMap<String, [f64; 3]>,
        frequency: f64,
        max_speed: f64,
    ) -> Result<()> {
        let or_zero = |key: &str| vectors.get(key).copied().unwrap_or_default();
        let motion = |wall: Wall| {
            let pivot = vectors.get("pivot").copied().unwrap_or(wall.pivot());
            let moving = wall
                .with_velocity(or_zero("velocity"))
                .with_rotation(pivot, or_zero("spin"))
                .with_vibration(or_zero("amplitude"), frequency)
                .with_surface_velocity(or_zero("surface_velocity"));
            match vectors.get("force") {
                Some(&force) => moving.with_servo(force, max_speed),
                None => moving,
            }
        };
        self.0.run(py, |running, _| {
            Ok(running
                .job
                .simulation_mut()
                .set_wall_motion(number, motion)?)
        })
    }

    fn dim(&self) -> Result<usize> {
        Ok(self.0.lock()?.job.simulation().domain().dim())
    }

    fn draw<'py>(&self, py: Python<'py>, options: Options) -> Result<Bound<'py, PyAny>> {
        Ok(flat::<u8, _>(
            py,
            self.0
                .run(py, |running, _| options.draw((&running.job).into()))?,
        ))
    }
}
