//! Kicks and drifts the grains of a patch in f64, and adds the walls' forces on the way.

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, f64x4};
use glam::{BVec3, DVec3};

use super::forces::Motion;
use super::lanes::transpose;
use super::patch::{Load, Patch};
use crate::Sphere;
use crate::contact::{MAX_SERVOS, Placed, ServoSums};
use crate::dynamics::soft::geometry::lever_arm;
use crate::dynamics::soft::history::{ContactLoad, History};
use crate::dynamics::soft::law::INERTIA;
use crate::dynamics::soft::stepper::{Cause, Grain, Halt, MAX_OVERLAP, MAX_TRAVEL, World};
use crate::dynamics::soft::wall_contacts::{Scratch, WallContact, WallsNow};
use crate::geometry::Lattice;
use crate::prefetch::prefetch_past;

/// How many grains go through each stage of a step before the next begins.
const BATCH: usize = 64;

/// More grains than this do not stay in the cache. The kick then has too little work to hide its
/// waits for memory, so the drift asks for the next batch.
const CACHED_GRAINS: usize = 50_000;

/// One patch's part of each array.
pub struct PatchView<'a> {
    pub patch: &'a mut Patch,
    pub ids: &'a [u32],
    pub grains: &'a mut [Grain],
    pub places: &'a mut [Sphere<f64>],
    pub motions: &'a mut [Motion],
}

/// What a pass found out about the grains that it moved.
#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub halt: Option<Halt>,
    /// That of the fastest grain.
    pub speed_squared: f64,
    /// For each servo, in the order of the walls.
    pub servo_sums: [ServoSums; MAX_SERVOS],
}

impl Outcome {
    pub fn merge(mut self, other: Self) -> Self {
        (self.servo_sums.iter_mut().zip(other.servo_sums))
            .for_each(|(ours, theirs)| *ours += theirs);
        let halts = self.halt.into_iter().chain(other.halt);
        Self {
            halt: halts.min_by_key(|halt| halt.grain),
            speed_squared: self.speed_squared.max(other.speed_squared),
            ..self
        }
    }
}

#[derive(Default)]
struct WallScratch {
    resolving: Scratch,
    servo_sums: [ServoSums; MAX_SERVOS],
}

pub struct Integrator<'a> {
    /// The walls that have a servo.
    servo_walls: Vec<usize>,
    world: &'a World,
    lattice: Lattice,
    dt: f64,
    least_radius: f64,
    prefetches: bool,
    force_unit: f64,
    /// The corners of the box with its tilt taken out. Along an axis that is not periodic, they are
    /// at the world's range.
    upright: [DVec3; 2],
    /// The tilts xy, xz and yz, over the lengths that they build up along.
    shear: [f64; 3],
}

/// Constants that a step keeps in registers. Each vector holds x, y, z and a fourth number.
#[derive(Clone, Copy)]
struct Constants<S: Simd> {
    half_step: f64x4<S>,
    /// A position between these corners is in range, and needs no wrapping.
    unwrapped_bounds: [f64x4<S>; 2],
    /// Convert the two halves of a [`Motion`] to the world's units.
    scales: [f64x4<S>; 2],
}

impl<S: Simd> Constants<S> {
    /// The fourth numbers of the vectors must be the grain's inverse mass and its radius.
    #[inline(always)]
    fn store_motion(self, velocity: f64x4<S>, spin: f64x4<S>, motion: &mut Motion) {
        let [speed_scale, spin_scale] = self.scales;
        (velocity * speed_scale)
            .narrow(spin * spin_scale)
            .store_array(motion);
    }
}

/// It may pass over a velocity that is not a number.
#[inline(always)]
fn top_speed_squared<S: Simd>(simd: S, velocities: &[[f64; 4]; BATCH]) -> f64 {
    let mut top = f64x4::splat(simd, 0.0);
    for [a, b, c, d] in velocities.as_chunks().0 {
        let load = f64x4::load_array_ref;
        let [x, y, z, _] = transpose([load(simd, a), load(simd, b), load(simd, c), load(simd, d)]);
        let squares = x * x + y * y + z * z;
        top = squares.simd_gt(top).select(squares, top);
    }
    top.to_array().into_iter().fold(0.0, f64::max)
}

