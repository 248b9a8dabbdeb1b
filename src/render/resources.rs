//! Helpers that create and fill GPU resources.

use bytemuck::Pod;
use wgpu::{TextureFormat, TextureUsages as Usage};

use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;

pub fn module(gpu: &Gpu, (label, source): (&str, &str)) -> wgpu::ShaderModule {
    gpu.device
        .create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        })
}

/// Makes a bind group of resources with consecutive binding numbers, starting at `first`.
pub fn bind<const N: usize>(
    gpu: &Gpu,
    layout: &wgpu::BindGroupLayout,
    first: u32,
    resources: [wgpu::BindingResource; N],
) -> wgpu::BindGroup {
    let entry = |(binding, resource)| wgpu::BindGroupEntry { binding, resource };
    let entries: Vec<_> = (first..).zip(resources).map(entry).collect();
    gpu.device.create_bind_group(&wgpu::BindGroupDescriptor {
        label: None,
        layout,
        entries: &entries,
    })
}

pub fn texture(
    gpu: &Gpu,
    [width, height]: [u32; 2],
    format: TextureFormat,
    usage: Usage,
) -> wgpu::Texture {
    gpu.device.create_texture(&wgpu::TextureDescriptor {
        label: Some("picture"),
        size: wgpu::Extent3d {
            width,
            height,
            depth_or_array_layers: 1,
        },
        mip_level_count: 1,
        sample_count: 1,
        dimension: wgpu::TextureDimension::D2,
        format,
        usage,
        view_formats: &[],
        texture_binding_view_dimension: None,
    })
}

/// Resizes a buffer to fit `values`, and writes them to it.
pub fn upload<T: Pod>(gpu: &Gpu, buffer: &mut Buffer, values: &[T]) {
    buffer.resize(gpu, size_of_val(values) as u64);
    gpu.queue
        .write_buffer(&buffer.raw, 0, bytemuck::cast_slice(values));
}
