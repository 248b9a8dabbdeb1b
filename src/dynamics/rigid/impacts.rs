//! Taking the bodies through a step, with every impact at its own time and in order.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rayon::prelude::*;

use super::body::{Body, Status};
use super::constraint::{Constraint, Joined, Motion};
use super::links::{Link, Partners};
use super::loads::Load;
use super::path::{Mode, Path};
use super::support::Glide;
use super::touch::Touch;
use super::{GRAIN, Record, Step};
use crate::Result;

/// A body with more impacts in a step is coming to rest, which is the contact solver's work.
const MOST_IMPACTS: u32 = 64;

/// A body that needs more legs turns through hundreds of radians in a step.
const MOST_LEGS: u32 = 20_000;

const STRIKE_ROUNDS: usize = 100;

/// The bits of the time, which sort as it does; the bodies; and the legs it was foreseen for. The
/// end of a leg has the same body twice.
type Event = Reverse<(u64, Link, [u32; 2])>;

pub(super) struct Course<'a> {
    step: &'a Step<'a>,
    /// As the step found them.
    bodies: &'a [Body],
    links: &'a [Link],
    partners: OnceCell<Partners>,
    events: BinaryHeap<Event>,
    paths: Vec<Path>,
    records: Vec<Record>,
}

/// The bodies' paths at the end of the step, and the impacts on the way.
pub(super) fn follow(
    bodies: &[Body],
    glides: &[Glide],
    links: &[Link],
    step: &Step,
) -> Result<(Vec<Path>, Vec<Record>)> {
    let mut motions = vec![None; bodies.len()];
    glides
        .iter()
        .for_each(|glide| motions[glide.body as usize] = Some(&glide.motion));
    let each = bodies.par_iter().zip(motions).with_min_len(GRAIN);
    let paths: Vec<Path> = each
        .map(|(body, motion)| Path::new(body, motion, step))
        .collect();
    let meetings = links
        .par_iter()
        .with_min_len(GRAIN)
        .filter_map(|&link| meeting(&paths, link, 0.0, step));
    let mut events: Vec<Event> = meetings.collect();
    events.extend(
        paths
            .iter()
            .zip(0..)
            .filter_map(|(path, body)| leg_end(path, body, step)),
    );
    let mut course = Course {
        step,
        bodies,
        links,
        partners: OnceCell::new(),
        events: events.into(),
        paths,
        records: Vec::new(),
    };
    while let Some(Reverse((time, link, legs))) = course.events.pop() {
        if link.map(|body| course.paths[body as usize].leg) == legs {
            course.take(f64::from_bits(time), link)?;
        }
    }
    let (mut paths, records) = (course.paths, course.records);
    paths
        .par_iter_mut()
        .with_min_len(GRAIN)
        .for_each(|path| path.advance(step.dt, step));
    Ok((paths, records))
}

fn meeting(paths: &[Path], link: Link, now: f64, step: &Step) -> Option<Event> {
    let [a, b] = link.map(|body| &paths[body as usize]);
    let time = a.meeting(b, now, step)?.min(a.end).min(b.end);
    Some(Reverse((time.to_bits(), link, [a.leg, b.leg])))
}

fn leg_end(path: &Path, body: u32, step: &Step) -> Option<Event> {
    (path.end < step.dt).then(|| Reverse((path.end.to_bits(), [body; 2], [path.leg; 2])))
}

impl Course<'_> {
    fn take(&mut self, time: f64, link: Link) -> Result<()> {
        let (step, is_impact) = (self.step, link[0] != link[1]);
        let both_move = is_impact && !self.bodies[link[1] as usize].is_frozen;
        let moved = &link[..1 + usize::from(both_move)];
        moved
            .iter()
            .for_each(|&body| self.paths[body as usize].advance(time, step));
        if is_impact {
            self.strike(time, link);
        }
        for &body in moved {
            let path = &mut self.paths[body as usize];
            path.impacts += u32::from(is_impact);
            if path.impacts >= MOST_IMPACTS.min(step.physics.max_rounds) {
                (path.mode, path.body.status) = (Mode::Standing, Status::Stalled);
            } else if path.mode == Mode::Gliding {
                // Where a slow one goes next depends on what it leans on, which the next step works
                // out. A fast one would lose too much by waiting.
                path.mode = if path.is_fast(step) {
                    Mode::Flying
                } else {
                    Mode::Standing
                };
            }
            if path.leg > MOST_LEGS {
                return Err(
                    step.too_long(&format!("body {body} turns through hundreds of radians"))
                );
            }
            path.plan(step);
        }
        let partners = self
            .partners
            .get_or_init(|| Partners::new(self.bodies.len(), self.links));
        for &body in moved {
            let links = partners
                .of(body)
                .iter()
                .map(|&index| self.links[index as usize]);
            let meetings = links.filter_map(|link| meeting(&self.paths, link, time, step));
            self.events
                .extend(meetings.chain(leg_end(&self.paths[body as usize], body, step)));
        }
        Ok(())
    }

    fn strike(&mut self, time: f64, link: Link) {
        let [a, b] = link.map(|body| &self.paths[body as usize].body);
        let Some(touch) = Touch::at_impact(link, [a, b], self.step) else {
            return;
        };
        let (levels, mut points) = ([a.levelling(), b.levelling()], Vec::new());
        let (ends, manner) = (
            [(a, &levels[0]), (b, &levels[1])],
            (self.step.finish(link, self.bodies), 0.0),
        );
        let (mut constraint, mut roll) =
            Constraint::new(&touch, ends, manner, &Load::default(), &mut points);
        let mut joined = Joined {
            constraint: &mut constraint,
            points: &mut points,
            roll: roll.as_mut(),
        };
        let mut motions = [a, b].map(Motion::of);
        if !joined.strike(STRIKE_ROUNDS, &mut motions.each_mut()) {
            return;
        }
        for ((body, motion), level) in link.into_iter().zip(motions).zip(levels) {
            let body = &mut self.paths[body as usize].body;
            (body.velocity, body.spin) = (motion.velocity, level.transpose() * motion.spin);
        }
        self.records
            .push(Record::new(time, &touch, joined.impulse()));
    }
}
