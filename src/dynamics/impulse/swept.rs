//! The swept-sphere test on traces, sixteen pairs at a time. It may pass a pair that does not meet,
//! and never fails one that does, so results do not depend on its rounding.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x8, f32x16, mask32x16, u32x16};
use glam::DVec3;

use super::blocks::BLOCK;
use super::slot_pairs::{LANES, PairLanes, SlotPairs};
use super::trace::{Frame, LARGEST_COORDINATE, SHARE_BITS, SHARE_UNIT, Trace};
use crate::Domain;
use crate::dynamics::solver::Physics;
use crate::pairs::Rows;
use crate::parallel;
use crate::search::gpu::Periods;

/// The cull lists the pairs of this many rows before it tests them.
const ROWS_PER_BATCH: usize = 256;

/// The vectors that are tested before their results are gathered.
const VECTORS_PER_PASS: usize = 32;

/// What the test needs to know of the domain, in the frame of the traces.
#[derive(Clone, Copy)]
pub(super) struct SweptTest {
    level: Level,
    /// The step to the next image along each axis, or zero if there is none.
    edges: [[f32; 3]; 3],
    inverse_periods: [f32; 3],
    /// A third of the square of the shortest period, but finite.
    one_image_limit: f32,
}

/// The traces of a run of slots, and the part of them to test.
#[derive(Clone, Copy)]
pub(super) struct Paths<'a> {
    /// The slot of the first trace.
    pub first: u32,
    pub traces: &'a [Trace],
    /// The share of the window that has already passed. The test leaves it out.
    pub from: f32,
}

impl Paths<'_> {
    #[inline(always)]
    fn slots(&self) -> Range<u32> {
        self.first..self.first + self.traces.len() as u32
    }
}

/// A body whose path has changed, so that it must be tested against its neighbours again.
#[derive(Clone, Copy)]
pub(super) struct Change {
    pub slot: u32,
    /// A neighbour to leave out, because it has changed too and lists the pair itself.
    pub except: u32,
    /// Whether to list its neighbours outside the run of slots too. Only a body's first change
    /// needs to.
    pub lists_outside: bool,
}

impl SweptTest {
    pub fn new(physics: &Physics, frame: &Frame) -> Self {
        let domain: &Domain = &physics.domain;
        let mut edges = [[0.0; 3]; 3];
        let mut inverse_periods = [0.0; 3];
        for axis in (0..3).filter(|&axis| domain.is_periodic(axis)) {
            let edge = DVec3::from(domain.edge(axis)) * frame.scale;
            if edge[axis] < LARGEST_COORDINATE {
                edges[axis] = edge.as_vec3().into();
                inverse_periods[axis] = edge[axis].recip() as f32;
            }
        }
        let period = physics.lattice.shortest_period() * frame.scale;
        Self {
            level: Level::new(),
            edges,
            inverse_periods,
            one_image_limit: (0.33 * period * period).min(1e30) as f32,
        }
    }

    /// The same periods, for the shader that does the work of [`cull`](Self::cull) on a GPU.
    pub fn periods(&self) -> Periods {
        let [edge_x, edge_y, edge_z] = self.edges;
        let [inverse_x, inverse_y, inverse_z] = self.inverse_periods;
        Periods {
            edge_x,
            inverse_x,
            edge_y,
            inverse_y,
            edge_z,
            inverse_z,
            one_image_limit: self.one_image_limit,
            _padding: [0; 3],
        }
    }

    /// Gives each block the listed pairs, with `i < j` and `i` in the block, that may meet in the
    /// window if nothing disturbs them.
    pub fn cull(&self, rows: &Rows, traces: &[Trace], by_block: &mut [SlotPairs]) {
        let paths = &Paths {
            first: 0,
            traces,
            from: 0.0,
        };
        let blocks = by_block.iter_mut().enumerate();
        parallel::for_each_with(blocks, SlotPairs::default, |listed, (block, candidates)| {
            let end = traces.len().min((block + 1) * BLOCK);
            for first in (block * BLOCK..end).step_by(ROWS_PER_BATCH) {
                let slots = first as u32..end.min(first + ROWS_PER_BATCH) as u32;
                listed.clear();
                dispatch!(self.level, simd => list_later_neighbours(simd, rows, slots, listed));
                self.filter(listed, paths, candidates);
            }
        });
    }

