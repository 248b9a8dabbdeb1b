//! Ending long calls early, at the request of another thread.
//!
//! The flag belongs to the thread that makes the call, so that it need not be passed through every
//! signature. A parallel loop must therefore take it with [`flag`] before it starts: its tasks run
//! on other threads, which may be in the middle of other calls.

use std::cell::RefCell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::{Error, Result};

thread_local! {
    static FLAG: RefCell<Option<Arc<AtomicBool>>> = const { RefCell::new(None) };
}

/// Runs `work`. Once another thread or a signal handler sets `flag`, the long calls that `work`
/// makes on this thread fail with [`Error::Interrupted`].
///
/// Those are the calls that grow bodies or move them apart, sample a distance field, measure a
/// state, list an index's pairs, or read or write a file. A file that was being replaced stays as
/// it was. A step of the event or the impulse solver ends early, with the bodies and the clock at
/// the moment that was reached. A [`PairFinder`](crate::PairFinder) has [a flag of its
/// own](crate::PairFinder::set_interrupt).
///
/// ```
/// use std::sync::{Arc, atomic::AtomicBool};
///
/// use cellide::{Error, Simulation, Solver, interruptible, scene::Gas};
///
/// let (particles, domain) = Gas::new(100).generate()?;
/// let builder = Simulation::builder(particles).domain(domain);
/// let mut simulation = builder.solver(Solver::Event).build()?;
/// let flag = Arc::new(AtomicBool::new(true));
/// let grown = interruptible(&flag, || simulation.grow(0.6, 1e-9));
/// assert!(matches!(grown, Err(Error::Interrupted)));
/// # Ok::<(), Error>(())
/// ```
pub fn interruptible<T>(flag: &Arc<AtomicBool>, work: impl FnOnce() -> T) -> T {
    /// Puts the enclosing call's flag back, even after a panic.
    struct Restore(Option<Arc<AtomicBool>>);
    impl Drop for Restore {
        fn drop(&mut self) {
            FLAG.set(self.0.take());
        }
    }
    let _restore = Restore(FLAG.replace(Some(flag.clone())));
    work()
}

/// The flag of the innermost [`interruptible`] on this thread.
pub(crate) fn flag() -> Option<Arc<AtomicBool>> {
    FLAG.with_borrow(Clone::clone)
}

/// Fails if this thread's flag is set.
pub(crate) fn check() -> Result<()> {
    FLAG.with_borrow(|flag| check_flag(flag.as_deref()))
}

pub(crate) fn check_flag(flag: Option<&AtomicBool>) -> Result<()> {
    match flag {
        Some(flag) if flag.load(Relaxed) => Err(Error::Interrupted),
        _ => Ok(()),
    }
}
