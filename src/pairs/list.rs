//! A pair, and the list of them that a search returns.

use rayon::slice::ParallelSliceMut;

use crate::Domain;

/// Two touching bodies, by their positions in the input. Within one set `i < j`. Between two
/// sets, `i` is from the first and `j` from the second.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    bytemuck::Pod,
    bytemuck::Zeroable,
)]
#[repr(C)]
pub struct Pair {
    /// The first body.
    pub i: u32,
    /// The second body.
    pub j: u32,
}

impl Pair {
    /// A pair from its two indices.
    pub const fn new(i: u32, j: u32) -> Self {
        Self { i, j }
    }
}

/// Every touching pair, once. It dereferences to a slice of [`Pair`]. The order varies from run
/// to run until [`sort`](Self::sort) is called.
#[derive(Clone, Debug, Default)]
pub struct PairList {
    pub(crate) pairs: Vec<Pair>,
    pub(crate) origin: Origin,
}

/// The search that a list came from: the sizes of its sets, and its domain.
#[derive(Clone, Debug, Default)]
pub(crate) struct Origin {
    pub first: usize,
    pub second: Option<usize>,
    pub domain: Domain,
    /// The slots of an index that hold no body, in increasing order. `first` counts them.
    pub vacant: Vec<u32>,
}

impl PairList {
    /// Orders the pairs by `i`, then `j`. The result is the same on every run and back end.
    pub fn sort(&mut self) -> &mut Self {
        sort_pairs(&mut self.pairs);
        self
    }
}

pub(crate) fn sort_pairs(pairs: &mut [Pair]) {
    pairs.par_sort_unstable_by_key(|pair| u64::from(pair.i) << 32 | u64::from(pair.j));
}

impl From<PairList> for Vec<Pair> {
    fn from(list: PairList) -> Self {
        list.pairs
    }
}

impl std::ops::Deref for PairList {
    type Target = [Pair];

    fn deref(&self) -> &[Pair] {
        &self.pairs
    }
}

impl<'a> IntoIterator for &'a PairList {
    type Item = Pair;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Pair>>;

    fn into_iter(self) -> Self::IntoIter {
        self.pairs.iter().copied()
    }
}

impl<'a> IntoIterator for &'a mut PairList {
    type Item = Pair;
    type IntoIter = std::iter::Copied<std::slice::Iter<'a, Pair>>;

    fn into_iter(self) -> Self::IntoIter {
        self.pairs.iter().copied()
    }
}
