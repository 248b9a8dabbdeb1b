//! Moves the servos on the host, for ranks whose grains are on GPUs.

use crate::contact::ServoSums;
use crate::dynamics::soft::contact_list::ContactList;
use crate::dynamics::soft::stepper::{Snapshot, World};
use crate::{Ranks, Result};

/// Advances each servo by the step that is about to be taken. `own` has just this rank's grains.
pub fn advance(
    world: &mut World,
    mut own: Snapshot,
    mid_time: f64,
    dt: f64,
    ranks: &Ranks,
) -> Result<()> {
    for grain in &mut own.grains {
        grain.position += 0.5 * dt * grain.velocity;
    }
    let mut advanced = world.walls.servo_states.clone();
    for (wall, servo) in world.walls.servos() {
        let mut list = ContactList::empty(world, mid_time);
        list.add_wall(world, wall, &own.grains, own.grains.len(), &own.contacts);
        let mut sums = ServoSums::default();
        for (&key, mut history) in list.pairs.iter().zip(list.wall_histories.iter().copied()) {
            if let Some((contact, _)) = list.measure(world, &own.grains, key) {
                let law = world.law(own.grains[key.grain as usize].row.into(), world.rows + wall);
                let load = history.advance(law, &contact, dt);
                sums += servo.sums(load.force, load.impedance);
            }
        }
        let mut all = ServoSums::default();
        ranks.gather(sums)?.into_iter().for_each(|each| all += each);
        servo.advance(&mut advanced[wall], all, dt);
    }
    world.walls.servo_states = advanced;
    Ok(())
}
