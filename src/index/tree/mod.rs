//! A tree of boxes with every leaf at one depth. It grows at the root, as a B-tree does, so no order
//! of insertions can unbalance it.

mod build;
mod edit;
mod node;
mod ordered;

use rayon::prelude::*;

use self::node::{NONE, Node, lanes};
pub(super) use self::ordered::Beam;
use super::Build;
use super::bounds::{Bounds, Entry};
use super::layout::{Layout, Probe, bytes_of, set_at};

pub(super) struct Tree {
    nodes: Vec<Node>,
    spare: Vec<u32>,
    root: u32,
    /// The leaf that holds each slot.
    homes: Vec<u32>,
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
            spare: Vec::new(),
            root: 0,
            homes: vec![NONE; slots],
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

    /// Takes nodes that know only their children, and whose last is the root.
    fn adopt(&mut self, nodes: Vec<Node>) {
        (self.root, self.nodes) = (nodes.len() as u32 - 1, nodes);
        (0..=self.root).for_each(|node| self.claim_children(node));
    }

    fn claim_children(&mut self, node: u32) {
        let Node {
            children,
            count,
            height,
            ..
        } = self.nodes[node as usize];
        children[..count.into()]
            .iter()
            .for_each(|&child| self.claim(node, height, child));
    }

    #[inline]
    fn claim(&mut self, node: u32, height: u8, child: u32) {
        match height {
            0 => set_at(&mut self.homes, child, node, NONE),
            _ => self.nodes[child as usize].parent = node,
        }
    }

    fn search_in<P: Probe>(&self, node: &Node, bounds: &Bounds, probe: &mut P) {
        probe.node();
        let meeting = node.meeting(bounds);
        if node.height > 0 {
            return lanes(meeting).for_each(|lane| {
                self.search_in(&self.nodes[node.children[lane] as usize], bounds, probe)
            });
        }
        lanes(meeting).for_each(|lane| probe.candidate(node.children[lane]));
        if P::COUNTS {
            lanes(!meeting & ((1 << node.count) - 1))
                .for_each(|lane| probe.miss(node.children[lane]));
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

    /// Sets the boxes below a node from those of the leaves, and returns its own.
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

impl Layout for Tree {
    fn insert(&mut self, entry: Entry) {
        self.add(self.best_leaf(&entry.bounds), entry);
    }

    fn remove(&mut self, entry: Entry) {
        self.take_out(entry.slot);
    }

    fn shift(&mut self, entry: Entry, bounds: Bounds) {
        let leaf = self.homes[entry.slot as usize];
        let node = &mut self.nodes[leaf as usize];
        if node.bounds().holds(&bounds) {
            node.set(node.lane_of(entry.slot), bounds);
            return self.tighten(leaf);
        }
        self.take_out(entry.slot);
        self.insert(Entry { bounds, ..entry });
    }

    /// A refit: the boxes change, and the tree's shape does not.
    fn shift_all(&mut self, bounds: &[Bounds]) {
        let refit_leaf = |node: &mut Node| {
            if node.height == 0 {
                (0..node.count.into())
                    .for_each(|lane| node.set(lane, bounds[node.children[lane] as usize]));
            }
            node.bounds()
        };
        let of_leaves: Vec<Bounds> = self
            .nodes
            .par_iter_mut()
            .with_min_len(256)
            .map(refit_leaf)
            .collect();
        self.refit(self.root, &of_leaves);
    }

    fn search(&self, bounds: &Bounds, probe: &mut impl Probe) {
        self.search_in(&self.nodes[self.root as usize], bounds, probe);
    }

    fn entries(&self) -> Vec<Entry> {
        let mut entries = Vec::with_capacity(self.homes.len());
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
        bytes_of(&self.nodes) + bytes_of(&self.spare) + bytes_of(&self.homes)
    }

    #[cfg(test)]
    fn check(&self) {
        let mut reached = 0;
        assert_eq!(self.nodes[self.root as usize].parent, NONE);
        self.walk(self.root, &mut |index, node| {
            reached += 1;
            assert!(node.count > 0 || index == self.root && node.height == 0);
            assert!(
                (node.count.into()..node::WIDTH).all(|lane| node.get(lane).bounds == Bounds::EMPTY)
            );
            for entry in node.entries() {
                if node.height == 0 {
                    assert_eq!(self.homes[entry.slot as usize], index);
                } else {
                    let child = &self.nodes[entry.slot as usize];
                    assert_eq!(
                        (child.parent, child.height + 1, child.bounds()),
                        (index, node.height, entry.bounds)
                    );
                }
            }
        });
        assert_eq!(reached + self.spare.len(), self.nodes.len());
    }
}
