//! The soft solver's buffers: their sizes, and copies to and from the host.

use bytemuck::Pod;
use wgpu::BufferUsages as Usage;

use super::layout::{Body, Bucket, Control, ID_BITS, IdData, ROW, Setup, SlotData};
use crate::Result;
use crate::device::buffer::{Buffer, bytes_of};
use crate::device::gpu::{Gpu, failure};

/// Reads go through this much staging memory.
const STAGING_BYTES: u64 = 1 << 24;

#[derive(Clone)]
pub struct Buffers {
    /// One for each [parity](Setup::parity).
    pub setups: [Buffer; 2],
    /// The [`Control`], the walls, and then their fields and meshes.
    pub board: Buffer,
    /// Between submissions, every grain at the end of the last step, in cell order.
    pub bodies: Buffer,
    /// Within a submission, this and `bodies` take turns to hold the grains at the middle of the step,
    /// where forces are computed. Between submissions it is free.
    pub midstep: Buffer,
    pub slot_data: Buffer,
    pub id_data: Buffer,
    pub buckets: Buffer,
    /// The neighbour lists, end to end. An entry is a slot, or the number of grains plus a wall's part.
    pub partners: Buffer,
    /// The contact history of each entry of `partners`.
    pub histories: Buffer,
    /// Holds the histories, by id, while the lists are rebuilt.
    pub stash: Buffer,
    pub laws: Buffer,
    staging: Buffer,
}

impl Buffers {
    pub fn new(gpu: &Gpu) -> Self {
        let usage = Usage::UNIFORM | Usage::COPY_DST;
        let bytes = size_of::<Setup>() as u64;
        Self {
            setups: [(); 2].map(|()| Buffer::new(gpu, "soft setup", usage, bytes, false)),
            board: Buffer::storage(gpu, "control and walls"),
            bodies: Buffer::storage(gpu, "grains"),
            midstep: Buffer::storage(gpu, "grains in mid-step"),
            slot_data: Buffer::storage(gpu, "data by slot"),
            id_data: Buffer::storage(gpu, "data by id"),
            buckets: Buffer::storage(gpu, "buckets"),
            partners: Buffer::storage(gpu, "partners"),
            histories: Buffer::storage(gpu, "histories"),
            stash: Buffer::storage(gpu, "stash"),
            laws: Buffer::storage(gpu, "laws"),
            staging: Buffer::readback(gpu, "control", size_of::<Control>() as u64),
        }
    }

    /// The same buffers where they are large enough, and otherwise new and empty ones.
    pub fn fitted(
        &self,
        gpu: &Gpu,
        setup: &Setup,
        board_rows: usize,
        law_bytes: usize,
    ) -> Result<Self> {
        let most = (gpu.max_binding() / size_of::<Body>() as u64).min(1 << ID_BITS);
        if u64::from(setup.count) > most {
            return Err(failure(format!(
                "{} holds {most} soft grains, and there are {}; use the CPU",
                gpu.name, setup.count
            )));
        }
        let board = size_of::<Control>() + ROW * board_rows.max(1);
        if board as u64 > gpu.max_binding() {
            return Err(failure(format!(
                "{} holds {} bytes of walls, and these take {board}; use fewer triangles or a lower \
                 resolution, or use the CPU",
                gpu.name,
                gpu.max_binding()
            )));
        }
        let mut new = self.clone();
        let histories = 4 * setup.width as usize;
        let sizes = [
            (&mut new.board, 1, board),
            (&mut new.bodies, setup.count, size_of::<Body>()),
            (&mut new.midstep, setup.count, size_of::<Body>()),
            (&mut new.slot_data, setup.count, size_of::<SlotData>()),
            (&mut new.id_data, setup.count, size_of::<IdData>()),
            (&mut new.buckets, setup.buckets, size_of::<Bucket>()),
            (&mut new.partners, setup.list_room, 4),
            (&mut new.histories, setup.list_room, histories),
            (&mut new.stash, setup.stash_room, 4 + histories),
            (&mut new.laws, 1, law_bytes.max(4)),
        ];
        gpu.guarded(|| {
            for (buffer, count, each) in sizes {
                buffer.resize(gpu, u64::from(count.max(1)) * each as u64);
            }
            Ok(())
        })?;
        Ok(new)
    }

    /// Runs `encoder`, and returns the control as it then stands.
    pub async fn finish(&self, gpu: &Gpu, mut encoder: wgpu::CommandEncoder) -> Result<Control> {
        let staging = &self.staging.raw;
        let bytes = self.staging.used();
        encoder.copy_buffer_to_buffer(&self.board.raw, 0, staging, 0, bytes);
        gpu.run(encoder).await?;
        gpu.read(staging, bytes, bytemuck::pod_read_unaligned).await
    }

    pub fn bytes(&self) -> usize {
        let of_grains = [&self.bodies, &self.midstep, &self.slot_data, &self.id_data];
        let of_contacts = [&self.buckets, &self.partners, &self.histories, &self.stash];
        bytes_of(&of_grains) + bytes_of(&of_contacts) + bytes_of(&[&self.board, &self.laws])
    }
}

/// Room for `needed` records of `words` each, and for some more if the adapter has it.
pub fn room_for(gpu: &Gpu, needed: usize, words: u32) -> Result<u32> {
    let most = (gpu.max_binding() / u64::from(4 * words)) as usize;
    if needed > most {
        return Err(failure(format!(
            "{} holds {most} neighbours of soft grains, and there are {needed}; use fewer grains \
             or the CPU",
            gpu.name
        )));
    }
    Ok((needed + needed / 16).min(most) as u32)
}

pub fn write<T: Pod>(gpu: &Gpu, buffer: &Buffer, offset: usize, values: &[T]) {
    (gpu.queue).write_buffer(&buffer.raw, offset as u64, bytemuck::cast_slice(values));
}

pub async fn read<T: Pod>(gpu: &Gpu, buffer: &Buffer) -> Result<Vec<T>> {
    let mut values = vec![T::zeroed(); buffer.used() as usize / size_of::<T>()];
    gpu.guarded_async(async {
        let staging = Buffer::readback(gpu, "grains", buffer.used().min(STAGING_BYTES)).raw;
        let parts = bytemuck::cast_slice_mut::<T, u8>(&mut values);
        for (part, index) in parts.chunks_mut(STAGING_BYTES as usize).zip(0..) {
            let start = index * STAGING_BYTES;
            let bytes = part.len() as u64;
            let mut encoder = gpu.encoder();
            encoder.copy_buffer_to_buffer(&buffer.raw, start, &staging, 0, bytes);
            gpu.run(encoder).await?;
            gpu.read(&staging, bytes, |bytes| part.copy_from_slice(bytes))
                .await?;
        }
        // A browser would keep its memory until the next garbage collection.
        staging.destroy();
        Ok(())
    })
    .await?;
    Ok(values)
}
