//! Finds the touching pairs among a million spheres in a periodic box.

use cellide::{Backend, Boundary, Domain, PairFinder, Sphere};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

fn main() -> cellide::Result<()> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let spheres: Vec<Sphere> = (0..1_000_000)
        .map(|_| Sphere::new([(); 3].map(|()| rng.random_range(0.0..120.0)), 0.5))
        .collect();

    let mut finder = PairFinder::new(Backend::Auto)?;
    finder.set_domain(Domain::new([0.0; 3], [120.0; 3], [Boundary::Periodic; 3])?);
    let pairs = finder.find(&spheres)?.sort();

    println!("{} pairs touch, starting with:", pairs.len());
    for pair in pairs.iter().take(3) {
        println!("  {} and {}", pair.i, pair.j);
    }
    println!("They were found on the {}.", finder.report().backend);
    Ok(())
}
