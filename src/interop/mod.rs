//! Pair finding on the caller's own device and buffers, and drawing on the caller's window.
//!
//! This is the only place where cellide's API names another library's types. Each module is tied
//! to one major version of that library, so a later one can be added beside it.

pub mod wgpu31;
