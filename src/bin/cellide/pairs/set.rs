//! The bodies of one frame, ready to be searched.

use std::borrow::Cow;
use std::path::Path;

use cellide::io::{Frame, Geometry, Types};
use cellide::query::Solid;
use cellide::{Aabb, Bodies, Boundary, Domain, Sphere, UnitCell};

use crate::Result;
use crate::input::sized;

/// One file's bodies, in the precision that the file had.
pub struct Set<'a> {
    pub path: &'a Path,
    pub ids: Option<Vec<i64>>,
    pub step: Option<u64>,
    pub types: Option<Types>,
    pub domain: Domain,
    pub cell: UnitCell,
    pub shapes: Shapes,
    /// The exact shapes, if any is an oriented box. `shapes` then holds only their bounds.
    solids: Option<Vec<Solid>>,
}

pub enum Shapes {
    Spheres32(Vec<Sphere<f32>>),
    Spheres64(Vec<Sphere<f64>>),
    Boxes32(Vec<Aabb<f32>>),
    Boxes64(Vec<Aabb<f64>>),
}

impl<'a> Set<'a> {
    pub fn new(path: &'a Path, frame: Frame) -> Result<Self> {
        let solids = frame
            .has_oriented_boxes()
            .then(|| frame.solids())
            .transpose()
            .map_err(|error| format!("{}: {error}", path.display()))?;
        let cell = frame.unit_cell();
        let Frame {
            types,
            geometry,
            domain,
            single_precision,
            ids,
            step,
            ..
        } = sized(frame, path)?;
        let shapes = match geometry {
            Geometry::Spheres(wide) => {
                narrowed(&wide, single_precision).map_or(Shapes::Spheres64(wide), Shapes::Spheres32)
            }
            Geometry::Boxes(wide) => {
                narrowed(&wide, single_precision).map_or(Shapes::Boxes64(wide), Shapes::Boxes32)
            }
            _ => {
                return Err(
                    format!("{}: it holds neither spheres nor boxes", path.display()).into(),
                );
            }
        };
        Ok(Self {
            path,
            ids,
            step,
            types,
            domain,
            cell,
            shapes,
            solids,
        })
    }

    /// For a search that needs no sizes, which gives them all a radius of zero.
    pub fn of_points(path: &'a Path, mut frame: Frame) -> Result<Self> {
        if let Geometry::Points(points) = &frame.geometry {
            frame.geometry = Geometry::Spheres(
                points
                    .iter()
                    .map(|&point| Sphere::new(point, 0.0))
                    .collect(),
            );
        }
        Self::new(path, frame)
    }

    /// `None` if the bodies are boxes.
    pub fn centres(&self) -> Option<Vec<[f64; 3]>> {
        match &self.shapes {
            _ if self.has_oriented_boxes() => None,
            Shapes::Spheres32(all) => {
                Some(all.iter().map(|each| each.centre.map(f64::from)).collect())
            }
            Shapes::Spheres64(all) => Some(all.iter().map(|each| each.centre).collect()),
            _ => None,
        }
    }

    pub fn required_ids(&self) -> Result<&[i64]> {
        let none = || format!("{} has no ids; leave out --ids", self.path.display());
        Ok(self.ids.as_deref().ok_or_else(none)?)
    }

    pub fn has_radii(&self) -> bool {
        !self.has_oriented_boxes()
            && matches!(self.shapes, Shapes::Spheres32(_) | Shapes::Spheres64(_))
    }

    pub fn has_oriented_boxes(&self) -> bool {
        self.solids.is_some()
    }

    pub fn solids(&self) -> cellide::Result<Cow<'_, [Solid]>> {
        if let Some(solids) = &self.solids {
            return Ok(solids.into());
        }
        let wide = |point: [f32; 3]| point.map(f64::from);
        let geometry = match &self.shapes {
            Shapes::Spheres32(all) => Geometry::Spheres(
                all.iter()
                    .map(|each| Sphere::new(wide(each.centre), each.radius.into()))
                    .collect(),
            ),
            Shapes::Boxes32(all) => Geometry::Boxes(
                all.iter()
                    .map(|each| Aabb::new(wide(each.min), wide(each.max)))
                    .collect(),
            ),
            Shapes::Spheres64(all) => Geometry::Spheres(all.clone()),
            Shapes::Boxes64(all) => Geometry::Boxes(all.clone()),
        };
        Frame::new(geometry).solids().map(Cow::from)
    }

    pub fn radius(&self, body: usize) -> Option<f64> {
        match &self.shapes {
            Shapes::Spheres32(spheres) => Some(spheres[body].radius.into()),
            Shapes::Spheres64(spheres) => Some(spheres[body].radius),
            _ => None,
        }
    }

    pub fn bodies(&self) -> Bodies<'_> {
        match &self.shapes {
            Shapes::Spheres32(spheres) => spheres.into(),
            Shapes::Spheres64(spheres) => spheres.into(),
            Shapes::Boxes32(boxes) => boxes.into(),
            Shapes::Boxes64(boxes) => boxes.into(),
        }
    }
}

/// The bodies as `f32` again, unless an option gave them a radius that `f32` would round.
fn narrowed<Wide: bytemuck::Pod, Narrow: bytemuck::Pod>(
    bodies: &[Wide],
    was_f32: bool,
) -> Option<Vec<Narrow>> {
    let values: &[f64] = bytemuck::cast_slice(bodies);
    let is_exact = was_f32 && values.iter().all(|&value| f64::from(value as f32) == value);
    is_exact.then(|| {
        let mut narrow = vec![Narrow::zeroed(); bodies.len()];
        let slots = bytemuck::cast_slice_mut::<_, f32>(&mut narrow);
        slots
            .iter_mut()
            .zip(values)
            .for_each(|(slot, &value)| *slot = value as f32);
        narrow
    })
}

/// Two files must agree on the dimension, and on the box if both are periodic.
pub fn shared_domain(first: &Set, second: Option<&Set>) -> Result<Domain> {
    let Some(second) = second else {
        return Ok(first.domain);
    };
    let ours = first.domain;
    let theirs = second.domain;
    let names = format!("{} and {}", first.path.display(), second.path.display());
    let is_periodic = |domain: Domain| domain.boundaries().contains(&Boundary::Periodic);
    if ours.dim() != theirs.dim() {
        return Err(format!(
            "{names} are {}D and {}D; give both a z column, or neither",
            ours.dim(),
            theirs.dim()
        )
        .into());
    }
    if is_periodic(ours) && is_periodic(theirs) && ours != theirs {
        return Err(format!(
            "{names} have different periodic boxes; choose one with --box and --periodic"
        )
        .into());
    }
    Ok(if is_periodic(theirs) { theirs } else { ours })
}
