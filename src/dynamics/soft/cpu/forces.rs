//! The forces between grains: picks the pairs that may touch, and takes them eight at a time.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f64x4, u32x8};

use super::lanes::{LANES, Vectors, gather, to_rows, transpose};
use super::law::{EightPairs, Laws};
use super::patch::{Load, Patch};
use crate::Sphere;
use crate::dynamics::soft::law::{Contact, Step, Vector, respond};
use crate::dynamics::soft::stepper::{MAX_OVERLAP, World};

/// How many pairs go through each stage before the next begins. Several short loops, rather than
/// one long one, let the processor overlap its waits for memory, square roots and divisions.
const BATCH: usize = 128;

/// A grain's velocity, inverse mass, spin and radius, in the world's units.
pub type Motion = [f32; 8];

/// All that the forces of one step depend on, apart from their history. Slices are by slot.
pub struct PairForces<'a> {
    pub world: &'a World,
    pub laws: &'a Laws,
    pub periods: Periods,
    pub places: &'a [Sphere<f64>],
    pub motions: &'a [Motion],
    pub rows: &'a [u8],
    /// In the world's units.
    pub dt: f32,
    /// The most that any gap can have closed since the lists were built, in the world's units.
    pub closing: f32,
    /// [`World::reach`], in the world's units.
    pub term_reach: f32,
}

/// What it takes to find a nearest image, worked out once and not for each pair.
#[derive(Clone, Copy)]
pub struct Periods {
    edges: [[f64; 3]; 3],
    /// One over each period, or zero if the axis has none.
    inverses: [f64; 3],
    /// One over the world's unit of length.
    scale: f64,
}

impl Periods {
    pub fn of(world: &World) -> Self {
        let domain = &world.domain;
        Self {
            edges: [0, 1, 2].map(|axis| domain.edge(axis)),
            inverses: [0, 1, 2].map(|axis| match domain.is_periodic(axis) {
                true => domain.length(axis).recip(),
                false => 0.0,
            }),
            scale: world.units.length.recip(),
        }
    }
}

/// The separations of eight pairs, in the world's units.
struct Gaps<S: Simd> {
    /// The slots of the first grains and of the second.
    slots: [[u32; LANES]; 2],
    /// From the nearest image of the second grain to the first.
    offset: Vectors<S>,
    /// The squared sum of the radii less the squared distance, formed in f64.
    excess: f32x8<S>,
}

/// The geometry of eight pairs, some of which may be apart.
struct Geometry<S: Simd> {
    contact: Contact<f32x8<S>>,
    /// The radii of the first grains and of the second.
    radii: [f32x8<S>; 2],
}

/// The force on the first grains of eight contacts, and the torques on both.
struct PairLoads<S: Simd> {
    force: Vectors<S>,
    torques: [Vectors<S>; 2],
    /// One where the overlap is too deep, and else zero.
    crushed: f32x8<S>,
}

