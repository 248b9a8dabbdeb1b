//! A radix sort of the pairs that stay on the device.

use super::buffer::Buffer;
use super::device::Gpu;
use super::kernels::Kernel;
use super::layout::{DIGITS, SORT_TILE};
use super::pairs::PAIR_BYTES;
use super::recorder::Recorder;

const DIGIT_BITS: u32 = DIGITS.ilog2();
const WORD_DIGITS: usize = (u32::BITS / DIGIT_BITS) as usize;

pub struct Sorter {
    spare: Buffer,
    counts: Buffer,
    shifts: [Buffer; 2 * WORD_DIGITS],
}

impl Sorter {
    pub fn new(gpu: &Gpu) -> Self {
        Self {
            spare: Buffer::storage(gpu, "pairs being sorted"),
            counts: Buffer::storage(gpu, "digit counts"),
            shifts: std::array::from_fn(|digit| Buffer::uniform(gpu, &(digit as u32 * DIGIT_BITS))),
        }
    }

    /// Sorts `pairs` in place, by the first index and then the second. Neither is above
    /// `max_index`, except in trailing entries of all ones, which stay last.
    pub fn record(&mut self, recorder: &mut Recorder, pairs: &Buffer, max_index: u32) {
        let tiles = ((pairs.used() / PAIR_BYTES) as u32).div_ceil(SORT_TILE);
        self.spare.resize(recorder.gpu, pairs.used());
        self.counts
            .resize(recorder.gpu, 4 * u64::from(DIGITS * (tiles + 1)));
        let mut pass = recorder.stage("sort pairs");
        let digits = digits_of(max_index);
        // The passes are even in number, so the last one writes to `pairs`.
        let (mut from, mut to) = (pairs, &self.spare);
        for digit in (WORD_DIGITS..WORD_DIGITS + digits).chain(0..digits) {
            let buffers = [&self.shifts[digit], from, &self.counts, to];
            pass.run(Kernel::SortCount, &buffers[..3], tiles);
            pass.run(Kernel::SortScan, &[&self.counts], DIGITS);
            pass.run(Kernel::SortScatter, &buffers, tiles);
            (from, to) = (to, from);
        }
    }
}

fn digits_of(number: u32) -> usize {
    (u32::BITS - number.leading_zeros()).div_ceil(DIGIT_BITS) as usize
}
