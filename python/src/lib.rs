//! The native half of the Python package. `cellide/*.py` checks and shapes the arguments, and
//! `cellide/_native.pyi` lists what is here.
//!
//! `finder.rs`, `neighbours.rs`, `index/`, `files.rs`, `simulation.rs`, `run.rs` and `render.rs` each
//! back one part of the package. `bodies.rs` and `frames.rs` convert arrays, `errors.rs` converts
//! errors, and `runtime.rs` deals with the GIL, signals and forks.

mod bodies;
mod errors;
mod files;
mod finder;
mod frames;
mod index;
mod neighbours;
mod render;
mod run;
mod runtime;
mod simulation;

use pyo3::prelude::*;

#[pymodule]
fn _native(module: &Bound<PyModule>) -> PyResult<()> {
    let py = module.py();
    runtime::start();
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add("DEFAULT_MAX_PAIRS", cellide::DEFAULT_MAX_PAIRS)?;
    module.add("MAX_BODIES", cellide::MAX_BODIES)?;
    module.add("BodyError", py.get_type::<errors::BodyError>())?;
    module.add(
        "TooManyPairsError",
        py.get_type::<errors::TooManyPairsError>(),
    )?;
    module.add_class::<finder::Finder>()?;
    module.add_class::<index::Index>()?;
    module.add_class::<neighbours::Lists>()?;
    module.add_class::<files::Reader>()?;
    module.add_class::<simulation::Job>()?;
    module.add_function(wrap_pyfunction!(bodies::check_bodies, module)?)?;
    module.add_function(wrap_pyfunction!(neighbours::count_distances, module)?)?;
    module.add_function(wrap_pyfunction!(files::write, module)?)?;
    module.add_function(wrap_pyfunction!(render::draw_frame, module)?)?;
    module.add_function(wrap_pyfunction!(run::run_job, module)?)?;
    module.add_function(wrap_pyfunction!(runtime::set_threads, module)?)
}
