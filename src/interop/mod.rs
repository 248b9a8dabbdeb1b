//! Pair finding on the caller's own device and buffers, drawing on the caller's window, and work across
//! the caller's MPI processes.
//!
//! This is the only place where cellide's API names another library's types. Each module is tied
//! to one major version of that library, so a later one can be added beside it.

#[cfg(feature = "mpi")]
pub mod mpi08;
pub mod wgpu31;
