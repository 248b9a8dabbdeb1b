//! The skin of the Verlet lists: how far they look, and when they must be rebuilt.

/// Widths of the skin, in smallest diameters.
const THINNEST: f64 = 0.04;
const INITIAL: f64 = 0.1;
/// With a thicker skin, a listed pair in the smallest periodic box could touch through two images.
const THICKEST: f64 = 0.25;

/// The steps that a list should last. A rebuild costs as much as several, and a thicker skin
/// slows them all.
const TARGET_LIFE: f64 = 80.0;

/// Lists are rebuilt after this many steps anyway, so that the skin thins once grains come to rest.
const LONGEST_LIFE: u32 = 500;

/// The skin changes how much work a step is, and never its result.
#[derive(Clone, Copy)]
pub struct Skin {
    /// The width over `diameter`.
    share: f64,
    /// The smallest diameter of any grain.
    pub diameter: f64,
    /// Steps since the lists were built.
    pub age: u32,
}

impl Default for Skin {
    fn default() -> Self {
        Self {
            share: INITIAL,
            diameter: 1.0,
            age: 0,
        }
    }
}

impl Skin {
    pub fn width(&self) -> f64 {
        self.share * self.diameter
    }

    /// Whether a contact could be missed, once some grain or wall has come this far.
    pub fn is_used_up(&self, travel: f64) -> bool {
        travel > 0.49 * self.width() || self.age >= LONGEST_LIFE
    }

    /// Changes the width to the geometric mean of itself and the width that would have lasted
    /// [`TARGET_LIFE`] steps.
    pub fn adapt(&mut self, travel: f64) {
        let wanted = 2.0 * travel / self.diameter * TARGET_LIFE / f64::from(self.age.max(1));
        self.share = (self.share * wanted).sqrt().clamp(THINNEST, THICKEST);
    }
}
