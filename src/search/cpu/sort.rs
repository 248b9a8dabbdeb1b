//! The sort's second pass: a counting sort of each block, whose counts become the cell ranges.

use super::keys::{Blocks, counts_to_starts};
use super::storage::{Real, reuse};
use crate::parallel;

pub struct Output<'a, T, const COLUMNS: usize> {
    pub columns: [&'a mut [T]; COLUMNS],
    pub ids: &'a mut [u32],
    pub keys: &'a mut [u32],
    pub table: &'a mut [u32],
}

impl<T, const COLUMNS: usize> Output<'_, T, COLUMNS> {
    fn split_off(&mut self, bodies: usize, buckets: usize) -> Self {
        fn front<'a, U>(slice: &mut &'a mut [U], len: usize) -> &'a mut [U] {
            slice
                .split_off_mut(..len.min(slice.len()))
                .unwrap_or_default()
        }
        Self {
            columns: self.columns.each_mut().map(|column| front(column, bodies)),
            ids: front(&mut self.ids, bodies),
            keys: front(&mut self.keys, bodies),
            table: front(&mut self.table, buckets),
        }
    }
}

pub fn sort<T: Real, const COLUMNS: usize>(
    blocks: &Blocks<T, COLUMNS>,
    mut output: Output<T, COLUMNS>,
) {
    let mut first_slot = 0;
    let parts = (0..blocks.count).map(|block| {
        let bodies: usize = blocks.pieces(block).map(|piece| piece.len()).sum();
        first_slot += bodies;
        let part = output.split_off(bodies, 1 << blocks.shift);
        (block, (first_slot - bodies) as u32, part)
    });
    parallel::for_each_with(parts, Vec::new, |order, (block, first_slot, part)| {
        sort_block(
            blocks,
            block,
            first_slot,
            reuse(order, part.ids.len()),
            part,
        );
    });
}

fn sort_block<T: Real, const COLUMNS: usize>(
    blocks: &Blocks<T, COLUMNS>,
    block: usize,
    first_slot: u32,
    order: &mut [u32],
    output: Output<T, COLUMNS>,
) {
    let Output {
        columns,
        ids,
        keys,
        table,
    } = output;
    let first_key = (block << blocks.shift) as u32;
    // A prefetch: nothing waits on these reads, so the processor fetches many cache lines at once.
    for piece in blocks.pieces(block) {
        let lines = blocks.records[piece].iter().step_by(2);
        std::hint::black_box(lines.fold(0, |any, record| any | record.key));
    }
    table.fill(0);
    // Each body's rank within its bucket, kept in `ids` until the ids are written.
    let mut ranks = ids.iter_mut();
    for piece in blocks.pieces(block) {
        for (record, rank) in blocks.records[piece].iter().zip(&mut ranks) {
            let count = &mut table[(record.key - first_key) as usize];
            *rank = *count;
            *count += 1;
        }
    }
    counts_to_starts(table, first_slot);
    let mut ranks = ids.iter();
    for piece in blocks.pieces(block) {
        for ((record, index), rank) in blocks.records[piece.clone()]
            .iter()
            .zip(piece)
            .zip(&mut ranks)
        {
            let slot = table[(record.key - first_key) as usize] + rank;
            order[(slot - first_slot) as usize] = index as u32;
        }
    }
    let len = order.len();
    let (mut columns, ids, keys) = (
        columns.map(|c| &mut c[..len]),
        &mut ids[..len],
        &mut keys[..len],
    );
    for (slot, &index) in order.iter().enumerate() {
        let record = &blocks.records[index as usize];
        for (column, value) in columns.iter_mut().zip(record.values) {
            column[slot] = value;
        }
        (ids[slot], keys[slot]) = (record.id, record.key);
    }
}