#[inline(always)]
fn wide<S: Simd>(simd: S, vector: DVec3, fourth: f64) -> f64x4<S> {
    f64x4::load_array(simd, vector.extend(fourth).into())
}

#[inline(always)]
fn narrow<S: Simd>(vector: f64x4<S>) -> DVec3 {
    DVec3::from_slice(vector.as_slice())
}

impl<'a> Integrator<'a> {
    pub fn new(world: &'a World, dt: f64, least_radius: f64, grains: usize) -> Self {
        let domain = world.domain;
        let range = DVec3::splat(world.range.next_down());
        let periodic = BVec3::from([0, 1, 2].map(|axis| domain.is_periodic(axis)));
        let slope = |tilt: usize, axis| match domain.length(axis) {
            0.0 => 0.0,
            length => domain.tilt()[tilt] / length,
        };
        Self {
            servo_walls: world.walls.servos().map(|(wall, _)| wall).collect(),
            world,
            lattice: Lattice::new(domain),
            dt,
            least_radius,
            prefetches: grains > CACHED_GRAINS,
            force_unit: world.units.mass * world.units.length / world.units.time.powi(2),
            upright: [
                DVec3::select(periodic, domain.min().into(), -range),
                DVec3::select(periodic, domain.max().into(), range),
            ],
            shear: [slope(0, 1), slope(1, 2), slope(2, 2)],
        }
    }

    #[inline(always)]
    fn constants<S: Simd>(&self, simd: S) -> Constants<S> {
        let units = self.world.units;
        let [low, high] = self.upright;
        let high = if self.shear == [0.0; 3] { high } else { low };
        let speed = DVec3::splat(units.time / units.length);
        let spin = DVec3::splat(units.time);
        Constants {
            half_step: wide(simd, DVec3::splat(0.5 * self.dt), 0.0),
            unwrapped_bounds: [wide(simd, low, f64::MIN), wide(simd, high, f64::MAX)],
            scales: [
                wide(simd, speed, units.mass),
                wide(simd, spin, units.length.recip()),
            ],
        }
    }

    /// Fills `places` and `motions` for the forces of the next step, without moving any grain.
    #[inline(always)]
    pub fn prepare<S: Simd>(&self, simd: S, view: PatchView) -> Outcome {
        let constants = self.constants(simd);
        let mut outcome = Outcome::default();
        let published = view.places.iter_mut().zip(view.motions);
        for (grain, (place, motion)) in view.grains.iter().zip(published) {
            let inverse_mass = f64::from(!grain.is_frozen) / grain.mass;
            let position = wide(simd, grain.position, grain.radius);
            let velocity = wide(simd, grain.velocity, inverse_mass);
            self.store_place(constants, position, velocity, place);
            constants.store_motion(velocity, wide(simd, grain.spin, grain.radius), motion);
            outcome.speed_squared = outcome.speed_squared.max(grain.velocity.length_squared());
        }
        outcome
    }

