//! Decides, for each two classes, which looks into the other's grid, and shares out the work.

use std::ops::Range;

use fearless_simd::{Level, dispatch};

use super::budget::{Account, Budget, TREE_WORK_PER_BODY, WORK_PER_QUERIER};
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

/// Jobs are cut to about this much work, in the units of `budget`.
const COST_PER_JOB: f64 = 20_000.0;
const COST_PER_QUERIER: f64 = WORK_PER_QUERIER as f64;

/// One class of one of the sets.
#[derive(Clone, Copy)]
struct Side<'a> {
    index: &'a Index,
    grid: &'a Grid,
    is_second: bool,
    /// Its number in the budget.
    class: usize,
    /// The work that it contributes to the search with each class that it must be paired with.
    allowance: f64,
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

/// Returns the budget, which says what is left to the tree.
pub fn run<T: Real, const COLUMNS: usize>(
    level: Level,
    first: &Index,
    second: Option<&Index>,
    search: &Search,
    slack: f64,
    sink: &Sink,
) -> Result<Budget> {
    let domain = &search.settings.domain;
    let margin = search.settings.margin;
    let pad = margin + slack + REACH_PAD;
    let tolerance =
        |a: &Grid, b: &Grid| Tolerance::<T>::new(a.radius + b.radius, margin, slack, domain.dim());
    let mut jobs = Jobs {
        list: Vec::new(),
        cost: 0.0,
        pad,
    };
    let others = second.unwrap_or(first);
    for side in sides(first, others, false) {
        if let Some(second) = second {
            sides(second, first, true).for_each(|other| jobs.between(side, other));
            continue;
        }
        sides(first, first, false)
            .take(side.class)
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
    let budget = Budget::new(
        search.count(),
        first.grids.len() + second.map_or(0, |index| index.grids.len()),
    );
    let new_hits = || Hits::new(search, sink);
    parallel::try_for_each_with(jobs.list.chunks(jobs_per_task), new_hits, |hits, jobs| {
        jobs.iter().try_for_each(|job| {
            let account = job.account(&budget);
            if account.is_given_up() {
                return Ok(());
            }
            let target = &job.target.index.sorted();
            let grid = job.target.grid;
            let traversal = Traversal::<T, COLUMNS> {
                queriers: job.queriers.index.sorted().bodies,
                slots: job.slots.clone(),
                targets: target.bodies,
                target_slots: grid.slots.clone(),
                target_half: grid.half,
                scope: job.scope,
                domain,
                tolerance: tolerance(job.queriers.grid, grid),
                pad,
            };
            // Hashed rows can share buckets, and two images can touch one body.
            let may_repeat = grid.cells.is_hashed || domain.any_periodic();
            let has_repeats = may_repeat && job.scope != Scope::Neighbours;
            hits.start(job.queriers.is_second, has_repeats, Some(account));
            if job.scope == Scope::Neighbours {
                dispatch!(level, simd => traversal.neighbours(simd, target, grid, hits))
            } else {
                dispatch!(level, simd => traversal.through_cells(simd, target, grid, hits))
            }
        })
    })?;
    Ok(budget)
}

/// The classes of `index`, each of which must be paired with every class of `other`.
fn sides<'a>(index: &'a Index, other: &Index, is_second: bool) -> impl Iterator<Item = Side<'a>> {
    let partners = other.grids.len();
    let first_class = if is_second { partners } else { 0 };
    (first_class..)
        .zip(&index.grids)
        .map(move |(class, grid)| Side {
            index,
            grid,
            is_second,
            class,
            allowance: TREE_WORK_PER_BODY * grid.slots.len() as f64 / partners as f64,
        })
}

impl Job<'_> {
    fn account<'b>(&self, budget: &'b Budget) -> Account<'b> {
        let allowance = match self.scope {
            Scope::All => self.queriers.allowance + self.target.allowance,
            Scope::Later | Scope::Neighbours => self.queriers.allowance,
            // Few bodies are near a boundary, and most of the allowance went to their neighbours.
            Scope::Images => 0.25 * self.queriers.allowance,
        };
        Account {
            budget,
            classes: [self.queriers.class, self.target.class],
            allowance: allowance / self.queriers.grid.slots.len() as f64,
        }
    }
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
        // The second bound keeps the list short when the estimate is quadratic.
        let size = ((COST_PER_JOB / cost_each) as usize + 1).max(all.len() / 4096);
        self.list.extend(all.clone().step_by(size).map(|start| Job {
            queriers,
            slots: start..all.end.min(start + size),
            target,
            scope,
        }));
    }
}
