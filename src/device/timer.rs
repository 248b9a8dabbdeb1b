//! Times the stages on the device, where the adapter has timestamps.

use super::buffer::Buffer;
use super::gpu::Gpu;
use crate::Result;
use crate::stopwatch::Stage;

const MAX_TIMESTAMPS: u32 = 256;
const TIMESTAMP_BYTES: u64 = 8;

/// Timestamps around the compute passes since the last reading.
pub struct Timer {
    queries: wgpu::QuerySet,
    resolved: Buffer,
    readback: Buffer,
    names: Vec<&'static str>,
}

impl Timer {
    /// `None` if the device has no timestamps.
    pub fn new(gpu: &Gpu) -> Option<Self> {
        let features = gpu.device.features();
        let bytes = u64::from(MAX_TIMESTAMPS) * TIMESTAMP_BYTES;
        let usage = wgpu::BufferUsages::QUERY_RESOLVE | wgpu::BufferUsages::COPY_SRC;
        let descriptor = wgpu::QuerySetDescriptor {
            label: Some("stage times"),
            ty: wgpu::QueryType::Timestamp,
            count: MAX_TIMESTAMPS,
        };
        features
            .contains(wgpu::Features::TIMESTAMP_QUERY)
            .then(|| Self {
                queries: gpu.device.create_query_set(&descriptor),
                resolved: Buffer::new(gpu, "stage times", usage, bytes, false),
                readback: Buffer::readback(gpu, "stage times", bytes),
                names: Vec::new(),
            })
    }

    /// Reserves the timestamps for the start and end of a pass. `None` if all are in use.
    pub fn around(&mut self, name: &'static str) -> Option<wgpu::ComputePassTimestampWrites<'_>> {
        let first = self.timestamps();
        if first == MAX_TIMESTAMPS {
            return None;
        }
        self.names.push(name);
        Some(wgpu::ComputePassTimestampWrites {
            query_set: &self.queries,
            beginning_of_pass_write_index: Some(first),
            end_of_pass_write_index: Some(first + 1),
        })
    }

    fn timestamps(&self) -> u32 {
        2 * self.names.len() as u32
    }

    /// Records the commands that make the timestamps readable. Call it after the last stage.
    pub fn resolve(&self, encoder: &mut wgpu::CommandEncoder) {
        let resolved = &self.resolved.raw;
        encoder.resolve_query_set(&self.queries, 0..self.timestamps(), resolved, 0);
        encoder.copy_buffer_to_buffer(resolved, 0, &self.readback.raw, 0, resolved.size());
    }

    /// The time of each pass since the last call, once they have run. By the host's clock they took
    /// at most `elapsed` seconds.
    pub async fn take(&mut self, gpu: &Gpu, elapsed: f64) -> Result<Vec<Stage>> {
        let tick = f64::from(gpu.queue.get_timestamp_period()) * 1e-9;
        let names = std::mem::take(&mut self.names);
        gpu.read(&self.readback.raw, self.readback.used(), |bytes| {
            let spans = bytes.chunks_exact(2 * TIMESTAMP_BYTES as usize);
            let spans = spans.map(bytemuck::pod_read_unaligned);
            sound_stages(names.into_iter().zip(spans), tick, elapsed)
        })
        .await
    }
}

/// The stages' times, or none at all if their timestamps cannot be right. Metal can give zeros.
fn sound_stages(
    spans: impl Iterator<Item = (&'static str, [u64; 2])>,
    tick: f64,
    elapsed: f64,
) -> Vec<Stage> {
    let stages = spans.map(|(name, [start, end])| {
        let seconds = end.checked_sub(start)? as f64 * tick;
        (start != 0).then_some(Stage { name, seconds })
    });
    let fits =
        |stages: &Vec<Stage>| stages.iter().map(|stage| stage.seconds).sum::<f64>() <= elapsed;
    stages
        .collect::<Option<_>>()
        .filter(fits)
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn timestamps_that_cannot_be_right_are_dropped() {
        let seconds = |second: [u64; 2]| {
            let stages = sound_stages([("a", [10, 12]), ("b", second)].into_iter(), 0.5, 4.0);
            stages.iter().map(|stage| stage.seconds).collect::<Vec<_>>()
        };
        assert_eq!(seconds([12, 16]), [1.0, 2.0]);
        for unsound in [[0, 0], [0, 3], [12, 0], [12, 19]] {
            assert!(seconds(unsound).is_empty(), "{unsound:?}");
        }
    }
}
