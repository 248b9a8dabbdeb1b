//! The choices that a finder offers, and its report of how a search ran.

use crate::index::{Census, Counters};
use crate::stopwatch::Stage;

/// Where the work runs. The answer is the same everywhere.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Backend {
    /// The CPU, or for large inputs a hardware GPU. A finder that is reused times both and keeps
    /// the quicker. If the GPU fails, it carries on on the CPU.
    #[default]
    Auto,
    /// The adapter that wgpu chooses, even a software one. It never falls back to the CPU.
    Gpu,
    /// The current rayon thread pool.
    Cpu,
}

impl std::fmt::Display for Backend {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter.pad(match self {
            Self::Auto => "auto",
            Self::Gpu => "gpu",
            Self::Cpu => "cpu",
        })
    }
}

/// How pairs are found. The answer is the same for all.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Method {
    /// Sorts bodies into cells.
    #[default]
    Grid,
    /// Tests every pair, on the CPU. It is there to check the others.
    Brute,
    /// Sorts bodies along one axis, and slides a window over them, on the CPU.
    Sweep,
    /// Builds a tree of boxes, on the CPU.
    Tree,
    /// Builds a quadtree or an octree, on the CPU.
    Orthtree,
}

impl Method {
    /// Every method.
    pub const ALL: &[Self] = &[
        Self::Grid,
        Self::Brute,
        Self::Sweep,
        Self::Tree,
        Self::Orthtree,
    ];

    /// Its name on the command line and in Python.
    pub fn name(self) -> &'static str {
        match self {
            Self::Grid => "grid",
            Self::Brute => "brute",
            Self::Sweep => "sweep",
            Self::Tree => "tree",
            Self::Orthtree => "orthtree",
        }
    }
}

/// How the last search ran.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// [`Backend::Gpu`] or [`Backend::Cpu`], once a search has run.
    pub backend: Backend,
    /// The GPU adapter's name, if one was used.
    pub adapter: Option<String>,
    /// The GPU failure that made [`Backend::Auto`] carry on on the CPU.
    pub fallback: Option<String>,
    /// The time of each stage, in order.
    pub stages: Vec<Stage>,
    /// The part of that time in which the host only waited for the GPU. Zero on the CPU.
    pub device_seconds: f64,
    /// Bytes that the back end's buffers and the pair list hold, on the host and the GPU.
    pub bytes: usize,
    /// The work and the structure's size, if they were [asked for](crate::PairFinder::set_counting).
    pub work: Option<(Counters, Census)>,
}
