//! Timing the stages of a search or a step.

use web_time::Instant;

/// The time that one stage of the work took.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Stage {
    /// The stage's name, for people to read. Names may change between releases.
    pub name: &'static str,
    /// Its duration.
    pub seconds: f64,
}

/// Splits elapsed time into stages. A name that recurs accumulates.
#[derive(Debug)]
pub(crate) struct Stopwatch {
    last: Instant,
    pub stages: Vec<Stage>,
    /// The part of the stages in which the host only waited for a GPU.
    pub device_seconds: f64,
}

impl Stopwatch {
    pub fn start() -> Self {
        Self {
            last: Instant::now(),
            stages: Vec::new(),
            device_seconds: 0.0,
        }
    }

    /// Charges the time since the last lap to nothing.
    pub fn resume(&mut self) {
        self.last = Instant::now();
    }

    /// Charges the time since the last lap to `name`.
    pub fn lap(&mut self, name: &'static str) {
        let started = std::mem::replace(&mut self.last, Instant::now());
        self.add(name, (self.last - started).as_secs_f64());
    }

    pub fn add(&mut self, name: &'static str, seconds: f64) {
        match self.stages.iter_mut().find(|stage| stage.name == name) {
            Some(stage) => stage.seconds += seconds,
            None => self.stages.push(Stage { name, seconds }),
        }
    }
}
