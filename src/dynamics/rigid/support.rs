//! The support stage: solves resting contacts by sequential impulses, in substeps.
//!
//! Each substep warm-starts from the last impulses, solves with overlaps as stiff springs, and
//! moves the bodies. It then solves again without the springs, so that pushing an overlap apart
//! leaves the bodies no speed. Any impacts within a substep are [resolved](super::propagation)
//! before all that.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};

use super::body::Body;
use super::constraint::{Constraint, ConstraintView, Motion, MotionPair, Spring};
use super::group::{Entry, Group};
use super::manifold::{Manifold, SLOP};
use super::propagation::Propagation;
use super::record::Record;
use super::seams;
use super::step::{CHUNK, Step};
use super::warm_start::{WarmStart, WarmStarts};
use crate::dynamics::batches::{Batches, Block, RANKS, Span, joins_between, morton_order};
use crate::pairs::Clusters;
use crate::parallel;

const SUBSTEPS: u32 = 4;

/// The natural frequency of the contact springs, in cycles per substep of the usual length.
const STIFFNESS: f64 = 0.25;
/// The damping ratio of the contact springs.
const DAMPING: f64 = 10.0;

/// The most that an overlap is pushed apart in one step, as a share of the smaller inradius.
const LARGEST_PUSH: f64 = 0.2;

/// In place of a rank: a body that this stage does not move. A rank is a body's index in the Morton
/// order of the supported bodies.
const OUTSIDE: u32 = u32::MAX;

/// How a supported body moves in this step, and its velocities at the end.
pub(super) struct Glide {
    pub body: u32,
    pub motion: Motion,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub glides: Vec<Glide>,
    pub warm_starts: Vec<WarmStart>,
    /// The impacts within the islands.
    pub records: Vec<Record>,
    /// The virial of the lasting forces between bodies.
    pub virial: f64,
}

/// Solves every island that has a resting contact. An island is a set of bodies that a chain of
/// manifolds joins. The warm starts are taken by value so that their memory is freed early.
pub(super) fn solve(
    bodies: &[Body],
    manifolds: &mut [Manifold],
    warm_starts: WarmStarts,
    step: &Step,
) -> Outcome {
    if !manifolds.iter().any(|manifold| manifold.is_resting) {
        return Outcome::default();
    }
    let pairs = manifolds.iter().map(|manifold| manifold.pair);
    let islands = Clusters::new(
        bodies.len(),
        pairs.filter(|pair| !bodies[pair[1] as usize].is_frozen),
    );
    let order = supported_bodies(bodies, manifolds, &islands);
    let mut ranks = vec![OUTSIDE; bodies.len()];
    for (&body, rank) in order.iter().zip(0..) {
        ranks[body as usize] = rank;
    }
    parallel::for_each(manifolds.chunks_mut(CHUNK), |chunk| {
        for manifold in chunk {
            if !manifold.is_resting && ranks[manifold.pair[0] as usize] != OUTSIDE {
                manifold.look_ahead(manifold.pair.map(|body| &bodies[body as usize]), step);
            }
        }
    });
    let substep = step.dt / f64::from(SUBSTEPS);
    let scalings = parallel::collect(bodies.len(), CHUNK, |index| bodies[index].inertia_scaling());
    let mut batches = build_constraints(
        &ranks,
        bodies,
        &scalings,
        manifolds,
        &warm_starts,
        substep,
        step,
    );
    drop(warm_starts);
    let start = |&index: &u32| Motion::of(&bodies[index as usize]);
    let mut motions: Vec<Motion> = order.iter().map(start).collect();
    let propagation = Propagation::new(&batches, order.len(), manifolds, &islands, substep, step);
    let records = take_substeps(&mut batches, &mut motions, propagation, substep, step);

    let mut outcome = collect_outcome(batches, manifolds, substep, step);
    outcome.records = records;
    let glide = |(body, mut motion): (u32, Motion)| {
        let to_world = scalings[body as usize].transpose();
        motion.spin = to_world * motion.spin;
        motion.turn = to_world * motion.turn;
        Glide { body, motion }
    };
    outcome.glides = order.into_iter().zip(motions).map(glide).collect();
    outcome
}

