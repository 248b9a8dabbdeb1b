//! What the CPU stepper shares with other ranks in each step.

use bytemuck::cast;

use super::motion::Outcome;
use super::store::Store;
use crate::Result;
use crate::contact::{MAX_SERVOS, ServoSums};
use crate::dynamics::soft::halo::Halo;
use crate::dynamics::soft::stepper::Halt;

impl Halo {
    /// Brings the ghosts' places and motions up to date, and merges every rank's outcome.
    pub(super) fn share(
        &self,
        store: &mut Store,
        outcome: Outcome,
        servos: usize,
    ) -> Result<Outcome> {
        if self.ranks.is_alone() {
            return Ok(outcome);
        }
        self.send(|id| {
            let slot = store.slots[id] as usize;
            cast::<[[u64; 4]; 2], _>([cast(store.places[slot]), cast(store.motions[slot])])
        });
        self.receive(|id, ghost| {
            let slot = store.slots[id] as usize;
            let [place, motion]: [[u64; 4]; 2] = cast(ghost);
            store.places[slot] = cast(place);
            store.motions[slot] = cast(motion);
        })?;
        let halt = outcome.halt.map(|halt| Halt {
            grain: self.global_indices[halt.grain as usize],
            ..halt
        });
        let own = (
            halt,
            outcome.speed_squared,
            outcome.servo_sums[..servos].to_vec(),
        );
        let outcomes = self
            .ranks
            .gather(own)?
            .into_iter()
            .map(|(halt, speed_squared, sums)| {
                let mut servo_sums = [ServoSums::default(); MAX_SERVOS];
                servo_sums[..servos].copy_from_slice(&sums);
                Outcome {
                    halt,
                    speed_squared,
                    servo_sums,
                }
            });
        Ok(outcomes.fold(Outcome::default(), Outcome::merge))
    }
}
