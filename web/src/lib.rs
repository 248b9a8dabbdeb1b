//! The WebAssembly half of cellide's JavaScript package.
//!
//! These exports are not the package's interface. The classes in `package/` wrap them, check the
//! types and lengths of all arguments, and never let two calls on one object overlap.

#![cfg(target_arch = "wasm32")]

mod arrays;
mod backend;
mod bodies;
mod broad_phase;
mod console;
mod domain;
mod errors;
mod finder;
mod neighbours;
#[cfg(feature = "full")]
mod page;
#[cfg(feature = "full")]
mod simulation;
mod values;
