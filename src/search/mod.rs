//! What every back end is asked, and what they share in answering.

mod brute;
mod cut;
mod sink;
mod tiles;
mod validate;

use std::time::Instant;

use crate::geometry::{Bodies, Domain};
use crate::query::touches;

pub(crate) use brute::brute_force;
pub(crate) use sink::Sink;
pub(crate) use tiles::Tile;
pub(crate) use validate::{MAX_PERIODS_AWAY, body_fault, is_valid_body, validate_cell_size};

/// The most bodies in one set.
pub const MAX_BODIES: usize = 500_000_000;

/// The most pairs that a search returns unless told otherwise. They take 2 GB.
pub const DEFAULT_MAX_PAIRS: usize = 250_000_000;

/// Added to every reach, because gaps below it may square to zero and so count as touching.
pub(crate) const REACH_PAD: f64 = 1e-150;

/// Everything that shapes a search, apart from the bodies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Settings {
    pub domain: Domain,
    pub margin: f64,
    pub max_pairs: usize,
    /// The user's wish for the cells. It never changes the answer.
    pub cell_size: Option<[f64; 3]>,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            domain: Domain::OPEN,
            margin: 0.0,
            max_pairs: DEFAULT_MAX_PAIRS,
            cell_size: None,
        }
    }
}

/// One search: within `bodies`, or between them and `against`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Search<'a> {
    pub bodies: Bodies<'a>,
    pub against: Option<Bodies<'a>>,
    pub settings: &'a Settings,
}

impl<'a> Search<'a> {
    /// The set that a pair's `j` indexes.
    pub fn second(&self) -> Bodies<'a> {
        self.against.unwrap_or(self.bodies)
    }

    /// The exact answer for one pair, filters included.
    #[inline]
    pub fn is_pair(&self, i: u32, j: u32) -> bool {
        let (first, second, i, j) = (self.bodies, self.second(), i as usize, j as usize);
        let Settings { domain, margin, .. } = self.settings;
        first.filter(i).allows(second.filter(j))
            && touches(&first.get(i), &second.get(j), domain, *margin)
    }
}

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
