//! Helpers for GPU tests: opening a device, and counting the work that is sent to it.

use std::cell::RefCell;

use super::gpu::Gpu;

#[path = "../../tests/common/adapter.rs"]
mod adapter;

pub use adapter::or_skip;

/// WebGPU's default limit on a binding.
pub const DEFAULT_BINDING_BYTES: u64 = 128 << 20;

/// A device whose bindings hold at most so many bytes, or `None` if the test must be skipped.
pub fn open_device(binding_bytes: u64) -> Option<Gpu> {
    or_skip(Gpu::open(true, binding_bytes))
}

/// The work that this thread has sent to a device.
#[derive(Default)]
pub struct Counts {
    pub dispatches: usize,
    /// The total cost of the dispatches. The next two fields are the highest cost of one dispatch,
    /// and of one submission.
    pub cost: u64,
    pub dearest_dispatch: u64,
    pub dearest_submission: u64,
    /// The tests that each submission of a search counted.
    pub tests: Vec<u64>,
}

thread_local! {
    static COUNTS: RefCell<Counts> = RefCell::default();
}

pub fn note_dispatch(cost: u64, submission_cost: u64) {
    COUNTS.with_borrow_mut(|counts| {
        counts.dispatches += 1;
        counts.cost += cost;
        counts.dearest_dispatch = counts.dearest_dispatch.max(cost);
        counts.dearest_submission = counts.dearest_submission.max(submission_cost);
    });
}

pub fn note_search(tests: u32) {
    COUNTS.with_borrow_mut(|counts| counts.tests.push(tests.into()));
}

pub fn take_counts() -> Counts {
    COUNTS.take()
}
