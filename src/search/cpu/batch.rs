//! A few bodies of any input type as f64 columns, so that each stage is written once.

use std::ops::Range;

use crate::geometry::{Bodies, Body, Domain, Rounded, with_slice};

pub const BATCH_ROWS: usize = 128;

pub struct Batch {
    /// The rows in use. The rest repeat the first, so that they change no column's minimum or maximum.
    pub len: usize,
    pub min: [[f64; BATCH_ROWS]; 3],
    /// Not filled for spheres: read it through [`Self::max`].
    max: [[f64; BATCH_ROWS]; 3],
    pub radius: [f64; BATCH_ROWS],
    only_spheres: bool,
}

impl Batch {
    pub fn new() -> Self {
        Self {
            len: 0,
            min: [[0.0; BATCH_ROWS]; 3],
            max: [[0.0; BATCH_ROWS]; 3],
            radius: [0.0; BATCH_ROWS],
            only_spheres: false,
        }
    }

    /// Loads up to [`BATCH_ROWS`] bodies from the start of `range`.
    #[inline(always)]
    pub fn load(&mut self, bodies: Bodies, range: Range<usize>) {
        self.only_spheres = bodies.only_spheres();
        self.len = range.len().min(BATCH_ROWS);
        let range = range.start..range.start + self.len;
        with_slice!(bodies.slice, slice => self.fill(&slice[range]));
    }

    #[inline(always)]
    fn fill(&mut self, bodies: &[impl Body]) {
        let only_spheres = self.only_spheres;
        let mut set = |row: usize, body: Rounded| {
            for axis in 0..3 {
                self.min[axis][row] = body.min[axis];
                if !only_spheres {
                    self.max[axis][row] = body.max[axis];
                }
            }
            self.radius[row] = body.radius;
        };
        (0..BATCH_ROWS)
            .zip(bodies)
            .for_each(|(row, body)| set(row, body.rounded()));
        (bodies.len()..BATCH_ROWS).for_each(|row| set(row, bodies[0].rounded()));
    }

    #[inline(always)]
    pub fn max(&self, axis: usize) -> &[f64; BATCH_ROWS] {
        if self.only_spheres {
            &self.min[axis]
        } else {
            &self.max[axis]
        }
    }

    #[inline(always)]
    pub fn only_spheres(&self) -> bool {
        self.only_spheres
    }

    #[inline(always)]
    pub fn body(&self, row: usize) -> Rounded {
        Rounded {
            min: [self.min[0][row], self.min[1][row], self.min[2][row]],
            max: [self.max(0)[row], self.max(1)[row], self.max(2)[row]],
            radius: self.radius[row],
            is_box: false,
        }
    }

    #[inline(always)]
    pub fn centres(&self) -> [[f64; BATCH_ROWS]; 3] {
        let mut centres = [[0.0; BATCH_ROWS]; 3];
        for (axis, column) in centres.iter_mut().enumerate() {
            for (row, centre) in column.iter_mut().enumerate() {
                *centre = self.body(row).centre(axis);
            }
        }
        centres
    }

    /// Drops z in a 2D domain.
    #[inline(always)]
    pub fn flatten(&mut self, domain: &Domain) {
        if domain.dim() == 2 {
            self.min[2] = [0.0; BATCH_ROWS];
            self.max[2] = [0.0; BATCH_ROWS];
        }
    }

    /// Moves each body to its image whose centre is in the upright box.
    #[inline(always)]
    pub fn wrap(&mut self, domain: &Domain) {
        for axis in (0..3).rev().filter(|&axis| domain.is_periodic(axis)) {
            let start = domain.min()[axis];
            let inverse = domain.length(axis).recip();
            let mut periods = [0.0; BATCH_ROWS];
            let ends = self.min[axis].iter().zip(self.max(axis));
            for (periods, (min, max)) in periods.iter_mut().zip(ends) {
                *periods = ((0.5 * (min + max) - start) * inverse).floor();
            }
            for (along, step) in domain.edge(axis).into_iter().enumerate().take(axis + 1) {
                let sides = [&mut self.min[along], &mut self.max[along]];
                for column in sides
                    .into_iter()
                    .take(if self.only_spheres { 1 } else { 2 })
                {
                    column
                        .iter_mut()
                        .zip(&periods)
                        .for_each(|(x, k)| *x -= k * step);
                }
            }
        }
    }
}

/// Splits `0..len` into a few hundred ranges at most, each enough work for a thread.
pub fn chunks(len: usize) -> Vec<Range<usize>> {
    let size = (len / 256).max(8192).next_multiple_of(BATCH_ROWS);
    let starts = (0..len).step_by(size);
    starts.map(|start| start..len.min(start + size)).collect()
}
