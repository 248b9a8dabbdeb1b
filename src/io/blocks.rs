//! Frames whose bodies are held in blocks, one on each rank: sharing them out as a file is read, and bringing
//! them to rank 0, a run at a time, as one is written.

use std::ops::Range;

use super::common::fault::Outcome;
use super::frame::{Frame, Geometry, Types};
use crate::stored::{Stored, Words};
use crate::{Ranks, Result};

/// The bodies that travel at once.
const RUN: usize = 1 << 15;

/// Where the rest of a frame is. It plays no part in comparisons.
#[derive(Clone, Debug, Default)]
pub(super) struct OtherBlocks {
    pub ranks: Ranks,
    /// The length of each later rank's block, while rank 0 is writing.
    lengths: Vec<usize>,
}

impl PartialEq for OtherBlocks {
    fn eq(&self, _: &Self) -> bool {
        true
    }
}

/// Only the bodies' columns are sent.
impl Stored for Frame {
    fn put(&self, words: &mut Vec<u64>) {
        let (names, values) = self.geometry.as_table();
        (names.len(), values.to_vec()).put(words);
        self.forms.put(words);
        self.velocities.put(words);
        self.spins.put(words);
        self.frozen.put(words);
        self.masses.put(words);
        self.ids.put(words);
        self.images.put(words);
        let types = self.types.as_ref();
        (types.map(|types| (types.names().to_vec(), types.indices().to_vec()))).put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (width, values): (usize, Vec<f64>) = Stored::take(words)?;
        let mut frame = Self::new(geometry_of(width, &values));
        (frame.forms, frame.velocities, frame.spins, frame.frozen) = Stored::take(words)?;
        let types: Option<(Vec<String>, Vec<u32>)>;
        (frame.masses, frame.ids, frame.images, types) = Stored::take(words)?;
        frame.types = types.map(|(names, indices)| Types::listed(&names, indices));
        Some(frame)
    }
}

/// The inverse of [`Geometry::as_table`].
fn geometry_of(width: usize, values: &[f64]) -> Geometry {
    match width {
        3 => Geometry::Points(values.as_chunks().0.to_vec()),
        4 => Geometry::Spheres(bytemuck::cast_slice(values).to_vec()),
        _ => Geometry::Boxes(bytemuck::cast_slice(values).to_vec()),
    }
}

impl Frame {
    /// A frame of some of these bodies, with the whole list of type names.
    pub(crate) fn rows(&self, range: Range<usize>) -> Self {
        fn cut<T: Clone>(column: &Option<Vec<T>>, range: &Range<usize>) -> Option<Vec<T>> {
            column.as_ref().map(|all| all[range.clone()].to_vec())
        }
        let (names, values) = self.geometry.as_table();
        let width = names.len();
        let types = |all: &Types| Types::listed(all.names(), all.indices()[range.clone()].to_vec());
        Self {
            geometry: geometry_of(width, &values[width * range.start..width * range.end]),
            forms: cut(&self.forms, &range),
            velocities: cut(&self.velocities, &range),
            spins: cut(&self.spins, &range),
            frozen: cut(&self.frozen, &range),
            masses: cut(&self.masses, &range),
            ids: cut(&self.ids, &range),
            types: self.types.as_ref().map(types),
            images: cut(&self.images, &range),
            file_edges: self.file_edges.clone(),
            others: OtherBlocks::default(),
            ..*self
        }
    }

    /// Gives every rank's block the type names of them all, in the order of their first use.
    pub(super) fn share_type_names(&mut self, ranks: &Ranks) -> Result<()> {
        if let Some(own) = self.types.as_mut().filter(|_| !ranks.is_alone()) {
            let mut all = Types::listed(&ranks.gather(own.names().to_vec())?.concat(), Vec::new());
            let numbers: Vec<u32> = own.names().iter().map(|name| all.index_of(name)).collect();
            own.indices()
                .iter()
                .for_each(|&index| all.push_index(numbers[index as usize]));
            *own = all;
        }
        Ok(())
    }

