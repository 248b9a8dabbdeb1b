//! `--verify`: checks a finished run against the other back end.

use cellide::job::Job;
use cellide::{Backend, Simulation, Solver};

use crate::Result;

/// A few contact times: long enough for a wrong force to show, and too short for chaos to.
const SOFT_STEPS: u64 = 100;

/// How far apart the back ends may put a soft grain after those steps, in diameters.
const SOFT_TOLERANCE: f64 = 1e-3;

/// Compares the `finished` simulation with what the `other` back end does. `restart` gives the job
/// as it was at the start. For soft grains, returns how far apart the back ends put one.
pub fn check(
    finished: &Simulation,
    other: Backend,
    restart: impl Fn(Backend) -> Result<Job>,
) -> Result<Option<f64>> {
    if finished.solver() != Solver::Soft {
        return check_hash(finished, other, restart(other)?).map(|()| None);
    }
    // The back ends round soft forces differently, so only short stretches can be compared.
    let end = finished.checkpoint()?;
    let from_start = largest_distance("start", |backend| Ok(restart(backend)?.into_parts().0))?;
    let from_end = largest_distance("end", |backend| Ok(end.resume(backend)?))?;
    Ok(Some(from_start.max(from_end)))
}

/// Repeats a whole run of hard bodies, which must end in the same bits.
fn check_hash(finished: &Simulation, other: Backend, mut repeat: Job) -> Result {
    while !repeat.is_finished() {
        repeat.advance(u64::MAX)?;
    }
    let used = finished.search_report().backend;
    let ours = finished.state()?.hash();
    let theirs = repeat.simulation().state()?.hash();
    if ours != theirs {
        return Err(format!(
            "--verify failed: the state's hash is {ours:016x} on the {used} back end and \
             {theirs:016x} on the {other}; please report this, with the output of `cellide info`"
        )
        .into());
    }
    Ok(())
}

/// Takes a few steps on both back ends, with no grains coming or going. Returns the largest
/// distance between a grain's two positions, in diameters.
fn largest_distance(moment: &str, build: impl Fn(Backend) -> Result<Simulation>) -> Result<f64> {
    let step_on = |backend| -> Result<Simulation> {
        let mut simulation = build(backend)?;
        simulation.set_inlets(&[])?;
        simulation.set_outlets(&[])?;
        simulation.advance_steps(SOFT_STEPS)?;
        Ok(simulation)
    };
    let explain = |error| format!("--verify could not step on from the run's {moment}: {error}");
    let cpu = step_on(Backend::Cpu).map_err(explain)?;
    let gpu = step_on(Backend::Gpu).map_err(explain)?;
    let cpu_state = cpu.state()?;
    let gpu_state = gpu.state()?;

    let mut largest: f64 = 0.0;
    let grains = cpu_state.particles().iter().zip(gpu_state.particles());
    for (index, (on_cpu, on_gpu)) in grains.enumerate() {
        let [x, y, z] = cpu.domain().separation(on_cpu.position, on_gpu.position);
        let distance = x.hypot(y).hypot(z) / (2.0 * on_cpu.radius);
        if distance.is_nan() || distance > SOFT_TOLERANCE {
            return Err(format!(
                "--verify failed: {SOFT_STEPS} steps after the run's {moment}, the back ends put \
                 body {index} {distance:.1e} diameters apart, and the limit is {SOFT_TOLERANCE}; \
                 please report this, with the output of `cellide info`"
            )
            .into());
        }
        largest = largest.max(distance);
    }
    Ok(largest)
}
