//! `neighbour_list` and `radial_distribution`.

use std::ops::Range;
use std::sync::Mutex;

use cellide::{Backend, Cutoff, Error, NeighbourFinder, NeighbourLists, UnitCell, check_memory};
use numpy::{Element, PyReadonlyArray1, PyReadonlyArray2, PyReadwriteArrayDyn};
use pyo3::prelude::*;
use rayon::prelude::*;

use crate::bodies::{flat, rows};
use crate::errors::{Result, refuse};
use crate::runtime::{backend, locked, run};

/// The finder keeps to the calling thread for so few points. Waking the pool would take longer than
/// the search, unless the list is long.
const FEW_POINTS: usize = 256;
const FEW_ENTRIES: usize = 1 << 15;

/// A finder and a list are kept for the next call, unless they are for more points or entries than
/// these. Getting new memory from the system would take a fifth of that call.
const MOST_POINTS_KEPT: usize = 1 << 17;
const MOST_ENTRIES_KEPT: usize = 1 << 21;

/// Each is locked only under the GIL, so a fork never finds it locked.
static SPARE_FINDER: Mutex<Option<NeighbourFinder>> = Mutex::new(None);
static SPARE_LISTS: Mutex<Option<NeighbourLists>> = Mutex::new(None);

/// The arrays that describe a batch of systems.
#[derive(FromPyObject)]
pub struct Batch<'py>(
    /// (N, 3) positions.
    PyReadonlyArray2<'py, f64>,
    /// Each system's number of points. There is one system if this is `None`.
    Option<Vec<usize>>,
    /// A row of nine for each system's cell, or one for all.
    PyReadonlyArray2<'py, f64>,
    /// The periodic axes of each, or of all, as the lowest three bits.
    Vec<u8>,
    Cutoffs<'py>,
);

#[derive(FromPyObject)]
enum Cutoffs<'py> {
    Species(PyReadonlyArray1<'py, u32>, PyReadonlyArray2<'py, f64>),
    Radii(PyReadonlyArray1<'py, f64>),
    Uniform(f64),
}

/// A [`Batch`] in a form that threads without the GIL may read.
struct Systems<'a> {
    points: &'a [[f64; 3]],
    systems: Vec<(usize, UnitCell)>,
    cutoff: Cutoff<'a>,
}

impl Batch<'_> {
    fn view(&self) -> Result<Systems<'_>> {
        let Self(points, sizes, cells, periodic, cutoffs) = self;
        let points: &[[f64; 3]] = rows(points)?;
        let cells: &[[[f64; 3]; 3]] = rows(cells)?;
        let system = |(number, &size): (usize, &usize)| {
            let bits = periodic[number % periodic.len()];
            match UnitCell::new(
                cells[number % cells.len()],
                [1, 2, 4].map(|bit| bits & bit != 0),
            ) {
                Err(error) if sizes.is_some() => refuse(format!("system {number}: {error}")),
                cell => Ok((size, cell?)),
            }
        };
        let whole = [points.len()];
        let sizes = sizes.as_deref().unwrap_or(&whole);
        Ok(Systems {
            points,
            systems: sizes
                .iter()
                .enumerate()
                .map(system)
                .collect::<Result<_>>()?,
            cutoff: match cutoffs {
                Cutoffs::Uniform(cutoff) => Cutoff::Uniform(*cutoff),
                Cutoffs::Radii(radii) => Cutoff::Radii(radii.as_slice().map_err(PyErr::from)?),
                Cutoffs::Species(species, table) => Cutoff::Species {
                    species: species.as_slice().map_err(PyErr::from)?,
                    table: rows(table)?,
                },
            },
        })
    }
}

/// The lists of one search, until they are written into arrays. NumPy allocates those, since it asks
/// for huge pages, which are far quicker to fill.
#[pyclass(frozen)]
pub struct Lists {
    lists: NeighbourLists,
    systems: Vec<(usize, UnitCell)>,
}

