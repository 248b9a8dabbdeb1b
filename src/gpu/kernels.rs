//! The shaders, and their pipelines, which are compiled when first used.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::soft::stages::Stage;

/// What the two search kernels are specialised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub boxes: bool,
    pub periodic: bool,
    pub tilted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Bounds,
    Classes,
    Spacing,
    Grids,
    Keys,
    SortCount,
    SortScan,
    SortScatter,
    Gather,
    Ranges,
    Pairing,
    Pairs(Variant),
    HeavyPlan,
    Heavy(Variant),
    Deliver,
    Soft(Stage),
}

macro_rules! wgsl {
    ($($common:literal),*; $stage:literal) => {
        concat!(
            include_str!("../../shaders/common/base.wgsl"),
            $(include_str!(concat!("../../shaders/common/", $common, ".wgsl")),)*
            include_str!(concat!("../../shaders/", $stage, ".wgsl")),
        )
    };
}

impl Kernel {
    pub fn source(self) -> &'static str {
        match self {
            Self::Bounds => wgsl!("shape", "source", "input", "bins"; "bounds"),
            Self::Classes => wgsl!("shape", "bins", "plan"; "classes"),
            Self::Spacing => wgsl!("shape", "source", "input", "bins", "plan"; "spacing"),
            Self::Grids => wgsl!("shape", "source", "bins", "plan"; "grids"),
            Self::Keys => wgsl!("shape", "source", "input", "bins", "plan"; "keys"),
            Self::SortCount => wgsl!("sort"; "sort_count"),
            Self::SortScan => wgsl!("sort"; "sort_scan"),
            Self::SortScatter => wgsl!("sort"; "sort_scatter"),
            Self::Gather => wgsl!("shape", "source", "input", "plan"; "gather"),
            Self::Ranges => wgsl!("plan"; "ranges"),
            Self::Pairing => wgsl!("plan", "tally"; "pairing"),
            Self::Pairs(_) => wgsl!("shape", "plan", "tally", "touch", "emit", "query"; "pairs"),
            Self::HeavyPlan => wgsl!("plan", "tally"; "heavy_plan"),
            Self::Heavy(_) => wgsl!("shape", "plan", "tally", "touch", "emit", "query"; "heavy"),
            Self::Deliver => wgsl!("plan", "tally"; "deliver"),
            Self::Soft(stage) => stage.source(),
        }
    }

    fn constants(self) -> Vec<(&'static str, f64)> {
        let variant = match self {
            Self::Pairs(variant) | Self::Heavy(variant) => variant,
            Self::Soft(stage) => return stage.constants(),
            _ => return Vec::new(),
        };
        vec![
            ("BOXES", variant.boxes.into()),
            ("PERIODIC", variant.periodic.into()),
            ("TILTED", variant.tilted.into()),
        ]
    }

    fn compile(self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        let label = format!("cellide {self:?}");
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: Some(&label),
            source: wgpu::ShaderSource::Wgsl(self.source().into()),
        });
        device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some(&label),
            layout: None,
            module: &module,
            entry_point: Some("main"),
            compilation_options: wgpu::PipelineCompilationOptions {
                constants: &self.constants(),
                // The shaders clear what they need, with all lanes rather than one.
                zero_initialize_workgroup_memory: false,
            },
            cache: None,
        })
    }
}

/// One device's pipelines.
#[derive(Default)]
pub struct Pipelines(Mutex<HashMap<Kernel, wgpu::ComputePipeline>>);

impl Pipelines {
    pub fn get(&self, device: &wgpu::Device, kernel: Kernel) -> wgpu::ComputePipeline {
        let mut compiled = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let entry = compiled.entry(kernel);
        entry.or_insert_with(|| kernel.compile(device)).clone()
    }
}