/// The bodies of those islands, along a Morton curve, which keeps most contacts within a block.
fn supported_bodies(bodies: &[Body], manifolds: &[Manifold], islands: &Clusters) -> Vec<u32> {
    let island = |body: u32| islands.labels()[body as usize] as usize;
    let mut is_supported = vec![false; islands.sizes().len()];
    for manifold in manifolds.iter().filter(|manifold| manifold.is_resting) {
        is_supported[island(manifold.pair[0])] = true;
    }
    let supported: Vec<u32> = (0..bodies.len() as u32)
        .filter(|&body| is_supported[island(body)])
        .collect();
    let order = morton_order(&supported, |&body| (bodies[body as usize].position, body));
    order
        .into_iter()
        .map(|slot| supported[slot as usize])
        .collect()
}

/// Builds the constraints, in the batches of a parallel sweep.
fn build_constraints(
    ranks: &[u32],
    bodies: &[Body],
    scalings: &[DMat3],
    manifolds: &[Manifold],
    warm_starts: &WarmStarts,
    substep: f64,
    step: &Step,
) -> Batches<Group> {
    let supported = ranks.iter().filter(|&&rank| rank != OUTSIDE).count();
    let ranks_of = |manifold: &Manifold| manifold.pair.map(|body| ranks[body as usize]);
    let mut sorted: Vec<Block<u32>> = vec![Vec::new(); supported.div_ceil(RANKS)];
    for (manifold, index) in manifolds.iter().zip(0..) {
        let [a, b] = ranks_of(manifold);
        if a != OUTSIDE && !manifold.points().is_empty() {
            let joins = if b == OUTSIDE { 0 } else { joins_between(a, b) };
            let block = &mut sorted[a.min(b) as usize / RANKS];
            block.resize(block.len().max(joins + 1), Vec::new());
            block[joins].push(index);
        }
    }
    let group = |indices: &Vec<u32>| {
        let each = || {
            indices
                .iter()
                .map(|&index| (index, &manifolds[index as usize]))
        };
        let mut group = Group::default();
        group.entries.reserve_exact(indices.len());
        group
            .points
            .reserve_exact(each().map(|(_, manifold)| manifold.points().len()).sum());
        for (index, manifold) in each() {
            let indices = manifold.pair.map(|body| body as usize);
            let [a, b] = indices.map(|body| &bodies[body]);
            let warm_start = (warm_starts.find(manifold.pair))
                .or_else(|| seams::warm_start_across(manifold, warm_starts, bodies, step))
                .map_or(WarmStart::default(), |warm_start| {
                    warm_start.scaled(substep)
                });
            let load: f64 = warm_start.normal_forces.iter().map(|point| point.1).sum();
            let load = load * (a.inverse_mass() + b.inverse_mass()) / substep;
            let impact_speed = step.impact_speed(manifold.normal, load);
            if manifold.points().iter().any(|point| {
                let approach = manifold.approach(point, [a, b]);
                approach > impact_speed && point.gap < (approach + step.resting_speed) * step.dt
            }) {
                group.closing.push(group.entries.len() as u32);
            }
            let first_point = group.points.len() as u32;
            let (constraint, roll) = Constraint::new(
                manifold,
                [a, b],
                indices.map(|body| &scalings[body]),
                step.coefficients(manifold.pair, bodies),
                LARGEST_PUSH / step.usual_dt,
                &warm_start,
                &mut group.points,
            );
            group.entries.push(Entry {
                manifold: index,
                ranks: ranks_of(manifold),
                first_point,
                points: manifold.points().len() as u8,
                roll: roll.map(|_| group.rolls.len() as u32),
                impact_speed,
                slop: SLOP * a.inradius.min(b.inradius),
                total_impulse: DVec3::ZERO,
                constraint,
            });
            group.rolls.extend(roll);
        }
        group.rolls.shrink_to_fit();
        vec![group]
    };
    Batches(parallel::map(&sorted, |block| {
        block.iter().map(group).collect()
    }))
}

