//! The force law for eight contacts at a time, in f32. It mirrors [`PairLaw::push`].

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, mask32x8};

use super::lanes::{LANES, Vectors, gather};
use crate::dynamics::soft::law::PairLaw;
use crate::dynamics::soft::stepper::World;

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

    /// Whether all grains are of one kind, so that any rows will do for [`Self::sliders`].
    pub fn is_single(&self) -> bool {
        self.table.len() == 1
    }

    /// The normal force, and what resists sliding and rolling.
    #[inline(always)]
    pub fn sliders<S: Simd>(
        &self,
        simd: S,
        touches: &Touches<S>,
        rows: &[u32; LANES],
    ) -> (f32x8<S>, [Slider<S>; 2]) {
        let (springs, dampers) = match &self.table[..] {
            [only] => (splat(simd, &only[..4]), splat(simd, &only[4..])),
            table => (gather(simd, table, rows, 0), gather(simd, table, rows, 4)),
        };
        let (Vectors(stiffness, sized_stiffness, sideways), damping_rate) = springs;
        let (Vectors(damping_ratio, side_damping, friction), rolling_friction) = dampers;
        let Touches {
            radius,
            overlap,
            mass,
            ..
        } = *touches;
        let (size, damped) = match self.is_hertz {
            true => {
                let patch = (radius * overlap).sqrt();
                (patch, patch)
            }
            false => (radius, f32x8::splat(simd, 1.0)),
        };
        let spring = stiffness + sized_stiffness * size;
        let impedance = (mass * spring).sqrt();
        let dashpot = damping_rate * mass * damped + damping_ratio * impedance;
        let load = spring * overlap - dashpot * touches.normal.dot(touches.velocity);
        let load = touches.are_real.select(load, f32x8::splat(simd, 0.0));
        let sliding = Slider {
            spring: spring * sideways,
            dashpot: dashpot * side_damping,
            limit: friction * load.abs(),
        };
        let arm = rolling_friction * radius;
        let rolling = Slider {
            spring: arm * arm * spring * 2.25,
            dashpot: arm * radius * impedance,
            limit: arm * load.abs(),
        };
        (load, [sliding, rolling])
    }
}

#[inline(always)]
fn splat<S: Simd>(simd: S, four: &[f32]) -> (Vectors<S>, f32x8<S>) {
    let splat = f32x8::splat;
    let three = Vectors(
        splat(simd, four[0]),
        splat(simd, four[1]),
        splat(simd, four[2]),
    );
    (three, splat(simd, four[3]))
}

/// Eight of [`Touch`](crate::dynamics::soft::touch::Touch), in the world's units.
pub struct Touches<S: Simd> {
    /// The other lanes hold pairs that are apart.
    pub are_real: mask32x8<S>,
    pub normal: Vectors<S>,
    pub overlap: f32x8<S>,
    pub radius: f32x8<S>,
    pub mass: f32x8<S>,
    pub velocity: Vectors<S>,
    pub spin: Vectors<S>,
    /// Of the two grains.
    pub radii: [f32x8<S>; 2],
}

/// Springs and dashpots in the tangent plane, which slip past a limit.
pub struct Slider<S: Simd> {
    spring: f32x8<S>,
    dashpot: f32x8<S>,
    limit: f32x8<S>,
}

impl<S: Simd> Slider<S> {
    /// Returns the opposite of the resistance.
    #[inline(always)]
    pub fn resist(
        &self,
        history: &mut Vectors<S>,
        rate: Vectors<S>,
        normal: Vectors<S>,
        dt: f32,
    ) -> Vectors<S> {
        let (simd, rate) = (self.limit.simd, rate.across(normal));
        let stretch = history.across(normal) + rate * f32x8::splat(simd, dt);
        let damping = rate * self.dashpot;
        let pull = stretch * self.spring + damping;
        let size = pull.dot(pull).sqrt();
        let (slips, grips) = (size.simd_gt(self.limit), self.limit.simd_gt(0.0));
        let pull = (pull * (self.limit / size)).or(slips, pull);
        let slipped = (pull - damping) * (f32x8::splat(simd, 1.0) / self.spring);
        *history = slipped.or(slips, stretch).or_zero(grips);
        pull.or_zero(grips)
    }
}
