//! Verlet lists: the grains and walls that each grain may touch before the skin is used up.

use glam::DVec3;

use super::patch::{Key, key};
use super::skin::Skin;
use super::store::Store;
use super::walls;
use crate::contact::Placed;
use crate::dynamics::soft::law::TermSet;
use crate::dynamics::soft::stepper::World;
use crate::pairs::Sink;
use crate::search::cpu::CpuGrid;
use crate::search::{Search, Settings};
use crate::stopwatch::Stopwatch;
use crate::{Pair, Result, parallel};

/// The state of the lists since they were last rebuilt.
#[derive(Default)]
pub struct Lists {
    pub skin: Skin,
    /// A bound on how far any grain has moved since the rebuild.
    pub travel: f64,
    /// Where the walls stood at the rebuild. It is `None` while there are no valid lists.
    walls: Option<Vec<Placed>>,
    /// A sphere around the grains, if any wall moves.
    extent: Option<(DVec3, f64)>,
    /// The share of pairs that span two patches: just after the patches were cut, and at the last
    /// rebuild.
    spanning: [f64; 2],
}

impl Lists {
    /// Forces a rebuild. Call it when the grains have new slots.
    pub fn invalidate(&mut self) {
        self.walls = None;
        self.spanning = [0.0; 2];
    }

    /// Whether the lists must be rebuilt, now that the walls are at `walls`. If so, this also
    /// adapts the skin for the next lists.
    pub fn need_rebuild(&mut self, walls: &[Placed], world: &World) -> bool {
        let Some(before) = &self.walls else {
            return true;
        };
        let approach = |(before, now)| Some(walls::approach(before, now, self.extent?, world));
        let approaches = before.iter().zip(walls).map_while(approach);
        let travel = approaches.fold(self.travel, f64::max);
        let is_used_up = self.skin.is_used_up(travel);
        if is_used_up {
            self.skin.adapt(travel);
        }
        is_used_up
    }

    /// Whether the patches have mixed so far that regrouping them pays.
    pub fn are_scattered(&self) -> bool {
        self.spanning[1] > 1.25 * self.spanning[0] + 0.04
    }

    pub fn rebuild(
        &mut self,
        store: &mut Store,
        world: &World,
        walls: &[Placed],
        terms: TermSet,
    ) -> Result<()> {
        let is_new = self.walls.take().is_none();
        let margin = self.skin.width() + world.reach;
        let settings = Settings {
            domain: world.domain,
            margin,
            max_pairs: usize::MAX,
            cell_size: None,
        };
        let search = Search {
            bodies: store.places.as_slice().into(),
            against: None,
            settings: &settings,
        };
        let mut pairs = Vec::new();
        // Keeping a grid between rebuilds would cost an eighth more memory.
        CpuGrid::default().find(
            &search,
            &Sink::new(&mut pairs, usize::MAX),
            &mut Stopwatch::start(),
        )?;
        let (keys, spanning) = keys_by_patch(&pairs, store);
        drop(pairs);
        self.spanning = [if is_new { spanning } else { self.spanning[0] }, spanning];

        let each = store.patches.iter_mut().zip(keys);
        parallel::for_each(each, |(patch, keys)| {
            patch.relist(keys, &store.ids, &store.slots, terms);
            let places = &store.places[patch.slots.clone()];
            walls::relist(
                &mut patch.wall_contacts,
                places,
                patch.slots.start,
                world,
                walls,
                margin,
            );
        });
        let has_motion = world.walls.iter().any(|wall| !wall.motion.is_still());
        let extent = has_motion.then(|| walls::enclosing(&store.places));
        self.extent = extent.map(|(centre, radius)| (centre, radius + margin));
        self.walls = Some(walls.to_vec());
        self.skin.age = 0;
        self.travel = 0.0;
        Ok(())
    }
}

/// Hands each pair to the patches of its two grains. Also returns the share of pairs that span two
/// patches.
fn keys_by_patch(pairs: &[Pair], store: &Store) -> (Vec<Vec<Key>>, f64) {
    let patches = store.patches.len();
    let room = pairs.len() * 4 / (3 * patches.max(1));
    let mut keys: Vec<Vec<Key>> = (0..patches).map(|_| Vec::with_capacity(room)).collect();
    let is_frozen = |slot: u32| store.motions[slot as usize][3] == 0.0;
    let mut spanning = 0_usize;
    for &Pair { i, j } in pairs
        .iter()
        .filter(|pair| !(is_frozen(pair.i) && is_frozen(pair.j)))
    {
        let a = store.ids[i as usize];
        let b = store.ids[j as usize];
        let key = key(a.min(b), a.max(b));
        let [first, second] = [i, j].map(|slot| store.patch_of(slot));
        for patch in first.into_iter().chain(second.filter(|_| second != first)) {
            keys[patch].push(key);
        }
        spanning += usize::from(
            first
                .zip(second)
                .is_some_and(|(first, second)| first != second),
        );
    }
    // Dividing by at least the number of grains keeps a few stray pairs from causing a regroup.
    (
        keys,
        spanning as f64 / pairs.len().max(store.grains.len()).max(1) as f64,
    )
}
