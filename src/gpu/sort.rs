//! A stable radix sort of `[key, value]` entries.

use super::buffer::{Buffer, bytes_of};
use super::device::Gpu;
use super::kernels::Kernel;
use super::layout::{DIGITS, SORT_TILE};
use super::recorder::{Pass, Recorder};

const ENTRY_BYTES: u64 = 8;
const DIGIT_BITS: u32 = DIGITS.ilog2();
const WORD_DIGITS: usize = (u32::BITS / DIGIT_BITS) as usize;

pub struct Sorter {
    /// The entries: unsorted before [`record`](Self::record), and sorted after.
    pub entries: Buffer,
    /// As long as `entries`, and free between sorts.
    pub spare: Buffer,
    counts: Buffer,
    shifts: [Buffer; 2 * WORD_DIGITS],
    tiles: u32,
}

impl Sorter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            entries: Buffer::storage(gpu, "sort entries"),
            spare: Buffer::storage(gpu, "sort entries"),
            counts: Buffer::storage(gpu, "digit counts"),
            shifts: std::array::from_fn(|digit| Buffer::uniform(gpu, &(digit as u32 * DIGIT_BITS))),
            tiles: 0,
        }
    }

    /// Makes room for `count` entries, at least one.
    pub fn resize(&mut self, gpu: &Gpu, count: u32) {
        self.entries.resize(gpu, u64::from(count) * ENTRY_BYTES);
        self.resize_scratch(gpu, count);
    }

    fn resize_scratch(&mut self, gpu: &Gpu, count: u32) {
        self.tiles = count.div_ceil(SORT_TILE);
        self.spare.resize(gpu, u64::from(count) * ENTRY_BYTES);
        let counts = u64::from(DIGITS * (self.tiles + 1));
        self.counts.resize(gpu, 4 * counts);
    }

    /// Sorts by as many digits as `max_key` has.
    pub fn record(&mut self, recorder: &mut Recorder, max_key: u32) {
        let mut pass = recorder.stage("sort");
        for digit in 0..digits_of(max_key) {
            self.record_digit(&mut pass, digit, [&self.entries, &self.spare]);
            std::mem::swap(&mut self.entries, &mut self.spare);
        }
    }

    /// Sorts `pairs` in place, by key and then value. Neither is above `max_index`, except in
    /// trailing entries of all ones, which stay last.
    pub fn record_pairs(&mut self, recorder: &mut Recorder, pairs: &Buffer, max_index: u32) {
        self.resize_scratch(recorder.gpu, (pairs.used() / ENTRY_BYTES) as u32);
        let mut pass = recorder.stage("sort pairs");
        let digits = digits_of(max_index);
        // The passes are even in number, so the last one writes to `pairs`.
        let mut buffers = [pairs, &self.spare];
        for digit in (WORD_DIGITS..WORD_DIGITS + digits).chain(0..digits) {
            self.record_digit(&mut pass, digit, buffers);
            buffers.reverse();
        }
    }

    fn record_digit(&self, pass: &mut Pass, digit: usize, [from, to]: [&Buffer; 2]) {
        let buffers = [&self.shifts[digit], from, &self.counts, to];
        pass.run(Kernel::SortCount, &buffers[..3], self.tiles);
        pass.run(Kernel::SortScan, &[&self.counts], DIGITS);
        pass.run(Kernel::SortScatter, &buffers, self.tiles);
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&[&self.entries, &self.spare, &self.counts])
    }
}

fn digits_of(number: u32) -> usize {
    (u32::BITS - number.leading_zeros()).div_ceil(DIGIT_BITS) as usize
}
