//! The tree's storage, its overlap search and its refit.

use super::build;
use super::node::{NONE, Node, lanes};
use crate::index::bounds::{Bounds, Entry};
use crate::index::spatial::{SpatialStructure, Visitor, bytes_of, set_at};
use crate::index::structure::Build;
use crate::parallel;

pub struct Tree {
    pub(super) nodes: Vec<Node>,
    pub(super) free_nodes: Vec<u32>,
    pub(super) root: u32,
    /// For each slot, the leaf that holds it.
    pub(super) leaf_of: Vec<u32>,
}

impl Tree {
    pub fn new(build: Build, entries: Vec<Entry>) -> Self {
        let slots = entries
            .iter()
            .map(|entry| entry.slot as usize + 1)
            .max()
            .unwrap_or(0);
        let mut tree = Self {
            nodes: vec![Node::EMPTY],
            free_nodes: Vec::new(),
            root: 0,
            leaf_of: vec![NONE; slots],
        };
        match build {
            _ if entries.is_empty() => {}
            Build::Online => entries.into_iter().for_each(|entry| tree.insert(entry)),
            Build::TopDown => tree.adopt(build::top_down(entries)),
            Build::BottomUp => tree.adopt(build::bottom_up(entries)),
        }
        tree.nodes.shrink_to_fit();
        tree
    }

    /// Takes the nodes of a bulk build, with the root last, and links each child to its parent.
    fn adopt(&mut self, nodes: Vec<Node>) {
        self.root = nodes.len() as u32 - 1;
        self.nodes = nodes;
        (0..=self.root).for_each(|node| self.link_children(node));
    }

    pub(super) fn link_children(&mut self, node: u32) {
        let Node {
            children,
            count,
            height,
            ..
        } = self.nodes[node as usize];
        children[..count.into()]
            .iter()
            .for_each(|&child| self.link_child(node, height, child));
    }

    /// Records that `child` belongs to `node`. At height zero the child is a body's slot.
    #[inline]
    pub(super) fn link_child(&mut self, node: u32, height: u8, child: u32) {
        match height {
            0 => set_at(&mut self.leaf_of, child, node, NONE),
            _ => self.nodes[child as usize].parent = node,
        }
    }

    fn search_in<P: Visitor>(&self, node: &Node, bounds: &Bounds, visitor: &mut P) {
        visitor.node();
        let overlapping = node.overlapping(bounds);
        if node.height > 0 {
            return lanes(overlapping).for_each(|lane| {
                self.search_in(&self.nodes[node.children[lane] as usize], bounds, visitor)
            });
        }
        lanes(overlapping).for_each(|lane| visitor.candidate(node.children[lane]));
        if P::COUNTS {
            lanes(!overlapping & ((1 << node.count) - 1))
                .for_each(|lane| visitor.miss(node.children[lane]));
        }
    }

    /// The first body that overlaps `bounds` and that `accept` takes.
    pub fn find(&self, bounds: &Bounds, accept: &mut impl FnMut(u32) -> bool) -> Option<u32> {
        self.find_in(&self.nodes[self.root as usize], bounds, accept)
    }

    fn find_in(
        &self,
        node: &Node,
        bounds: &Bounds,
        accept: &mut impl FnMut(u32) -> bool,
    ) -> Option<u32> {
        let mut children = lanes(node.overlapping(bounds)).map(|lane| node.children[lane]);
        match node.height {
            0 => children.find(|&slot| accept(slot)),
            _ => {
                children.find_map(|child| self.find_in(&self.nodes[child as usize], bounds, accept))
            }
        }
    }

    fn walk(&self, index: u32, visit: &mut dyn FnMut(u32, &Node)) {
        let node = &self.nodes[index as usize];
        visit(index, node);
        if node.height > 0 {
            node.children[..node.count.into()]
                .iter()
                .for_each(|&child| self.walk(child, visit));
        }
    }

    /// Refits every node on one thread, without allocating, and returns the root's box.
    pub fn refit_to(&mut self, of_body: &impl Fn(u32) -> Bounds) -> Bounds {
        self.refit_below(self.root, of_body)
    }