    /// Calls `write` on rank 0 with a frame that stands for all the ranks' blocks. The others hand their bodies
    /// over whenever a writer [goes through them](Self::for_each_run).
    pub(crate) fn on_root(
        mut self,
        ranks: &Ranks,
        write: impl FnOnce(&Self) -> Result<()>,
    ) -> Result<()> {
        self.share_type_names(ranks)?;
        let lengths = ranks.gather(self.len())?;
        if !ranks.is_root() {
            while let Some(start) = ranks.receive::<Option<usize>>(0)? {
                ranks.send(0, &self.rows(start..self.len().min(start + RUN)));
            }
            return Ok(());
        }
        self.others = OtherBlocks {
            ranks: ranks.clone(),
            lengths: lengths[1..].to_vec(),
        };
        write(&self)?;
        (1..ranks.count()).for_each(|rank| ranks.send(rank, &None::<usize>));
        ranks.check()
    }

    /// The number of bodies to be written.
    pub(super) fn total(&self) -> usize {
        self.len() + self.others.lengths.iter().sum::<usize>()
    }

    /// Visits the bodies to be written, in frames that follow each other, each with its first body's position.
    pub(super) fn for_each_run(
        &self,
        mut visit: impl FnMut(&Self, usize) -> Outcome<()>,
    ) -> Outcome<()> {
        visit(self, 0)?;
        let OtherBlocks { ranks, lengths } = &self.others;
        let mut first = self.len();
        for (rank, &length) in (1..).zip(lengths) {
            for start in (0..length).step_by(RUN) {
                ranks.send(rank, &Some(start));
                let run = Self {
                    domain: self.domain,
                    step: self.step,
                    time: self.time,
                    single_precision: self.single_precision,
                    ..ranks.receive(rank)?
                };
                visit(&run, first + start)?;
            }
            first += length;
        }
        Ok(())
    }
}

/// Gathers a frame's rows as they are parsed. Every rank parses them all, and keeps every so many runs.
pub(super) struct Collector {
    ranks: Ranks,
    /// All the rows so far if this process is alone. Otherwise it has none, but has their columns and type names.
    frame: Frame,
    /// The rows kept here, each run with its first row's position.
    runs: Vec<(usize, Frame)>,
    pub count: usize,
}

impl Collector {
    pub fn new(empty: Frame, ranks: &Ranks) -> Self {
        Self {
            ranks: ranks.clone(),
            frame: empty,
            runs: Vec::new(),
            count: 0,
        }
    }

    pub fn append(&mut self, rows: Frame) -> Outcome<()> {
        let first = self.count;
        self.count += rows.len();
        if self.ranks.is_alone() {
            return self.frame.append(rows);
        }
        for run in (first / RUN..self.count.div_ceil(RUN))
            .filter(|run| run % self.ranks.count() == self.ranks.rank())
        {
            self.runs
                .push(within(first, &rows, run * RUN..(run + 1) * RUN));
        }
        self.frame.append(rows.rows(0..0))
    }

    /// This rank's even block of the frame.
    pub fn finish(self) -> Outcome<Frame> {
        let Self {
            ranks,
            mut frame,
            runs,
            count,
        } = self;
        let for_rank = |rank| {
            let wanted = runs
                .iter()
                .map(|(first, rows)| within(*first, rows, ranks.block_of(rank, count)));
            wanted.filter(|(_, rows)| !rows.is_empty()).collect()
        };
        let mut received: Vec<_> = ranks.deal(for_rank)?.into_iter().flatten().collect();
        drop(runs);
        received.sort_by_key(|(first, _)| *first);
        received
            .into_iter()
            .try_for_each(|(_, rows)| frame.append(rows))?;
        frame.others.ranks = ranks;
        Ok(frame)
    }
}

/// Those of some `rows`, which start at the position `first`, that are `wanted`, and where they start.
fn within(first: usize, rows: &Frame, wanted: Range<usize>) -> (usize, Frame) {
    let [start, end] =
        [wanted.start, wanted.end].map(|at| at.saturating_sub(first).min(rows.len()));
    (first + start, rows.rows(start..end))
}
