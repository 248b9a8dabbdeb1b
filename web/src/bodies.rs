//! A set of bodies, copied from typed arrays into the layout that the library takes.

use cellide::{Aabb, Bodies, Filter, Sphere};
use wasm_bindgen::prelude::*;

use crate::arrays::{Element, gather, read_optional, vector};
use crate::errors::Result;

#[wasm_bindgen]
extern "C" {
    /// What `checkBodies` in `package/lib/bodies.js` returns. The arrays of floats are of one kind.
    pub type Columns;

    #[wasm_bindgen(method, getter)]
    fn dim(this: &Columns) -> usize;
    #[wasm_bindgen(method, getter, js_name = isDouble)]
    fn is_double(this: &Columns) -> bool;
    /// The centres, or the lower corners.
    #[wasm_bindgen(method, getter)]
    fn first(this: &Columns) -> JsValue;
    /// The radii, or the upper corners.
    #[wasm_bindgen(method, getter)]
    fn second(this: &Columns) -> JsValue;
    #[wasm_bindgen(method, getter, js_name = areBoxes)]
    fn are_boxes(this: &Columns) -> bool;
    #[wasm_bindgen(method, getter)]
    fn filters(this: &Columns) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn worlds(this: &Columns) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn exclusions(this: &Columns) -> JsValue;
}

pub enum Shapes<T> {
    Spheres(Vec<Sphere<T>>),
    Boxes(Vec<Aabb<T>>),
}

impl<T: Element> Shapes<T> {
    pub fn read(columns: &Columns) -> Result<Self> {
        match columns.dim() {
            2 => Self::read_in::<2>(columns),
            _ => Self::read_in::<3>(columns),
        }
    }

    fn read_in<const DIM: usize>(columns: &Columns) -> Result<Self> {
        let widen = |row: &[T; DIM]| vector(row);
        let first = T::read(&columns.first())?;
        let second = T::read(&columns.second())?;
        let first = first.as_chunks().0.iter().map(widen);
        Ok(if columns.are_boxes() {
            let corners = first.zip(second.as_chunks().0.iter().map(widen));
            let boxes = corners.map(|(min, max)| Aabb::new(min, max));
            Self::Boxes(gather(boxes, "boxes")?)
        } else {
            let spheres = (first.zip(second)).map(|(centre, radius)| Sphere::new(centre, radius));
            Self::Spheres(gather(spheres, "spheres")?)
        })
    }
}

enum Precision {
    Single(Shapes<f32>),
    Double(Shapes<f64>),
}

/// The copy is made when a search is asked for, so the caller may reuse the arrays while it waits.
#[wasm_bindgen]
pub struct BodySet {
    shapes: Precision,
    filters: Option<Vec<u32>>,
    worlds: Option<Vec<u32>>,
    exclusions: Option<Vec<u32>>,
}

#[wasm_bindgen]
impl BodySet {
    #[wasm_bindgen(constructor)]
    pub fn new(columns: &Columns) -> Result<BodySet> {
        Ok(Self {
            shapes: match columns.is_double() {
                true => Precision::Double(Shapes::read(columns)?),
                false => Precision::Single(Shapes::read(columns)?),
            },
            filters: read_optional(&columns.filters())?,
            worlds: read_optional(&columns.worlds())?,
            exclusions: read_optional(&columns.exclusions())?,
        })
    }
}

impl BodySet {
    pub fn bodies(&self) -> Bodies<'_> {
        let mut bodies: Bodies = match &self.shapes {
            Precision::Single(Shapes::Spheres(spheres)) => spheres.into(),
            Precision::Double(Shapes::Spheres(spheres)) => spheres.into(),
            Precision::Single(Shapes::Boxes(boxes)) => boxes.into(),
            Precision::Double(Shapes::Boxes(boxes)) => boxes.into(),
        };
        if let Some(filters) = &self.filters {
            bodies = bodies.with_filters(bytemuck::cast_slice::<u32, Filter>(filters));
        }
        if let Some(worlds) = &self.worlds {
            bodies = bodies.with_worlds(worlds);
        }
        if let Some(ids) = &self.exclusions {
            bodies = bodies.with_exclusions(ids.as_chunks::<4>().0);
        }
        bodies
    }
}
