//! A Markdown table of searches whose bodies and pairs stay on the GPU.
//!
//! `cargo bench --bench resident -- [BODIES...]` times `uniform`, by default at 1M and 16M bodies.

use std::error::Error;
use std::time::Instant;

use cellide::interop::wgpu31::wgpu::util::{BufferInitDescriptor, DeviceExt};
use cellide::interop::wgpu31::{BodyBuffer, PairBuffer, ResidentFinder, wgpu};
use cellide::scene::{BodySet, Scene};
use cellide::{Backend, PairFinder};

/// Searches to a submission, so that the wait for the device is a small part of each.
const SEARCHES: u32 = 10;
const ROUNDS: u32 = 4;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments = std::env::args().skip(1).filter(|word| word != "--bench");
    let mut sizes: Vec<u32> = arguments
        .map(|word| word.parse())
        .collect::<Result<_, _>>()?;
    if sizes.is_empty() {
        sizes = vec![1_000_000, 16_000_000];
    }
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let options = wgpu::RequestAdapterOptions {
        power_preference: wgpu::PowerPreference::HighPerformance,
        ..Default::default()
    };
    let adapter = pollster::block_on(wgpu::Instance::new(descriptor).request_adapter(&options))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
        required_limits: adapter.limits(),
        ..Default::default()
    }))?;
    let info = adapter.get_info();
    println!(
        "{} ({:?}), through {}\n",
        info.name, info.device_type, info.backend
    );
    println!("| bodies | pairs | on the cpu | ms to record | ms to run |");
    println!("|---:|---:|---:|---:|---:|");
    (sizes.into_iter()).try_for_each(|count| print_row(&device, &queue, count))
}

fn print_row(device: &wgpu::Device, queue: &wgpu::Queue, count: u32) -> Result<(), Box<dyn Error>> {
    let BodySet::Spheres(spheres) = Scene::Uniform.generate(count as usize, 0)?.bodies else {
        return Err("the scene is not of spheres".into());
    };
    let exact = PairFinder::new(Backend::Cpu)?.find(&spheres)?.len() as u32;
    // The list keeps its close calls, which are a few in a million.
    let allowed = exact..=exact + exact / 10_000 + 10;
    let mut finder = ResidentFinder::new(device, queue)?;
    let pairs = PairBuffer::new(&finder, *allowed.end())?;
    let buffer = device.create_buffer_init(&BufferInitDescriptor {
        label: None,
        contents: bytemuck::cast_slice(&spheres),
        usage: wgpu::BufferUsages::STORAGE,
    });
    let bodies = BodyBuffer::spheres(&buffer, count, 16, [0, 12]);

    let (mut recording, mut running, mut found) = (f64::MAX, f64::MAX, 0);
    let each = |started: Instant| 1e3 * started.elapsed().as_secs_f64() / f64::from(SEARCHES);
    for _ in 0..ROUNDS {
        let started = Instant::now();
        let mut encoder = device.create_command_encoder(&Default::default());
        for _ in 0..SEARCHES {
            finder.encode(&mut encoder, &bodies, &pairs)?;
        }
        let size = pairs.request_size(&mut encoder)?;
        let commands = encoder.finish();
        recording = recording.min(each(started));

        let started = Instant::now();
        queue.submit([commands]);
        device.poll(wgpu::PollType::wait_indefinitely())?;
        running = running.min(each(started));
        found = size.needed()?.ok_or("the searches have not run")?;
        assert!(allowed.contains(&found), "{found} pairs, not {exact}");
    }
    println!("| {count} | {found} | {exact} | {recording:.3} | {running:.3} |");
    Ok(())
}
