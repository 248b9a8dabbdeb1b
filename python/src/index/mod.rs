//! `Index`, with whole arrays of edits and of queries in a call.

mod pickle;
mod rows;

use std::sync::{RwLock, RwLockReadGuard, RwLockWriteGuard};

use cellide::index::{Handle, Hit, Structure};
use cellide::{Backend, PairFinder, Shape, Sphere, check_memory};
use numpy::{PyReadonlyArray1, PyReadonlyArray2};
use pyo3::exceptions::{PyMemoryError, PyRuntimeError};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::bodies::{self, Set, Space, flat, vector};
use crate::errors::{Failure, Result, choose, refuse};
use crate::runtime::{raise_warnings, run, run_or_leave};
use rows::{BYTES_PER_HIT, distances_and_handles, each_row, hits_of_points};

type Inner = cellide::index::Index<f64>;
type Array<'py> = Bound<'py, PyAny>;

/// Many threads may query it at once, but an edit needs it alone.
#[pyclass(frozen)]
pub struct Index(RwLock<Contents>);

struct Contents {
    index: Inner,
    /// The last body in each vacant slot. The index fills the last of these first.
    removed: Vec<(Handle, Shape<f64>)>,
}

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
        let structure = structure_named(structure, cell_size)?;
        let domain = space.domain()?;
        let bodies = bodies.view()?;
        let shapes = py.detach(|| bodies.shapes())?;
        let index = run_or_leave(py, move || Ok(Inner::build(structure, domain, &shapes)?))?;
        Ok(Self(
            Contents {
                index,
                removed: Vec::new(),
            }
            .into(),
        ))
    }

    /// The handles, the shapes and the number of bodies, for [`restore`](Self::restore).
    fn state<'py>(&self, py: Python<'py>) -> Result<(Array<'py>, Array<'py>, usize)> {
        let contents = &*self.read()?;
        check_memory(
            contents.index.slots(),
            "bodies",
            size_of::<(i64, pickle::Row)>(),
        )?;
        let (handles, shapes) = py.detach(|| contents.to_rows());
        Ok((
            flat::<i64, _>(py, handles),
            flat::<f64, _>(py, shapes),
            contents.index.len(),
        ))
    }

    #[staticmethod]
    fn restore(
        py: Python,
        state: (PyReadonlyArray1<i64>, PyReadonlyArray2<f64>, usize),
        space: Space,
        structure: &str,
        cell_size: Option<[f64; 3]>,
    ) -> Result<Self> {
        let settings = (structure_named(structure, cell_size)?, space.domain()?);
        let state = (
            state.0.as_slice().map_err(PyErr::from)?,
            bodies::rows(&state.1)?,
            state.2,
        );
        Ok(Self(
            run(py, |interrupt| {
                Contents::from_rows(settings, state, interrupt)
            })?
            .into(),
        ))
    }

    fn __len__(&self) -> Result<usize> {
        Ok(self.read()?.index.len())
    }

    fn insert<'py>(&self, py: Python<'py>, bodies: Set) -> Result<Array<'py>> {
        let bodies = bodies.view()?;
        let Contents { index, removed } = &mut *self.write()?;
        let handles = run(py, |interrupt| {
            let shapes = checked_shapes(index, bodies.shapes()?)?;
            shapes
                .into_iter()
                .map(|shape| {
                    interrupt.check()?;
                    let handle = index.insert(shape)?;
                    removed.pop_if(|(old, _)| old.slot() == handle.slot());
                    Ok(number(handle))
                })
                .collect()
        })?;
        Ok(flat::<i64, i64>(py, handles))
    }

    fn remove(&self, py: Python, handles: PyReadonlyArray1<i64>) -> Result<()> {
        let Contents { index, removed } = &mut *self.write()?;
        let handles = live_handles(index, &handles)?;
        run(py, |interrupt| {
            handles.into_iter().try_for_each(|handle| {
                interrupt.check()?;
                removed.push((handle, index.remove(handle)?));
                Ok(())
            })
        })
    }

    fn move_to(&self, py: Python, handles: PyReadonlyArray1<i64>, bodies: Set) -> Result<()> {
        let bodies = bodies.view()?;
        let index = &mut self.write()?.index;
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

    /// The pairs whose gap is at most `margin`.
    fn pairs<'py>(&self, py: Python<'py>, margin: f64) -> Result<Array<'py>> {
        let index = &self.read()?.index;
        let mut pairs: Vec<[i64; 2]> = run(py, |interrupt| {
            let (found, handles): (_, Vec<_>) = if margin == 0.0 {
                let of_slot = |slot| index.handle(slot).map_or(-1, number);
                (index.pairs()?, (0..index.slots()).map(of_slot).collect())
            } else {
                let (handles, shapes): (_, Vec<_>) = index
                    .iter()
                    .map(|(handle, shape)| (number(handle), shape))
                    .unzip();
                let mut finder = PairFinder::new(Backend::Cpu)?;
                finder.set_domain(index.domain()).set_margin(margin);
                finder.set_interrupt(Some(interrupt.at_once.clone()));
                (std::mem::take(finder.find(&shapes)?), handles)
            };
            let both = |pair: &cellide::Pair| {
                let [a, b] = [handles[pair.i as usize], handles[pair.j as usize]];
                [a.min(b), a.max(b)]
            };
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
        let index = &self.read()?.index;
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

    /// The sorted handles of the bodies that touch one sphere. This and
    /// [`nearest_to_one`](Self::nearest_to_one) keep the GIL and skip the pool, since either would
    /// cost more than the query.
    fn query_one<'py>(&self, py: Python<'py>, centre: [f64; 3], radius: f64) -> Result<Array<'py>> {
        let mut found = Vec::new();
        self.read()?
            .index
            .query(Sphere::new(centre, radius), |handle| {
                found.push(number(handle))
            })?;
        found.sort_unstable();
        raise_warnings(py)?;
        Ok(flat::<i64, _>(py, found))
    }

    fn nearest_to_one<'py>(
        &self,
        py: Python<'py>,
        point: [f64; 3],
        count: usize,
        max_distance: f64,
    ) -> Result<(Array<'py>, Array<'py>)> {
        let found = self
            .read()?
            .index
            .nearest_within(point, count, max_distance, |_| true)?;
        let mut hits: Vec<_> = found.into_iter().map(Some).collect();
        hits.resize(count, None);
        Ok(distances_and_handles(py, &hits))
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
        let index = &self.read()?.index;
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
        max_distance: f64,
        excluded: Option<PyReadonlyArray1<i64>>,
    ) -> Result<(Array<'py>, Array<'py>)> {
        let points = points.as_array();
        let excluded = excluded.as_ref().map(|handles| handles.as_array());
        let index = &self.read()?.index;
        if points.nrows().saturating_mul(count) > cellide::DEFAULT_MAX_PAIRS {
            let limit = cellide::DEFAULT_MAX_PAIRS;
            return Err(PyMemoryError::new_err(format!(
                "k is {count}, and a call gives at most {limit} neighbours in all"
            ))
            .into());
        }
        check_memory(
            points.nrows() * (count + 3),
            "neighbours",
            size_of::<(f64, i64)>(),
        )?;
        let hits_of = |row: usize| {
            let own = excluded.map_or(-1, |handles| handles[row]);
            let accept = |hit: Hit| number(hit.handle) != own;
            index.nearest_within(vector(&points, row), count, max_distance, accept)
        };
        let (distances, handles) = run(py, |interrupt| {
            hits_of_points(&points, count, interrupt, hits_of)
        })?;
        Ok((flat::<f64, _>(py, distances), flat::<i64, _>(py, handles)))
    }
}

impl Index {
    fn read(&self) -> Result<RwLockReadGuard<'_, Contents>> {
        self.0.try_read().map_err(busy)
    }

    fn write(&self) -> Result<RwLockWriteGuard<'_, Contents>> {
        self.0.try_write().map_err(busy)
    }
}

fn structure_named(name: &str, cell_size: Option<[f64; 3]>) -> Result<Structure> {
    let structures = [
        ("tree", Structure::TREE),
        ("grid", Structure::Grid { cell_size }),
        ("orthtree", Structure::ORTHTREE),
        ("sweep", Structure::Sweep),
        ("naive", Structure::Naive),
    ];
    choose("structure", name, &structures)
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