    fn refit_below(&mut self, index: u32, of_body: &impl Fn(u32) -> Bounds) -> Bounds {
        let index = index as usize;
        for lane in 0..self.nodes[index].count.into() {
            let child = self.nodes[index].children[lane];
            let bounds = match self.nodes[index].height {
                0 => of_body(child),
                _ => self.refit_below(child, of_body),
            };
            self.nodes[index].set(lane, bounds);
        }
        self.nodes[index].bounds()
    }

    /// The surface area of all the nodes but the root, by which the cost of a search grows.
    pub fn surface(&self) -> f64 {
        let branches = self.nodes.iter().filter(|node| node.height > 0);
        let children = branches.flat_map(Node::entries);
        children
            .map(|child| f64::from(child.bounds.surface()))
            .sum()
    }

    /// Refits the branches below a node, given the new box of each leaf, and returns the node's
    /// box.
    fn refit(&mut self, index: u32, of_leaves: &[Bounds]) -> Bounds {
        let Node {
            children,
            count,
            height,
            ..
        } = self.nodes[index as usize];
        for (lane, &child) in children[..count.into()]
            .iter()
            .enumerate()
            .filter(|_| height > 0)
        {
            let bounds = if height == 1 {
                of_leaves[child as usize]
            } else {
                self.refit(child, of_leaves)
            };
            self.nodes[index as usize].set(lane, bounds);
        }
        self.nodes[index as usize].bounds()
    }
}

impl SpatialStructure for Tree {
    fn insert(&mut self, entry: Entry) {
        self.add(self.best_leaf(&entry.bounds), entry);
    }

    fn remove(&mut self, entry: Entry) {
        self.remove_body(entry.slot);
    }

    fn update(&mut self, entry: Entry, bounds: Bounds) {
        let leaf = &self.nodes[self.leaf_of[entry.slot as usize] as usize];
        if leaf.bounds().contains(&bounds) {
            return self.set_bounds(Entry { bounds, ..entry });
        }
        self.remove_body(entry.slot);
        self.insert(Entry { bounds, ..entry });
    }

    /// Refits the tree: its boxes change, and its shape does not.
    fn update_all(&mut self, bounds: &[Bounds]) {
        let refit_leaf = |_, node: &mut Node| {
            if node.height == 0 {
                (0..node.count.into())
                    .for_each(|lane| node.set(lane, bounds[node.children[lane] as usize]));
            }
            node.bounds()
        };
        let of_leaves: Vec<Bounds> = parallel::map_mut(&mut self.nodes, 256, refit_leaf);
        self.refit(self.root, &of_leaves);
    }

    fn search(&self, bounds: &Bounds, visitor: &mut impl Visitor) {
        self.search_in(&self.nodes[self.root as usize], bounds, visitor);
    }

    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.leaf_of.len());
        self.walk(self.root, &mut |_, node| {
            entries.extend(node.entries().filter(|_| node.height == 0))
        });
        entries
    }

    fn for_each_node(&self, visit: &mut dyn FnMut(Bounds, u32)) {
        let top = self.nodes[self.root as usize].height;
        self.walk(self.root, &mut |_, node| {
            if node.count > 0 {
                visit(node.bounds(), (top - node.height).into());
            }
        });
    }

    fn bytes(&self) -> usize {
        bytes_of(&self.nodes) + bytes_of(&self.free_nodes) + bytes_of(&self.leaf_of)
    }

    #[cfg(test)]
    fn check(&self) {
        let mut reached = 0;
        assert_eq!(self.nodes[self.root as usize].parent, NONE);
        self.walk(self.root, &mut |index, node| {
            reached += 1;
            assert!(node.count > 0 || index == self.root && node.height == 0);
            assert!(
                (node.count.into()..super::node::WIDTH)
                    .all(|lane| node.get(lane).bounds == Bounds::EMPTY)
            );
            for entry in node.entries() {
                if node.height == 0 {
                    assert_eq!(self.leaf_of[entry.slot as usize], index);
                } else {
                    let child = &self.nodes[entry.slot as usize];
                    assert_eq!(
                        (child.parent, child.height + 1, child.bounds()),
                        (index, node.height, entry.bounds)
                    );
                }
            }
        });
        assert_eq!(reached + self.free_nodes.len(), self.nodes.len());
    }
}
