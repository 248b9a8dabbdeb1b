//! A rigid body, or a wall, and its free flight.

use glam::{DMat3, DQuat, DVec3};

use crate::Wall;
use crate::contact::Surface;
use crate::dynamics::{Form, Particle};
use crate::query::{Ball, OrientedBox, Plane, Solid};

/// The most iterations of the implicit midpoint rule in [`Body::fly`]. For the small angles of a
/// leg, that converges to the last bit.
const TUMBLE_ITERATIONS: usize = 20;

/// The indices of two bodies. The first is never frozen, and if neither is, it is the lower.
pub(super) type BodyPair = [u32; 2];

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
    /// The support stage moved it, as a part of an island of resting contacts.
    Supported,
    /// It had too many impacts and was stopped, so the support stage takes it in the next step.
    Stalled,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Body {
    pub position: DVec3,
    pub orientation: DQuat,
    pub velocity: DVec3,
    pub spin: DVec3,
    pub shape: Shape,
    /// The distance from the centre to the furthest point of the surface.
    pub radius: f64,
    /// The distance from the centre to the nearest point of the surface. Tolerances scale with it.
    pub inradius: f64,
    pub mass: f64,
    /// The principal moments of inertia.
    pub inertia: DVec3,
    pub kind: u32,
    /// The periods that it has crossed along each axis.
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
            inradius: form.inradius(particle.radius),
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
            body.shape = Shape::Plane { normal };
            body.radius = f64::INFINITY;
        }
        // A pair's tolerances follow its smaller inradius, which a plane or a point must not set to
        // zero.
        body.inradius = if radius > 0.0 { radius } else { f64::INFINITY };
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
        let centre = self.position;
        let radius = self.radius;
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
    pub fn lever_arm(&self) -> f64 {
        match self.shape {
            Shape::Box { .. } => self.radius,
            _ => 0.0,
        }
    }

    /// The most that a rotation through this angle can move the surface outwards.
    pub fn swing(&self, angle: f64) -> f64 {
        (self.lever_arm() * angle).min((self.lever_arm() - self.inradius).max(0.0))
    }

    pub fn inverse_mass(&self) -> f64 {
        if self.is_frozen {
            0.0
        } else {
            self.mass.recip()
        }
    }

    /// The matrix I^(-1/2) Rᵀ, which takes an angular impulse in the world to the change that it
    /// makes in the [scaled spin](Self::scaled_spin). Its transpose takes a scaled spin back to the
    /// world's angular velocity. It is zero for a frozen body.
    pub fn inertia_scaling(&self) -> DMat3 {
        let scale = if self.is_frozen {
            DVec3::ZERO
        } else {
            self.inertia.sqrt().recip()
        };
        DMat3::from_diagonal(scale) * DMat3::from_quat(self.orientation.conjugate())
    }

    /// The angular velocity in the body's own axes, times the square root of the inertia. In these
    /// coordinates the inertia tensor is the identity, so constraints need no matrices.
    pub fn scaled_spin(&self) -> DVec3 {
        self.inertia.sqrt() * (self.orientation.conjugate() * self.spin)
    }

    /// Whether its moments of inertia differ, so that its angular velocity changes in free flight.
    pub fn wobbles(&self) -> bool {
        self.inertia.min_element() < self.inertia.max_element()
    }

    /// An upper bound on its angular speed in free flight.
    pub fn fastest_spin(&self) -> f64 {
        self.scaled_spin().length() / self.inertia.min_element().sqrt()
    }

    /// Advances the body in free flight. Returns the constant angular velocity that would lead to
    /// the same orientation.
    ///
    /// The body rotates about the mean of its first and last angular velocity, which is found by
    /// iteration. That conserves both the energy and the angular momentum.
    pub fn fly(&mut self, duration: f64, gravity: DVec3) -> DVec3 {
        self.position += (self.velocity + gravity * (0.5 * duration)) * duration;
        self.velocity += gravity * duration;
        let mut mean_spin = self.spin;
        let orientation = self.orientation;
        if !self.wobbles() {
            self.turn(mean_spin * duration);
            return mean_spin;
        }
        let first = orientation.conjugate() * self.spin;
        let momentum = self.inertia * first;
        let mut last = first;
        for _ in 0..TUMBLE_ITERATIONS {
            mean_spin = first.midpoint(last);
            let next = DQuat::from_scaled_axis(mean_spin * -duration) * momentum / self.inertia;
            let change = std::mem::replace(&mut last, next).distance_squared(next);
            if change <= 1e-31 * first.length_squared() {
                break;
            }
        }
        self.turn(orientation * mean_spin * duration);
        self.spin = self.orientation * last;
        orientation * mean_spin
    }

    /// Applies the displacement and the rotation that the support stage found. The angular momentum
    /// is conserved, but is scaled down if the new orientation would give it more energy.
    pub fn glide(&mut self, shift: DVec3, turn: DVec3) {
        let before = self.orientation;
        let scaled = self.scaled_spin();
        self.position += shift;
        self.turn(turn);
        if self.wobbles() && scaled != DVec3::ZERO {
            let roots = self.inertia.sqrt();
            let after = self.orientation.conjugate() * (before * (scaled * roots)) / roots;
            self.spin = self.orientation * (after.clamp_length_max(scaled.length()) / roots);
        }
    }

    /// Rotates the body by a rotation vector: the axis times the angle.
    pub fn turn(&mut self, turn: DVec3) {
        if turn != DVec3::ZERO {
            self.orientation = (DQuat::from_scaled_axis(turn) * self.orientation).normalize();
        }
    }
}