/// Takes the substeps. Returns the impacts within them.
fn take_substeps(
    batches: &mut Batches<Group>,
    motions: &mut [Motion],
    mut propagation: Option<Propagation>,
    substep: f64,
    step: &Step,
) -> Vec<Record> {
    // A short last step must not stiffen the springs, which would throw the bodies apart.
    let angular_frequency = TAU * STIFFNESS * f64::from(SUBSTEPS) / step.usual_dt;
    let damping = 2.0 * DAMPING + substep * angular_frequency;
    let spring = Spring {
        rate: angular_frequency / damping,
        impulse_scale: 1.0 - (1.0 + substep * angular_frequency * damping).recip(),
    };
    let frequency = substep.recip();
    let gravity_gain = step.physics.gravity * substep;
    for index in 0..SUBSTEPS {
        if let Some(propagation) = &mut propagation {
            propagation.resolve(batches, motions, f64::from(index) * substep);
        }
        motions
            .iter_mut()
            .for_each(|motion| motion.velocity += gravity_gain);
        sweep(batches, motions, |view, _, motion_pair| {
            view.warm_start(motion_pair)
        });
        // Friction is left out of this sweep. It would act on the speeds that the springs give, and
        // keep a stack swaying.
        sweep(batches, motions, |view, _, motion_pair| {
            view.solve_normal(frequency, Some(spring), motion_pair)
        });
        for motion in &mut *motions {
            motion.shift += motion.velocity * substep;
            motion.turn += motion.spin * substep;
        }
        sweep(batches, motions, |view, total_impulse, motion_pair| {
            // The points of one face undo each other's work, and need a second round.
            for _ in 0..view.points.len().min(2) {
                view.solve_normal(frequency, None, motion_pair);
            }
            view.solve_friction(motion_pair);
            *total_impulse += view.impulse();
        });
    }
    propagation.map_or(Vec::new(), |propagation| propagation.records)
}

/// Visits every constraint with its total impulse and the motions of its two bodies.
fn sweep(
    batches: &mut Batches<Group>,
    motions: &mut [Motion],
    visit: impl Fn(&mut ConstraintView, &mut DVec3, &mut MotionPair) + Sync,
) {
    batches.sweep(motions, |group, span: &mut Span<Motion>| {
        group.for_each(|view, _, [a, b], total_impulse| {
            // Copies stay in registers, and a wall's is simply not written back.
            let mut first = *span.at(a);
            let mut second = span.get(b).map_or(Motion::default(), |motion| *motion);
            visit(view, total_impulse, &mut [&mut first, &mut second]);
            span.at(a).velocity = first.velocity;
            span.at(a).spin = first.spin;
            if let Some(motion) = span.get(b) {
                motion.velocity = second.velocity;
                motion.spin = second.spin;
            }
        });
        0.0
    });
}

/// Collects the next step's warm starts and the virial.
fn collect_outcome(
    batches: Batches<Group>,
    manifolds: &[Manifold],
    substep: f64,
    step: &Step,
) -> Outcome {
    let of_block = |block: Block<Group>| {
        let mut outcome = Outcome::default();
        outcome.warm_starts.reserve_exact(
            block
                .iter()
                .flatten()
                .map(|group| group.entries.len())
                .sum(),
        );
        for mut group in block.into_iter().flatten() {
            group.for_each(|view, manifold, _, &mut total_impulse| {
                let manifold = &manifolds[manifold as usize];
                if !view.is_unloaded() {
                    outcome
                        .warm_starts
                        .push(view.to_warm_start(manifold).scaled(substep.recip()));
                }
                if !step.is_wall(manifold.pair[1]) {
                    outcome.virial += total_impulse.dot(manifold.between);
                }
            });
        }
        outcome
    };
    let blocks = parallel::map(batches.0, of_block);
    let mut outcome = Outcome::default();
    outcome
        .warm_starts
        .reserve_exact(blocks.iter().map(|block| block.warm_starts.len()).sum());
    for block in blocks {
        outcome.warm_starts.extend(block.warm_starts);
        outcome.virial += block.virial;
    }
    outcome
}
