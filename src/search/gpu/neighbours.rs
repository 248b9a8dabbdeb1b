//! Turns a search's pairs into each body's neighbours, on the device. It only records work.

use super::index::Index;
use super::kernels::Kernel;
use super::layout::{DEGREE_TILE, Listing, NeighbourStatus, WORKGROUP};
use crate::device::buffer::{Buffer, bytes_of};
use crate::device::gpu::Gpu;
use crate::device::recorder::{Groups, Recorder};

pub const INDEX_BYTES: u64 = 4;

/// Each body's neighbours, in compressed sparse rows.
pub struct Lists {
    /// Where each body's list starts in `indices`, and then where the last ends.
    pub offsets: Buffer,
    pub indices: Buffer,
    /// The bodies in cell order.
    pub order: Buffer,
    /// A [`NeighbourStatus`].
    pub status: Buffer,
    /// The bodies per workgroup of the indirect dispatch.
    pub workgroup_size: u32,
    pub is_sorted: bool,
    tile_sums: Buffer,
}

/// The pairs that lists are made from.
pub struct Links<'a> {
    pub pairs: &'a Buffer,
    /// The tally of the search that found them.
    pub tally: &'a Buffer,
    /// The set whose bodies get lists, and their number.
    pub index: &'a Index,
    pub bodies: u32,
    /// Two within a set, where each body of a pair lists the other. One between two sets.
    pub links_per_pair: u32,
}

impl Lists {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = wgpu::BufferUsages::INDIRECT;
        let status_bytes = size_of::<NeighbourStatus>() as u64;
        Self {
            offsets: Buffer::storage(gpu, "neighbour offsets"),
            indices: Buffer::storage(gpu, "neighbour indices"),
            order: Buffer::storage(gpu, "cell order"),
            status: Buffer::storage_with(gpu, "neighbour status", usage, status_bytes),
            workgroup_size: 64,
            is_sorted: false,
            tile_sums: Buffer::storage(gpu, "degree sums"),
        }
    }

    /// Makes room for this many bodies, and this many neighbours in all.
    pub fn resize(&mut self, gpu: &Gpu, bodies: u32, capacity: u32) {
        let words = |count: u32| INDEX_BYTES * u64::from(count.max(1));
        self.offsets.resize(gpu, words(bodies + 1));
        self.indices.resize(gpu, words(capacity));
        self.order.resize(gpu, words(bodies));
        self.tile_sums.resize(gpu, words(tiles_for(bodies)));
    }

    pub fn max_bodies(&self) -> u32 {
        (self.offsets.used() / INDEX_BYTES) as u32 - 1
    }

    pub fn capacity(&self) -> u32 {
        (self.indices.used() / INDEX_BYTES) as u32
    }

    /// Records the filling of the lists. If they are to be sorted, `pairs` must have room for every
    /// link, and `sort` is called to record the sorting of that buffer.
    pub fn record(&self, recorder: &mut Recorder, links: &Links, sort: impl FnOnce(&mut Recorder)) {
        let Links {
            pairs,
            tally,
            index,
            bodies,
            links_per_pair,
        } = *links;
        let listing = &recorder.uniform(&Listing {
            bodies,
            links_per_pair,
            capacity: self.capacity() / links_per_pair,
            workgroup_size: self.workgroup_size,
            is_sorted: self.is_sorted.into(),
        });
        let offsets = &self.offsets;
        let tile_sums = &self
            .tile_sums
            .head(INDEX_BYTES * u64::from(tiles_for(bodies)));
        let each_link = Groups::over(self.capacity(), WORKGROUP);
        let each_body = Groups::over(bodies + 1, DEGREE_TILE);

        recorder.clear(offsets);
        recorder.stage("neighbours");
        recorder.run(
            Kernel::CountNeighbours,
            &[listing, offsets, tally, pairs],
            each_link,
        );
        recorder.run(
            Kernel::ReduceNeighbours,
            &[listing, offsets, tile_sums],
            each_body,
        );
        let sums = [listing, offsets, tile_sums, tally];
        let order = [&index.plan, &index.entries, &self.order, &self.status];
        recorder.run(Kernel::ScanNeighbours, &[sums, order].concat(), each_body);
        if self.is_sorted {
            sort(recorder);
        }
        let buffers = [listing, offsets, tally, pairs, &self.indices];
        recorder.run(Kernel::FillNeighbours, &buffers, each_link);
    }

    pub fn bytes(&self) -> usize {
        bytes_of(&[&self.offsets, &self.indices, &self.order, &self.tile_sums])
    }
}

fn tiles_for(bodies: u32) -> u32 {
    (bodies + 1).div_ceil(DEGREE_TILE)
}
