//! Arrays as the library's bodies and domains, copied only if their layout demands it.

use std::array::from_fn;

use bytemuck::{Pod, try_cast_slice};
use cellide::{Aabb, Bodies, Boundary, Domain, Filter, Shape, Sphere};
use numpy::ndarray::{ArrayView1, ArrayView2};
use numpy::{Element, IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;

use crate::errors::{Result, choose, refuse};

const BOUNDARIES: [(&str, Boundary); 3] = [
    ("open", Boundary::Open),
    ("wall", Boundary::Wall),
    ("periodic", Boundary::Periodic),
];

/// A `cellide.Domain`.
#[derive(FromPyObject, IntoPyObject)]
pub struct Space {
    min: Vec<f64>,
    max: Vec<f64>,
    boundaries: Vec<String>,
    tilt: [f64; 3],
}

impl Space {
    pub fn domain(&self) -> Result<Domain> {
        let named = self
            .boundaries
            .iter()
            .map(|name| choose("boundaries", name, &BOUNDARIES));
        let sides = named.collect::<Result<Vec<_>>>()?;
        let upright = match (&self.min[..], &self.max[..], &sides[..]) {
            (&[a, b], &[c, d], &[e, f]) => Domain::new([a, b], [c, d], [e, f]),
            (&[a, b, c], &[d, e, f], &[g, h, i]) => Domain::new([a, b, c], [d, e, f], [g, h, i]),
            _ => {
                return refuse(
                    "a domain's min, max and boundaries must all have 2 values, or all 3",
                );
            }
        };
        Ok(upright?.with_tilt(self.tilt)?)
    }

    pub fn of(domain: &Domain) -> Self {
        let name = |side: &Boundary| {
            BOUNDARIES
                .iter()
                .find(|known| known.1 == *side)
                .map_or("open", |known| known.0)
                .to_owned()
        };
        Self {
            min: domain.min()[..domain.dim()].to_vec(),
            max: domain.max()[..domain.dim()].to_vec(),
            boundaries: domain.boundaries()[..domain.dim()]
                .iter()
                .map(name)
                .collect(),
            tilt: domain.tilt(),
        }
    }
}

/// A set's arrays as Python passes them: the centres or the lower corners, the radii if there are
/// any, and the upper corners of boxes. All have the same number of rows.
#[derive(FromPyObject)]
pub struct Columns<'py, T: Element>(
    PyReadonlyArray2<'py, T>,
    Option<PyReadonlyArray1<'py, T>>,
    Option<PyReadonlyArray2<'py, T>>,
);

#[derive(FromPyObject)]
pub enum Arrays<'py> {
    Double(Columns<'py, f64>),
    Single(Columns<'py, f32>),
}

/// A set of bodies: its arrays, and optionally a row for each body of its groups and mask, of its
/// world, and of its exclusion ids.
///
/// It goes to the library in two steps. `view` borrows the arrays while the GIL is held, and `pack`
/// then copies them, if their layout needs it, without the GIL.
#[derive(FromPyObject)]
pub struct Set<'py>(pub Arrays<'py>, [Option<PyReadonlyArray2<'py, u32>>; 3]);

/// The same arrays as [`Columns`], in a form that threads without the GIL may read.
pub struct Views<'a, T> {
    first: ArrayView2<'a, T>,
    radii: Option<ArrayView1<'a, T>>,
    upper: Option<ArrayView2<'a, T>>,
}

/// Bodies in a layout that the library takes. Points are borrowed, and the others copied.
pub enum Packed<'a, T> {
    Points(&'a [[T; 3]]),
    Spheres(Vec<Sphere<T>>),
    Boxes(Vec<Aabb<T>>),
}

pub enum Either<Double, Single> {
    Double(Double),
    Single(Single),
}

#[derive(Clone, Copy)]
struct Labels<'a> {
    filters: Option<&'a [Filter]>,
    worlds: Option<&'a [u32]>,
    exclusions: Option<&'a [[u32; 4]]>,
}

pub struct SetView<'a> {
    views: Either<Views<'a, f64>, Views<'a, f32>>,
    labels: Labels<'a>,
}

pub struct PackedSet<'a> {
    packed: Either<Packed<'a, f64>, Packed<'a, f32>>,
    labels: Labels<'a>,
}

impl<T: Element> Columns<'_, T> {
    fn views(&self) -> Views<'_, T> {
        Views {
            first: self.0.as_array(),
            radii: self.1.as_ref().map(|radii| radii.as_array()),
            upper: self.2.as_ref().map(|upper| upper.as_array()),
        }
    }
}

impl Set<'_> {
    pub fn view(&self) -> Result<SetView<'_>> {
        let [filters, worlds, exclusions] = &self.1;
        Ok(SetView {
            views: match &self.0 {
                Arrays::Double(columns) => Either::Double(columns.views()),
                Arrays::Single(columns) => Either::Single(columns.views()),
            },
            labels: Labels {
                filters: filters.as_ref().map(rows).transpose()?,
                worlds: worlds.as_ref().map(rows).transpose()?,
                exclusions: exclusions.as_ref().map(rows).transpose()?,
            },
        })
    }
}

