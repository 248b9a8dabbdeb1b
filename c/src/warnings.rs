//! Passes the library's warnings to the caller's function, or else to the standard error stream.

use std::ffi::{c_char, c_void};
use std::io::Write;
use std::sync::{Mutex, Once, PoisonError};

use log::{Level, LevelFilter, Log, Metadata, Record};

use crate::status::c_string;

/// Receives a warning, which is valid until it returns. It may be called on any thread, and on several
/// at once.
pub type WarningCallback =
    Option<unsafe extern "C" fn(context: *mut c_void, message: *const c_char)>;

#[derive(Clone, Copy)]
struct Receiver {
    callback: WarningCallback,
    context: *mut c_void,
}

// SAFETY: the context is only handed back to a callback that is documented to run on any thread.
unsafe impl Send for Receiver {}

static RECEIVER: Mutex<Receiver> = Mutex::new(Receiver {
    callback: None,
    context: std::ptr::null_mut(),
});

/// Sends the whole process's warnings, such as a scene key that has no effect, to `callback`. With NULL
/// they go to stderr, as they do at first. A call that is already running may still use the old callback.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cellide_set_warning_callback(
    callback: WarningCallback,
    context: *mut c_void,
) {
    *RECEIVER.lock().unwrap_or_else(PoisonError::into_inner) = Receiver { callback, context };
}

pub(crate) fn install() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        if log::set_logger(&Logger).is_ok() {
            log::set_max_level(LevelFilter::Warn);
        }
    });
}

struct Logger;

impl Log for Logger {
    /// wgpu warns of drivers that it then passes over, which is nothing that a user can act on.
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() <= Level::Warn && metadata.target().starts_with("cellide")
    }

    fn log(&self, record: &Record) {
        if !self.enabled(record.metadata()) {
            return;
        }
        let message = record.args().to_string();
        // The lock is released first, so that the callback may call cellide.
        let receiver = *RECEIVER.lock().unwrap_or_else(PoisonError::into_inner);
        match receiver.callback {
            // SAFETY: the caller of `cellide_set_warning_callback` vouched for both.
            Some(callback) => unsafe { callback(receiver.context, c_string(&message).as_ptr()) },
            None => drop(writeln!(std::io::stderr(), "cellide: warning: {message}")),
        }
    }

    fn flush(&self) {}
}
