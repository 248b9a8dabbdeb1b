//! Handing the neighbours to the caller's closure, with no list.

use std::ops::Range;

use super::finder::NeighbourFinder;
use super::neighbour::{Neighbour, Neighbours};
use super::neighbourhood::Neighbourhood;
use super::system::BODIES_PER_TASK;
use super::window::Side;
use crate::{Result, interrupt, parallel};

impl NeighbourFinder {
    /// Visits each pair once, on this thread, as one of its bodies and the other as seen from that.
    /// Either may have the lower index. The first bodies come in [cell order](Self::order).
    ///
    /// # Errors
    /// Only if it is interrupted.
    #[inline]
    pub fn for_each_pair(&mut self, mut visit: impl FnMut(usize, Neighbour)) -> Result<()> {
        self.fill_sites();
        let flag = interrupt::flag();
        let has_ghosts =
            (self.systems.iter()).any(|system| system.images.len() > system.homes.len());
        let side = if has_ghosts {
            Side::HigherKeys
        } else {
            Side::LaterSlots
        };
        let mut near = Neighbourhood::new(self.source(), side);
        for system in &self.systems {
            for row in 0..system.homes.len() {
                interrupt::check_flag(flag.as_deref())?;
                near.find(system, row, None);
                let neighbours = system.neighbours(row, near.slots());
                let body = neighbours.body();
                neighbours.for_each(|neighbour| visit(body, neighbour));
            }
        }
        Ok(())
    }

    /// Calls `value` with each body and all its neighbours, on all threads, and returns the values in
    /// the order of the input. The neighbours are not sorted.
    ///
    /// # Errors
    /// Only if it is interrupted.
    pub fn map_bodies<T: Clone + Send + Sync>(
        &mut self,
        value: impl Fn(usize, Neighbours) -> T + Sync,
    ) -> Result<Vec<T>> {
        self.fill_sites();
        let flag = interrupt::flag();
        let count = self.order().len();
        let of_task = |ranks: Range<usize>| {
            let mut near = Neighbourhood::new(self.source(), Side::All);
            let mut values = Vec::with_capacity(ranks.len());
            for (number, row) in self.rows(ranks) {
                interrupt::check_flag(flag.as_deref())?;
                let system = &self.systems[number];
                near.find(system, row, self.nearest);
                let neighbours = system.neighbours(row, near.slots());
                values.push(value(neighbours.body(), neighbours));
            }
            Ok(values)
        };
        let tasks = parallel::map(parallel::ranges(count, BODIES_PER_TASK), of_task);
        let tasks: Vec<Vec<T>> = tasks.into_iter().collect::<Result<_>>()?;
        Ok(parallel::collect(count, 8192, |body| {
            let rank = self.ranks[body] as usize;
            tasks[rank / BODIES_PER_TASK][rank % BODIES_PER_TASK].clone()
        }))
    }

    pub(super) fn fill_sites(&mut self) {
        let per_task = (BODIES_PER_TASK * self.systems.len()).div_ceil(self.points.len().max(1));
        parallel::for_each(self.systems.chunks_mut(per_task.max(1)), |systems| {
            systems
                .iter_mut()
                .for_each(|system| system.fill_sites(&self.points));
        });
    }

    /// For each of these ranks or bodies, the number of its system, and its position among that one's.
    #[inline]
    pub(super) fn rows(&self, ranks: Range<usize>) -> impl Iterator<Item = (usize, usize)> {
        let mut number = (self.systems).partition_point(|system| system.bodies.end <= ranks.start);
        ranks.map(move |rank| {
            while self.systems[number].bodies.end <= rank {
                number += 1;
            }
            (number, rank - self.systems[number].bodies.start)
        })
    }
}
