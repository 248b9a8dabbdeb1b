//! The scene that the tests share.

use cellide::Sphere;

/// The neighbours along three axes of a lattice with ten sites a side.
pub const LATTICE_PAIRS: usize = 3 * 9 * 100;

/// Spheres that reach their nearest neighbours, and no others.
pub fn lattice() -> Vec<Sphere> {
    let site = |n: u16| [n % 10, n / 10 % 10, n / 100].map(f32::from);
    (0..1000).map(|n| Sphere::new(site(n), 0.55)).collect()
}
