//! A wgpu device, and what any shader needs of it: buffers, pipelines, and a recorder that keeps each
//! submission short. It knows no shader by name.

pub mod adapters;
pub mod buffer;
mod cache;
pub mod gpu;
pub mod layout;
pub mod pipelines;
pub mod recorder;
pub mod staging;
#[cfg(test)]
pub mod testing;
pub mod timer;
