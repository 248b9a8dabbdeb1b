//! A plain stepper in f64 that tests every pair. The back ends are tested against it.

use std::collections::BTreeMap;

use glam::DVec3;

use super::law::{INERTIA, Springs};
use super::stepper::{
    Cause, Grain, Halt, Link, MAX_OVERLAP, MAX_TRAVEL, Progress, Snapshot, Stepper, World,
};
use super::touch::Touch;
use crate::Result;
use crate::geometry::Lattice;
use crate::stopwatch::Stopwatch;

#[derive(Default)]
pub(crate) struct Reference {
    world: Option<World>,
    snapshot: Snapshot,
}

fn step(world: &World, snapshot: &mut Snapshot, middle: f64, dt: f64) -> Option<Halt> {
    let (lattice, Snapshot { grains, links }) = (Lattice::new(world.domain), snapshot);
    let drift = |grain: &mut Grain| {
        grain.position += grain.velocity * (0.5 * dt);
        lattice.wrap(&mut grain.position, &mut grain.image);
    };
    grains.iter_mut().for_each(drift);
    let key = |link: Link| ((link.first, link.second), link.springs);
    let history: BTreeMap<(u32, u32), Springs> = links.drain(..).map(key).collect();
    let mut loads = vec![(DVec3::ZERO, DVec3::ZERO, false); grains.len()];
    let walls: Vec<_> = world.walls.placed(middle).collect();
    for (i, a) in grains.iter().enumerate() {
        for j in i + 1..grains.len() + walls.len() {
            let (touch, column, smaller) = match grains.get(j) {
                Some(b) if a.is_frozen && b.is_frozen => continue,
                Some(b) => {
                    let offset = a.position - b.position;
                    let touch = Touch::between(a, b, offset - lattice.nearest(offset));
                    (touch, b.row.into(), a.radius.min(b.radius))
                }
                None if a.is_frozen => continue,
                None => {
                    let wall = &walls[j - grains.len()];
                    let touch = Touch::against(a, wall, &lattice).map(|(touch, _)| touch);
                    (touch, world.rows + j - grains.len(), a.radius)
                }
            };
            let Some(touch) = touch else { continue };
            let (first, second) = (i as u32, j as u32);
            let mut springs = history.get(&(first, second)).copied().unwrap_or_default();
            let law = world.law(a.row.into(), column);
            let (force, couple) = law.push(&touch, &mut springs, dt);
            links.push(Link {
                first,
                second,
                springs,
            });
            for (index, sign) in [(i, 1.0), (j, -1.0)] {
                if let Some(load) = loads.get_mut(index) {
                    load.0 += force * sign;
                    load.1 += touch.arm(grains[index].radius).cross(force) + couple * sign;
                    load.2 |= touch.overlap > MAX_OVERLAP * smaller;
                }
            }
        }
    }
    let mut halt = None;
    for ((grain, (force, torque, is_crushed)), index) in grains.iter_mut().zip(loads).zip(0..) {
        if grain.is_frozen {
            continue;
        }
        grain.velocity += (force / grain.mass + world.gravity) * dt;
        grain.spin += torque * (dt / (INERTIA * grain.mass * grain.radius * grain.radius));
        drift(grain);
        let is_slow = grain.velocity.length() * dt <= MAX_TRAVEL * grain.radius;
        let is_far = grain.position.abs().max_element() >= world.range;
        let causes = [
            (is_crushed, Cause::Crushed),
            (!is_slow, Cause::TooFast),
            (is_far, Cause::OutOfRange),
        ];
        if let Some(&(_, cause)) = causes.iter().find(|each| each.0) {
            halt.get_or_insert(Halt {
                grain: index,
                cause,
            });
        }
    }
    halt
}

impl Stepper for Reference {
    fn load(&mut self, world: &World, snapshot: Snapshot) -> Result<()> {
        (self.world, self.snapshot) = (Some(world.clone()), snapshot);
        Ok(())
    }

    fn run(&mut self, middles: &[f64], dt: f64, _: &mut Stopwatch) -> Result<Progress> {
        let world = self.world.as_ref().expect("it was loaded");
        let (mut steps, mut halt) = (0, None);
        while steps < middles.len() && halt.is_none() {
            halt = step(world, &mut self.snapshot, middles[steps], dt);
            steps += 1;
        }
        Ok(Progress { steps, halt })
    }

    fn read(&self, _: bool) -> Result<Snapshot> {
        Ok(self.snapshot.clone())
    }

    fn adapter(&self) -> Option<String> {
        None
    }

    fn bytes(&self) -> usize {
        0
    }
}
