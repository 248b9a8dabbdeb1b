//! An index whose tree holds a *fat box* for each body: a box with some room to spare, in which the
//! body can move without the tree being touched.

use std::array::from_fn;

use glam::DVec3;

use super::accelerator::Accelerator;
use super::any::AnyStructure;
use super::bodies::Index;
use super::handle::Handle;
use super::local_frame::LocalFrame;
use super::real::Real;
use super::spatial::{SpatialStructure, set_at};
use super::structure::Structure;
use super::tree::Tree;
use crate::geometry::{Body, Rounded};
use crate::{Aabb, Domain, Result, Shape};

/// The room on every side of a moving body, as a share of its size.
const MARGIN: f64 = 0.15;
/// There is also room ahead, for this many more moves like the last, but for at most so many sizes.
const MOVES_AHEAD: f64 = 12.0;
const MOST_AHEAD: f64 = 1.5;
/// A body that moves by more than this share of its size would leave any fat box at once. It gets no
/// room, which would only give it more neighbours.
const FASTEST_MOVE: f64 = 0.5;
/// The tree is rebuilt once the surface area of its nodes has grown by this factor.
const MOST_GROWTH: f64 = 1.6;

/// The queries of `index` are right at all times, because they test the bodies themselves. Edit it
/// only through this type.
pub(crate) struct FatIndex<T> {
    pub index: Index<T>,
    /// For each slot. Two bodies that touch have fat boxes that touch, despite rounding.
    boxes: Vec<Aabb<f64>>,
    /// The surface area of the nodes, as last built.
    built_surface: f64,
    /// How many more boxes may be placed before the frame is compared with the scene.
    until_check: usize,
    /// Scratch space for the slots that hold a body.
    live: Vec<u32>,
}

impl<T: Real> FatIndex<T> {
    pub fn new(domain: Domain) -> Result<Self> {
        Ok(Self {
            index: Index::new(Structure::TREE, domain)?,
            boxes: Vec::new(),
            built_surface: 0.0,
            until_check: 0,
            live: Vec::new(),
        })
    }

    /// Adds a body. It gets room only once it moves, since many never do.
    pub fn insert(&mut self, shape: Shape<T>) -> Result<Handle> {
        let handle = self.index.fill_slot(shape)?;
        let accelerator = &mut self.index.accelerator;
        let tight = accelerator.frame.padded_box(&shape.rounded());
        set_at(&mut self.boxes, handle.slot, tight, tight);
        let entry = accelerator.entry(handle.slot, &tight.rounded());
        accelerator.widen_overhang(&entry.bounds);
        self.tree().insert(entry);
        // While the scene is small, a few bodies can change its extent entirely.
        self.until_check = (self.until_check.saturating_sub(1)).min(4 * self.index.len());
        Ok(handle)
    }

    pub fn remove(&mut self, handle: Handle) -> Result<Shape<T>> {
        // A tree finds a body by its slot, whatever its bounds.
        self.index.remove(handle)
    }

    /// Moves a body, and returns whether it needed a new fat box. If so, the tree is only stretched
    /// to hold that, and [`reinsert`](Self::reinsert) or [`refit`](Self::refit) should follow.
    #[inline(always)]
    pub fn move_to(&mut self, slot: u32, shape: Shape<T>) -> Result<bool> {
        let old = *self.shape(slot);
        self.index.replace(slot, shape)?;
        let tight = self.index.accelerator.frame.padded_box(&shape.rounded());
        let has_left = !fits(&tight, &self.boxes[slot as usize]);
        if has_left {
            self.stretch(slot, &old);
        }
        Ok(has_left)
    }

    #[inline(never)]
    fn stretch(&mut self, slot: u32, old: &Shape<T>) {
        self.renew_box(slot, old);
        let accelerator = &mut self.index.accelerator;
        let entry = accelerator.entry(slot, &self.boxes[slot as usize].rounded());
        accelerator.widen_overhang(&entry.bounds);
        self.tree().set_bounds(entry);
    }

    /// Gives a body a new fat box, which suits its move from `old`. The tree does not hold that
    /// until [`refit`](Self::refit).
    pub fn renew_box(&mut self, slot: u32, old: &Shape<T>) {
        let frame = &self.index.accelerator.frame;
        let (old, new) = (old.rounded(), self.index.rounded(slot));
        let dim = frame.domain.dim();
        let mut fat = frame.padded_box(&new);
        let size = size_of_box(&fat, dim);
        let moved: [f64; 3] = from_fn(|axis| new.centre(axis) - old.centre(axis));
        if (0..dim).all(|axis| moved[axis].abs() <= FASTEST_MOVE * size) {
            for (axis, moved) in moved.into_iter().enumerate().take(dim) {
                let ahead = (MOVES_AHEAD * moved).clamp(-MOST_AHEAD * size, MOST_AHEAD * size);
                fat.min[axis] += ahead.min(0.0) - MARGIN * size;
                fat.max[axis] += ahead.max(0.0) + MARGIN * size;
            }
        }
        self.boxes[slot as usize] = fat;
    }

