use cellide::scene::Gas;
use cellide::{Backend, Boundary, Domain, Particle, Simulation, SimulationBuilder, Solver};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

pub fn on_cpu(particles: impl Into<Vec<Particle>>) -> SimulationBuilder {
    Simulation::builder(particles).backend(Backend::Cpu)
}

/// The hard-sphere solvers. Each is printed, so that a failure shows which it was.
pub fn solvers() -> impl Iterator<Item = Solver> {
    let both = [Solver::Impulse, Solver::Event].into_iter();
    both.inspect(|solver| println!("the {solver} solver"))
}

pub fn solved_by(solver: Solver, particles: impl Into<Vec<Particle>>) -> SimulationBuilder {
    on_cpu(particles).solver(solver)
}

pub fn particles(simulation: &Simulation) -> Vec<Particle> {
    simulation.state().unwrap().into_particles()
}

pub fn cube(side: f64, boundary: Boundary) -> Domain {
    Domain::new([0.0; 3], [side; 3], [boundary; 3]).unwrap()
}

/// Walls at x = 0 and `length`, and nothing else.
pub fn corridor(length: f64) -> Domain {
    let boundaries = [Boundary::Wall, Boundary::Open, Boundary::Open];
    Domain::new([0.0; 3], [length, 0.0, 0.0], boundaries).unwrap()
}

/// A body of unit diameter and mass on the x axis.
pub fn bead(x: f64, speed: f64) -> Particle {
    Particle::new([x, 0.0, 0.0], 0.5).with_velocity([speed, 0.0, 0.0])
}

/// A periodic gas with radii from 0.25 to 0.5 and masses from 0.2 to 5.
pub fn mixed_gas(bodies: usize, dim: usize, seed: u64) -> (Vec<Particle>, Domain) {
    let gas = Gas::new(bodies).dim(dim).packing(0.5).seed(seed);
    let (mut particles, domain) = gas.generate().unwrap();
    let mut random = Xoshiro256PlusPlus::seed_from_u64(seed);
    for particle in &mut particles {
        particle.radius = random.random_range(0.25..0.5);
        particle.mass = random.random_range(0.2..5.0);
    }
    (particles, domain)
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}
