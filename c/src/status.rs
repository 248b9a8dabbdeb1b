//! Turns errors and panics into a status, and a message for the calling thread.

use std::cell::RefCell;
use std::ffi::{CString, c_char};
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cellide::Error;

use crate::warnings;

/// How a call ended. Later releases may add values, so treat all but the first as failures.
#[derive(Clone, Copy, Debug, PartialEq)]
#[repr(i32)]
pub enum Status {
    /// The call did its work.
    Ok = 0,
    /// A pointer, a stride, a size or a setting is not valid.
    InvalidArgument = 1,
    /// A body is not finite, has a negative radius, is inverted, or is past a limit.
    InvalidBody = 2,
    /// The body was removed, or belongs to another broad phase.
    StaleHandle = 3,
    /// There are more pairs than `max_pairs`.
    TooManyPairs = 4,
    /// The work needs more memory than the process can get.
    OutOfMemory = 5,
    /// A file is malformed, or cannot be read or written.
    File = 6,
    /// There is no GPU adapter, or it failed.
    Gpu = 7,
    /// A simulation became unstable.
    Unstable = 8,
    /// The progress callback stopped the run.
    Interrupted = 9,
    /// Another call is using the handle, on another thread or around this callback.
    Busy = 10,
    /// cellide has a bug. Destroy the handle that the call was given.
    Internal = 11,
}

pub(crate) struct Failure {
    status: Status,
    message: String,
}

pub(crate) type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    pub(crate) fn new(status: Status, message: impl Into<String>) -> Self {
        let message = message.into();
        Self { status, message }
    }

    pub(crate) fn argument(name: impl Display, reason: impl Display) -> Self {
        Self::new(Status::InvalidArgument, format!("{name}: {reason}"))
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let status = match error {
            Error::Setting { name: "handle", .. } => Status::StaleHandle,
            Error::Setting { .. } => Status::InvalidArgument,
            Error::Body { .. } => Status::InvalidBody,
            Error::TooManyPairs { .. } => Status::TooManyPairs,
            Error::OutOfMemory { .. } => Status::OutOfMemory,
            Error::Io { ref cause, .. } if cause.kind() == std::io::ErrorKind::OutOfMemory => {
                Status::OutOfMemory
            }
            Error::File { .. } | Error::Io { .. } => Status::File,
            Error::NoAdapter { .. } | Error::CannotDraw { .. } | Error::Gpu { .. } => Status::Gpu,
            Error::BlowUp { .. } => Status::Unstable,
            Error::Interrupted => Status::Interrupted,
            _ => Status::Internal,
        };
        Self::new(status, error.to_string())
    }
}

thread_local! {
    static LAST_ERROR: RefCell<CString> = RefCell::default();
}

/// The message of this thread's last failed call, in UTF-8, or "" if none has failed. It is valid
/// until another call fails on this thread, or the thread ends.
#[unsafe(no_mangle)]
pub extern "C" fn cellide_last_error() -> *const c_char {
    // C++ runs its static destructors after the thread's storage is gone, and they may call us.
    let message = LAST_ERROR.try_with(|message| message.borrow().as_ptr());
    message.unwrap_or(c"the message was lost, because the thread is ending".as_ptr())
}

/// Runs the body of an exported function, and keeps any panic on this side of the boundary.
pub(crate) fn call(body: impl FnOnce() -> Result<()>) -> Status {
    // A handle that a panic leaves half changed is poisoned by its lock, so nothing sees it again.
    let outcome = catch_unwind(AssertUnwindSafe(|| {
        warnings::install();
        body()
    }));
    let failure = match outcome {
        Ok(Ok(())) => return Status::Ok,
        Ok(Err(failure)) => failure,
        Err(panic) => {
            let text = (panic.downcast_ref::<String>().map(String::as_str))
                .or(panic.downcast_ref::<&str>().copied())
                .unwrap_or("a panic with no message");
            Failure::new(Status::Internal, format!("a bug in cellide: {text}"))
        }
    };
    let _ = LAST_ERROR.try_with(|message| message.replace(c_string(&failure.message)));
    failure.status
}

/// A message may quote a file, and a zero byte from there would cut it short.
pub(crate) fn c_string(text: &str) -> CString {
    CString::new(text.replace('\0', "\\0")).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use std::ffi::CStr;

    use super::*;
    use crate::guarded::Guarded;

    fn last_error() -> String {
        let message = unsafe { CStr::from_ptr(cellide_last_error()) };
        message.to_str().unwrap().to_owned()
    }

    #[test]
    fn a_panic_is_a_status_and_poisons_its_handle() {
        let handle = Guarded::new(7);
        let status = call(|| {
            let value = handle.write()?;
            panic!("{value} is\0odd")
        });
        assert_eq!(status, Status::Internal);
        assert_eq!(last_error(), "a bug in cellide: 7 is\\0odd");

        assert_eq!(call(|| handle.read().map(drop)), Status::Internal);
        assert!(last_error().contains("destroy it"));
        assert_eq!(call(|| handle.check_idle()), Status::Ok);
    }
}
