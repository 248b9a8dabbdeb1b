//! Starting under `mpirun` or `srun`: which ranks share the work.

use std::sync::Mutex;

use cellide::Ranks;

use crate::Result;

/// The variables in which launchers give the number of processes: Open MPI, MPICH and Slurm.
const COUNTS: [&str; 3] = ["OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"];

static RANKS: Mutex<Option<Ranks>> = Mutex::new(None);

/// This process alone, outside [`with_ranks`].
pub fn ranks() -> Ranks {
    RANKS
        .lock()
        .ok()
        .and_then(|ranks| ranks.clone())
        .unwrap_or_default()
}

/// Whether this is the process that prints.
pub fn is_root() -> bool {
    ranks().rank() == 0
}

/// Refuses an option, if it `is_given`, on many ranks.
pub fn refuse(option: &str, is_given: bool) -> Result {
    match is_given && ranks().count() > 1 {
        true => Err(format!("{option} works in one process only; start it without mpirun").into()),
        false => Ok(()),
    }
}

fn launched_count() -> usize {
    let count = |name| std::env::var(name).ok()?.parse().ok();
    COUNTS.into_iter().find_map(count).unwrap_or(1)
}

/// Runs `work` with MPI started, if a launcher started this process.
#[cfg(feature = "mpi")]
pub fn with_ranks<T>(work: impl FnOnce(Result) -> T) -> T {
    use cellide::interop::mpi08::{self, mpi};

    // Starting MPI with no launcher takes time, and on some clusters fails.
    if launched_count() == 1 && std::env::var_os("PMIX_RANK").is_none() {
        return work(Ok(()));
    }
    let Some((universe, _)) = mpi::initialize_with_threading(mpi::Threading::Serialized) else {
        return work(Err("MPI could not be started".into()));
    };
    // After a panic, finalizing would wait for the other ranks. Dying instead ends the job.
    let universe = std::mem::ManuallyDrop::new(universe);
    let set = |ranks| *RANKS.lock().expect("no thread panics with it") = ranks;
    let started = mpi08::ranks(&universe.world()).map(|ranks| set(Some(ranks)));
    let result = work(match started {
        Ok(()) if ranks().count() == 1 && launched_count() > 1 => {
            Err("the launcher is not of the MPI that cellide was built with, so its copies cannot cooperate".into())
        }
        started => started.map_err(Into::into),
    });
    set(None);
    drop(std::mem::ManuallyDrop::into_inner(universe));
    result
}

#[cfg(not(feature = "mpi"))]
pub fn with_ranks<T>(work: impl FnOnce(Result) -> T) -> T {
    let count = launched_count();
    if count > 1 {
        log::warn!(
            "this build has no MPI, so its {count} copies do not cooperate, and each does the whole \
             job; build it with --features mpi"
        );
    }
    work(Ok(()))
}
