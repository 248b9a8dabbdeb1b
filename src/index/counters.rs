//! How much work a search took, and how large a structure is.

/// The work of a search. Only the calls that return counters keep any.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Counters {
    /// The bodies, or pairs of bodies, that were tested.
    pub tests: u64,
    /// The tests that found a touch.
    pub hits: u64,
    /// Nodes of a tree, occupied cells of a grid, or steps of a sweep's binary search.
    pub nodes_visited: u64,
}

/// The size of a structure.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Census {
    /// The number of levels of a tree or a grid. It is zero for the naive and sweep structures.
    pub depth: u32,
    /// The nodes of a tree, or the occupied cells of a grid.
    pub nodes: usize,
    /// The memory that the structure holds.
    pub bytes: usize,
}

impl Counters {
    #[inline(always)]
    pub(super) fn count(&mut self, is_hit: bool) {
        self.tests += 1;
        self.hits += u64::from(is_hit);
    }
}

impl std::ops::AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        self.tests += other.tests;
        self.hits += other.hits;
        self.nodes_visited += other.nodes_visited;
    }
}
