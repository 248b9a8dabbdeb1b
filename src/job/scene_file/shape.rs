//! What a group's bodies are beyond spheres: boxes or meshes, and how they are turned.

use std::ops::Range;
use std::path::Path;

use glam::{DQuat, DVec3, DVec4};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};
use rand_distr::StandardNormal;

use super::node::{Node, Read};
use super::skin::Skin;
use crate::io::read_mesh;
use crate::scene::Proxy;
use crate::{Form, Particle};

pub struct Shape {
    /// A body of the mean size, and the radius that holds it.
    model: Option<(Form, f64)>,
    turn: Option<Turn>,
    proxy: Option<Proxy>,
}

#[derive(Clone, Copy)]
enum Turn {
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
                Some(reason) => Err(node.flaw(format!("makes no box: {reason}"))),
                None => Ok((form, DVec3::from(half).length())),
            }
        })?;
        let turn = group.read("orientation", Turn::read)?;
        let proxy = proxy(group, folder)?;
        let fitted = proxy
            .as_ref()
            .map(|proxy| (proxy.form(), proxy.particle().radius));
        Ok(Self {
            model: model.or(fitted),
            turn,
            proxy,
        })
    }

    pub fn skin(&self, ids: Range<u64>) -> Option<Skin> {
        self.proxy.as_ref().map(|proxy| Skin::new(ids, proxy))
    }

    /// That of a body of the mean size, if the shape sets it.
    pub fn radius(&self) -> Option<f64> {
        self.model.map(|(_, radius)| radius)
    }

    /// Gives the model to bodies with no forms yet, each scaled to its radius, and turns them all.
    pub fn apply(&self, bodies: &[Particle], forms: &mut Vec<Form>, seed: u64) {
        let (model, radius) = self.model.unwrap_or((Form::SPHERE, 1.0));
        if forms.is_empty() && (self.model.is_some() || self.turn.is_some()) {
            forms.extend(bodies.iter().map(|body| {
                let (mut form, scale) = (model, body.radius / radius);
                form.half_extents = model.half_extents.map(|half| half.map(|side| side * scale));
                form
            }));
        }
        let Some(turn) = self.turn else { return };
        // The seed itself has placed the bodies.
        let mut random = Xoshiro256PlusPlus::seed_from_u64(!seed);
        for form in forms {
            let turn = match turn {
                Turn::Given(turn) => turn,
                Turn::Random => DQuat::from_array([(); 4].map(|()| random.sample(StandardNormal))),
            };
            form.orientation = (turn.normalize() * DQuat::from_array(model.orientation)).into();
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
    fitted.map(Some).map_err(|error| name.blame(error))
}

impl Turn {
    fn read(node: &Node) -> Read<Self> {
        let refusal =
            || node.flaw("must be \"random\", or a quaternion [x, y, z, w] that is not zero");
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
        let turn = DQuat::from_vec4(parts / parts.abs().max_element());
        turn.is_finite()
            .then_some(Self::Given(turn))
            .ok_or_else(refusal)
    }
}
