//! Finds, with a tree, the pairs among the classes that the grid has given up.

use fearless_simd::{Level, dispatch};

use super::hits::Hits;
use super::index::Index;
use super::overlap::{Tolerance, read};
use super::pairs::{Scope, Traversal};
use super::plan::Grid;
use super::storage::{Real, encode};
use super::tree::{Member, Members, Tree};
use crate::geometry::{REACH_PAD, Rounded};
use crate::pairs::Sink;
use crate::search::Search;
use crate::{Result, parallel};

const QUERIERS_PER_TASK: usize = 256;

/// The bodies of one set that are left to the tree.
pub struct Part {
    members: Vec<Member>,
    /// The largest half-width of any member, per axis, and the largest radius.
    half: [f64; 3],
    radius: f64,
}

impl Part {
    /// Copies some classes of an index, as they were wrapped and rounded. `None` if there are none.
    pub fn new<'a, T: Real, const COLUMNS: usize>(
        index: &Index,
        classes: impl Iterator<Item = &'a Grid>,
    ) -> Option<Self> {
        let bodies = index.sorted::<T, COLUMNS>().bodies;
        let mut members = Vec::new();
        let mut half = [0.0_f64; 3];
        let mut radius = 0.0_f64;
        for class in classes {
            parallel::extend(&mut members, class.slots.len(), 4096, |offset| {
                let slot = class.slots.start + offset;
                let (min, max, radius) = read(&bodies.values, slot);
                let body = Rounded {
                    min: min.map(T::into),
                    max: max.map(T::into),
                    radius: radius.into(),
                    is_box: false,
                };
                Member {
                    values: encode(&body),
                    id: bodies.ids[slot],
                }
            });
            half = [0, 1, 2].map(|axis| half[axis].max(class.half[axis]));
            radius = radius.max(class.radius);
        }
        (!members.is_empty()).then_some(Self {
            members,
            half,
            radius,
        })
    }

    /// For each of the set's `count` bodies, whether it is a member.
    fn membership(&self, count: usize) -> Vec<bool> {
        let mut is_member = vec![false; count];
        for member in &self.members {
            is_member[member.id as usize] = true;
        }
        is_member
    }
}

/// Finds the pairs within `first`, or between it and `second`. Returns the bytes that this took.
pub fn run(
    level: Level,
    first: Part,
    second: Option<Part>,
    search: &Search,
    slack: f64,
    sink: &Sink,
) -> Result<usize> {
    // The grid found some of these pairs before it gave up.
    let in_first = first.membership(search.bodies.len());
    let in_second = (second.as_ref()).map(|part| part.membership(search.second().len()));
    let in_second = in_second.as_ref().unwrap_or(&in_first);
    sink.retain(|pair| !(in_first[pair.i as usize] && in_second[pair.j as usize]));

    let domain = &search.settings.domain;
    let margin = search.settings.margin;
    let first_radius = first.radius;
    let (queriers, target, scope) = match second {
        Some(second) => (Some(Members::new(&first.members)), second, Scope::All),
        None => (None, first, Scope::Later),
    };
    let tolerance = Tolerance::new(first_radius + target.radius, margin, slack, domain.dim());
    let tree = Tree::new(target.members, search.second());
    let bytes = tree.bytes() + queriers.as_ref().map_or(0, Members::bytes);
    let queriers = queriers.as_ref().unwrap_or(&tree.members);

    let tasks = parallel::ranges(queriers.len(), QUERIERS_PER_TASK);
    let new_hits = || Hits::new(search, sink);
    parallel::try_for_each_with(tasks, new_hits, |hits, slots| {
        let traversal = Traversal {
            queriers: queriers.columns(),
            slots,
            targets: tree.members.columns(),
            target_slots: 0..tree.members.len(),
            target_half: target.half,
            scope,
            domain,
            tolerance,
            pad: margin + slack + REACH_PAD,
        };
        hits.start(false, domain.any_periodic(), None);
        dispatch!(level, simd => traversal.through_tree(simd, &tree, search.bodies, hits))
    })?;
    Ok(bytes)
}
