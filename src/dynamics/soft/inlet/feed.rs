//! A running inlet: which grains come next, and how many of them are due.

use std::collections::BTreeMap;
use std::f64::consts::PI;

use super::shape::{pick, running_sums};
use super::{Inlet, InletOptions};
use crate::dynamics::Particle;
use crate::dynamics::soft::flow::Region;
use crate::dynamics::soft::granular::Granular;

/// An inlet is reported once it is late by this many batches, and by this share of its time so far.
const LATE_BATCHES: f64 = 10.0;
const LATE_SHARE: f64 = 0.01;

/// 2⁶⁴ over the golden ratio. Its multiples cover the range of a u64 more evenly than random numbers do.
const GOLDEN: u64 = 0x9e37_79b9_7f4a_7c15;

/// The progress of an inlet. Its random numbers are a function of the counts, so a checkpoint needs no
/// other state.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Feed {
    /// The simulation's age when the inlet was added.
    pub born: f64,
    pub inserted: u64,
    /// The places tried so far, whether or not they were free.
    pub tries: u64,
    /// The mass of the grains that were inserted.
    pub mass: f64,
    /// The volume of grains that an inlet with a packing has yet to add, from its first batch on.
    pub volume_left: Option<f64>,
    pub has_warned: bool,
}

/// An inlet's grains, with their masses under the present materials.
pub(super) struct Mix<'a> {
    pub inlet: &'a Inlet,
    dim: usize,
    masses: Vec<f64>,
    /// The running sums of how often each grain is picked.
    frequencies: Vec<f64>,
    /// Names this inlet's random numbers.
    stream: u64,
}

impl<'a> Mix<'a> {
    /// `number` is the inlet's index.
    pub fn new(inlet: &'a Inlet, number: usize, granular: &Granular, dim: usize) -> Self {
        let InletOptions {
            weights, shares, ..
        } = &inlet.options;
        let masses: Vec<f64> = inlet
            .grains
            .iter()
            .map(|body| granular.mass_of(body))
            .collect();
        let weight = |index: usize| weights.get(index).copied().unwrap_or(1.0);
        let mut mass_by_kind = BTreeMap::<u32, f64>::new();
        for (index, body) in inlet.grains.iter().enumerate() {
            *mass_by_kind.entry(body.kind).or_default() += weight(index) * masses[index];
        }
        let frequency = |(index, body): (usize, &Particle)| {
            let share = shares.get(&body.kind);
            weight(index) * share.map_or(1.0, |share| share / mass_by_kind[&body.kind])
        };
        Self {
            inlet,
            dim,
            frequencies: running_sums(inlet.grains.iter().enumerate().map(frequency)),
            masses,
            stream: scramble(scramble(inlet.seed) ^ number as u64),
        }
    }

    /// One of four random numbers for each `count`.
    pub fn draw(&self, count: u64, lane: u64) -> u64 {
        scramble(self.stream ^ scramble(4 * count + lane))
    }

    /// The grain that follows so many others. It keeps its place in that order until it is in, or a
    /// crowded inlet would favour small ones.
    pub fn choice(&self, inserted: u64) -> usize {
        if self.inlet.is_plain() {
            return (self.draw(inserted, 3) % self.masses.len() as u64) as usize;
        }
        // A few coarse grains may hold much of the mass, and random draws would miss their share widely.
        let share = self.stream.wrapping_add(inserted.wrapping_mul(GOLDEN));
        pick(&self.frequencies, share as f64 / u64::MAX as f64).0
    }

    pub fn volume(&self, choice: usize) -> f64 {
        volume_of(self.inlet.grains[choice].radius, self.dim)
    }

    /// The mean of a quantity over the grains, as often as they are picked.
    fn mean(&self, of: impl Fn(usize) -> f64) -> f64 {
        let starts = [0.0].iter().chain(&self.frequencies);
        let each = starts.zip(&self.frequencies).enumerate();
        let sum: f64 = each
            .map(|(choice, (start, end))| (end - start) * of(choice))
            .sum();
        sum / self.frequencies[self.masses.len() - 1]
    }

    /// The number of grains that it takes to make up a volume.
    pub fn count_in(&self, volume: f64) -> u64 {
        (volume / self.mean(|choice| self.volume(choice))) as u64
    }
}

/// In 2D it is an area.
pub(super) fn volume_of(radius: f64, dim: usize) -> f64 {
    radius.powi(dim as i32) * if dim == 2 { PI } else { 4.0 / 3.0 * PI }
}

/// The finaliser of SplitMix64.
fn scramble(value: u64) -> u64 {
    let value = value.wrapping_add(GOLDEN);
    let value = (value ^ (value >> 30)).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    let value = (value ^ (value >> 27)).wrapping_mul(0x94d0_49bb_1331_11eb);
    value ^ (value >> 31)
}

impl Inlet {
    /// Whether it counts grains of a uniform mix into a box, at a finite rate.
    pub(super) fn is_plain(&self) -> bool {
        self.options == InletOptions::default() && !self.is_instant()
    }

    pub(super) fn is_instant(&self) -> bool {
        self.rate == f64::INFINITY
    }

    /// The largest radius that it adds.
    pub(super) fn reach(&self) -> f64 {
        self.grains
            .iter()
            .fold(0.0, |most, body| body.radius.max(most))
    }