    /// Takes a step with the patch's loads, clears them, and prepares the next. Several short loops, rather
    /// than one long one, let the processor work on more grains at once.
    #[inline(always)]
    pub fn step<S: Simd>(&self, simd: S, mut view: PatchView, walls: &[Placed]) -> Outcome {
        let mut outcome = Outcome {
            servo_sums: self.add_all_wall_forces(&mut view, walls),
            ..Outcome::default()
        };
        let constants = self.constants(simd);
        let half_step = constants.half_step;
        let [low, high] = constants.unwrapped_bounds;
        // The rows of frozen grains keep what an earlier batch left, which has been counted already.
        let mut velocities = [[0.0; 4]; BATCH];
        for (grains, first) in view.grains.chunks_mut(BATCH).zip((0..).step_by(BATCH)) {
            let batch = first..first + grains.len();
            let loads = &mut view.patch.loads[batch.clone()];
            let motions = &mut view.motions[batch.clone()];
            self.kick(simd, grains, loads, &mut velocities);
            for ((grain, motion), velocity) in grains.iter().zip(&mut *motions).zip(&velocities) {
                if !grain.is_frozen {
                    let inverse_mass = motion[3];
                    let spin = wide(simd, grain.spin, grain.radius);
                    constants.store_motion(f64x4::load_array_ref(simd, velocity), spin, motion);
                    motion[3] = inverse_mass;
                }
            }
            let fastest = top_speed_squared(simd, &velocities);
            outcome.speed_squared = outcome.speed_squared.max(fastest);
            let are_slow = self.is_slow(fastest, self.least_radius);

            let each = grains
                .iter_mut()
                .zip(loads)
                .zip(&mut view.places[batch])
                .zip(&velocities);
            for (index, (((grain, load), place), velocity)) in each.enumerate() {
                if self.prefetches {
                    prefetch_past(grain, BATCH);
                    prefetch_past(load, BATCH);
                    prefetch_past(place, BATCH);
                    prefetch_past(&motions[index], BATCH);
                }
                let is_crushed = std::mem::take(load)[7].to_bits() != 0;
                if grain.is_frozen {
                    continue;
                }
                let start = wide(simd, grain.position, grain.radius);
                let before = wide(simd, grain.velocity, 0.0);
                grain.velocity = DVec3::from_slice(velocity);
                let velocity = f64x4::load_array_ref(simd, velocity);
                // Nearly always, none of the three half steps leaves the box.
                let middle = start + before * half_step;
                let shift = velocity * half_step;
                let end = middle + shift;
                let next = end + shift;
                let is_inside = middle.simd_ge(low)
                    & middle.simd_lt(high)
                    & next.simd_ge(low)
                    & next.simd_lt(high);
                if is_inside.all_true() && are_slow && !is_crushed {
                    grain.position = narrow(end);
                    next.store_array(bytemuck::cast_mut(place));
                    continue;
                }
                let (middle, _) = self.drift(constants, start, before, &mut grain.image);
                let (end, is_far) = self.drift(constants, middle, velocity, &mut grain.image);
                grain.position = narrow(end);
                self.store_place(constants, end, velocity, place);
                let is_slow = self.is_slow(grain.velocity.length_squared(), grain.radius);
                if is_crushed || !is_slow || is_far {
                    record_halt(
                        &mut outcome.halt,
                        view.ids[first + index],
                        is_crushed,
                        is_slow,
                    );
                }
            }
        }
        outcome
    }

    #[inline(always)]
    fn is_slow(&self, speed_squared: f64, radius: f64) -> bool {
        speed_squared * (self.dt * self.dt) <= (MAX_TRAVEL * radius).powi(2)
    }

    /// Updates the grains' spins, and gives their new velocities. The drift still needs the old ones.
    #[inline(always)]
    fn kick<S: Simd>(
        &self,
        simd: S,
        grains: &mut [Grain],
        loads: &[Load],
        velocities: &mut [[f64; 4]; BATCH],
    ) {
        let impulse = self.force_unit * self.dt;
        let turn = impulse * self.world.units.length / INERTIA;
        let fall = wide(simd, self.world.gravity * self.dt, 0.0);
        for ((grain, load), velocity) in grains.iter_mut().zip(loads).zip(velocities) {
            if !grain.is_frozen {
                let Grain { mass, radius, .. } = *grain;
                let (force, torque) = f32x8::load_array_ref(simd, load).widen();
                (wide(simd, grain.velocity, 0.0) + (force * (impulse / mass) + fall))
                    .store_array(velocity);
                grain.spin = narrow(
                    wide(simd, grain.spin, mass) + torque * (turn / (mass * radius * radius)),
                );
            }
        }
    }

    /// Adds the walls' forces to the patch's loads, and returns what they add to each servo's sums.
    #[inline(always)]
    fn add_all_wall_forces(
        &self,
        view: &mut PatchView,
        placed: &[Placed],
    ) -> [ServoSums; MAX_SERVOS] {
        let walls = WallsNow {
            world: self.world,
            lattice: &self.lattice,
            placed,
        };
        let mut scratch = WallScratch::default();
        let mut listed = &mut view.patch.wall_contacts[..];
        while let Some(&WallContact { slot, part, .. }) = listed.first() {
            let (mut wall, mut count) = (part as usize, 1);
            if wall >= placed.len() {
                wall = self.world.walls.wall_of(part).0;
                let end = self.world.walls.parts(wall).end;
                count = listed
                    .iter()
                    .take_while(|own| own.slot == slot && own.part < end)
                    .count();
            }
            let own = listed.split_off_mut(..count).unwrap_or_default();
            let index = slot as usize - view.patch.slots.start;
            let at_middle = Grain {
                position: view.places[index].centre.into(),
                ..view.grains[index]
            };
            let load = &mut view.patch.loads[index];
            self.add_wall_forces(&at_middle, (&walls, wall), own, load, &mut scratch);
        }
        scratch.servo_sums
    }

