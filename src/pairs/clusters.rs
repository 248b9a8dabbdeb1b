//! The groups of bodies that pairs connect.

use super::list::{Origin, PairList};

const NO_CLUSTER: u32 = u32::MAX;

/// The connected clusters of a [`PairList`], numbered in the order of their lowest bodies. A body
/// that touches nothing is a cluster of one.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Clusters {
    labels: Vec<u32>,
    sizes: Vec<u32>,
}

impl Clusters {
    /// Each body's cluster. A vacant slot of an [`Index`](crate::index::Index) is in none, and has
    /// `u32::MAX`.
    pub fn labels(&self) -> &[u32] {
        &self.labels
    }

    /// Each cluster's number of bodies.
    pub fn sizes(&self) -> &[u32] {
        &self.sizes
    }
}

impl PairList {
    /// Groups the bodies that a chain of pairs joins. After a search between two sets, the second
    /// set's bodies follow the first's.
    pub fn clusters(&self) -> Clusters {
        let Origin { first, second, .. } = self.origin;
        let shift = second.map_or(0, |_| first as u32);
        let pairs = self.iter().map(|pair| [pair.i, pair.j + shift]);
        Clusters::without(&self.origin.vacant, first + second.unwrap_or(0), pairs)
    }
}

impl Clusters {
    pub(crate) fn new(bodies: usize, pairs: impl Iterator<Item = [u32; 2]>) -> Self {
        Self::without(&[], bodies, pairs)
    }

    /// Union-find, in which the root of each cluster is its lowest body.
    fn without(vacant: &[u32], slots: usize, pairs: impl Iterator<Item = [u32; 2]>) -> Self {
        let mut parents: Vec<u32> = (0..).take(slots).collect();
        for &slot in vacant {
            parents[slot as usize] = NO_CLUSTER;
        }
        for pair in pairs {
            let [a, b] = pair.map(|body| root(&mut parents, body));
            parents[a.max(b) as usize] = a.min(b);
        }
        // Labels replace parents in place. A parent has a lower index than its child, so the loop
        // has labelled it by the time that the child needs it.
        let mut labels = parents;
        let mut sizes = Vec::new();
        for body in 0..labels.len() {
            if labels[body] == NO_CLUSTER {
                continue;
            }
            let parent = labels[body] as usize;
            labels[body] = if parent == body {
                sizes.push(0);
                sizes.len() as u32 - 1
            } else {
                labels[parent]
            };
            sizes[labels[body] as usize] += 1;
        }
        Clusters { labels, sizes }
    }
}

/// The root of a body's cluster. It halves the path on the way, which keeps later searches short.
fn root(parents: &mut [u32], mut body: u32) -> u32 {
    while parents[body as usize] != body {
        let grandparent = parents[parents[body as usize] as usize];
        parents[body as usize] = grandparent;
        body = grandparent;
    }
    body
}