    /// Pairs each changed body with its neighbours: `inside` the run of slots, or `outside` it.
    pub fn list_neighbours(
        &self,
        rows: &Rows,
        changes: &[Change],
        paths: &Paths,
        inside: &mut SlotPairs,
        outside: &mut SlotPairs,
    ) {
        let slots = &paths.slots();
        let lengths = changes.iter().map(|change| rows.range(change.slot).len());
        let most = lengths.sum();
        dispatch!(self.level, simd => {
            let mut inside = inside.appender(most);
            let mut outside = outside.appender(most);
            for change in changes {
                let lists_outside = mask32x16::splat(simd, change.lists_outside);
                let mut entries = rows.range(change.slot);
                while !entries.is_empty() {
                    let lanes = PairLanes::of_row(simd, rows, change.slot, entries.clone());
                    let is_inside = lanes.has_second_in(slots);
                    inside.push(&lanes, is_inside & !lanes.seconds.simd_eq(change.except));
                    outside.push(&lanes, !is_inside & lists_outside);
                    entries.start += LANES;
                }
            }
        });
    }

    /// Appends each pair to `inside` if its second slot is in the run, and otherwise to `outside`.
    pub fn partition(
        &self,
        pairs: &SlotPairs,
        paths: &Paths,
        inside: &mut SlotPairs,
        outside: &mut SlotPairs,
    ) {
        let slots = &paths.slots();
        dispatch!(self.level, simd => {
            let mut inside = inside.appender(pairs.len());
            let mut outside = outside.appender(pairs.len());
            for start in (0..pairs.len()).step_by(LANES) {
                let lanes = pairs.lanes(simd, start);
                let is_inside = lanes.has_second_in(slots);
                inside.push(&lanes, is_inside);
                outside.push(&lanes, !is_inside);
            }
        });
    }

    /// Appends to `candidates` the pairs that may meet. The paths must hold both slots of each.
    pub fn filter(&self, pairs: &SlotPairs, paths: &Paths, candidates: &mut SlotPairs) {
        dispatch!(self.level, simd => self.filter_with(simd, pairs, paths, candidates));
    }

    #[inline(always)]
    fn filter_with<S: Simd>(
        &self,
        simd: S,
        pairs: &SlotPairs,
        paths: &Paths,
        candidates: &mut SlotPairs,
    ) {
        for first in (0..pairs.len()).step_by(LANES * VECTORS_PER_PASS) {
            let starts = (first..pairs.len()).step_by(LANES);
            // The tests and the appending are in separate loops. Each append depends on the one
            // before, which would keep the processor from overlapping the tests.
            let mut verdicts = [0_u16; VECTORS_PER_PASS];
            for (verdict, start) in verdicts.iter_mut().zip(starts.clone()) {
                let [firsts, seconds] = pairs.columns(start);
                let a = Lanes::gather(simd, paths, firsts);
                let b = Lanes::gather(simd, paths, seconds);
                *verdict = self.may_meet(simd, &a, &b, paths).to_bitmask() as u16;
            }
            let passed = verdicts.iter().map(|bits| bits.count_ones() as usize);
            let mut candidates = candidates.appender(passed.sum());
            for (&verdict, start) in verdicts.iter().zip(starts) {
                let may_meet = mask32x16::from_bitmask(simd, verdict.into());
                candidates.push(&pairs.lanes(simd, start), may_meet);
            }
        }
    }

    /// The lanes whose two swept spheres may touch.
    #[inline(always)]
    fn may_meet<S: Simd>(
        &self,
        simd: S,
        a: &Lanes<S>,
        b: &Lanes<S>,
        paths: &Paths,
    ) -> mask32x16<S> {
        let reach = a.reach_after(paths.from) + b.reach_after(paths.from);
        let motion = difference(b.displacement, a.displacement);
        let from = f32x16::splat(simd, paths.from);
        let offset = along(difference(b.position, a.position), motion, from);
        let offset = self.nearest_image(offset);

        let motion_squared = dot(motion, motion);
        let closest_share = -dot(offset, motion) / (motion_squared + f32::MIN_POSITIVE);
        let closest = along(offset, motion, closest_share.max(0.0).min(1.0 - paths.from));
        let is_clear = dot(closest, closest).simd_gt(reach * reach);
        // To touch another image, the offset, the motion and the reach must add up to a period.
        // The square of a sum of three is at most three times the sum of their squares.
        let squares = dot(offset, offset) + motion_squared + reach * reach;
        let has_one_image = squares.simd_lt(self.one_image_limit);
        !(is_clear & has_one_image)
    }

