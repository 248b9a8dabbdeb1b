//! The pipelines that draw, and the textures that they draw on.

use wgpu::{CompareFunction, TextureFormat, TextureUsages as Usage};

use super::colour::BACKGROUND;
use super::layout::{Ball, Instance, Lens, SHADERS, Vertex};
use super::resources::{bind, module, texture};
use super::solids::Model;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;

/// This is not an sRGB format, so colours are blended as they are shown, with no conversion to
/// linear light.
pub const COLOUR: TextureFormat = TextureFormat::Rgba8Unorm;
const DEPTH: TextureFormat = TextureFormat::Depth32Float;

/// The textures for pictures of one size.
pub struct Canvas {
    pub size: [u32; 2],
    /// The number of samples along each side of a pixel: 1 or 2.
    pub samples: u32,
    pub overlay: wgpu::Texture,
    scene: wgpu::TextureView,
    depth: wgpu::TextureView,
}

impl Canvas {
    pub fn new(gpu: &Gpu, size: [u32; 2], samples: u32) -> Self {
        let fine = |format, usage| {
            let size = size.map(|side| side * samples);
            texture(gpu, size, format, Usage::RENDER_ATTACHMENT | usage)
                .create_view(&Default::default())
        };
        Self {
            size,
            samples,
            overlay: texture(gpu, size, COLOUR, Usage::TEXTURE_BINDING | Usage::COPY_DST),
            scene: fine(COLOUR, Usage::TEXTURE_BINDING),
            depth: fine(DEPTH, Usage::empty()),
        }
    }
}

/// The buffers that one picture is drawn from.
pub struct Geometry<'a> {
    /// The bodies, and the spherical obstacles.
    pub balls: [&'a Buffer; 2],
    pub models: &'a [Model],
    pub layers: &'a [Buffer; 3],
}

pub struct Pipelines {
    spheres: wgpu::RenderPipeline,
    solids: wgpu::RenderPipeline,
    /// A pipeline for each of a mesh's layers.
    layers: [wgpu::RenderPipeline; 3],
    /// The last pass, for each target format that has been drawn to.
    composers: Vec<(TextureFormat, wgpu::RenderPipeline)>,
}

impl Pipelines {
    pub fn new(gpu: &Gpu) -> Self {
        let [spheres, solids, mesh, ..] = SHADERS;
        let balls = wgpu::VertexBufferLayout {
            array_stride: size_of::<Ball>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4, 1 => Unorm8x4],
        };
        let vertices = wgpu::VertexBufferLayout {
            array_stride: size_of::<Vertex>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x3, 1 => Unorm8x4],
        };
        let corners = wgpu::VertexBufferLayout {
            array_stride: size_of::<[f32; 4]>() as u64,
            step_mode: wgpu::VertexStepMode::Vertex,
            attributes: &wgpu::vertex_attr_array![0 => Float32x4],
        };
        let instances = wgpu::VertexBufferLayout {
            array_stride: size_of::<Instance>() as u64,
            step_mode: wgpu::VertexStepMode::Instance,
            attributes: &wgpu::vertex_attr_array![
                1 => Float32x3, 2 => Float32x3, 3 => Float32x3, 4 => Float32x3, 5 => Unorm8x4
            ],
        };
        let solid = Depth {
            is_written: true,
            test: CompareFunction::Greater,
        };
        let glass = Depth {
            is_written: false,
            ..solid
        };
        let front = Depth {
            is_written: false,
            test: CompareFunction::Always,
        };
        let layer = |depth| pipeline(gpu, mesh, COLOUR, &[Some(vertices.clone())], Some(depth));
        Self {
            spheres: pipeline(gpu, spheres, COLOUR, &[Some(balls)], Some(solid)),
            solids: pipeline(
                gpu,
                solids,
                COLOUR,
                &[Some(corners), Some(instances)],
                Some(solid),
            ),
            layers: [solid, glass, front].map(layer),
            composers: Vec::new(),
        }
    }

    pub fn draw(
        &self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &Canvas,
        lens: Lens,
        geometry: Geometry,
    ) {
        let Geometry {
            balls,
            models,
            layers,
        } = geometry;
        let lens = Buffer::uniform(gpu, &lens);
        let mut pass = begin(encoder, &canvas.scene, Some(&canvas.depth));
        let count = |buffer: &Buffer, each: usize| (buffer.used() / each as u64) as u32;
        for model in models.iter().filter(|model| model.instances.used() > 0) {
            let layout = self.solids.get_bind_group_layout(0);
            pass.set_pipeline(&self.solids);
            pass.set_bind_group(0, &bind(gpu, &layout, 0, [lens.binding()]), &[]);
            pass.set_vertex_buffer(0, model.vertices.raw.slice(..));
            pass.set_vertex_buffer(1, model.instances.raw.slice(..));
            pass.set_index_buffer(model.indices.raw.slice(..), wgpu::IndexFormat::Uint32);
            let copies = count(&model.instances, size_of::<Instance>());
            pass.draw_indexed(0..count(&model.indices, size_of::<u32>()), 0, 0..copies);
        }
        let mut draw =
            |pipeline: &wgpu::RenderPipeline, buffer: &Buffer, vertices: u32, instances: u32| {
                if buffer.used() > 0 {
                    pass.set_pipeline(pipeline);
                    pass.set_bind_group(
                        0,
                        &bind(gpu, &pipeline.get_bind_group_layout(0), 0, [lens.binding()]),
                        &[],
                    );
                    pass.set_vertex_buffer(0, buffer.raw.slice(..buffer.used()));
                    pass.draw(0..vertices, 0..instances);
                }
            };
        for buffer in balls {
            draw(&self.spheres, buffer, 4, count(buffer, size_of::<Ball>()));
        }
        for (pipeline, buffer) in self.layers.iter().zip(layers) {
            draw(pipeline, buffer, count(buffer, size_of::<Vertex>()), 1);
        }
    }

    /// Averages the canvas's samples into `target`, and blends the overlay over them.
    pub fn compose(
        &mut self,
        gpu: &Gpu,
        encoder: &mut wgpu::CommandEncoder,
        canvas: &Canvas,
        target: &wgpu::Texture,
    ) {
        let [.., compose, _] = SHADERS;
        let format = target.format();
        let known = self.composers.iter().position(|each| each.0 == format);
        let index = known.unwrap_or_else(|| {
            self.composers
                .push((format, pipeline(gpu, compose, format, &[], None)));
            self.composers.len() - 1
        });
        let composer = &self.composers[index].1;
        let overlay = canvas.overlay.create_view(&Default::default());
        let sources = [&canvas.scene, &overlay].map(wgpu::BindingResource::TextureView);
        let mut pass = begin(encoder, &target.create_view(&Default::default()), None);
        pass.set_pipeline(composer);
        pass.set_bind_group(
            0,
            &bind(gpu, &composer.get_bind_group_layout(0), 0, sources),
            &[],
        );
        pass.draw(0..4, 0..1);
    }
}

