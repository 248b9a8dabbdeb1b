//! A plain stepper in f64 that tests every pair. The back ends are tested against it.
//!
//! It shares no code with the contact terms. It only reads their constants. It does share the rule
//! for which triangles bear on a grain, but tries them all.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use glam::DVec3;

use super::geometry::{grain_contact, lever_arm};
use super::history::{ContactKey, History, SavedContact};
use super::law::{Contact, INERTIA, PairLaw, TermId};
use super::stepper::{
    Cause, Grain, Halt, MAX_OVERLAP, MAX_TRAVEL, Progress, Snapshot, Stepper, World,
};
use super::wall_contacts::{WallContact, WallsNow};
use crate::Result;
use crate::contact::{ServoState, ServoSums};
use crate::geometry::Lattice;
use crate::stopwatch::Stopwatch;

#[derive(Default)]
pub(crate) struct Reference {
    world: Option<World>,
    snapshot: Snapshot,
}

/// Advances the history by `dt`. Returns the force on the grain, the pure torque, and the impedance
/// that a servo needs.
fn contact_force(
    law: &PairLaw,
    contact: &Contact,
    history: &mut History,
    dt: f64,
) -> (DVec3, DVec3, f64) {
    let Contact {
        overlap,
        radius,
        mass,
        ..
    } = *contact;
    let [normal, velocity, spin] =
        [contact.normal, contact.velocity, contact.spin].map(DVec3::from);
    let has_touched = overlap > 0.0 || history.get(TermId::Adhesion).x > 0.0;
    let modulus = 0.75 * law.normal.stiffness_per_size;
    let work = law.adhesion.strength.powi(2) * modulus / (2.0 * PI);
    let patch = jkr_patch(work, modulus, radius, overlap).filter(|_| has_touched);
    if patch.is_none() && overlap <= 0.0 {
        *history = History::default();
        return (DVec3::ZERO, DVec3::ZERO, 0.0);
    }
    history.set(TermId::Adhesion, DVec3::X * f64::from(patch.is_some()));
    let size = if law.is_hertz {
        patch.unwrap_or((radius * overlap).sqrt())
    } else {
        radius
    };
    let spring = law.normal.stiffness + law.normal.stiffness_per_size * size;
    let dashpot = law.normal.damping_rate * mass * if law.is_hertz { size } else { 1.0 }
        + law.normal.damping_ratio * (mass * spring).sqrt();
    let elastic = patch.map_or(spring * overlap, |a| {
        4.0 * modulus * a.powi(3) / (3.0 * radius) - (8.0 * PI * work * modulus * a.powi(3)).sqrt()
    });
    let mut force = elastic - dashpot * normal.dot(velocity);
    if law.limit_damping.is_limited > 0.0 && patch.is_none() {
        force = force.max(0.0);
    }
    let load = force + patch.map_or(0.0, |_| 3.0 * PI * work * radius);
    force -= law.cohesion.energy_density * 2.0 * PI * radius * overlap.max(0.0);

    let sliding = Slider {
        spring: spring * law.sliding.stiffness_ratio,
        dashpot: dashpot * law.sliding.damping_ratio,
        limit: law.sliding.friction * load.abs(),
    };
    let angular = |friction: f64| Slider {
        spring: 2.25 * (friction * radius).powi(2) * spring,
        dashpot: friction * radius * radius * (mass * spring).sqrt(),
        limit: friction * radius * load.abs(),
    };
    let mut tangential = |term: TermId, slider: Slider, motion: DVec3| {
        let stretch = history.get(term).reject_from_normalized(normal);
        let (force, stretch) = slider.resist(stretch, motion.reject_from_normalized(normal), dt);
        history.set(term, stretch);
        force
    };
    let friction = tangential(TermId::Sliding, sliding, velocity);
    let couple = tangential(TermId::Rolling, angular(law.rolling.friction), spin);
    let wound = normal * history.get(TermId::Twisting).x;
    let twisting = angular(law.twisting.friction);
    let (twist, wound) = twisting.resist(wound, spin.project_onto_normalized(normal), dt);
    history.set(TermId::Twisting, DVec3::X * wound.dot(normal));
    (
        normal * force + friction,
        couple + twist,
        spring * dt + dashpot + (mass * spring).sqrt(),
    )
}

/// The radius of JKR's patch, by bisection. `None` with no adhesion, or if the neck would be broken.
fn jkr_patch(work: f64, modulus: f64, radius: f64, overlap: f64) -> Option<f64> {
    let overlap_at = |a: f64| a * a / radius - (2.0 * PI * work * a / modulus).sqrt();
    let mut ends = [
        (PI * work * radius * radius / (8.0 * modulus)).cbrt(),
        2.0 * radius,
    ];
    if work == 0.0 || overlap <= overlap_at(ends[0]) {
        return None;
    }
    for _ in 0..60 {
        let middle = ends[0].midpoint(ends[1]);
        ends[usize::from(overlap_at(middle) > overlap)] = middle;
    }
    Some(ends[0])
}

