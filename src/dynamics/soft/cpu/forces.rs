//! The forces between grains: picks the pairs that may touch, and takes them eight at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f64x4, u32x8};

use super::lanes::{LANES, Vectors, gather, scatter, transpose};
use super::law::{Laws, Touches};
use super::patch::{Load, Patch};
use crate::Sphere;
use crate::dynamics::soft::stepper::{MAX_OVERLAP, World};

/// The pairs that go through each stage together. Short loops let the processor overlap the waits
/// for memory, roots and quotients.
const BATCH: usize = 128;

/// A grain's velocity, inverse mass, spin and radius, in the world's units.
pub type Motion = [f32; 8];

/// All that the forces of one step depend on, apart from their history. Slices are by slot.
pub struct Field<'a> {
    pub world: &'a World,
    pub laws: &'a Laws,
    pub places: &'a [Sphere<f64>],
    pub motions: &'a [Motion],
    pub rows: &'a [u8],
    /// In the world's units.
    pub dt: f32,
    /// The most that any gap can have closed since the lists were built, in the world's units.
    pub closing: f32,
}

/// How eight pairs stand, in the world's units.
struct Gaps<S: Simd> {
    /// Of their first and their second grains.
    slots: [[u32; LANES]; 2],
    offset: Vectors<S>,
    /// The squared sum of the radii less the squared distance, formed in f64.
    excess: f32x8<S>,
}

/// The force on the first grains of eight contacts, and the torques on both.
struct Pushes<S: Simd> {
    force: Vectors<S>,
    torques: [Vectors<S>; 2],
    /// One where the overlap is too deep, and else zero.
    crushed: f32x8<S>,
}

