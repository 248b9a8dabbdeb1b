//! A wgpu device, and what any shader needs of it: buffers, pipelines, and a recorder that keeps each
//! submission short. It knows no shader by name.

pub mod adapters;
#[cfg(target_arch = "wasm32")]
pub mod browser;
pub mod buffer;
mod cache;
pub mod gpu;
mod guard;
pub mod layout;
#[cfg(not(target_arch = "wasm32"))]
pub mod native;
pub mod pipelines;
pub mod recorder;
pub mod staging;
#[cfg(test)]
pub mod testing;
pub mod timer;
pub mod wait;