    /// Adds the forces and torques of one wall's parts to the grain's load.
    #[inline(always)]
    fn add_wall_forces(
        &self,
        grain: &Grain,
        (walls, wall): (&WallsNow, usize),
        listed: &mut [WallContact],
        load: &mut Load,
        scratch: &mut WallScratch,
    ) {
        let world = self.world;
        if grain.is_frozen {
            return (listed.iter_mut()).for_each(|listed| listed.history = History::default());
        }
        let law = world.law(grain.row.into(), world.rows + wall);
        walls.resolve(
            grain,
            wall,
            listed,
            &mut scratch.resolving,
            #[inline(always)]
            |listed, contact| {
                let ContactLoad {
                    force,
                    couple,
                    impedance,
                } = listed.history.advance(law, contact, self.dt);
                let scale = self.force_unit.recip();
                let torque = (lever_arm(contact, grain.radius).cross(force) + couple)
                    * (scale / world.units.length);
                for axis in 0..3 {
                    load[axis] += (force[axis] * scale) as f32;
                    load[4 + axis] += torque[axis] as f32;
                }
                load[7] += f32::from(contact.overlap > MAX_OVERLAP * grain.radius);
                if let Some(servo) = &world.walls[wall].motion.drive.servo {
                    let earlier = self.servo_walls.partition_point(|&other| other < wall);
                    scratch.servo_sums[earlier] += servo.sums(force, impedance);
                }
            },
        );
    }

    /// The position half a step later, wrapped into the box, and whether it is out of range.
    #[inline(always)]
    fn drift<S: Simd>(
        &self,
        constants: Constants<S>,
        from: f64x4<S>,
        velocity: f64x4<S>,
        image: &mut [i32; 3],
    ) -> (f64x4<S>, bool) {
        let position = from + velocity * constants.half_step;
        let [low, high] = constants.unwrapped_bounds;
        if (position.simd_ge(low) & position.simd_lt(high)).all_true() {
            return (position, false);
        }
        let (wrapped, is_far) = self.wrapped(narrow(position), image);
        (wide(from.simd, wrapped, from[3]), is_far)
    }

    #[cold]
    fn wrapped(&self, mut position: DVec3, image: &mut [i32; 3]) -> (DVec3, bool) {
        let [xy, xz, yz] = self.shear;
        let corner = self.world.domain.min();
        let mut upright = position;
        upright.y -= yz * (position.z - corner[2]);
        upright.x -= xz * (position.z - corner[2]) + xy * (upright.y - corner[1]);
        if !(upright.cmpge(self.upright[0]) & upright.cmplt(self.upright[1])).all() {
            self.lattice.wrap(&mut position, image);
        }
        let is_near = position.abs().cmplt(DVec3::splat(self.world.range)).all();
        (position, !is_near)
    }

    /// Writes the grain's position at the middle of the next step, for the force pass. The fourth number of
    /// its `position` must be its radius.
    #[inline(always)]
    fn store_place<S: Simd>(
        &self,
        constants: Constants<S>,
        position: f64x4<S>,
        velocity: f64x4<S>,
        place: &mut Sphere<f64>,
    ) {
        let (mut middle, is_far) = self.drift(constants, position, velocity, &mut [0; 3]);
        // A grain that would fly this far halts the run in its next step. Leave it where it is
        // until then, or the pair search would fail first, with a less helpful error.
        if is_far && !middle.abs().simd_lt(2.0 * self.world.range).all_true() {
            middle = position;
        }
        middle.store_array(bytemuck::cast_mut(place));
    }
}

/// Keeps the halt of the grain with the lowest id.
#[cold]
fn record_halt(halt: &mut Option<Halt>, grain: u32, is_crushed: bool, is_slow: bool) {
    let cause = match (is_crushed, is_slow) {
        (true, _) => Cause::Crushed,
        (_, false) => Cause::TooFast,
        _ => Cause::OutOfRange,
    };
    if halt.is_none_or(|known| grain < known.grain) {
        *halt = Some(Halt { grain, cause });
    }
}
