//! Searches whose bodies and pairs stay on the GPU, as they do in an engine.

use std::fmt;
use std::time::Instant;

use cellide::Pair;
use cellide::interop::wgpu31::wgpu::{self, BufferUsages as Usage};
use cellide::interop::wgpu31::{BodyBuffer, PairBuffer, ResidentFinder};
use cellide::scene::{BodySet, Sample, Scene};
use rayon::slice::ParallelSliceMut;

use super::report::write_stages;
use crate::Result;
use crate::timing::Stage;

/// On hardware, a submission holds this many searches, so that its latency is a small part of each
/// search's time.
const SEARCHES_PER_SUBMISSION: u32 = 10;

#[derive(serde::Serialize)]
pub struct Resident {
    scene: &'static str,
    bodies: usize,
    pairs: usize,
    /// The extra pairs in the list, which fail to touch by no more than a rounding error.
    close_calls: usize,
    adapter: String,
    software: bool,
    /// The time of one search on the device.
    seconds: f64,
    /// The time that the host takes to record its commands.
    recording_seconds: f64,
    /// The time to copy the bodies up and the pairs down, with no search between.
    transfer_seconds: f64,
}

/// A device of the bench's own, as an engine would have.
pub struct Engine {
    device: wgpu::Device,
    queue: wgpu::Queue,
}

impl Engine {
    /// Opens the adapter with this name, with the features that the finder would use.
    pub fn open(name: &str) -> Result<Self> {
        let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
        let instance = wgpu::Instance::new(descriptor);
        let adapters = pollster::block_on(instance.enumerate_adapters(wgpu::Backends::all()));
        let adapter = (adapters.iter().find(|it| it.get_info().name == name))
            .ok_or_else(|| format!("the adapter {name} has gone"))?;
        let wanted = match std::env::var_os("CELLIDE_NO_SUBGROUPS") {
            Some(_) => wgpu::Features::empty(),
            None => wgpu::Features::SUBGROUP,
        };
        let (device, queue) =
            pollster::block_on(adapter.request_device(&wgpu::DeviceDescriptor {
                required_features: adapter.features() & wanted,
                required_limits: adapter.limits(),
                ..Default::default()
            }))?;
        Ok(Self { device, queue })
    }

    /// Times a scene whose sorted pairs are `exact`, and checks that the list holds them all.
    /// `None` if the scene is too large for one binding.
    pub fn time(
        &self,
        scene: Scene,
        sample: &Sample,
        exact: &[Pair],
        repeats: u32,
    ) -> Result<Option<Resident>> {
        let info = self.device.adapter_info();
        let software = info.device_type == wgpu::DeviceType::Cpu;
        // Close calls are a few in a million.
        let capacity = exact.len() + exact.len() / 10_000 + 10;
        let (bytes, bodies) = bytes_and_count(&sample.bodies)?;
        // The largest buffers are the finder's sorted bodies, at up to 32 bytes each, and the pairs.
        let largest_binding = (32 * bodies as u64).max(8 * capacity as u64);
        let limits = self.device.limits();
        if largest_binding > (limits.max_storage_buffer_binding_size).min(limits.max_buffer_size) {
            log::warn!(
                "{scene} with {bodies} bodies is too large to be resident on {}",
                info.name
            );
            return Ok(None);
        }

        let mut finder = ResidentFinder::new(&self.device, &self.queue)?;
        finder.set_margin(sample.margin);
        let pairs = PairBuffer::new(&finder, capacity as u32)?;
        let buffer = self.upload(bytes)?;
        let moving = describe(&sample.bodies, &buffer)?;
        let mut fixed = None;
        if let Some(set) = &sample.against {
            let buffer = self.upload(bytes_and_count(set)?.0)?;
            let mut encoder = self.encoder();
            fixed = Some(finder.encode_static(&mut encoder, &describe(set, &buffer)?)?);
            self.run(encoder.finish())?;
        }

        let searches = if software { 1 } else { SEARCHES_PER_SUBMISSION };
        let each = |started: Instant| started.elapsed().as_secs_f64() / f64::from(searches);
        let mut recording_seconds = f64::INFINITY;
        let mut seconds = f64::INFINITY;
        let mut needed = 0;
        // The extra round compiles the shaders.
        for _ in 0..=repeats {
            let started = Instant::now();
            let mut encoder = self.encoder();
            for _ in 0..searches {
                match &fixed {
                    Some(fixed) => finder.encode_against(&mut encoder, &moving, fixed, &pairs)?,
                    None => finder.encode(&mut encoder, &moving, &pairs)?,
                }
            }
            let size = pairs.request_size(&mut encoder)?;
            let commands = encoder.finish();
            recording_seconds = recording_seconds.min(each(started));
            let started = Instant::now();
            self.run(commands)?;
            seconds = seconds.min(each(started));
            needed = size.needed()?.ok_or("the searches have not run")? as usize;
        }

        let mut found = vec![Pair::default(); capacity];
        let transfer_seconds = self.time_transfers(bytes, &buffer, &pairs, &mut found, repeats)?;
        found.truncate(needed);
        found.par_sort_unstable();
        verify(&found, needed, exact).map_err(|fault| {
            format!(
                "{scene}, {bodies} bodies: verification failed: the resident search {fault}. This \
                 is a fault in cellide or the GPU driver"
            )
        })?;
        Ok(Some(Resident {
            scene: scene.name(),
            bodies,
            pairs: exact.len(),
            close_calls: needed - exact.len(),
            adapter: info.name,
            software,
            seconds,
            recording_seconds,
            transfer_seconds,
        }))
    }