impl PairForces<'_> {
    /// Adds each pair's forces to the patch's loads, in the order of the list.
    #[inline(always)]
    pub fn accumulate<S: Simd>(&self, simd: S, patch: &mut Patch) {
        let room = BATCH / LANES;
        let mut gaps = Vec::with_capacity(room);
        let mut geometry = Vec::with_capacity(room);
        let mut pair_loads = Vec::with_capacity(room);
        let mut picked = [0; BATCH + LANES];
        let mut next = 0;
        while next < patch.thresholds.len() {
            let count = self.pick(simd, patch, &mut next, &mut picked);
            let batch = picked[..count].as_chunks().0;
            for pairs in batch {
                gaps.push(self.gaps(simd, patch, pairs));
            }
            for (gaps, pairs) in gaps.iter().zip(batch) {
                geometry.push(self.geometry(simd, gaps, pairs, &mut patch.thresholds));
            }
            for ((gaps, geometry), pairs) in gaps.iter().zip(&geometry).zip(batch) {
                pair_loads.push(self.pair_loads(simd, gaps, geometry, pairs, patch));
            }
            for (gaps, pair_loads) in gaps.iter().zip(&pair_loads) {
                pair_loads.add_to(patch, &gaps.slots);
            }
            gaps.clear();
            geometry.clear();
            pair_loads.clear();
        }
    }

    /// Fills `picked` with the pairs from `next` on whose gaps may have closed. Returns their
    /// number, rounded up to whole vectors with the padding pair.
    #[inline(always)]
    fn pick<S: Simd>(
        &self,
        simd: S,
        patch: &Patch,
        next: &mut usize,
        picked: &mut [u32; BATCH + LANES],
    ) -> usize {
        // The thresholds were rounded to f32, so compare them with a slightly larger value.
        let closing = f32x8::splat(simd, self.closing * 1.000_001);
        let lanes = u32x8::load_array(simd, [0, 1, 2, 3, 4, 5, 6, 7]);
        let mut count = 0;
        while count + LANES <= BATCH && *next < patch.thresholds.len() {
            let may_touch =
                f32x8::from_slice(simd, &patch.thresholds[*next..][..LANES]).simd_le(closing);
            let pairs = (lanes + *next as u32).compress(may_touch);
            pairs.store_slice(&mut picked[count..][..LANES]);
            count += may_touch.to_bitmask().count_ones() as usize;
            *next += LANES;
        }
        picked[count..][..LANES].fill(patch.pairs.len() as u32 - 1);
        count.next_multiple_of(LANES)
    }

    #[inline(always)]
    fn gaps<S: Simd>(&self, simd: S, patch: &Patch, pairs: &[u32; LANES]) -> Gaps<S> {
        let places = bytemuck::cast_slice(self.places);
        let mut slots = [[0; LANES]; 2];
        // Adding the second sphere times these gives the offset and the sum of the radii at once.
        let signs = f64x4::load_array(simd, [-1.0, -1.0, -1.0, 1.0]);
        let mut rows = [signs; LANES];
        for lane in 0..LANES {
            let [first, second] = patch.pairs[pairs[lane] as usize].slots;
            slots[0][lane] = first;
            slots[1][lane] = second;
            let load = f64x4::load_array_ref;
            rows[lane] =
                load(simd, &places[first as usize]) + load(simd, &places[second as usize]) * signs;
        }
        let [a, b, c, d, e, f, g, h] = rows;
        let [x0, y0, z0, e0] = self.nearest([a, b, c, d]);
        let [x1, y1, z1, e1] = self.nearest([e, f, g, h]);
        Gaps {
            slots,
            offset: Vector::new(x0.narrow(x1), y0.narrow(y1), z0.narrow(z1)),
            excess: e0.narrow(e1),
        }
    }

    /// Takes a row of offset and radius sum for each of four pairs. Returns the columns x, y and z
    /// of the offsets to the nearest images, and the column of [`Gaps::excess`].
    #[inline(always)]
    fn nearest<S: Simd>(&self, rows: [f64x4<S>; 4]) -> [f64x4<S>; 4] {
        let Periods {
            edges,
            inverses,
            scale,
        } = &self.periods;
        let scale = *scale;
        let [mut x, mut y, mut z, radius_sum] = transpose(rows);
        // Few pairs span the box, and for the others the chain of roundings below changes nothing.
        let shares = (x * inverses[0])
            .abs()
            .max((y * inverses[1]).abs())
            .max((z * inverses[2]).abs());
        if shares.simd_gt(0.5).any_true() {
            // A tilted edge also shifts the lower axes, so z goes first.
            let periods = (z * inverses[2]).round_ties_even();
            x -= periods * edges[2][0];
            y -= periods * edges[2][1];
            z -= periods * edges[2][2];
            let periods = (y * inverses[1]).round_ties_even();
            x -= periods * edges[1][0];
            y -= periods * edges[1][1];
            x -= (x * inverses[0]).round_ties_even() * edges[0][0];
        }
        let x = x * scale;
        let y = y * scale;
        let z = z * scale;
        let radius_sum = radius_sum * scale;
        [x, y, z, radius_sum * radius_sum - (x * x + y * y + z * z)]
    }

    /// Also sets each pair's threshold, so that it is skipped until its gap could have closed.
    #[inline(always)]
    fn geometry<S: Simd>(
        &self,
        simd: S,
        gaps: &Gaps<S>,
        pairs: &[u32; LANES],
        thresholds: &mut [f32],
    ) -> Geometry<S> {
        let zero = f32x8::splat(simd, 0.0);
        let one = f32x8::splat(simd, 1.0);
        let [first, second] = &gaps.slots;
        let (velocity_a, inverse_mass_a) = gather(simd, self.motions, first, 0);
        let (velocity_b, inverse_mass_b) = gather(simd, self.motions, second, 0);
        let velocity = velocity_a - velocity_b;
        let mass = one / (inverse_mass_a + inverse_mass_b);
        let (spin_a, radius_a) = gather(simd, self.motions, first, 4);
        let (spin_b, radius_b) = gather(simd, self.motions, second, 4);
        let radius_sum = radius_a + radius_b;
        let distance = gaps.offset.dot(gaps.offset).sqrt();
        let overlap = gaps.excess / (radius_sum + distance);
        // Counting on only 99% of the gap leaves room for rounding.
        let threshold =
            (f32x8::splat(simd, self.closing - self.term_reach) - overlap * 0.99).to_array();
        for (&pair, threshold) in pairs.iter().zip(threshold) {
            thresholds[pair as usize] = threshold;
        }
        let is_padding =
            u32x8::load_array_ref(simd, first).simd_eq(u32x8::load_array_ref(simd, second));
        // The padding pair is given a wide gap, so that no term acts on it.
        let overlap = is_padding.select(-radius_sum, overlap);
        let normal = Vector::choose(
            distance.simd_gt(0.0),
            gaps.offset * (one / distance),
            Vector::new(zero, one, zero),
        );
        let turning = spin_a * (radius_a - overlap * 0.5) + spin_b * (radius_b - overlap * 0.5);
        Geometry {
            contact: Contact {
                normal,
                overlap,
                radius: radius_a * radius_b / radius_sum,
                mass,
                velocity: velocity - turning.cross(normal),
                spin: spin_a - spin_b,
            },
            radii: [radius_a, radius_b],
        }
    }

    /// Applies the contact law, which advances the pairs' histories.
    #[inline(always)]
    fn pair_loads<S: Simd>(
        &self,
        simd: S,
        gaps: &Gaps<S>,
        geometry: &Geometry<S>,
        pairs: &[u32; LANES],
        patch: &mut Patch,
    ) -> PairLoads<S> {
        let mut laws = [0; LANES];
        if !self.laws.is_single() {
            for (lane, law) in laws.iter_mut().enumerate() {
                let row = |side: usize| u32::from(self.rows[gaps.slots[side][lane] as usize]);
                *law = row(0) * self.world.rows as u32 + row(1);
            }
        }
        let Geometry { contact, radii } = geometry;
        let Contact {
            normal, overlap, ..
        } = *contact;
        let step = Step {
            dt: f32x8::splat(simd, self.dt),
            is_hertz: self.laws.is_hertz,
        };
        let mut storage = EightPairs {
            laws: self.laws,
            law_indices: laws,
            patch,
            pairs,
            fourth: f32x8::splat(simd, 0.0),
        };
        let response = respond(self.laws.terms, contact, step, &mut storage);
        let torque_per_arm = response.tangential_force.cross(normal);
        let torques = [
            torque_per_arm * (radii[0] - overlap * 0.5) + response.couple,
            torque_per_arm * (radii[1] - overlap * 0.5) - response.couple,
        ];
        let is_deep = overlap.simd_gt(radii[0].min(radii[1]) * MAX_OVERLAP as f32);
        PairLoads {
            force: normal * response.normal_force + response.tangential_force,
            torques,
            crushed: is_deep.select(f32x8::splat(simd, 1.0), f32x8::splat(simd, 0.0)),
        }
    }
}

impl<S: Simd> PairLoads<S> {
    #[inline(always)]
    fn add_to(&self, patch: &mut Patch, [first, second]: &[[u32; LANES]; 2]) {
        let start = patch.slots.start;
        let outside = patch.slots.len();
        let loads = &mut patch.loads[..=outside];
        let forces = to_rows(self.force, f32x8::splat(self.crushed.simd, 0.0));
        let firsts = to_rows(self.torques[0], self.crushed);
        let seconds = to_rows(self.torques[1], self.crushed);
        // Grains of other patches all map to the last load, which is never read.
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
