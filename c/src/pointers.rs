//! Checks the caller's pointers, and reads and writes through them.

use std::ffi::{CStr, c_char};
use std::fmt::Display;

use crate::status::{Failure, Result};

pub(crate) fn check<T>(pointer: *const T, name: impl Display) -> Result<()> {
    if pointer.is_null() {
        return Err(Failure::argument(name, "is NULL"));
    }
    if !pointer.is_aligned() {
        let reason = format!("is not aligned to {} bytes", align_of::<T>());
        return Err(Failure::argument(name, reason));
    }
    Ok(())
}

pub(crate) unsafe fn borrow<'a, T>(pointer: *const T, name: &str) -> Result<&'a T> {
    check(pointer, name)?;
    Ok(unsafe { &*pointer })
}

/// Copies a struct that starts with its `struct_size`. That is read first, since a struct from another
/// release's header may be shorter. When a struct gains fields, this must go on taking its earlier
/// sizes, and fill the rest with zeros.
pub(crate) unsafe fn read_sized<T: Copy>(pointer: *const T, name: &str) -> Result<T> {
    check(pointer, name)?;
    let given = unsafe { pointer.cast::<usize>().read() };
    let known = size_of::<T>();
    if given != known {
        let reason = format!(
            "is {given}, and must be {known}; set it to the sizeof the struct, and use a library that \
             is no older than the header"
        );
        return Err(Failure::argument(format!("{name}.struct_size"), reason));
    }
    Ok(unsafe { pointer.read() })
}

pub(crate) unsafe fn read_text<'a>(pointer: *const c_char, name: &str) -> Result<&'a str> {
    check(pointer, name)?;
    let text = unsafe { CStr::from_ptr(pointer) }.to_str();
    text.map_err(|error| Failure::argument(name, format!("is not UTF-8: {error}")))
}

/// A place for a result. It is not a `&mut`, because a callback may hold the same address.
pub(crate) struct Out<T>(*mut T);

impl<T: Default> Out<T> {
    /// Zeroes the place, so that a call that fails leaves no stale result behind.
    pub(crate) unsafe fn new(pointer: *mut T, name: &str) -> Result<Self> {
        check(pointer, name)?;
        unsafe { pointer.write(T::default()) };
        Ok(Self(pointer))
    }

    pub(crate) fn set(self, value: T) {
        // SAFETY: `new` has written here, during the same call.
        unsafe { self.0.write(value) };
    }
}

/// The start of a result. An empty slice has a dangling address, so C gets null in its place.
pub(crate) fn start_of<T>(items: &[T]) -> *const T {
    match items.is_empty() {
        true => std::ptr::null(),
        false => items.as_ptr(),
    }
}
