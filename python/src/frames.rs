//! Frames, to and from their columns as arrays.

use bytemuck::Pod;
use cellide::io::{Frame, Geometry};
use cellide::{Aabb, Form, Sphere};
use numpy::{Element, IntoPyArray, PyReadonlyArray1, PyReadonlyArray2};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::bodies::{Space, flat, rows};
use crate::errors::Result;

type Table<'py, T> = Option<PyReadonlyArray2<'py, T>>;

/// A frame as `to_columns` in `_frame.py` gives it. Tables are in C order, and vectors have three
/// components even in 2D.
#[derive(FromPyObject)]
pub struct Columns<'py> {
    /// Rows of 3 for points, 4 for spheres and 6 for boxes.
    geometry: PyReadonlyArray2<'py, f64>,
    /// Half extents, which are zero for a sphere, and then the orientation.
    forms: Table<'py, f64>,
    velocities: Table<'py, f64>,
    spins: Table<'py, f64>,
    masses: Table<'py, f64>,
    ids: Table<'py, i64>,
    images: Table<'py, i32>,
    frozen: Option<PyReadonlyArray1<'py, bool>>,
    types: Option<Vec<String>>,
    domain: Space,
    step: Option<u64>,
    time: Option<f64>,
    single_precision: bool,
}

impl Columns<'_> {
    pub fn frame(&self) -> Result<Frame> {
        fn column<T: Element + Pod, Row: Pod>(table: &Table<T>) -> Result<Option<Vec<Row>>> {
            Ok(table.as_ref().map(rows).transpose()?.map(<[Row]>::to_vec))
        }
        let mut frame = Frame::new(match self.geometry.as_array().ncols() {
            3 => Geometry::Points(rows(&self.geometry)?.to_vec()),
            4 => Geometry::Spheres(rows::<_, Sphere<f64>>(&self.geometry)?.to_vec()),
            _ => Geometry::Boxes(rows::<_, Aabb<f64>>(&self.geometry)?.to_vec()),
        });
        let form = |[x, y, z, turn @ ..]: [f64; 7]| {
            let upright = if [x, y, z] == [0.0; 3] {
                Form::SPHERE
            } else {
                Form::cuboid([x, y, z])
            };
            upright.with_orientation(turn)
        };
        frame.forms = column(&self.forms)?.map(|rows| rows.into_iter().map(form).collect());
        frame.velocities = column(&self.velocities)?;
        frame.spins = column(&self.spins)?;
        frame.masses = column(&self.masses)?;
        frame.ids = column(&self.ids)?;
        frame.images = column(&self.images)?;
        frame.frozen = self
            .frozen
            .as_ref()
            .map(|frozen| frozen.as_array().to_vec());
        frame.types = self.types.as_ref().map(|names| names.iter().collect());
        frame.domain = self.domain.domain()?;
        frame.step = self.step;
        frame.time = self.time;
        frame.single_precision = self.single_precision;
        Ok(frame)
    }
}

/// A frame as `from_columns` in `_frame.py` takes it. The arrays are flat. The geometry comes with its
/// width, and the types as a list of names with each body's index into it.
pub fn columns_of(py: Python<'_>, frame: Frame) -> Result<Bound<'_, PyDict>> {
    let columns = PyDict::new(py);
    match frame.geometry {
        Geometry::Points(points) => columns.set_item("geometry", (3, flat::<f64, _>(py, points))),
        Geometry::Spheres(spheres) => {
            columns.set_item("geometry", (4, flat::<f64, _>(py, spheres)))
        }
        Geometry::Boxes(boxes) => columns.set_item("geometry", (6, flat::<f64, _>(py, boxes))),
        _ => return crate::errors::refuse("these shapes have no arrays"),
    }?;
    let row = |form: Form| {
        let [x, y, z] = form.half_extents.unwrap_or_default();
        let [i, j, k, w] = form.orientation;
        [x, y, z, i, j, k, w]
    };
    let forms = frame
        .forms
        .map(|forms| forms.into_iter().map(row).collect());
    columns.set_item("forms", forms.map(|rows| flat::<f64, [f64; 7]>(py, rows)))?;
    columns.set_item(
        "velocities",
        frame.velocities.map(|rows| flat::<f64, _>(py, rows)),
    )?;
    columns.set_item("spins", frame.spins.map(|rows| flat::<f64, _>(py, rows)))?;
    columns.set_item("images", frame.images.map(|rows| flat::<i32, _>(py, rows)))?;
    columns.set_item("masses", frame.masses.map(|all| all.into_pyarray(py)))?;
    columns.set_item("ids", frame.ids.map(|all| all.into_pyarray(py)))?;
    columns.set_item("frozen", frame.frozen.map(|all| all.into_pyarray(py)))?;
    let types = frame.types.map(|types| {
        (
            types.names().to_vec(),
            types.indices().to_vec().into_pyarray(py),
        )
    });
    columns.set_item("types", types)?;
    columns.set_item("domain", Space::of(&frame.domain))?;
    columns.set_item("step", frame.step)?;
    columns.set_item("time", frame.time)?;
    columns.set_item("single_precision", frame.single_precision)?;
    Ok(columns)
}
