//! Searches whose bodies and pairs both stay on the device. Everything here only records work.

use super::frame::{Frame, Loss};
use super::kernels::Kernel;
use super::layout::{Delivery, WORKGROUP};
use super::pairs::{Query, Searcher};
use super::sort::Sorter;
use crate::search::Settings;
use crate::{Error, Result};

pub use super::buffer::Buffer;
pub use super::device::{Gpu, failure};
pub use super::index::{Format, Index, Input, Live};
pub use super::layout::{FAILED, Space, Status};
pub use super::pairs::PAIR_BYTES;
pub use super::recorder::Recorder;

/// The periods that the shaders can work with when the host has not rescaled them.
const PERIODS: std::ops::RangeInclusive<f64> = 1e-12..=1e18;

/// The shaders' form of valid `settings`, for f32 bodies taken as they are.
pub fn space_of(settings: &Settings) -> Result<Space> {
    let domain = &settings.domain;
    let periodic = (0..3).filter(|&axis| domain.is_periodic(axis));
    let mut periods = periodic.map(|axis| domain.length(axis));
    if let Some(period) = periods.find(|period| !PERIODS.contains(period)) {
        let reason = format!(
            "has a period of {period:e}, and bodies on the GPU need one within {:e} to {:e}; use \
             other units",
            PERIODS.start(),
            PERIODS.end()
        );
        return Err(Error::setting("domain", reason));
    }
    // The host cannot see the bodies, so they may cross any periodic side.
    let loss = Loss {
        reach: [f64::INFINITY; 3],
        ..Loss::default()
    };
    Ok(Frame::unchanged(settings).space(loss))
}

/// Where a search leaves its pairs.
pub struct Output {
    pub pairs: Buffer,
    /// A [`Status`].
    pub status: Buffer,
    /// The pairs per workgroup of the indirect dispatch.
    pub workgroup_size: u32,
    pub is_sorted: bool,
}

impl Output {
    pub fn new(gpu: &Gpu, pairs: Buffer) -> Self {
        let usage = wgpu::BufferUsages::INDIRECT;
        Self {
            pairs,
            status: Buffer::storage_with(gpu, "pair status", usage, size_of::<Status>() as u64),
            workgroup_size: 64,
            is_sorted: false,
        }
    }

    pub fn capacity(&self) -> u32 {
        (self.pairs.used() / PAIR_BYTES) as u32
    }
}

/// Lists every pair that touches or is too close to call.
pub struct Lister {
    searcher: Searcher,
    sorter: Sorter,
}

impl Lister {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            searcher: Searcher::unmarked(gpu),
            sorter: Sorter::new(gpu),
        }
    }

    /// Records a search within `first`, or between it and `second`. Both were built in `space`.
    pub fn record(
        &mut self,
        recorder: &mut Recorder,
        space: &Space,
        (first, second): (&Index, Option<&Index>),
        output: &Output,
    ) {
        let slots = first.slots.max(second.map_or(0, |index| index.slots));
        // Counting further than any list could hold would only keep the device busy.
        let most = (recorder.gpu.max_binding() / PAIR_BYTES) as u32;
        let query = Query {
            space,
            first,
            second,
            window: 0..slots,
            max_certain: most,
            max_close: most,
        };
        self.searcher.record(recorder, &query, &output.pairs);

        let delivery = Delivery {
            capacity: output.capacity(),
            workgroup_size: output.workgroup_size,
            pads: output.is_sorted.into(),
        };
        let threads = if output.is_sorted {
            delivery.capacity
        } else {
            1
        };
        let delivery = &Buffer::uniform(recorder.gpu, &delivery);
        let buffers = [
            delivery,
            &self.searcher.tally,
            &output.status,
            &output.pairs,
        ];
        recorder
            .stage("deliver")
            .run(Kernel::Deliver, &buffers, threads.div_ceil(WORKGROUP));
        if output.is_sorted {
            self.sorter.record_pairs(recorder, &output.pairs, slots - 1);
        }
    }
}
