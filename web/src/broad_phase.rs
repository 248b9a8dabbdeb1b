//! `BroadPhase`. JavaScript names a body by its id alone, which fits in a `u32`.

use cellide::index::{Cast, CastAction, Handle};
use cellide::{Aabb, Backend, BroadPhase, Error, Filter, Shape, Sphere};
use js_sys::Uint32Array;
use wasm_bindgen::prelude::*;

use crate::arrays::{Element, gather, vector};
use crate::bodies::{Columns, Shapes};
use crate::domain;
use crate::errors::{Failure, Result};
use crate::values::{object, or_null};

#[wasm_bindgen]
pub struct Phase(BroadPhase<f64>);

#[wasm_bindgen]
impl Phase {
    #[wasm_bindgen(constructor)]
    pub fn new(domain: &[f64]) -> Result<Phase> {
        let mut phase = BroadPhase::new(domain::unpack(domain)?)?;
        // An update is not awaited, and a browser gives a GPU's results only to calls that are.
        phase.set_backend(Backend::Cpu)?;
        Ok(Self(phase))
    }

    pub fn size(&self) -> usize {
        self.0.len()
    }

    pub fn has(&self, id: u32) -> bool {
        self.0.handle(id.into()).is_some()
    }

    pub fn insert(
        &mut self,
        id: u32,
        shape: &[f64],
        groups: u32,
        mask: u32,
        is_static: bool,
    ) -> Result<()> {
        let filter = Filter::new(groups, mask);
        let handle = self.0.insert(unpack(shape), filter, id.into())?;
        Ok(self.0.set_static(handle, is_static)?)
    }

    #[wasm_bindgen(js_name = moveTo)]
    pub fn move_to(&mut self, id: u32, shape: &[f64]) -> Result<()> {
        Ok(self.0.move_to(self.handle(id)?, unpack(shape))?)
    }

    /// Moves all the bodies, or on an error none. The columns are in f64.
    #[wasm_bindgen(js_name = moveMany)]
    pub fn move_many(&mut self, ids: &JsValue, columns: &Columns) -> Result<()> {
        let ids = u32::read(ids)?;
        let handles: Vec<Handle> =
            (ids.iter().map(|&id| self.handle(id))).collect::<Result<_>>()?;
        let mut shapes: Vec<Shape<f64>> = match Shapes::read(columns)? {
            Shapes::Spheres(spheres) => gather(spheres.into_iter().map(Shape::from), "spheres")?,
            Shapes::Boxes(boxes) => gather(boxes.into_iter().map(Shape::from), "boxes")?,
        };
        for row in 0..handles.len() {
            // The rows that are done keep the old shapes, in case the move must be undone.
            let old = self.0.get(handles[row])?;
            if let Err(mut error) = self.0.move_to(handles[row], shapes[row]) {
                // Backwards, since an id may occur twice.
                for done in (0..row).rev() {
                    self.0.move_to(handles[done], shapes[done])?;
                }
                if let Error::Body { index, .. } = &mut error {
                    *index = row;
                }
                return Err(error.into());
            }
            shapes[row] = old;
        }
        Ok(())
    }

    pub fn remove(&mut self, id: u32) -> Result<()> {
        self.0.remove(self.handle(id)?)?;
        Ok(())
    }

    #[wasm_bindgen(js_name = setFilter)]
    pub fn set_filter(&mut self, id: u32, groups: u32, mask: u32) -> Result<()> {
        let filter = Filter::new(groups, mask);
        Ok(self.0.set_filter(self.handle(id)?, filter)?)
    }

    #[wasm_bindgen(js_name = setStatic)]
    pub fn set_static(&mut self, id: u32, is_static: bool) -> Result<()> {
        Ok(self.0.set_static(self.handle(id)?, is_static)?)
    }

    pub fn update(&mut self) -> Result<JsValue> {
        self.0.update()?;
        let events = |pairs: &[[u64; 2]]| id_array(pairs.iter().copied().flatten()).into();
        Ok(object([
            ("began", events(self.0.began())),
            ("ended", events(self.0.ended())),
        ]))
    }

    pub fn touching(&self) -> Uint32Array {
        id_array(self.0.touching().flatten())
    }

    pub fn partners(&self, id: u32) -> Result<Uint32Array> {
        Ok(id_array(self.0.partners(self.handle(id)?)?))
    }

    pub fn query(&self, shape: &[f64], groups: u32, mask: u32) -> Result<Uint32Array> {
        let mut ids = Vec::new();
        let filter = Filter::new(groups, mask);
        self.0.query(unpack(shape), filter, |id| ids.push(id))?;
        Ok(id_array(ids.into_iter()))
    }

    #[wasm_bindgen(js_name = castRay)]
    pub fn cast_ray(
        &self,
        origin: &[f64],
        direction: &[f64],
        max_distance: f64,
        groups: u32,
        mask: u32,
    ) -> Result<JsValue> {
        let ray = Cast::ray(vector(origin), vector(direction), max_distance);
        let filter = Filter::new(groups, mask);
        let first = (self.0).cast(ray, filter, |hit| CastAction::Clip(hit.distance))?;
        Ok(or_null(first.map(|hit| {
            object([
                ("id", (hit.id as u32).into()),
                ("distance", hit.distance.into()),
            ])
        })))
    }
}

impl Phase {
    fn handle(&self, id: u32) -> Result<Handle> {
        let unknown = || Failure::new("setting", &format!("no body has the id {id}"));
        self.0.handle(id.into()).ok_or_else(unknown)
    }
}

/// Four numbers are a sphere's centre and radius, and six are a box's corners.
fn unpack(numbers: &[f64]) -> Shape<f64> {
    match numbers.split_at(3) {
        (centre, &[radius]) => Sphere::new(vector(centre), radius).into(),
        (min, max) => Aabb::new(vector(min), vector(max)).into(),
    }
}

fn id_array(ids: impl Iterator<Item = u64>) -> Uint32Array {
    let narrow: Vec<u32> = ids.map(|id| id as u32).collect();
    Uint32Array::from(&narrow[..])
}
