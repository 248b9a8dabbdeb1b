//! What every solver is given, and what it must do.

use glam::DVec3;
use rayon::prelude::*;

use super::ledger::Ledger;
use super::periodic::Lattice;
use super::{Particle, Response};
use crate::contact::Walls;
use crate::{Domain, Error, Report, Result};

/// How a simulation moves its bodies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Solver {
    /// Hard spheres in fixed steps, with every impact of a step taken at its own time.
    #[default]
    Impulse,
    /// Hard spheres from one impact to the next, on one thread. A step only says when to stop.
    Event,
}

impl std::fmt::Display for Solver {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Impulse => "impulse",
            Self::Event => "event",
        })
    }
}

/// The world that the bodies move in, already validated.
#[derive(Clone, Debug)]
pub(super) struct Physics {
    pub domain: Domain,
    pub lattice: Lattice,
    pub gravity: DVec3,
    /// Between two bodies. Each wall has its own.
    pub restitution: f64,
    pub walls: Walls,
    pub response: Response,
    /// The most impacts that one body takes in a step.
    pub max_rounds: u32,
}

impl Physics {
    /// Names the first body that starts behind a plane or inside an obstacle.
    pub fn check_inside(&self, particles: &[Particle]) -> Result<()> {
        let fault = |(index, body): (usize, &Particle)| {
            Some(Error::body(
                index,
                self.walls.fault_at(body.position.into())?,
            ))
        };
        let each = particles.par_iter().enumerate();
        each.find_map_first(fault).map_or(Ok(()), Err)
    }
}

/// A solver's side of a [`Simulation`](super::Simulation). It holds the bodies in any form and
/// order that it likes.
pub(super) trait Engine: Send {
    /// Replaces the bodies with admitted ones. After an error the old ones are still in place.
    fn load(
        &mut self,
        particles: &[Particle],
        physics: &Physics,
        ledger: &mut Ledger,
    ) -> Result<()>;

    /// Moves the bodies and the ledger's clock on by `dt`, or after an error by a part of it.
    fn step(&mut self, dt: f64, physics: &Physics, ledger: &mut Ledger) -> Result<()>;

    /// Gives the bodies new velocities, in the user's order, between steps. Positions and image
    /// counts stay, and whatever was predicted from the old velocities is void.
    fn set_velocities(&mut self, velocities: &[DVec3], physics: &Physics) -> Result<()>;

    /// The wrapped bodies and their image counts, in the user's order. Kinds are left at 0.
    fn read(&self) -> Result<(Vec<Particle>, Vec<[i32; 3]>)>;

    /// Frees what only a further step would need. None is taken after it.
    fn retire(&mut self) {}

    /// How the last pair search ran.
    fn search_report(&self) -> &Report;
}