impl<'a, T: Pod + Default + Into<f64>> Views<'a, T> {
    fn sphere(&self, index: usize) -> Sphere<T> {
        let radius = self.radii.map_or(T::default(), |radii| radii[index]);
        Sphere::new(vector(&self.first, index), radius)
    }

    fn aabb(&self, index: usize) -> Option<Aabb<T>> {
        Some(Aabb::new(
            vector(&self.first, index),
            vector(self.upper.as_ref()?, index),
        ))
    }

    fn pack(&self) -> Result<Packed<'a, T>> {
        let count = self.first.nrows();
        let all = 0..count;
        Ok(
            match self
                .first
                .to_slice()
                .filter(|_| self.first.ncols() == 3 && self.radii.is_none())
            {
                _ if self.upper.is_some() => {
                    Packed::Boxes(gather(count, all.filter_map(|index| self.aabb(index)))?)
                }
                Some(flat) => Packed::Points(flat.as_chunks().0),
                None => Packed::Spheres(gather(count, all.map(|index| self.sphere(index)))?),
            },
        )
    }

    fn shapes(&self) -> Result<Vec<Shape<f64>>> {
        let shape = |index: usize| match (self.aabb(index), self.sphere(index)) {
            (Some(Aabb { min, max }), _) => {
                Aabb::new(min.map(Into::into), max.map(Into::into)).into()
            }
            (None, Sphere { centre, radius }) => {
                Sphere::new(centre.map(Into::into), radius.into()).into()
            }
        };
        gather(self.first.nrows(), (0..self.first.nrows()).map(shape))
    }
}

impl<'a> SetView<'a> {
    pub fn pack(&self) -> Result<PackedSet<'a>> {
        let packed = match &self.views {
            Either::Double(views) => Either::Double(views.pack()?),
            Either::Single(views) => Either::Single(views.pack()?),
        };
        Ok(PackedSet {
            packed,
            labels: self.labels,
        })
    }

    pub fn shapes(&self) -> Result<Vec<Shape<f64>>> {
        match &self.views {
            Either::Double(views) => views.shapes(),
            Either::Single(views) => views.shapes(),
        }
    }
}

impl PackedSet<'_> {
    pub fn bodies(&self) -> Bodies<'_> {
        let bodies: Bodies = match &self.packed {
            Either::Double(Packed::Points(points)) => (*points).into(),
            Either::Single(Packed::Points(points)) => (*points).into(),
            Either::Double(Packed::Spheres(spheres)) => spheres.into(),
            Either::Single(Packed::Spheres(spheres)) => spheres.into(),
            Either::Double(Packed::Boxes(boxes)) => boxes.into(),
            Either::Single(Packed::Boxes(boxes)) => boxes.into(),
        };
        let labels = self.labels;
        let bodies = (labels.filters).map_or(bodies, |filters| bodies.with_filters(filters));
        let bodies = (labels.worlds).map_or(bodies, |worlds| bodies.with_worlds(worlds));
        (labels.exclusions).map_or(bodies, |ids| bodies.with_exclusions(ids))
    }
}

/// Raises `MemoryError` unless there is room for so many bodies.
#[pyfunction]
pub fn check_bodies(count: usize, bytes_each: usize) -> Result<()> {
    Ok(cellide::check_memory(count, "bodies", bytes_each)?)
}

/// Copies bodies from an array. That may be a broadcast view, which takes no memory however long.
fn gather<B>(count: usize, bodies: impl Iterator<Item = B>) -> Result<Vec<B>> {
    check_bodies(count, size_of::<B>())?;
    let mut gathered = Vec::with_capacity(count);
    gathered.extend(bodies);
    Ok(gathered)
}

/// A row of two or three numbers as a vector. A missing z is zero.
pub fn vector<T: Copy + Default>(table: &ArrayView2<T>, row: usize) -> [T; 3] {
    from_fn(|axis| table.get((row, axis)).copied().unwrap_or_default())
}

/// The rows of an array in C order.
pub fn rows<'a, T: Element + Pod, Row: Pod>(array: &'a PyReadonlyArray2<T>) -> Result<&'a [Row]> {
    let flat = array.as_array().to_slice();
    flat.and_then(|flat| try_cast_slice(flat).ok())
        .map_or_else(|| refuse("an array has the wrong layout"), Ok)
}

/// A flat array that owns the values. Python gives it its shape.
pub fn flat<'py, T: Element + Pod, Row: Pod>(py: Python<'py>, rows: Vec<Row>) -> Bound<'py, PyAny> {
    bytemuck::cast_vec::<Row, T>(rows)
        .into_pyarray(py)
        .into_any()
}
