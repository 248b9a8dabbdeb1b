//! Ends the program with an error, where Rust would abort it, if an allocation fails.
//!
//! The library checks its large needs beforehand, but by estimates. This catches what they miss.

use std::alloc::{GlobalAlloc, Layout, System};
use std::io::Write;

struct ExitOnFailure;

#[global_allocator]
static ALLOCATOR: ExitOnFailure = ExitOnFailure;

// SAFETY: every call goes to `System` unchanged, and nothing here unwinds.
unsafe impl GlobalAlloc for ExitOnFailure {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc(layout) }, layout.size())
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        granted(unsafe { System.alloc_zeroed(layout) }, layout.size())
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        granted(unsafe { System.realloc(block, layout, size) }, size)
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        unsafe { System.dealloc(block, layout) }
    }
}

#[inline]
fn granted(block: *mut u8, bytes: usize) -> *mut u8 {
    if block.is_null() {
        exit(bytes);
    }
    block
}

/// It must not allocate, so it skips the progress bar, and the handlers that a normal exit runs.
#[cold]
fn exit(bytes: usize) -> ! {
    // The lock is kept, so that a second thread that fails prints nothing.
    let mut errors = std::io::stderr().lock();
    let _ = writeln!(
        errors,
        "error: out of memory: the system refused {bytes} bytes more"
    );
    signal_hook::low_level::exit(1)
}
