//! What all ranks do at once. For a process that is alone, each of these does next to nothing.

use std::ops::Range;

use glam::DVec3;

use super::Ranks;
use crate::Result;
use crate::stored::Stored;

impl Ranks {
    /// Every rank's value, in the order of the ranks. It takes log₂ of their number in rounds (Bruck, 1997).
    pub(crate) fn gather<T: Stored>(&self, own: T) -> Result<Vec<T>> {
        let (rank, count) = (self.rank(), self.count());
        let mut values = vec![own];
        while values.len() < count {
            let distance = values.len();
            let unsent = values.split_off(distance.min(count - distance));
            self.send((rank + count - distance) % count, &values);
            values.extend(unsent);
            values.extend(self.receive::<Vec<T>>((rank + distance) % count)?);
        }
        values.rotate_right(rank);
        Ok(values)
    }

    /// Combines every rank's value, in the order of the ranks.
    pub(crate) fn reduce<T: Stored + Clone>(&self, own: T, combine: impl FnMut(T, T) -> T) -> T {
        let all = self.gather(own.clone()).unwrap_or_default();
        all.into_iter().reduce(combine).unwrap_or(own)
    }

    pub(crate) fn any(&self, own: bool) -> bool {
        self.reduce(own, |a, b| a || b)
    }

    pub(crate) fn max(&self, own: f64) -> f64 {
        self.reduce(own, f64::max)
    }

    pub(crate) fn total(&self, own: usize) -> usize {
        self.reduce(own, |a, b| a + b)
    }

    /// The corners of a box around every rank's box.
    pub(crate) fn bounds(&self, own: (DVec3, DVec3)) -> (DVec3, DVec3) {
        self.reduce(own, |a, b| (a.0.min(b.0), a.1.max(b.1)))
    }

    /// Passes a value through each rank's `step` in turn, and gives the result to all. A sum over blocks so
    /// rounds exactly as one over the whole list does.
    pub(crate) fn in_turn<T: Stored + Clone>(&self, start: T, step: impl FnOnce(T) -> T) -> T {
        let (rank, last) = (self.rank(), self.count() - 1);
        let before = rank
            .checked_sub(1)
            .and_then(|previous| self.receive(previous).ok());
        let after = step(before.unwrap_or(start));
        if rank < last {
            self.send(rank + 1, &after);
            return self.receive(last).unwrap_or(after);
        }
        self.others().for_each(|other| self.send(other, &after));
        after
    }

    /// What [`Iterator::sum`] gives for the whole list.
    pub(crate) fn sum(&self, block: impl Iterator<Item = f64>) -> f64 {
        self.in_turn(-0.0, |start| block.fold(start, |sum, term| sum + term))
    }

    pub(crate) fn sum_vectors(&self, block: impl Iterator<Item = DVec3>) -> DVec3 {
        self.in_turn(DVec3::ZERO, |start| {
            block.fold(start, |sum, term| sum + term)
        })
    }

    /// Sends each rank its list, and returns the list that each sent here.
    pub(crate) fn deal<T: Stored>(
        &self,
        mut list_for: impl FnMut(usize) -> Vec<T>,
    ) -> Result<Vec<Vec<T>>> {
        let (rank, count) = (self.rank(), self.count());
        let mut received: Vec<Vec<T>> = (0..count).map(|_| Vec::new()).collect();
        // One list at a time is on its way, which bounds the memory.
        for distance in 1..count {
            let (to, from) = ((rank + distance) % count, (rank + count - distance) % count);
            self.send(to, &list_for(to));
            received[from] = self.receive(from)?;
        }
        received[rank] = list_for(rank);
        Ok(received)
    }

    /// Like [`deal`](Self::deal), for items that each name their rank. They come in the order of their senders.
    pub(crate) fn deliver<T: Stored>(
        &self,
        items: impl IntoIterator<Item = (usize, T)>,
    ) -> Result<Vec<T>> {
        let mut lists: Vec<Vec<T>> = (0..self.count()).map(|_| Vec::new()).collect();
        items
            .into_iter()
            .for_each(|(rank, item)| lists[rank].push(item));
        self.deal(|rank| std::mem::take(&mut lists[rank]))
            .map(joined)
    }

    /// Where this rank's block of `length` items lies in the whole list, and the length of that list.
    pub fn locate(&self, length: usize) -> (Range<u64>, u64) {
        let lengths = self.gather(length as u64).unwrap_or_default();
        let first: u64 = lengths.iter().take(self.rank()).sum();
        (first..first + length as u64, lengths.iter().sum())
    }