#[pymethods]
impl Lists {
    #[new]
    fn new(
        py: Python,
        batch: Batch,
        is_full: bool,
        nearest: Option<usize>,
        backend_name: &str,
        max_pairs: usize,
    ) -> Result<Self> {
        let view = batch.view()?;
        let backend = backend(backend_name)?;
        let is_on_gpu = backend == Backend::Gpu;
        let spare = locked(&SPARE_FINDER).take_if(|_| !is_on_gpu);
        let mut finder = match spare {
            Some(finder) => finder,
            None => py.detach(|| NeighbourFinder::new(backend))?,
        };
        let mut lists = locked(&SPARE_LISTS).take().unwrap_or_default();
        let mut search = |max_pairs: usize| {
            finder
                .set_half(!is_full)
                .set_nearest(nearest)
                .set_max_pairs(max_pairs);
            finder.update_batch(view.points, &view.systems, view.cutoff)?;
            finder
                .lists()
                .map(|found| std::mem::swap(found, &mut lists))
        };
        let is_small = view.points.len() <= FEW_POINTS && !is_on_gpu;
        match is_small.then(|| py.detach(|| search(max_pairs.min(FEW_ENTRIES)))) {
            None | Some(Err(Error::TooManyPairs { .. })) => run(py, |_| Ok(search(max_pairs)?))?,
            Some(outcome) => outcome?,
        }
        // With only the nearest, a short list may have come from any number of images.
        let is_modest =
            view.points.len() <= MOST_POINTS_KEPT && lists.indices().len() <= MOST_ENTRIES_KEPT;
        if is_modest && nearest.is_none() && !is_on_gpu {
            *locked(&SPARE_FINDER) = Some(finder);
        }
        Ok(Self {
            lists,
            systems: view.systems,
        })
    }

    /// The number of entries, once it is known that each can have so many bytes more.
    fn count(&self, bytes_each: usize) -> Result<usize> {
        check_memory(self.lists.indices().len(), "neighbours", bytes_each)?;
        Ok(self.lists.indices().len())
    }

    /// Fills those that are given of i, j and the shifts, and of the distances and the vectors.
    fn fill(
        &self,
        py: Python,
        points: PyReadonlyArray2<f64>,
        mut integers: [Option<PyReadwriteArrayDyn<i64>>; 3],
        mut floats: [Option<PyReadwriteArrayDyn<f64>>; 2],
    ) -> Result<()> {
        let points: &[[f64; 3]] = rows(&points)?;
        let [i, j, shifts] = integers.each_mut().map(values);
        let [distances, vectors] = floats.each_mut().map(values);
        let mut rest = Columns {
            i,
            j,
            shifts: shifts.as_chunks_mut().0,
            distances,
            vectors: vectors.as_chunks_mut().0,
        };
        let offsets = self.lists.offsets();
        let mut tasks = Vec::new();
        let mut end = 0;
        for (size, cell) in &self.systems {
            end += size;
            for first in (end - size..end).step_by(FEW_POINTS) {
                let bodies = first..end.min(first + FEW_POINTS);
                tasks.push((
                    rest.split_off(offsets[bodies.end] - offsets[first]),
                    bodies,
                    cell,
                ));
            }
        }
        let fill = |(columns, bodies, cell): (Columns, _, _)| {
            columns.fill(&self.lists, bodies, points, cell)
        };
        if self.lists.indices().len() <= FEW_ENTRIES {
            tasks.into_iter().for_each(fill);
            return Ok(());
        }
        run(py, |interrupt| {
            tasks
                .into_par_iter()
                .try_for_each(|task| interrupt.check().map(|()| fill(task)))
        })
    }
}

impl Drop for Lists {
    fn drop(&mut self) {
        if self.lists.indices().len() <= MOST_ENTRIES_KEPT {
            *locked(&SPARE_LISTS) = Some(std::mem::take(&mut self.lists));
        }
    }
}

/// An array's values, or none if it is not wanted.
fn values<'a, T: Element>(array: &'a mut Option<PyReadwriteArrayDyn<T>>) -> &'a mut [T] {
    array
        .as_mut()
        .and_then(|array| array.as_slice_mut().ok())
        .unwrap_or_default()
}

