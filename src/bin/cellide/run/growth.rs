//! The options that grow the bodies before a run.

use cellide::Simulation;

use crate::{Result, console};

#[derive(clap::Args)]
pub struct GrowthOptions {
    /// First grow all radii in proportion, until this packing or a jam
    #[arg(long, value_name = "PACKING")]
    grow_to: Option<f64>,
    /// The growth of the mean diameter, over the thermal speed
    #[arg(
        long,
        value_name = "RATE",
        default_value_t = 0.01,
        requires = "grow_to"
    )]
    growth_rate: f64,
}

impl GrowthOptions {
    pub fn apply(&self, simulation: &mut Simulation) -> Result {
        let Some(wanted) = self.grow_to else {
            return Ok(());
        };
        let spinner = console::progress("growing", None);
        let reached = simulation.grow(wanted, self.growth_rate)?;
        drop(spinner);
        if reached < wanted {
            console::note(format_args!(
                "note: the bodies jammed at packing {reached:.5}, short of {wanted}; jammed bodies \
                 collide almost without pause, so use --steps 0 to only write them"
            ));
        }
        Ok(())
    }
}