impl Field<'_> {
    /// Adds each pair's forces to the patch's loads, in the order of the list.
    #[inline(always)]
    pub fn press<S: Simd>(&self, simd: S, patch: &mut Patch) {
        let room = BATCH / LANES;
        let (mut gaps, mut touches, mut pushes) = (
            Vec::with_capacity(room),
            Vec::with_capacity(room),
            Vec::with_capacity(room),
        );
        let (mut picked, mut next) = ([0; BATCH + LANES], 0);
        while next < patch.dues.len() {
            let count = self.pick(simd, patch, &mut next, &mut picked);
            let batch = picked[..count].as_chunks().0;
            for pairs in batch {
                gaps.push(self.gaps(simd, patch, pairs));
            }
            for (gaps, pairs) in gaps.iter().zip(batch) {
                touches.push(self.touches(simd, gaps, pairs, &mut patch.dues));
            }
            for ((gaps, touches), pairs) in gaps.iter().zip(&touches).zip(batch) {
                pushes.push(self.pushes(simd, (gaps, touches), pairs, patch));
            }
            for (gaps, pushes) in gaps.iter().zip(&pushes) {
                pushes.add_to(patch, &gaps.slots);
            }
            gaps.clear();
            touches.clear();
            pushes.clear();
        }
    }

    /// Lists the pairs from `next` on whose gaps may have closed, in whole vectors.
    #[inline(always)]
    fn pick<S: Simd>(
        &self,
        simd: S,
        patch: &Patch,
        next: &mut usize,
        picked: &mut [u32; BATCH + LANES],
    ) -> usize {
        // The factor outweighs the rounding of a due.
        let closing = f32x8::splat(simd, self.closing * 1.000_001);
        let (lanes, mut count) = (u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]), 0);
        while count + LANES <= BATCH && *next < patch.dues.len() {
            let are_due = f32x8::from_slice(simd, &patch.dues[*next..][..LANES]).simd_le(closing);
            let pairs = (lanes + *next as u32).compress(are_due);
            pairs.store_slice(&mut picked[count..][..LANES]);
            count += are_due.to_bitmask().count_ones() as usize;
            *next += LANES;
        }
        picked[count..][..LANES].fill(patch.pairs.len() as u32 - 1);
        count.next_multiple_of(LANES)
    }

    #[inline(always)]
    fn gaps<S: Simd>(&self, simd: S, patch: &Patch, pairs: &[u32; LANES]) -> Gaps<S> {
        let (places, mut slots) = (bytemuck::cast_slice(self.places), [[0; LANES]; 2]);
        let signs = f64x4::load_array(simd, [-1.0, -1.0, -1.0, 1.0]);
        let mut rows = [signs; LANES];
        for lane in 0..LANES {
            let [first, second] = patch.pairs[pairs[lane] as usize].slots;
            (slots[0][lane], slots[1][lane]) = (first, second);
            let load = f64x4::load_array_ref;
            rows[lane] =
                load(simd, &places[first as usize]) + load(simd, &places[second as usize]) * signs;
        }
        let [a, b, c, d, e, f, g, h] = rows;
        let ([x0, y0, z0, e0], [x1, y1, z1, e1]) =
            (self.nearest([a, b, c, d]), self.nearest([e, f, g, h]));
        Gaps {
            slots,
            offset: Vectors(x0.narrow(x1), y0.narrow(y1), z0.narrow(z1)),
            excess: e0.narrow(e1),
        }
    }

    /// From four offsets and sums of radii, to the columns of the nearest images and their excess.
    #[inline(always)]
    fn nearest<S: Simd>(&self, rows: [f64x4<S>; 4]) -> [f64x4<S>; 4] {
        let (domain, [mut x, mut y, mut z, reach]) = (&self.world.domain, transpose(rows));
        // A tilted edge also shifts the lower axes, so z goes first.
        if domain.is_periodic(2) {
            let (periods, edge) = (
                (z * domain.length(2).recip()).round_ties_even(),
                domain.edge(2),
            );
            (x, y, z) = (
                x - periods * edge[0],
                y - periods * edge[1],
                z - periods * edge[2],
            );
        }
        if domain.is_periodic(1) {
            let (periods, edge) = (
                (y * domain.length(1).recip()).round_ties_even(),
                domain.edge(1),
            );
            (x, y) = (x - periods * edge[0], y - periods * edge[1]);
        }
        if domain.is_periodic(0) {
            x -= (x * domain.length(0).recip()).round_ties_even() * domain.length(0);
        }
        let scale = self.world.units.length.recip();
        let (x, y, z, reach) = (x * scale, y * scale, z * scale, reach * scale);
        [x, y, z, reach * reach - (x * x + y * y + z * z)]
    }

    /// Also notes when each pair is next due.
    #[inline(always)]
    fn touches<S: Simd>(
        &self,
        simd: S,
        gaps: &Gaps<S>,
        pairs: &[u32; LANES],
        dues: &mut [f32],
    ) -> Touches<S> {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let ([first, second], motions) = (&gaps.slots, self.motions);
        let (a, b) = (
            gather(simd, motions, first, 0),
            gather(simd, motions, second, 0),
        );
        let (velocity, mass) = (a.0 - b.0, one / (a.1 + b.1));
        let (a, b) = (
            gather(simd, motions, first, 4),
            gather(simd, motions, second, 4),
        );
        let (spins, radii) = ([a.0, b.0], [a.1, b.1]);
        let (reach, distance) = (radii[0] + radii[1], gaps.offset.dot(gaps.offset).sqrt());
        let overlap = gaps.excess / (reach + distance);
        let due = (f32x8::splat(simd, self.closing) - overlap * 0.99).to_array();
        for (&pair, due) in pairs.iter().zip(due) {
            dues[pair as usize] = due;
        }
        let is_spare =
            u32x8::load_array_ref(simd, first).simd_eq(u32x8::load_array_ref(simd, second));
        let are_real = gaps.excess.simd_gt(0.0) & !is_spare;
        let overlap = are_real.select(overlap, zero);
        let normal =
            (gaps.offset * (one / distance)).or(distance.simd_gt(0.0), Vectors(zero, one, zero));
        let turning = spins[0] * (radii[0] - overlap * 0.5) + spins[1] * (radii[1] - overlap * 0.5);
        Touches {
            are_real,
            normal,
            overlap,
            radius: radii[0] * radii[1] / reach,
            mass,
            velocity: velocity - turning.cross(normal),
            spin: spins[0] - spins[1],
            radii,
        }
    }

    /// Winds the springs on.
    #[inline(always)]
    fn pushes<S: Simd>(
        &self,
        simd: S,
        (gaps, touches): (&Gaps<S>, &Touches<S>),
        pairs: &[u32; LANES],
        patch: &mut Patch,
    ) -> Pushes<S> {
        let mut laws = [0; LANES];
        if !self.laws.is_single() {
            for (lane, law) in laws.iter_mut().enumerate() {
                let row = |side: usize| u32::from(self.rows[gaps.slots[side][lane] as usize]);
                *law = row(0) * self.world.rows as u32 + row(1);
            }
        }
        let Touches {
            normal,
            overlap,
            radii,
            ..
        } = *touches;
        let (load, [sliding, rolling]) = self.laws.sliders(simd, touches, &laws);
        // A slot rides along in the fourth column, and goes back untouched.
        let slides: &mut [[f32; 5]] = bytemuck::cast_slice_mut(&mut patch.pairs);
        let mut slide = gather(simd, slides, pairs, 0);
        let drag = sliding.resist(&mut slide.0, touches.velocity, normal, self.dt);
        scatter(slide, slides, pairs);
        let twist = normal.cross(drag);
        let mut torques = [
            twist * (radii[0] - overlap * 0.5),
            twist * (radii[1] - overlap * 0.5),
        ];
        if self.laws.has_rolling {
            let mut roll = gather(simd, &patch.rolls, pairs, 0);
            let drag = rolling.resist(&mut roll.0, touches.spin, normal, self.dt);
            scatter(roll, &mut patch.rolls, pairs);
            torques = [torques[0] - drag, torques[1] + drag];
        }
        let is_deep = overlap.simd_gt(radii[0].min(radii[1]) * MAX_OVERLAP as f32);
        Pushes {
            force: normal * load - drag,
            torques,
            crushed: is_deep.select(f32x8::splat(simd, 1.0), f32x8::splat(simd, 0.0)),
        }
    }
}

impl<S: Simd> Pushes<S> {
    #[inline(always)]
    fn add_to(&self, patch: &mut Patch, [first, second]: &[[u32; LANES]; 2]) {
        let (start, outside) = (patch.slots.start, patch.slots.len());
        let (loads, forces) = (&mut patch.loads[..=outside], self.force.rows(self.crushed));
        let (firsts, seconds) = (
            self.torques[0].rows(self.crushed),
            self.torques[1].rows(self.crushed),
        );
        let local = |slot: u32| (slot as usize).wrapping_sub(start).min(outside);
        for lane in 0..LANES {
            add(&mut loads[local(first[lane])], forces[lane], firsts[lane]);
            add(
                &mut loads[local(second[lane])],
                -forces[lane],
                seconds[lane],
            );
        }
    }
}

#[inline(always)]
fn add<S: Simd>(load: &mut Load, force: f32x4<S>, torque: f32x4<S>) {
    (f32x8::load_array_ref(force.simd, load) + force.combine(torque)).store_array(load);
}
