//! One system of a batch, with its images sorted into cells.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::cells::{CellList, SortScratch};
use super::cutoff::Cutoffs;
use super::images::{Image, NewImages, ReducedCell};
use super::neighbour::{Neighbours, Site};
use crate::geometry::REACH_PAD;
use crate::{Result, Sphere, UnitCell, parallel};

/// A thread takes this many bodies at a time. The documentation of the finder gives the number.
pub const BODIES_PER_TASK: usize = 256;

/// Cells that are too wide for the cut-off may hold this many images before the pair finder's grids
/// of several sizes are quicker.
const MOST_LOAD: f64 = 128.0;
/// So few bodies are never worth a search by the pair finder.
const FEW_BODIES: usize = 1024;

pub struct System {
    /// Its bodies' indices, which are also their ranks.
    pub bodies: Range<usize>,
    pub cell: UnitCell,
    pub reduced: ReducedCell,
    largest_radius: f64,
    mean_radius: f64,
    /// For each key. It is empty if no axis is periodic, and a key then counts from the first body.
    pub images: Vec<Image>,
    /// The key of each body's home, if there are `images`.
    pub home_keys: Vec<u32>,
    pub cells: CellList,
    /// For each slot, unless nothing has needed them since the last update. Reading the points in
    /// this order spares a visit a cache miss for every few neighbours.
    pub sites: Vec<Site>,
    /// The slot of each home, in increasing order.
    pub homes: Vec<u32>,
    /// For each slot, a sphere that touches those of its candidates. It is empty unless the pair finder
    /// is to find them.
    pub spheres: Vec<Sphere<f64>>,
    /// The slots of each home's candidates in increasing order, if they are kept.
    pub stored: Rows,
}

/// A compressed sparse row matrix of keys or slots. `starts` is empty until it is used.
#[derive(Default)]
pub struct Rows {
    pub starts: Vec<usize>,
    pub values: Vec<u32>,
}

impl Rows {
    pub fn restart(&mut self) {
        self.values.clear();
        self.starts.clear();
        self.starts.push(0);
    }

    pub fn push(&mut self, row: &[u32]) {
        self.values.extend_from_slice(row);
        self.starts.push(self.values.len());
    }

    pub fn row(&self, row: usize) -> &[u32] {
        &self.values[self.starts[row]..self.starts[row + 1]]
    }
}

#[derive(Default)]
pub struct BuildScratch {
    positions: Vec<[f64; 3]>,
    sort: SortScratch,
}

/// What all the systems share.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    pub level: Level,
    pub points: &'a [[f64; 3]],
    pub cutoffs: &'a Cutoffs,
    pub skin: f64,
    pub is_on_gpu: bool,
}

impl System {
    pub fn new(cell: UnitCell) -> Self {
        Self {
            bodies: 0..0,
            cell,
            reduced: ReducedCell::new(&cell),
            largest_radius: 0.0,
            mean_radius: 0.0,
            images: Vec::new(),
            home_keys: Vec::new(),
            cells: CellList::default(),
            sites: Vec::new(),
            homes: Vec::new(),
            spheres: Vec::new(),
            stored: Rows::default(),
        }
    }

    /// Takes on a cell and bodies. That is enough to tell what [`build`](Self::build) would cost.
    pub fn plan(&mut self, bodies: Range<usize>, cell: UnitCell, cutoffs: &Cutoffs) {
        if cell != self.cell {
            self.reduced = ReducedCell::new(&cell);
        }
        let radii = bodies.clone().map(|body| cutoffs.radius(body));
        (self.largest_radius, self.mean_radius) = match cutoffs {
            Cutoffs::Uniform { cutoff, .. } => (0.5 * cutoff, 0.5 * cutoff),
            _ => (
                radii.clone().fold(0.0, f64::max),
                radii.sum::<f64>() / bodies.len() as f64,
            ),
        };
        self.cell = cell;
        self.bodies = bodies;
    }

    pub fn longest_cutoff(&self) -> f64 {
        2.0 * self.largest_radius
    }

