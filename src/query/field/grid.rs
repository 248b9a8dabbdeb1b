//! A grid of signed distances, sampled from a closed mesh.

use super::inside::{check_closed, crossings};
use super::tree::Tree;
use crate::query::{Mesh, PreparedSurface};
use crate::{Error, Result, interrupt, parallel};
use glam::DVec3;

/// These take 64 MiB, which leaves room in a GPU's storage binding.
const MAX_SAMPLES: usize = 1 << 24;

/// The samples, and the mesh that they came from. Points are given relative to `centre`, which is
/// the middle of both the mesh's bounds and the grid.
pub(crate) struct Grid {
    pub mesh: Mesh,
    pub resolution: u32,
    pub centre: DVec3,
    pub half_extents: DVec3,
    /// The distance between neighbouring samples.
    pub cell: f64,
    /// The number of cells by which the grid extends past the mesh's bounds on each side.
    pub margin: u32,
    pub counts: [usize; 3],
    /// The distances in units of `cell`, with x changing fastest.
    pub samples: Vec<f32>,
    tree: Tree,
}

impl Grid {
    pub(super) fn new(mesh: &Mesh, resolution: u32) -> Result<Self> {
        if !(4..=1024).contains(&resolution) {
            let reason = format!("is {resolution}, and must be from 4 to 1024");
            return Err(Error::setting("resolution", reason));
        }
        let has_consistent_winding = check_closed(mesh)?;
        let corners = mesh.faces().flat_map(|face| face.0);
        let (low, high) = corners.fold((DVec3::MAX, DVec3::MIN), |(low, high), corner| {
            (low.min(corner), high.max(corner))
        });
        let centre = 0.5 * (low + high);
        let extents = high - low;
        if extents.min_element() < 1e-60 {
            let reason = format!("measures {extents}, and so has no inside");
            return Err(Error::setting("mesh", reason));
        }
        let cell = extents.max_element() / f64::from(resolution);
        let margin = resolution / 8 + 2;
        let count = |extent: f64| (extent / cell).ceil() as usize + 2 * margin as usize + 1;
        let counts = extents.to_array().map(count);
        if counts.iter().map(|&count| count as u64).product::<u64>() > MAX_SAMPLES as u64 {
            let reason = format!(
                "is {resolution}, which needs a grid of {counts:?} samples, and the limit is \
                 {MAX_SAMPLES} in all; lower it"
            );
            return Err(Error::setting("resolution", reason));
        }
        let surface = PreparedSurface::of(mesh)?;
        let bare = if surface.dropped.buried > 0 {
            &surface.tree.mesh
        } else {
            mesh
        };
        let mut grid = Self {
            mesh: mesh.clone(),
            resolution,
            centre,
            half_extents: 0.5 * extents,
            cell,
            margin,
            counts,
            samples: Vec::new(),
            tree: Tree::new(bare, centre),
        };
        grid.samples = grid.sample(has_consistent_winding)?;
        if !grid.samples.iter().any(|&sample| sample < 0.0) {
            let reason = format!(
                "is {resolution}, at which no sample is inside the mesh; raise it until a cell, \
                 now {cell:?}, is thinner than the solid"
            );
            return Err(Error::setting("resolution", reason));
        }
        Ok(grid)
    }

    /// Computes every sample, taking its sign from the crossings of a ray along x. If the triangles
    /// are wound consistently it uses the winding number, so that where two solids overlap is still
    /// inside. Otherwise it uses the parity.
    fn sample(&self, has_consistent_winding: bool) -> Result<Vec<f32>> {
        let [nx, ny, nz] = self.counts;
        let middle = 0.5 * self.last();
        let in_cells = |corner: DVec3| (corner - self.centre) / self.cell + middle;
        let rows = crossings(
            self.mesh.faces().map(|face| face.0.map(in_cells)),
            self.counts,
        );
        let mut samples = vec![0.0; nx * ny * nz];
        let each = samples.chunks_mut(nx).zip(rows).enumerate();
        let flag = interrupt::flag();
        parallel::try_for_each(each, |(row, (samples, crossings))| {
            let mut ahead = crossings.into_iter().peekable();
            let mut winding = 0;
            let mut nearest = self.tree.any_point();
            for (x, sample) in samples.iter_mut().enumerate() {
                let place = DVec3::new(x as f64, (row % ny) as f64, (row / ny) as f64);
                while let Some(crossing) = ahead.next_if(|crossing| crossing.x < place.x) {
                    winding = if has_consistent_winding {
                        winding + crossing.direction
                    } else {
                        winding ^ 1
                    };
                }
                let point = (place - middle) * self.cell;
                nearest = self.tree.nearest(point, nearest);
                let sign = if winding == 0 { 1.0 } else { -1.0 };
                *sample = (sign * nearest.distance(point) / self.cell) as f32;
            }
            interrupt::check_flag(flag.as_deref())
        })?;
        Ok(samples)
    }

    /// The coordinates of the last sample, in cells.
    fn last(&self) -> DVec3 {
        self.counts.map(|count| (count - 1) as f64).into()
    }

    pub(super) fn nearest(&self, point: DVec3) -> DVec3 {
        self.tree.nearest(point, self.tree.any_point())
    }

    /// The distance and the normal: interpolated inside the grid, and measured to the triangles
    /// outside it.
    pub(super) fn anywhere(&self, point: DVec3) -> (f64, DVec3) {
        if point.abs().cmple(0.5 * self.cell * self.last()).all() {
            return self.interpolated(point);
        }
        let (normal, distance) = (point - self.nearest(point)).normalize_and_length();
        (distance, normal)
    }

    /// The distance and the normal from the samples alone, as in `shaders/soft/common/field.wgsl`.
    /// Outside the grid the distance is a lower bound, from the nearest sample and the margin.
    pub(super) fn interpolated(&self, point: DVec3) -> (f64, DVec3) {
        let [nx, ny, _] = self.counts;
        let last = self.last();
        let place = point / self.cell + 0.5 * last;
        let within = place.max(DVec3::ZERO).min(last);
        let corner = within.floor().min(last - 1.0);
        let fraction = within - corner;
        let first = (corner.z as usize * ny + corner.y as usize) * nx + corner.x as usize;
        // Trilinear interpolation. Each vector has the gradient so far in x, y and z, and the value
        // in w.
        let along_x = |start: usize| {
            let [from, to] = [0, 1].map(|step| f64::from(self.samples[start + step]));
            glam::DVec4::new(to - from, 0.0, 0.0, from + (to - from) * fraction.x)
        };
        let along_y = |start: usize| {
            let from = along_x(start);
            let to = along_x(start + nx);
            from.lerp(to, fraction.y).with_y(to.w - from.w)
        };
        let from = along_y(first);
        let to = along_y(first + nx * ny);
        let found = from.lerp(to, fraction.z).with_z(to.w - from.w);
        let mut distance = found.w;
        let mut slope = found.truncate();
        let beyond = place - within;
        if beyond != DVec3::ZERO {
            let out = beyond.abs();
            let margin = f64::from(self.margin);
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
