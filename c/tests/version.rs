//! The C library has a manifest of its own, and must be released with the Rust library's version.

use std::ffi::CStr;

#[test]
fn the_version_is_that_of_the_rust_library() {
    let manifest = include_str!("../../Cargo.toml");
    let stated = manifest.lines().find(|line| line.starts_with("version = "));
    // SAFETY: the string is static.
    let version = unsafe { CStr::from_ptr(cellide_c::cellide_version()) };
    assert_eq!(stated, Some(format!("version = {version:?}").as_str()));
}
