//! A small engine: its device, its bodies, and brute force to hold the results to.

use std::array::from_fn;
use std::sync::LazyLock;

use bytemuck::{Pod, Zeroable};
use cellide::interop::wgpu31::wgpu::util::{BufferInitDescriptor, DeviceExt};
use cellide::interop::wgpu31::wgpu::{self, BufferUsages as Usage};
use cellide::interop::wgpu31::{BodyBuffer, PairBuffer, ResidentFinder};
use cellide::{Aabb, Backend, Bodies, Domain, Method, Pair, PairFinder, Sphere};
use rand::{RngExt, SeedableRng};

use crate::adapter::or_skip;

static ADAPTER: LazyLock<Option<wgpu::Adapter>> = LazyLock::new(|| {
    let descriptor = wgpu::InstanceDescriptor::new_without_display_handle_from_env();
    let instance = wgpu::Instance::new(descriptor);
    let adapter = pollster::block_on(instance.request_adapter(&Default::default()));
    or_skip(adapter.map_err(|_| PairFinder::new(Backend::Gpu).err().unwrap()))
});

pub fn open(required_limits: wgpu::Limits) -> Option<(wgpu::Device, wgpu::Queue)> {
    let descriptor = wgpu::DeviceDescriptor {
        required_limits,
        ..Default::default()
    };
    let request = ADAPTER.as_ref()?.request_device(&descriptor);
    Some(pollster::block_on(request).unwrap())
}

/// A record with its fields in an awkward order.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Body {
    pub flags: u32,
    pub max: [f32; 3],
    pub radius: f32,
    pub min: [f32; 3],
    pub groups: u32,
    pub mask: u32,
    pub unrelated: f32,
}

pub const STRIDE: u64 = size_of::<Body>() as u64;

impl Body {
    pub fn aabb(&self) -> Aabb {
        Aabb::new(self.min, self.max)
    }

    pub fn sphere(&self) -> Sphere {
        Sphere::new(self.min, self.radius)
    }
}

pub fn boxes_in(buffer: &wgpu::Buffer, count: usize) -> BodyBuffer<'_> {
    BodyBuffer::boxes(buffer, count as u32, STRIDE, [20, 4])
}

pub fn spheres_in(buffer: &wgpu::Buffer, count: usize) -> BodyBuffer<'_> {
    BodyBuffer::spheres(buffer, count as u32, STRIDE, [20, 16])
}

/// Bodies of mixed sizes within `reach` of zero. Their corners lie on a lattice or one float step
/// from it, so many only just touch or miss.
pub fn scene(seed: u64, count: usize, reach: i32) -> Vec<Body> {
    let rng = &mut rand::rngs::Xoshiro256PlusPlus::seed_from_u64(seed);
    let body = |index| {
        let corner: [f32; 3] = from_fn(|_| rng.random_range(-4 * reach..4 * reach) as f32 / 4.0);
        let step = if index % 50 == 0 { 1.0 } else { 0.25 };
        Body {
            flags: rng.random(),
            max: corner.map(|x| x + step * rng.random_range(1..5) as f32),
            radius: step * rng.random_range(0..3) as f32,
            min: corner.map(|x| [x, x, x.next_up(), x.next_down()][rng.random_range(0..4)]),
            groups: rng.random_range(0..8),
            mask: rng.random_range(0..8),
            unrelated: f32::NAN,
        }
    };
    (0..count).map(body).collect()
}

pub fn aabbs(bodies: &[Body]) -> Vec<Aabb> {
    bodies.iter().map(Body::aabb).collect()
}

pub fn oracle(domain: Domain, margin: f64) -> PairFinder {
    let mut finder = PairFinder::new(Backend::Cpu).unwrap();
    finder
        .set_method(Method::Brute)
        .set_domain(domain)
        .set_margin(margin);
    finder
}

pub fn brute_force<'a>(bodies: impl Into<Bodies<'a>>) -> Vec<Pair> {
    oracle(Domain::OPEN, 0.0)
        .find(bodies)
        .unwrap()
        .sort()
        .to_vec()
}

pub fn sorted(mut pairs: Vec<Pair>) -> Vec<Pair> {
    pairs.sort_unstable();
    pairs
}

pub struct Engine {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub finder: ResidentFinder,
}

impl Engine {
    pub fn new() -> Option<Self> {
        let (device, queue) = open(wgpu::Limits::default())?;
        let finder = ResidentFinder::new(&device, &queue).unwrap();
        Some(Self {
            device,
            queue,
            finder,
        })
    }

    pub fn buffer<T: Pod>(&self, values: &[T], usage: Usage) -> wgpu::Buffer {
        let (label, contents) = (None, bytemuck::cast_slice(values));
        self.device.create_buffer_init(&BufferInitDescriptor {
            label,
            contents,
            usage,
        })
    }

    pub fn upload<T: Pod>(&self, values: &[T]) -> wgpu::Buffer {
        self.buffer(values, Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST)
    }

    pub fn room_for(&self, pairs: usize) -> PairBuffer {
        PairBuffer::new(&self.finder, pairs as u32).unwrap()
    }

    pub fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&Default::default())
    }

    pub fn run(&self, encoder: wgpu::CommandEncoder) {
        self.queue.submit([encoder.finish()]);
        self.wait();
    }

    fn wait(&self) {
        self.device
            .poll(wgpu::PollType::wait_indefinitely())
            .unwrap();
    }

    pub fn read<T: Pod>(&self, buffer: &wgpu::Buffer) -> Vec<T> {
        let copy = self.buffer(
            &vec![0u8; buffer.size() as usize],
            Usage::MAP_READ | Usage::COPY_DST,
        );
        let mut encoder = self.encoder();
        encoder.copy_buffer_to_buffer(buffer, 0, &copy, 0, buffer.size());
        encoder.map_buffer_on_submit(&copy, wgpu::MapMode::Read, .., Result::unwrap);
        self.run(encoder);
        bytemuck::cast_slice(&copy.get_mapped_range(..).unwrap()).to_vec()
    }

    /// The three dispatch arguments, then `count`, `overflow` and `needed`.
    pub fn status(&self, pairs: &PairBuffer) -> [u32; 6] {
        self.read(pairs.status()).try_into().unwrap()
    }

    /// A complete list, in the order written.
    pub fn list(&self, pairs: &PairBuffer) -> Vec<Pair> {
        let [.., count, overflow, needed] = self.status(pairs);
        assert_eq!((overflow, needed), (0, count));
        self.read(pairs.buffer())[..count as usize].to_vec()
    }

    pub fn fill(&mut self, bodies: &BodyBuffer, pairs: &PairBuffer) {
        let mut encoder = self.encoder();
        self.finder.encode(&mut encoder, bodies, pairs).unwrap();
        self.run(encoder);
    }

    pub fn find(&mut self, bodies: &BodyBuffer) -> Vec<Pair> {
        let pairs = self.room_for(200_000);
        self.fill(bodies, &pairs);
        sorted(self.list(&pairs))
    }
}
