//! The [`NeighbourFinder`] itself: its settings, and the update that checks and sorts the points.

use std::ops::Range;

use fearless_simd::Level;

use super::cutoff::{Cutoff, Cutoffs};
use super::stored::search_spheres;
use super::system::{BODIES_PER_TASK, BuildScratch, Rows, Source, System};
use crate::geometry::{Body, MAX_MAGNITUDE, body_fault};
use crate::{
    Backend, DEFAULT_MAX_PAIRS, Domain, Error, MAX_BODIES, NeighbourLists, PairFinder, Report,
    Result, UnitCell, check_memory, interrupt, parallel,
};

/// About the most that an image takes while it is sorted, and with the pair finder's copies.
const BYTES_PER_IMAGE: usize = 192;

/// Finds the neighbours of points within a cut-off, with one entry for every periodic image. Keep one
/// between frames: it reuses its buffers.
///
/// ```
/// use cellide::{Backend, NeighbourFinder, UnitCell};
///
/// // The primitive cell of copper holds one atom, whose twelve neighbours are its own images.
/// let edges = [[0.0, 1.8, 1.8], [1.8, 0.0, 1.8], [1.8, 1.8, 0.0]];
/// let mut finder = NeighbourFinder::new(Backend::Auto)?;
/// finder.update(&[[0.0; 3]], UnitCell::new(edges, [true; 3])?, 3.0)?;
/// assert_eq!(finder.map_bodies(|_, neighbours| neighbours.len())?, [12]);
/// assert_eq!(finder.lists()?.shifts()[0], [-1, 0, 0]);
/// # Ok::<(), cellide::Error>(())
/// ```
///
/// Give it the points with [`update`](Self::update). Then visit the neighbours with
/// [`for_each_pair`](Self::for_each_pair) or [`map_bodies`](Self::map_bodies), which make no list, or
/// ask for [`lists`](Self::lists). All can be [interrupted](crate::interruptible). Results, and their
/// order, are the same on either back end and for any number of threads.
pub struct NeighbourFinder {
    level: Level,
    pub(super) max_pairs: usize,
    pub(super) is_half: bool,
    pub(super) is_sorted: bool,
    pub(super) nearest: Option<usize>,
    skin: f64,
    is_on_gpu: bool,
    pair_finder: PairFinder,
    has_searched_pairs: bool,
    pub(super) points: Vec<[f64; 3]>,
    /// The points when the Verlet list was made. It is empty if there is none.
    anchors: Vec<[f64; 3]>,
    cutoffs: Cutoffs,
    pub(super) systems: Vec<System>,
    scratch: Vec<BuildScratch>,
    /// The body with each rank.
    order: Vec<u32>,
    /// The rank of each body.
    pub(super) ranks: Vec<u32>,
    /// For each task, the keys of its bodies' neighbours.
    pub(super) parts: Vec<Rows>,
    pub(super) lists: NeighbourLists,
}

impl NeighbourFinder {
    /// A finder with no points. [`Backend::Gpu`] finds the candidates on a GPU. The CPU measures and
    /// orders them either way, and that is most of the work, so [`Backend::Auto`] is the CPU.
    ///
    /// # Errors
    /// [`Error::NoAdapter`] if `backend` is [`Backend::Gpu`] and there is none.
    pub fn new(backend: Backend) -> Result<Self> {
        let is_on_gpu = backend == Backend::Gpu;
        Ok(Self {
            level: Level::new(),
            max_pairs: DEFAULT_MAX_PAIRS,
            is_half: false,
            is_sorted: true,
            nearest: None,
            skin: 0.0,
            is_on_gpu,
            pair_finder: PairFinder::new(if is_on_gpu { backend } else { Backend::Cpu })?,
            has_searched_pairs: false,
            points: Vec::new(),
            anchors: Vec::new(),
            cutoffs: Cutoffs::NONE,
            systems: Vec::new(),
            scratch: Vec::new(),
            order: Vec::new(),
            ranks: Vec::new(),
            parts: Vec::new(),
            lists: NeighbourLists::default(),
        })
    }

