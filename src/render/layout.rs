//! The shaders of `shaders/render/`, and the structs and constants that the host shares with them.

use bytemuck::{Pod, Zeroable};

pub use crate::device::layout::WORKGROUP;
use crate::device::layout::shared_structs;
use crate::dynamics::soft::gpu::layout::Wide;

pub const SHADES: usize = 256;
pub const BY_SPEED: u32 = 0;
pub const BY_TYPE: u32 = 1;
pub const BY_CONTACTS: u32 = 2;

shared_structs! {
    Lens { inverse_aspect: f32, perspective: f32, pixel: f32, depth_fade_rate: f32 }
    Ball { place: [f32; 4], colour: [u8; 4] }
    GrainParams {
        origin: Wide, axes: [[f32; 4]; 3], cut: [f32; 4], palette: [[u8; 4]; SHADES],
        per_quantum: f32, gain: f32, colouring: u32, count: u32, counts_contacts: u32; padding: 3
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Vertex {
    pub point: [f32; 3],
    pub colour: [u8; 4],
}

/// One instance of a model, in view space.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Instance {
    pub axes: [[f32; 3]; 3],
    pub centre: [f32; 3],
    pub colour: [u8; 4],
}

macro_rules! joined {
    ($($file:literal),*) => {
        concat!($(include_str!(concat!("../../shaders/", $file, ".wgsl"))),*)
    };
}

/// The name and the source of each shader.
pub const SHADERS: [(&str, &str); 5] = [
    (
        "spheres",
        joined!("render/lens", "render/light", "render/spheres"),
    ),
    (
        "solids",
        joined!("render/lens", "render/light", "render/solids"),
    ),
    ("mesh", joined!("render/lens", "render/mesh")),
    ("compose", joined!("render/compose")),
    (
        "grains",
        joined!(
            "common/base",
            "soft/common/wide",
            "soft/common/state",
            "render/grains"
        ),
    ),
];
