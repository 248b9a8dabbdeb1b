//! Finds pairs on an engine's own device, and feeds them to its own shader with no readback between.

use cellide::interop::wgpu31::wgpu::util::{BufferInitDescriptor, DeviceExt};
use cellide::interop::wgpu31::wgpu::{self, BufferUsages as Usage};
use cellide::interop::wgpu31::{BodyBuffer, PairBuffer, ResidentFinder};

/// A stand-in for a narrow phase: it counts each body's contacts.
const SHADER: &str = "
@group(0) @binding(0) var<storage> status: PairStatus;
@group(0) @binding(1) var<storage> pairs: array<vec2u>;
@group(0) @binding(2) var<storage, read_write> contacts: array<atomic<u32>>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u, @builtin(num_workgroups) groups: vec3u) {
    let index = id.y * groups.x * 64u + id.x;
    if index < status.count {
        let pair = pairs[index];
        atomicAdd(&contacts[pair.x], 1u);
        atomicAdd(&contacts[pair.y], 1u);
    }
}";

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let instance = wgpu::Instance::default();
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

    // A 10 × 10 × 10 lattice of spheres, each a centre and a radius.
    let sphere = |n: u16| {
        [
            f32::from(n % 10),
            f32::from(n / 10 % 10),
            f32::from(n / 100),
            0.55,
        ]
    };
    let spheres: Vec<[f32; 4]> = (0..1000).map(sphere).collect();
    let spheres = create(bytemuck::cast_slice(&spheres), Usage::STORAGE);
    let contacts = create(&[0; 4000], Usage::STORAGE | Usage::COPY_SRC);

    let mut finder = ResidentFinder::new(&device, &queue)?;
    let pairs = PairBuffer::new(&finder, 4096)?;

    let source = wgpu::ShaderSource::Wgsl(format!("{}{SHADER}", PairBuffer::STATUS_WGSL).into());
    let module = &device.create_shader_module(wgpu::ShaderModuleDescriptor { label, source });
    let narrow_phase = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label,
        layout: None,
        module,
        entry_point: Some("main"),
        compilation_options: Default::default(),
        cache: None,
    });
    let entry = |binding, resource| wgpu::BindGroupEntry { binding, resource };
    let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
        label,
        layout: &narrow_phase.get_bind_group_layout(0),
        entries: &[
            entry(0, pairs.status().as_entire_binding()),
            entry(1, pairs.binding()),
            entry(2, contacts.as_entire_binding()),
        ],
    });

    // One frame: the broad phase, then the engine's shader, in one submission.
    let mut encoder = device.create_command_encoder(&Default::default());
    let bodies = BodyBuffer::spheres(&spheres, 1000, 16, [0, 12]);
    finder.encode(&mut encoder, &bodies, &pairs)?;
    {
        let mut pass = encoder.begin_compute_pass(&Default::default());
        pass.set_pipeline(&narrow_phase);
        pass.set_bind_group(0, &bindings, &[]);
        pass.dispatch_workgroups_indirect(pairs.status(), 0);
    }
    let size = pairs.request_size(&mut encoder)?;

    // An engine would not wait. This only does so to print the result.
    let copy = create(&[0; 4000], Usage::MAP_READ | Usage::COPY_DST);
    encoder.copy_buffer_to_buffer(&contacts, 0, &copy, 0, 4000);
    encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., drop);
    queue.submit([encoder.finish()]);
    device.poll(wgpu::PollType::wait_indefinitely())?;
    let counts: Vec<u32> = bytemuck::cast_slice(&copy.get_mapped_range(..)?).to_vec();
    let needed = size.needed()?.ok_or("the frame has not run")?;
    println!(
        "{needed} pairs; a corner has {} contacts, and the middle {}",
        counts[0], counts[555]
    );
    Ok(())
}
