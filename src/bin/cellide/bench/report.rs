//! What the results of every kind of benchmark print.

use std::fmt;

use cellide::Report;

use crate::timing::Stage;

/// Whether the work ran on an adapter that only emulates a GPU.
pub fn is_software(report: &Report) -> bool {
    report.adapter.as_ref().is_some_and(|name| {
        (cellide::adapters().iter()).any(|adapter| adapter.is_software && adapter.name == *name)
    })
}

/// Prints the adapter, if one was used, and then a line for each stage and for the total.
pub fn write_stages(
    out: &mut fmt::Formatter,
    adapter: Option<&str>,
    is_software: bool,
    stages: &[Stage],
    total: f64,
) -> fmt::Result {
    match adapter {
        Some(name) if is_software => writeln!(
            out,
            "  {name}, a software adapter: these are not a GPU's times"
        )?,
        Some(name) => writeln!(out, "  {name}")?,
        None => {}
    }
    let stages = stages.iter().map(|stage| (stage.name, stage.seconds));
    (stages.chain([("total", total)]))
        .try_for_each(|(name, seconds)| writeln!(out, "  {name:<20} {:>10.3} ms", 1e3 * seconds))
}
