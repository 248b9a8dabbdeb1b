//! A standing set of bodies, to change one at a time and to ask about.
//!
//! ```
//! use cellide::index::{Index, Structure};
//! use cellide::{Aabb, Domain, Sphere};
//!
//! let mut index = Index::new(Structure::TREE, Domain::OPEN)?;
//! let ball = index.insert(Sphere::new([0.0_f32, 0.0, 5.0], 1.0))?;
//! let floor = index.insert(Aabb::new([-9.0, -9.0, -1.0], [9.0, 9.0, 0.0]))?;
//! index.move_to(ball, Sphere::new([0.0, 0.0, 1.0], 1.0))?;
//! assert_eq!(index.pairs()?.len(), 1);
//!
//! let mut found = Vec::new();
//! index.query_point([3.0, 0.0, -0.5], |handle| found.push(handle))?;
//! assert_eq!(found, [floor]);
//! let hit = index.cast_ray([0.0, 0.0, 9.0], [0.0, 0.0, -1.0], f64::INFINITY)?.unwrap();
//! assert_eq!((hit.handle, hit.distance), (ball, 7.0));
//! # Ok::<(), cellide::Error>(())
//! ```

mod admit;
mod bounds;
mod chart;
mod counters;
mod edges;
mod engine;
mod grid;
mod layout;
mod naive;
mod nearest;
mod orthtree;
mod proximity;
mod queries;
mod structure;
mod sweep;
#[cfg(test)]
mod tests;
mod tree;

use rayon::prelude::*;

use self::admit::{check, check_all, check_count, fault};
use self::bounds::Bounds;
use self::chart::Chart;
pub use self::counters::{Census, Counters};
pub(crate) use self::engine::Engine;
use self::engine::GRAIN;
use self::layout::{Layout, bytes_of, with_layout};
pub use self::nearest::Hit;
pub use self::proximity::{EdgePair, Proximity};
pub use self::structure::{Build, Structure, Subdivision};
use crate::geometry::{Body, Rounded};
use crate::{Domain, Error, Result, Shape};

/// `f32` or `f64`. It is sealed.
pub trait Real: Copy + Default + Into<f64> + Send + Sync + sealed::Sealed {}

impl Real for f32 {}
impl Real for f64 {}

mod sealed {
    pub trait Sealed {}
    impl Sealed for f32 {}
    impl Sealed for f64 {}
}

/// Names a body in one [`Index`], through any edits, until that body is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Handle {
    slot: u32,
    generation: u32,
}

impl Handle {
    /// A small number for your own arrays, which pairs also use. The first bodies have their places
    /// in the input. A removed body's slot is given to a later one.
    pub fn slot(self) -> usize {
        self.slot as usize
    }

    /// As one number, to be kept outside Rust. For the first bodies it equals the slot.
    pub fn to_bits(self) -> u64 {
        u64::from(self.generation) << 32 | u64::from(self.slot)
    }

    /// Undoes [`to_bits`](Self::to_bits). Any other number gives a handle that is stale, or another body's.
    pub fn from_bits(bits: u64) -> Self {
        Self {
            slot: bits as u32,
            generation: (bits >> 32) as u32,
        }
    }
}

/// Spheres and boxes in one of the classic [structures](Structure). Touching means what it does to a
/// [`PairFinder`](crate::PairFinder). After an error, an index is as it was.
///
/// The domain gives the dimension and the periodic axes. On an axis with walls, every centre must
/// lie between them.
///
/// An edit may rebuild the structure, once the scene has moved or changed scale many times over.
/// Bodies are sorted in f32 about the scene's middle, so those within a ten-millionth of their distance
/// from it are all tested against each other. That costs time, and never an answer.
pub struct Index<T = f32> {
    structure: Structure,
    shapes: Vec<Shape<T>>,
    /// Odd while the slot is vacant.
    generations: Vec<u32>,
    vacant: Vec<u32>,
    count: usize,
    /// Bodies placed since the chart was last compared with the scene.
    placed: usize,
    engine: Engine,
}

impl<T: Real> Index<T> {
    /// With no bodies yet.
    ///
    /// # Errors
    /// If a cell size or a depth is out of range.
    pub fn new(structure: Structure, domain: Domain) -> Result<Self> {
        Self::build::<Shape<T>>(structure, domain, &[])
    }

