//! Neighbour lists for the impulse solver, built and culled by the GPU where the finder uses one.

use super::options::Backend;
use super::pair_finder::{GpuSlot, PairFinder};
use crate::device::wait::blocking;
use crate::pairs::{Rows, Sink};
use crate::search::Search;
use crate::search::gpu::{GpuGrid, Periods, TraceWords};
use crate::stopwatch::{Stage, Stopwatch};
use crate::{Error, Pair, Result, Sphere};

impl PairFinder {
    /// Lists the spheres that each touches. A GPU may add some that miss by a rounding error.
    pub(crate) fn find_rows(&mut self, spheres: &[Sphere<f64>], rows: &mut Rows) -> Result<()> {
        let settings = self.settings;
        let search = Search {
            bodies: spheres.into(),
            against: None,
            settings: &settings,
        };
        search.validate_settings()?;
        let wants_gpu = self.wants_gpu(spheres.len())?;
        let find = async |grid: &mut GpuGrid, sink: &Sink, watch: &mut Stopwatch| {
            grid.find_rows(&search, rows, sink, watch).await
        };
        let has_rows = match wants_gpu {
            true => blocking(self.on_gpu(spheres.len(), find))?,
            false => None,
        };
        if has_rows != Some(true) {
            // A GPU that has no room for the rows may yet find the pairs.
            self.search_on(has_rows.is_some(), &search)?;
            let started = web_time::Instant::now();
            rows.fill(spheres.len(), &self.pairs);
            self.report.stages.push(Stage {
                name: "neighbour rows",
                seconds: started.elapsed().as_secs_f64(),
            });
        }
        self.note_time(spheres.len());
        Ok(())
    }

    /// Replaces `candidates` with the pairs of the last [rows](Self::find_rows) whose traces may
    /// meet. Returns false if the GPU does not hold those pairs, and the caller must cull them.
    pub(crate) fn cull_on_gpu(
        &mut self,
        periods: &Periods,
        traces: &[TraceWords],
        candidates: &mut Vec<Pair>,
        watch: &mut Stopwatch,
    ) -> Result<bool> {
        let (GpuSlot::Open(grid), Backend::Gpu) = (&mut self.gpu, self.report.backend) else {
            return Ok(false);
        };
        match blocking(grid.cull(periods, traces, candidates, watch)) {
            Err(error @ Error::Gpu { .. }) if self.backend == Backend::Auto => {
                self.gpu = GpuSlot::failed(&error);
                Ok(false)
            }
            result => result,
        }
    }
}
