//! For each body, the bodies whose shells meet its own. The lists are always mutual.

use glam::DVec3;

use super::body::Flight;
use super::grid::{Grid, Shell};
use super::link::{Link, Links};
use super::space::Space;
use crate::dynamics::scales::bounds;

/// Points are a class of their own, since they never meet each other.
const POINTS: usize = 0;

#[derive(Default)]
pub(super) struct Neighbours {
    pub lists: Vec<Links>,
    /// How far a centre may move from its anchor.
    pub skin: f64,
    /// The number of links in all lists.
    pub total: usize,
    /// The number past which a thinner skin is due.
    pub limit: usize,
    /// Each body's grid and reach.
    sizes: Vec<(usize, f64)>,
    grids: Vec<Grid>,
    has_points: bool,
    found: Vec<Link>,
    lost: Vec<Link>,
}

impl Neighbours {
    /// Lists that hold for bodies anchored where they are, while radii grow by up to `headroom`.
    /// There are none if they would hold more than `limit` links.
    pub fn new(
        space: &Space,
        flights: &[Flight],
        (skin, headroom): (f64, f64),
        limit: usize,
    ) -> Option<Self> {
        let reach = |flight: &Flight| flight.radius * headroom + skin;
        let largest = flights.iter().map(reach).fold(skin, f64::max);
        // A class spans a factor of two in reach.
        let class = |flight: &Flight| match flight.radius > 0.0 {
            true => 1 + ((largest / reach(flight)) as u64).max(1).ilog2() as usize,
            false => POINTS,
        };
        let mut classes = vec![(0, skin); 65];
        for flight in flights {
            let (count, most) = &mut classes[class(flight)];
            (*count, *most) = (*count + 1, most.max(reach(flight)));
        }
        let is_used = |&index: &usize| index == POINTS || classes[index].0 > 0;
        let used: Vec<usize> = (0..classes.len()).filter(is_used).collect();
        let (low, high) = bounds(flights.iter().map(|body| space.coordinates(body.position)));
        let grid = |&index: &usize| {
            let (count, reach) = classes[index];
            Grid::new(space, reach, count.max(1), high - low)
        };
        let size = |body| {
            (
                used.partition_point(|&index| index < class(body)),
                reach(body),
            )
        };
        let mut neighbours = Self {
            lists: vec![Links::default(); flights.len()],
            skin,
            sizes: flights.iter().map(size).collect(),
            grids: used.iter().map(grid).collect(),
            has_points: classes[POINTS].0 > 0,
            ..Self::default()
        };
        for (slot, flight) in flights.iter().enumerate() {
            neighbours.place(space, slot, flight.position);
            if neighbours.total > limit {
                return None;
            }
        }
        Some(neighbours)
    }

    /// The radius of a body's shell.
    pub fn reach(&self, slot: usize) -> f64 {
        self.sizes[slot].1
    }

    /// Moves a body's shell from one anchor to another.
    pub fn renew(&mut self, space: &Space, slot: usize, from: DVec3, to: DVec3) {
        self.grids[self.sizes[slot].0].remove(space, from, slot);
        self.place(space, slot, to);
    }

    fn place(&mut self, space: &Space, slot: usize, centre: DVec3) {
        let (class, reach) = self.sizes[slot];
        let shell = Shell {
            centre,
            reach,
            slot: slot as u32,
        };
        self.found.clear();
        let skipped = usize::from(class == POINTS || !self.has_points);
        for grid in &self.grids[skipped..] {
            grid.gather(space, &shell, &mut self.found);
        }
        self.grids[class].insert(space, shell);
        self.relink(slot);
    }

    /// Makes `found` the list of a body, and tells only the neighbours that came or went.
    fn relink(&mut self, slot: usize) {
        /// Longer lists are not compared, which would take quadratic time.
        const COMPARED: usize = 64;
        self.lists[slot].as_slice().clone_into(&mut self.lost);
        let compares = self.lost.len() <= COMPARED;
        // Without an early exit this becomes a few vector comparisons.
        let holds = |list: &[Link], link| {
            compares && list.iter().fold(false, |any, &held| any | (held == link))
        };
        for &link in self.lost.iter().filter(|&&link| !holds(&self.found, link)) {
            self.lists[link.slot()].remove(link.back_to(slot));
        }
        for &link in self.found.iter().filter(|&&link| !holds(&self.lost, link)) {
            self.lists[link.slot()].push(link.back_to(slot));
        }
        self.total = self.total + 2 * self.found.len() - 2 * self.lost.len();
        self.lists[slot].replace(&self.found);
    }
}
