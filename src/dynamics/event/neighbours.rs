//! For each body, the bodies whose shells overlap its own. If a lists b, then b lists a.

use glam::DVec3;

use super::body::Flight;
use super::grid::{Grid, Shell};
use super::neighbour_list::{Neighbour, NeighbourList};
use super::space::Space;
use crate::dynamics::scales::bounds;

/// The size class of bodies with no radius. They are kept apart since they never hit each other.
const POINTS: usize = 0;

/// The bodies whose shells are about one size, and so share a grid.
#[derive(Clone, Copy)]
struct SizeClass {
    count: usize,
    largest_reach: f64,
}

/// The size of one body's shell.
#[derive(Clone, Copy)]
struct ShellSize {
    /// The index of its class's grid.
    grid: usize,
    /// The shell's radius.
    reach: f64,
}

#[derive(Default)]
pub(super) struct Neighbours {
    pub lists: Vec<NeighbourList>,
    /// How far a body's centre may move from the centre of its shell.
    pub skin: f64,
    /// The total length of the lists.
    pub total: usize,
    /// Once `total` passes this, the lists should be rebuilt with a thinner skin.
    pub limit: usize,
    sizes: Vec<ShellSize>,
    grids: Vec<Grid>,
    has_points: bool,
    /// Scratch space for a body's new list and its old one.
    found: Vec<Neighbour>,
    previous: Vec<Neighbour>,
}

impl Neighbours {
    /// Centres a shell on each body, with room for its radius to grow by the factor `headroom`, and
    /// lists the neighbours. Returns `None` if the total length would pass `limit`.
    pub fn new(
        space: &Space,
        flights: &[Flight],
        skin: f64,
        headroom: f64,
        limit: usize,
    ) -> Option<Self> {
        let reach = |flight: &Flight| flight.radius * headroom + skin;
        let largest = flights.iter().map(reach).fold(skin, f64::max);
        // A class spans a factor of two in reach.
        let class = |flight: &Flight| match flight.radius > 0.0 {
            true => 1 + ((largest / reach(flight)) as u64).max(1).ilog2() as usize,
            false => POINTS,
        };
        let mut classes = [SizeClass {
            count: 0,
            largest_reach: skin,
        }; 65];
        for flight in flights {
            let own = &mut classes[class(flight)];
            own.count += 1;
            own.largest_reach = own.largest_reach.max(reach(flight));
        }
        let is_used = |&index: &usize| index == POINTS || classes[index].count > 0;
        let used: Vec<usize> = (0..classes.len()).filter(is_used).collect();
        let (low, high) = bounds(flights.iter().map(|body| space.coordinates(body.position)));
        let grid = |&index: &usize| {
            let class = classes[index];
            Grid::new(space, class.largest_reach, class.count.max(1), high - low)
        };
        let size = |body| ShellSize {
            grid: used.partition_point(|&index| index < class(body)),
            reach: reach(body),
        };
        let mut neighbours = Self {
            lists: vec![NeighbourList::default(); flights.len()],
            skin,
            sizes: flights.iter().map(size).collect(),
            grids: used.iter().map(grid).collect(),
            has_points: classes[POINTS].count > 0,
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
        self.sizes[slot].reach
    }

    /// Moves a body's shell from one centre to another, and updates the lists.
    pub fn renew(&mut self, space: &Space, slot: usize, from: DVec3, to: DVec3) {
        self.grids[self.sizes[slot].grid].remove(space, from, slot);
        self.place(space, slot, to);
    }

    fn place(&mut self, space: &Space, slot: usize, centre: DVec3) {
        let ShellSize { grid: class, reach } = self.sizes[slot];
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
        self.replace_list(slot);
    }

    /// Makes `found` a body's list, and updates the lists of the neighbours that it gained or lost.
    fn replace_list(&mut self, slot: usize) {
        /// Longer lists are not compared, which would take quadratic time.
        const COMPARED: usize = 64;
        self.lists[slot].as_slice().clone_into(&mut self.previous);
        let compares = self.previous.len() <= COMPARED;
        // Without an early exit this becomes a few vector comparisons.
        let holds = |list: &[Neighbour], neighbour| {
            compares
                && list
                    .iter()
                    .fold(false, |any, &listed| any | (listed == neighbour))
        };
        for &neighbour in self
            .previous
            .iter()
            .filter(|&&neighbour| !holds(&self.found, neighbour))
        {
            self.lists[neighbour.slot()].remove(neighbour.back_to(slot));
        }
        for &neighbour in self
            .found
            .iter()
            .filter(|&&neighbour| !holds(&self.previous, neighbour))
        {
            self.lists[neighbour.slot()].push(neighbour.back_to(slot));
        }
        self.total = self.total + 2 * self.found.len() - 2 * self.previous.len();
        self.lists[slot].replace(&self.found);
    }
}
