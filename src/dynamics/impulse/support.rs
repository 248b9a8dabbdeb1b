//! Resting contacts. A pile would need endless ever smaller impacts to carry its weight. Instead
//! it falls freely through a step, and then its slow contacts find the impulses that stop it.

use glam::DVec3;

use super::body::Body;
use super::contacts::{Contact, Contacts};
use super::link::Link;
use super::rules::rest_speed;
use crate::Wall;
use crate::dynamics::batches::{Batches, Span};
use crate::dynamics::solver::Physics;

/// Gauss–Seidel sweeps in a step. The loads carry over, so a standing pile goes on converging.
const SWEEPS: usize = 8;

/// Each sweep overshoots by this factor, which carries a load down a deep pile in fewer of them.
const OVER_RELAXATION: f64 = 1.4;

/// Sweeps end early once no speed changes by more than this share of `g dt`.
const SETTLED: f64 = 1e-9;

/// A loaded contact counts as closed across this share of a diameter. Projection opens such gaps,
/// and a pile that lost its loads to them would sink and be projected without end.
const SLACK: f64 = 1e-3;

/// A slow contact while its impulse is sought.
struct Prop<'a> {
    contact: &'a Contact,
    /// A copy, which keeps the sweeps within the props.
    link: Link,
    normal: DVec3,
    reduced_mass: f64,
    /// The closing speed that would just use up the gap in a step.
    allowed: f64,
    impulse: f64,
}

/// The force that each resting contact carried in the last step. Apart from the bodies, it is all
/// that one step hands to the next.
#[derive(Default)]
pub(super) struct Loads {
    /// By id, where the chain of a body's loads starts.
    heads: Vec<u32>,
    loads: Vec<Load>,
}

struct Load {
    partner: u32,
    next: u32,
    force: f64,
}

impl Loads {
    /// Whether any contact can rest in this world.
    pub fn are_needed(physics: &Physics) -> bool {
        let walls = physics.walls.iter().map(Wall::restitution);
        (walls.chain([physics.restitution])).any(|each| rest_speed(physics, each, 1.0) > 0.0)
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
        let mut props = (contacts.batches)
            .filter_map(|contact| self.prop(contact, [&positions, &before], physics, dt));
        let mut after = before.clone();
        props.sweep(&mut after, |prop, velocities| {
            velocities.push(&prop.link, prop.normal * prop.impulse);
            0.0
        });
        let settled = SETTLED * physics.gravity.length() * dt;
        for _ in 0..SWEEPS {
            if props.sweep(&mut after, Prop::relax) <= settled {
                break;
            }
        }
        let share = share_without_gain(&props, &before, &after);
        ranking.write(bodies, &after, |leg, velocity| {
            // The force acted all through the step, so it also takes back part of the fall.
            let change = (velocity - leg.velocity) * share;
            leg.velocity += change;
            leg.position += change * (0.5 * dt);
        });
        let loaded = props.iter().filter(|prop| prop.impulse > 0.0);
        let forces = loaded.map(|prop| (prop.contact.ids, prop.impulse / dt));
        self.replace(bodies.len(), forces);
        share * props.sum(|prop| prop.contact.virial(prop.impulse))
    }

    /// A contact, if it is slow, starting from its last load.
    fn prop<'a>(
        &self,
        contact: &'a Contact,
        [positions, velocities]: [&[DVec3]; 2],
        physics: &Physics,
        dt: f64,
    ) -> Option<Prop<'a>> {
        let link = contact.link;
        let (gap, normal) = contact.measure(link.difference(positions), physics);
        // A contact that was too slow for an impact may have gained speed since.
        let fastest = 2.0 * rest_speed(physics, contact.restitution(physics), dt);
        let closing = -normal.dot(link.difference(velocities));
        let force = self.force(contact.ids);
        let gap = gap - force.map_or(0.0, |_| SLACK * contact.scale);
        (closing.abs() < fastest).then(|| Prop {
            contact,
            link,
            normal,
            reduced_mass: link.reduced_mass(),
            // Stopping the contact would reopen its gap by half a step's closing.
            allowed: (gap / dt + 0.5 * closing).max(0.0),
            impulse: force.unwrap_or(0.0) * dt,
        })
    }

    fn force(&self, [body, partner]: [u32; 2]) -> Option<f64> {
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
            self.loads.push(Load {
                partner,
                next,
                force,
            });
        }
    }
}

impl Prop<'_> {
    /// Finds the impulse as if the others were right. Returns the change of speed.
    #[inline]
    fn relax(&mut self, velocities: &mut Span<DVec3>) -> f64 {
        let excess = -self.normal.dot(velocities.difference(&self.link)) - self.allowed;
        let change = (OVER_RELAXATION * excess * self.reduced_mass).max(-self.impulse);
        if change != 0.0 {
            self.impulse += change;
            velocities.push(&self.link, self.normal * change);
        }
        change.abs() * (self.link.mobility[0] + self.link.mobility[1])
    }
}

/// The largest share of the impulses that adds no kinetic energy. It is 1 once they converge.
fn share_without_gain(props: &Batches<Prop>, before: &[DVec3], after: &[DVec3]) -> f64 {
    let work = |velocities: &[DVec3]| {
        props.sum(|prop| prop.impulse * prop.normal.dot(prop.link.difference(velocities)))
    };
    // A share s gains s * first + s² * (last - first) / 2.
    let (first, last) = (work(before), work(after));
    match first + last > 0.0 {
        true => (2.0 * first / (first - last).min(-f64::MIN_POSITIVE)).clamp(0.0, 1.0),
        false => 1.0,
    }
}
