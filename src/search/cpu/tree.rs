//! A tree of boxes over the bodies that the grid has given up.
//!
//! Each leaf is one vector of bodies, so the tree yields runs for the same overlap test as the grid.
//! The tree of an `Index` would not do: it has only f32 bounds, and knows nothing of filters.
//!
//! The bodies are ordered by median splits. Each aligned run of 8 is then a leaf, each run of 64 a
//! node above those, and so on, so the tree needs no pointers.

use std::array::from_fn;

use fearless_simd::{f64x8, prelude::*, u32x8};

use super::runs::Columns;
use super::storage::{LANES, decode};
use crate::geometry::{Bodies, Filter, Rounded};
use crate::parallel;

/// Fewer bodies are not worth sharing among threads.
const GRAIN: usize = 4096;

/// The number of bodies that are sampled to choose the direction of a split.
const SAMPLE: usize = 32;

/// A body in the six columns of `storage`, and its position in the input.
#[derive(Clone, Copy)]
pub struct Member {
    pub values: [f64; 6],
    pub id: u32,
}

impl Member {
    /// Sides 0 to 2 are the lower ends of the bounding box, and 3 to 5 the upper. Splitting on ends,
    /// and not on centres, also separates long bodies from the short ones that they pass.
    #[inline(always)]
    fn end(&self, side: usize) -> f64 {
        let (min, max, radius) = decode(self.values);
        match side {
            0..3 => min[side] - radius,
            _ => max[side - 3] + radius,
        }
    }
}

/// Bodies as columns, which run [`LANES`] past the last so that any slot starts a full load.
pub struct Members {
    values: [Vec<f64>; 6],
    ids: Vec<u32>,
}

impl Members {
    pub fn new(members: &[Member]) -> Self {
        let padded = |slot: usize| &members[slot.min(members.len() - 1)];
        let len = members.len() + LANES;
        Self {
            values: from_fn(|at| parallel::collect(len, GRAIN, |slot| padded(slot).values[at])),
            ids: (0..len).map(|slot| padded(slot).id).collect(),
        }
    }

    pub fn len(&self) -> usize {
        self.ids.len() - LANES
    }

    pub fn columns(&self) -> Columns<'_, f64, 6> {
        Columns {
            values: from_fn(|at| &self.values[at][..]),
            ids: &self.ids,
        }
    }

    pub fn bytes(&self) -> usize {
        self.ids.len() * (6 * size_of::<f64>() + size_of::<u32>())
    }
}

/// What a subtree holds: a box around the bodies without their radii, their largest radius, and the
/// union of their filters. Keeping the radius apart lets a search skip the corners around a sphere.
#[derive(Clone, Copy)]
struct Summary {
    min: [f64; 3],
    max: [f64; 3],
    radius: f64,
    filter: Filter,
}

impl Summary {
    /// No querier reaches it.
    const EMPTY: Self = Self {
        min: [f64::INFINITY; 3],
        max: [f64::NEG_INFINITY; 3],
        radius: 0.0,
        filter: Filter::new(0, 0),
    };

    fn merge(self, other: Self) -> Self {
        Self {
            min: from_fn(|axis| self.min[axis].min(other.min[axis])),
            max: from_fn(|axis| self.max[axis].max(other.max[axis])),
            radius: self.radius.max(other.radius),
            filter: Filter::new(
                self.filter.groups | other.filter.groups,
                self.filter.mask | other.filter.mask,
            ),
        }
    }
}

/// The summaries of eight children, a lane each.
#[repr(align(64))]
struct Node {
    min: [[f64; LANES]; 3],
    max: [[f64; LANES]; 3],
    radius: [f64; LANES],
    groups: [u32; LANES],
    masks: [u32; LANES],
}

impl Node {
    fn new(children: &[Summary]) -> Self {
        let child = |lane: usize| children.get(lane).unwrap_or(&Summary::EMPTY);
        Self {
            min: from_fn(|axis| from_fn(|lane| child(lane).min[axis])),
            max: from_fn(|axis| from_fn(|lane| child(lane).max[axis])),
            radius: from_fn(|lane| child(lane).radius),
            groups: from_fn(|lane| child(lane).filter.groups),
            masks: from_fn(|lane| child(lane).filter.mask),
        }
    }

