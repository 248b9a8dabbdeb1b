//! Finds what each grain may touch before the skin is spent.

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

/// What is known of the last rebuild.
#[derive(Default)]
pub struct Lists {
    pub skin: Skin,
    /// No grain has come farther since.
    pub travel: f64,
    /// Where the walls stood. It is `None` while there are no lists.
    walls: Option<Vec<Placed>>,
    /// A sphere around the grains, if any wall moves.
    extent: Option<(DVec3, f64)>,
    /// The share of pairs that span two patches, when those were new and at the last rebuild.
    spanning: [f64; 2],
}

impl Lists {
    /// Call it when the grains have new slots.
    pub fn invalidate(&mut self) {
        (self.walls, self.spanning) = (None, [0.0; 2]);
    }

    /// Whether the lists must be rebuilt, once the walls stand here.
    /// If so, it picks the next skin.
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
        (self.walls, self.skin.age, self.travel) = (Some(walls.to_vec()), 0, 0.0);
        Ok(())
    }
}

/// Also gives the share of pairs that span two patches.
fn keys_by_patch(pairs: &[Pair], store: &Store) -> (Vec<Vec<Key>>, f64) {
    let (patches, size) = (store.patches.len(), store.patch_size as u32);
    let room = pairs.len() * 4 / (3 * patches.max(1));
    let mut keys: Vec<Vec<Key>> = (0..patches).map(|_| Vec::with_capacity(room)).collect();
    let is_frozen = |slot: u32| store.motions[slot as usize][3] == 0.0;
    let mut spanning = 0_usize;
    for &Pair { i, j } in pairs
        .iter()
        .filter(|pair| !(is_frozen(pair.i) && is_frozen(pair.j)))
    {
        let (a, b) = (store.ids[i as usize], store.ids[j as usize]);
        let (key, first, second) = (key(a.min(b), a.max(b)), i / size, j / size);
        keys[first as usize].push(key);
        if second != first {
            keys[second as usize].push(key);
            spanning += 1;
        }
    }
    // A few pairs among many grains say little.
    (
        keys,
        spanning as f64 / pairs.len().max(store.grains.len()).max(1) as f64,
    )
}
