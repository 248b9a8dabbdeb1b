//! Candidates that are kept: those of a Verlet list, and those that the pair finder finds on a GPU, or
//! in a scene that does not suit one size of cell.

use glam::{DVec3, IVec3};

use super::neighbourhood::Neighbourhood;
use super::system::{Rows, Source, System};
use super::window::Side;
use crate::{Bodies, PairFinder, Result, check_memory, interrupt, memory, parallel};

const ROWS_PER_TASK: usize = 256;

/// Stores the candidates of every system that has spheres, by one search. Each is a world of its own.
pub fn search_spheres(finder: &mut PairFinder, systems: &mut [System]) -> Result<()> {
    let mut homes = Vec::new();
    let mut images = Vec::new();
    let mut home_worlds = Vec::new();
    let mut image_worlds = Vec::new();
    // For each system, where its spheres start in the two sets.
    let mut firsts = Vec::new();
    for (system, world) in systems.iter_mut().zip(0..) {
        firsts.push([homes.len() as u32, images.len() as u32]);
        if !system.spheres.is_empty() {
            homes.extend(
                system
                    .homes
                    .iter()
                    .map(|&slot| system.spheres[slot as usize]),
            );
            images.append(&mut std::mem::take(&mut system.spheres));
            home_worlds.resize(homes.len(), world);
            image_worlds.resize(images.len(), world);
            system.stored.starts.resize(system.homes.len() + 1, 0);
        }
    }
    let mut sets = [&homes, &images].map(Bodies::from);
    if home_worlds.first() != home_worlds.last() {
        sets = [
            sets[0].with_worlds(&home_worlds),
            sets[1].with_worlds(&image_worlds),
        ];
    }
    let pairs = finder
        .set_interrupt(interrupt::flag())
        .find_between(sets[0], sets[1])?;
    check_memory(pairs.len(), "candidates", size_of::<u32>())?;

    // A counting sort. Filling each row from the back leaves its cursor at its start.
    for is_filling in [false, true] {
        for pair in pairs.iter() {
            let world = home_worlds[pair.i as usize] as usize;
            let row = (pair.i - firsts[world][0]) as usize;
            let slot = pair.j - firsts[world][1];
            let is_home = slot == systems[world].homes[row];
            let stored = &mut systems[world].stored;
            match (is_home, is_filling) {
                (true, _) => {}
                (false, false) => stored.starts[row] += 1,
                (false, true) => {
                    stored.starts[row] -= 1;
                    stored.values[stored.starts[row]] = slot;
                }
            }
        }
        // The other systems may hold Verlet lists of their own.
        for worlds in home_worlds.chunk_by(|a, b| a == b).filter(|_| !is_filling) {
            systems[worlds[0] as usize].stored.sum_lengths();
        }
    }
    // The finder's order varies, and that of a sum over neighbours must not.
    let mut rows = Vec::new();
    for Rows { starts, values } in systems.iter_mut().map(|system| &mut system.stored) {
        let mut rest = &mut values[..];
        rows.extend(
            starts
                .windows(2)
                .filter_map(|ends| rest.split_off_mut(..ends[1] - ends[0])),
        );
    }
    parallel::for_each(rows.chunks_mut(ROWS_PER_TASK), |rows| {
        rows.iter_mut().for_each(|row| row.sort_unstable());
    });
    Ok(())
}

impl Rows {
    /// Turns each row's length in `starts` into its end, and makes room for all.
    fn sum_lengths(&mut self) {
        let mut total = 0;
        for start in &mut self.starts {
            total += *start;
            *start = total;
        }
        self.values.resize(total, 0);
    }
}

impl System {
    /// Makes the Verlet list from the cells.
    pub fn store_candidates(
        &mut self,
        source: &Source,
        check_interrupt: &(dyn Fn() -> Result<()> + Sync),
    ) -> Result<()> {
        let mut stored = std::mem::take(&mut self.stored);
        stored.restart();
        // A few tasks at a time, so that their rows are still in the cache when they are joined.
        let rows_at_once = 64 * ROWS_PER_TASK;
        for rows in parallel::ranges(self.homes.len(), rows_at_once) {
            let parts = parallel::map(parallel::ranges(rows.len(), ROWS_PER_TASK), |part| {
                let mut near = Neighbourhood::new(*source, Side::All);
                let mut found = Rows::default();
                for row in part {
                    check_interrupt()?;
                    near.scan(self, rows.start + row, source.skin);
                    memory::reserve(&mut found.values, near.slots().len(), "candidates")?;
                    found.push(near.slots());
                }
                Result::Ok(found)
            });
            for part in parts {
                let part: Rows = part?;
                let before = stored.values.len();
                stored
                    .starts
                    .extend(part.starts.iter().map(|end| before + end));
                memory::reserve(&mut stored.values, part.values.len(), "candidates")?;
                stored.values.extend_from_slice(&part.values);
            }
        }
        self.stored = stored;
        Ok(())
    }

    /// Returns whether the list still holds: whether every body is within half the skin of its anchor,
    /// where it was when the list was made. If the caller has wrapped a body, its anchor and its shifts
    /// follow.
    pub fn follow(&mut self, points: &[[f64; 3]], anchors: &mut [[f64; 3]], skin: f64) -> bool {
        // The margin covers the rounding of these sums.
        let has_stayed = |moved: DVec3| moved.length_squared() <= 0.2499 * skin * skin;
        self.sites.clear();
        for (body, anchor) in self.bodies.clone().zip(anchors) {
            let moved = DVec3::from(points[body]) - DVec3::from(*anchor);
            if !has_stayed(moved) {
                let (jump, counts) = self.reduced.nearest_lattice_vector(moved);
                if !has_stayed(moved - jump) || counts.abs().max_element() > 2.0 {
                    return false;
                }
                *anchor = (DVec3::from(*anchor) + jump).into();
                let first = self
                    .images
                    .partition_point(|image| (image.body as usize) < body);
                let own = self.images[first..].iter_mut();
                for image in own.take_while(|image| image.body as usize == body) {
                    image.shift = (IVec3::from(image.shift) - counts.as_ivec3()).into();
                }
            }
        }
        true
    }
}
