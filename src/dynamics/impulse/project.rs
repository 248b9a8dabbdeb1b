//! Moving overlapping bodies apart. Velocities stay as they are, and so does the centre of mass
//! unless a wall pushes.

use super::body::Body;
use super::contacts::Contacts;
use crate::dynamics::solver::Physics;

/// The most sweeps over one set of contacts. After that the bodies may have moved enough to need a
/// fresh set.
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
    Contacts { ranking, batches }: &mut Contacts,
    physics: &Physics,
    tolerance: f64,
) -> Option<Overlap> {
    let mut positions = ranking.read(bodies, |leg| leg.position);
    let overlaps = batches.filter_map(|contact| {
        let depth = -contact
            .measure(contact.pair.difference(&positions), physics)
            .0;
        // A point has no diameter. It is put back on its wall, and counts as barely overlapping.
        let share = if contact.scale > 0.0 {
            depth / contact.scale
        } else {
            tolerance
        };
        let ids = contact.ids;
        (depth > tolerance * contact.scale).then_some(Overlap { share, ids })
    });
    let worst = *overlaps.iter().max_by(|a, b| a.share.total_cmp(&b.share))?;
    for _ in 0..SWEEPS {
        let furthest = batches.sweep(&mut positions, |contact, positions| {
            let (gap, normal) = contact.measure(positions.difference(&contact.pair), physics);
            if gap >= -0.5 * tolerance * contact.scale {
                return 0.0;
            }
            // A little overlap is left, which keeps a resting contact closed.
            let depth = -gap - 0.25 * tolerance * contact.scale;
            positions.push(
                &contact.pair,
                normal * (depth * contact.pair.reduced_mass()),
            );
            -gap
        });
        if furthest == 0.0 {
            break;
        }
    }
    ranking.write(bodies, &positions, |leg, position| leg.position = position);
    Some(worst)
}
