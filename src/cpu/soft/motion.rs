//! Kicks and drifts the grains of a patch in f64, and adds the walls' forces on the way.

use glam::{DVec3, Vec3};

use super::forces::Motion;
use super::patch::Patch;
use super::walls::Berth;
use crate::Sphere;
use crate::contact::Placed;
use crate::contact::soft::{
    Cause, Grain, Halt, INERTIA, MAX_OVERLAP, MAX_TRAVEL, Springs, Touch, World,
};
use crate::geometry::Lattice;

/// One patch's part of each array.
pub struct Share<'a> {
    pub patch: &'a mut Patch,
    pub ids: &'a [u32],
    pub grains: &'a mut [Grain],
    pub places: &'a mut [Sphere<f64>],
    pub motions: &'a mut [Motion],
    pub travels: &'a mut [Vec3],
}

#[derive(Clone, Copy, Default)]
pub struct Outcome {
    pub halt: Option<Halt>,
    /// The farthest that a grain is from where it was listed, squared, in the world's units.
    pub travel: f32,
}

impl Outcome {
    pub fn merge(self, other: Self) -> Self {
        let halts = self.halt.into_iter().chain(other.halt);
        Self {
            halt: halts.min_by_key(|halt| halt.grain),
            travel: self.travel.max(other.travel),
        }
    }
}

pub struct Mover<'a> {
    world: &'a World,
    lattice: Lattice,
    dt: f64,
    /// The upright box, which is endless along axes that are not periodic.
    inside: [DVec3; 2],
    /// The tilts xy, xz and yz, over the lengths that they build up along.
    shear: Option<[f64; 3]>,
}

impl<'a> Mover<'a> {
    pub fn new(world: &'a World, dt: f64) -> Self {
        let domain = world.domain;
        let periodic = glam::BVec3::from([0, 1, 2].map(|axis| domain.is_periodic(axis)));
        let slope = |tilt: usize, axis| match domain.length(axis) {
            0.0 => 0.0,
            length => domain.tilt()[tilt] / length,
        };
        Self {
            world,
            lattice: Lattice::new(domain),
            dt,
            inside: [
                DVec3::select(periodic, domain.min().into(), DVec3::MIN),
                DVec3::select(periodic, domain.max().into(), DVec3::MAX),
            ],
            shear: (domain.tilt() != [0.0; 3]).then(|| [slope(0, 1), slope(1, 2), slope(2, 2)]),
        }
    }

    /// Sets out where the grains will be for the forces of the next step.
    pub fn prepare(&self, share: Share) -> Outcome {
        let mut outcome = Outcome::default();
        for (index, grain) in share.grains.iter().enumerate() {
            let (place, motion) = (&mut share.places[index], &mut share.motions[index]);
            let travel = self.publish(grain, place, motion, &mut share.travels[index]);
            outcome.travel = outcome.travel.max(travel);
        }
        outcome
    }

    /// Takes a step with the patch's loads, clears them, and prepares the next.
    #[inline(always)]
    pub fn step(&self, share: Share, walls: &[Placed]) -> Outcome {
        let (world, dt, units) = (self.world, self.dt, self.world.units);
        let force_unit = units.mass * units.length / (units.time * units.time);
        let Patch {
            slots,
            loads,
            berths,
            ..
        } = share.patch;
        let (mut berths, mut outcome) = (berths.iter_mut().peekable(), Outcome::default());
        for (index, grain) in share.grains.iter_mut().enumerate() {
            let (load, slot) = (
                std::mem::take(&mut loads[index]),
                (slots.start + index) as u32,
            );
            if grain.is_frozen {
                while berths.next_if(|berth| berth.slot == slot).is_some() {}
                continue;
            }
            let mut force = Vec3::from_slice(&load).as_dvec3() * force_unit;
            let mut torque = Vec3::from_slice(&load[4..]).as_dvec3() * (force_unit * units.length);
            let mut is_crushed = load[7] > 0.0;
            grain.position = self.drift(grain.position, grain.velocity, &mut grain.image);
            while let Some(berth) = berths.next_if(|berth| berth.slot == slot) {
                is_crushed |= self.lean(grain, berth, walls, (&mut force, &mut torque));
            }
            let velocity = grain.velocity + (force * grain.mass.recip() + world.gravity) * dt;
            grain.spin += torque * (dt / (INERTIA * grain.mass * grain.radius * grain.radius));
            let position = self.drift(grain.position, velocity, &mut grain.image);
            (grain.position, grain.velocity) = (position, velocity);

            let is_slow = (velocity * dt).length_squared() <= (MAX_TRAVEL * grain.radius).powi(2);
            let is_far = position.abs().cmpge(DVec3::splat(world.range)).any();
            if is_crushed | !is_slow | is_far {
                let cause = match (is_crushed, is_slow) {
                    (true, _) => Cause::Crushed,
                    (_, false) => Cause::TooFast,
                    _ => Cause::OutOfRange,
                };
                let halt = Some(Halt {
                    grain: share.ids[index],
                    cause,
                });
                outcome = outcome.merge(Outcome { halt, travel: 0.0 });
            }
            let (place, motion) = (&mut share.places[index], &mut share.motions[index]);
            let travel = self.publish(grain, place, motion, &mut share.travels[index]);
            if travel > outcome.travel {
                outcome.travel = travel;
            }
        }
        outcome
    }