    /// A rank's block, when `total` items are shared evenly. Rank 0 has some if any rank has.
    pub(crate) fn block_of(&self, rank: usize, total: usize) -> Range<usize> {
        let start =
            |rank: usize| (total as u64 * rank as u64).div_ceil(self.count() as u64) as usize;
        start(rank)..start(rank + 1)
    }

    pub(crate) fn block(&self, total: usize) -> Range<usize> {
        self.block_of(self.rank(), total)
    }

    /// The rank whose even block has this item.
    pub(crate) fn holder_of(&self, index: usize, total: usize) -> usize {
        (index as u64 * self.count() as u64 / total as u64) as usize
    }

    /// This rank's even block of a list that every rank has whole.
    pub(crate) fn own_block<T: Clone>(&self, whole: Vec<T>) -> Vec<T> {
        match self.is_alone() {
            true => whole,
            false => whole[self.block(whole.len())].to_vec(),
        }
    }

    /// Turns blocks of any lengths into even ones.
    pub(crate) fn even<T: Stored + Clone>(&self, block: Vec<T>) -> Result<Vec<T>> {
        if self.is_alone() {
            return Ok(block);
        }
        let length = block.len();
        self.even_joined(&block, &[length])
    }

    /// The even blocks of several lists end to end. `blocks` has this rank's block of each, with these `lengths`.
    pub(crate) fn even_joined<T: Stored + Clone>(
        &self,
        mut blocks: &[T],
        lengths: &[usize],
    ) -> Result<Vec<T>> {
        let mut pieces = Vec::new();
        let mut total = 0;
        for &length in lengths {
            let (own, all) = self.locate(length);
            pieces.push((
                total + own.start as usize,
                blocks.split_off(..length).unwrap_or_default(),
            ));
            total += all as usize;
        }
        let received = self.deal(|rank| {
            let wanted = self.block_of(rank, total);
            let cut = |&(first, piece): &(usize, &[T])| {
                let [start, end] =
                    [wanted.start, wanted.end].map(|at| at.saturating_sub(first).min(piece.len()));
                (first + start, piece[start..end].to_vec())
            };
            pieces.iter().map(cut).collect()
        })?;
        let mut pieces = joined(received);
        pieces.sort_by_key(|piece| piece.0);
        Ok(joined(pieces.into_iter().map(|piece| piece.1).collect()))
    }

    /// The items at these ascending positions of a list that is held in blocks.
    pub(crate) fn fetch<T: Stored + Clone>(
        &self,
        block: &[T],
        positions: &[u64],
    ) -> Result<Vec<T>> {
        let own = self.locate(block.len()).0;
        let blocks = self.gather((own.start, own.end))?;
        let requests = self.deal(|rank| {
            let [start, end] =
                <[u64; 2]>::from(blocks[rank]).map(|end| positions.partition_point(|&at| at < end));
            positions[start..end].to_vec()
        })?;
        let item = |&position: &u64| block[(position - own.start) as usize].clone();
        self.deal(|rank| requests[rank].iter().map(item).collect())
            .map(joined)
    }

    /// Shows rank 0 the whole list in order, a short run at a time.
    #[cfg(feature = "io")]
    pub(crate) fn stream<T: Stored + Clone, E: From<crate::Error>>(
        &self,
        block: &[T],
        mut visit: impl FnMut(&[T]) -> Result<(), E>,
    ) -> Result<(), E> {
        const RUN: usize = 1 << 17;
        if !self.is_root() {
            // It waits to be asked, or the runs would pile up at rank 0.
            for run in block.chunks(RUN).chain([&[][..]]) {
                self.receive::<bool>(0)?;
                self.send(0, &run.to_vec());
            }
            return Ok(());
        }
        visit(block)?;
        for other in self.others() {
            loop {
                self.send(other, &true);
                match &self.receive::<Vec<T>>(other)?[..] {
                    [] => break,
                    run => visit(run)?,
                }
            }
        }
        Ok(())
    }
}

/// The lists end to end. Each is freed as soon as it has been copied.
pub(super) fn joined<T>(lists: Vec<Vec<T>>) -> Vec<T> {
    let length: usize = lists.iter().map(Vec::len).sum();
    let mut lists = lists.into_iter();
    let mut all = lists.next().unwrap_or_default();
    all.reserve_exact(length - all.len());
    lists.for_each(|list| all.extend(list));
    all
}