    /// With a skin above zero, keeps a Verlet list of the pairs within the cut-off plus the skin. An
    /// update makes it again only if a body has moved half the skin, or the cell, the cut-off or the
    /// number of bodies has changed. Wrapping a body into the cell is no move. The neighbours are
    /// still exactly those within the cut-off.
    pub fn set_skin(&mut self, skin: f64) -> &mut Self {
        if skin != self.skin {
            self.anchors.clear();
        }
        self.skin = skin;
        self
    }

    /// Whether [`lists`](Self::lists) has each pair once: in the list of its lower index, and for a
    /// body's own images with the shift whose first non-zero count is positive. By default it has
    /// both (i, j, shift) and (j, i, −shift).
    pub fn set_half(&mut self, is_half: bool) -> &mut Self {
        self.is_half = is_half;
        self
    }

    /// Whether each of the [`lists`](Self::lists) is in order of index and then shift, which is the
    /// default. Unsorted lists are quicker.
    pub fn set_sorted(&mut self, is_sorted: bool) -> &mut Self {
        self.is_sorted = is_sorted;
        self
    }

    /// Gives each body only this many of its neighbours, the nearest, in [`lists`](Self::lists) and
    /// [`map_bodies`](Self::map_bodies). A tie goes to the lower index, and then shift. The time still
    /// follows all the neighbours within the cut-off.
    pub fn set_nearest(&mut self, count: Option<usize>) -> &mut Self {
        self.nearest = count;
        self
    }

    /// Refuses lists with more entries than this. The default is [`DEFAULT_MAX_PAIRS`].
    pub fn set_max_pairs(&mut self, max_pairs: usize) -> &mut Self {
        self.max_pairs = max_pairs;
        self
    }

