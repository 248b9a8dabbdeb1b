//! A quadtree or an octree.
//!
//! The tree is loose: a body's centre picks its cell, and its size limits how deep it may go. So
//! small bodies on a border do not gather at the root. The outermost cells extend to infinity, so
//! no body is ever outside the tree.

use glam::DVec3;

use super::bounds::{Bounds, Entry, centre_percentiles};
use super::spatial::{SpatialStructure, Visitor, bytes_of, swap_remove_first};
use super::structure::Subdivision;

/// A leaf with more bodies than this is split, and a branch that falls to half of it is collapsed.
const CAPACITY: usize = 16;

/// The value of `children` in a leaf. Node 0 is the root, so it is never a child.
const LEAF: u32 = 0;

#[derive(Clone, Default)]
struct Node {
    entries: Vec<Entry>,
    /// The index of its first child, which the others follow, or [`LEAF`].
    children: u32,
    /// The number of bodies in this node and its descendants.
    count: u32,
    /// An upper bound on the half width of any body in its descendants.
    max_half_width: f64,
}

/// A node with its place in space, which is computed during a descent rather than stored.
#[derive(Clone, Copy)]
struct Cell {
    node: usize,
    centre: DVec3,
    half: f64,
    depth: u32,
}

pub(super) struct Orthtree {
    nodes: Vec<Node>,
    /// The first index of each group of children that is free for reuse.
    free_groups: Vec<u32>,
    root: Cell,
    dim: usize,
    max_depth: u32,
    is_full: bool,
    /// The number of bodies whose centres are outside the root's cell, now and at the build.
    outliers: usize,
    outliers_at_build: usize,
}

impl Orthtree {
    pub fn new(dim: usize, max_depth: u32, subdivision: Subdivision, entries: Vec<Entry>) -> Self {
        let spreads = centre_percentiles(&entries);
        let widths = DVec3::from(spreads.map(|[low, _, high]| high - low));
        let root = Cell {
            node: 0,
            centre: spreads.map(|[low, _, high]| low.midpoint(high)).into(),
            half: 0.55 * widths.max_element(),
            depth: 0,
        };
        let mut tree = Self {
            nodes: vec![Node::default()],
            free_groups: Vec::new(),
            root,
            dim,
            max_depth,
            is_full: subdivision == Subdivision::Full,
            outliers: 0,
            outliers_at_build: 0,
        };
        tree.outliers = entries
            .iter()
            .filter(|entry| tree.is_outlier(entry))
            .count();
        tree.outliers_at_build = tree.outliers;
        tree.nodes[0].count = entries.len() as u32;
        tree.nodes[0].entries = entries;
        tree.split_if_needed(root);
        tree
    }

    fn is_outlier(&self, entry: &Entry) -> bool {
        (centre_of(entry) - self.root.centre).abs().max_element() > self.root.half
    }

    #[inline(always)]
    fn child(&self, cell: &Cell, corner: u32) -> Cell {
        let side = |axis: usize| {
            if axis >= self.dim {
                0.0
            } else {
                f64::from(corner >> axis & 1) - 0.5
            }
        };
        Cell {
            node: (self.nodes[cell.node].children + corner) as usize,
            centre: cell.centre + DVec3::new(side(0), side(1), side(2)) * cell.half,
            half: 0.5 * cell.half,
            depth: cell.depth + 1,
        }
    }

    fn children(&self, cell: Cell) -> impl Iterator<Item = Cell> {
        let count = if self.nodes[cell.node].children == LEAF {
            0
        } else {
            1 << self.dim
        };
        (0..count).map(move |corner| self.child(&cell, corner))
    }

    /// The child that the body belongs in, or `None` if it belongs in this cell.
    fn below(&self, cell: &Cell, entry: &Entry) -> Option<Cell> {
        let descends =
            self.nodes[cell.node].children != LEAF && half_width_of(entry) <= 0.5 * cell.half;
        descends.then(|| self.child(cell, centre_of(entry).cmpgt(cell.centre).bitmask()))
    }

    fn split_if_needed(&mut self, cell: Cell) {
        let node = &self.nodes[cell.node];
        let is_small = |entry: &&Entry| half_width_of(entry) <= 0.5 * cell.half;
        let is_crowded =
            || cell.half > 0.0 && node.entries.iter().filter(is_small).nth(CAPACITY).is_some();
        if node.children != LEAF || cell.depth >= self.max_depth || !(self.is_full || is_crowded())
        {
            return;
        }
        self.nodes[cell.node].children = self.free_groups.pop().unwrap_or_else(|| {
            self.nodes
                .resize(self.nodes.len() + (1 << self.dim), Node::default());
            (self.nodes.len() - (1 << self.dim)) as u32
        });
        for entry in std::mem::take(&mut self.nodes[cell.node].entries) {
            let home = self.below(&cell, &entry).unwrap_or(cell).node;
            self.nodes[home].entries.push(entry);
            if home != cell.node {
                self.nodes[home].count += 1;
                self.nodes[cell.node].max_half_width = self.nodes[cell.node]
                    .max_half_width
                    .max(half_width_of(&entry));
            }
        }
        (0..1 << self.dim).for_each(|corner| self.split_if_needed(self.child(&cell, corner)));
    }

