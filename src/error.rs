//! The one error type.

const TO_GET_A_GPU: &str = match cfg!(target_arch = "wasm32") {
    true => "use a browser with WebGPU",
    false => {
        "install a Vulkan, Metal or DirectX 12 driver (on Debian or Ubuntu, `apt install \
         mesa-vulkan-drivers libvulkan1`)"
    }
};

const TO_DRAW: &str = match cfg!(target_arch = "wasm32") {
    true => TO_GET_A_GPU,
    false => {
        "install a Vulkan, Metal or DirectX 12 driver (on Debian or Ubuntu, `apt install \
         mesa-vulkan-drivers libvulkan1` gives one that needs no GPU and no screen)"
    }
};

/// What cellide's fallible functions return.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a call failed. The value it was called on stays usable.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A body holds a value that makes no sense, or one past a limit.
    #[error("body {index}: {reason}")]
    #[non_exhaustive]
    Body {
        /// The body's zero-based position in its set.
        index: usize,
        /// The value, and what is allowed.
        reason: String,
    },

    /// An argument or setting is outside its range.
    #[error("{name}: {reason}")]
    #[non_exhaustive]
    Setting {
        /// The setting's name.
        name: &'static str,
        /// The value, and what is allowed.
        reason: String,
    },

    /// More pairs touch than the search may return.
    #[error("{}", too_many_pairs(*limit, cause.as_deref()))]
    #[non_exhaustive]
    TooManyPairs {
        /// The `max_pairs` in force.
        limit: usize,
        /// In a search for neighbours, the cut-off and the system that gave so many.
        cause: Option<String>,
    },

    /// The work needs more memory than the process can get.
    #[error("out of memory: {reason}")]
    #[non_exhaustive]
    OutOfMemory {
        /// What needs how much.
        reason: String,
    },

    /// The flag of [`PairFinder::set_interrupt`](crate::PairFinder::set_interrupt) or of
    /// [`interruptible`](crate::interruptible) was set.
    #[error("the call was interrupted")]
    Interrupted,

    /// A soft simulation became unstable. It stands at the end of the step that went wrong.
    #[error("the run blew up in step {step}: grain {id} {reason}")]
    #[non_exhaustive]
    BlowUp {
        /// The step, counted from one as in [`Totals::steps`](crate::Totals::steps).
        step: u64,
        /// The grain's [id](crate::State::ids).
        id: u64,
        /// What happened to it, and what to change.
        reason: String,
    },

    /// A file is malformed or truncated, or cannot hold what it was given.
    #[error("{}{}: {reason}", path.display(), line.map_or(String::new(), |line| format!(", line {line}")))]
    #[non_exhaustive]
    File {
        /// The file.
        path: std::path::PathBuf,
        /// The line, counted from one, in a text file.
        line: Option<u64>,
        /// The value, and what to do about it.
        reason: String,
    },

    /// The system could not read or write a file.
    #[error("{}: {cause}", path.display())]
    #[non_exhaustive]
    Io {
        /// The file.
        path: std::path::PathBuf,
        /// What the system reported.
        cause: std::io::Error,
    },

    /// The GPU back end was asked for, and wgpu found no adapter that runs compute shaders.
    #[error("no GPU adapter was found ({reason}); {TO_GET_A_GPU}, or use the cpu back end")]
    #[non_exhaustive]
    NoAdapter {
        /// What wgpu reported.
        reason: String,
    },

    /// A picture was asked for, and wgpu found no adapter to draw it.
    #[error("drawing needs a graphics adapter, and none was found ({reason}); {TO_DRAW}")]
    #[non_exhaustive]
    CannotDraw {
        /// What wgpu reported.
        reason: String,
    },

    /// Another process failed, in work that they did [together](crate::Ranks::together).
    #[error("{reason}")]
    #[non_exhaustive]
    Rank {
        /// Its number.
        rank: usize,
        /// Its error's message.
        reason: String,
    },

    /// The GPU was lost, ran out of memory or could not finish the work.
    #[error("the GPU failed: {reason}")]
    #[non_exhaustive]
    Gpu {
        /// What went wrong.
        reason: String,
    },
}

impl Error {
    pub(crate) fn body(index: usize, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::Body { index, reason }
    }

    /// For a list that is held in blocks: makes a body's position count from the start of the whole list.
    pub(crate) fn in_block(self, first: u64) -> Self {
        match self {
            Self::Body { index, reason } => Self::body(first as usize + index, reason),
            other => other,
        }
    }

    pub(crate) fn setting(name: &'static str, reason: impl Into<String>) -> Self {
        let reason = reason.into();
        Self::Setting { name, reason }
    }

    pub(crate) fn too_many_pairs(limit: usize) -> Self {
        Self::TooManyPairs { limit, cause: None }
    }
}

fn too_many_pairs(limit: usize, cause: Option<&str>) -> String {
    match cause {
        Some(cause) => format!(
            "{cause} gives more than {limit} pairs and images; shorten it, or raise `max_pairs`"
        ),
        None => format!(
            "more than {limit} pairs touch; check the sizes and the margin, or raise `max_pairs`, \
             at 8 bytes a pair"
        ),
    }
}
