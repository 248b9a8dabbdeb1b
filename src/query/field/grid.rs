//! Distances sampled from a closed mesh.

use glam::DVec3;
use rayon::prelude::*;

use super::inside::{check_closed, crossings};
use super::tree::Tree;
use crate::query::Mesh;
use crate::{Error, Result};

/// 64 MiB, which leaves room in a GPU's storage binding.
const MAX_SAMPLES: usize = 1 << 24;

/// Points are measured from the middle of the mesh's bounds, which is also the grid's.
pub(crate) struct Grid {
    pub mesh: Mesh,
    pub resolution: u32,
    pub centre: DVec3,
    pub half_extents: DVec3,
    pub cell: f64,
    /// The cells between the mesh's bounds and the grid's.
    pub margin: u32,
    pub counts: [usize; 3],
    /// In cells, with x changing fastest.
    pub samples: Vec<f32>,
    tree: Tree,
}

impl Grid {
    pub(super) fn new(mesh: &Mesh, resolution: u32) -> Result<Self> {
        if !(4..=1024).contains(&resolution) {
            let reason = format!("is {resolution}, and must be from 4 to 1024");
            return Err(Error::setting("resolution", reason));
        }
        let is_wound_alike = check_closed(mesh)?;
        let corners = mesh.faces().flat_map(|face| face.0);
        let (low, high) = corners.fold((DVec3::MAX, DVec3::MIN), |(low, high), corner| {
            (low.min(corner), high.max(corner))
        });
        let (centre, extents) = (0.5 * (low + high), high - low);
        if extents.min_element() < 1e-60 {
            let reason = format!("measures {extents}, and so has no inside");
            return Err(Error::setting("mesh", reason));
        }
        let (cell, margin) = (
            extents.max_element() / f64::from(resolution),
            resolution / 8 + 2,
        );
        let count = |extent: f64| (extent / cell).ceil() as usize + 2 * margin as usize + 1;
        let counts = extents.to_array().map(count);
        if counts.iter().map(|&count| count as u64).product::<u64>() > MAX_SAMPLES as u64 {
            let reason = format!(
                "is {resolution}, which needs a grid of {counts:?} samples, and the limit is \
                 {MAX_SAMPLES} in all; lower it"
            );
            return Err(Error::setting("resolution", reason));
        }
        let mut grid = Self {
            mesh: mesh.clone(),
            resolution,
            centre,
            half_extents: 0.5 * extents,
            cell,
            margin,
            counts,
            samples: Vec::new(),
            tree: Tree::new(mesh, centre),
        };
        grid.samples = grid.sample(is_wound_alike);
        if !grid.samples.iter().any(|&sample| sample < 0.0) {
            let reason = format!(
                "is {resolution}, at which no sample is inside the mesh; raise it until a cell, \
                 now {cell:?}, is thinner than the solid"
            );
            return Err(Error::setting("resolution", reason));
        }
        Ok(grid)
    }

    /// Counting windings keeps the overlap of two solids solid, but needs triangles wound alike.
    fn sample(&self, is_wound_alike: bool) -> Vec<f32> {
        let ([nx, ny, nz], middle) = (self.counts, 0.5 * self.last());
        let in_cells = |corner: DVec3| (corner - self.centre) / self.cell + middle;
        let rows = crossings(
            self.mesh.faces().map(|face| face.0.map(in_cells)),
            self.counts,
        );
        let mut samples = vec![0.0; nx * ny * nz];
        let each = samples.par_chunks_mut(nx).zip(rows).enumerate();
        each.for_each(|(row, (samples, crossings))| {
            let (mut ahead, mut winding) = (crossings.into_iter().peekable(), 0);
            let mut nearest = self.tree.any_point();
            for (x, sample) in samples.iter_mut().enumerate() {
                let place = DVec3::new(x as f64, (row % ny) as f64, (row / ny) as f64);
                while let Some((_, way)) = ahead.next_if(|crossing| crossing.0 < place.x) {
                    winding = if is_wound_alike {
                        winding + way
                    } else {
                        winding ^ 1
                    };
                }
                let point = (place - middle) * self.cell;
                nearest = self.tree.nearest(point, nearest);
                let sign = if winding == 0 { 1.0 } else { -1.0 };
                *sample = (sign * nearest.distance(point) / self.cell) as f32;
            }
        });
        samples
    }

    fn last(&self) -> DVec3 {
        self.counts.map(|count| (count - 1) as f64).into()
    }

    pub(super) fn nearest(&self, point: DVec3) -> DVec3 {
        self.tree.nearest(point, self.tree.any_point())
    }

    /// The distance and the normal: from the samples among them, and from the triangles beyond.
    pub(super) fn anywhere(&self, point: DVec3) -> (f64, DVec3) {
        if point.abs().cmple(0.5 * self.cell * self.last()).all() {
            return self.interpolated(point);
        }
        let (normal, distance) = (point - self.nearest(point)).normalize_and_length();
        (distance, normal)
    }

    /// The same from the samples alone, as in `shaders/soft/common/field.wgsl`. Beyond them it is
    /// the least distance that the margin allows.
    pub(super) fn interpolated(&self, point: DVec3) -> (f64, DVec3) {
        let ([nx, ny, _], last) = (self.counts, self.last());
        let place = point / self.cell + 0.5 * last;
        let within = place.max(DVec3::ZERO).min(last);
        let corner = within.floor().min(last - 1.0);
        let share = within - corner;
        let first = (corner.z as usize * ny + corner.y as usize) * nx + corner.x as usize;
        // Each holds the slopes along the axes done so far, and then the value.
        let along_x = |start: usize| {
            let [from, to] = [0, 1].map(|step| f64::from(self.samples[start + step]));
            glam::DVec4::new(to - from, 0.0, 0.0, from + (to - from) * share.x)
        };
        let along_y = |start: usize| {
            let (from, to) = (along_x(start), along_x(start + nx));
            from.lerp(to, share.y).with_y(to.w - from.w)
        };
        let (from, to) = (along_y(first), along_y(first + nx * ny));
        let found = from.lerp(to, share.z).with_z(to.w - from.w);
        let (mut distance, mut slope, beyond) = (found.w, found.truncate(), place - within);
        if beyond != DVec3::ZERO {
            let (out, margin) = (beyond.abs(), f64::from(self.margin));
            let away = (out + margin) * beyond.signum();
            slope = DVec3::select(out.cmpgt(DVec3::ZERO), away, slope * distance);
            distance = (distance * distance + out.dot(out + 2.0 * margin)).sqrt();
        }
        (distance * self.cell, slope.normalize_or(DVec3::Z))
    }
}

impl PartialEq for Grid {
    fn eq(&self, other: &Self) -> bool {
        self.resolution == other.resolution && self.mesh == other.mesh
    }
}

impl std::fmt::Debug for Grid {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{:?} at resolution {}", self.mesh, self.resolution)
    }
}
