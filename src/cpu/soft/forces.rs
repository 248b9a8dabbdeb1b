//! The forces between grains, eight pairs at a time. It mirrors [`PairLaw::push`].

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, f64x4, mask32x8, u32x8};

use super::lanes::{Columns, LANES, Vectors, gather, transpose};
use super::patch::{Block, Load, Patch};
use crate::Sphere;
use crate::contact::soft::{MAX_OVERLAP, PairLaw, World};

/// A grain's velocity, inverse mass, spin and radius, in the world's units.
pub type Motion = [f32; 8];

/// The laws between kinds of grain, in the world's units.
pub struct Laws {
    table: Vec<[f32; 8]>,
    is_hertz: bool,
    pub has_rolling: bool,
}

impl Laws {
    pub fn new(world: &World) -> Self {
        let of_row = |row| (0..world.rows).map(move |column| world.law(row, column));
        let laws = || (0..world.rows).flat_map(of_row);
        let constants = |law: PairLaw| {
            [
                law.stiffness,
                law.sized_stiffness,
                law.tangential_stiffness,
                law.damping_rate,
                law.damping_ratio,
                law.tangential_damping,
                law.friction,
                law.rolling_friction,
            ]
        };
        let narrowed = |law: &PairLaw| constants(law.in_units(world.units)).map(|each| each as f32);
        Self {
            table: laws().map(narrowed).collect(),
            is_hertz: laws().any(|law| law.is_hertz),
            has_rolling: laws().any(|law| law.rolling_friction > 0.0),
        }
    }
}

/// All that the forces of one step depend on, apart from their history. Slices are by slot.
pub struct Field<'a> {
    pub world: &'a World,
    pub laws: &'a Laws,
    pub places: &'a [Sphere<f64>],
    pub motions: &'a [Motion],
    pub rows: &'a [u8],
    /// In the world's units.
    pub dt: f32,
}

/// How eight pairs stand, in the world's units.
struct Gaps<S: Simd> {
    offset: Vectors<S>,
    /// The squared sum of the radii less the squared distance, formed in f64.
    excess: f32x8<S>,
    touches: mask32x8<S>,
}

