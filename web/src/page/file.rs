//! A user's particle file, and its pairs as `cellide pairs` finds them.

use bytemuck::cast_slice;
use cellide::io::Geometry;
use cellide::render::Source;
use cellide::{Backend, Error, PairFinder, check_memory};
use js_sys::Uint32Array;
use wasm_bindgen::prelude::*;

use crate::errors::{Failure, Result};
use crate::finder::hash;
use crate::values::object;

#[wasm_bindgen]
pub struct ParticleFile {
    name: String,
    source: Source,
}

#[wasm_bindgen]
impl ParticleFile {
    /// Refuses a file that would not fit, before it is read.
    #[wasm_bindgen(js_name = checkSize)]
    pub fn check_size(name: &str, bytes: f64) -> Result<()> {
        const MEGABYTE: usize = 1_000_000;
        // It is counted in megabytes, since a file may have more bytes than a `usize` can count here.
        // It is copied once on its way in.
        let megabytes = (bytes / MEGABYTE as f64).ceil() as usize;
        check_memory(megabytes, "MB of file", 2 * MEGABYTE)
            .map_err(|error| Failure::new("out-of-memory", &format!("{name}: {error}")))
    }

    /// `columns` is empty unless the user has named them.
    #[wasm_bindgen(constructor)]
    pub fn new(name: String, bytes: Vec<u8>, columns: Vec<String>) -> Self {
        let mut source = Source::from_bytes(&name, bytes);
        if !columns.is_empty() {
            source = source.columns(columns);
        }
        Self { name, source }
    }

    /// The first frame's pairs. A single search is over on the CPU before a GPU has its shaders.
    pub fn search(&self, radius: Option<f64>, margin: f64) -> Result<JsValue> {
        let in_file = |reason: &str| Failure::new("body", &format!("{}: {reason}", self.name));
        let explain = |error| match error {
            Error::Body { .. } => in_file(&error.to_string()),
            other => other.into(),
        };
        let frame = self.source(radius).frame()?;
        let mut finder = PairFinder::new(Backend::Cpu)?;
        finder.set_domain(frame.domain).set_margin(margin);
        let found = match &frame.geometry {
            _ if frame.has_oriented_boxes() => {
                finder.find_solid_pairs(&frame.solids().map_err(explain)?, None)
            }
            Geometry::Spheres(spheres) => finder.find(spheres),
            Geometry::Boxes(boxes) => finder.find(boxes),
            _ => {
                return Err(in_file(
                    "the file gives no sizes; set a radius, or add a column named r or d",
                ));
            }
        };
        let list = found.map_err(explain)?.sort();
        Ok(object([
            ("bodies", frame.len().into()),
            ("hash", hash(list).into()),
            (
                "pairs",
                Uint32Array::from(cast_slice::<_, u32>(list)).into(),
            ),
        ]))
    }

    pub(super) fn source(&self, radius: Option<f64>) -> Source {
        radius.into_iter().fold(self.source.clone(), Source::radius)
    }
}
