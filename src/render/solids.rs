//! Boxes and meshes, each drawn as a copy of a model that stays on the device.

use glam::{DMat3, DQuat, DVec3};
use wgpu::BufferUsages as Usage;

use super::camera::Space;
use super::layout::{Ball, Instance};
use super::renderer::upload;
use super::subject::Cast;
use crate::device::buffer::Buffer;
use crate::device::gpu::Gpu;
use crate::query::Mesh;
use crate::scene::Skin;

/// Each bit of a corner's number says which side it is on, along one axis.
const CUBE_FACES: [[u32; 4]; 6] = [
    [0, 1, 3, 2],
    [4, 5, 7, 6],
    [0, 1, 5, 4],
    [2, 3, 7, 6],
    [0, 2, 6, 4],
    [1, 3, 7, 5],
];

/// No half extent is drawn as less than this many pixels, or it would fall between the samples.
const LEAST_PIXELS: f64 = 0.3;

pub struct Model {
    /// None for the cube.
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

    /// For a body of unit radius.
    fn of(gpu: &Gpu, skin: &Skin) -> Self {
        let vertex = |&at: &[f64; 3]| (DVec3::from(at) / skin.radius).extend(0.0).as_vec4().into();
        let vertices: Vec<_> = skin.mesh.vertices().iter().map(vertex).collect();
        Self::new(
            gpu,
            Some(skin.mesh.clone()),
            &vertices,
            skin.mesh.triangles().as_flattened(),
        )
    }
}

/// Takes the boxes and the bodies with skins out of `balls`. The first of the `models` is the cube,
/// and the rest are made to match the `skins`, of which the last that names a body counts.
pub fn load(
    gpu: &Gpu,
    models: &mut Vec<Model>,
    (cast, skins): (&Cast, &[&Skin]),
    space: &Space,
    balls: &mut Vec<Ball>,
) {
    let is_kept = |(model, skin): &(&Model, &&Skin)| model.mesh.as_ref() == Some(&skin.mesh);
    let kept = models[1..].iter().zip(skins).take_while(is_kept).count();
    models.truncate(1 + kept);
    models.extend(skins[kept..].iter().map(|skin| Model::of(gpu, skin)));

    let (mut copies, mut bodies) = (vec![Vec::new(); models.len()], 0..);
    balls.retain(|ball| {
        let index = bodies.next().unwrap_or_default();
        let (body, form) = (&cast.particles[index], cast.form(index));
        let skin = skins
            .iter()
            .rposition(|skin| skin.ids.contains(&cast.ids[index]));
        let (model, half) = match (skin, form.half_extents) {
            (Some(skin), _) => (1 + skin, DVec3::splat(body.radius)),
            (None, Some(half)) => (0, half.into()),
            (None, None) => return true,
        };
        let centre = space.point(body.position.into());
        let least = LEAST_PIXELS * space.pixel * space.towards_eye(centre).z;
        let stretch = DMat3::from_diagonal((half / space.unit).max(DVec3::splat(least)));
        let turn = DMat3::from_quat(DQuat::from_array(form.orientation));
        if ball.colour[3] > 0 {
            copies[model].push(Instance {
                axes: (space.axes.transpose() * turn * stretch)
                    .as_mat3()
                    .to_cols_array_2d(),
                centre: centre.as_vec3().into(),
                colour: ball.colour,
            });
        }
        false
    });
    for (model, copies) in models.iter_mut().zip(copies) {
        upload(gpu, &mut model.instances, &copies);
    }
}
