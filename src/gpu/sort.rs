//! A stable radix sort of `[key, value]` entries.

use super::buffer::{Buffer, bytes_of};
use super::device::Gpu;
use super::kernels::Kernel;
use super::layout::{DIGITS, SORT_TILE};
use super::recorder::Recorder;

const ENTRY_BYTES: u64 = 8;
const DIGIT_BITS: u32 = DIGITS.ilog2();

pub struct Sorter {
    /// The entries: unsorted before [`record`](Self::record), and sorted after.
    pub entries: Buffer,
    /// As long as `entries`, and free between sorts.
    pub spare: Buffer,
    counts: Buffer,
    shifts: [Buffer; 4],
    tiles: u32,
}

impl Sorter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            entries: Buffer::storage(gpu, "sort entries"),
            spare: Buffer::storage(gpu, "sort entries"),
            counts: Buffer::storage(gpu, "digit counts"),
            shifts: [0, 1, 2, 3].map(|digit| Buffer::uniform(gpu, &(digit * DIGIT_BITS))),
            tiles: 0,
        }
    }

    /// Makes room for `count` entries, at least one.
    pub fn resize(&mut self, gpu: &Gpu, count: u32) {
        self.tiles = count.div_ceil(SORT_TILE);
        self.entries.resize(gpu, u64::from(count) * ENTRY_BYTES);
        self.spare.resize(gpu, u64::from(count) * ENTRY_BYTES);
        let counts = u64::from(DIGITS * (self.tiles + 1));
        self.counts.resize(gpu, 4 * counts);
    }

    /// Sorts by as many digits as `max_key` has.
    pub fn record(&mut self, recorder: &mut Recorder, max_key: u32) {
        let digits = (u32::BITS - max_key.leading_zeros()).div_ceil(DIGIT_BITS);
        let mut pass = recorder.stage("sort");
        for shift in &self.shifts[..digits as usize] {
            let buffers = [shift, &self.entries, &self.counts, &self.spare];
            pass.run(Kernel::SortCount, &buffers[..3], self.tiles);
            pass.run(Kernel::SortScan, &[&self.counts], DIGITS);
            pass.run(Kernel::SortScatter, &buffers, self.tiles);
            std::mem::swap(&mut self.entries, &mut self.spare);
        }
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&[&self.entries, &self.spare, &self.counts])
    }
}
