//! The contacts in a snapshot, found afresh on the host in f64.

use glam::{DVec3, Vec3};

use crate::contact::soft::{Grain, Touch, World};
use crate::dynamics::Partner;
use crate::geometry::Lattice;
use crate::{Backend, Error, PairFinder, Result, Sphere};

/// The deepest overlap at a start, over the smaller diameter. Deeper ones explode.
const DEEP: f64 = 0.1;

pub(super) struct Contact {
    pub grain: u32,
    pub partner: Partner,
    pub touch: Touch,
    /// To the middle of the overlap from the partner's centre, or a wall's anchor.
    pub partner_arm: DVec3,
}

/// Visits the contacts between grains in order, and then those with walls.
pub(super) fn for_each_contact(
    world: &World,
    grains: &[Grain],
    age: f64,
    mut visit: impl FnMut(Contact),
) -> Result<()> {
    let lattice = Lattice::new(world.domain);
    let sphere = |grain: &Grain| Sphere::new(grain.position.into(), grain.radius);
    let spheres: Vec<Sphere<f64>> = grains.iter().map(sphere).collect();
    let mut finder = PairFinder::new(Backend::Cpu)?;
    let mut pairs = finder.set_domain(world.domain).find(&spheres)?.to_vec();
    pairs.sort_unstable();
    for pair in pairs {
        let (a, b) = (&grains[pair.i as usize], &grains[pair.j as usize]);
        let residue = (Vec3::from(a.residue) - Vec3::from(b.residue)).as_dvec3() * world.range;
        let offset = a.position - b.position;
        let offset = offset - lattice.nearest(offset) + residue;
        if !(a.is_frozen && b.is_frozen)
            && let Some(touch) = Touch::between(a, b, offset)
        {
            visit(Contact {
                grain: pair.i,
                partner: Partner::Body(pair.j),
                touch,
                partner_arm: -touch.arm(b.radius),
            });
        }
    }
    for (wall, index) in world.walls.placed(age).zip(0..) {
        for (grain, number) in grains.iter().zip(0..).filter(|each| !each.0.is_frozen) {
            if let Some((touch, partner_arm)) = Touch::against(grain, &wall, &lattice) {
                visit(Contact {
                    grain: number,
                    partner: Partner::Wall(index),
                    touch,
                    partner_arm,
                });
            }
        }
    }
    Ok(())
}

/// Names the first deep overlap that has a side which `is_new`.
pub(super) fn check_overlaps(
    world: &World,
    grains: &[Grain],
    age: f64,
    is_new: impl Fn(Partner) -> bool,
) -> Result<()> {
    let mut first = None;
    for_each_contact(world, grains, age, |contact| {
        let radius = |index: u32| grains[index as usize].radius;
        let smaller = match contact.partner {
            Partner::Body(other) => radius(other).min(radius(contact.grain)),
            Partner::Wall(_) => radius(contact.grain),
        };
        let share = contact.touch.overlap / (2.0 * smaller);
        if share > DEEP && (is_new(Partner::Body(contact.grain)) || is_new(contact.partner)) {
            first.get_or_insert((contact.grain, contact.partner, share));
        }
    })?;
    let Some((grain, partner, share)) = first else {
        return Ok(());
    };
    let other = match partner {
        Partner::Body(other) => format!("body {other}"),
        Partner::Wall(_) => "a wall".to_owned(),
    };
    let reason = format!(
        "it overlaps {other} by {share:.3} of a diameter, and soft grains that start more than \
         {DEEP} deep fly apart; relax them with the impulse solver (--solver impulse --steps 0 \
         --output relaxed.csv) and start from its result, or shrink the radii (--scale-radii)"
    );
    Err(Error::body(grain as usize, reason))
}
