//! `cellide info`: the adapters and the limits.

use std::fmt;

use crate::Result;
use crate::common::Common;

#[derive(serde::Serialize)]
struct Summary {
    version: &'static str,
    threads: usize,
    max_bodies: usize,
    default_max_pairs: usize,
    adapters: Vec<Adapter>,
}

#[derive(serde::Serialize)]
struct Adapter {
    name: String,
    api: String,
    driver: String,
    software: bool,
    compute: bool,
    timestamps: bool,
    max_buffer_bytes: u64,
    max_binding_bytes: u64,
}

pub fn run(common: &Common) -> Result {
    let adapters = cellide::adapters().into_iter().map(|adapter| Adapter {
        name: adapter.name,
        api: adapter.api,
        driver: adapter.driver,
        software: adapter.is_software,
        compute: adapter.has_compute,
        timestamps: adapter.has_timestamps,
        max_buffer_bytes: adapter.max_buffer_bytes,
        max_binding_bytes: adapter.max_binding_bytes,
    });
    common.print(&Summary {
        version: env!("CARGO_PKG_VERSION"),
        threads: rayon::current_num_threads(),
        max_bodies: cellide::MAX_BODIES,
        default_max_pairs: cellide::DEFAULT_MAX_PAIRS,
        adapters: adapters.collect(),
    })
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "cellide {}", self.version)?;
        writeln!(out, "CPU threads    {}", self.threads)?;
        writeln!(out, "most bodies    {} in a set", self.max_bodies)?;
        writeln!(
            out,
            "most pairs     {}, unless --max-pairs says otherwise",
            self.default_max_pairs
        )?;
        if self.adapters.is_empty() {
            writeln!(
                out,
                "\nNo GPU adapter was found, so all work runs on the CPU. To get one, install a \
                 Vulkan, Metal or DirectX 12 driver."
            )?;
        }
        self.adapters
            .iter()
            .try_for_each(|adapter| write!(out, "\n{adapter}"))
    }
}

impl fmt::Display for Adapter {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let kind = match (self.compute, self.software) {
            (false, _) => "unusable: it has no compute shaders",
            (true, true) => "software: only --backend gpu takes it",
            (true, false) => "hardware",
        };
        writeln!(out, "{} ({})", self.name, self.api)?;
        writeln!(out, "  kind         {kind}")?;
        writeln!(out, "  driver       {}", self.driver)?;
        writeln!(
            out,
            "  timestamps   {}",
            if self.timestamps { "yes" } else { "no" }
        )?;
        writeln!(
            out,
            "  buffers      up to {} MiB, {} MiB to a binding",
            self.max_buffer_bytes >> 20,
            self.max_binding_bytes >> 20
        )
    }
}
