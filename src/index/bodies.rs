//! The [`Index`] itself: its bodies and slots, and the edits that keep its structure up to date.

use std::sync::Once;

use super::accelerator::{Accelerator, GRAIN};
use super::any::with_structure;
use super::bounds::Bounds;
use super::counters::Census;
use super::handle::Handle;
use super::local_frame::LocalFrame;
use super::real::Real;
use super::spatial::{SpatialStructure, bytes_of};
use super::structure::Structure;
use super::validate::{check, check_all, check_count};
use crate::geometry::{Body, Rounded};
use crate::pairs::half_period;
use crate::{Domain, Error, Result, Shape, check_memory, parallel};

/// About the most that a structure takes for each body while it is built.
const STRUCTURE_BYTES: usize = 100;

/// Spheres and boxes in one of the classic [structures](Structure). Bodies touch by the same test
/// as in a [`PairFinder`](crate::PairFinder). A call that fails leaves the index unchanged.
///
/// The domain gives the dimension and the periodic axes. On an axis with walls, every centre must
/// lie between them.
///
/// An edit may rebuild the structure, once the scene has moved far or changed scale greatly. Bounds
/// are stored in f32, relative to the middle of the scene. Bodies that are closer together than a
/// ten-millionth of their distance from the middle cannot be told apart, and are all tested against
/// each other. That costs time, but never changes an answer.
pub struct Index<T = f32> {
    structure: Structure,
    shapes: Vec<Shape<T>>,
    /// For each slot, the number of times it has been vacated or refilled. It is odd while vacant.
    generations: Vec<u32>,
    vacant: Vec<u32>,
    pub(super) count: usize,
    /// The number of bodies inserted or moved since the frame was last compared with the scene.
    placed: usize,
    pub(super) accelerator: Accelerator,
    /// A query that reaches further than this leaves images out, and the first to do so warns.
    pub(super) half_period: f64,
    pub(super) warning: Once,
}

impl<T: Real> Index<T> {
    /// Creates an empty index.
    ///
    /// # Errors
    /// If a cell size or a depth is out of range.
    pub fn new(structure: Structure, domain: Domain) -> Result<Self> {
        Self::build::<Shape<T>>(structure, domain, &[])
    }

