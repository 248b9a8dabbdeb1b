//! cellide's C interface. cbindgen makes `include/cellide.h` from these files, so the comments on
//! public items are written for C programmers.
//!
//! # Safety
//! Every `unsafe` function here has the same contract. A pointer that is neither null nor misaligned
//! must point to what its type and its comment say, for the whole call. A handle must not have been
//! destroyed. A callback must not unwind.

mod bodies;
mod choices;
mod domain;
mod guarded;
mod lists;
mod pointers;
mod shape;
mod status;
mod strided;
mod warnings;

// The header has the functions in this order. The blank lines keep rustfmt from sorting it.
mod finder;
mod neighbours;

mod broad_phase;
mod queries;
mod run;

use std::ffi::c_char;

/// The version of the library that is loaded, such as "0.1.0". The string is never freed.
#[unsafe(no_mangle)]
pub extern "C" fn cellide_version() -> *const c_char {
    concat!(env!("CARGO_PKG_VERSION"), "\0").as_ptr().cast()
}
