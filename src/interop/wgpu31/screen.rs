//! A window's surface, for the viewer to draw on.

use std::fmt::Debug;
use std::sync::Arc;

use wgpu::CurrentSurfaceTexture as Acquired;
use wgpu::rwh::{HasDisplayHandle, HasWindowHandle};

use crate::device::gpu::{Gpu, choose_adapter, failure};
use crate::render::{Renderer, Source, Viewer};
use crate::{Error, Result};

/// A [`Viewer`] on a window of any toolkit. `examples/viewer.rs` is a whole program.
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
    pub fn new<W>(window: Arc<W>, source: Source) -> Result<Self>
    where
        W: HasWindowHandle + HasDisplayHandle + Debug + Send + Sync + 'static,
    {
        let cannot = |reason: String| Error::CannotDraw { reason };
        let display = Box::new(Arc::clone(&window));
        let instance = wgpu::Instance::new(
            wgpu::InstanceDescriptor::new_with_display_handle_from_env(display),
        );
        let surface = instance
            .create_surface(window)
            .map_err(|error| cannot(error.to_string()))?;
        let adapter = choose_adapter(&instance, Some(&surface), true).map_err(cannot)?;
        // Choose a format that is not sRGB, because the renderer's colours are already encoded for
        // display.
        let formats = surface.get_capabilities(&adapter).formats;
        let plain = [
            wgpu::TextureFormat::Bgra8Unorm,
            wgpu::TextureFormat::Rgba8Unorm,
        ];
        let format = formats.into_iter().find(|format| plain.contains(format));
        let (mut config, format) = (surface.get_default_config(&adapter, 0, 0).zip(format))
            .ok_or_else(|| {
                cannot(format!(
                    "{} cannot draw on this window",
                    adapter.get_info().name
                ))
            })?;
        (config.format, config.present_mode) = (format, wgpu::PresentMode::AutoVsync);
        let viewer = Viewer::new(source, Renderer::on(Gpu::of(&adapter, u64::MAX)?)?)?;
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
        if size.contains(&0) {
            return Ok(false);
        }
        let gpu = Arc::clone(&self.viewer.renderer.gpu);
        let size = size.map(|side| side.min(gpu.device.limits().max_texture_dimension_2d));
        let acquired = gpu.guarded(|| {
            if size != [self.config.width, self.config.height] {
                [self.config.width, self.config.height] = size;
                self.surface.configure(&gpu.device, &self.config);
            }
            Ok(self.surface.get_current_texture())
        })?;
        match acquired {
            Acquired::Success(frame) | Acquired::Suboptimal(frame) => {
                self.viewer.draw(&frame.texture)?;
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
