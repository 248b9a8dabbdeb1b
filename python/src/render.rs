//! Pictures as arrays.

use std::sync::{Mutex, PoisonError};

use cellide::render::{Colouring, Renderer, Subject, View};
use pyo3::prelude::*;

use crate::bodies::flat;
use crate::errors::{Result, choose};
use crate::frames::Columns;
use crate::runtime::{claim_gpu, run};

/// Opening a device takes far longer than drawing, so renderers are kept for later calls.
static IDLE: Mutex<Vec<Renderer>> = Mutex::new(Vec::new());

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Options {
    size: [u32; 2],
    colour: Option<String>,
    colour_limit: Option<f64>,
    camera: Option<[f64; 2]>,
    zoom: f64,
    cut: Option<(String, f64)>,
    legend: bool,
}

#[pyfunction]
pub fn draw_frame<'py>(
    py: Python<'py>,
    columns: Columns,
    options: Options,
) -> Result<Bound<'py, PyAny>> {
    let frame = columns.frame()?;
    Ok(flat::<u8, _>(
        py,
        run(py, |_| options.draw((&frame).into()))?,
    ))
}

impl Options {
    pub fn draw(&self, subject: Subject) -> Result<Vec<[u8; 3]>> {
        let mut view = View::fit(subject)?;
        if let Some([azimuth, elevation]) = self.camera {
            view.look_from(azimuth, elevation)?;
        }
        if let Some(name) = &self.colour {
            let choices = [
                ("speed", Colouring::Speed),
                ("type", Colouring::Type),
                ("contacts", Colouring::Contacts),
                ("forces", Colouring::Forces),
            ];
            view.set_colouring(choose("colour", name, &choices)?);
        }
        if let Some(limit) = self.colour_limit {
            view.set_colour_limit(limit)?;
        }
        if let Some((name, share)) = &self.cut {
            view.set_cut(Some((
                choose("cut", name, &[("x", 0), ("y", 1), ("z", 2)])?,
                *share,
            )))?;
        }
        view.set_zoom(self.zoom)?.set_legend(self.legend);
        claim_gpu()?;
        let idle = || IDLE.lock().unwrap_or_else(PoisonError::into_inner);
        let kept = idle().pop();
        let mut renderer = kept.map_or_else(Renderer::new, Ok)?;
        let picture = renderer.render(subject, &view, self.size)?;
        idle().push(renderer);
        Ok(picture.pixels().to_vec())
    }
}
