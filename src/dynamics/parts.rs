//! What scene files need to know of a simulation's settings.

use super::solver::Physics;
use super::{Inlet, Outlet, Simulation, SimulationBuilder};
use crate::{Result, Wall};

impl SimulationBuilder {
    /// Checks the settings alone, and gives the added walls, the inlets and the outlets.
    pub(crate) fn parts(&self) -> Result<(Vec<Wall>, Vec<Inlet>, Vec<Outlet>)> {
        self.physics().map(|physics| parts_of(&physics))
    }
}

impl Simulation {
    pub(crate) fn parts(&self) -> (Vec<Wall>, Vec<Inlet>, Vec<Outlet>) {
        parts_of(&self.physics)
    }
}

fn parts_of(physics: &Physics) -> (Vec<Wall>, Vec<Inlet>, Vec<Outlet>) {
    let flow = &physics.granular;
    (
        physics.walls.added().to_vec(),
        flow.inlets.clone(),
        flow.outlets.clone(),
    )
}
