//! A device from the dependent's own wgpu, and not from cellide's re-export.

use cellide::interop::wgpu31::{BodyBuffer, PairBuffer, ResidentFinder};
use outside::{LATTICE_PAIRS, lattice};
use wgpu::util::{BufferInitDescriptor, DeviceExt};

#[test]
fn resident_bodies_give_the_pairs() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::default();
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let numbers = lattice()
        .into_iter()
        .flat_map(|sphere| sphere.centre.into_iter().chain([sphere.radius]));
    let spheres = device.create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: &numbers.flat_map(f32::to_le_bytes).collect::<Vec<_>>(),
        usage: wgpu::BufferUsages::STORAGE,
    });

    let mut finder = ResidentFinder::new(&device, &queue)?;
    let pairs = PairBuffer::new(&finder, 4096)?;
    let mut encoder = device.create_command_encoder(&Default::default());
    let bodies = BodyBuffer::spheres(&spheres, 1000, 16, [0, 12]);
    finder.encode(&mut encoder, &bodies, &pairs)?;
    let size = pairs.request_size(&mut encoder)?;
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    assert_eq!(size.needed()?, Some(LATTICE_PAIRS.try_into()?));
    Ok(())
}
