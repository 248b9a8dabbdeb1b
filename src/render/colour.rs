//! What bodies are coloured by, and the colours.

use super::layout::SHADES;

pub type Rgba = [u8; 4];

pub const BACKGROUND: Rgba = [18, 21, 28, 255];
pub const STONE: Rgba = [150, 160, 178, 255];
pub const TRAIL: Rgba = [255, 244, 120, 255];
pub const HIT: Rgba = [245, 35, 45, 255];
pub const TESTED: Rgba = [255, 160, 30, 255];
pub const UNTESTED: Rgba = [70, 100, 165, 255];

/// The colour ramp from low to high values. Its lightness rises all the way, so it also reads in
/// grey.
const RAMP: [[f64; 3]; 5] = [
    [56.0, 78.0, 190.0],
    [36.0, 150.0, 205.0],
    [70.0, 200.0, 150.0],
    [235.0, 205.0, 70.0],
    [255.0, 240.0, 200.0],
];

const TYPES: [Rgba; 8] = [
    [70, 150, 240, 255],
    [245, 120, 55, 255],
    TRAIL,
    [70, 195, 130, 255],
    [220, 110, 190, 255],
    [130, 220, 235, 255],
    [150, 115, 235, 255],
    [225, 220, 210, 255],
];

/// What the colour of a body shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Colouring {
    /// Its speed.
    Speed,
    /// Its type or [kind](crate::Particle::kind). Eight colours repeat.
    Type,
    /// How many other bodies it touches. Hard bodies in a simulation count as touching within a
    /// hundredth of the smallest diameter.
    Contacts,
    /// Force chains: the contacts of soft grains are drawn in place of the bodies, by their force over
    /// the mean.
    Forces,
}

pub fn of_kind(kind: u32) -> Rgba {
    TYPES[kind as usize % TYPES.len()]
}

pub fn ramp() -> [Rgba; SHADES] {
    std::array::from_fn(|shade| {
        let along = (shade * (RAMP.len() - 1)) as f64 / (SHADES - 1) as f64;
        let stop = (along as usize).min(RAMP.len() - 2);
        let from = RAMP[stop];
        let to = RAMP[stop + 1];
        let share = along - stop as f64;
        let [red, green, blue] =
            [0, 1, 2].map(|part| (from[part] + share * (to[part] - from[part])) as u8);
        [red, green, blue, 255]
    })
}