/// What eight contacts do to their first grains, and how they turn their second.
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
        let (start, outside) = (patch.slots.start, patch.slots.len());
        let loads = &mut patch.loads[..=outside];
        let zero = f32x8::splat(simd, 0.0);
        for (index, block) in patch.blocks.iter_mut().enumerate() {
            let (gaps, roll) = (self.gaps(simd, block), patch.rolls.get_mut(index));
            if gaps.touches.all_false() {
                block.slide = Columns::default();
                if let Some(roll) = roll {
                    *roll = Columns::default();
                }
                continue;
            }
            let pushes = self.pushes(simd, &gaps, block, roll);
            let forces = pushes.force.rows(zero);
            let firsts = pushes.torques[0].rows(pushes.crushed);
            let seconds = pushes.torques[1].rows(pushes.crushed);
            for lane in 0..LANES {
                let local = |slot: u32| (slot as usize).wrapping_sub(start).min(outside);
                add(
                    &mut loads[local(block.first[lane])],
                    forces[lane],
                    firsts[lane],
                );
                add(
                    &mut loads[local(block.second[lane])],
                    -forces[lane],
                    seconds[lane],
                );
            }
        }
    }

    #[inline(always)]
    fn gaps<S: Simd>(&self, simd: S, block: &Block) -> Gaps<S> {
        let (low, high) = (
            self.half_gaps(simd, block, 0),
            self.half_gaps(simd, block, 4),
        );
        let (first, second) = (
            u32x8::load_array(simd, block.first),
            u32x8::load_array(simd, block.second),
        );
        let excess = low[3].narrow(high[3]);
        Gaps {
            offset: Vectors(
                low[0].narrow(high[0]),
                low[1].narrow(high[1]),
                low[2].narrow(high[2]),
            ),
            excess,
            touches: excess.simd_gt(0.0) & !first.simd_eq(second),
        }
    }

    /// The offsets and the excess of four pairs.
    #[inline(always)]
    fn half_gaps<S: Simd>(&self, simd: S, block: &Block, start: usize) -> [f64x4<S>; 4] {
        let (domain, places) = (&self.world.domain, bytemuck::cast_slice(self.places));
        let signs = f64x4::load_array(simd, [-1.0, -1.0, -1.0, 1.0]);
        let mut rows = [signs; 4];
        for (row, lane) in rows.iter_mut().zip(start..) {
            let first = f64x4::load_array_ref(simd, &places[block.first[lane] as usize]);
            let second = f64x4::load_array_ref(simd, &places[block.second[lane] as usize]);
            *row = first + second * signs;
        }
        let mut columns = transpose(rows);
        // A tilted edge also shifts the lower axes, so z goes first.
        for axis in [2, 1, 0] {
            if domain.is_periodic(axis) {
                let periods = (columns[axis] * domain.length(axis).recip()).round_ties_even();
                for (column, step) in columns[..=axis].iter_mut().zip(domain.edge(axis)) {
                    *column -= periods * step;
                }
            }
        }
        let scale = self.world.units.length.recip();
        let [x, y, z, reach] = columns;
        let (x, y, z, reach) = (x * scale, y * scale, z * scale, reach * scale);
        [x, y, z, reach * reach - (x * x + y * y + z * z)]
    }

    #[inline(always)]
    fn constants<S: Simd>(&self, simd: S, block: &Block) -> [f32x8<S>; 8] {
        if let [only] = &self.laws.table[..] {
            let mut constants = [f32x8::splat(simd, 0.0); 8];
            for (constant, &value) in constants.iter_mut().zip(only) {
                *constant = f32x8::splat(simd, value);
            }
            return constants;
        }
        let row = |slot: u32| u32::from(self.rows[slot as usize]);
        let law = |lane| row(block.first[lane]) * self.world.rows as u32 + row(block.second[lane]);
        gather(simd, &self.laws.table, &[0, 1, 2, 3, 4, 5, 6, 7].map(law))
    }

    #[inline(always)]
    fn pushes<S: Simd>(
        &self,
        simd: S,
        gaps: &Gaps<S>,
        block: &mut Block,
        roll: Option<&mut Columns>,
    ) -> Pushes<S> {
        let (zero, one) = (f32x8::splat(simd, 0.0), f32x8::splat(simd, 1.0));
        let (a, b) = (
            gather(simd, self.motions, &block.first),
            gather(simd, self.motions, &block.second),
        );
        let spins = [Vectors(a[4], a[5], a[6]), Vectors(b[4], b[5], b[6])];
        let (touches, reach, mass) = (gaps.touches, a[7] + b[7], one / (a[3] + b[3]));
        let distance = gaps.offset.dot(gaps.offset).sqrt();
        let normal =
            (gaps.offset * (one / distance)).or(distance.simd_gt(0.0), Vectors(zero, one, zero));
        let overlap = touches.select(gaps.excess / (reach + distance), zero);
        let (radius, arms) = (
            a[7] * b[7] / reach,
            [overlap * 0.5 - a[7], overlap * 0.5 - b[7]],
        );
        let turning = (spins[0] * arms[0] + spins[1] * arms[1]).cross(normal);
        let velocity = Vectors(a[0], a[1], a[2]) - Vectors(b[0], b[1], b[2]) + turning;

        let [
            stiffness,
            sized,
            sideways,
            rate,
            ratio,
            side_damping,
            friction,
            rolling,
        ] = self.constants(simd, block);
        let patch = (radius * overlap).sqrt();
        let (size, damped) = match self.laws.is_hertz {
            true => (patch, patch),
            false => (radius, one),
        };
        let spring = stiffness + sized * size;
        let impedance = (mass * spring).sqrt();
        let dashpot = rate * mass * damped + ratio * impedance;
        let load = touches.select(spring * overlap - dashpot * normal.dot(velocity), zero);
        let sliding = Slider {
            spring: spring * sideways,
            dashpot: dashpot * side_damping,
            limit: friction * load.abs(),
        };
        let drag = sliding.resist(&mut block.slide, velocity, normal, self.dt);
        let twist = drag.cross(normal);
        let mut torques = [twist * arms[0], twist * arms[1]];
        if let Some(roll) = roll {
            let arm = rolling * radius;
            let rolling = Slider {
                spring: arm * arm * spring * 2.25,
                dashpot: arm * radius * impedance,
                limit: arm * load.abs(),
            };
            let drag = rolling.resist(roll, spins[0] - spins[1], normal, self.dt);
            torques = [torques[0] - drag, torques[1] + drag];
        }
        let deepest = a[7].min(b[7]) * MAX_OVERLAP as f32;
        Pushes {
            force: normal * load - drag,
            torques,
            crushed: overlap.simd_gt(deepest).select(one, zero),
        }
    }
}

#[inline(always)]
fn add<S: Simd>(load: &mut Load, force: f32x4<S>, torque: f32x4<S>) {
    (f32x8::load_array_ref(force.simd, load) + force.combine(torque)).store_array(load);
}

/// Springs and dashpots in the tangent plane, which slip past a limit.
struct Slider<S: Simd> {
    spring: f32x8<S>,
    dashpot: f32x8<S>,
    limit: f32x8<S>,
}

impl<S: Simd> Slider<S> {
    /// Returns the opposite of the resistance.
    #[inline(always)]
    fn resist(
        &self,
        history: &mut Columns,
        rate: Vectors<S>,
        normal: Vectors<S>,
        dt: f32,
    ) -> Vectors<S> {
        let (simd, rate) = (self.limit.simd, rate.across(normal));
        let stretch = Vectors::load(simd, history).across(normal) + rate * f32x8::splat(simd, dt);
        let damping = rate * self.dashpot;
        let pull = stretch * self.spring + damping;
        let size = pull.dot(pull).sqrt();
        let (slips, grips) = (size.simd_gt(self.limit), self.limit.simd_gt(0.0));
        let pull = (pull * (self.limit / size)).or(slips, pull);
        let slipped = (pull - damping) * (f32x8::splat(simd, 1.0) / self.spring);
        *history = slipped.or(slips, stretch).or_zero(grips).columns();
        pull.or_zero(grips)
    }
}
