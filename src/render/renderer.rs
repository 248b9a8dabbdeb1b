//! Draws a subject through a view, on a device that it keeps.

use std::collections::VecDeque;
use std::sync::Arc;

use glam::DVec3;
use wgpu::{BufferUsages, TextureUsages};

use super::balls::{self, Grains};
use super::camera::Space;
use super::canvas::{COLOUR, Canvas, Geometry, Pipelines};
use super::colour::{Colouring, STONE, TRAIL};
use super::mesh::{Layer, Mesh};
use super::overlay::Overlay;
use super::picture::Picture;
use super::resources::{texture, upload};
use super::solids::{self, Model};
use super::subject::{Cast, Subject};
use super::view::View;
use super::walls::{self, WallPainter};
use crate::contact::Surface;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::device::wait::{IS_BROWSER, blocking};
use crate::dynamics::soft::gpu::shown::Shown;
use crate::{Error, Particle, Result, Simulation};

/// The longest side of a picture. At two samples along each side of a pixel, that is WebGPU's
/// largest texture.
pub const MAX_SIDE: u32 = 4096;
const TRAIL_POINTS: usize = 4096;
const CUT: [u8; 4] = [235, 120, 110, 255];

/// Draws bodies. It keeps its buffers between pictures.
pub struct Renderer {
    pub(crate) gpu: Arc<Gpu>,
    pipelines: Pipelines,
    grains: Option<Grains>,
    /// The textures of the last picture, with the overlay that is painted on them.
    canvas: Option<(Canvas, Option<Overlay>)>,
    bodies: Buffer,
    obstacles: Buffer,
    models: Vec<Model>,
    layers: [Buffer; 3],
    /// The tracer's path, as times and positions.
    trail: VecDeque<(f64, DVec3)>,
    tracer_radius: f64,
}

/// What went into a picture.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Drawn {
    pub bodies: usize,
    pub pairs: Option<usize>,
    /// Whether the bodies were drawn straight from the solver's GPU buffers.
    pub is_resident: bool,
}

impl Renderer {
    /// Opens the adapter that wgpu's environment variables choose, which may be a software one.
    ///
    /// # Errors
    /// [`Error::CannotDraw`] if there is none.
    pub fn new() -> Result<Self> {
        Self::on(Gpu::open(true, u64::MAX).map_err(|error| match error {
            Error::NoAdapter { reason } => Error::CannotDraw { reason },
            other => other,
        })?)
    }

    pub(crate) fn on(gpu: Gpu) -> Result<Self> {
        let gpu = Arc::new(gpu);
        let buffer = |label| Buffer::storage_with(&gpu, label, BufferUsages::VERTEX, 0);
        gpu.guarded(|| {
            Ok(Self {
                gpu: Arc::clone(&gpu),
                pipelines: Pipelines::new(&gpu),
                grains: None,
                canvas: None,
                bodies: buffer("balls"),
                obstacles: buffer("obstacles"),
                models: vec![Model::cube(&gpu)],
                layers: ["solid", "glass", "front"].map(buffer),
                trail: VecDeque::new(),
                tracer_radius: 0.0,
            })
        })
    }

    /// The adapter's name.
    pub fn adapter(&self) -> &str {
        &self.gpu.name
    }

    /// Moves soft grains that live on a GPU to this renderer's device, which then draws straight
    /// from their buffers. If both devices are on one adapter, the run's results do not change. Any
    /// other simulation is left as it is, and is copied for each picture.
    ///
    /// # Errors
    /// If either device fails. The grains are then where they were.
    pub fn adopt(&self, simulation: &mut Simulation) -> Result<()> {
        simulation.move_to(&self.gpu)
    }

