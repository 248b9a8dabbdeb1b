//! The events that await a region, earliest first.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::event::Event;

/// Ends a bucket's list.
const NO_NODE: u32 = u32::MAX;

/// A bucket queue. Events wait unsorted in equal slices of the window, and only those of the
/// present slice are kept in a heap.
pub(super) struct Queue {
    start: f64,
    buckets_per_time: f64,
    /// The first node of each bucket.
    heads: Vec<u32>,
    nodes: Vec<Node>,
    /// How many of the nodes are in a bucket or in the heap.
    filed: usize,
    /// The buckets before this one have been moved to the heap.
    next_bucket: usize,
    heap: BinaryHeap<Reverse<Event>>,
}

struct Node {
    event: Event,
    next: u32,
}

impl Queue {
    /// An empty queue, sized for about `expected` events between two times.
    pub fn new(start: f64, end: f64, expected: usize) -> Self {
        let buckets = 2 * expected + 1;
        Self {
            start,
            buckets_per_time: buckets as f64 / (end - start),
            heads: vec![NO_NODE; buckets],
            nodes: Vec::with_capacity(2 * expected),
            filed: 0,
            next_bucket: 0,
            heap: BinaryHeap::new(),
        }
    }

    /// The event is filed at the next [`pop`](Self::pop), along with the others, since a loop that
    /// does nothing else overlaps the writes to their buckets.
    #[inline(always)]
    pub fn push(&mut self, event: Event) {
        self.nodes.push(Node {
            event,
            next: NO_NODE,
        });
    }

    fn file_new_nodes(&mut self) {
        for (node, index) in self.nodes[self.filed..].iter_mut().zip(self.filed as u32..) {
            let bucket = ((node.event.time - self.start) * self.buckets_per_time) as u32;
            let bucket = (bucket as usize).min(self.heads.len() - 1);
            if bucket < self.next_bucket {
                self.heap.push(Reverse(node.event));
            } else {
                node.next = std::mem::replace(&mut self.heads[bucket], index);
            }
        }
        self.filed = self.nodes.len();
    }

    #[inline]
    pub fn pop(&mut self) -> Option<Event> {
        if self.filed < self.nodes.len() {
            self.file_new_nodes();
        }
        while self.heap.is_empty() {
            let mut next = *self.heads.get(self.next_bucket)?;
            self.next_bucket += 1;
            while let Some(node) = self.nodes.get(next as usize) {
                self.heap.push(Reverse(node.event));
                next = node.next;
            }
        }
        self.heap.pop().map(|Reverse(event)| event)
    }
}