    /// Moves a body to the leaf that suits its fat box.
    pub fn reinsert(&mut self, slot: u32) {
        self.tree().reinsert(slot);
        self.until_check = self.until_check.saturating_sub(1);
    }

    /// Fits the whole tree to the fat boxes, and rebuilds it if the bodies have mixed.
    pub fn refit(&mut self) {
        let surface = self.refit_tree();
        if surface > MOST_GROWTH * self.built_surface {
            self.rebuild();
        }
    }

    /// Rebuilds the tree if the scene has moved or changed scale so much that f32 no longer tells
    /// its bodies apart. It looks seldom enough that the cost for each edit is small and constant.
    pub fn follow_scene(&mut self) {
        if self.until_check > 0 {
            return;
        }
        self.list_live_slots();
        let fat = |index: usize| self.fat_box(self.live[index]).rounded();
        let fresh = LocalFrame::new(self.index.domain(), self.live.len(), fat);
        self.until_check = self.index.slots() + 4096;
        if !self.index.accelerator.frame.is_close_to(&fresh) {
            self.rebuild();
        }
    }

    /// Makes room for any edits that do not add slots.
    pub fn reserve(&mut self) {
        let slots = self.index.slots();
        self.live.clear();
        self.live.reserve(slots);
        self.index.reserve_vacancies();
        self.tree().reserve(slots);
    }

    /// Visits the bodies whose fat boxes may touch this body's, the body itself among them.
    #[inline]
    pub fn for_each_neighbour(&self, slot: u32, mut visit: impl FnMut(u32)) {
        let fat = self.fat_box(slot).rounded();
        (self.index.accelerator).search::<false>(&fat, 0.0, |other, _| visit(other));
    }

    #[inline(always)]
    pub fn fat_box(&self, slot: u32) -> Aabb<f64> {
        self.boxes[slot as usize]
    }

    #[inline(always)]
    pub fn shape(&self, slot: u32) -> &Shape<T> {
        self.index.shape(slot)
    }

    fn rebuild(&mut self) {
        self.list_live_slots();
        let (live, boxes) = (&self.live, &self.boxes);
        let body = |index: usize| -> (u32, Rounded) {
            (live[index], boxes[live[index] as usize].rounded())
        };
        let domain = self.index.domain();
        self.index.accelerator = Accelerator::new(Structure::TREE, domain, live.len(), body);
        self.built_surface = self.tree().surface();
        self.reserve();
    }

    /// Returns the new surface area of the nodes.
    fn refit_tree(&mut self) -> f64 {
        let frame = self.index.accelerator.frame;
        let AnyStructure::Tree(tree) = &mut self.index.accelerator.spatial else {
            unreachable!("the structure is always a tree");
        };
        let around = tree.refit_to(&|slot| frame.bounds(&self.boxes[slot as usize].rounded()));
        let surface = tree.surface();
        self.index.accelerator.widen_overhang(&around);
        surface
    }

    fn list_live_slots(&mut self) {
        self.live.clear();
        (self.live).extend(self.index.iter().map(|(handle, _)| handle.slot));
    }

    fn tree(&mut self) -> &mut Tree {
        match &mut self.index.accelerator.spatial {
            AnyStructure::Tree(tree) => tree,
            _ => unreachable!("the structure is always a tree"),
        }
    }
}

/// Whether a fat box still serves: it holds the body, and the body has not shrunk to a speck in it.
#[inline(always)]
fn fits(tight: &Aabb<f64>, fat: &Aabb<f64>) -> bool {
    let holds =
        |axis: usize| (fat.min[axis] <= tight.min[axis]) & (tight.max[axis] <= fat.max[axis]);
    let girth = |aabb: &Aabb<f64>| (DVec3::from(aabb.max) - DVec3::from(aabb.min)).element_sum();
    holds(0) & holds(1) & holds(2) & (girth(fat) <= 4.0 * girth(tight))
}

/// The second longest side. Unlike the longest it gives a wire little room, and unlike the shortest
/// it gives a sheet some.
#[inline(always)]
fn size_of_box(aabb: &Aabb<f64>, dim: usize) -> f64 {
    let [x, y, z] = from_fn(|axis| aabb.max[axis] - aabb.min[axis]);
    let z = if dim == 2 { 0.0 } else { z };
    x.min(y).max(x.max(y).min(z))
}
