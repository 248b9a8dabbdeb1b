//! What a test does on a machine with no GPU adapter.

use std::io::Write;

/// Unwraps something that needs an adapter. If there is none, this says so and returns `None`, for
/// the test to pass. With `CELLIDE_REQUIRE_GPU` set, that is a failure instead.
pub fn or_skip<T>(opened: cellide::Result<T>) -> Option<T> {
    let is_required = std::env::var_os("CELLIDE_REQUIRE_GPU").is_some();
    match opened {
        Err(error @ cellide::Error::NoAdapter { .. }) if !is_required => {
            // The test harness would capture `eprintln!`.
            writeln!(std::io::stderr(), "The GPU was NOT tested: {error}").unwrap();
            None
        }
        opened => Some(opened.unwrap()),
    }
}