fn begin<'a>(
    encoder: &'a mut wgpu::CommandEncoder,
    view: &wgpu::TextureView,
    depth: Option<&wgpu::TextureView>,
) -> wgpu::RenderPass<'a> {
    let [r, g, b, a] = BACKGROUND.map(|part| f64::from(part) / 255.0);
    encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
        color_attachments: &[Some(wgpu::RenderPassColorAttachment {
            view,
            depth_slice: None,
            resolve_target: None,
            ops: wgpu::Operations {
                load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                store: wgpu::StoreOp::Store,
            },
        })],
        depth_stencil_attachment: depth.map(|view| wgpu::RenderPassDepthStencilAttachment {
            view,
            depth_ops: Some(wgpu::Operations {
                load: wgpu::LoadOp::Clear(0.0),
                store: wgpu::StoreOp::Discard,
            }),
            stencil_ops: None,
        }),
        ..Default::default()
    })
}

/// How a pipeline uses the depth buffer.
#[derive(Clone, Copy)]
struct Depth {
    is_written: bool,
    test: CompareFunction,
}

/// Makes a render pipeline. One with per-vertex data draws a list of blended triangles, and any
/// other draws opaque squares.
fn pipeline(
    gpu: &Gpu,
    shader: (&str, &str),
    format: TextureFormat,
    buffers: &[Option<wgpu::VertexBufferLayout>],
    depth: Option<Depth>,
) -> wgpu::RenderPipeline {
    let module = &module(gpu, shader);
    let is_mesh = buffers
        .iter()
        .flatten()
        .any(|buffer| buffer.step_mode == wgpu::VertexStepMode::Vertex);
    let topology = match is_mesh {
        true => wgpu::PrimitiveTopology::TriangleList,
        false => wgpu::PrimitiveTopology::TriangleStrip,
    };
    gpu.device
        .create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: Some(shader.0),
            layout: None,
            vertex: wgpu::VertexState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                buffers,
            },
            primitive: wgpu::PrimitiveState {
                topology,
                ..Default::default()
            },
            depth_stencil: depth.map(|depth| wgpu::DepthStencilState {
                format: DEPTH,
                depth_write_enabled: Some(depth.is_written),
                depth_compare: Some(depth.test),
                stencil: Default::default(),
                bias: Default::default(),
            }),
            multisample: Default::default(),
            fragment: Some(wgpu::FragmentState {
                module,
                entry_point: None,
                compilation_options: Default::default(),
                targets: &[Some(wgpu::ColorTargetState {
                    format,
                    blend: is_mesh.then_some(wgpu::BlendState::ALPHA_BLENDING),
                    write_mask: wgpu::ColorWrites::ALL,
                })],
            }),
            multiview_mask: None,
            cache: None,
        })
}