    /// With these bodies, each in the slot of its place.
    ///
    /// # Errors
    /// As for [`new`](Self::new) and [`insert`](Self::insert).
    pub fn build<B: Copy + Into<Shape<T>> + Sync>(
        structure: Structure,
        domain: Domain,
        bodies: &[B],
    ) -> Result<Self> {
        structure.validate(&domain)?;
        check_count(bodies.len())?;
        check_all(bodies, &domain, |_| true)?;
        let shapes: Vec<Shape<T>> = bodies
            .par_iter()
            .with_min_len(GRAIN)
            .map(|&body| body.into())
            .collect();
        Ok(Self {
            engine: Engine::new(structure, domain, shapes.len(), |slot| {
                (slot as u32, shapes[slot].rounded())
            }),
            structure,
            generations: vec![0; shapes.len()],
            vacant: Vec::new(),
            count: shapes.len(),
            placed: 0,
            shapes,
        })
    }

    /// Adds a body.
    ///
    /// # Errors
    /// If it is not finite, is inverted, or is outside the walls.
    pub fn insert(&mut self, body: impl Into<Shape<T>>) -> Result<Handle> {
        let (shape, slot) = (
            body.into(),
            self.vacant
                .last()
                .copied()
                .unwrap_or(self.shapes.len() as u32),
        );
        check_count(slot as usize + 1)?;
        check(slot as usize, &shape.rounded(), &self.domain())?;
        if self.vacant.pop().is_some() {
            self.shapes[slot as usize] = shape;
            self.generations[slot as usize] += 1;
        } else {
            self.shapes.push(shape);
            self.generations.push(0);
        }
        self.count += 1;
        let entry = self.engine.entry(slot, &shape.rounded());
        self.engine.expect(&entry.bounds);
        with_layout!(&mut self.engine.layout, layout => layout.insert(entry));
        self.refresh(1);
        Ok(self.handle_of(slot))
    }

