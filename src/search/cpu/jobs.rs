//! Decides, for each two classes, which looks into the other's grid, and shares out the work.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::hits::Hits;
use super::index::Index;
use super::overlap::Tolerance;
use super::pairs::{Scope, Traversal};
use super::plan::Grid;
use super::storage::{LANES, Real};
use crate::Result;
use crate::geometry::REACH_PAD;
use crate::pairs::Sink;
use crate::parallel;
use crate::search::Search;

/// The unit of cost is one test of a querier against a vector of targets, which takes a few
/// nanoseconds. Jobs are cut to about the first cost, and setting up a querier takes the second.
const COST_PER_JOB: f64 = 20_000.0;
const COST_PER_QUERIER: f64 = 5.0;

/// One class of one of the sets.
#[derive(Clone, Copy)]
struct Side<'a> {
    index: &'a Index,
    grid: &'a Grid,
    is_second: bool,
}

/// Some queriers of one class, and the class in whose grid they look.
struct Job<'a> {
    queriers: Side<'a>,
    slots: Range<usize>,
    target: Side<'a>,
    scope: Scope,
}

struct Jobs<'a> {
    list: Vec<Job<'a>>,
    cost: f64,
    pad: f64,
}

pub fn run<T: Real, const COLUMNS: usize>(
    level: Level,
    first: &Index,
    second: Option<&Index>,
    search: &Search,
    slack: f64,
    sink: &Sink,
) -> Result<()> {
    let domain = &search.settings.domain;
    let margin = search.settings.margin;
    let pad = margin + slack + REACH_PAD;
    let tolerance = |a: &Grid, b: &Grid| Tolerance::<T>::new([a, b], margin, slack, domain.dim());
    let mut jobs = Jobs {
        list: Vec::new(),
        cost: 0.0,
        pad,
    };
    for (class, side) in sides(first, false).enumerate() {
        if let Some(second) = second {
            sides(second, true).for_each(|other| jobs.between(side, other));
            continue;
        }
        sides(first, false)
            .take(class)
            .for_each(|other| jobs.between(side, other));
        let widest_gap = pad + tolerance(side.grid, side.grid).distance();
        let has_two_images = |axis: usize| {
            domain.is_periodic(axis)
                && 2.02 * (2.0 * side.grid.half[axis] + widest_gap) > domain.length(axis)
        };
        if (0..3).any(has_two_images) {
            jobs.add(side, side, Scope::Later, jobs.cost_each(side, side));
        } else {
            jobs.add(side, side, Scope::Neighbours, COST_PER_QUERIER);
            if domain.any_periodic() {
                jobs.add(side, side, Scope::Images, 2.0);
            }
        }
    }

    // A search that is too small to be worth waking another thread is one task.
    let jobs_per_task = if jobs.cost < COST_PER_JOB {
        usize::MAX
    } else {
        1
    };
    let new_hits = || Hits::new(search, sink);
    parallel::try_for_each_with(jobs.list.chunks(jobs_per_task), new_hits, |hits, jobs| {
        jobs.iter().try_for_each(|job| {
            let traversal = Traversal::<T, COLUMNS> {
                queriers: job.queriers.index.sorted().bodies,
                slots: job.slots.clone(),
                target: job.target.index.sorted(),
                grid: job.target.grid,
                scope: job.scope,
                domain,
                tolerance: tolerance(job.queriers.grid, job.target.grid),
                pad,
            };
            // Hashed rows can share buckets, and two images can touch one body.
            let may_repeat = traversal.grid.cells.is_hashed || domain.any_periodic();
            let has_repeats = may_repeat && job.scope != Scope::Neighbours;
            hits.start(job.queriers.is_second, has_repeats);
            match job.scope {
                Scope::Neighbours => dispatch!(level, simd => traversal.neighbours(simd, hits)),
                _ => dispatch!(level, simd => traversal.ranges(simd, hits)),
            }
        })
    })
}

fn sides(index: &Index, is_second: bool) -> impl Iterator<Item = Side<'_>> {
    index.grids.iter().map(move |grid| Side {
        index,
        grid,
        is_second,
    })
}

impl<'a> Jobs<'a> {
    fn between(&mut self, a: Side<'a>, b: Side<'a>) {
        let forward = self.cost_each(a, b);
        let backward = self.cost_each(b, a);
        if forward * a.grid.slots.len() as f64 <= backward * b.grid.slots.len() as f64 {
            self.add(a, b, Scope::All, forward);
        } else {
            self.add(b, a, Scope::All, backward);
        }
    }

    /// The estimated cost for one body of `queriers` to search the grid of `target`: either by
    /// visiting the rows in its reach, or by testing the whole class if that is cheaper.
    fn cost_each(&self, queriers: Side, target: Side) -> f64 {
        let cells = &target.grid.cells;
        let vectors = target.grid.slots.len() as f64 / LANES as f64;
        let [along_x, along_y, along_z] = [0, 1, 2].map(|axis| {
            let reach = queriers.grid.half[axis] + target.grid.half[axis] + self.pad;
            let all = (cells.last[axis] - cells.first[axis]) as f64;
            1.0 + all.min(2.0 * reach * cells.inverse[axis])
        });
        let by_rows = along_y * along_z * (1.0 + along_x * vectors / cells.buckets as f64);
        COST_PER_QUERIER + by_rows.min(vectors)
    }

    fn add(&mut self, queriers: Side<'a>, target: Side<'a>, scope: Scope, cost_each: f64) {
        let all = queriers.grid.slots.clone();
        self.cost += cost_each * all.len() as f64;
        let size = (COST_PER_JOB / cost_each) as usize + 1;
        self.list.extend(all.clone().step_by(size).map(|start| Job {
            queriers,
            slots: start..all.end.min(start + size),
            target,
            scope,
        }));
    }
}
