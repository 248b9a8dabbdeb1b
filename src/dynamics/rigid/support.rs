//! The contact solver: bodies that lean on each other, moved together in substeps.
//!
//! Each substep repeats the last impulses, corrects them with overlaps as stiff springs, moves the
//! bodies, and corrects them again without the springs, so that parting an overlap leaves no speed.

use std::f64::consts::TAU;

use glam::{DMat3, DVec3};
use rayon::prelude::*;

use super::body::Body;
use super::constraint::{Constraint, Ends, Grip, Joined, Motion, Point, Spring};
use super::loads::{Load, Loads};
use super::touch::Touch;
use super::{GRAIN, Record, Step};
use crate::dynamics::batches::{Batches, RANKS, Span, joins_between, morton_order};
use crate::pairs::Clusters;

const SUBSTEPS: u32 = 4;

/// The springs' cycles in a substep of the usual length, and their share of critical damping.
const STIFFNESS: f64 = 0.25;
const DAMPING: f64 = 10.0;

/// The most that an overlap is undone by in a step, as a share of the thinner half thickness.
const LARGEST_PUSH: f64 = 0.2;

const REBOUND_ROUNDS: usize = 8;

/// The rank of a body that this solver does not move.
const OUTSIDE: u32 = u32::MAX;

/// Where a body was taken, and its velocities there.
pub(super) struct Glide {
    pub body: u32,
    pub motion: Motion,
}

#[derive(Default)]
pub(super) struct Outcome {
    pub glides: Vec<Glide>,
    pub loads: Vec<Load>,
    pub records: Vec<Record>,
    pub virial: f64,
}

struct Member {
    touch: u32,
    ranks: [u32; 2],
    points: u8,
    rolls: bool,
    /// The sum of its impulses over the step.
    given: DVec3,
    constraint: Constraint,
}

/// The constraints of one batch, with their parts in the same order.
#[derive(Default)]
struct Group {
    members: Vec<Member>,
    points: Vec<Point>,
    rolls: Vec<Grip>,
}

/// Moves every body that a chain of touches joins to a resting one. `loads` are used up.
pub(super) fn solve(bodies: &[Body], touches: &[Touch], loads: Loads, step: &Step) -> Outcome {
    let order = held_in_order(bodies, touches);
    if order.is_empty() {
        return Outcome::default();
    }
    let substep = step.dt / f64::from(SUBSTEPS);
    let levels: Vec<DMat3> = bodies
        .par_iter()
        .with_min_len(GRAIN)
        .map(Body::levelling)
        .collect();
    let mut batches = gather(&order, (bodies, &levels), touches, (&loads, substep), step);
    drop(loads);
    let start = |&index: &u32| Motion::of(&bodies[index as usize]);
    let mut motions: Vec<Motion> = order.iter().map(start).collect();
    run(&mut batches, &mut motions, substep, step);

    let mut outcome = harvest(batches, touches, substep, step);
    let glide = |(body, mut motion): (u32, Motion)| {
        let back = levels[body as usize].transpose();
        (motion.spin, motion.turn) = (back * motion.spin, back * motion.turn);
        Glide { body, motion }
    };
    outcome.glides = order.into_iter().zip(motions).map(glide).collect();
    outcome
}

/// Along a Morton curve, which keeps most contacts within a block.
fn held_in_order(bodies: &[Body], touches: &[Touch]) -> Vec<u32> {
    if !touches.iter().any(|touch| touch.is_resting) {
        return Vec::new();
    }
    let links = touches.iter().map(|touch| touch.link);
    let clusters = Clusters::new(
        bodies.len(),
        links.filter(|link| !bodies[link[1] as usize].is_frozen),
    );
    let cluster = |body: u32| clusters.labels()[body as usize] as usize;
    let mut is_held = vec![false; clusters.sizes().len()];
    for touch in touches.iter().filter(|touch| touch.is_resting) {
        is_held[cluster(touch.link[0])] = true;
    }
    let held: Vec<u32> = (0..bodies.len() as u32)
        .filter(|&body| is_held[cluster(body)])
        .collect();
    let order = morton_order(&held, |&body| (bodies[body as usize].position, body));
    order.into_iter().map(|slot| held[slot as usize]).collect()
}

fn gather(
    order: &[u32],
    (bodies, levels): (&[Body], &[DMat3]),
    touches: &[Touch],
    (loads, substep): (&Loads, f64),
    step: &Step,
) -> Batches<Group> {
    let mut ranks = vec![OUTSIDE; bodies.len()];
    order
        .iter()
        .zip(0..)
        .for_each(|(&body, rank)| ranks[body as usize] = rank);
    let ranks_of = |touch: &Touch| touch.link.map(|body| ranks[body as usize]);
    let mut sorted: Vec<Vec<Vec<u32>>> = vec![Vec::new(); order.len().div_ceil(RANKS)];
    for (touch, index) in touches.iter().zip(0..) {
        let [a, b] = ranks_of(touch);
        if a != OUTSIDE {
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
                .map(|&index| (index, &touches[index as usize]))
        };
        let mut group = Group::default();
        group.members.reserve_exact(indices.len());
        group
            .points
            .reserve_exact(each().map(|(_, touch)| touch.spots().len()).sum());
        for (index, touch) in each() {
            let ends = touch
                .link
                .map(|body| (&bodies[body as usize], &levels[body as usize]));
            let load = loads
                .find(touch.link)
                .map_or(Load::default(), |load| load.scaled(substep));
            let manner = (
                step.finish(touch.link, bodies),
                LARGEST_PUSH / step.usual_dt,
            );
            let (constraint, roll) = Constraint::new(touch, ends, manner, &load, &mut group.points);
            group.rolls.extend(roll);
            group.members.push(Member {
                touch: index,
                ranks: ranks_of(touch),
                points: touch.spots().len() as u8,
                rolls: roll.is_some(),
                given: DVec3::ZERO,
                constraint,
            });
        }
        group.rolls.shrink_to_fit();
        vec![group]
    };
    Batches(
        sorted
            .par_iter()
            .map(|block| block.iter().map(group).collect())
            .collect(),
    )
}

