//! The pairs that may meet while every body stays within its skin.

use glam::DVec3;
use rayon::prelude::*;

use super::body::{Body, GRAIN, sort_by_cell};
use crate::dynamics::solver::Physics;
use crate::search::Stopwatch;
use crate::{Backend, Pair, PairFinder, Report, Result, Sphere};

/// Pairs within this many times their touching distance are always listed.
pub(super) const NEAR: f64 = 1.02;

/// The first skin and the thinnest, in mean diameters.
const FIRST_SKIN: f64 = 0.2;
const THINNEST_SKIN: f64 = 0.05;

/// The skin is steered towards this many pairs a body, for each dimension.
const PAIRS_PER_AXIS: f64 = 1.6;

/// A body over this many times the rms speed gets a skin in proportion, up to [`LONGEST_REACH`]
/// times the usual.
const FAST: f64 = 2.5;
const LONGEST_REACH: f64 = 8.0;

/// Bodies move less than a spacing between builds, so their order decays slowly.
const BUILDS_PER_SORT: u32 = 32;

/// Its size and its age change the speed of a run, and never the result.
pub(super) struct Neighbours {
    /// For each slot, a sphere about where the body was, which holds it and its skin.
    envelopes: Vec<Sphere<f64>>,
    rows: Rows,
    skin: f64,
    thinnest: f64,
    builds: u32,
    spans_images: bool,
    /// False once a body may have left its skin.
    pub is_current: bool,
}

impl Neighbours {
    /// An empty list, for bodies of this mean diameter.
    pub fn new(diameter: f64) -> Self {
        Self {
            envelopes: Vec::new(),
            rows: Rows::default(),
            skin: FIRST_SKIN * diameter,
            thinnest: THINNEST_SKIN * diameter,
            builds: 0,
            spans_images: false,
            is_current: false,
        }
    }

    /// Skins that nothing leaves, and no pairs.
    #[cfg(test)]
    pub fn unbounded(count: usize) -> Self {
        Self {
            envelopes: vec![Sphere::new([0.0; 3], 1e100); count],
            ..Self::new(1.0)
        }
    }

    /// Unless the list is current, builds it about the positions at `time`. Slots may change.
    pub fn refresh(
        &mut self,
        bodies: &mut [Body],
        time: f64,
        physics: &Physics,
        finder: &mut PairFinder,
        watch: &mut Stopwatch,
    ) -> Result<()> {
        if self.is_current {
            return Ok(());
        }
        if self.builds.is_multiple_of(BUILDS_PER_SORT) {
            sort_by_cell(bodies);
        }
        self.builds = self.builds.wrapping_add(1);
        self.wrap_in_envelopes(bodies, time, physics);
        watch.lap("neighbour list");
        let pairs = finder.find(&self.envelopes)?;
        watch.lap("pair search");
        self.rows.fill(bodies.len(), pairs);
        watch.lap("neighbour list");

        let dim = physics.domain.dim() as f64;
        let shortfall = PAIRS_PER_AXIS * dim * bodies.len() as f64 / pairs.len().max(1) as f64;
        self.skin = (self.skin * shortfall.powf(1.0 / dim).min(1.5)).clamp(self.thinnest, 1e100);
        self.is_current = true;
        split_gpu_time(finder.report(), watch);
        Ok(())
    }

    fn wrap_in_envelopes(&mut self, bodies: &[Body], time: f64, physics: &Physics) {
        // With skins this thin, only the images next to the nearest can be hit.
        let period = physics.lattice.shortest_period();
        let thickest = 0.1 * period;
        self.skin = self.skin.min(thickest);
        let each = bodies.par_iter().with_min_len(GRAIN);
        let speed_squared = |body: &Body| body.leg.reached(time, physics).1.length_squared();
        let squares: f64 = each.clone().map(speed_squared).sum();
        let fast = (FAST * (squares / bodies.len() as f64).sqrt()).max(f64::MIN_POSITIVE);
        let usual = self.skin;
        let envelope = |body: &Body| {
            let (position, velocity) = body.leg.reached(time, physics);
            let skin = usual * (velocity.length() / fast).clamp(1.0, LONGEST_REACH);
            Sphere::new(position.into(), NEAR * body.radius + skin.min(thickest))
        };
        each.map(envelope).collect_into_vec(&mut self.envelopes);
        let radii = self.envelopes.iter().map(|envelope| envelope.radius);
        self.spans_images = 8.0 * radii.fold(0.0, f64::max) >= period;
    }

    /// Whether the box is so small that a pair may meet at an image other than the nearest.
    #[inline(always)]
    pub fn spans_images(&self) -> bool {
        self.spans_images
    }