    /// Only a grain that reaches into this region can be in a new one's way.
    pub(in crate::dynamics::soft) fn surroundings(&self) -> Region {
        let reach = self.reach();
        Region::Within {
            min: self.min - reach,
            max: self.max + reach,
        }
    }

    /// About how many grains it adds in all, if it has a limit.
    pub(in crate::dynamics::soft) fn total(&self, granular: &Granular, dim: usize) -> Option<u64> {
        let mix = Mix::new(self, 0, granular, dim);
        let by_mass = (self.options.mass_limit)
            .map(|mass| (mass / mix.mean(|choice| mix.masses[choice])) as u64);
        let by_volume =
            (self.options.packing).map(|packing| mix.count_in(packing * self.volume(dim)));
        [self.limit, by_mass, by_volume].into_iter().flatten().min()
    }
}

impl Feed {
    pub fn new(born: f64) -> Self {
        Self {
            born,
            ..Self::default()
        }
    }

    /// Whether it has yet to make the batch that comes before its first step.
    pub fn is_starting(&self, inlet: &Inlet, age: f64) -> bool {
        inlet.is_instant() && age == self.born
    }

    /// What it has added, in the terms of the inlet's rate.
    fn delivered(&self, inlet: &Inlet) -> f64 {
        match inlet.options.is_by_mass {
            true => self.mass,
            false => self.inserted as f64,
        }
    }

    /// The progress with which an edited inlet goes on. What it has added counts towards its limits, and
    /// it is neither ahead of its new rate nor behind.
    #[cfg(feature = "io")]
    pub fn carried_to(self, [old, new]: [&Inlet; 2], age: f64) -> Self {
        Self {
            born: age - self.delivered(new) / new.rate,
            volume_left: self
                .volume_left
                .filter(|_| old.options.packing == new.options.packing),
            has_warned: false,
            ..self
        }
    }

    /// The number and the mass of the grains that are due by this age and have not yet been added.
    fn owed(&self, inlet: &Inlet, age: f64) -> (u64, f64) {
        let due = match inlet.is_instant() {
            true => f64::INFINITY,
            false => inlet.rate * (age - self.born),
        };
        let [count, mass] = match inlet.options.is_by_mass {
            true => [f64::INFINITY, due],
            false => [due, f64::INFINITY],
        };
        let count = (count as u64).min(inlet.limit.unwrap_or(u64::MAX));
        let mass = mass.min(inlet.options.mass_limit.unwrap_or(f64::INFINITY));
        (count.saturating_sub(self.inserted), mass - self.mass)
    }

    /// The next grain, if it is due. It is once half of it is, so that on average the inlet is on time.
    pub(super) fn next(&self, mix: &Mix, age: f64) -> Option<usize> {
        let (count, mass) = self.owed(mix.inlet, age);
        let choice = mix.choice(self.inserted);
        let fits = self
            .volume_left
            .is_none_or(|left| left >= 0.5 * mix.volume(choice));
        (count > 0 && mass >= 0.5 * mix.masses[choice] && fits).then_some(choice)
    }

    pub(super) fn count(&mut self, mix: &Mix, choice: usize) {
        self.inserted += 1;
        self.mass += mix.masses[choice];
        self.volume_left = self.volume_left.map(|left| left - mix.volume(choice));
    }

    pub(super) fn backlog_in(&self, mix: &Mix, age: f64) -> u64 {
        if self.next(mix, age).is_none() {
            return 0;
        }
        let (count, mass) = self.owed(mix.inlet, age);
        let by_mass = (mass / mix.mean(|choice| mix.masses[choice])) as u64;
        let by_volume = self.volume_left.map_or(u64::MAX, |left| mix.count_in(left));
        count.min(by_mass).min(by_volume).max(1)
    }

    /// The number of grains that are due by this age and have not yet been added. Where a mass or a
    /// volume is due, it is an estimate, but is zero only if none is.
    pub fn backlog(
        &self,
        inlet: &Inlet,
        number: usize,
        granular: &Granular,
        dim: usize,
        age: f64,
    ) -> u64 {
        self.backlog_in(&Mix::new(inlet, number, granular, dim), age)
    }

    /// Says once that an inlet, which has a backlog, has fallen behind. `batch_time` is the time
    /// between batches.
    pub fn warn_if_late(&mut self, inlet: &Inlet, number: usize, age: f64, batch_time: f64) {
        let time = age - self.born;
        let delay = time - self.delivered(inlet) / inlet.rate;
        if self.has_warned {
            return;
        }
        if inlet.is_instant() {
            log::warn!(
                "inlet number {number} has room for only {} grains so far, since random placing stops \
                 near a packing of 0.33; the rest follow as these move away or settle",
                self.inserted
            );
        } else if delay > (LATE_BATCHES * batch_time).max(LATE_SHARE * time) {
            log::warn!(
                "inlet number {number} cannot keep its rate of {:.4e}, and has averaged {:.4e}; its \
                 grains find no room, so enlarge it, give them a velocity, or keep the heap below it",
                inlet.rate,
                self.delivered(inlet) / time
            );
        } else {
            return;
        }
        self.has_warned = true;
    }
}