fn run(batches: &mut Batches<Group>, motions: &mut [Motion], substep: f64, step: &Step) {
    // A short last step must not stiffen the springs, which would throw the bodies apart.
    let pace = TAU * STIFFNESS * f64::from(SUBSTEPS) / step.usual_dt;
    let drag = 2.0 * DAMPING + substep * pace;
    let spring = Spring {
        rate: pace / drag,
        firmness: 1.0 - (1.0 + substep * pace * drag).recip(),
    };
    let (frequency, fall) = (substep.recip(), step.physics.gravity * substep);
    for _ in 0..SUBSTEPS {
        motions
            .iter_mut()
            .for_each(|motion| motion.velocity += fall);
        sweep(batches, motions, |joined, _, ends| joined.repeat(ends));
        // Friction here would grip on the springs' speeds, and keep a stack swaying.
        sweep(batches, motions, |joined, _, ends| {
            joined.support(frequency, Some(spring), ends)
        });
        for motion in &mut *motions {
            motion.shift += motion.velocity * substep;
            motion.turn += motion.spin * substep;
        }
        sweep(batches, motions, |joined, given, ends| {
            // The points of one face undo each other's work, and need a second round.
            for _ in 0..joined.points.len().min(2) {
                joined.support(frequency, None, ends);
            }
            joined.rub(ends);
            *given += joined.impulse();
        });
    }
    sweep(batches, motions, |joined, given, ends| {
        if *given != DVec3::ZERO {
            *given += joined.rebound(step.resting_speed, REBOUND_ROUNDS, ends);
        }
    });
}

fn sweep(
    batches: &mut Batches<Group>,
    motions: &mut [Motion],
    visit: impl Fn(&mut Joined, &mut DVec3, &mut Ends) + Sync,
) {
    batches.sweep(motions, |group, span: &mut Span<Motion>| {
        group.for_each(|joined, _, [a, b], given| {
            // Copies stay in registers, and a wall's is simply not written back.
            let (mut first, mut second) = (
                *span.at(a),
                span.get(b).map_or(Motion::default(), |motion| *motion),
            );
            visit(joined, given, &mut [&mut first, &mut second]);
            (span.at(a).velocity, span.at(a).spin) = (first.velocity, first.spin);
            if let Some(motion) = span.get(b) {
                (motion.velocity, motion.spin) = (second.velocity, second.spin);
            }
        });
        0.0
    });
}

impl Group {
    #[inline(always)]
    fn for_each(&mut self, mut visit: impl FnMut(&mut Joined, u32, [u32; 2], &mut DVec3)) {
        let (mut points, mut rolls) = (self.points.as_mut_slice(), self.rolls.iter_mut());
        for member in &mut self.members {
            let own;
            (own, points) = points.split_at_mut(member.points.into());
            let mut joined = Joined {
                constraint: &mut member.constraint,
                points: own,
                roll: if member.rolls { rolls.next() } else { None },
            };
            visit(&mut joined, member.touch, member.ranks, &mut member.given);
        }
    }
}

fn harvest(batches: Batches<Group>, touches: &[Touch], substep: f64, step: &Step) -> Outcome {
    let of_block = |block: Vec<Vec<Group>>| {
        let mut outcome = Outcome::default();
        outcome.loads.reserve_exact(
            block
                .iter()
                .flatten()
                .map(|group| group.members.len())
                .sum(),
        );
        for mut group in block.into_iter().flatten() {
            group.for_each(|joined, touch, _, &mut given| {
                let touch = &touches[touch as usize];
                if !joined.is_slack() {
                    outcome
                        .loads
                        .push(joined.load(touch).scaled(substep.recip()));
                }
                let record = Record::new(0.0, touch, given);
                let is_sudden = joined
                    .points
                    .iter()
                    .any(|point| point.approach > step.resting_speed);
                if is_sudden && given != DVec3::ZERO {
                    outcome.records.push(record);
                } else if !step.is_wall(touch.link[1]) {
                    outcome.virial += record.virial;
                }
            });
        }
        outcome
    };
    let blocks: Vec<Outcome> = batches.0.into_par_iter().map(of_block).collect();
    let mut outcome = Outcome::default();
    outcome
        .loads
        .reserve_exact(blocks.iter().map(|block| block.loads.len()).sum());
    for block in blocks {
        outcome.loads.extend(block.loads);
        outcome.records.extend(block.records);
        outcome.virial += block.virial;
    }
    outcome
}
