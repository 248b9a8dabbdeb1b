//! The figures that the viewer shows, averaged over a short while.

use std::time::Instant;

use super::overlay::{brief, rounded};
use super::reel::Reel;
use super::renderer::Drawn;
use crate::Stage;

/// The seconds between two readings while running. Each counts the pairs afresh.
const PERIOD: f64 = 0.5;

pub struct Readout {
    since: Instant,
    pictures: u32,
    /// The steps and the stages' times at the last reading.
    steps: u64,
    stages: Vec<Stage>,
    rate: Option<f64>,
    timings: Vec<String>,
    drawn: Drawn,
}

pub fn row((name, value): &(&str, String)) -> String {
    format!("{name:<10}{value}")
}

impl Readout {
    pub fn new() -> Self {
        Self {
            since: Instant::now(),
            pictures: 0,
            steps: 0,
            stages: Vec::new(),
            rate: None,
            timings: Vec::new(),
            drawn: Drawn::default(),
        }
    }

    /// Counts a picture, and says whether a reading is due.
    pub fn tick(&mut self) -> bool {
        self.pictures += 1;
        self.since.elapsed().as_secs_f64() >= PERIOD
    }

    pub fn read(&mut self, reel: &Reel, drawn: Drawn, is_running: bool) {
        let seconds = self.since.elapsed().as_secs_f64();
        if !is_running {
            self.rate = None;
        } else if self.pictures > 1 || self.rate.is_some() && seconds >= PERIOD {
            self.rate = Some(f64::from(self.pictures) / seconds);
        }
        (self.since, self.pictures, self.drawn) = (Instant::now(), 0, drawn);
        let Some(simulation) = reel.subject().simulation() else {
            return;
        };
        let steps = simulation.totals().steps;
        if steps > self.steps {
            let line = |stage: &Stage| {
                let earlier = self.stages.iter().find(|old| old.name == stage.name);
                let spent = stage.seconds - earlier.map_or(0.0, |old| old.seconds);
                let each = 1e3 * spent / (steps - self.steps) as f64;
                format!("  {:<15}{each:>9.3}", stage.name)
            };
            self.timings = simulation.stages().iter().map(line).collect();
        }
        (self.steps, self.stages) = (steps, simulation.stages().to_vec());
    }

    pub fn lines(&self, reel: &Reel) -> Vec<String> {
        let Drawn {
            bodies,
            pairs,
            is_resident,
        } = self.drawn;
        let mut rows = vec![("bodies", bodies.to_string())];
        rows.extend(pairs.map(|pairs| ("pairs", pairs.to_string())));
        match reel {
            Reel::File { frame, number, .. } => {
                rows.push(("frame", number.to_string()));
                rows.extend(frame.step.map(|step| ("step", step.to_string())));
                rows.extend(frame.time.map(|time| ("time", rounded(time, 5))));
            }
            Reel::Job { job, .. } => {
                let simulation = job.simulation();
                let (solver, backend) = (simulation.solver(), simulation.search_report().backend);
                let resident = if is_resident { ", drawn in place" } else { "" };
                let has_gravity = simulation.gravity() != [0.0; 3];
                rows.extend([
                    ("solver", solver.to_string()),
                    ("back end", format!("{backend}{resident}")),
                    ("gravity", if has_gravity { "on" } else { "off" }.to_owned()),
                    ("step", simulation.totals().steps.to_string()),
                    ("time", rounded(simulation.time(), 5)),
                ]);
                rows.extend(job.stage().map(|stage| ("stage", stage.to_owned())));
            }
        }
        rows.extend(self.rate.map(|rate| ("frames/s", brief(rate))));
        let mut lines: Vec<_> = rows.iter().map(row).collect();
        if !self.timings.is_empty() {
            lines.push("ms per step".to_owned());
            lines.extend_from_slice(&self.timings);
        }
        lines
    }
}
