//! Converts bodies to coloured balls in view space, on the host or from the soft solver's GPU
//! buffers.

use super::camera::Space;
use super::colour::{self, Colouring, Rgba};
use super::layout::{
    BY_CONTACTS, BY_SPEED, BY_TYPE, Ball, GrainParams, SHADERS, SHADES, WORKGROUP,
};
use super::resources::{bind, module};
use super::view::View;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::dynamics::soft::gpu::shown::Shown;
use crate::{Particle, Result, parallel};
use bytemuck::Zeroable;
use glam::DVec3;
use wgpu::BufferUsages as Usage;

pub fn ball(space: &Space, centre: DVec3, radius: f64, colour: Rgba) -> Ball {
    let place = space.point(centre).extend(radius / space.unit);
    Ball {
        place: place.as_vec4().into(),
        colour,
    }
}

/// Converts particles on the host. `contacts` has each one's number of contacts, and may be empty
/// unless the view colours by them.
pub fn of_particles(
    particles: &[Particle],
    contacts: &[u32],
    view: &View,
    space: &Space,
) -> Vec<Ball> {
    let ramp = colour::ramp();
    let cut = view.cut_in(space);
    let gain = gain(view);
    let shade = |value: f64| ramp[((value * gain + 0.5) as usize).min(SHADES - 1)];
    parallel::collect(particles.len(), 4096, |index| {
        let body = &particles[index];
        let centre = body.position.into();
        let colour = match view.colouring {
            _ if cut.dot(space.point(centre).extend(1.0)) > 0.0 => [0; 4],
            _ if let Some(marks) = &view.marks => marks.colour(index, centre, space),
            Colouring::Speed => shade(body.speed_squared().sqrt()),
            Colouring::Type => colour::of_kind(body.kind),
            Colouring::Contacts => shade(contacts[index].into()),
            Colouring::Forces => [0; 4],
        };
        ball(space, centre, body.radius, colour)
    })
}

/// The factor from a speed or a number of contacts to an index into the colour ramp.
fn gain(view: &View) -> f64 {
    (SHADES - 1) as f64 / view.colour_limit()
}

/// Converts the soft solver's grains on the GPU, by running `shaders/render/grains.wgsl`.
pub struct Grains {
    pipeline: wgpu::ComputePipeline,
    pairs: Buffer,
}

impl Grains {
    pub fn new(gpu: &Gpu) -> Self {
        let [.., grains] = SHADERS;
        Self {
            pipeline: gpu
                .device
                .create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                    label: Some(grains.0),
                    layout: None,
                    module: &module(gpu, grains),
                    entry_point: None,
                    compilation_options: Default::default(),
                    cache: None,
                }),
            pairs: Buffer::storage_with(gpu, "touching pairs", Usage::empty(), 4),
        }
    }

    /// Fills `balls`. With `counts_pairs`, it also counts the touching pairs.
    pub fn convert(
        &self,
        gpu: &Gpu,
        (shown, kinds): &(Shown, &[u32]),
        view: &View,
        space: &Space,
        balls: &mut Buffer,
        counts_pairs: bool,
    ) {
        let mut params = GrainParams::zeroed();
        params.origin = shown.place(space.origin);
        params.axes = [0, 1, 2].map(|axis| space.axes.col(axis).extend(0.0).as_vec4().into());
        params.cut = view.cut_in(space).as_vec4().into();
        params.per_quantum = shown.quanta(space.unit).recip() as f32;
        params.count = shown.count;
        params.counts_contacts = (counts_pairs || view.colouring == Colouring::Contacts).into();
        let of_row = |row: usize| colour::of_kind(kinds.get(row).copied().unwrap_or(0));
        (params.colouring, params.palette, params.gain) = match view.colouring {
            Colouring::Speed => (
                BY_SPEED,
                colour::ramp(),
                (gain(view) * shown.speed_unit()) as f32,
            ),
            Colouring::Type => (BY_TYPE, std::array::from_fn(of_row), 0.0),
            Colouring::Forces => (BY_TYPE, [[0; 4]; SHADES], 0.0),
            Colouring::Contacts => (BY_CONTACTS, colour::ramp(), gain(view) as f32),
        };
        balls.resize(gpu, u64::from(shown.count) * size_of::<Ball>() as u64);
        let params = Buffer::uniform(gpu, &params);
        let buffers = [
            &params,
            shown.bodies,
            shown.slot_data,
            shown.partners,
            balls,
            &self.pairs,
        ];
        let group = bind(
            gpu,
            &self.pipeline.get_bind_group_layout(0),
            2,
            buffers.map(Buffer::binding),
        );

        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        encoder.clear_buffer(&self.pairs.raw, 0, None);
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&self.pipeline);
        pass.set_bind_group(0, &group, &[]);
        let groups = shown.count.div_ceil(WORKGROUP);
        let rows = groups.div_ceil(u16::MAX.into());
        pass.dispatch_workgroups(groups.div_ceil(rows), rows, 1);
        drop(pass);
        gpu.queue.submit([encoder.finish()]);
    }

    /// The number of touching pairs that the last [`convert`](Self::convert) counted.
    pub async fn pairs(&self, gpu: &Gpu) -> Result<usize> {
        // A kept buffer would stay mapped if this future were dropped.
        let readback = Buffer::readback(gpu, "touching pairs", 4).raw;
        let mut encoder = gpu.encoder();
        encoder.copy_buffer_to_buffer(&self.pairs.raw, 0, &readback, 0, 4);
        gpu.submit(encoder);
        let count = gpu.read(&readback, 4, bytemuck::pod_read_unaligned::<u32>);
        Ok(count.await? as usize)
    }
}
