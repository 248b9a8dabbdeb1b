//! Resting contacts. A pile would need endless ever smaller impacts to carry its weight. Instead
//! it falls freely through a step, and then its slow contacts find the impulses that stop it.

use glam::DVec3;

use super::body::Body;
use super::contacts::Contact;
use super::rules::rest_speed;
use crate::Wall;
use crate::dynamics::solver::Physics;

/// Gauss–Seidel sweeps in a step. The loads carry over, so a standing pile goes on converging.
const SWEEPS: usize = 24;

/// Sweeps end early once no speed changes by more than this share of `g dt`.
const SETTLED: f64 = 1e-9;

/// A slow contact while its impulse is sought.
struct Prop<'a> {
    contact: &'a Contact,
    normal: DVec3,
    reduced_mass: f64,
    /// The closing speed that would just use up the gap in a step.
    allowed: f64,
    impulse: f64,
}

/// The force that each resting contact carried in the last step, in order of ids. Apart from the
/// bodies, it is all that one step hands to the next.
#[derive(Default)]
pub(super) struct Loads(Vec<([u32; 2], f64)>);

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
        contacts: &[Contact],
        physics: &Physics,
        dt: f64,
    ) -> f64 {
        let mut velocities: Vec<DVec3> = bodies.iter().map(|body| body.leg.velocity).collect();
        let mut props = self.props(bodies, &velocities, contacts, physics, dt);
        for prop in &props {
            prop.contact
                .push(&mut velocities, prop.normal * prop.impulse);
        }
        let settled = SETTLED * physics.gravity.length() * dt;
        for _ in 0..SWEEPS {
            if sweep(&mut props, &mut velocities) <= settled {
                break;
            }
        }
        let share = share_without_gain(bodies, &velocities, &props);
        for (body, velocity) in bodies.iter_mut().zip(velocities) {
            // The force acted all through the step, so it also takes back part of the fall.
            let change = (velocity - body.leg.velocity) * share;
            body.leg.velocity += change;
            body.leg.position += change * (0.5 * dt);
        }
        props.retain(|prop| prop.impulse > 0.0);
        let load = |prop: &Prop| (prop.contact.ids, share * prop.impulse / dt);
        self.0 = props.iter().map(load).collect();
        let between_bodies = props.iter().filter(|prop| prop.contact.wall().is_none());
        between_bodies
            .map(|prop| share * prop.impulse * prop.contact.distance)
            .sum()
    }

    /// The slow contacts, each starting from its last load.
    fn props<'a>(
        &self,
        bodies: &[Body],
        velocities: &[DVec3],
        contacts: &'a [Contact],
        physics: &Physics,
        dt: f64,
    ) -> Vec<Prop<'a>> {
        let positions: Vec<DVec3> = bodies.iter().map(|body| body.leg.position).collect();
        let mut loads = self.0.iter().peekable();
        let prop = |contact: &'a Contact| {
            while loads.next_if(|load| load.0 < contact.ids).is_some() {}
            let load = loads.next_if(|load| load.0 == contact.ids);
            let (gap, normal) = contact.measure(&positions, physics);
            let wall = contact.wall().map(|wall| &physics.walls[wall]);
            let restitution = wall.map_or(physics.restitution, Wall::restitution);
            // A contact that was too slow for an impact may have gained speed since.
            let fastest = 2.0 * rest_speed(physics, restitution, dt);
            let closing = -normal.dot(contact.difference(velocities));
            (closing.abs() < fastest).then(|| Prop {
                contact,
                normal,
                reduced_mass: 1.0 / (contact.mobility[0] + contact.mobility[1]),
                // Stopping the contact would reopen its gap by half a step's closing.
                allowed: (gap / dt + 0.5 * closing).max(0.0),
                impulse: load.map_or(0.0, |load| load.1 * dt),
            })
        };
        contacts.iter().filter_map(prop).collect()
    }
}

/// Returns the largest change of speed.
fn sweep(props: &mut [Prop], velocities: &mut [DVec3]) -> f64 {
    let mut largest = 0.0_f64;
    for prop in props {
        let excess = -prop.normal.dot(prop.contact.difference(velocities)) - prop.allowed;
        let change = (excess * prop.reduced_mass).max(-prop.impulse);
        prop.impulse += change;
        prop.contact.push(velocities, prop.normal * change);
        largest = largest.max(change.abs() / prop.reduced_mass);
    }
    largest
}

/// The largest share of the impulses that adds no kinetic energy. It is 1 once they converge.
fn share_without_gain(bodies: &[Body], after: &[DVec3], props: &[Prop]) -> f64 {
    let before: Vec<DVec3> = bodies.iter().map(|body| body.leg.velocity).collect();
    let work = |velocities: &[DVec3]| -> f64 {
        let parting = |prop: &Prop| prop.normal.dot(prop.contact.difference(velocities));
        props.iter().map(|prop| prop.impulse * parting(prop)).sum()
    };
    // A share s gains s * first + s² * (last - first) / 2.
    let (first, last) = (work(&before), work(after));
    match first + last > 0.0 {
        true => (2.0 * first / (first - last).min(-f64::MIN_POSITIVE)).clamp(0.0, 1.0),
        false => 1.0,
    }
}
