//! Resting contacts. A pile would need endless ever smaller impacts to carry its weight. Instead
//! it falls freely through a step, and then its slow contacts find the impulses that stop it.
//!
//! Only a contact that is pressed closed may rest: by gravity against a wall, or by the load that it
//! carried in the last step. Any other contact bounces, however slowly it closes.

use glam::DVec3;

use super::body::Body;
use super::body_pair::BodyPair;
use super::contacts::{Contact, Contacts};
use crate::Wall;
use crate::dynamics::batches::{Batches, Span};
use crate::dynamics::solver::Physics;

/// An inelastic contact rests if it closes slower than the speed that it is pressed to in this many
/// steps. Fewer make a deep pile chatter as it lands.
const REST_STEPS: f64 = 8.0;

/// A contact that closed within this share of a step before its end may still have its impact at the
/// start of the next. Rounding decides which step gets an impact that falls between two.
const JUST_CLOSED: f64 = 1e-3;

/// Gauss–Seidel sweeps in a step. The loads carry over, so a standing pile goes on converging.
const SWEEPS: usize = 8;

/// Each sweep overshoots by this factor, which carries a load down a deep pile in fewer of them.
const OVER_RELAXATION: f64 = 1.4;

/// Sweeps end early once no speed changes by more than this share of `g dt`.
const SETTLED: f64 = 1e-9;

/// A loaded contact counts as closed across this share of a diameter. Projection opens such gaps,
/// and a pile that lost its loads to them would sink and be projected without end.
const SLACK: f64 = 1e-3;

/// The closing speed below which an impact is left to the resting contacts. `pressing` is the
/// acceleration at which the contact would close if nothing held it. No more than gravity's counts.
pub(super) fn rest_speed(physics: &Physics, restitution: f64, pressing: f64, dt: f64) -> f64 {
    match restitution < 1.0 {
        true => REST_STEPS * pressing.clamp(0.0, physics.gravity.length()) * dt,
        false => 0.0,
    }
}

/// The [`rest_speed`] of a contact that is pressed as hard as a body on a level floor, or harder.
pub(super) fn fastest_rest_speed(physics: &Physics, restitution: f64, dt: f64) -> f64 {
    rest_speed(physics, restitution, f64::INFINITY, dt)
}

/// A slow contact, while the sweeps solve for its impulse.
struct RestingConstraint<'a> {
    contact: &'a Contact,
    /// A copy of the contact's, so that the sweeps need not follow the reference.
    pair: BodyPair,
    normal: DVec3,
    reduced_mass: f64,
    /// The closing speed above which it takes an impulse.
    allowed: f64,
    impulse: f64,
}

/// The force that each resting contact carried in the last step, which the next step starts from.
/// Apart from the bodies, it is all that one step hands to the next.
#[derive(Default)]
pub(super) struct WarmStarts {
    /// For each id, where the linked list of that body's loads starts.
    heads: Vec<u32>,
    loads: Vec<WarmStart>,
    /// Whether every contact counts as pressed closed. A run from the first release's checkpoint
    /// keeps that rule, so that it ends as it would have without the break.
    pub presses_all: bool,
}

struct WarmStart {
    partner: u32,
    next: u32,
    force: f64,
}

impl WarmStarts {
    /// Whether any contact can rest in this world.
    pub fn are_needed(physics: &Physics) -> bool {
        let walls = physics.walls.iter().map(Wall::restitution);
        (walls.chain([physics.restitution]))
            .any(|each| fastest_rest_speed(physics, each, 1.0) > 0.0)
    }

    /// Stops the slow contacts closing, after a step of `dt`. Returns their virial.
    pub fn support(
        &mut self,
        bodies: &mut [Body],
        contacts: &Contacts,
        physics: &Physics,
        dt: f64,
    ) -> f64 {
        let ranking = &contacts.ranking;
        let positions = ranking.read(bodies, |leg| leg.position);
        let before = ranking.read(bodies, |leg| leg.velocity);
        let mut constraints = (contacts.batches)
            .filter_map(|contact| self.constraint_for(contact, [&positions, &before], physics, dt));
        let mut after = before.clone();
        constraints.sweep(&mut after, |constraint, velocities| {
            velocities.push(&constraint.pair, constraint.normal * constraint.impulse);
            0.0
        });
        let settled = SETTLED * physics.gravity.length() * dt;
        for _ in 0..SWEEPS {
            if constraints.sweep(&mut after, RestingConstraint::relax) <= settled {
                break;
            }
        }
        let share = share_without_gain(&constraints, &before, &after);
        ranking.write(bodies, &after, |leg, velocity| {
            // The force acted all through the step, so it also takes back part of the fall.
            let change = (velocity - leg.velocity) * share;
            leg.velocity += change;
            leg.position += change * (0.5 * dt);
        });
        let loaded = constraints
            .iter()
            .filter(|constraint| constraint.impulse > 0.0);
        let forces = loaded.map(|constraint| (constraint.contact.ids, constraint.impulse / dt));
        self.replace(bodies.len(), forces);
        share * constraints.sum(|constraint| constraint.contact.virial(constraint.impulse))
    }

