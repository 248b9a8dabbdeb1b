//! What the impulse solver does about bodies that meet.

use super::Partner;

/// How the impulse solver responds to contacts. All but `Rewind` let the bodies fly freely through
/// a step and look only at its end, so a fast body can pass through another or an obstacle.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Response {
    /// Every impact takes effect at its own time.
    #[default]
    Rewind,
    /// Bodies that overlap rebound if they are closing, and are moved out to the surface.
    Project,
    /// Like `Project`, but they end past the surface by the restitution times the depth.
    Reflect,
    /// Overlaps are listed and nothing else: bodies pass through each other and the walls.
    Report,
}

/// A contact found at the end of a step, before any response to it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Penetration {
    /// The body, by its position in the input; of two bodies, the earlier.
    pub body: u32,
    /// What it touches.
    pub partner: Partner,
    /// How far the surfaces overlap; zero if they only touch.
    pub depth: f64,
    /// The unit vector along which `body` would move out.
    pub normal: [f64; 3],
}