    /// The least time to copy `bodies` to `target`, and `pairs` to `found`.
    fn time_transfers(
        &self,
        bodies: &[u8],
        target: &wgpu::Buffer,
        pairs: &PairBuffer,
        found: &mut [Pair],
        repeats: u32,
    ) -> Result<f64> {
        let found: &mut [u8] = bytemuck::cast_slice_mut(found);
        let up = self.buffer(bodies.len(), Usage::MAP_WRITE | Usage::COPY_SRC, true);
        let down = self.buffer(found.len(), Usage::MAP_READ | Usage::COPY_DST, false);
        let mut best = f64::INFINITY;
        for _ in 0..=repeats {
            let started = Instant::now();
            let mut view = up.get_mapped_range_mut(..)?;
            view.slice(..bodies.len()).copy_from_slice(bodies);
            drop(view);
            up.unmap();
            let mut encoder = self.encoder();
            encoder.copy_buffer_to_buffer(&up, 0, target, 0, up.size());
            encoder.copy_buffer_to_buffer(pairs.buffer(), 0, &down, 0, found.len() as u64);
            encoder.map_buffer_on_submit(&up, wgpu::MapMode::Write, .., drop);
            encoder.map_buffer_on_submit(&down, wgpu::MapMode::Read, .., drop);
            self.run(encoder.finish())?;
            found.copy_from_slice(&down.get_mapped_range(..found.len() as u64)?);
            down.unmap();
            best = best.min(started.elapsed().as_secs_f64());
        }
        Ok(best)
    }

    fn buffer(&self, bytes: usize, usage: Usage, mapped_at_creation: bool) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            // A binding cannot be empty.
            size: bytes.max(32) as u64,
            usage,
            mapped_at_creation,
        })
    }

    fn upload(&self, bytes: &[u8]) -> Result<wgpu::Buffer> {
        let buffer = self.buffer(bytes.len(), Usage::STORAGE | Usage::COPY_DST, false);
        self.queue.write_buffer(&buffer, 0, bytes);
        self.run(self.encoder().finish())?;
        Ok(buffer)
    }

    fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    fn run(&self, commands: wgpu::CommandBuffer) -> Result {
        self.queue.submit([commands]);
        self.device.poll(wgpu::PollType::wait_indefinitely())?;
        Ok(())
    }
}

fn bytes_and_count(set: &BodySet) -> Result<(&[u8], usize)> {
    match set {
        BodySet::Spheres(spheres) => Ok((bytemuck::cast_slice(spheres), spheres.len())),
        BodySet::Boxes(boxes) => Ok((bytemuck::cast_slice(boxes), boxes.len())),
        _ => Err("this scene's shapes cannot be resident".into()),
    }
}

fn describe<'a>(set: &BodySet, buffer: &'a wgpu::Buffer) -> Result<BodyBuffer<'a>> {
    let count = bytes_and_count(set)?.1 as u32;
    Ok(match set {
        BodySet::Boxes(_) => BodyBuffer::boxes(buffer, count, 24, [0, 12]),
        _ => BodyBuffer::spheres(buffer, count, 16, [0, 12]),
    })
}

/// Both lists are sorted. `needed` is how many pairs the device counted.
fn verify(found: &[Pair], needed: usize, exact: &[Pair]) -> std::result::Result<(), String> {
    if needed > found.len() {
        return Err(format!("found {needed} pairs, and {} touch", exact.len()));
    }
    if let Some(twice) = found.windows(2).find(|two| two[0] == two[1]) {
        return Err(format!("lists ({}, {}) twice", twice[0].i, twice[0].j));
    }
    let mut rest = found.iter();
    match exact.iter().find(|&pair| !rest.any(|it| it == pair)) {
        Some(Pair { i, j }) => Err(format!("lacks ({i}, {j})")),
        None => Ok(()),
    }
}

impl fmt::Display for Resident {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "{} resident on the gpu: {} bodies, {} pairs and {} close calls",
            self.scene, self.bodies, self.pairs, self.close_calls
        )?;
        let stage = |name, seconds| Stage { name, seconds };
        let stages = [
            stage("recording", self.recording_seconds),
            stage("on the device", self.seconds),
        ];
        let total = self.recording_seconds + self.seconds;
        write_stages(out, Some(&self.adapter), self.software, &stages, total)?;
        writeln!(
            out,
            "  holds every pair; copying the bodies up and the pairs down would take {:.3} ms",
            1e3 * self.transfer_seconds
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_may_hold_close_calls_but_no_gap_or_repeat() {
        let [a, b, c] = [1, 2, 3].map(|j| Pair::new(0, j));
        assert_eq!(verify(&[a, b, c], 3, &[a, c]), Ok(()));
        assert_eq!(verify(&[a, c], 2, &[a, b]).unwrap_err(), "lacks (0, 2)");
        assert!(verify(&[a, a], 2, &[a]).unwrap_err().contains("twice"));
        assert!(verify(&[a], 9, &[a]).unwrap_err().contains("found 9"));
    }
}