    /// A bit for each child that may hold a partner of `body`. It follows the steps of `touches`, and
    /// rounding never reverses an inequality, so a child's gap is at most that of any body in it.
    #[inline(always)]
    fn reached<S: Simd>(&self, simd: S, body: &Rounded, filter: Filter, pad: f64) -> u32 {
        let zero = f64x8::splat(simd, 0.0);
        let mut squared_gap = zero;
        for axis in 0..3 {
            let above = f64x8::load_array_ref(simd, &self.min[axis]) - body.max[axis];
            let below =
                f64x8::splat(simd, body.min[axis]) - f64x8::load_array_ref(simd, &self.max[axis]);
            let gap = above.max(below).max(zero);
            squared_gap += gap * gap;
        }
        let reach = f64x8::load_array_ref(simd, &self.radius) + (body.radius + pad);
        let reach = reach * (1.0 + 16.0 * f64::EPSILON);
        let groups = u32x8::load_array_ref(simd, &self.groups) & filter.mask;
        let masks = u32x8::load_array_ref(simd, &self.masks) & filter.groups;
        let excluded = groups.min(masks).simd_eq(0).to_bitmask();
        (squared_gap.simd_le(reach * reach).to_bitmask() & !excluded) as u32
    }
}

pub struct Tree {
    pub members: Members,
    /// The children of the lowest level's nodes are leaves. The last level holds only the root.
    levels: Vec<Vec<Node>>,
}

impl Tree {
    /// There must be at least one member. `input` gives their filters.
    pub fn new(mut members: Vec<Member>, input: Bodies) -> Self {
        split(&mut members);
        let summary = |member: &Member| {
            let (min, max, radius) = decode(member.values);
            let filter = input.filter(member.id as usize);
            Summary {
                min,
                max,
                radius,
                filter,
            }
        };
        let leaves = members.len().div_ceil(LANES);
        let mut summaries = parallel::collect(leaves, GRAIN / LANES, |leaf| {
            let bodies = members[leaf * LANES..].iter().take(LANES);
            bodies.map(summary).fold(Summary::EMPTY, Summary::merge)
        });
        let mut levels = Vec::new();
        while levels.is_empty() || summaries.len() > 1 {
            let siblings = summaries.chunks(LANES);
            levels.push(siblings.clone().map(Node::new).collect());
            let merged = |all: &[Summary]| all.iter().copied().fold(Summary::EMPTY, Summary::merge);
            summaries = siblings.map(merged).collect();
        }
        Self {
            members: Members::new(&members),
            levels,
        }
    }

    /// Calls `visit` with the first slot of each leaf that may hold a body within `pad` of `body`,
    /// and that its filter allows. Leaves that end before the slot `first` are left out.
    #[inline(always)]
    pub fn search<S: Simd>(
        &self,
        simd: S,
        body: &Rounded,
        filter: Filter,
        pad: f64,
        first: usize,
        mut visit: impl FnMut(usize),
    ) {
        // For each level, the children of the current node that are still to be visited.
        let mut waiting = [0; 10];
        let top = self.levels.len() - 1;
        let mut level = top;
        let mut node = 0;
        loop {
            let first_child = first >> (LANES.ilog2() as usize * (level + 1));
            let skipped = first_child.saturating_sub(node * LANES).min(LANES);
            let reached = self.levels[level][node].reached(simd, body, filter, pad);
            waiting[level] = reached >> skipped << skipped;
            if level == 0 {
                while waiting[0] != 0 {
                    visit((node * LANES + take_lane(&mut waiting[0])) * LANES);
                }
            }
            while waiting[level] == 0 {
                if level == top {
                    return;
                }
                level += 1;
                node /= LANES;
            }
            node = node * LANES + take_lane(&mut waiting[level]);
            level -= 1;
        }
    }

    pub fn bytes(&self) -> usize {
        let nodes: usize = self.levels.iter().map(Vec::len).sum();
        self.members.bytes() + nodes * size_of::<Node>()
    }
}

/// Clears the lowest bit that is set, and returns its place.
#[inline(always)]
fn take_lane(lanes: &mut u32) -> usize {
    let lane = lanes.trailing_zeros() as usize;
    *lanes &= *lanes - 1;
    lane
}

/// Splits near the median, again and again. Each split falls on a multiple of a power of 8.
fn split(members: &mut [Member]) {
    if members.len() <= LANES {
        return;
    }
    let run = LANES.pow((members.len() - 1).ilog(LANES));
    let cut = members.len().div_ceil(run) / 2 * run;
    let mut least = [f64::INFINITY; 6];
    let mut most = [f64::NEG_INFINITY; 6];
    for member in members.iter().step_by(members.len().div_ceil(SAMPLE)) {
        for side in 0..6 {
            least[side] = least[side].min(member.end(side));
            most[side] = most[side].max(member.end(side));
        }
    }
    let spread = |side: &usize| most[*side] - least[*side];
    let widest = (0..6).max_by(|a, b| spread(a).total_cmp(&spread(b)));
    let side = widest.unwrap_or_default();
    members.select_nth_unstable_by(cut, |a, b| a.end(side).total_cmp(&b.end(side)));
    let (low, high) = members.split_at_mut(cut);
    if low.len() > GRAIN {
        parallel::join(|| split(low), || split(high));
    } else {
        split(low);
        split(high);
    }
}
