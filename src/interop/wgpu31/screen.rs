//! A window's surface, for the viewer to draw on.

use std::sync::Arc;

use wgpu::CurrentSurfaceTexture as Acquired;

use crate::device::gpu::{Gpu, failure};
use crate::device::wait::blocking;
use crate::render::{Renderer, Source, Viewer};
use crate::{Error, Result};

/// A [`Viewer`] on a window of any toolkit, or on a browser's canvas. `examples/viewer.rs` is a whole program.
#[derive(Debug)]
pub struct Screen {
    viewer: Viewer,
    surface: wgpu::Surface<'static>,
    /// Its width is 0 while the surface needs configuring.
    config: wgpu::SurfaceConfiguration,
}

impl Screen {
    /// Opens an adapter that can draw on the window, and then the source.
    ///
    /// # Errors
    /// [`Error::CannotDraw`] if there is none, or as for [`Viewer::new`].
    #[cfg(not(target_arch = "wasm32"))]
    pub fn new<W>(window: Arc<W>, source: Source) -> Result<Self>
    where
        W: wgpu::rwh::HasWindowHandle
            + wgpu::rwh::HasDisplayHandle
            + std::fmt::Debug
            + Send
            + Sync
            + 'static,
    {
        let display = Box::new(Arc::clone(&window));
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance.create_surface(window).map_err(cannot)?;
        let adapter = crate::device::native::choose_adapter(&instance, Some(&surface), true)
            .map_err(cannot)?;
        let gpu = pollster::block_on(Gpu::of(&adapter, u64::MAX))?;
        Self::on(surface, &adapter, gpu, source)
    }

    /// Opens the source on a canvas, given as `SurfaceTarget::Canvas` or `OffscreenCanvas`. It draws
    /// with the device that [`request_adapter`](crate::request_adapter) has opened.
    ///
    /// # Errors
    /// [`Error::CannotDraw`] if there is none, or as for [`Viewer::new`].
    #[cfg(target_arch = "wasm32")]
    pub fn on_canvas(canvas: wgpu::SurfaceTarget<'static>, source: Source) -> Result<Self> {
        let opened = crate::device::browser::opened().map_err(cannot)?;
        let surface = opened.instance.create_surface(canvas).map_err(cannot)?;
        Self::on(surface, &opened.adapter, Gpu::open(true, u64::MAX)?, source)
    }

    fn on(
        surface: wgpu::Surface<'static>,
        adapter: &wgpu::Adapter,
        gpu: Gpu,
        source: Source,
    ) -> Result<Self> {
        // Choose a format that is not sRGB, because the renderer's colours are already encoded for
        // display.
        let formats = surface.get_capabilities(adapter).formats;
        let plain = [
            wgpu::TextureFormat::Bgra8Unorm,
            wgpu::TextureFormat::Rgba8Unorm,
        ];
        let format = formats.into_iter().find(|format| plain.contains(format));
        let (mut config, format) = (surface.get_default_config(adapter, 0, 0).zip(format))
            .ok_or_else(|| cannot(format!("{} cannot draw on this window", gpu.name)))?;
        (config.format, config.present_mode) = (format, wgpu::PresentMode::AutoVsync);
        let viewer = Viewer::new(source, Renderer::on(gpu)?)?;
        Ok(Self {
            viewer,
            surface,
            config,
        })
    }

    /// The viewer, to be given the keys and the mouse.
    pub fn viewer(&mut self) -> &mut Viewer {
        &mut self.viewer
    }

    /// Takes the steps that are due, and draws. `size` is the window's, in pixels. Returns whether
    /// to draw again without waiting for input.
    ///
    /// # Errors
    /// If the GPU fails, or a file's frame cannot be drawn.
    pub fn show(&mut self, size: [u32; 2]) -> Result<bool> {
        blocking(self.show_async(size))
    }

    /// [`show`](Self::show), without blocking while the GPU steps soft grains, as a browser needs.
    /// Await it to its end, as [`advance_steps_async`](crate::Simulation::advance_steps_async) says.
    ///
    /// # Errors
    /// As for [`show`](Self::show).
    pub async fn show_async(&mut self, size: [u32; 2]) -> Result<bool> {
        if size.contains(&0) {
            return Ok(false);
        }
        let gpu = Arc::clone(&self.viewer.renderer.gpu);
        let size = size.map(|side| side.min(gpu.device.limits().max_texture_dimension_2d));
        let view = self.viewer.prepare(size).await?;
        let acquired = gpu.guarded(|| {
            if size != [self.config.width, self.config.height] {
                [self.config.width, self.config.height] = size;
                self.surface.configure(&gpu.device, &self.config);
            }
            Ok(self.surface.get_current_texture())
        })?;
        match acquired {
            Acquired::Success(frame) | Acquired::Suboptimal(frame) => {
                self.viewer.draw(&view, &frame.texture)?;
                gpu.queue.present(frame);
                return Ok(self.viewer.is_running());
            }
            Acquired::Occluded => return Ok(false),
            Acquired::Timeout => {}
            Acquired::Outdated => self.config.width = 0,
            Acquired::Lost | Acquired::Validation => {
                return Err(failure("the window's surface was lost"));
            }
        }
        Ok(true)
    }
}

fn cannot(reason: impl ToString) -> Error {
    let reason = reason.to_string();
    Error::CannotDraw { reason }
}
