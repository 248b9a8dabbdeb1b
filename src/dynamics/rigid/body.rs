//! A rigid body, or a wall, and its free flight.

use glam::{DMat3, DQuat, DVec3};

use crate::Wall;
use crate::contact::Surface;
use crate::dynamics::{Form, Particle};
use crate::query::{Ball, OrientedBox, Plane, Solid};

/// Enough for a tumble to reach the last bit, in the small turns that it is taken in.
const TUMBLE_ITERATIONS: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Shape {
    Ball,
    Box { half: DVec3 },
    Plane { normal: DVec3 },
}

/// How a body spent the last step.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Status {
    Free,
    /// The contact solver moved it.
    Held,
    /// It took too many impacts, so the contact solver takes it next.
    Stalled,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub position: DVec3,
    pub orientation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub shape: Shape,
    /// The distances from the centre to the furthest and the nearest part of the surface.
    pub radius: f64,
    pub thinness: f64,
    pub mass: f64,
    /// About its own axes.
    pub inertia: DVec3,
    pub kind: u32,
    pub image: [i32; 3],
    pub is_frozen: bool,
    pub status: Status,
}

impl Body {
    pub fn new(particle: &Particle, form: &Form) -> Self {
        Self {
            position: particle.position.into(),
            orientation: DQuat::from_array(form.orientation),
            velocity: particle.velocity.into(),
            spin: particle.spin.into(),
            shape: (form.half_extents).map_or(Shape::Ball, |half| Shape::Box { half: half.into() }),
            radius: particle.radius,
            thinness: form.thinness(particle.radius),
            mass: particle.mass,
            inertia: form.inertia(particle),
            kind: particle.kind,
            image: [0; 3],
            is_frozen: particle.is_frozen,
            status: Status::Free,
        }
    }

    /// A plane or an obstacle, as a frozen body.
    pub fn of_wall(wall: &Wall) -> Self {
        let (anchor, _, radius) = wall.surface.parts();
        let particle = Particle::new(anchor.into(), radius).with_kind(wall.kind);
        let mut body = Self::new(&particle.frozen(), &Form::SPHERE);
        if let Surface::Plane { normal, .. } = wall.surface {
            (body.shape, body.radius) = (Shape::Plane { normal }, f64::INFINITY);
        }
        // Tolerances follow the thinner of a pair, and a wall should not set them.
        body.thinness = if radius > 0.0 { radius } else { f64::INFINITY };
        body
    }

    pub fn particle(&self) -> Particle {
        Particle {
            position: self.position.into(),
            velocity: self.velocity.into(),
            spin: self.spin.into(),
            radius: self.radius,
            mass: self.mass,
            kind: self.kind,
            is_frozen: self.is_frozen,
        }
    }

    pub fn form(&self) -> Form {
        let half_extents = match self.shape {
            Shape::Box { half } => Some(half.into()),
            _ => None,
        };
        let orientation = self.orientation.to_array();
        Form {
            half_extents,
            orientation,
        }
    }

    #[inline]
    pub fn solid(&self) -> Solid {
        let (centre, radius) = (self.position, self.radius);
        match self.shape {
            Shape::Ball => Ball { centre, radius }.into(),
            Shape::Plane { normal } => Plane {
                point: centre,
                normal,
            }
            .into(),
            Shape::Box { half } => {
                let axes = DMat3::from_quat(self.orientation);
                OrientedBox { centre, half, axes }.into()
            }
        }
    }

    /// The most that the surface moves for each radian that the body turns.
    pub fn lever(&self) -> f64 {
        match self.shape {
            Shape::Box { .. } => self.radius,
            _ => 0.0,
        }
    }

    /// The most that a turn through this angle carries the surface outwards.
    pub fn swing(&self, angle: f64) -> f64 {
        (self.lever() * angle).min((self.lever() - self.thinness).max(0.0))
    }

    pub fn mobility(&self) -> f64 {
        if self.is_frozen {
            0.0
        } else {
            self.mass.recip()
        }
    }

    /// Takes torques to a frame in which the inertia is 1 on every axis. Its transpose brings a spin
    /// back from there. Contacts then need no matrices.
    pub fn levelling(&self) -> DMat3 {
        let scale = if self.is_frozen {
            DVec3::ZERO
        } else {
            self.inertia.sqrt().recip()
        };
        DMat3::from_diagonal(scale) * DMat3::from_quat(self.orientation.conjugate())
    }

    pub fn levelled_spin(&self) -> DVec3 {
        self.inertia.sqrt() * (self.orientation.conjugate() * self.spin)
    }

    /// Whether its spin changes as it turns freely.
    pub fn wobbles(&self) -> bool {
        self.inertia.min_element() < self.inertia.max_element()
    }

    /// A bound on its spin, for as long as nothing touches it.
    pub fn fastest_spin(&self) -> f64 {
        self.levelled_spin().length() / self.inertia.min_element().sqrt()
    }

    /// Flies freely, and returns the steady spin that leads to the same orientation. A turn about
    /// the mean of the first and the last spin keeps both the energy and the angular momentum.
    pub fn fly(&mut self, duration: f64, gravity: DVec3) -> DVec3 {
        self.position += (self.velocity + gravity * (0.5 * duration)) * duration;
        self.velocity += gravity * duration;
        let (mut steady, attitude) = (self.spin, self.orientation);
        if !self.wobbles() {
            self.turn(steady * duration);
            return steady;
        }
        let first = attitude.conjugate() * self.spin;
        let (momentum, mut last) = (self.inertia * first, first);
        for _ in 0..TUMBLE_ITERATIONS {
            steady = first.midpoint(last);
            let next = DQuat::from_scaled_axis(steady * -duration) * momentum / self.inertia;
            let change = std::mem::replace(&mut last, next).distance_squared(next);
            if change <= 1e-31 * first.length_squared() {
                break;
            }
        }
        self.turn(attitude * steady * duration);
        self.spin = self.orientation * last;
        attitude * steady
    }

    /// Moves as the contact solver found. The angular momentum stays, unless energy would be gained.
    pub fn glide(&mut self, shift: DVec3, turn: DVec3) {
        let (before, levelled) = (self.orientation, self.levelled_spin());
        self.position += shift;
        self.turn(turn);
        if self.wobbles() && levelled != DVec3::ZERO {
            let roots = self.inertia.sqrt();
            let after = self.orientation.conjugate() * (before * (levelled * roots)) / roots;
            self.spin = self.orientation * (after.clamp_length_max(levelled.length()) / roots);
        }
    }

    /// By a rotation vector.
    pub fn turn(&mut self, turn: DVec3) {
        if turn != DVec3::ZERO {
            self.orientation = (DQuat::from_scaled_axis(turn) * self.orientation).normalize();
        }
    }
}
