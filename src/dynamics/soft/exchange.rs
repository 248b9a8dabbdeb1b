//! Between batches of steps: takes grains out at the outlets, and adds those that the inlets are due.

use super::flow::{Outlet, Region};
use super::inlet::{Feed, Inlet};
use super::solver::SoftSolver;
use super::stepper::{Grain, remove_at};
use crate::contact::Placed;
use crate::dynamics::ledger::Ledger;
use crate::dynamics::solver::Physics;
use crate::{MAX_BODIES, Result};

impl SoftSolver {
    /// The steps between exchanges, or `None` if there is no inlet, outlet or plane to count at. It is
    /// about the time that a new grain takes to move its own diameter, and so make room for the next.
    pub(super) fn exchange_interval(&self, physics: &Physics) -> Option<u64> {
        let granular = &physics.granular;
        let diameter = self.model.least_diameter;
        let speeds = granular.templates().map(|body| body.speed_squared().sqrt());
        let speed = speeds.fold((0.5 * physics.gravity.length() * diameter).sqrt(), f64::max);
        let is_closed = granular.inlets.is_empty()
            && granular.outlets.is_empty()
            && !self.crossings.has_planes();
        (!is_closed).then(|| (diameter / (speed * self.dt)).clamp(50.0, 1000.0) as u64)
    }

    /// After an error nothing has changed.
    pub(super) async fn exchange(&mut self, physics: &Physics, ledger: &mut Ledger) -> Result<()> {
        let granular = &physics.granular;
        let world = &self.model.world;
        let age = ledger.age;
        let backlog = |number: usize, (inlet, feed): &(Inlet, Feed)| {
            feed.backlog(inlet, number, granular, physics.domain.dim(), age)
        };
        let pouring: Vec<usize> = (0..self.feeds.len())
            .filter(|&number| backlog(number, &self.feeds[number]) > 0)
            .collect();
        let around_inlets = pouring
            .iter()
            .map(|&number| self.feeds[number].0.surroundings());
        let regions: Vec<Region> = around_inlets
            .chain(granular.outlets.iter().map(|outlet| outlet.0))
            .collect();
        let near = match regions.is_empty() {
            true => Vec::new(),
            false => self.stepper.near_async(world, &regions).await?,
        };

        let mut totals = ledger.totals;
        let mut leaving = Vec::new();
        let mut others = Vec::new();
        for (index, grain) in near {
            if is_leaving(grain.position, grain.is_frozen, &granular.outlets) {
                leaving.push(index);
                totals.removed += 1;
                totals.removed_mass += grain.mass;
            } else {
                others.push((grain.position, grain.radius));
            }
        }
        let ranks = &self.ranks;
        let (block, total) = ranks.locate(self.ids.len());
        let mut feeds = self.feeds.clone();
        let mut added: Vec<Grain> = Vec::new();
        let walls: Vec<Placed> = world.walls.placed(age).collect();
        let batch_time = self.exchange_interval(physics).unwrap_or(0) as f64 * self.dt;
        totals.backlog = 0;
        for number in pouring {
            let most = MAX_BODIES.saturating_sub(total as usize - leaving.len() + added.len());
            for body in feeds[number]
                .1
                .pour(number, &others, most, physics, &walls, age)?
            {
                let grain = self.model.grain(&body, physics);
                others.push((grain.position, grain.radius));
                added.push(grain);
            }
            let waiting = backlog(number, &feeds[number]);
            totals.backlog = totals.backlog.saturating_add(waiting);
            if waiting > 0 {
                let (inlet, feed) = &mut feeds[number];
                feed.warn_if_late(inlet, number, age, batch_time);
            }
        }

        let own_leaving = leaving
            .iter()
            .filter(|&&index| block.contains(&index.into()));
        let own_leaving: Vec<u32> = own_leaving
            .map(|index| index - block.start as u32)
            .collect();
        // New grains come at the end of the last block.
        let own_added = if ranks.rank() + 1 == ranks.count() {
            added.len()
        } else {
            0
        };
        let mut crossings = None;
        if self.crossings.has_planes() {
            let old = self.stepper.read_async(false).await?.grains;
            let mut new = old.clone();
            remove_at(&mut new, &own_leaving);
            new.extend(&added[..own_added]);
            let new = ranks.even(new)?;
            crossings =
                Some(
                    self.crossings
                        .counted(self.probes(), [&old, &new], &physics.domain, ranks),
                );
        }
        let count = added.len() as u64;
        if count > 0 || !leaving.is_empty() {
            self.stepper.exchange_async(world, &leaving, added).await?;
            remove_at(&mut self.ids, &own_leaving);
            self.ids.extend((self.next_id..).take(own_added));
            self.ids = ranks.even(std::mem::take(&mut self.ids))?;
        }
        self.next_id += count;
        self.feeds = feeds;
        if let Some(crossings) = crossings {
            self.crossings = crossings;
        }
        totals.inserted += count;
        ledger.totals = totals;
        ledger.watch.lap("exchange");
        Ok(())
    }

    /// Gives an inlet's progress to its edited self, which the next load then finds.
    #[cfg(feature = "io")]
    pub fn carry_feed(&mut self, number: usize, edited: &Inlet, age: f64) {
        let (inlet, feed) = &self.feeds[number];
        self.feeds[number] = (edited.clone(), feed.carried_to([inlet, edited], age));
    }
}

/// Whether an outlet takes a grain that is here. A frozen one stays.
pub(in crate::dynamics) fn is_leaving(
    position: glam::DVec3,
    is_frozen: bool,
    outlets: &[Outlet],
) -> bool {
    !is_frozen && outlets.iter().any(|outlet| outlet.takes(position))
}