    /// Adds a wall's force and torque. Returns whether it crushes the grain.
    #[inline(always)]
    fn lean(
        &self,
        grain: &Grain,
        berth: &mut Berth,
        walls: &[Placed],
        (force, torque): (&mut DVec3, &mut DVec3),
    ) -> bool {
        let (world, wall) = (self.world, berth.wall as usize);
        let Some((touch, _)) = Touch::against(grain, &walls[wall], &self.lattice) else {
            berth.springs = Springs::default();
            return false;
        };
        let law = world.law(grain.row.into(), world.rows + wall);
        let (push, couple) = law.push(&touch, &mut berth.springs, self.dt);
        *force += push;
        *torque += touch.arm(grain.radius).cross(push) + couple;
        touch.overlap > MAX_OVERLAP * grain.radius
    }

    /// Where half a step leads.
    #[inline(always)]
    fn drift(&self, from: DVec3, velocity: DVec3, image: &mut [i32; 3]) -> DVec3 {
        let position = from + velocity * (0.5 * self.dt);
        let mut upright = position;
        if let Some([xy, xz, yz]) = self.shear {
            let corner = self.world.domain.min();
            upright.y -= yz * (position.z - corner[2]);
            upright.x -= xz * (position.z - corner[2]) + xy * (upright.y - corner[1]);
        }
        match (upright.cmpge(self.inside[0]) & upright.cmplt(self.inside[1])).all() {
            true => position,
            false => self.wrapped(position, image),
        }
    }

    #[cold]
    fn wrapped(&self, mut position: DVec3, image: &mut [i32; 3]) -> DVec3 {
        self.lattice.wrap(&mut position, image);
        position
    }

    /// Writes what the grain's partners will see. Returns its squared travel.
    #[inline(always)]
    fn publish(
        &self,
        grain: &Grain,
        place: &mut Sphere<f64>,
        motion: &mut Motion,
        travel: &mut Vec3,
    ) -> f32 {
        let units = self.world.units;
        let mut middle = self.drift(grain.position, grain.velocity, &mut [0; 3]);
        // Such a grain halts the run in this step, but the search would refuse it first.
        if !middle
            .abs()
            .cmplt(DVec3::splat(2.0 * self.world.range))
            .all()
        {
            middle = grain.position;
        }
        let moved = middle - DVec3::from(place.centre);
        *travel += ((moved - self.lattice.nearest(moved)) * units.length.recip()).as_vec3();
        *place = Sphere::new(middle.into(), grain.radius);
        let [u, v, w] = (grain.velocity * (units.time / units.length))
            .as_vec3()
            .into();
        let [p, q, r] = (grain.spin * units.time).as_vec3().into();
        let lightness = (f64::from(!grain.is_frozen) * units.mass * grain.mass.recip()) as f32;
        *motion = [
            u,
            v,
            w,
            lightness,
            p,
            q,
            r,
            (grain.radius * units.length.recip()) as f32,
        ];
        travel.length_squared()
    }
}
