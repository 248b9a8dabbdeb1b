//! The grid's shaders, each joined from the files that it needs.

use crate::device::pipelines::{Shader, Trusted};

/// What the two search kernels are specialised for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Variant {
    pub boxes: bool,
    pub labels: bool,
    pub periodic: bool,
    pub tilted: bool,
    /// Whether the host takes the pairs.
    pub for_host: bool,
    pub software: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kernel {
    Bounds,
    Plan,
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
}

/// Joins a stage's source to the files of `shaders/search/common` that it uses.
macro_rules! wgsl {
    ($($common:literal),*; $($stage:literal),+) => {
        concat!(
            include_str!("../../../shaders/common/base.wgsl"),
            $(include_str!(concat!("../../../shaders/search/common/", $common, ".wgsl")),)*
            $(include_str!(concat!("../../../shaders/search/", $stage, ".wgsl")),)+
        )
    };
}

impl Kernel {
    /// The kernels that build an index.
    pub const INDEXING: [Self; 8] = [
        Self::Bounds,
        Self::Plan,
        Self::Keys,
        Self::SortCount,
        Self::SortScan,
        Self::SortScatter { bare_keys: true },
        Self::SortScatter { bare_keys: false },
        Self::Gather,
    ];

    fn source_without_scan(self) -> &'static str {
        match self {
            Self::Bounds => wgsl!("shape", "source", "input", "plan", "bins"; "bounds"),
            Self::Plan => {
                wgsl!("shape", "source", "input", "plan", "bins", "classes"; "plan")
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
        }
    }
}

impl Shader for Kernel {
    fn source(&self, has_subgroups: bool) -> String {
        let scan = match has_subgroups {
            true => include_str!("../../../shaders/common/scan_subgroups.wgsl"),
            false => include_str!("../../../shaders/common/scan.wgsl"),
        };
        match self {
            Self::SortScan | Self::SortScatter { .. } | Self::ScanNeighbours => {
                [self.source_without_scan(), scan].concat()
            }
            _ => self.source_without_scan().to_owned(),
        }
    }

    fn constants(&self) -> Vec<(&'static str, f64)> {
        match *self {
            Self::Pairs(variant) | Self::Heavy(variant) => vec![
                ("BOXES", variant.boxes.into()),
                ("LABELS", variant.labels.into()),
                ("PERIODIC", variant.periodic.into()),
                ("TILTED", variant.tilted.into()),
                ("FOR_HOST", variant.for_host.into()),
                ("SOFTWARE", variant.software.into()),
            ],
            Self::SortScatter { bare_keys } => vec![("BARE_KEYS", bare_keys.into())],
            _ => Vec::new(),
        }
    }

    /// naga's checks are a quarter of the sort's instructions, so the kernels that take the most time
    /// go without.
    fn trust(&self) -> Option<Trusted> {
        let is_hot = matches!(
            self,
            Self::SortCount | Self::SortScan | Self::SortScatter { .. } | Self::Pairs(_)
        );
        // SAFETY: these read their indices and loop bounds from buffers that checked kernels filled,
        // and that only this crate can write.
        is_hot.then(|| unsafe { Trusted::new() })
    }
}