    /// Takes a copy of the points, which may lie outside the cell. That is a [`UnitCell`] or a
    /// [`Domain`]. Returns `false` if the [Verlet list](Self::set_skin) still held.
    ///
    /// With up to 256 points on the CPU, this and every other call runs on the calling thread.
    ///
    /// # Errors
    /// If a point, the cut-off or the skin is out of range, the cut-off spans so many cells that the
    /// images would be more than `max_pairs`, memory runs out, or the GPU fails. The finder then has
    /// no points.
    pub fn update<'a, T: Copy + Into<f64>>(
        &mut self,
        points: &[[T; 3]],
        cell: impl Into<UnitCell>,
        cutoff: impl Into<Cutoff<'a>>,
    ) -> Result<bool> {
        self.update_batch(points, &[(points.len(), cell.into())], cutoff)
    }

    /// As [`update`](Self::update), for separate systems that follow each other in `points`. Each has
    /// its number of points and its cell. Indices count through the whole batch.
    ///
    /// # Errors
    /// As for `update`, or if the systems' sizes do not add up to the number of points.
    pub fn update_batch<'a, T: Copy + Into<f64>>(
        &mut self,
        points: &[[T; 3]],
        systems: &[(usize, UnitCell)],
        cutoff: impl Into<Cutoff<'a>>,
    ) -> Result<bool> {
        self.points.clear();
        let outcome = self.check_sizes(points.len(), systems).and_then(|()| {
            self.points
                .extend(points.iter().map(|point| point.map(Into::into)));
            self.follow_or_rebuild(systems, cutoff.into())
        });
        if outcome.is_err() {
            self.anchors.clear();
            self.systems.clear();
            self.order.clear();
            self.ranks.clear();
        }
        outcome
    }

    /// The bodies in the order of their cells, system by system. Storing them in this order from time
    /// to time puts neighbours close together in memory, which speeds up any loop over them.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// How the last update's search with a [`PairFinder`] ran, or `None` if it needed none.
    pub fn report(&self) -> Option<&Report> {
        self.has_searched_pairs.then(|| self.pair_finder.report())
    }

    fn check_sizes(&self, points: usize, systems: &[(usize, UnitCell)]) -> Result<()> {
        let total = (systems.iter()).fold(0_usize, |total, system| total.saturating_add(system.0));
        if total != points {
            let reason = format!("their sizes add up to {total}, and there are {points} points");
            return Err(Error::setting("systems", reason));
        }
        if points > MAX_BODIES {
            let reason = format!("there are {points}, and the limit is {MAX_BODIES}");
            return Err(Error::setting("points", reason));
        }
        if !(0.0..=MAX_MAGNITUDE).contains(&self.skin) {
            let reason = format!("is {:?}, and must be from 0 to 1e150", self.skin);
            return Err(Error::setting("skin", reason));
        }
        check_memory(
            points.saturating_sub(self.points.capacity()),
            "points",
            BYTES_PER_IMAGE,
        )
    }

    fn follow_or_rebuild(&mut self, systems: &[(usize, UnitCell)], cutoff: Cutoff) -> Result<bool> {
        self.has_searched_pairs = false;
        let cutoffs = Cutoffs::new(cutoff, self.points.len())?;
        let is_in_range = |point: &[f64; 3]| {
            point
                .iter()
                .fold(true, |all, value| all & (value.abs() <= MAX_MAGNITUDE))
        };
        if let Some(body) = self.points.iter().position(|point| !is_in_range(point)) {
            let fault = body_fault(&self.points[body].rounded(), &Domain::OPEN, 0.0);
            return Err(Error::body(body, fault.unwrap_or_default()));
        }
        for (bodies, _) in ranges_of(systems).filter(|(_, cell)| cell.is_flat) {
            self.points[bodies]
                .iter_mut()
                .for_each(|point| point[2] = 0.0);
        }
        let before = self
            .systems
            .iter()
            .map(|system| (system.bodies.clone(), system.cell));
        let is_same =
            !self.anchors.is_empty() && cutoffs == self.cutoffs && before.eq(ranges_of(systems));
        let follow = |system: &mut System| {
            system.follow(
                &self.points,
                &mut self.anchors[system.bodies.clone()],
                self.skin,
            )
        };
        if is_same && self.systems.iter_mut().all(follow) {
            return Ok(false);
        }

        self.cutoffs = cutoffs;
        self.systems.truncate(systems.len());
        let new = systems[self.systems.len()..].iter();
        self.systems.extend(new.map(|&(_, cell)| System::new(cell)));
        for (system, (bodies, cell)) in self.systems.iter_mut().zip(ranges_of(systems)) {
            system.plan(bodies, cell, &self.cutoffs);
        }
        self.check_images()?;
        self.build()?;
        self.order.clear();
        for system in &self.systems {
            let body = |row| system.image(system.home_key(row)).body;
            self.order.extend((0..system.homes.len()).map(body));
        }
        self.ranks.resize(self.order.len(), 0);
        for (&body, rank) in self.order.iter().zip(0..) {
            self.ranks[body as usize] = rank;
        }
        self.anchors.clear();
        if self.skin > 0.0 {
            self.anchors.extend_from_slice(&self.points);
        }
        Ok(true)
    }

    /// Refuses a cut-off that spans so many cells that making the ghosts would be slow, and useless.
    fn check_images(&self) -> Result<()> {
        let most_entries = self.max_pairs as f64 * if self.is_half { 2.0 } else { 1.0 };
        // Each ghost beyond the adjoining cells is the neighbour of some body, or nearly.
        let most_images = 8.0 * most_entries + 64.0 * self.points.len() as f64;
        let least_cutoff = self.cutoffs.least();
        let mut entries = 0.0;
        let mut images = 0.0;
        for (number, system) in self
            .systems
            .iter()
            .enumerate()
            .filter(|(_, system)| !system.bodies.is_empty())
        {
            let each = system
                .reduced
                .images_per_body(system.longest_cutoff() + self.skin);
            images += each * system.bodies.len() as f64;
            if each > 27.0 && self.nearest.is_none() && least_cutoff > 0.0 {
                entries += system
                    .reduced
                    .least_entries(&self.points[system.bodies.clone()], least_cutoff);
            }
            if entries > most_entries || images > most_images {
                return Err(self.too_many_pairs(number));
            }
            if images > MAX_BODIES as f64 {
                let reason = format!(
                    "{} needs more than {MAX_BODIES} periodic images, which is the limit",
                    self.describe_cutoff(number)
                );
                return Err(Error::setting("cutoff", reason));
            }
        }
        let held: usize = self
            .systems
            .iter()
            .map(|system| system.cells.keys.capacity())
            .sum();
        let more = (images as usize).saturating_sub(held);
        check_memory(more, "bodies and periodic images", BYTES_PER_IMAGE).map_err(|error| {
            match error {
                Error::OutOfMemory { reason } => {
                    let longest = self
                        .systems
                        .iter()
                        .map(System::longest_cutoff)
                        .fold(0.0, f64::max);
                    let reason = format!("with a cut-off of up to {longest:?}, {reason}");
                    Error::OutOfMemory { reason }
                }
                other => other,
            }
        })
    }

    pub(super) fn source(&self) -> Source<'_> {
        Source {
            level: self.level,
            points: &self.points,
            cutoffs: &self.cutoffs,
            skin: self.skin,
            is_on_gpu: self.is_on_gpu,
        }
    }

    fn build(&mut self) -> Result<()> {
        let mut systems = std::mem::take(&mut self.systems);
        let mut scratch = std::mem::take(&mut self.scratch);
        let source = self.source();
        let flag = interrupt::flag();
        let check_interrupt = || interrupt::check_flag(flag.as_deref());
        let tasks = match self.points.len().div_ceil(BODIES_PER_TASK) {
            0 | 1 => 1,
            most => most.min(8 * rayon::current_num_threads()),
        };
        let per_task = systems.len().div_ceil(tasks).max(1);
        let groups = systems.chunks_mut(per_task);
        scratch.resize_with(groups.len(), BuildScratch::default);
        parallel::try_for_each(groups.zip(&mut scratch), |(systems, scratch)| {
            for system in systems {
                check_interrupt()?;
                system.build(&source, scratch)?;
                if source.skin > 0.0 && system.spheres.is_empty() {
                    system.store_candidates(&source, &check_interrupt)?;
                }
            }
            Result::Ok(())
        })?;
        self.systems = systems;
        self.scratch = scratch;
        let Some(first) = self
            .systems
            .iter()
            .position(|system| !system.spheres.is_empty())
        else {
            return Ok(());
        };
        // The search finds each pair from both sides, each body with itself, and some that miss.
        let limit = self.max_pairs.max(DEFAULT_MAX_PAIRS).saturating_mul(2);
        self.pair_finder
            .set_max_pairs(limit.saturating_add(self.points.len()));
        self.has_searched_pairs = true;
        search_spheres(&mut self.pair_finder, &mut self.systems).map_err(|error| match error {
            Error::TooManyPairs { .. } => self.too_many_pairs(first),
            other => other,
        })
    }

    pub(super) fn too_many_pairs(&self, system: usize) -> Error {
        Error::TooManyPairs {
            limit: self.max_pairs,
            cause: Some(self.describe_cutoff(system)),
        }
    }

    fn describe_cutoff(&self, system: usize) -> String {
        let length = self.systems[system].longest_cutoff();
        let cutoff = match self.cutoffs {
            Cutoffs::Uniform { .. } => format!("the cut-off of {length:?}"),
            _ => format!("the cut-off of up to {length:?}"),
        };
        match self.systems.len() {
            1 => cutoff,
            _ => format!("{cutoff}, by system {system} of the batch,"),
        }
    }
}

/// Each system's bodies and cell.
fn ranges_of(systems: &[(usize, UnitCell)]) -> impl Iterator<Item = (Range<usize>, UnitCell)> {
    systems.iter().scan(0, |end, &(size, cell)| {
        *end += size;
        Some((*end - size..*end, cell))
    })
}

impl std::fmt::Debug for NeighbourFinder {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("NeighbourFinder");
        fields
            .field("len", &self.order.len())
            .finish_non_exhaustive()
    }
}
