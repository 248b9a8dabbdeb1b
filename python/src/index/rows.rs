//! Running a query for each row of an array, on all threads.

use std::sync::atomic::Ordering::Relaxed;

use cellide::check_memory;
use cellide::index::Hit;
use numpy::ndarray::ArrayView2;
use pyo3::prelude::*;
use rayon::prelude::*;

use super::{Array, number};
use crate::bodies::{flat, vector};
use crate::errors::{Result, refuse};
use crate::runtime::Interrupt;

/// Queries that a thread takes at a time.
const BLOCK: usize = 256;

/// A hit is held in its block, in the joined list and in the arrays that are returned.
pub const BYTES_PER_HIT: usize = 3 * size_of::<Option<Hit>>();

/// Queries check that there is memory for what they have found, after each so many results.
const RESULTS_PER_CHECK: usize = 1 << 21;

/// Calls `add` for every row, in parallel, and joins what it adds in the order of the rows.
pub fn each_row<T: Copy + Send + Sync>(
    rows: usize,
    max_pairs: usize,
    interrupt: &Interrupt,
    add: impl Fn(usize, &mut Vec<T>) -> cellide::Result<()> + Sync,
) -> Result<Vec<T>> {
    let total = std::sync::atomic::AtomicUsize::new(0);
    let of_block = |block: usize| {
        let mut found = Vec::new();
        for row in block * BLOCK..rows.min((block + 1) * BLOCK) {
            let before = found.len();
            add(row, &mut found).or_else(|error| refuse(format!("row {row}: {error}")))?;
            if max_pairs < usize::MAX {
                let added = found.len() - before;
                let earlier = total.fetch_add(added, Relaxed);
                if earlier + added > max_pairs {
                    return Err(crate::errors::too_many_pairs(max_pairs).into());
                }
                if earlier % RESULTS_PER_CHECK + added >= RESULTS_PER_CHECK {
                    // Joining the blocks will copy them all.
                    check_memory(earlier + added, "pairs", size_of::<T>())?;
                }
            }
            interrupt.check()?;
        }
        Ok(found)
    };
    let blocks: Vec<Vec<T>> = (0..rows.div_ceil(BLOCK))
        .into_par_iter()
        .map(of_block)
        .collect::<Result<_>>()?;
    Ok(blocks.concat())
}

/// A miss is given an infinite distance and the handle −1.
pub fn distances_and_handles<'py>(
    py: Python<'py>,
    hits: &[Option<Hit>],
) -> (Array<'py>, Array<'py>) {
    let each = hits.iter().map(|hit| {
        hit.map_or((f64::INFINITY, -1), |hit| {
            (hit.distance, number(hit.handle))
        })
    });
    let (distances, handles): (Vec<f64>, Vec<i64>) = each.unzip();
    (flat::<f64, _>(py, distances), flat::<i64, _>(py, handles))
}

/// The distances and handles of `count` hits for each point, with misses after the last. Points that
/// are close together are taken together, since they need the same part of the tree.
pub fn hits_of_points(
    points: &ArrayView2<f64>,
    count: usize,
    interrupt: &Interrupt,
    hits_of: impl Fn(usize) -> cellide::Result<Vec<Hit>> + Sync,
) -> Result<(Vec<f64>, Vec<i64>)> {
    let mut distances = vec![f64::INFINITY; points.nrows() * count];
    let mut handles = vec![-1; points.nrows() * count];
    let places = distances
        .chunks_mut(count.max(1))
        .zip(handles.chunks_mut(count.max(1)));
    let mut rows: Vec<_> = cells_of(points).zip(0..).zip(places).collect();
    rows.par_sort_unstable_by_key(|&((cell, _), _)| cell);
    rows.par_chunks_mut(BLOCK).try_for_each(|rows| {
        for ((_, row), (distances, handles)) in rows {
            let hits = hits_of(*row).or_else(|error| refuse(format!("row {row}: {error}")))?;
            for (hit, (distance, handle)) in hits
                .iter()
                .zip(distances.iter_mut().zip(handles.iter_mut()))
            {
                (*distance, *handle) = (hit.distance, number(hit.handle));
            }
            interrupt.check()?;
        }
        Result::Ok(())
    })?;
    Ok((distances, handles))
}

/// Each point's cell in a grid over them all, which has a few points in a cell.
fn cells_of(points: &ArrayView2<f64>) -> impl Iterator<Item = u32> {
    let across = (points.nrows() as f64 / 8.0)
        .powf(1.0 / points.ncols() as f64)
        .ceil();
    let all = (0..points.nrows()).map(|row| vector(points, row));
    let ends = [0, 1, 2].map(|axis| {
        let along = all.clone().map(|point| point[axis]);
        along.fold([f64::MAX, f64::MIN], |[low, high], value| {
            [low.min(value), high.max(value)]
        })
    });
    all.map(move |point| {
        let place = |axis: usize| {
            ((point[axis] - ends[axis][0]) / (ends[axis][1] - ends[axis][0]) * across) as u32
        };
        (place(2) * across as u32 + place(1)) * across as u32 + place(0)
    })
}
