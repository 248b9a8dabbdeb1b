//! `Index`, with whole arrays of edits and of queries in a call.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use cellide::index::{Handle, Hit, Structure};
use cellide::{Shape, check_memory};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::bodies::{Set, Space, flat, vector};
use crate::errors::{Failure, Result, choose, refuse};
use crate::runtime::{Interrupt, run, run_or_leave};

type Inner = cellide::index::Index<f64>;
type Array<'py> = Bound<'py, PyAny>;

/// Queries that a thread takes at a time.
const BLOCK: usize = 256;

/// A hit is held in its block, in the joined list and in the arrays that are returned.
const BYTES_PER_HIT: usize = 3 * size_of::<Option<Hit>>();

/// Queries check that there is memory for what they have found, after each so many results.
const RESULTS_PER_CHECK: usize = 1 << 21;

/// Many threads may query it at once, but an edit needs it alone.
#[pyclass(frozen)]
pub struct Index(RwLock<Inner>);

#[pymethods]
impl Index {
    #[new]
    fn new(
        py: Python,
        bodies: Set,
        space: Space,
        structure: &str,
        cell_size: Option<[f64; 3]>,
    ) -> Result<Self> {
        let structures = [
            ("tree", Structure::TREE),
            ("grid", Structure::Grid { cell_size }),
            ("orthtree", Structure::ORTHTREE),
            ("sweep", Structure::Sweep),
            ("naive", Structure::Naive),
        ];
        let structure = choose("structure", structure, &structures)?;
        let domain = space.domain()?;
        let bodies = bodies.view()?;
        let shapes = py.detach(|| bodies.shapes())?;
        let index = run_or_leave(py, move || Ok(Inner::build(structure, domain, &shapes)?))?;
        Ok(Self(index.into()))
    }

    fn __len__(&self) -> Result<usize> {
        Ok(self.read()?.len())
    }

    fn insert<'py>(&self, py: Python<'py>, bodies: Set) -> Result<Array<'py>> {
        let bodies = bodies.view()?;
        let index = &mut *self.write()?;
        let handles = run(py, |interrupt| {
            let shapes = checked_shapes(index, bodies.shapes()?)?;
            shapes
                .into_iter()
                .map(|shape| {
                    interrupt.check()?;
                    Ok(number(index.insert(shape)?))
                })
                .collect()
        })?;
        Ok(flat::<i64, i64>(py, handles))
    }

    fn remove(&self, py: Python, handles: PyReadonlyArray1<i64>) -> Result<()> {
        let index = &mut *self.write()?;
        let handles = live_handles(index, &handles)?;
        run(py, |interrupt| {
            handles.into_iter().try_for_each(|handle| {
                interrupt.check()?;
                Ok(index.remove(handle).map(drop)?)
            })
        })
    }

    fn move_to(&self, py: Python, handles: PyReadonlyArray1<i64>, bodies: Set) -> Result<()> {
        let bodies = bodies.view()?;
        let index = &mut *self.write()?;
        let handles = live_handles(index, &handles)?;
        run(py, |interrupt| {
            let mut moves = handles
                .into_iter()
                .zip(checked_shapes(index, bodies.shapes()?)?);
            moves.try_for_each(|(handle, shape)| {
                interrupt.check()?;
                Ok(index.move_to(handle, shape)?)
            })
        })
    }

    fn pairs<'py>(&self, py: Python<'py>) -> Result<Array<'py>> {
        let index = &*self.read()?;
        let mut pairs: Vec<[i64; 2]> = run(py, |_| {
            let of_slot = |slot: u32| index.handle(slot as usize).map_or(-1, number);
            let both = |pair: &cellide::Pair| {
                let a = of_slot(pair.i);
                let b = of_slot(pair.j);
                [a.min(b), a.max(b)]
            };
            let found = index.pairs()?;
            check_memory(found.len(), "pairs", size_of::<[i64; 2]>())?;
            Ok(found.par_iter().map(both).collect())
        })?;
        let pairs = run_or_leave(py, move || {
            pairs.par_sort_unstable();
            Ok(pairs)
        })?;
        Ok(flat::<i64, _>(py, pairs))
    }

    /// Sorted rows of a probe's index and the handle of a body that it touches.
    fn query<'py>(&self, py: Python<'py>, probes: Set, max_pairs: usize) -> Result<Array<'py>> {
        let probes = probes.view()?;
        let index = &*self.read()?;
        let found = run(py, |interrupt| {
            let probes = probes.shapes()?;
            each_row(
                probes.len(),
                max_pairs,
                interrupt,
                |row, found: &mut Vec<[i64; 2]>| {
                    let start = found.len();
                    index.query(probes[row], |handle| {
                        found.push([row as i64, number(handle)])
                    })?;
                    found[start..].sort_unstable();
                    Ok(())
                },
            )
        })?;
        Ok(flat::<i64, _>(py, found))
    }

    fn cast_rays<'py>(
        &self,
        py: Python<'py>,
        origins: PyReadonlyArray2<f64>,
        directions: PyReadonlyArray2<f64>,
        max_distance: f64,
    ) -> Result<(Array<'py>, Array<'py>)> {
        let origins = origins.as_array();
        let directions = directions.as_array();
        let index = &*self.read()?;
        check_memory(origins.nrows(), "rays", BYTES_PER_HIT)?;
        let hits = run(py, |interrupt| {
            each_row(origins.nrows(), usize::MAX, interrupt, |row, hits| {
                hits.push(index.cast_ray(
                    vector(&origins, row),
                    vector(&directions, row),
                    max_distance,
                )?);
                Ok(())
            })
        })?;
        Ok(distances_and_handles(py, &hits))
    }

    fn nearest<'py>(
        &self,
        py: Python<'py>,
        points: PyReadonlyArray2<f64>,
        count: usize,
    ) -> Result<(Array<'py>, Array<'py>)> {
        let points = points.as_array();
        let index = &*self.read()?;
        if points.nrows().saturating_mul(count) > cellide::DEFAULT_MAX_PAIRS {
            let limit = cellide::DEFAULT_MAX_PAIRS;
            return Err(PyMemoryError::new_err(format!(
                "k is {count}, and a call gives at most {limit} neighbours in all"
            ))
            .into());
        }
        check_memory(points.nrows() * count, "neighbours", BYTES_PER_HIT)?;
        let hits = run(py, |interrupt| {
            each_row(points.nrows(), usize::MAX, interrupt, |row, hits| {
                let found = index
                    .nearest(vector(&points, row), count)?
                    .into_iter()
                    .map(Some);
                hits.extend(found.chain(std::iter::repeat(None)).take(count));
                Ok(())
            })
        })?;
        Ok(distances_and_handles(py, &hits))
    }
}