/// Some rows of the results. Those that are not wanted are empty.
struct Columns<'a> {
    i: &'a mut [i64],
    j: &'a mut [i64],
    shifts: &'a mut [[i64; 3]],
    distances: &'a mut [f64],
    vectors: &'a mut [[f64; 3]],
}

impl Columns<'_> {
    fn split_off(&mut self, rows: usize) -> Self {
        Self {
            i: self.i.split_off_mut(..rows).unwrap_or_default(),
            j: self.j.split_off_mut(..rows).unwrap_or_default(),
            shifts: self.shifts.split_off_mut(..rows).unwrap_or_default(),
            distances: self.distances.split_off_mut(..rows).unwrap_or_default(),
            vectors: self.vectors.split_off_mut(..rows).unwrap_or_default(),
        }
    }

    /// A loop for each column, since the compiler can then use vector instructions.
    fn fill(
        self,
        lists: &NeighbourLists,
        bodies: Range<usize>,
        points: &[[f64; 3]],
        cell: &UnitCell,
    ) {
        let offsets = &lists.offsets()[bodies.start..=bodies.end];
        let entries = offsets[0]..offsets[bodies.len()];
        let indices = &lists.indices()[entries.clone()];
        let shifts = lists.shifts().get(entries).unwrap_or_default();
        (self.j.iter_mut().zip(indices)).for_each(|(j, &index)| *j = index.into());
        let wide = self.shifts.as_flattened_mut();
        wide.get_mut(shifts.as_flattened().len()..)
            .unwrap_or_default()
            .fill(0);
        (wide.iter_mut().zip(shifts.as_flattened()))
            .for_each(|(wide, &count)| *wide = count.into());

        for (body, ends) in bodies.zip(offsets.windows(2)) {
            let row = ends[0] - offsets[0]..ends[1] - offsets[0];
            self.i
                .get_mut(row.clone())
                .unwrap_or_default()
                .fill(body as i64);
            let from = points[body];
            let vector = |at: usize| {
                let shift = shifts.get(at).copied().unwrap_or_default();
                cell.separation(from, points[indices[at] as usize], shift)
            };
            let vectors = self.vectors.get_mut(row.clone()).unwrap_or_default();
            let distances = self.distances.get_mut(row.clone()).unwrap_or_default();
            let length = |[x, y, z]: [f64; 3]| (x * x + y * y + z * z).sqrt();
            if vectors.is_empty() {
                (distances.iter_mut().zip(row)).for_each(|(own, at)| *own = length(vector(at)));
            } else {
                (vectors.iter_mut().zip(row)).for_each(|(own, at)| *own = vector(at));
                (distances.iter_mut().zip(vectors))
                    .for_each(|(own, vector)| *own = length(*vector));
            }
        }
    }
}

/// The number of entries of a full list in each of `bins` equal bins up to `range`. No list is made.
#[pyfunction]
pub fn count_distances<'py>(
    py: Python<'py>,
    batch: Batch,
    range: f64,
    bins: usize,
) -> Result<Bound<'py, PyAny>> {
    let view = batch.view()?;
    let counts = run(py, |_| {
        let mut finder = NeighbourFinder::new(Backend::Cpu)?;
        finder.update_batch(view.points, &view.systems, view.cutoff)?;
        let threads = rayon::current_num_threads();
        check_memory(threads.saturating_mul(bins), "bins", size_of::<i64>())?;
        let of_threads: Vec<_> = (0..threads).map(|_| Mutex::new(vec![0; bins])).collect();
        finder.map_bodies(|_, neighbours| {
            let mut counts = locked(&of_threads[rayon::current_thread_index().unwrap_or(0)]);
            for neighbour in neighbours {
                let bin = neighbour.distance_squared.sqrt() / range * bins as f64;
                counts[(bin as usize).min(bins - 1)] += 1;
            }
        })?;
        Ok((0..bins)
            .map(|bin| of_threads.iter().map(|counts| locked(counts)[bin]).sum())
            .collect())
    })?;
    Ok(flat::<i64, i64>(py, counts))
}
