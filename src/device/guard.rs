//! Turns the errors that wgpu raises into results.
//!
//! A native device gives the verdict of an error scope as soon as that is closed. A browser gives it
//! later, so those verdicts are kept, and the next wait or guarded call reports them.

use std::future::poll_fn;
use std::pin::{Pin, pin};
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};

use super::gpu::{Gpu, failure};
use crate::{Result, parallel};

/// The verdict of a closed error scope.
pub(super) struct Verdict {
    error: Pin<Box<dyn Future<Output = Option<wgpu::Error>> + Send>>,
    /// The size of the buffer, if the scope held only its allocation.
    allocation: Option<u64>,
}

impl Gpu {
    /// Runs `work`, and reports any error that wgpu raised meanwhile in place of its result.
    pub fn guarded<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let refusals = self.refusals();
        let (result, mut cause) = self.catching(None, work);
        let context = &mut Context::from_waker(Waker::noop());
        self.collect(&mut parallel::lock(&self.verdicts), context, &mut cause);
        self.check(refusals, cause).and(result)
    }

    /// [`guarded`](Self::guarded) for work that waits.
    pub async fn guarded_async<T>(&self, work: impl Future<Output = Result<T>>) -> Result<T> {
        let refusals = self.refusals();
        let mut work = pin!(work);
        let mut cause = None;
        // Scopes belong to a thread, and nest. So none stays open while other work may run.
        let result = poll_fn(|context| {
            let (progress, error) = self.catching(None, || work.as_mut().poll(context));
            cause = cause.take().or(error);
            progress
        })
        .await;
        let late = self.late_errors().await;
        self.check(refusals, cause.or(late)).and(result)
    }

    /// Runs `create`, and notes it if the device refuses these `bytes`. The buffer is then invalid,
    /// and the [`guarded`](Self::guarded) work that asked for it fails.
    pub fn allocating<T>(&self, bytes: u64, create: impl FnOnce() -> T) -> T {
        self.catching(Some(bytes), create).0
    }

    /// How many allocations the device has refused.
    pub fn refusals(&self) -> u64 {
        self.refusals.load(Relaxed)
    }

    /// Waits for the verdicts that are still out, and returns the first error among them.
    pub(super) async fn late_errors(&self) -> Option<String> {
        let mut verdicts = std::mem::take(&mut *parallel::lock(&self.verdicts));
        let mut cause = None;
        poll_fn(|context| {
            self.collect(&mut verdicts, context, &mut cause);
            match verdicts.is_empty() {
                true => Poll::Ready(cause.take()),
                false => Poll::Pending,
            }
        })
        .await
    }

    /// Fails with the likeliest cause, if there is any. `refusals` is their count before the work.
    fn check(&self, refusals: u64, mut cause: Option<String>) -> Result<()> {
        // Report a refused allocation before any other error. It leaves an invalid buffer, which is
        // the likely cause of the others.
        if self.refusals() > refusals {
            let bytes = self.refused_bytes.load(Relaxed);
            cause = Some(format!(
                "{} has no memory for {bytes} more bytes",
                self.name
            ));
        }
        let Some(reason) = self.lost.get().cloned().or(cause) else {
            return Ok(());
        };
        // The cache may now hold invalid bind groups.
        self.cache.clear();
        Err(failure(reason.trim_end()))
    }

    fn catching<T>(
        &self,
        allocation: Option<u64>,
        work: impl FnOnce() -> T,
    ) -> (T, Option<String>) {
        use wgpu::ErrorFilter::{Internal, OutOfMemory, Validation};
        let scopes = [Validation, Internal, OutOfMemory].map(|f| self.device.push_error_scope(f));
        let result = work();
        let close = |scope: wgpu::ErrorScopeGuard| Verdict {
            error: Box::pin(scope.pop()),
            allocation,
        };
        let mut verdicts: Vec<_> = scopes.into_iter().rev().map(close).collect();
        let mut cause = None;
        self.collect(
            &mut verdicts,
            &mut Context::from_waker(Waker::noop()),
            &mut cause,
        );
        parallel::lock(&self.verdicts).append(&mut verdicts);
        (result, cause)
    }

    /// Removes the verdicts that have arrived, and keeps the first error in `cause`.
    fn collect(
        &self,
        verdicts: &mut Vec<Verdict>,
        context: &mut Context,
        cause: &mut Option<String>,
    ) {
        verdicts.retain_mut(|verdict| {
            let Poll::Ready(error) = verdict.error.as_mut().poll(context) else {
                return true;
            };
            if let Some(error) = error {
                cause.get_or_insert_with(|| error.to_string());
                if let Some(bytes) = verdict.allocation {
                    self.refused_bytes.store(bytes, Relaxed);
                    self.refusals.fetch_add(1, Relaxed);
                }
            }
            false
        });
    }
}
