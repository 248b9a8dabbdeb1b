//! Checks on every shader of the crate that need no adapter.

mod layouts;
mod tint;
mod translations;
