//! Sums the densities of smoothed particle hydrodynamics in a shader, from neighbour lists that never
//! leave the GPU. A thread takes one particle and only reads its neighbours, so it needs no atomics.

use cellide::interop::wgpu31::wgpu::util::{BufferInitDescriptor, DeviceExt};
use cellide::interop::wgpu31::wgpu::{self, BufferUsages as Usage};
use cellide::interop::wgpu31::{BodyBuffer, NeighbourBuffer, ResidentFinder};

/// A block of water, in SI units.
const SIDE: u32 = 20;
const COUNT: u32 = SIDE * SIDE * SIDE;
const SPACING: f32 = 0.01;
const REST_DENSITY: f32 = 1000.0;
/// The distance at which the smoothing kernel falls to zero.
const SUPPORT: f32 = 2.4 * SPACING;

const SHADER: &str = "
override SUPPORT: f32;

@group(0) @binding(0) var<storage> status: NeighbourStatus;
@group(0) @binding(1) var<storage> offsets: array<u32>;
@group(0) @binding(2) var<storage> indices: array<u32>;
@group(0) @binding(3) var<storage> order: array<u32>;
// A position, and then a mass.
@group(0) @binding(4) var<storage> particles: array<vec4f>;
@group(0) @binding(5) var<storage, read_write> densities: array<f32>;

// Monaghan's cubic spline.
fn weight(separation: f32) -> f32 {
    let q = separation / SUPPORT;
    let outer = max(1.0 - q, 0.0);
    let inner = max(0.5 - q, 0.0);
    let shape = outer * outer * outer - 4.0 * inner * inner * inner;
    return 16.0 / (3.14159265 * SUPPORT * SUPPORT * SUPPORT) * shape;
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let thread = id.y * groups.x * 64u + id.x;
    if thread >= status.bodies || status.overflow != 0u {
        return;
    }
    // In cell order, the threads of a workgroup read much the same neighbours.
    let index = order[thread];
    let own = particles[index];
    var density = own.w * weight(0.0);
    for (var entry = offsets[index]; entry < offsets[index + 1u]; entry++) {
        let other = particles[indices[entry]];
        density += other.w * weight(distance(own.xyz, other.xyz));
    }
    densities[index] = density;
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()))?;
    let (device, queue) = pollster::block_on(adapter.request_device(&Default::default()))?;
    let label = None;
    let create = |contents: &[u8], usage| {
        device.create_buffer_init(&BufferInitDescriptor {
            label,
            contents,
            usage,
        })
    };

    let particle = |index: u32| {
        let site = [index % SIDE, index / SIDE % SIDE, index / (SIDE * SIDE)];
        let [x, y, z] = site.map(|place| place as f32 * SPACING);
        [x, y, z, REST_DENSITY * SPACING.powi(3)]
    };
    let particles: Vec<[f32; 4]> = (0..COUNT).map(particle).collect();
    let particles = create(bytemuck::cast_slice(&particles), Usage::STORAGE);
    let zeros = vec![0; 4 * COUNT as usize];
    let densities = create(&zeros, Usage::STORAGE | Usage::COPY_SRC);

    // Points pair when they are within the margin of each other.
    let mut finder = ResidentFinder::new(&device, &queue)?;
    finder.set_margin(SUPPORT.into());
    let mut neighbours = NeighbourBuffer::new(&finder, COUNT, 64 * COUNT)?;
    // Sorted lists give the same sums, bit for bit, on every run.
    neighbours.set_sorted(true);

    let source = format!("{}{SHADER}", NeighbourBuffer::STATUS_WGSL);
    let source = wgpu::ShaderSource::Wgsl(source.into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    let sum_densities = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module,
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &[("SUPPORT", SUPPORT.into())],
            ..Default::default()
        },
        cache: None,
    });
    let buffers = [
        neighbours.status(),
        neighbours.offsets(),
        neighbours.indices(),
        neighbours.order(),
        &particles,
        &densities,
    ];
    let entries = (0..).zip(buffers).map(|(binding, buffer)| {
        let resource = buffer.as_entire_binding();
        wgpu::BindGroupEntry { binding, resource }
    });
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout: &sum_densities.get_bind_group_layout(0),
        entries: &entries.collect::<Vec<_>>(),
    });

    // One step: the search, then the sum, in one submission.
    let mut encoder = device.create_command_encoder(&Default::default());
    let points = BodyBuffer::points(&particles, COUNT, 16, 0);
    finder.encode_neighbours(&mut encoder, &points, &neighbours)?;
    {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&sum_densities);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups_indirect(neighbours.status(), 0);
    }
    let size = neighbours.request_size(&mut encoder)?;

    // A solver would not wait. This only does so to print the result.
    let copy = create(&zeros, Usage::MAP_READ | Usage::COPY_DST);
    encoder.copy_buffer_to_buffer(&densities, 0, &copy, 0, copy.size());
    encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let needed = size.needed()?.ok_or("the step has not run")?;
    if needed > neighbours.capacity() {
        return Err(format!("the lists need room for {needed} neighbours").into());
    }
    let densities: Vec<f32> = bytemuck::cast_slice(&copy.get_mapped_range(..)?).to_vec();
    let middle = SIDE / 2 * (1 + SIDE + SIDE * SIDE);
    println!(
        "{needed} neighbours; the density is {:.0} kg/m³ in the middle, and {:.0} at a corner",
        densities[middle as usize], densities[0]
    );
    Ok(())
}
