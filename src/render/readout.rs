//! The figures that the viewer shows, averaged over a short while.

use web_time::Instant;

use super::overlay::{brief, rounded};
use super::playback::Playback;
use super::renderer::Drawn;
use crate::Stage;

/// The seconds between two readings while running. Each counts the pairs afresh.
const PERIOD: f64 = 0.5;

pub struct Readout {
    last_reading: Instant,
    /// The pictures drawn since the last reading.
    pictures: u32,
    /// The simulation's steps and its stages' times at the last reading.
    steps: u64,
    stages: Vec<Stage>,
    pictures_per_second: Option<f64>,
    /// A line for each stage, with its milliseconds per step.
    timings: Vec<String>,
    drawn: Drawn,
}

/// Formats a name and a value as one line of the figures.
pub fn row((name, value): &(&str, String)) -> String {
    format!("{name:<10}{value}")
}

impl Readout {
    pub fn new() -> Self {
        Self {
            last_reading: Instant::now(),
            pictures: 0,
            steps: 0,
            stages: Vec::new(),
            pictures_per_second: None,
            timings: Vec::new(),
            drawn: Drawn::default(),
        }
    }

    /// Counts a picture, and says whether a reading is due.
    pub fn tick(&mut self) -> bool {
        self.pictures += 1;
        self.last_reading.elapsed().as_secs_f64() >= PERIOD
    }

    /// Takes a reading: the averages since the last one.
    pub fn read(&mut self, playback: &dyn Playback, drawn: Drawn, is_running: bool) {
        let seconds = self.last_reading.elapsed().as_secs_f64();
        if !is_running {
            self.pictures_per_second = None;
        } else if self.pictures > 1 || self.pictures_per_second.is_some() && seconds >= PERIOD {
            self.pictures_per_second = Some(f64::from(self.pictures) / seconds);
        }
        self.last_reading = Instant::now();
        self.pictures = 0;
        self.drawn = drawn;
        let Some(simulation) = playback.subject().simulation() else {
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
        self.steps = steps;
        self.stages = simulation.stages().to_vec();
    }

    pub fn lines(&self, playback: &dyn Playback) -> Vec<String> {
        let Drawn {
            bodies,
            pairs,
            is_resident,
        } = self.drawn;
        let mut rows = vec![("bodies", bodies.to_string())];
        rows.extend(pairs.map(|pairs| ("pairs", pairs.to_string())));
        rows.extend(
            playback
                .frame_number()
                .map(|number| ("frame", number.to_string())),
        );
        if let Some(frame) = playback.subject().frame() {
            rows.extend(frame.step.map(|step| ("step", step.to_string())));
            rows.extend(frame.time.map(|time| ("time", rounded(time, 5))));
        }
        if let Some(simulation) = playback.subject().simulation() {
            let backend = simulation.search_report().backend;
            let resident = if is_resident { ", drawn in place" } else { "" };
            let has_gravity = simulation.gravity() != [0.0; 3];
            rows.extend([
                ("solver", simulation.solver().to_string()),
                ("back end", format!("{backend}{resident}")),
                ("gravity", if has_gravity { "on" } else { "off" }.to_owned()),
                ("step", simulation.totals().steps.to_string()),
                ("time", rounded(simulation.time(), 5)),
            ]);
            rows.extend(playback.stage().map(|stage| ("stage", stage.to_owned())));
        }
        rows.extend(
            self.pictures_per_second
                .map(|rate| ("frames/s", brief(rate))),
        );
        let mut lines: Vec<_> = rows.iter().map(row).collect();
        if !self.timings.is_empty() {
            lines.push("ms per step".to_owned());
            lines.extend_from_slice(&self.timings);
        }
        lines
    }
}