impl Index {
    fn read(&self) -> Result<RwLockReadGuard<'_, Inner>> {
        self.0.try_read().map_err(busy)
    }

    fn write(&self) -> Result<RwLockWriteGuard<'_, Inner>> {
        self.0.try_write().map_err(busy)
    }
}

fn busy<E>(_: E) -> Failure {
    PyRuntimeError::new_err("an index cannot be changed while another thread is using it").into()
}

fn number(handle: Handle) -> i64 {
    handle.to_bits().cast_signed()
}

/// Checks every shape before the first edit, so that an error changes nothing.
fn checked_shapes(index: &Inner, shapes: Vec<Shape<f64>>) -> Result<Vec<Shape<f64>>> {
    Inner::build(Structure::Naive, index.domain(), &shapes)?;
    Ok(shapes)
}

/// The handles with these numbers, each of which must be in use and be given only once.
fn live_handles(index: &Inner, numbers: &PyReadonlyArray1<i64>) -> Result<Vec<Handle>> {
    let mut seen = std::collections::HashSet::new();
    let check = |(place, &number): (usize, &i64)| match Handle::from_bits(number.cast_unsigned()) {
        handle if index.get(handle).is_err() => refuse(format!(
            "handles[{place}] is {number}, which is stale or unknown"
        )),
        handle if !seen.insert(handle) => refuse(format!(
            "handles[{place}] is {number}, which was given before"
        )),
        handle => Ok(handle),
    };
    numbers.as_array().iter().enumerate().map(check).collect()
}

/// Calls `add` for every row, in parallel, and joins what it adds in the order of the rows.
fn each_row<T: Copy + Send + Sync>(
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
fn distances_and_handles<'py>(py: Python<'py>, hits: &[Option<Hit>]) -> (Array<'py>, Array<'py>) {
    let each = hits.iter().map(|hit| {
        hit.map_or((f64::INFINITY, -1), |hit| {
            (hit.distance, number(hit.handle))
        })
    });
    let (distances, handles): (Vec<f64>, Vec<i64>) = each.unzip();
    (flat::<f64, _>(py, distances), flat::<i64, _>(py, handles))
}
