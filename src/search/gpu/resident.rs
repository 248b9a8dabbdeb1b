//! Searches whose bodies and pairs both stay on the device. Everything here only records work.

use super::frame::{Encoded, Frame};
use super::kernels::Kernel;
use super::layout::{Delivery, WORKGROUP};
use super::neighbours::Links;
use super::pairs::{Query, Searcher};
use super::sort::Sorter;
use crate::device::recorder::Groups;
use crate::search::Settings;
use crate::{Error, Result};

pub use super::index::{Format, Index, Input, Live};
pub use super::layout::{FAILED, Space, Status};
pub use super::neighbours::Lists;
pub use super::pairs::PAIR_BYTES;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::recorder::Recorder;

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
    let encoded = Encoded {
        reach: [f64::INFINITY; 3],
        ..Encoded::default()
    };
    Ok(Frame::unchanged(settings).space(encoded))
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

/// The sets of one search, indexed in `space`.
pub struct Indexed<'a> {
    pub space: &'a Space,
    pub first: &'a Index,
    /// `None` for a search within the first.
    pub second: Option<&'a Index>,
}

impl Indexed<'_> {
    fn most_slots(&self) -> u32 {
        (self.first.slots).max(self.second.map_or(0, |index| index.slots))
    }
}

/// Lists every pair that touches or is too close to call.
pub struct Lister {
    searcher: Searcher,
    sorter: Sorter,
    /// The second buffer of a sort of pairs.
    spare: Buffer,
    /// The pairs that neighbour lists are made from.
    links: Buffer,
}

impl Lister {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            searcher: Searcher::new(gpu),
            sorter: Sorter::new(gpu),
            spare: Buffer::storage(gpu, "spare pairs"),
            links: Buffer::storage(gpu, "links"),
        }
    }

    pub fn record_pairs(&mut self, recorder: &mut Recorder, sets: &Indexed, output: &Output) {
        self.record_search(recorder, sets, &output.pairs);
        let capacity = output.capacity();
        let delivery = &recorder.uniform(&Delivery {
            capacity,
            workgroup_size: output.workgroup_size,
            is_sorted: output.is_sorted.into(),
        });
        let threads = if output.is_sorted { capacity } else { 1 };
        let buffers = [
            delivery,
            &self.searcher.tally,
            &output.status,
            &output.pairs,
        ];
        recorder.run(Kernel::Deliver, &buffers, Groups::over(threads, WORKGROUP));
        if output.is_sorted {
            self.prepare_sort(recorder.gpu, capacity);
            (self.sorter).sort_pairs(
                recorder,
                [&output.pairs, &self.spare],
                sets.most_slots() - 1,
            );
        }
    }

    /// `bodies` is the size of the first set.
    pub fn record_lists(
        &mut self,
        recorder: &mut Recorder,
        sets: &Indexed,
        bodies: u32,
        lists: &Lists,
    ) {
        let links_per_pair = if sets.second.is_none() { 2 } else { 1 };
        let pairs = lists.capacity() / links_per_pair;
        let mut stored = pairs;
        if lists.is_sorted {
            stored *= links_per_pair;
            self.prepare_sort(recorder.gpu, stored);
        }
        self.links
            .resize(recorder.gpu, PAIR_BYTES * u64::from(stored));
        self.record_search(
            recorder,
            sets,
            &self.links.head(PAIR_BYTES * u64::from(pairs)),
        );
        let links = Links {
            pairs: &self.links,
            tally: &self.searcher.tally,
            index: sets.first,
            bodies,
            links_per_pair,
        };
        lists.record(recorder, &links, |recorder| {
            (self.sorter).sort_pairs(recorder, [&self.links, &self.spare], sets.most_slots() - 1);
        });
    }

    fn record_search(&self, recorder: &mut Recorder, sets: &Indexed, output: &Buffer) {
        // Counting further than any list could hold would only keep the device busy.
        let most = (recorder.gpu.max_binding() / PAIR_BYTES) as u32;
        let query = Query {
            space: sets.space,
            first: sets.first,
            second: sets.second,
            window: 0..sets.most_slots(),
            max_certain: most,
            max_close: most,
            max_tests: None,
            separates_close: false,
            output,
        };
        self.searcher.record(recorder, &query);
    }

    fn prepare_sort(&mut self, gpu: &Gpu, pairs: u32) {
        self.sorter.resize(gpu, pairs);
        self.spare.resize(gpu, PAIR_BYTES * u64::from(pairs));
    }
}