    #[inline(always)]
    fn nearest_image<S: Simd>(&self, mut offset: Vectors<S>) -> Vectors<S> {
        // Few vectors hold a pair across a periodic side, so this branch is well predicted.
        if dot(offset, offset)
            .simd_lt(0.75 * self.one_image_limit)
            .all_true()
        {
            return offset;
        }
        // A tilted edge also shifts the lower axes, so z goes first.
        for axis in (0..3).rev() {
            let periods = (offset[axis] * self.inverse_periods[axis]).round_ties_even();
            for (part, edge) in offset.iter_mut().zip(self.edges[axis]).take(axis + 1) {
                *part = periods.mul_add(-edge, *part);
            }
        }
        offset
    }
}

/// The x, y and z of a vector in each lane.
type Vectors<S> = [f32x16<S>; 3];

/// A trace in each lane.
struct Lanes<S: Simd> {
    position: Vectors<S>,
    radius: f32x16<S>,
    displacement: Vectors<S>,
    history: f32x16<S>,
}

impl<S: Simd> Lanes<S> {
    /// The radius about the line that holds all the body's legs after this share of the window.
    #[inline(always)]
    fn reach_after(&self, from: f32) -> f32x16<S> {
        let last_impact: f32x16<S> = (self.history.bitcast::<u32x16<S>>() & SHARE_BITS).to_float();
        let until_then = (last_impact * SHARE_UNIT - from).max(0.0);
        // Read as a float, the history is a little more than its sum of velocity changes.
        self.history.mul_add(until_then, self.radius)
    }

    /// A slot that the paths do not hold gets any trace.
    #[inline(always)]
    fn gather(simd: S, paths: &Paths, slots: &[u32; LANES]) -> Self {
        let last = paths.traces.len() - 1;
        let traces = &paths.traces[..=last];
        let trace = |slot: u32| &traces[last.min(slot.wrapping_sub(paths.first) as usize)];
        let mut vectors = [f32x16::splat(simd, 0.0); 8];
        for (vector, &[low, high]) in vectors.iter_mut().zip(slots.as_chunks().0) {
            let low = f32x8::from_slice(simd, as_floats(trace(low)));
            let high = f32x8::from_slice(simd, as_floats(trace(high)));
            *vector = low.combine(high);
        }
        // Parting the even floats from the odd ones three times over sorts them by field.
        Self::from_fields(deinterleave(deinterleave(deinterleave(vectors))))
    }

    #[inline(always)]
    fn from_fields([x, y, z, radius, dx, dy, dz, history]: [f32x16<S>; 8]) -> Self {
        Self {
            position: [x, y, z],
            radius,
            displacement: [dx, dy, dz],
            history,
        }
    }
}

#[inline(always)]
fn as_floats(trace: &Trace) -> &[f32; 8] {
    bytemuck::cast_ref(trace)
}

/// The even floats of all the vectors, and then the odd ones.
#[inline(always)]
fn deinterleave<S: Simd>(vectors: [f32x16<S>; 8]) -> [f32x16<S>; 8] {
    let mut parted = vectors;
    for index in 0..4 {
        (parted[index], parted[index + 4]) =
            vectors[2 * index].deinterleave(vectors[2 * index + 1]);
    }
    parted
}

#[inline(always)]
fn list_later_neighbours<S: Simd>(simd: S, rows: &Rows, slots: Range<u32>, listed: &mut SlotPairs) {
    let mut listed = listed.appender(rows.of_all(slots.clone()).len());
    for slot in slots {
        let mut entries = rows.range(slot);
        while !entries.is_empty() {
            let lanes = PairLanes::of_row(simd, rows, slot, entries.clone());
            listed.push(&lanes, lanes.seconds.simd_gt(slot));
            entries.start += LANES;
        }
    }
}

#[inline(always)]
fn difference<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> Vectors<S> {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

/// The point at this share of the motion from the start.
#[inline(always)]
fn along<S: Simd>(start: Vectors<S>, motion: Vectors<S>, share: f32x16<S>) -> Vectors<S> {
    [
        motion[0].mul_add(share, start[0]),
        motion[1].mul_add(share, start[1]),
        motion[2].mul_add(share, start[2]),
    ]
}

#[inline(always)]
fn dot<S: Simd>(a: Vectors<S>, b: Vectors<S>) -> f32x16<S> {
    a[2].mul_add(b[2], a[1].mul_add(b[1], a[0] * b[0]))
}
