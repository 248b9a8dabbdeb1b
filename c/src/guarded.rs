//! The lock inside each handle. It never waits: it only turns a clash of calls into a status.

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard, TryLockError};

use crate::pointers::borrow;
use crate::status::{Failure, Result, Status};

pub(crate) struct Guarded<T>(RwLock<T>);

// The manual lets handles move between threads, and the bounds make the compiler check that.
impl<T: Send> Guarded<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(RwLock::new(value))
    }

    pub(crate) fn read(&self) -> Result<RwLockReadGuard<'_, T>>
    where
        T: Sync,
    {
        self.0.try_read().map_err(refusal)
    }

    pub(crate) fn write(&self) -> Result<RwLockWriteGuard<'_, T>> {
        self.0.try_write().map_err(refusal)
    }

    /// Passes a poisoned handle, since that must still be destroyed.
    pub(crate) fn check_idle(&self) -> Result<()> {
        match self.0.try_write() {
            Err(error @ TryLockError::WouldBlock) => Err(refusal(error)),
            _ => Ok(()),
        }
    }
}

fn refusal<Guard>(error: TryLockError<Guard>) -> Failure {
    match error {
        TryLockError::WouldBlock => Failure::new(
            Status::Busy,
            "the handle is in use, by another thread or by the call that runs this callback",
        ),
        TryLockError::Poisoned(_) => Failure::new(
            Status::Internal,
            "an earlier call on this handle met a bug in cellide; destroy it, and create another",
        ),
    }
}

/// Frees a boxed handle, unless it is null or a call is using it.
pub(crate) unsafe fn destroy<Handle, T: Send>(
    handle: *mut Handle,
    name: &str,
    lock: impl FnOnce(&Handle) -> &Guarded<T>,
) -> Result<()> {
    if !handle.is_null() {
        lock(unsafe { borrow(handle, name) }?).check_idle()?;
        drop(unsafe { Box::from_raw(handle) });
    }
    Ok(())
}
