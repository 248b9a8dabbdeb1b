//! A Rust engine in a browser, which finds pairs on its own WebGPU device through `interop`.
//! `tests/interop.test.js` drives it.

#![cfg(target_arch = "wasm32")]

use cellide::interop::wgpu31::{BodyBuffer, PairBuffer, ResidentFinder, wgpu};
use js_sys::{Promise, Uint32Array};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use wgpu::util::DeviceExt;

/// Each sphere is four floats: its centre, and then its radius.
const STRIDE: u64 = 16;

/// Where `count` is in a `PairStatus`, in words.
const COUNT_WORD: usize = 3;

/// Returns the number of pairs that the search needed room for, and the sorted pairs that fitted.
#[wasm_bindgen(js_name = findPairs)]
pub async fn find_pairs(spheres: &[f32], capacity: u32) -> Result<Vec<JsValue>, JsError> {
    let instance = wgpu::Instance::default();
    let adapter = instance.request_adapter(&Default::default()).await?;
    let (device, queue) = adapter.request_device(&Default::default()).await?;
    let records = device.create_buffer_init(&wgpu::util::BufferInitDescriptor {
        label: Some("spheres"),
        contents: bytemuck::cast_slice(spheres),
        usage: wgpu::BufferUsages::STORAGE,
    });
    let count = (size_of_val(spheres) as u64 / STRIDE) as u32;

    let mut finder = ResidentFinder::new(&device, &queue)?;
    let mut pairs = PairBuffer::new(&finder, capacity)?;
    pairs.set_sorted(true);
    let mut encoder = device.create_command_encoder(&Default::default());
    let bodies = BodyBuffer::spheres(&records, count, STRIDE, [0, 12]);
    finder.encode(&mut encoder, &bodies, &pairs)?;
    let size = pairs.request_size(&mut encoder)?;
    queue.submit([encoder.finish()]);

    // An engine would leave these on the GPU for its own shaders.
    let status = download(&device, &queue, pairs.status()).await?;
    let list = download(&device, &queue, pairs.buffer()).await?;
    let written = &list[..2 * status[COUNT_WORD] as usize];
    Ok(vec![
        size.needed()?.into(),
        Uint32Array::from(written).into(),
    ])
}

async fn download(
    device: &wgpu::Device,
    queue: &wgpu::Queue,
    buffer: &wgpu::Buffer,
) -> Result<Vec<u32>, JsError> {
    let staging = device.create_buffer(&wgpu::BufferDescriptor {
        label: Some("staging"),
        size: buffer.size(),
        usage: wgpu::BufferUsages::MAP_READ | wgpu::BufferUsages::COPY_DST,
        mapped_at_creation: false,
    });
    let mut encoder = device.create_command_encoder(&Default::default());
    encoder.copy_buffer_to_buffer(buffer, 0, &staging, 0, buffer.size());
    queue.submit([encoder.finish()]);

    // A browser cannot block on `poll`, so the callback settles a promise.
    let mapped = Promise::new(&mut |resolve, reject| {
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| {
            let settle = if outcome.is_ok() { resolve } else { reject };
            (settle.call0(&JsValue::NULL)).expect("settling a promise does not throw");
        });
    });
    (JsFuture::from(mapped).await).map_err(|_| JsError::new("the buffer could not be mapped"))?;
    let bytes = staging.get_mapped_range(..)?;
    let words = bytes.as_chunks().0.iter();
    Ok(words.map(|&word| u32::from_le_bytes(word)).collect())
}
