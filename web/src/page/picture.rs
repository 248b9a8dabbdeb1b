//! The library's viewer on a canvas. The page shows the help and the figures as text of its own.

use cellide::interop::wgpu31::{Screen, wgpu};
use cellide::render::{Colouring, Source};
use cellide::{Backend, Simulation};
use wasm_bindgen::prelude::*;

use super::file::ParticleFile;
use crate::errors::{Failure, Result};
use crate::values::{object, or_null};

/// Opens WebGPU's device, or replaces one that was lost.
#[wasm_bindgen(js_name = openDevice)]
pub async fn open_device() -> Result<()> {
    cellide::request_adapter().await?;
    Ok(())
}

#[wasm_bindgen]
pub struct Picture {
    screen: Screen,
    first_count: u64,
}

#[wasm_bindgen]
impl Picture {
    /// A running scene. `on_gpu` is for soft grains only.
    #[wasm_bindgen(js_name = ofScene)]
    pub fn of_scene(canvas: JsValue, text: &str, on_gpu: bool) -> Result<Picture> {
        let backend = if on_gpu { Backend::Gpu } else { Backend::Cpu };
        Self::open(
            canvas,
            Source::from_bytes("preset.toml", text.as_bytes()).backend(backend),
        )
    }

    /// A file's first frame, with bodies that are within `margin` counted as touching.
    #[wasm_bindgen(js_name = ofFile)]
    pub fn of_file(
        canvas: JsValue,
        file: &ParticleFile,
        radius: Option<f64>,
        margin: f64,
    ) -> Result<Picture> {
        let mut picture = Self::open(canvas, file.source(radius).backend(Backend::Cpu))?;
        picture.set_running(false);
        picture
            .screen
            .viewer()
            .view_mut()
            .set_contact_margin(margin)?;
        Ok(picture)
    }

    fn open(canvas: JsValue, source: Source) -> Result<Self> {
        let target = wgpu::SurfaceTarget::OffscreenCanvas(canvas.unchecked_into());
        let mut screen = Screen::on_canvas(target, source)?;
        let viewer = screen.viewer();
        viewer.press('h');
        viewer.press('i');
        let state = viewer.subject().simulation().map(Simulation::state);
        let first_count = state
            .transpose()?
            .map_or(0, |state| state.particles().len() as u64);
        Ok(Self {
            screen,
            first_count,
        })
    }

    /// Takes the steps that are due, and draws. Returns whether to draw again at once.
    pub async fn show(&mut self, width: u32, height: u32) -> Result<bool> {
        Ok(self.screen.show_async([width, height]).await?)
    }

    #[wasm_bindgen(js_name = setRunning)]
    pub fn set_running(&mut self, is_running: bool) {
        if self.screen.viewer().is_running() != is_running {
            self.screen.viewer().press(' ');
        }
    }

    #[wasm_bindgen(js_name = setColouring)]
    pub fn set_colouring(&mut self, name: &str) -> Result<()> {
        let colouring = match name {
            "speed" => Colouring::Speed,
            "type" => Colouring::Type,
            "contacts" => Colouring::Contacts,
            "forces" => Colouring::Forces,
            _ => {
                return Err(Failure::new(
                    "setting",
                    &format!("{name:?} is no colouring"),
                ));
            }
        };
        self.screen.viewer().view_mut().set_colouring(colouring);
        Ok(())
    }

    pub fn orbit(&mut self, right: f64, down: f64) {
        self.screen.viewer().orbit([right, down]);
    }

    pub fn pan(&mut self, right: f64, down: f64) {
        self.screen.viewer().pan([right, down]);
    }

    pub fn zoom(&mut self, notches: f64) {
        self.screen.viewer().scroll(notches);
    }

    /// Puts the camera back where a new view has it.
    pub fn home(&mut self) -> Result<()> {
        self.screen.viewer().view_mut().look_from(28.0, 20.0)?;
        Ok(())
    }

    /// `Figures` of `page/messages.js`, or null for a file.
    pub fn figures(&mut self) -> JsValue {
        let viewer = self.screen.viewer();
        // With the viewer's own figures off, its status is only the reason for which a run stopped.
        let stopped = Some(viewer.status().replace('\n', " ")).filter(|text| !text.is_empty());
        or_null(viewer.subject().simulation().map(|simulation| {
            let totals = simulation.totals();
            let bodies = self.first_count + totals.inserted - totals.removed;
            object([
                ("bodies", (bodies as f64).into()),
                ("solver", simulation.solver().to_string().into()),
                (
                    "backend",
                    simulation.search_report().backend.to_string().into(),
                ),
                ("steps", (totals.steps as f64).into()),
                ("time", simulation.time().into()),
                ("stopped", or_null(stopped)),
            ])
        }))
    }
}
