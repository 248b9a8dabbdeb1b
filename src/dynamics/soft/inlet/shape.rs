//! The regions in which an inlet places centres.

use std::f64::consts::{PI, TAU};

use glam::DVec3;

use super::Inlet;
use crate::dynamics::scales::bounds;
use crate::stored::stored;

#[derive(Clone, Debug, Default, PartialEq)]
pub enum Shape {
    /// All that is between the inlet's corners.
    #[default]
    Box,
    Cylinder {
        centre: DVec3,
        axis: DVec3,
        radius: f64,
        length: f64,
    },
    Face {
        triangles: Vec<[DVec3; 3]>,
        extrusion: DVec3,
    },
}

stored! { enum Shape {
    0 => Box, 1 => Cylinder { centre, axis, radius, length }, 2 => Face { triangles, extrusion },
} }

impl Shape {
    /// The corners of the least box around it. A box has its own.
    pub fn corners(&self) -> [DVec3; 2] {
        match *self {
            Self::Box => [DVec3::ZERO; 2],
            Self::Cylinder {
                centre,
                axis,
                radius,
                length,
            } => {
                let across = axis.map(|along| (1.0 - along * along).max(0.0).sqrt());
                let half = 0.5 * length * axis.abs() + radius * across;
                [centre - half, centre + half]
            }
            Self::Face {
                ref triangles,
                extrusion,
            } => {
                let corners = triangles.as_flattened().iter();
                bounds(corners.flat_map(|&corner| [corner, corner + extrusion])).into()
            }
        }
    }

    pub fn fault(&self, dim: usize) -> Option<String> {
        let fault = match *self {
            Self::Cylinder {
                axis,
                radius,
                length,
                ..
            } if !(axis.is_normalized() && radius >= 0.0 && length >= 0.0) => {
                "needs an axis that is not zero, and a radius and a length of 0 or more"
            }
            Self::Cylinder { axis, .. } if dim == 2 && axis.z.abs() != 1.0 => {
                "is a disk in 2D, so its axis must be z"
            }
            Self::Face { .. } if dim == 2 => "is a mesh, which needs a 3D scene",
            Self::Face { extrusion, .. } if !extrusion.is_finite() => "needs a finite extrusion",
            Self::Face { .. } if self.cumulative_sizes().last().is_none_or(|&all| all == 0.0) => {
                "is a mesh with no area"
            }
            _ => return None,
        };
        Some(fault.to_owned())
    }

    /// The running sums of the volumes that a face's triangles sweep, or else of their areas.
    pub fn cumulative_sizes(&self) -> Vec<f64> {
        let Self::Face {
            triangles,
            extrusion,
        } = self
        else {
            return Vec::new();
        };
        let normals = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a));
        let volumes = running_sums(normals.clone().map(|normal| normal.dot(*extrusion).abs()));
        match volumes.last() {
            Some(&all) if all > 0.0 => volumes,
            _ => running_sums(normals.map(DVec3::length)),
        }
    }
}

pub fn running_sums(numbers: impl Iterator<Item = f64>) -> Vec<f64> {
    let add = |sum: &mut f64, number| {
        *sum += number;
        Some(*sum)
    };
    numbers.scan(0.0, add).collect()
}

/// The item that lies at this share of the way through some [`running_sums`], and the share of the way
/// through that item.
pub fn pick(sums: &[f64], share: f64) -> (usize, f64) {
    let target = share * sums[sums.len() - 1];
    let index = sums.partition_point(|&sum| sum < target);
    let start = index.checked_sub(1).map_or(0.0, |before| sums[before]);
    (
        index,
        (target - start) / (sums[index] - start).max(f64::MIN_POSITIVE),
    )
}

impl Inlet {
    /// Maps the unit cube evenly onto the region. `sizes` are the shape's
    /// [`cumulative_sizes`](Shape::cumulative_sizes).
    pub(super) fn point(&self, share: DVec3, sizes: &[f64]) -> DVec3 {
        let point = match self.options.shape {
            Shape::Box => return self.min + (self.max - self.min) * share,
            Shape::Cylinder {
                centre,
                axis,
                radius,
                length,
            } => {
                let (first, second) = axis.any_orthonormal_pair();
                let (sine, cosine) = (TAU * share.y).sin_cos();
                centre
                    + (first * cosine + second * sine) * radius * share.x.sqrt()
                    + axis * length * (share.z - 0.5)
            }
            Shape::Face {
                ref triangles,
                extrusion,
            } => {
                let (triangle, rest) = pick(sizes, share.x);
                let [a, b, c] = triangles[triangle];
                a.lerp(b.lerp(c, share.y), rest.sqrt()) + extrusion * share.z
            }
        };
        // This also flattens a cylinder in 2D.
        point.clamp(self.min, self.max)
    }

    /// The volume of a box or a cylinder, which in 2D is an area. A face counts as having none.
    pub(super) fn volume(&self, dim: usize) -> f64 {
        match self.options.shape {
            Shape::Box => (self.max - self.min).to_array()[..dim].iter().product(),
            Shape::Cylinder { radius, length, .. } => {
                PI * radius * radius * if dim == 2 { 1.0 } else { length }
            }
            Shape::Face { .. } => 0.0,
        }
    }

    /// Whether a point is in a box or a cylinder.
    pub(super) fn holds(&self, point: DVec3) -> bool {
        let is_in_box = point.cmpge(self.min).all() && point.cmple(self.max).all();
        let Shape::Cylinder {
            centre,
            axis,
            radius,
            length,
        } = self.options.shape
        else {
            return is_in_box;
        };
        let offset = point - centre;
        let is_flat = self.min.z == self.max.z;
        is_in_box
            && offset.reject_from_normalized(axis).length() <= radius
            && (is_flat || offset.dot(axis).abs() <= 0.5 * length)
    }
}
