//! Inserting and removing one body.

use super::hierarchy::Tree;
use super::node::{NONE, Node, WIDTH};
use crate::index::bounds::{Bounds, Entry};
use crate::index::spatial::SpatialStructure;

/// A split leaves at least this many boxes in each node, and a leaf with fewer is dissolved.
const MIN_CHILDREN: usize = 3;

impl Tree {
    /// The leaf to insert into. At each level it takes the child whose surface area would grow
    /// least, and on a tie the smallest.
    pub(super) fn best_leaf(&self, bounds: &Bounds) -> u32 {
        let mut index = self.root;
        while self.nodes[index as usize].height > 0 {
            let node = &self.nodes[index as usize];
            index = node.children[node.cheapest_lane(bounds)];
        }
        index
    }

    /// Changes a body's bounds, and leaves it in its leaf.
    pub fn set_bounds(&mut self, entry: Entry) {
        let leaf = self.leaf_of[entry.slot as usize];
        let node = &mut self.nodes[leaf as usize];
        node.set(node.lane_of(entry.slot), entry.bounds);
        self.refit_ancestors(leaf);
    }

    /// Moves a body to the leaf that suits its bounds.
    pub fn reinsert(&mut self, slot: u32) {
        let leaf = &self.nodes[self.leaf_of[slot as usize] as usize];
        let entry = leaf.get(leaf.lane_of(slot));
        self.remove_body(slot);
        self.insert(entry);
    }

    /// Makes room for the nodes of this many bodies, if edits leave them about as empty as they can.
    pub fn reserve(&mut self, bodies: usize) {
        let nodes = bodies / (MIN_CHILDREN - 1) + 16;
        self.nodes.reserve(nodes.saturating_sub(self.nodes.len()));
        (self.free_nodes).reserve(self.nodes.capacity() - self.free_nodes.len());
        (self.leaf_of).resize(bodies.max(self.leaf_of.len()), NONE);
    }

    /// Adds a child to a node, which splits if it is full.
    pub(super) fn add(&mut self, index: u32, entry: Entry) {
        let node = &mut self.nodes[index as usize];
        let height = node.height;
        let parent = node.parent;
        if usize::from(node.count) < WIDTH {
            node.push(entry);
            self.link_child(index, height, entry.slot);
            return self.refit_ancestors(index);
        }
        let mut all: [Entry; WIDTH + 1] =
            std::array::from_fn(|lane| if lane < WIDTH { node.get(lane) } else { entry });
        let cut = split(&mut all);
        *node = Node::new(height, &all[..cut]);
        node.parent = parent;
        self.link_children(index);
        self.refit_ancestors(index);
        let sibling = self.allocate(Node::new(height, &all[cut..]));
        let [kept, added] = [index, sibling].map(|slot| Entry {
            bounds: self.nodes[slot as usize].bounds(),
            slot,
        });
        match parent {
            NONE => self.root = self.allocate(Node::new(height + 1, &[kept, added])),
            _ => self.add(parent, added),
        }
    }

    /// Stores a node, reusing a free index if there is one, and returns its index.
    fn allocate(&mut self, node: Node) -> u32 {
        let index = self.free_nodes.pop().unwrap_or_else(|| {
            // Doubling would leave half of the memory idle.
            if self.nodes.len() == self.nodes.capacity() {
                self.nodes.reserve_exact(self.nodes.len() / 4 + 4);
            }
            self.nodes.push(Node::EMPTY);
            self.nodes.len() as u32 - 1
        });
        self.nodes[index as usize] = node;
        self.link_children(index);
        index
    }

    /// Frees a node's index, and returns the node.
    fn release(&mut self, index: u32) -> Node {
        self.free_nodes.push(index);
        std::mem::replace(&mut self.nodes[index as usize], Node::EMPTY)
    }

    /// Refits the boxes of a node's ancestors, stopping at the first that does not change.
    pub(super) fn refit_ancestors(&mut self, mut index: u32) {
        loop {
            let bounds = self.nodes[index as usize].bounds();
            let above = self.nodes[index as usize].parent;
            let Some(parent) = self.nodes.get_mut(above as usize) else {
                return;
            };
            let lane = parent.lane_of(index);
            if parent.get(lane).bounds == bounds {
                return;
            }
            parent.set(lane, bounds);
            index = above;
        }
    }

    /// Removes a body. If its leaf becomes too small, the leaf's other bodies are reinserted.
    pub(super) fn remove_body(&mut self, slot: u32) {
        let mut index = self.leaf_of[slot as usize];
        let mut child = slot;
        let mut orphans = Node::EMPTY;
        loop {
            let node = &mut self.nodes[index as usize];
            node.swap_remove(node.lane_of(child));
            let fewest = if node.height == 0 { MIN_CHILDREN } else { 1 };
            if node.parent == NONE || usize::from(node.count) >= fewest {
                break;
            }
            let released = self.release(index);
            child = index;
            index = released.parent;
            if released.height == 0 {
                orphans = released;
            }
        }
        self.refit_ancestors(index);
        while self.nodes[self.root as usize].height > 0 && self.nodes[self.root as usize].count <= 1
        {
            self.root = match self.release(self.root).children[0] {
                NONE => self.allocate(Node::EMPTY),
                only => only,
            };
            self.nodes[self.root as usize].parent = NONE;
        }
        orphans.entries().for_each(|entry| self.insert(entry));
    }
}

/// Orders the entries along the axis where a cut gives the least surface, and returns that cut.
fn split(entries: &mut [Entry; WIDTH + 1]) -> usize {
    let surface = |part: &[Entry]| Bounds::around(part.iter().map(|entry| entry.bounds)).surface();
    let mut sorted = *entries;
    let mut best = (f32::INFINITY, entries.len() / 2);
    for axis in 0..3 {
        sorted.sort_unstable_by(|a, b| a.bounds.centre(axis).total_cmp(&b.bounds.centre(axis)));
        for cut in MIN_CHILDREN..=entries.len() - MIN_CHILDREN {
            let (low, high) = sorted.split_at(cut);
            let cost = surface(low) * low.len() as f32 + surface(high) * high.len() as f32;
            if cost < best.0 {
                best = (cost, cut);
                *entries = sorted;
            }
        }
    }
    best.1
}
