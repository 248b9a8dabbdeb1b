//! Inserting and removing one body.

use super::Tree;
use super::node::{NONE, Node, WIDTH};
use crate::index::bounds::{Bounds, Entry};
use crate::index::layout::Layout;

/// The fewest boxes that a split leaves in a node, and that a leaf is kept for.
const FEWEST: usize = 3;

impl Tree {
    /// Down the boxes whose surfaces would grow least, and of those the smallest.
    pub(super) fn best_leaf(&self, bounds: &Bounds) -> u32 {
        let mut index = self.root;
        while self.nodes[index as usize].height > 0 {
            let mut least = (f32::INFINITY, 0.0);
            for entry in self.nodes[index as usize].entries() {
                let surface = entry.bounds.surface();
                let cost = (entry.bounds.join(*bounds).surface() - surface, surface);
                if cost < least {
                    (least, index) = (cost, entry.slot);
                }
            }
        }
        index
    }

    /// Adds a child to a node, which splits if it is full.
    pub(super) fn add(&mut self, index: u32, entry: Entry) {
        let node = &mut self.nodes[index as usize];
        let (height, parent) = (node.height, node.parent);
        if usize::from(node.count) < WIDTH {
            node.push(entry);
            self.claim(index, height, entry.slot);
            return self.tighten(index);
        }
        let mut all: [Entry; WIDTH + 1] =
            std::array::from_fn(|lane| if lane < WIDTH { node.get(lane) } else { entry });
        let cut = split(&mut all);
        *node = Node::new(height, &all[..cut]);
        node.parent = parent;
        self.claim_children(index);
        self.tighten(index);
        let sibling = self.plant(Node::new(height, &all[cut..]));
        let [kept, added] = [index, sibling].map(|slot| Entry {
            bounds: self.nodes[slot as usize].bounds(),
            slot,
        });
        match parent {
            NONE => self.root = self.plant(Node::new(height + 1, &[kept, added])),
            _ => self.add(parent, added),
        }
    }

    fn plant(&mut self, node: Node) -> u32 {
        let index = self.spare.pop().unwrap_or_else(|| {
            // Doubling would leave half of the memory idle.
            if self.nodes.len() == self.nodes.capacity() {
                self.nodes.reserve_exact(self.nodes.len() / 4 + 4);
            }
            self.nodes.push(Node::EMPTY);
            self.nodes.len() as u32 - 1
        });
        self.nodes[index as usize] = node;
        self.claim_children(index);
        index
    }

    fn fell(&mut self, index: u32) -> Node {
        self.spare.push(index);
        std::mem::replace(&mut self.nodes[index as usize], Node::EMPTY)
    }

    /// Fits the boxes above a node to it.
    pub(super) fn tighten(&mut self, mut index: u32) {
        loop {
            let (bounds, above) = (
                self.nodes[index as usize].bounds(),
                self.nodes[index as usize].parent,
            );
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

    /// Removes a body. The last few of a leaf are inserted afresh.
    pub(super) fn take_out(&mut self, slot: u32) {
        let (mut index, mut child, mut orphans) = (self.homes[slot as usize], slot, Node::EMPTY);
        loop {
            let node = &mut self.nodes[index as usize];
            node.swap_remove(node.lane_of(child));
            let fewest = if node.height == 0 { FEWEST } else { 1 };
            if node.parent == NONE || usize::from(node.count) >= fewest {
                break;
            }
            let felled = self.fell(index);
            (child, index) = (index, felled.parent);
            if felled.height == 0 {
                orphans = felled;
            }
        }
        self.tighten(index);
        while self.nodes[self.root as usize].height > 0 && self.nodes[self.root as usize].count <= 1
        {
            self.root = match self.fell(self.root).children[0] {
                NONE => self.plant(Node::EMPTY),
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
    let (mut sorted, mut best) = (*entries, (f32::INFINITY, entries.len() / 2));
    for axis in 0..3 {
        sorted.sort_unstable_by(|a, b| a.bounds.centre(axis).total_cmp(&b.bounds.centre(axis)));
        for cut in FEWEST..=entries.len() - FEWEST {
            let (low, high) = sorted.split_at(cut);
            let cost = surface(low) * low.len() as f32 + surface(high) * high.len() as f32;
            if cost < best.0 {
                (best, *entries) = ((cost, cut), sorted);
            }
        }
    }
    best.1
}
