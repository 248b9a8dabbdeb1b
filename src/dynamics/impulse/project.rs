//! Moving overlapping bodies apart. Velocities stay as they are, and so does the centre of mass
//! unless a wall pushes.

use glam::DVec3;

use super::body::Body;
use super::contacts::Contact;
use crate::dynamics::solver::Physics;

/// Sweeps over one set of contacts, before the moves call for a fresh one.
const SWEEPS: usize = 16;

/// The deepest overlap, as a share of the smaller diameter, and the ids of its contact.
#[derive(Clone, Copy, Debug)]
pub(super) struct Overlap {
    pub share: f64,
    pub ids: [u32; 2],
}

/// Pushes apart the contacts that overlap by more than `tolerance` of their smaller diameter.
/// Returns the worst of them as it was before, if there was one.
pub(super) fn project(
    bodies: &mut [Body],
    contacts: &[Contact],
    physics: &Physics,
    tolerance: f64,
) -> Option<Overlap> {
    let mut positions: Vec<DVec3> = bodies.iter().map(|body| body.leg.position).collect();
    let overlaps = contacts.iter().filter_map(|contact| {
        let depth = -contact.measure(&positions, physics).0;
        // A point has no diameter. It is put back on its wall, and counts as barely overlapping.
        let share = if contact.scale > 0.0 {
            depth / contact.scale
        } else {
            tolerance
        };
        let ids = contact.ids;
        (depth > tolerance * contact.scale).then_some(Overlap { share, ids })
    });
    let worst = overlaps.max_by(|a, b| a.share.total_cmp(&b.share))?;
    for _ in 0..SWEEPS {
        if !sweep(&mut positions, contacts, physics, tolerance) {
            break;
        }
    }
    for (body, position) in bodies.iter_mut().zip(positions) {
        body.leg.position = position;
    }
    Some(worst)
}

/// Returns whether anything moved.
fn sweep(positions: &mut [DVec3], contacts: &[Contact], physics: &Physics, tolerance: f64) -> bool {
    let mut moved = false;
    for contact in contacts {
        let (gap, normal) = contact.measure(positions, physics);
        if gap < -0.5 * tolerance * contact.scale {
            let mobility = contact.mobility[0] + contact.mobility[1];
            contact.push(positions, normal * (-gap / mobility));
            moved = true;
        }
    }
    moved
}