/// A spring and a dashpot, which slip past a limit.
struct Slider {
    spring: f64,
    dashpot: f64,
    limit: f64,
}

impl Slider {
    /// The force after `dt` more of stretching at `rate`, and the new stretch.
    fn resist(&self, mut stretch: DVec3, rate: DVec3, dt: f64) -> (DVec3, DVec3) {
        if self.limit == 0.0 {
            return (DVec3::ZERO, DVec3::ZERO);
        }
        stretch += rate * dt;
        let mut pull = stretch * self.spring + rate * self.dashpot;
        let size = pull.length();
        if size > self.limit {
            pull *= self.limit / size;
            stretch = (pull - rate * self.dashpot) / self.spring;
        }
        (-pull, stretch)
    }
}

#[derive(Clone, Copy, Default)]
struct Load {
    force: DVec3,
    torque: DVec3,
    is_crushed: bool,
}

fn step(world: &mut World, snapshot: &mut Snapshot, middle: f64, dt: f64) -> Option<Halt> {
    let lattice = Lattice::new(world.domain);
    let Snapshot { grains, contacts } = snapshot;
    let drift = |grain: &mut Grain| {
        grain.position += grain.velocity * (0.5 * dt);
        lattice.wrap(&mut grain.position, &mut grain.image);
    };
    grains.iter_mut().for_each(drift);
    let before: BTreeMap<ContactKey, History> = contacts
        .drain(..)
        .map(|saved| (saved.key, saved.history))
        .collect();
    let mut loads = vec![Load::default(); grains.len()];
    let placed: Vec<_> = world.walls.placed(middle).collect();
    let walls = WallsNow {
        world,
        lattice: &lattice,
        placed: &placed,
    };
    let mut servo_sums = vec![ServoSums::default(); placed.len()];
    let count = grains.len();
    let key = |grain: usize, partner: usize| ContactKey {
        grain: grain as u32,
        partner: partner as u32,
    };
    let saved = |key: ContactKey| before.get(&key).copied().unwrap_or_default();
    for (i, a) in grains.iter().enumerate() {
        let mut apply = |j: usize, column: usize, contact: &Contact, history: &mut History| {
            let law = world.law(a.row.into(), column);
            let (force, couple, impedance) = contact_force(law, contact, history, dt);
            contacts.push(SavedContact {
                key: key(i, j),
                history: *history,
            });
            let smaller = a.radius.min(grains.get(j).unwrap_or(a).radius);
            for (index, sign) in [(i, 1.0), (j, -1.0)] {
                if let Some(load) = loads.get_mut(index) {
                    load.force += force * sign;
                    load.torque +=
                        lever_arm(contact, grains[index].radius).cross(force) + couple * sign;
                    load.is_crushed |= contact.overlap > MAX_OVERLAP * smaller;
                }
            }
            (force, impedance)
        };
        for (j, b) in grains.iter().enumerate().skip(i + 1) {
            let offset = a.position - b.position;
            let contact = grain_contact(a, b, offset - lattice.nearest(offset), world.reach);
            if let Some(contact) = contact.filter(|_| !(a.is_frozen && b.is_frozen)) {
                apply(j, b.row.into(), &contact, &mut saved(key(i, j)));
            }
        }
        for wall in (0..placed.len()).filter(|_| !a.is_frozen) {
            let listed = |part| WallContact::new(0, part, saved(key(i, count + part as usize)));
            let mut listed: Vec<_> = world.walls.parts(wall).map(listed).collect();
            walls.resolve(
                a,
                wall,
                &mut listed,
                &mut Default::default(),
                |listed, contact| {
                    let j = count + listed.part as usize;
                    let (force, impedance) =
                        apply(j, world.rows + wall, contact, &mut listed.history);
                    if let Some(servo) = world.walls[wall].motion.drive.servo {
                        servo_sums[wall] += servo.sums(force, impedance);
                    }
                },
            );
        }
    }
    contacts.sort_by_key(|saved| saved.key);
    for (wall, servo) in world.walls.servos().collect::<Vec<_>>() {
        servo.advance(&mut world.walls.servo_states[wall], servo_sums[wall], dt);
    }
    let mut halt = None;
    for (
        (
            grain,
            Load {
                force,
                torque,
                is_crushed,
            },
        ),
        index,
    ) in grains.iter_mut().zip(loads).zip(0..)
    {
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
        self.world = Some(world.clone());
        self.snapshot = snapshot;
        Ok(())
    }

    fn run(&mut self, mid_times: &[f64], dt: f64, _: &mut Stopwatch) -> Result<Progress> {
        let world = self.world.as_mut().expect("it was loaded");
        let mut steps = 0;
        let mut halt = None;
        while steps < mid_times.len() && halt.is_none() {
            halt = step(world, &mut self.snapshot, mid_times[steps], dt);
            steps += 1;
        }
        Ok(Progress { steps, halt })
    }

    fn servo_states(&self) -> &[ServoState] {
        self.world
            .as_ref()
            .map_or(&[], |world| &world.walls.servo_states)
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
