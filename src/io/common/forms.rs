//! Shapes and orientations as columns: three half extents, zero for a sphere, and a quaternion.

use std::borrow::Cow;

use glam::DVec3;

use crate::io::frame::{Frame, Geometry};
use crate::query::{Ball, OrientedBox, Solid};
use crate::{Aabb, Error, Form, Sphere};

pub fn half_extents(form: &Form) -> [f64; 3] {
    form.half_extents.unwrap_or_default()
}

/// The quaternion as `[w, x, y, z]`, which is how HOOMD and VTK order it.
pub fn scalar_first(form: &Form) -> [f64; 4] {
    let [x, y, z, w] = form.orientation;
    [w, x, y, z]
}

/// A body's three half extents and its quaternion, or nothing if the frame has no forms.
pub fn cells(frame: &Frame, body: usize) -> impl Iterator<Item = f64> {
    let form = frame.forms.iter().map(move |all| &all[body]);
    form.flat_map(|form| half_extents(form).into_iter().chain(form.orientation))
}

/// Makes a form from a row's numbers. For a box, it also sets `radius` to that of the bounding
/// sphere.
pub fn read(half: [f64; 3], orientation: [f64; 4], radius: &mut f64) -> Result<Form, String> {
    match (half == [0.0; 3], orientation == [0.0; 4]) {
        // Programs that do not track a sphere's orientation leave its quaternion at zero.
        (true, true) => Ok(Form::SPHERE),
        (true, false) => Ok(Form::SPHERE.with_orientation(orientation)),
        (false, true) => Err("the box's quaternion is zero; an upright one has qw = 1".to_owned()),
        (false, false) => {
            *radius = DVec3::from(half).length();
            Ok(Form::cuboid(half).with_orientation(orientation))
        }
    }
}

type Shapes<'a> = (Cow<'a, [Sphere<f64>]>, Cow<'a, [Form]>);

impl Frame {
    /// Each body as a shape for exact [queries](crate::query).
    ///
    /// # Errors
    /// If the bodies are points, the columns differ in length, or a body is not a valid shape.
    pub fn solids(&self) -> crate::Result<Vec<Solid>> {
        self.check_lengths()?;
        let (spheres, forms) = self
            .spheres_and_forms()
            .ok_or_else(|| Error::setting("bodies", "are points, and need a radius"))?;
        let solid = |(index, sphere): (usize, &Sphere<f64>)| {
            let form = forms.get(index).unwrap_or(&Form::SPHERE);
            let made = match form.half_extents {
                Some(half) => {
                    OrientedBox::new(sphere.centre, half, form.orientation).map(Solid::from)
                }
                None => Ball::new(sphere.centre, sphere.radius).map(Solid::from),
            };
            made.map_err(|error| Error::body(index, error.to_string()))
        };
        spheres.iter().enumerate().map(solid).collect()
    }

    /// The bounding spheres and any forms, or `None` for points. An axis-aligned box becomes an
    /// unrotated oriented box.
    pub(crate) fn spheres_and_forms(&self) -> Option<Shapes<'_>> {
        let upright = |aabb: &Aabb<f64>| {
            let low = DVec3::from(aabb.min);
            let high = DVec3::from(aabb.max);
            let half = 0.5 * (high - low);
            let bound = Sphere::new(low.midpoint(high).into(), half.length());
            (bound, Form::cuboid(half.into()))
        };
        match &self.geometry {
            Geometry::Points(_) => None,
            Geometry::Spheres(all) => {
                Some((all.into(), self.forms.as_deref().unwrap_or(&[]).into()))
            }
            Geometry::Boxes(all) => {
                let (spheres, forms): (Vec<_>, Vec<_>) = all.iter().map(upright).unzip();
                Some((spheres.into(), forms.into()))
            }
        }
    }
}
