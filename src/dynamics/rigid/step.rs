//! The settings of one step, which all its stages share.

use glam::DVec3;

use super::body::{Body, BodyPair};
use crate::contact::SurfaceProperties;
use crate::dynamics::solver::Physics;
use crate::dynamics::travel::{Mover, check_travel, is_enclosed};
use crate::{Error, Result};

/// The fewest bodies or pairs that are worth handing to a thread.
pub(super) const CHUNK: usize = 512;

/// Under gravity, a contact counts as resting if it is slower than a body that has fallen for this
/// many steps.
const RESTING_STEPS: f64 = 2.0;

/// The most spacings that a typical body may travel in a step. By then all bodies are partners.
const MAX_TRAVEL: f64 = 100.0;
/// The same for up to [`FEW_BODIES`], for which a step is cheap even so.
const MAX_TRAVEL_OF_FEW: f64 = 1e7;
const FEW_BODIES: u32 = 100;

/// The share of the resting speed below which even a contact that nothing presses is resting.
const UNPRESSED_SHARE: f64 = 0.02;

pub(super) struct Step<'a> {
    pub physics: &'a Physics,
    pub dt: f64,
    /// The simulation's own time step. `dt` is less in a step that is cut short to end at a given
    /// time.
    pub usual_dt: f64,
    /// A contact that closes or parts more slowly than this is resting, and not an impact.
    pub resting_speed: f64,
    /// The index of the first wall, which follows the last body.
    pub first_wall: u32,
}

impl<'a> Step<'a> {
    pub fn new(physics: &'a Physics, dt: f64, usual_dt: f64, bodies: usize) -> Self {
        Self {
            physics,
            dt,
            usual_dt,
            resting_speed: RESTING_STEPS * physics.gravity.length() * usual_dt,
            first_wall: bodies as u32,
        }
    }

    /// The slowest approach that is an impact in the support stage. It is less than the resting
    /// speed at a contact that is pressed less than by gravity, such as that of two balls side by
    /// side on a floor. `load` is the relative acceleration that the contact's force holds back.
    pub fn impact_speed(&self, normal: DVec3, load: f64) -> f64 {
        let pressing = self.physics.gravity.dot(normal).abs() + load;
        (RESTING_STEPS * pressing * self.usual_dt)
            .min(self.resting_speed)
            .max(UNPRESSED_SHARE * self.resting_speed)
    }

    pub fn is_wall(&self, body: u32) -> bool {
        body >= self.first_wall
    }

    /// What to add to `body`'s position for its image nearest to `other`.
    #[inline]
    pub fn image_shift(&self, body: &Body, other: &Body) -> DVec3 {
        self.physics.lattice.nearest(other.position - body.position)
    }

    /// The restitution and the friction of a pair. A wall's own restitution takes precedence.
    pub fn coefficients(&self, pair: BodyPair, bodies: &[Body]) -> SurfaceProperties {
        let [a, b] = pair.map(|body| bodies[body as usize].kind);
        let mut coefficients = self.physics.granular.materials.surface_between(a, b);
        if let Some(wall) = pair[1].checked_sub(self.first_wall) {
            coefficients.restitution = self.physics.walls[wall as usize]
                .restitution
                .unwrap_or(coefficients.restitution);
        }
        coefficients
    }

    /// Refuses an absurd step before it starts. A lone body in free space may take any.
    pub fn check_length(&self, bodies: &[Body]) -> Result<()> {
        let limit = match self.first_wall {
            _ if bodies.len() < 2 => return Ok(()),
            ..=FEW_BODIES => MAX_TRAVEL_OF_FEW,
            _ => MAX_TRAVEL,
        };
        // A few bullets in open space are exact at any speed, so there only the fall counts.
        let counts_speed = self.first_wall > FEW_BODIES || is_enclosed(self.physics);
        let movers = bodies[..self.first_wall as usize].iter().map(|body| Mover {
            position: body.position,
            speed: match (body.is_frozen, counts_speed) {
                (true, _) => 0.0,
                (false, true) => body.velocity.length() + self.resting_speed,
                (false, false) => self.resting_speed,
            },
            radius: body.radius,
        });
        check_travel(movers, self.dt, limit, self.physics)
    }

    /// The error for a step that is far too long, with what gave that away.
    pub fn too_long(&self, symptom: &str) -> Error {
        let reason = format!(
            "is {:?}, and {symptom} in one step; use a shorter one",
            self.dt
        );
        Error::setting("dt", reason)
    }
}