    /// Turns a node into a leaf that holds all the bodies of its descendants.
    fn collapse(&mut self, node: usize) {
        let first = std::mem::replace(&mut self.nodes[node].children, LEAF);
        if first != LEAF {
            for child in (first as usize..).take(1 << self.dim) {
                self.collapse(child);
                let entries = std::mem::take(&mut self.nodes[child]).entries;
                self.nodes[node].entries.extend(entries);
            }
            self.free_groups.push(first);
        }
        self.nodes[node].max_half_width = 0.0;
    }

    fn search_in(
        &self,
        cell: &Cell,
        bounds: &Bounds,
        ends: &[DVec3; 2],
        visitor: &mut impl Visitor,
    ) {
        let node = &self.nodes[cell.node];
        visitor.node();
        node.entries
            .iter()
            .for_each(|entry| visitor.test(entry, bounds));
        if node.count as usize == node.entries.len() {
            return;
        }
        // A bit for each axis on which the query may reach the lower half, and the upper half.
        let lower = (ends[0] - node.max_half_width).cmple(cell.centre).bitmask();
        let upper = (ends[1] + node.max_half_width).cmpge(cell.centre).bitmask();
        for corner in
            (0..1 << self.dim).filter(|corner| corner & !upper == 0 && corner | lower == 7)
        {
            self.search_in(&self.child(cell, corner), bounds, ends, visitor);
        }
    }

    fn walk(&self, cell: Cell, visit: &mut dyn FnMut(&Cell, &Node)) {
        visit(&cell, &self.nodes[cell.node]);
        self.children(cell)
            .for_each(|child| self.walk(child, visit));
    }
}

fn centre_of(entry: &Entry) -> DVec3 {
    [0, 1, 2].map(|axis| entry.bounds.centre(axis)).into()
}

fn half_width_of(entry: &Entry) -> f64 {
    DVec3::from([0, 1, 2].map(|axis| entry.bounds.half_width(axis))).max_element()
}

impl SpatialStructure for Orthtree {
    fn insert(&mut self, entry: Entry) {
        self.outliers += usize::from(self.is_outlier(&entry));
        let mut cell = self.root;
        while let Some(child) = self.below(&cell, &entry) {
            let node = &mut self.nodes[cell.node];
            node.count += 1;
            node.max_half_width = node.max_half_width.max(half_width_of(&entry));
            cell = child;
        }
        self.nodes[cell.node].count += 1;
        self.nodes[cell.node].entries.push(entry);
        if half_width_of(&entry) <= 0.5 * cell.half {
            self.split_if_needed(cell);
        }
    }

    fn remove(&mut self, entry: Entry) {
        self.outliers -= usize::from(self.is_outlier(&entry));
        let mut next = Some(self.root);
        while let Some(cell) = next {
            self.nodes[cell.node].count -= 1;
            if self.nodes[cell.node].count as usize <= CAPACITY / 2 && !self.is_full {
                self.collapse(cell.node);
            }
            next = self.below(&cell, &entry);
            if next.is_none() {
                swap_remove_first(&mut self.nodes[cell.node].entries, |other| {
                    other.slot == entry.slot
                });
            }
        }
    }

    fn search(&self, bounds: &Bounds, visitor: &mut impl Visitor) {
        let ends = [bounds.min, bounds.max].map(|corner| corner.map(f64::from).into());
        self.search_in(&self.root, bounds, &ends, visitor);
    }

    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.nodes[0].count as usize);
        self.walk(self.root, &mut |_, node| entries.extend(&node.entries));
        entries
    }

    fn is_stale(&self) -> bool {
        // Waiting for this many edits keeps the amortised cost of a rebuild constant.
        self.outliers
            > self.outliers_at_build + self.nodes[0].count as usize / 4 + self.nodes.len() / 64
    }

    fn for_each_node(&self, visit: &mut dyn FnMut(Bounds, u32)) {
        self.walk(self.root, &mut |cell, _| {
            let [min, max] = [-cell.half, cell.half].map(|to| (cell.centre + to).as_vec3().into());
            visit(Bounds { min, max }, cell.depth);
        });
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.nodes)
            + self
                .nodes
                .iter()
                .map(|node| bytes_of(&node.entries))
                .sum::<usize>()
    }

    #[cfg(test)]
    fn check(&self) {
        self.walk(self.root, &mut |cell, node| {
            let below: u32 = self
                .children(*cell)
                .map(|child| self.nodes[child.node].count)
                .sum();
            assert_eq!(node.count, below + node.entries.len() as u32);
            assert!(cell.depth <= self.max_depth);
            match self.is_full {
                true => assert_eq!(node.children == LEAF, cell.depth == self.max_depth),
                false => assert!(node.children == LEAF || node.count as usize > CAPACITY / 2),
            }
            for entry in &node.entries {
                let mut home = self.root;
                while let Some(child) = self.below(&home, entry) {
                    assert!(half_width_of(entry) <= self.nodes[home.node].max_half_width);
                    home = child;
                }
                assert_eq!(home.node, cell.node);
            }
        });
        assert_eq!(
            self.outliers,
            self.entries()
                .iter()
                .filter(|entry| self.is_outlier(entry))
                .count()
        );
    }
}