    /// The constraint of a contact that is slow enough to rest, warm-started from its last load.
    fn constraint_for<'a>(
        &self,
        contact: &'a Contact,
        [positions, velocities]: [&[DVec3]; 2],
        physics: &Physics,
        dt: f64,
    ) -> Option<RestingConstraint<'a>> {
        let pair = contact.pair;
        let (gap, normal) = contact.measure(pair.difference(positions), physics);
        let restitution = contact.restitution(physics);
        let closing = -normal.dot(pair.difference(velocities));
        // A contact that was too slow for an impact may have gained speed since.
        if closing.abs() >= 2.0 * fastest_rest_speed(physics, restitution, dt) {
            return None;
        }
        let force = self.force(contact.ids);
        let load = force.unwrap_or(0.0);
        let reduced_mass = pair.reduced_mass();
        let slack = force.map_or(0.0, |_| SLACK * contact.scale);
        // The impulse also moves the bodies back by half a step at the closing speed, which adds to
        // the gap that they may use.
        let mut allowed = ((gap - slack) / dt + 0.5 * closing).max(0.0);

        let pull = contact.wall().map_or(0.0, |_| -normal.dot(physics.gravity));
        let resting = rest_speed(physics, restitution, pull.max(load / reduced_mass), dt);
        if !self.presses_all && closing > 2.0 * resting && gap > -JUST_CLOSED * closing * dt {
            // An impact is on its way, and must not be slowed. The contact takes a load only if the
            // other contacts would make it close faster still, which is to say that they press it.
            allowed = allowed.max(closing);
        }
        Some(RestingConstraint {
            contact,
            pair,
            normal,
            reduced_mass,
            allowed,
            impulse: load * dt,
        })
    }

    /// The load of the contact between these ids, of which the lower comes first.
    pub fn force(&self, [body, partner]: [u32; 2]) -> Option<f64> {
        let mut load = self.loads.get(*self.heads.get(body as usize)? as usize)?;
        while load.partner != partner {
            load = self.loads.get(load.next as usize)?;
        }
        Some(load.force)
    }

    /// The ids and the force of each load, in an order that [`replace`](Self::replace) keeps.
    pub fn listed(&self) -> Vec<([u32; 2], f64)> {
        let mut listed = Vec::new();
        for (&head, body) in self.heads.iter().zip(0..) {
            let first = self.loads.get(head as usize);
            let chain = std::iter::successors(first, |load| self.loads.get(load.next as usize));
            listed.extend(chain.map(|load| ([body, load.partner], load.force)));
        }
        listed.reverse();
        listed
    }

    pub fn replace(&mut self, bodies: usize, forces: impl Iterator<Item = ([u32; 2], f64)>) {
        self.loads.clear();
        self.heads.clear();
        self.heads.resize(bodies, u32::MAX);
        for ([body, partner], force) in forces {
            let next = std::mem::replace(&mut self.heads[body as usize], self.loads.len() as u32);
            self.loads.push(WarmStart {
                partner,
                next,
                force,
            });
        }
    }
}

impl RestingConstraint<'_> {
    /// One Gauss–Seidel update: solves for this impulse with all the others held fixed. Returns the
    /// change in the closing speed.
    #[inline]
    fn relax(&mut self, velocities: &mut Span<DVec3>) -> f64 {
        let excess = -self.normal.dot(velocities.difference(&self.pair)) - self.allowed;
        let change = (OVER_RELAXATION * excess * self.reduced_mass).max(-self.impulse);
        if change != 0.0 {
            self.impulse += change;
            velocities.push(&self.pair, self.normal * change);
        }
        change.abs() * (self.pair.inverse_mass[0] + self.pair.inverse_mass[1])
    }
}

/// The largest share of the impulses that can be applied without adding kinetic energy. It is 1
/// once the sweeps have converged.
fn share_without_gain(
    constraints: &Batches<RestingConstraint>,
    before: &[DVec3],
    after: &[DVec3],
) -> f64 {
    let work = |velocities: &[DVec3]| {
        constraints.sum(|constraint| {
            constraint.impulse
                * constraint
                    .normal
                    .dot(constraint.pair.difference(velocities))
        })
    };
    // A share s of the impulses adds the energy s * first + s² * (last - first) / 2.
    let first = work(before);
    let last = work(after);
    match first + last > 0.0 {
        true => (2.0 * first / (first - last).min(-f64::MIN_POSITIVE)).clamp(0.0, 1.0),
        false => 1.0,
    }
}
