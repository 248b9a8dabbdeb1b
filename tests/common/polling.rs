//! Polls a future as an engine does, once a frame and with no executor.

use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

/// The result if it came within so many frames, and the number of frames in which it had not.
pub fn within<T>(frames: usize, future: impl Future<Output = T>) -> (Option<T>, usize) {
    let mut future = pin!(future);
    for frame in 0..frames {
        if let Poll::Ready(result) = future
            .as_mut()
            .poll(&mut Context::from_waker(Waker::noop()))
        {
            return (Some(result), frame);
        }
        std::thread::sleep(Duration::from_micros(200));
    }
    (None, frames)
}