    /// Takes a body out, and returns it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, handle: Handle) -> Result<Shape<T>> {
        let shape = self.get(handle)?;
        let entry = self.engine.entry(handle.slot, &shape.rounded());
        with_layout!(&mut self.engine.layout, layout => layout.remove(entry));
        self.generations[handle.slot()] += 1;
        // A slot that has run out of generations is retired, so that no handle is ever given twice.
        if self.generations[handle.slot()] < u32::MAX {
            self.vacant.push(handle.slot);
        }
        self.count -= 1;
        Ok(shape)
    }

    /// Gives a body a new place, size or shape.
    ///
    /// # Errors
    /// If the handle is stale, or as for [`insert`](Self::insert).
    pub fn move_to(&mut self, handle: Handle, body: impl Into<Shape<T>>) -> Result<()> {
        let (old, shape) = (self.get(handle)?, body.into());
        check(handle.slot(), &shape.rounded(), &self.domain())?;
        self.shapes[handle.slot()] = shape;
        let (entry, bounds) = (
            self.engine.entry(handle.slot, &old.rounded()),
            self.engine.chart.bounds(&shape.rounded()),
        );
        self.engine.expect(&bounds);
        with_layout!(&mut self.engine.layout, layout => layout.shift(entry, bounds));
        self.refresh(1);
        Ok(())
    }

    /// Moves every body, given one for each [slot](Self::slots). Those for vacant slots are ignored.
    ///
    /// A tree is refitted: it keeps its shape, which is quick, but [`rebuild`](Self::rebuild) it once
    /// the bodies have mixed.
    ///
    /// # Errors
    /// If the number is wrong, or as for [`insert`](Self::insert).
    pub fn move_all<B: Copy + Into<Shape<T>> + Sync>(&mut self, bodies: &[B]) -> Result<()> {
        if bodies.len() != self.slots() {
            let reason = format!("{} were given for {} slots", bodies.len(), self.slots());
            return Err(Error::setting("bodies", reason));
        }
        let (chart, generations) = (self.engine.chart, &self.generations);
        let is_live = |slot: usize| generations[slot].is_multiple_of(2);
        check_all(bodies, &chart.domain, is_live)?;
        let place = |(slot, (shape, &body)): (usize, (&mut Shape<T>, &B))| {
            *shape = body.into();
            if is_live(slot) {
                chart.bounds(&shape.rounded())
            } else {
                Bounds::EMPTY
            }
        };
        let each = self.shapes.par_iter_mut().zip(bodies).enumerate();
        let bounds: Vec<Bounds> = each.with_min_len(GRAIN).map(place).collect();
        if chart.domain.any_periodic() {
            self.engine.expect(&Bounds::around(bounds.iter().copied()));
        }
        with_layout!(&mut self.engine.layout, layout => layout.shift_all(&bounds));
        self.refresh(self.slots());
        Ok(())
    }

    /// Builds the structure afresh. Handles stay as they are.
    pub fn rebuild(&mut self) {
        let slots = self.live_slots();
        let body = |index: usize| (slots[index], self.rounded(slots[index]));
        self.engine = Engine::new(self.structure, self.domain(), slots.len(), body);
    }

    /// Puts the bodies in another structure. Handles stay as they are.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    pub fn set_structure(&mut self, structure: Structure) -> Result<()> {
        structure.validate(&self.domain())?;
        self.structure = structure;
        self.rebuild();
        Ok(())
    }

    /// Rebuilds if the scene has outgrown the structure. The edits between surveys pay for them.
    fn refresh(&mut self, placed: usize) {
        self.placed += placed;
        let mut is_stale = with_layout!(&self.engine.layout, layout => layout.is_stale());
        if self.placed > self.count / 4 + self.slots() / 64 {
            self.placed = 0;
            is_stale |= !self.engine.chart.serves_for(&self.survey());
        }
        if is_stale {
            self.rebuild();
        }
    }

    /// The chart that a rebuild would choose.
    fn survey(&self) -> Chart {
        let slots = (self.count < self.slots()).then(|| self.live_slots());
        Chart::new(self.domain(), self.count, |index| {
            self.rounded(slots.as_ref().map_or(index as u32, |slots| slots[index]))
        })
    }

    fn live_slots(&self) -> Vec<u32> {
        self.iter().map(|(handle, _)| handle.slot).collect()
    }

    /// A body as it was last given.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn get(&self, handle: Handle) -> Result<Shape<T>> {
        if self.handle(handle.slot()) != Some(handle) {
            let reason = format!(
                "is stale: the body in slot {} was removed, or is another index's",
                handle.slot
            );
            return Err(Error::setting("handle", reason));
        }
        Ok(self.shapes[handle.slot()])
    }

    /// The handle of the body in this slot, if there is one.
    pub fn handle(&self, slot: usize) -> Option<Handle> {
        (self.generations.get(slot)?.is_multiple_of(2)).then(|| self.handle_of(slot as u32))
    }

    /// The bodies, in the order of their slots.
    pub fn iter(&self) -> impl Iterator<Item = (Handle, Shape<T>)> {
        (0..self.slots()).filter_map(|slot| Some((self.handle(slot)?, self.shapes[slot])))
    }

    /// The number of bodies.
    pub fn len(&self) -> usize {
        self.count
    }

    /// Whether there are no bodies.
    pub fn is_empty(&self) -> bool {
        self.count == 0
    }

    /// The number of slots, vacant ones included.
    pub fn slots(&self) -> usize {
        self.shapes.len()
    }

    /// How the bodies are kept.
    pub fn structure(&self) -> Structure {
        self.structure
    }

    /// The space that they are in.
    pub fn domain(&self) -> Domain {
        self.engine.chart.domain
    }

    /// Its depth, nodes and memory, the bodies' included. It walks the whole structure.
    pub fn census(&self) -> Census {
        let mut census = self.engine.census();
        census.bytes +=
            bytes_of(&self.shapes) + bytes_of(&self.generations) + bytes_of(&self.vacant);
        census
    }

    #[inline(always)]
    fn handle_of(&self, slot: u32) -> Handle {
        // Until a body is removed all are zero, and a query is spared a read from far memory.
        let is_untouched = self.count == self.shapes.len() && self.vacant.capacity() == 0;
        let generation = if is_untouched {
            0
        } else {
            self.generations[slot as usize]
        };
        Handle { slot, generation }
    }

    #[inline(always)]
    fn rounded(&self, slot: u32) -> Rounded {
        self.shapes[slot as usize].rounded()
    }
}

impl<T: Real> std::fmt::Debug for Index<T> {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut fields = formatter.debug_struct("Index");
        fields
            .field("structure", &self.structure)
            .field("len", &self.count);
        fields.finish_non_exhaustive()
    }
}
