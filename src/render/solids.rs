//! Boxes and meshes, each drawn as an instance of a model that stays on the device.

use glam::{DMat3, DQuat, DVec3};
use wgpu::BufferUsages as Usage;

use super::camera::Space;
use super::layout::{Ball, Instance};
use super::resources::upload;
use super::subject::Cast;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::query::Mesh;
use crate::scene::BodyMesh;

/// The corners of each face. Bit k of a corner's number is set for the upper end of axis k.
const CUBE_FACES: [[u32; 4]; 6] = [
    [0, 1, 3, 2],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 3, 7, 6],
    [0, 2, 6, 4],
    [1, 3, 7, 5],
];

/// A half extent is drawn at least this many pixels long, so that it cannot fall between the
/// samples.
const MIN_PIXELS: f64 = 0.3;

pub struct Model {
    /// The mesh that it was made from, or `None` for the cube.
    mesh: Option<Mesh>,
    pub vertices: Buffer,
    pub indices: Buffer,
    pub instances: Buffer,
}

impl Model {
    fn new(gpu: &Gpu, mesh: Option<Mesh>, vertices: &[[f32; 4]], indices: &[u32]) -> Self {
        let buffer = |label, usage| Buffer::storage_with(gpu, label, usage, 0);
        let mut model = Self {
            mesh,
            vertices: buffer("model's vertices", Usage::VERTEX),
            indices: buffer("model's triangles", Usage::INDEX),
            instances: buffer("model's copies", Usage::VERTEX),
        };
        upload(gpu, &mut model.vertices, vertices);
        upload(gpu, &mut model.indices, indices);
        model
    }

    pub fn cube(gpu: &Gpu) -> Self {
        let corner =
            |number: usize| [1, 2, 4, 0].map(|bit| if number & bit == bit { 1.0 } else { -1.0 });
        let triangles = CUBE_FACES.map(|[a, b, c, d]| [a, b, c, a, c, d]);
        Self::new(
            gpu,
            None,
            &std::array::from_fn::<_, 8, _>(corner),
            triangles.as_flattened(),
        )
    }

    /// The model of a mesh, scaled for a body of unit radius.
    fn of(gpu: &Gpu, body_mesh: &BodyMesh) -> Self {
        let vertex = |&at: &[f64; 3]| {
            (DVec3::from(at) / body_mesh.radius)
                .extend(0.0)
                .as_vec4()
                .into()
        };
        let vertices: Vec<_> = body_mesh.mesh.vertices().iter().map(vertex).collect();
        Self::new(
            gpu,
            Some(body_mesh.mesh.clone()),
            &vertices,
            body_mesh.mesh.triangles().as_flattened(),
        )
    }
}

/// Moves the boxes, and the bodies that are drawn as meshes, out of `balls` and into instances of
/// `models`. The first model is the cube, and the rest are updated to match `body_meshes`. If several
/// of those name a body, the last one is used.
pub fn load(
    gpu: &Gpu,
    models: &mut Vec<Model>,
    cast: &Cast,
    body_meshes: &[&BodyMesh],
    space: &Space,
    balls: &mut Vec<Ball>,
) {
    let is_kept =
        |(model, body_mesh): &(&Model, &&BodyMesh)| model.mesh.as_ref() == Some(&body_mesh.mesh);
    let kept = models[1..]
        .iter()
        .zip(body_meshes)
        .take_while(is_kept)
        .count();
    models.truncate(1 + kept);
    models.extend(
        body_meshes[kept..]
            .iter()
            .map(|body_mesh| Model::of(gpu, body_mesh)),
    );

    let mut instances = vec![Vec::new(); models.len()];
    let mut bodies = 0..;
    balls.retain(|ball| {
        let index = bodies.next().unwrap_or_default();
        let body = &cast.particles[index];
        let form = cast.form(index);
        let body_mesh = body_meshes
            .iter()
            .rposition(|body_mesh| body_mesh.ids.contains(&cast.ids[index]));
        let (model, half) = match (body_mesh, form.half_extents) {
            (Some(body_mesh), _) => (1 + body_mesh, DVec3::splat(body.radius)),
            (None, Some(half)) => (0, half.into()),
            (None, None) => return true,
        };
        let centre = space.point(body.position.into());
        let least = MIN_PIXELS * space.pixel * space.towards_eye(centre).z;
        let stretch = DMat3::from_diagonal((half / space.unit).max(DVec3::splat(least)));
        let rotation = DMat3::from_quat(DQuat::from_array(form.orientation));
        if ball.colour[3] > 0 {
            instances[model].push(Instance {
                axes: (space.axes.transpose() * rotation * stretch)
                    .as_mat3()
                    .to_cols_array_2d(),
                centre: centre.as_vec3().into(),
                colour: ball.colour,
            });
        }
        false
    });
    for (model, instances) in models.iter_mut().zip(instances) {
        upload(gpu, &mut model.instances, &instances);
    }
}
