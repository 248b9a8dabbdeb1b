//! How well two colours are mixed.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::space::upright;
use crate::dynamics::scales::bounds;
use crate::{Boundary, State};

const BODIES_PER_CELL: f64 = 32.0;

/// Lacey's index of the two commonest kinds, from their shares in the cells of a grid: 0 if no
/// cell holds both, and 1 on average if they are placed at random.
pub(super) fn mixing_index(state: &State) -> Option<f64> {
    let cells = count_in_cells(state, commonest_kinds(state)?);
    let [firsts, seconds] = [0, 1].map(|kind| cells.iter().map(|cell| cell[kind]).sum::<f64>());
    let bodies = firsts + seconds;
    let occupied = cells.len() as f64;
    let within: f64 = cells.iter().map(|[a, b]| a * b / (a + b)).sum();
    let at_random = firsts * seconds / bodies * (bodies - occupied) / (bodies - 1.0);
    (at_random > 0.0).then(|| within / at_random)
}

fn commonest_kinds(state: &State) -> Option<[u32; 2]> {
    let counts = state
        .ranks
        .in_turn(BTreeMap::<u32, usize>::new(), |mut counts| {
            (state.particles.iter()).for_each(|body| *counts.entry(body.kind).or_default() += 1);
            counts
        });
    let mut counts: Vec<_> = counts.into_iter().collect();
    counts.sort_by_key(|&(_, count)| Reverse(count));
    counts.first_chunk().map(|pair| pair.map(|(kind, _)| kind))
}

/// How many of each kind are in each cell that holds either.
fn count_in_cells(state: &State, kinds: [u32; 2]) -> Vec<[f64; 2]> {
    let domain = &state.domain;
    let bodies = &state.particles;
    let (mut low, mut high) =
        (state.ranks).bounds(bounds(bodies.iter().map(|body| body.position.into())));
    for axis in (0..3).filter(|&axis| domain.boundaries()[axis] != Boundary::Open) {
        low[axis] = domain.min()[axis];
        high[axis] = domain.max()[axis];
    }
    // An even number, so that no cell straddles the middle of the box.
    let ideal = (state.total() as f64 / BODIES_PER_CELL).powf(1.0 / domain.dim() as f64);
    let across = 2 * ((0.5 * ideal).round() as usize).max(1);
    let count = |mut cells: Vec<[f64; 2]>| {
        for body in bodies {
            let cell = (0..domain.dim()).fold(0, |cell, axis| {
                let share = (upright(domain, body.position, axis) - low[axis]) / (high - low)[axis];
                cell * across + ((share * across as f64) as usize).min(across - 1)
            });
            if let Some(kind) = kinds.iter().position(|&kind| kind == body.kind) {
                cells[cell][kind] += 1.0;
            }
        }
        cells
    };
    let mut cells = (state.ranks).in_turn(vec![[0.0; 2]; across.pow(domain.dim() as u32)], count);
    cells.retain(|&cell| cell != [0.0; 2]);
    cells
}