    /// Draws a picture of this width and height, with four samples to a pixel.
    ///
    /// # Errors
    /// If a side is not from 1 to 4096, the bodies are not finite, or the GPU fails.
    pub fn render<'a>(
        &mut self,
        subject: impl Into<Subject<'a>>,
        view: &View,
        size: [u32; 2],
    ) -> Result<Picture> {
        let [width, height] = size;
        if size.iter().any(|side| !(1..=MAX_SIDE).contains(side)) {
            let reason = format!("is {width}x{height}, and each side must be from 1 to {MAX_SIDE}");
            return Err(Error::setting("size", reason));
        }
        if IS_BROWSER {
            let reason = "cannot be waited for in a browser; draw on a canvas with `Screen`";
            return Err(Error::setting("picture", reason));
        }
        let gpu = Arc::clone(&self.gpu);
        let row = (4 * width).next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT);
        let readback = gpu.guarded(|| {
            let target = texture(
                &gpu,
                size,
                COLOUR,
                TextureUsages::RENDER_ATTACHMENT | TextureUsages::COPY_SRC,
            );
            blocking(self.load(subject.into(), view, size, false))?;
            self.draw(view, Overlay::of(view), &target, 2);
            let readback = Buffer::readback(&gpu, "picture", (row * height).into());
            let copy = wgpu::TexelCopyBufferInfo {
                buffer: &readback.raw,
                layout: rows_of(row),
            };
            let mut encoder = gpu.device.create_command_encoder(&Default::default());
            encoder.copy_texture_to_buffer(target.as_image_copy(), copy, target.size());
            blocking(gpu.run(encoder)).map(|()| readback)
        })?;
        let pixels = blocking(gpu.read(&readback.raw, readback.used(), |bytes| {
            let rows = bytes
                .chunks(row as usize)
                .flat_map(|row| &row.as_chunks().0[..width as usize]);
            rows.map(|&[red, green, blue, _]| [red, green, blue])
                .collect()
        }))?;
        Picture::new(size, pixels)
    }

    /// Extends the tracer's trail to where it is now, without drawing.
    ///
    /// # Errors
    /// If the bodies cannot be read.
    pub fn follow<'a>(&mut self, subject: impl Into<Subject<'a>>, view: &View) -> Result<()> {
        let subject = subject.into();
        if view.tracer.is_some() {
            self.trace(subject, subject.cast()?.with_id(view.tracer));
        }
        Ok(())
    }

    /// Fills the buffers for a picture. Call it within a guard, which catches device errors.
    pub(super) async fn load(
        &mut self,
        subject: Subject<'_>,
        view: &View,
        size: [u32; 2],
        counts_pairs: bool,
    ) -> Result<Drawn> {
        let space = view.camera.space(size);
        let drawn = self
            .load_bodies(subject, view, &space, counts_pairs)
            .await?;
        self.load_scenery(subject, view, space)?;
        Ok(drawn)
    }

    /// Draws what was loaded, with `samples` along each side of a pixel. Call it within
    /// `Gpu::guarded`.
    pub(super) fn draw(
        &mut self,
        view: &View,
        overlay: Overlay,
        target: &wgpu::Texture,
        samples: u32,
    ) {
        let size = [target.width(), target.height()];
        let gpu = &*self.gpu;
        let kept =
            (self.canvas.take()).filter(|(old, _)| (old.size, old.samples) == (size, samples));
        let (canvas, painted) = kept.unwrap_or_else(|| (Canvas::new(gpu, size, samples), None));
        if painted.as_ref() != Some(&overlay) {
            let to = canvas.overlay.as_image_copy();
            let pixels = overlay.paint(size);
            gpu.queue.write_texture(
                to,
                pixels.as_flattened(),
                rows_of(4 * size[0]),
                target.size(),
            );
        }
        let mut encoder = gpu.device.create_command_encoder(&Default::default());
        let lens = view.camera.space(size).lens(&view.bounds, samples);
        self.pipelines.draw(
            gpu,
            &mut encoder,
            &canvas,
            lens,
            Geometry {
                balls: [&self.bodies, &self.obstacles],
                models: &self.models,
                layers: &self.layers,
            },
        );
        self.pipelines.compose(gpu, &mut encoder, &canvas, target);
        gpu.queue.submit([encoder.finish()]);
        self.canvas = Some((canvas, Some(overlay)));
    }

    async fn load_bodies(
        &mut self,
        subject: Subject<'_>,
        view: &View,
        space: &Space,
        counts_pairs: bool,
    ) -> Result<Drawn> {
        let gpu = &self.gpu;
        let by_contacts = view.colouring == Colouring::Contacts;
        let body_meshes: Vec<_> = subject
            .body_meshes()
            .iter()
            .chain(&view.body_meshes)
            .collect();
        if let Some(resident) = resident(gpu, subject, view) {
            self.trail.clear();
            solids::load(
                gpu,
                &mut self.models,
                &Cast::default(),
                &[],
                space,
                &mut Vec::new(),
            );
            let grains = self.grains.get_or_insert_with(|| Grains::new(gpu));
            let counts_pairs = counts_pairs && resident.0.has_contacts;
            grains.convert(gpu, &resident, view, space, &mut self.bodies, counts_pairs);
            return Ok(Drawn {
                bodies: resident.0.count as usize,
                pairs: match counts_pairs {
                    true => Some(grains.pairs(gpu).await?),
                    false => None,
                },
                is_resident: true,
            });
        }
        let cast = subject.cast()?;
        let particles = &cast.particles;
        let contacts = match (by_contacts, counts_pairs) {
            (true, _) => {
                Some(subject.contacts(&cast, view.contact_margin, crate::DEFAULT_MAX_PAIRS)?)
            }
            // The count is only for display. So its search is limited, and a failure is ignored.
            (_, true) => subject
                .contacts(&cast, view.contact_margin, 50 * particles.len() + (1 << 20))
                .ok(),
            _ => None,
        };
        let mut balls =
            balls::of_particles(particles, contacts.as_deref().unwrap_or(&[]), view, space);
        solids::load(
            gpu,
            &mut self.models,
            &cast,
            &body_meshes,
            space,
            &mut balls,
        );
        upload(gpu, &mut self.bodies, &balls);
        self.trace(subject, cast.with_id(view.tracer));
        Ok(Drawn {
            bodies: particles.len(),
            pairs: contacts.map(|all| all.iter().map(|&count| count as usize).sum::<usize>() / 2),
            is_resident: false,
        })
    }

    /// Extends the trail. If the clock has gone back, the points after the present time are
    /// dropped.
    fn trace(&mut self, subject: Subject, tracer: Option<Particle>) {
        let Some(tracer) = tracer else {
            return self.trail.clear();
        };
        let now = subject.clock();
        while self.trail.pop_back_if(|(time, _)| *time >= now).is_some() {}
        if self.trail.len() == TRAIL_POINTS {
            self.trail.pop_front();
        }
        self.trail.push_back((now, tracer.position.into()));
        self.tracer_radius = tracer.radius;
    }

    fn load_scenery(&mut self, subject: Subject, view: &View, space: Space) -> Result<()> {
        let mut mesh = Mesh::new(space);
        if view.colouring == Colouring::Forces {
            let reason = "is by forces, which need a run of soft grains or its checkpoint";
            let simulation = subject
                .simulation()
                .ok_or_else(|| Error::setting("colour", reason))?;
            super::chains::draw(&mut mesh, &simulation.forces()?, view);
        }
        let domain = subject.domain();
        let surfaces = subject.surfaces();
        walls::draw_box(&mut mesh, &domain);
        let mut painter = WallPainter::new(
            &mut mesh,
            walls::including_walls(view.bounds, &surfaces),
            view.camera.is_flat,
        );
        let mut obstacles = Vec::new();
        for surface in &surfaces {
            match *surface {
                Surface::Sphere { centre, radius } => {
                    obstacles.push(balls::ball(&space, centre, radius, STONE))
                }
                _ => painter.draw(surface, STONE),
            }
        }
        if let Some((point, normal)) = view.cut_in_world() {
            // The cut is only outlined, since a tint would change the colours that it is there to
            // show.
            painter.is_tinted = false;
            painter.draw(&Surface::Plane { point, normal }, CUT);
        }
        for (&(_, from), &(_, to)) in self.trail.iter().zip(self.trail.iter().skip(1)) {
            // Leave out a segment that jumps across a periodic boundary.
            let shortest = DVec3::from(domain.separation(from.into(), to.into())).length();
            if from.distance(to) <= 1.001 * shortest {
                mesh.line(Layer::Front, [from, to], 2.0, TRAIL);
            }
        }
        if let Some(&(_, at)) = self.trail.back() {
            mesh.ring(at, self.tracer_radius, TRAIL);
        }
        if let Some(marks) = &view.marks {
            marks.draw(&mut mesh, view.dim());
        }
        upload(&self.gpu, &mut self.obstacles, &obstacles);
        for (buffer, vertices) in self.layers.iter_mut().zip(&mesh.layers) {
            upload(&self.gpu, buffer, vertices);
        }
        Ok(())
    }
}

/// The subject's grains, if this view of them can be drawn straight from the solver's buffers.
pub(super) fn resident<'a>(
    gpu: &Arc<Gpu>,
    subject: Subject<'a>,
    view: &View,
) -> Option<(Shown<'a>, &'a [u32])> {
    let has_meshes = !subject.body_meshes().is_empty() || !view.body_meshes.is_empty();
    let resident = subject.simulation()?.shown_on(gpu)?;
    let has_colours = resident.0.has_contacts || view.colouring != Colouring::Contacts;
    let needs_search = view.contact_margin > 0.0;
    (!has_meshes && !needs_search && view.marks.is_none() && view.tracer.is_none() && has_colours)
        .then_some(resident)
}

fn rows_of(bytes: u32) -> wgpu::TexelCopyBufferLayout {
    wgpu::TexelCopyBufferLayout {
        bytes_per_row: Some(bytes),
        ..Default::default()
    }
}

impl std::fmt::Debug for Renderer {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        formatter
            .debug_struct("Renderer")
            .field("adapter", &self.gpu.name)
            .finish_non_exhaustive()
    }
}