    pub fn build(&mut self, source: &Source, scratch: &mut BuildScratch) -> Result<()> {
        self.images.clear();
        self.sites.clear();
        self.homes.clear();
        self.spheres.clear();
        self.stored.starts.clear();
        if self.bodies.is_empty() {
            return Ok(());
        }
        let reach = self.longest_cutoff() + source.skin;
        let per_task = self.images_per_task();
        let mut positions = &source.points[self.bodies.clone()];
        let mut slack = 16.0 * f64::EPSILON * reach + REACH_PAD;
        if self.cell.any_periodic() {
            let mut new = NewImages {
                images: &mut self.images,
                positions: &mut scratch.positions,
                home_keys: &mut self.home_keys,
            };
            slack = dispatch!(source.level, _ => new.generate(&self.reduced, positions, self.bodies.start, reach))?;
            positions = &scratch.positions;
        }
        self.cells.build(
            (source.level, per_task),
            positions,
            reach,
            slack,
            &mut scratch.sort,
        );
        match self.images.is_empty() {
            true => self.homes.extend(0..positions.len() as u32),
            false => scratch.sort.slots_of(&self.home_keys, &mut self.homes),
        }

        let usual_reach = 2.0 * self.mean_radius + source.skin;
        let is_too_wide = self.cells.is_clamped || self.cells.width > 2.0 * usual_reach;
        let is_crowded =
            is_too_wide && self.cells.load > MOST_LOAD && self.bodies.len() > FEW_BODIES;
        if source.is_on_gpu || is_crowded {
            let sphere = |&key: &u32| {
                let radius = source.cutoffs.radius(self.image(key).body as usize);
                Sphere::new(positions[key as usize], radius + 0.5 * source.skin + slack)
            };
            self.spheres = self.cells.keys[..positions.len()]
                .iter()
                .map(sphere)
                .collect();
        }
        Ok(())
    }

    /// A system of few bodies keeps to one thread, as the finder promises, however many ghosts it has.
    fn images_per_task(&self) -> usize {
        match self.bodies.len() <= BODIES_PER_TASK {
            true => usize::MAX,
            false => 8192,
        }
    }

    pub fn fill_sites(&mut self, points: &[[f64; 3]]) {
        if self.sites.is_empty() && !self.homes.is_empty() {
            let mut sites = std::mem::take(&mut self.sites);
            let count = self.images.len().max(self.homes.len());
            parallel::extend(&mut sites, count, self.images_per_task(), |slot| {
                self.site(slot as u32, points)
            });
            self.sites = sites;
        }
    }

    /// These slots as seen from the home at `row`. The sites must have been filled.
    #[inline(always)]
    pub fn neighbours<'a>(&'a self, row: usize, slots: &'a [u32]) -> Neighbours<'a> {
        Neighbours {
            slots: slots.iter(),
            sites: &self.sites,
            home: self.sites[self.homes[row] as usize],
            cell: &self.cell,
            is_periodic: !self.images.is_empty(),
        }
    }

    #[inline(always)]
    pub fn site(&self, slot: u32, points: &[[f64; 3]]) -> Site {
        self.sites.get(slot as usize).copied().unwrap_or_else(|| {
            let image = self.image(self.cells.keys[slot as usize]);
            Site {
                position: points[image.body as usize],
                image,
            }
        })
    }

    #[inline(always)]
    pub fn image(&self, key: u32) -> Image {
        let body = self.bodies.start as u32 + key;
        (self.images.get(key as usize).copied()).unwrap_or(Image {
            body,
            shift: [0; 3],
        })
    }

    /// The key of the home that is at `row` among the homes.
    #[inline(always)]
    pub fn home_key(&self, row: usize) -> u32 {
        self.cells.keys[self.homes[row] as usize]
    }

    /// How far away the neighbours of that home can be.
    #[inline(always)]
    pub fn reach(&self, row: usize, cutoffs: &Cutoffs) -> f64 {
        match cutoffs {
            Cutoffs::Uniform { cutoff, .. } => *cutoff,
            _ => cutoffs.radius(self.image(self.home_key(row)).body as usize) + self.largest_radius,
        }
    }
}
