//! Waiting for the device.
//!
//! The GPU path is written once, as `async` functions, since a browser lets nothing block. A blocking
//! call runs the same function through [`blocking`], under which each wait holds the thread.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::pin;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::task::{Context, Poll, Waker};

use web_time::Instant;

use super::gpu::{Gpu, failure};
use crate::{Error, Result, parallel};

pub const IS_BROWSER: bool = cfg!(target_arch = "wasm32");

thread_local! {
    static IS_BLOCKING: Cell<bool> = const { Cell::new(false) };
}

/// Runs `work` to its end on this thread. In a browser, that fails if `work` waits for the device.
pub fn blocking<T>(work: impl Future<Output = Result<T>>) -> Result<T> {
    /// Puts the enclosing call's mode back, even after a panic.
    struct Restore(bool);
    impl Drop for Restore {
        fn drop(&mut self) {
            IS_BLOCKING.set(self.0);
        }
    }
    let _restore = Restore(IS_BLOCKING.replace(true));
    match pin!(work).poll(&mut Context::from_waker(Waker::noop())) {
        Poll::Ready(result) => result,
        Poll::Pending => Err(cannot_block()),
    }
}

/// Whether the call in progress is a blocking one.
pub fn is_blocking() -> bool {
    IS_BLOCKING.get()
}

/// Fails if the call in progress could not wait for the device. Ask before submitting anything, so
/// that the refusal changes nothing.
pub fn check_can_wait() -> Result<()> {
    match IS_BROWSER && is_blocking() {
        true => Err(cannot_block()),
        false => Ok(()),
    }
}

fn cannot_block() -> Error {
    let reason = "is the GPU, for which a browser can only wait in an awaited call; use \
                  `find_async`, or for soft grains `advance_steps_async` and `fetch`, or the CPU";
    Error::setting("backend", reason)
}

/// A value that a callback or another thread delivers once.
struct Delivery<T>(Arc<Mutex<(Option<T>, Option<Waker>)>>);

impl<T: Send> Delivery<T> {
    /// The receiving end, and the function that delivers.
    fn new() -> (Self, impl FnOnce(T) + Send) {
        let shared = Arc::new(Mutex::new((None, None::<Waker>)));
        let receiver = Self(Arc::clone(&shared));
        let deliver = move |value| {
            let (_, waker) = std::mem::replace(&mut *parallel::lock(&shared), (Some(value), None));
            waker.into_iter().for_each(Waker::wake);
        };
        (receiver, deliver)
    }

    async fn receive(self) -> T {
        poll_fn(|context| {
            let (value, waker) = &mut *parallel::lock(&self.0);
            *waker = Some(context.waker().clone());
            value.take().map_or(Poll::Pending, Poll::Ready)
        })
        .await
    }
}

/// A pending request to map a buffer.
pub struct Mapping(Delivery<Result<(), wgpu::BufferAsyncError>>);

impl Mapping {
    /// Asks for the first `bytes` of `buffer`, once the work submitted so far is done with it.
    pub fn request(buffer: &wgpu::Buffer, mode: wgpu::MapMode, bytes: u64) -> Self {
        let (outcome, deliver) = Delivery::new();
        buffer.map_async(mode, ..bytes, deliver);
        Self(outcome)
    }

    /// Waits until the buffer is mapped. `submission` is the last that uses it, or `None` for all.
    pub async fn finish(self, gpu: &Gpu, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let outcome = if IS_BROWSER {
            gpu.waiting(self.0.receive()).await?
        } else {
            // wgpu calls back from within the wait.
            gpu.wait(submission).await?;
            let outcome = parallel::lock(&self.0.0).0.take();
            outcome.ok_or_else(|| failure("a buffer was not mapped in time"))?
        };
        outcome.map_err(failure)
    }
}

impl Gpu {
    /// Submits `encoder`, and waits until the device has run it.
    pub async fn run(&self, encoder: wgpu::CommandEncoder) -> Result<()> {
        self.submit(encoder);
        self.wait(None).await
    }

    /// Maps the first `bytes` of a buffer, and calls `visit` on them.
    pub async fn read<T>(
        &self,
        buffer: &wgpu::Buffer,
        bytes: u64,
        visit: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let mapping = Mapping::request(buffer, wgpu::MapMode::Read, bytes);
        mapping.finish(self, None).await?;
        let visited = buffer.get_mapped_range(..bytes).map(|view| visit(&view));
        buffer.unmap();
        visited.map_err(failure)
    }

    /// Waits until the device has run one submission, or with `None` all of them.
    pub async fn wait(&self, submission: Option<wgpu::SubmissionIndex>) -> Result<()> {
        let (done, deliver) = Delivery::new();
        if IS_BROWSER {
            self.queue.on_submitted_work_done(|| deliver(Ok(())));
        } else if is_blocking() {
            return self
                .waiting(async { block_on(&self.device, &self.polling, submission) })
                .await?;
        } else {
            // wgpu notices that work is done only while it is polled, so a thread does that.
            let device = self.device.clone();
            let polling = Arc::clone(&self.polling);
            let poll = move || deliver(block_on(&device, &polling, submission));
            std::thread::Builder::new().spawn(poll).map_err(failure)?;
        }
        self.waiting(done.receive()).await?
    }

    /// Awaits `event`, and counts that time as the device's. It fails if the work so far has.
    async fn waiting<T>(&self, event: impl Future<Output = T>) -> Result<T> {
        let started = Instant::now();
        let outcome = event.await;
        let error = self.late_errors().await;
        let nanoseconds = started.elapsed().as_nanos() as u64;
        self.waited_nanoseconds.fetch_add(nanoseconds, Relaxed);
        error.map_or(Ok(outcome), |reason| Err(failure(reason)))
    }
}

fn block_on(
    device: &wgpu::Device,
    polling: &Mutex<()>,
    submission_index: Option<wgpu::SubmissionIndex>,
) -> Result<()> {
    // The thread of a dropped future may still be polling. It could take this wait's callbacks, and
    // call them only after this has returned.
    let _turn = parallel::lock(polling);
    let wait = wgpu::PollType::Wait {
        submission_index,
        timeout: None,
    };
    // wgpu panics if the driver reports a lost device or no memory during the wait.
    let status = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| device.poll(wait)));
    let status = status.map_err(|_| failure("the device failed while it ran"))?;
    status.map(drop).map_err(failure)
}
