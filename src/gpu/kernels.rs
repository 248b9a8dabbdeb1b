//! The shaders, and their pipelines, which are compiled when first used.

use std::collections::HashMap;
use std::sync::{Mutex, PoisonError};

use super::soft::stages::Stage;

/// What the two search kernels are specialised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub boxes: bool,
    pub filters: bool,
    pub periodic: bool,
    pub tilted: bool,
    /// Whether the host takes the pairs.
    pub for_host: bool,
    pub software: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Bounds,
    Spacing,
    Keys,
    SortCount,
    SortScan,
    SortScatter { bare_keys: bool },
    Gather,
    Pairing,
    Pairs(Variant),
    Heavy(Variant),
    Deliver,
    CountNeighbours,
    ReduceNeighbours,
    ScanNeighbours,
    FillNeighbours,
    Swept,
    Soft(Stage),
}

/// Joins a stage's source to the files of `shaders/common` that it uses.
macro_rules! wgsl {
    ($($common:literal),*; $($stage:literal),+) => {
        concat!(
            include_str!("../../shaders/common/base.wgsl"),
            $(include_str!(concat!("../../shaders/common/", $common, ".wgsl")),)*
            $(include_str!(concat!("../../shaders/", $stage, ".wgsl")),)+
        )
    };
}

impl Kernel {
    /// The kernels that build an index.
    pub const INDEXING: [Self; 8] = [
        Self::Bounds,
        Self::Spacing,
        Self::Keys,
        Self::SortCount,
        Self::SortScan,
        Self::SortScatter { bare_keys: true },
        Self::SortScatter { bare_keys: false },
        Self::Gather,
    ];

    /// The whole WGSL source, for a device with or without subgroups.
    pub fn source(self, has_subgroups: bool) -> String {
        let scan = match has_subgroups {
            true => include_str!("../../shaders/common/scan_subgroups.wgsl"),
            false => include_str!("../../shaders/common/scan.wgsl"),
        };
        match self {
            Self::SortScan | Self::SortScatter { .. } | Self::ScanNeighbours => {
                [self.source_without_scan(), scan].concat()
            }
            _ => self.source_without_scan().to_owned(),
        }
    }

    fn source_without_scan(self) -> &'static str {
        match self {
            Self::Bounds => wgsl!("shape", "source", "input", "plan", "bins"; "bounds"),
            Self::Spacing => {
                wgsl!("shape", "source", "input", "plan", "bins", "classes"; "spacing")
            }
            Self::Keys => {
                wgsl!("shape", "source", "input", "plan", "bins", "grids", "sort"; "keys")
            }
            Self::SortCount => wgsl!("sort"; "sort_count"),
            Self::SortScan => wgsl!("sort"; "sort_scan"),
            Self::SortScatter { .. } => wgsl!("sort"; "sort_scatter"),
            Self::Gather => wgsl!("shape", "source", "input", "plan"; "gather"),
            Self::Pairing => wgsl!("plan", "tally"; "pairing"),
            Self::Pairs(_) => wgsl!("shape", "plan", "tally", "touch", "emit", "query"; "pairs"),
            Self::Heavy(_) => wgsl!("shape", "plan", "tally", "touch", "emit", "query"; "heavy"),
            Self::Deliver => wgsl!("plan", "tally", "status"; "deliver"),
            Self::CountNeighbours => {
                wgsl!("plan", "tally", "status"; "neighbours/common", "neighbours/count")
            }
            Self::ReduceNeighbours => {
                wgsl!("plan", "tally", "status"; "neighbours/common", "neighbours/reduce")
            }
            Self::ScanNeighbours => {
                wgsl!("plan", "tally", "status"; "neighbours/common", "neighbours/scan")
            }
            Self::FillNeighbours => {
                wgsl!("plan", "tally", "status"; "neighbours/common", "neighbours/fill")
            }
            Self::Swept => wgsl!(; "swept"),
            Self::Soft(stage) => stage.source(),
        }
    }

    fn constants(self) -> Vec<(&'static str, f64)> {
        match self {
            Self::Pairs(variant) | Self::Heavy(variant) => vec![
                ("BOXES", variant.boxes.into()),
                ("FILTERS", variant.filters.into()),
                ("PERIODIC", variant.periodic.into()),
                ("TILTED", variant.tilted.into()),
                ("FOR_HOST", variant.for_host.into()),
                ("SOFTWARE", variant.software.into()),
            ],
            Self::SortScatter { bare_keys } => vec![("BARE_KEYS", bare_keys.into())],
            Self::Soft(stage) => stage.constants(),
            _ => Vec::new(),
        }
    }

    /// The checks that naga adds to every index and loop. They are a quarter of the sort's
    /// instructions, so release builds leave them out of the kernels that take the most time.
    fn runtime_checks(self) -> wgpu::ShaderRuntimeChecks {
        let is_hot = matches!(
            self,
            Self::SortCount | Self::SortScan | Self::SortScatter { .. } | Self::Pairs(_)
        );
        match is_hot && !cfg!(debug_assertions) {
            true => wgpu::ShaderRuntimeChecks::unchecked(),
            false => wgpu::ShaderRuntimeChecks::checked(),
        }
    }

    fn compile(self, device: &wgpu::Device) -> wgpu::ComputePipeline {
        let label = format!("cellide {self:?}");
        let source = self.source(device.features().contains(wgpu::Features::SUBGROUP));
        let descriptor = wgpu::ShaderModuleDescriptor {
            label: Some(&label),
            source: wgpu::ShaderSource::Wgsl(source.into()),
        };
        // SAFETY: the unchecked kernels take no index or loop bound from the caller's data. They
        // read them from buffers that checked kernels filled, and that only this crate can write.
        let module =
            unsafe { device.create_shader_module_trusted(descriptor, self.runtime_checks()) };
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
