//! The cheap responses, which look only at what overlaps at the end of a step.

use glam::DVec3;

use super::body::Body;
use super::contacts::{Contact, Contacts};
use super::event::partner;
use crate::contact::rebound_impulse;
use crate::dynamics::ledger::Ledger;
use crate::dynamics::solver::Physics;
use crate::dynamics::{Impact, Penetration, Response};

/// An overlap at the end of the free flight, and the impulse that was applied to it.
struct Hit<'a> {
    contact: &'a Contact,
    depth: f64,
    normal: DVec3,
    impulse: f64,
}

/// Records the overlaps at `time`, and applies the simulation's [`Response`] to them.
pub(super) fn respond(
    bodies: &mut [Body],
    Contacts { ranking, batches }: &Contacts,
    physics: &Physics,
    time: f64,
    ledger: &mut Ledger,
) {
    let mut positions = ranking.read(bodies, |leg| leg.position);
    let mut hits = batches.filter_map(|contact| {
        let (gap, normal) = contact.measure(contact.pair.difference(&positions), physics);
        (gap <= 0.0).then_some(Hit {
            contact,
            depth: gap.abs(),
            normal,
            impulse: 0.0,
        })
    });
    if physics.response != Response::Report {
        let mut velocities = ranking.read(bodies, |leg| leg.velocity);
        // The impulses are applied one after another. Applied all at once, they could add energy.
        hits.sweep(&mut velocities, |hit, velocities| {
            let Contact { pair, .. } = hit.contact;
            let closing = (-hit.normal.dot(velocities.difference(pair))).max(0.0);
            let inverse_mass = pair.reduced_mass().recip();
            hit.impulse = rebound_impulse(closing, hit.contact.restitution(physics), inverse_mass);
            velocities.push(pair, hit.normal * hit.impulse);
            hit.impulse
        });
        let deepest = hits.sweep(&mut positions, |Hit { contact, .. }, positions| {
            let (gap, normal) = contact.measure(positions.difference(&contact.pair), physics);
            let beyond = match physics.response {
                Response::Reflect => contact.restitution(physics),
                _ => 0.0,
            };
            let distance = (1.0 + beyond) * (-gap).max(0.0);
            positions.push(
                &contact.pair,
                normal * (distance * contact.pair.reduced_mass()),
            );
            distance
        });
        ranking.write(bodies, &velocities, |leg, velocity| leg.velocity = velocity);
        ranking.write(bodies, &positions, |leg, position| leg.position = position);
        ledger.totals.projections += u64::from(deepest > 0.0);
    }
    hits.iter().for_each(|hit| hit.record(time, ledger));
}

impl Hit<'_> {
    fn record(&self, time: f64, ledger: &mut Ledger) {
        let body = self.contact.ids[0];
        let partner = partner(self.contact.ids[1]);
        ledger.penetrations.push(Penetration {
            body,
            partner,
            depth: self.depth,
            normal: self.normal.into(),
        });
        if self.impulse > 0.0 {
            let impact = Impact {
                time,
                body,
                partner,
                impulse: (self.normal * self.impulse).into(),
            };
            ledger.record(impact, self.contact.virial(self.impulse));
        }
    }
}
