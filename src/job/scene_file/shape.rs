//! What a group's bodies are beyond spheres: boxes or meshes, and how they are turned.

use std::ops::Range;
use std::path::Path;

use glam::{DQuat, DVec3, DVec4};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::node::{Node, Read};
use crate::io::read_mesh;
use crate::scene::{BodyMesh, Proxy};
use crate::{Form, Particle};

/// The keys of a group that make its bodies more than plain spheres.
pub struct Shape {
    model: Option<Model>,
    orientation: Option<Orientation>,
    /// The mesh that is drawn, with the box or sphere that collides in its place.
    proxy: Option<Proxy>,
}

/// A body of the group's mean size. Each body is a scaled copy of it.
#[derive(Clone, Copy)]
struct Model {
    form: Form,
    bounding_radius: f64,
}

#[derive(Clone, Copy)]
enum Orientation {
    Random,
    Given(DQuat),
}

impl Shape {
    pub fn read(group: &Node, folder: &Path) -> Read<Self> {
        let model = group.read("half_extents", |node| {
            group.forbid("radius diameter mesh", "does not apply beside half_extents")?;
            let half = node.vector(3)?;
            let form = Form::cuboid(half);
            match form.fault(0.0) {
                Some(reason) => Err(node.error(format!("makes no box: {reason}"))),
                None => Ok(Model {
                    form,
                    bounding_radius: DVec3::from(half).length(),
                }),
            }
        })?;
        let orientation = group.read("orientation", Orientation::read)?;
        let proxy = proxy(group, folder)?;
        let fitted = proxy.as_ref().map(|proxy| Model {
            form: proxy.form(),
            bounding_radius: proxy.particle().radius,
        });
        Ok(Self {
            model: model.or(fitted),
            orientation,
            proxy,
        })
    }

    pub fn body_mesh(&self, ids: Range<u64>) -> Option<BodyMesh> {
        self.proxy.as_ref().map(|proxy| BodyMesh::new(ids, proxy))
    }

    /// The bounding radius of a body of the mean size, if the shape sets it.
    pub fn radius(&self) -> Option<f64> {
        self.model.map(|model| model.bounding_radius)
    }

    /// If the bodies have no `forms` yet, gives each the model, scaled to its radius. Then sets their
    /// orientations.
    pub fn apply(&self, bodies: &[Particle], forms: &mut Vec<Form>, seed: u64) {
        let model = self.model.map_or(Form::SPHERE, |model| model.form);
        let radius = self.radius().unwrap_or(1.0);
        if forms.is_empty() && (self.model.is_some() || self.orientation.is_some()) {
            forms.extend(bodies.iter().map(|body| {
                let scale = body.radius / radius;
                let mut form = model;
                form.half_extents = model.half_extents.map(|half| half.map(|side| side * scale));
                form
            }));
        }
        let Some(orientation) = self.orientation else {
            return;
        };
        // The positions came from `seed`. Its complement gives orientations that are independent of them.
        let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
        for form in forms {
            let orientation = match orientation {
                Orientation::Given(orientation) => orientation,
                Orientation::Random => {
                    DQuat::from_array([(); 4].map(|()| random.sample(StandardNormal)))
                }
            };
            form.orientation =
                (orientation.normalize() * DQuat::from_array(model.orientation)).into();
        }
    }
}

fn proxy(group: &Node, folder: &Path) -> Read<Option<Proxy>> {
    let Some(name) = group.get("mesh") else {
        return group.forbid("proxy", "needs a mesh").map(|()| None);
    };
    let is_box = group.read("proxy", |node| {
        node.choice(&[("box", true), ("sphere", false)])
    })?;
    let fit = if is_box == Some(false) {
        Proxy::fit_sphere
    } else {
        Proxy::fit_box
    };
    let fitted = read_mesh(folder.join(name.text()?)).and_then(|mesh| fit(&mesh));
    fitted.map(Some).map_err(|error| name.locate(error))
}

impl Orientation {
    fn read(node: &Node) -> Read<Self> {
        let refusal =
            || node.error("must be \"random\", or a quaternion [x, y, z, w] that is not zero");
        if node
            .text()
            .is_ok_and(|text| text.eq_ignore_ascii_case("random"))
        {
            return Ok(Self::Random);
        }
        let Ok([x, y, z, w]) = node.list() else {
            return Err(refusal());
        };
        let parts = DVec4::new(x.number()?, y.number()?, z.number()?, w.number()?);
        // Scaled so that normalizing it cannot overflow. All zeros become NaN, and are refused.
        let orientation = DQuat::from_vec4(parts / parts.abs().max_element());
        orientation
            .is_finite()
            .then_some(Self::Given(orientation))
            .ok_or_else(refusal)
    }
}
