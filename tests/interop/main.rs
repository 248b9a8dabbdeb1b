//! `interop::wgpu31`, used as an engine would, on a device with exactly WebGPU's default limits.

#[path = "../common/adapter.rs"]
mod adapter;
mod engine;
mod misuse;
mod neighbours;
mod output;
mod searches;