    /// How far `position` is from where the body was listed, and how far it may be.
    #[inline(always)]
    pub fn strayed(&self, slot: u32, body: &Body, position: DVec3) -> (DVec3, f64) {
        let envelope = &self.envelopes[slot as usize];
        // The last thousandth is kept back for rounding.
        let skin = 0.999 * (envelope.radius - NEAR * body.radius);
        (position - DVec3::from(envelope.centre), skin)
    }

    /// Wraps the bodies into the box between steps, and finds out whether the list still holds.
    pub fn wrap_and_check(&mut self, bodies: &mut [Body], physics: &Physics) {
        self.envelopes.resize(bodies.len(), Sphere::default());
        let each = bodies.par_iter_mut().zip(&mut self.envelopes);
        let escaped = each.with_min_len(GRAIN).map(|(body, envelope)| {
            let strayed = body.leg.position - DVec3::from(envelope.centre);
            physics
                .lattice
                .wrap(&mut body.leg.position, &mut body.image);
            envelope.centre = (body.leg.position - strayed).into();
            usize::from(strayed.length() + NEAR * body.radius >= envelope.radius)
        });
        self.is_current &= escaped.sum::<usize>() == 0;
    }

    /// All of a slot's neighbours.
    #[inline(always)]
    pub fn of(&self, slot: u32) -> &[u32] {
        let (rows, slot) = (&self.rows, slot as usize);
        &rows.slots[rows.starts[slot] as usize..rows.starts[slot + 1] as usize]
    }

    /// The neighbours in later slots.
    #[inline(always)]
    pub fn after(&self, slot: u32) -> &[u32] {
        let (rows, slot) = (&self.rows, slot as usize);
        &rows.slots[rows.cursors[slot][0] as usize..rows.starts[slot + 1] as usize]
    }
}

/// Moves a GPU search's time from the pair search to its three parts.
fn split_gpu_time(report: &Report, watch: &mut Stopwatch) {
    for stage in report
        .stages
        .iter()
        .filter(|_| report.backend == Backend::Gpu)
    {
        let part = match stage.name {
            "validate" | "tiles" | "upload" => "upload",
            "download" => "readback",
            _ => "GPU",
        };
        watch.add(part, stage.seconds);
        watch.add("pair search", -stage.seconds);
    }
}

/// Each body's neighbours, those in earlier slots first.
#[derive(Default)]
struct Rows {
    starts: Vec<u32>,
    /// A row fills from both ends, and these meet where its later slots begin.
    cursors: Vec<[u32; 2]>,
    slots: Vec<u32>,
}

impl Rows {
    /// Each thread reads all the pairs and fills a share of the rows, which needs no atomics.
    fn fill(&mut self, count: usize, pairs: &[Pair]) {
        let share = count.div_ceil(rayon::current_num_threads()).max(GRAIN);
        self.cursors.clear();
        self.cursors.resize(count, [0; 2]);
        let shares = self.cursors.par_chunks_mut(share).enumerate();
        shares.for_each(|(index, cursors)| count_rows(index * share, cursors, pairs));

        self.starts.clear();
        let mut total = 0;
        for cursor in &mut self.cursors {
            self.starts.push(total);
            *cursor = [total, total + cursor[0]];
            total = cursor[1];
        }
        self.starts.push(total);

        self.slots.resize(total as usize, 0);
        let mut rest = &mut self.slots[..];
        let mut shares = Vec::new();
        for cursors in self.cursors.chunks_mut(share) {
            let length = cursors[cursors.len() - 1][1] - cursors[0][0];
            let (slots, later) = rest.split_at_mut(length as usize);
            shares.push((cursors, slots));
            rest = later;
        }
        let shares = shares.into_par_iter().enumerate();
        shares
            .for_each(|(index, (cursors, slots))| fill_rows(index * share, cursors, slots, pairs));
    }
}

fn count_rows(first: usize, cursors: &mut [[u32; 2]], pairs: &[Pair]) {
    for &slot in bytemuck::cast_slice::<Pair, u32>(pairs) {
        if let Some(cursor) = cursors.get_mut((slot as usize).wrapping_sub(first)) {
            cursor[0] += 1;
        }
    }
}

fn fill_rows(first: usize, cursors: &mut [[u32; 2]], slots: &mut [u32], pairs: &[Pair]) {
    let base = cursors[0][0];
    for pair in pairs {
        if let Some([_, back]) = cursors.get_mut((pair.i as usize).wrapping_sub(first)) {
            *back -= 1;
            slots[(*back - base) as usize] = pair.j;
        }
        if let Some([front, _]) = cursors.get_mut((pair.j as usize).wrapping_sub(first)) {
            slots[(*front - base) as usize] = pair.i;
            *front += 1;
        }
    }
}
