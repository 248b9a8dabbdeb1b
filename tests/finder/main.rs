//! The finder through its public API, on the CPU and, where there is an adapter, the GPU.

mod awaited;
mod broad_phase;
mod case;
mod definition;
mod fallback;
mod frames;
mod generator;
mod hard;
mod neighbours;
#[path = "../common/polling.rs"]
mod polling;
mod random;
mod refusals;
mod unfriendly;
mod worlds;
