//! A stable radix sort of `[key, value]` entries.

use super::kernels::Kernel;
use super::layout::{DIGITS, SORT_TILE, SortPass};
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::recorder::{Groups, Recorder};

pub const ENTRY_BYTES: u64 = 8;
const DIGIT_BITS: u32 = DIGITS.ilog2();

pub struct Sorter {
    /// How many entries of each tile have each digit.
    pub counts: Buffer,
    entries: u32,
}

impl Sorter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            counts: Buffer::storage(gpu, "digit counts"),
            entries: 0,
        }
    }

    /// Prepares to sort this many entries, at least one.
    pub fn resize(&mut self, gpu: &Gpu, entries: u32) {
        self.entries = entries;
        let counts = DIGITS * (entries.div_ceil(SORT_TILE) + 1);
        self.counts.resize(gpu, 4 * u64::from(counts));
    }

    /// Sorts `keys` into entries `[key, index of the key]`, which it leaves in `sorted`. `counts`
    /// must already hold the counts for the first pass, which the `keys` shader writes.
    pub fn sort_counted_keys(
        &self,
        recorder: &mut Recorder,
        keys: &Buffer,
        [sorted, spare]: [&Buffer; 2],
        max_key: u32,
    ) {
        recorder.stage("sort");
        let passes = digits_of(max_key);
        let mut from = keys;
        for pass in 0..passes {
            let to = if (passes - pass) % 2 == 1 {
                sorted
            } else {
                spare
            };
            self.record_pass(recorder, pass * DIGIT_BITS, [from, to], pass == 0);
            from = to;
        }
    }

    /// Sorts `pairs` in place, by key and then value. Neither is above `max_index`, except in
    /// trailing entries of all ones, which stay last.
    pub fn sort_pairs(
        &self,
        recorder: &mut Recorder,
        [pairs, spare]: [&Buffer; 2],
        max_index: u32,
    ) {
        recorder.stage("sort pairs");
        // The passes are even in number, so the last one writes to `pairs`.
        let mut buffers = [pairs, spare];
        for word in [u32::BITS, 0] {
            for digit in 0..digits_of(max_index) {
                self.record_pass(recorder, word + digit * DIGIT_BITS, buffers, false);
                buffers.reverse();
            }
        }
    }

    fn record_pass(
        &self,
        recorder: &mut Recorder,
        shift: u32,
        [from, to]: [&Buffer; 2],
        bare_keys: bool,
    ) {
        let count = self.entries;
        let pass = recorder.uniform(&SortPass { count, shift });
        let buffers = [&pass, &self.counts, from, to];
        let tiles = Groups::over(count, SORT_TILE);
        if !bare_keys {
            recorder.run(Kernel::SortCount, &buffers[..3], tiles);
        }
        recorder.run(Kernel::SortScan, &buffers[..2], Groups::uncounted(DIGITS));
        recorder.run(Kernel::SortScatter { bare_keys }, &buffers, tiles);
    }
}

fn digits_of(number: u32) -> u32 {
    (u32::BITS - number.leading_zeros()).div_ceil(DIGIT_BITS)
}
