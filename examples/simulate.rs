//! Simulates a gas of hard spheres with no window, and measures its pressure.
//!
//! `cargo run --release --example simulate -- 2000000`

use std::time::Instant;

use cellide::Simulation;
use cellide::scene::Gas;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let bodies = std::env::args()
        .nth(1)
        .map_or(Ok(2_000_000), |text| text.parse())?;
    let (particles, domain) = Gas::new(bodies).packing(0.3).generate()?;
    let mut simulation = Simulation::builder(particles).domain(domain).build()?;

    println!("collisions  per second  PV/NkT (3.984 once the lattice has melted)");
    for _ in 0..6 {
        let started = Instant::now();
        simulation.reset_clock();
        simulation.advance(0.25)?;
        let totals = simulation.totals();
        let rate = totals.collisions as f64 / started.elapsed().as_secs_f64();
        let pressure = totals.compressibility().unwrap_or(f64::NAN);
        println!("{:10}  {rate:10.0}  {pressure:.3}", totals.collisions);
    }
    println!(
        "largest overlap: {:.1e}",
        simulation.state()?.max_overlap()?
    );
    Ok(())
}
