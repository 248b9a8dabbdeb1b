//! What a test does on a machine with no GPU adapter.

use std::io::Write;

/// Unwraps something that needs an adapter. If there is none, this says so and returns `None`, for
/// the test to pass. With `CELLIDE_REQUIRE_GPU` set, that is a failure instead.
pub fn or_skip<T>(opened: cellide::Result<T>) -> Option<T> {
    let is_required = std::env::var_os("CELLIDE_REQUIRE_GPU").is_some();
    match opened {
        Err(error @ cellide::Error::NoAdapter { .. }) if !is_required => {
            // The test harness would capture `eprintln!`.
            let note = format!("The GPU was NOT tested: {error}\n");
            std::io::stderr().write_all(note.as_bytes()).unwrap();
            None
        }
        opened => Some(opened.unwrap()),
    }
}
