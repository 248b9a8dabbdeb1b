//! `NeighbourFinder`.

use std::array::from_fn;

use cellide::{Backend, Cutoff, DEFAULT_MAX_PAIRS, NeighbourFinder, UnitCell};
use js_sys::Int32Array;
use wasm_bindgen::prelude::*;

use crate::arrays::{Element, gather, list_fields, read_optional, vector};
use crate::errors::Result;
use crate::values::object;

#[wasm_bindgen]
extern "C" {
    /// The checked arguments of `find` in `package/lib/neighbour-finder.js`.
    pub type Request;

    #[wasm_bindgen(method, getter)]
    fn dim(this: &Request) -> usize;
    #[wasm_bindgen(method, getter)]
    fn positions(this: &Request) -> JsValue;
    /// Three edges of three numbers each, and then a periodic flag for each edge.
    #[wasm_bindgen(method, getter)]
    fn cell(this: &Request) -> Vec<f64>;
    #[wasm_bindgen(method, getter)]
    fn cutoff(this: &Request) -> Option<f64>;
    /// Without a `cutoff`: the table if there are `species`, and otherwise the radii.
    #[wasm_bindgen(method, getter)]
    fn lengths(this: &Request) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn species(this: &Request) -> JsValue;
    #[wasm_bindgen(method, getter)]
    fn half(this: &Request) -> bool;
    #[wasm_bindgen(method, getter)]
    fn nearest(this: &Request) -> Option<usize>;
    #[wasm_bindgen(method, getter, js_name = maxPairs)]
    fn max_pairs(this: &Request) -> Option<usize>;
}

#[wasm_bindgen]
pub struct Neighbours(NeighbourFinder);

#[wasm_bindgen]
impl Neighbours {
    #[wasm_bindgen(constructor)]
    pub fn new() -> Result<Neighbours> {
        Ok(Self(NeighbourFinder::new(Backend::Cpu)?))
    }

    pub fn find(&mut self, request: &Request) -> Result<JsValue> {
        let dim = request.dim();
        let positions = f64::read(&request.positions())?;
        let points = gather(positions.chunks_exact(dim).map(vector), "points")?;
        drop(positions);

        let cell = request.cell();
        let cell = UnitCell::new(
            from_fn(|edge| vector(&cell[3 * edge..])),
            from_fn(|edge| cell[9 + edge] != 0.0),
        )?;
        let lengths: Vec<f64> = read_optional(&request.lengths())?.unwrap_or_default();
        let species: Option<Vec<u32>> = read_optional(&request.species())?;
        let cutoff = match (request.cutoff(), &species) {
            (Some(cutoff), _) => Cutoff::Uniform(cutoff),
            (None, None) => Cutoff::Radii(&lengths),
            (None, Some(species)) => Cutoff::Species {
                species,
                table: &lengths,
            },
        };

        self.0
            .set_half(request.half())
            .set_nearest(request.nearest())
            .set_max_pairs(request.max_pairs().unwrap_or(DEFAULT_MAX_PAIRS))
            .update(&points, cell, cutoff)?;
        let lists = self.0.lists()?;
        let shifts = match dim {
            2 => {
                let planar = gather(lists.shifts().iter().map(|&[x, y, _]| [x, y]), "shifts")?;
                Int32Array::from(planar.as_flattened())
            }
            _ => Int32Array::from(lists.shifts().as_flattened()),
        };
        let fields = list_fields(lists).into_iter();
        Ok(object(fields.chain([("shifts", shifts.into())])))
    }
}
