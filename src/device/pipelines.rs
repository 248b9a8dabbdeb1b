//! Compute pipelines, which are compiled when first used.

use std::collections::HashMap;
use std::fmt::Debug;
use std::sync::{Arc, Mutex};

use super::wait::IS_BROWSER;
use crate::parallel;

/// A compute shader whose entry point is `main`. Its `Debug` output is the key under which its
/// pipeline is cached, so different shaders must print differently.
pub trait Shader: Debug {
    /// The whole WGSL source, for a device with or without subgroups.
    fn source(&self, has_subgroups: bool) -> String;

    /// The values of its overrides.
    fn constants(&self) -> Vec<(&'static str, f64)>;

    /// Whether it may be compiled without naga's checks on indices and loops.
    fn trust(&self) -> Option<Trusted> {
        None
    }
}

/// A promise that a shader stays within its buffers and ends, whatever the user's data.
pub struct Trusted(());

impl Trusted {
    /// # Safety
    /// The shader must take no index or loop bound from memory that the user can write.
    pub unsafe fn new() -> Self {
        Self(())
    }
}

/// One device's pipelines.
#[derive(Clone, Default)]
pub struct Pipelines(Arc<Mutex<HashMap<String, wgpu::ComputePipeline>>>);

impl Pipelines {
    pub fn get<S: Shader>(&self, device: &wgpu::Device, shader: &S) -> wgpu::ComputePipeline {
        let label = format!("{}::{shader:?}", std::any::type_name::<S>());
        let mut compiled = parallel::lock(&self.0);
        let entry = compiled.entry(label);
        (entry.or_insert_with_key(|label| compile(device, label, shader))).clone()
    }
}

fn compile(device: &wgpu::Device, label: &str, shader: &dyn Shader) -> wgpu::ComputePipeline {
    let has_subgroups = device.features().contains(wgpu::Features::SUBGROUP);
    let mut source = shader.source(has_subgroups);
    // A browser demands this directive, and naga refuses it.
    if has_subgroups && IS_BROWSER {
        source.insert_str(0, "enable subgroups;\n");
    }
    let descriptor = wgpu::ShaderModuleDescriptor {
        label: Some(label),
        source: wgpu::ShaderSource::Wgsl(source.into()),
    };
    // Debug builds keep the checks, so that the tests run with them.
    let module = match shader.trust().filter(|_| !cfg!(debug_assertions)) {
        // SAFETY: that is what a `Trusted` promises.
        Some(_) => unsafe {
            device.create_shader_module_trusted(descriptor, wgpu::ShaderRuntimeChecks::unchecked())
        },
        None => device.create_shader_module(descriptor),
    };
    device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
        label: Some(label),
        layout: None,
        module: &module,
        entry_point: Some("main"),
        compilation_options: wgpu::PipelineCompilationOptions {
            constants: &shader.constants(),
            // Each shader clears the workgroup memory that it needs with all its lanes. The
            // automatic clearing would use only one.
            zero_initialize_workgroup_memory: false,
        },
        cache: None,
    })
}