    /// Creates an index of these bodies. Body `i` gets slot `i`.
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
        check_memory(
            bodies.len(),
            "bodies",
            size_of::<Shape<T>>() + STRUCTURE_BYTES,
        )?;
        check_all(bodies, &domain, |_| true)?;
        let shapes: Vec<Shape<T>> =
            parallel::collect(bodies.len(), GRAIN, |slot| bodies[slot].into());
        Ok(Self {
            accelerator: Accelerator::new(structure, domain, shapes.len(), |slot| {
                (slot as u32, shapes[slot].rounded())
            }),
            structure,
            generations: vec![0; shapes.len()],
            vacant: Vec::new(),
            count: shapes.len(),
            placed: 0,
            half_period: half_period(domain),
            warning: Once::new(),
            shapes,
        })
    }

    /// Adds a body.
    ///
    /// # Errors
    /// If it is not finite, is inverted, or is outside the walls.
    pub fn insert(&mut self, body: impl Into<Shape<T>>) -> Result<Handle> {
        let shape = body.into();
        let handle = self.fill_slot(shape)?;
        let entry = self.accelerator.entry(handle.slot, &shape.rounded());
        self.accelerator.widen_overhang(&entry.bounds);
        with_structure!(&mut self.accelerator.spatial, spatial => spatial.insert(entry));
        self.rebuild_if_stale(1);
        Ok(handle)
    }

    /// Checks a new body and gives it a slot, but does not put it in the structure.
    pub(super) fn fill_slot(&mut self, shape: Shape<T>) -> Result<Handle> {
        let slot = self
            .vacant
            .last()
            .copied()
            .unwrap_or(self.shapes.len() as u32);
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
        Ok(self.handle_of(slot))
    }

    /// Takes a body out, and returns it.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn remove(&mut self, handle: Handle) -> Result<Shape<T>> {
        let shape = self.get(handle)?;
        let entry = self.accelerator.entry(handle.slot, &shape.rounded());
        with_structure!(&mut self.accelerator.spatial, spatial => spatial.remove(entry));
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
        let shape = body.into();
        self.check_handle(handle)?;
        let old = self.shapes[handle.slot()];
        self.replace(handle.slot, shape)?;
        let entry = self.accelerator.entry(handle.slot, &old.rounded());
        let bounds = self.accelerator.frame.bounds(&shape.rounded());
        self.accelerator.widen_overhang(&bounds);
        with_structure!(&mut self.accelerator.spatial, spatial => spatial.update(entry, bounds));
        self.rebuild_if_stale(1);
        Ok(())
    }

    /// Checks a body's new shape and stores it, but does not tell the structure.
    #[inline(always)]
    pub(super) fn replace(&mut self, slot: u32, shape: Shape<T>) -> Result<()> {
        check(
            slot as usize,
            &shape.rounded(),
            &self.accelerator.frame.domain,
        )?;
        self.shapes[slot as usize] = shape;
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
        let frame = self.accelerator.frame;
        let generations = &self.generations;
        let is_live = |slot: usize| generations[slot].is_multiple_of(2);
        check_all(bodies, &frame.domain, is_live)?;
        let place = |slot: usize, shape: &mut Shape<T>| {
            *shape = bodies[slot].into();
            if is_live(slot) {
                frame.bounds(&shape.rounded())
            } else {
                Bounds::EMPTY
            }
        };
        let bounds = parallel::map_mut(&mut self.shapes, GRAIN, place);
        if frame.domain.any_periodic() {
            self.accelerator
                .widen_overhang(&Bounds::around(bounds.iter().copied()));
        }
        with_structure!(&mut self.accelerator.spatial, spatial => spatial.update_all(&bounds));
        self.rebuild_if_stale(self.slots());
        Ok(())
    }

    /// Builds the structure afresh. Handles stay as they are.
    pub fn rebuild(&mut self) {
        let slots = self.live_slots();
        let body = |index: usize| (slots[index], self.rounded(slots[index]));
        self.accelerator = Accelerator::new(self.structure, self.domain(), slots.len(), body);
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

    /// Records that `placed` bodies were inserted or moved, and rebuilds if the structure no longer
    /// suits the scene. The frame is checked seldom enough that the cost for each edit is constant.
    fn rebuild_if_stale(&mut self, placed: usize) {
        self.placed += placed;
        let mut is_stale =
            with_structure!(&self.accelerator.spatial, spatial => spatial.is_stale());
        if self.placed > self.count / 4 + self.slots() / 64 {
            self.placed = 0;
            is_stale |= !self.accelerator.frame.is_close_to(&self.fresh_frame());
        }
        if is_stale {
            self.rebuild();
        }
    }

    /// The frame that a rebuild would choose now.
    fn fresh_frame(&self) -> LocalFrame {
        let slots = (self.count < self.slots()).then(|| self.live_slots());
        LocalFrame::new(self.domain(), self.count, |index| {
            self.rounded(slots.as_ref().map_or(index as u32, |slots| slots[index]))
        })
    }

    pub(super) fn vacant_slots(&self) -> Vec<u32> {
        let slots = (0..self.slots() as u32).filter(|&slot| self.handle(slot as usize).is_none());
        slots.take(self.slots() - self.count).collect()
    }

    /// Makes room for every body to be removed.
    pub(super) fn reserve_vacancies(&mut self) {
        self.vacant.reserve(self.count);
    }

    fn live_slots(&self) -> Vec<u32> {
        self.iter().map(|(handle, _)| handle.slot).collect()
    }

    /// A body as it was last given.
    ///
    /// # Errors
    /// If the handle is stale.
    pub fn get(&self, handle: Handle) -> Result<Shape<T>> {
        self.check_handle(handle)?;
        Ok(self.shapes[handle.slot()])
    }

    #[inline(always)]
    pub(crate) fn check_handle(&self, handle: Handle) -> Result<()> {
        let is_current = self.generations.get(handle.slot()) == Some(&handle.generation);
        match is_current && handle.generation.is_multiple_of(2) {
            true => Ok(()),
            false => Err(stale(handle)),
        }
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

    /// The kind of structure that holds the bodies.
    pub fn structure(&self) -> Structure {
        self.structure
    }

    /// The space that the bodies are in.
    pub fn domain(&self) -> Domain {
        self.accelerator.frame.domain
    }

    /// The structure's depth, nodes and memory, including that of the bodies. This walks the whole
    /// structure.
    pub fn census(&self) -> Census {
        let mut census = self.accelerator.census();
        census.bytes +=
            bytes_of(&self.shapes) + bytes_of(&self.generations) + bytes_of(&self.vacant);
        census
    }

    #[inline(always)]
    pub(super) fn handle_of(&self, slot: u32) -> Handle {
        // Until a body is removed every generation is zero, and skipping the lookup saves a query a
        // cache miss.
        let is_untouched = self.count == self.shapes.len() && self.vacant.capacity() == 0;
        let generation = if is_untouched {
            0
        } else {
            self.generations[slot as usize]
        };
        Handle { slot, generation }
    }

    #[inline(always)]
    pub(super) fn shape(&self, slot: u32) -> &Shape<T> {
        &self.shapes[slot as usize]
    }

    #[inline(always)]
    pub(super) fn rounded(&self, slot: u32) -> Rounded {
        self.shapes[slot as usize].rounded()
    }
}

#[cold]
fn stale(handle: Handle) -> Error {
    let slot = handle.slot;
    let reason = format!("is stale: the body in slot {slot} was removed, or is another index's");
    Error::setting("handle", reason)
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
