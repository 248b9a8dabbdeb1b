//! Brings pairs back from the device, and settles the close calls among them.

use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::layout::Tally;
use super::pairs::PAIR_BYTES;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::staging::Staging;
use crate::pairs::Sink;
use crate::parallel;
use crate::search::Tile;
use crate::{Pair, Result};

const PAIRS_PER_TASK: usize = 1 << 13;

/// Gives `sink` the tile's true pairs, from a search that left the certain ones at the start of
/// `output` and the close calls at its end. Returns how many there were.
pub async fn download(
    gpu: &Gpu,
    staging: &mut Staging,
    output: &Buffer,
    tally: &Tally,
    tile: &Tile<'_>,
    sink: &Sink<'_>,
) -> Result<usize> {
    let kept = AtomicUsize::new(0);
    // Translates the tile's own indices back to the caller's, drops the pairs that another tile
    // reports, and gives close calls the exact test.
    let sift = |found: &[Pair], is_certain: bool| {
        let tasks = found.chunks(PAIRS_PER_TASK);
        parallel::try_for_each_with(tasks, Vec::new, |pairs, task| {
            pairs.clear();
            let owned = task.iter().filter_map(|found| tile.pair(found.i, found.j));
            pairs.extend(owned.filter(|pair| is_certain || tile.search.is_pair(pair.i, pair.j)));
            kept.fetch_add(pairs.len(), Relaxed);
            sink.push(pairs)
        })
    };
    let certain = tally.certain as usize;
    let close = tally.close as usize;
    if tile.is_whole() {
        // Reserve room for the close calls too, so that the list need not be reallocated. That may
        // pass the limit on pairs, although some close calls are not pairs, so fall back to the
        // certain ones.
        sink.reserve(certain + close)
            .or_else(|_| sink.reserve(certain))?;
        staging
            .download(gpu, output, 0..certain, |found| {
                sink.push_in_parallel(found)
            })
            .await?;
        kept.store(certain, Relaxed);
    } else {
        staging
            .download(gpu, output, 0..certain, |found| sift(found, true))
            .await?;
    }
    let capacity = (output.used() / PAIR_BYTES) as usize;
    staging
        .download(gpu, output, capacity - close..capacity, |found| {
            sift(found, false)
        })
        .await?;
    Ok(kept.into_inner())
}
