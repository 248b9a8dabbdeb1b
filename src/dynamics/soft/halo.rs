//! The ghosts: copies of other ranks' grains, which push on this rank's. Their owners send them after each step.

use crate::{Ranks, Result};

/// What a stepper sends of one grain.
pub type Ghost = [u64; GHOST_WORDS];
const GHOST_WORDS: usize = 8;

#[derive(Default)]
pub struct Halo {
    pub ranks: Ranks,
    /// By id. Both are empty for a process that is alone.
    pub is_ghost: Vec<bool>,
    pub global_indices: Vec<u32>,
    /// For each neighbouring rank, the ids of the grains that are ghosts there, and of its ghosts here.
    pub sends: Vec<(usize, Vec<u32>)>,
    pub receives: Vec<(usize, Vec<u32>)>,
    /// How much further any grain may move before a rank could lack a ghost.
    pub travel_left: f64,
}

impl Halo {
    pub fn is_used_up(&self) -> bool {
        self.travel_left < 0.0
    }

    /// `pack` is given the id of each grain that another rank needs.
    pub fn send(&self, pack: impl Fn(usize) -> Ghost) {
        for (rank, ids) in &self.sends {
            let mut words = Vec::with_capacity(GHOST_WORDS * ids.len() + 1);
            ids.iter().for_each(|&id| words.extend(pack(id as usize)));
            self.ranks.send_words(*rank, words);
        }
    }

    /// `unpack` is given the id of each ghost, and what its owner packed.
    pub fn receive(&self, mut unpack: impl FnMut(usize, Ghost)) -> Result<()> {
        self.receives.iter().try_for_each(|(rank, ids)| {
            self.ranks.receive_words(*rank, |words| {
                let ghosts = words.as_chunks().0;
                (ids.iter().zip(ghosts)).for_each(|(&id, &ghost)| unpack(id as usize, ghost));
                (ghosts.len() == ids.len()).then_some(())
            })
        })
    }
}
