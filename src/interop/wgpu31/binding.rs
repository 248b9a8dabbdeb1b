//! Checks the caller's buffers before any command names them, since one bad command spoils the
//! caller's whole encoder.

use std::ops::Range;

use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::{Error, Result};

pub const WORD: u64 = 4;

/// Converts an offset or a stride from bytes to 32-bit words, or refuses it.
pub fn words(name: &'static str, what: &str, bytes: u64) -> Result<u32> {
    let words = u32::try_from(bytes)
        .ok()
        .filter(|_| bytes.is_multiple_of(WORD));
    words.map(|bytes| bytes / WORD as u32).ok_or_else(|| {
        let reason = format!("the {what} is {bytes} bytes, and must be a multiple of 4 below 2^32");
        Error::setting(name, reason)
    })
}

/// A storage binding that covers `bytes` of `raw`, and the word in it at which they start.
pub fn bind(
    gpu: &Gpu,
    name: &'static str,
    raw: &wgpu::Buffer,
    bytes: Range<u64>,
) -> Result<(Buffer, u32)> {
    let alignment = u64::from(gpu.device.limits().min_storage_buffer_offset_alignment);
    let lead = bytes.start % alignment;
    let start = bytes.start - lead;
    let size = bytes.end - start;
    let limit = gpu.max_binding();
    let reason = if !raw.usage().contains(wgpu::BufferUsages::STORAGE) {
        format!(
            "the buffer's usage is {:?}, and must include STORAGE",
            raw.usage()
        )
    } else if !lead.is_multiple_of(WORD) {
        format!(
            "the offset is {} bytes, and must be a multiple of 4",
            bytes.start
        )
    } else if bytes.end > raw.size() {
        format!(
            "{} bytes are needed, and the buffer has {}",
            bytes.end,
            raw.size()
        )
    } else if size > limit {
        format!(
            "{size} bytes are needed in one binding, and the device allows {limit}; raise its \
             max_storage_buffer_binding_size"
        )
    } else {
        let buffer = Buffer::borrowed(raw, start, size);
        return check_usable(gpu, name, &buffer).map(|()| (buffer, (lead / WORD) as u32));
    };
    Err(Error::setting(name, reason))
}

/// Refuses a buffer that is destroyed or from another device, which only wgpu can tell.
pub fn check_usable(gpu: &Gpu, name: &'static str, buffer: &Buffer) -> Result<()> {
    let entry = wgpu::BindGroupLayoutEntry {
        binding: 0,
        visibility: wgpu::ShaderStages::COMPUTE,
        ty: wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: true },
            has_dynamic_offset: false,
            min_binding_size: None,
        },
        count: None,
    };
    let label = Some(name);
    let device = &gpu.device;
    let trial = gpu.guarded(|| {
        let entries = &[entry];
        let layout =
            &device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor { label, entries });
        let resource = buffer.binding();
        let entries = &[wgpu::BindGroupEntry {
            binding: 0,
            resource,
        }];
        Ok(device.create_bind_group(&wgpu::BindGroupDescriptor {
            label,
            layout,
            entries,
        }))
    });
    trial.map(drop).map_err(|error| {
        let reason = format!("the buffer must be alive and from the finder's device, but {error}");
        Error::setting(name, reason)
    })
}

/// The size of the caller's workgroups, if dispatch arguments can be worked out for it.
pub fn checked_workgroup_size(size: u32) -> Result<u32> {
    if !(1..=1 << 20).contains(&size) {
        let reason = format!("is {size}, and must be from 1 to 2^20");
        return Err(Error::setting("workgroup_size", reason));
    }
    Ok(size)
}
