use std::io::Write;

use cellide::{
    Backend, ContactLaw, Interaction, Particle, Simulation, SimulationBuilder, Solver, Wall,
};

pub const DOWN: [f64; 3] = [0.0, 0.0, -1.0];

/// The back ends that can be tested here. Each is printed, so that a failure shows which it was.
pub fn backends() -> impl Iterator<Item = Backend> {
    let has_gpu = !cellide::adapters().is_empty();
    if !has_gpu {
        assert!(std::env::var_os("CELLIDE_REQUIRE_GPU").is_none());
        // Not `eprintln!`, which the test harness hides.
        let notice = b"GPU NOT TESTED: no adapter\n";
        std::io::stderr().write_all(notice).unwrap();
    }
    let both = [Backend::Cpu, Backend::Gpu].into_iter();
    (both.take(1 + usize::from(has_gpu))).inspect(|backend| println!("on the {backend}"))
}

pub fn soft(backend: Backend, grains: impl Into<Vec<Particle>>) -> SimulationBuilder {
    (Simulation::builder(grains).solver(Solver::Soft)).backend(backend)
}

/// Unit grains on springs of 10,000, with a friction of 0.5 and a restitution of 0.3.
pub fn springy(backend: Backend, grains: impl Into<Vec<Particle>>) -> SimulationBuilder {
    let contact = Interaction::new().with_stiffness(1e4).with_restitution(0.3);
    let builder = soft(backend, grains).contact_law(ContactLaw::Hooke);
    builder.interaction(contact).dt(2e-3)
}

pub fn grain(position: [f64; 3]) -> Particle {
    Particle::new(position, 0.5)
}

/// A grain that a floor at z = 0 just carries, under [`springy`] and unit gravity.
pub fn resting() -> Particle {
    grain([0.0, 0.0, 0.5 - 1e-4])
}

pub fn floor() -> Wall {
    Wall::plane([0.0; 3], [0.0, 0.0, 1.0])
}

pub fn grains(simulation: &Simulation) -> Vec<Particle> {
    simulation.state().unwrap().into_particles()
}

pub fn after(builder: SimulationBuilder, time: f64) -> Simulation {
    let mut simulation = builder.build().unwrap();
    simulation.advance(time).unwrap();
    simulation
}

#[track_caller]
pub fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!(
        (found - expected).abs() <= tolerance,
        "{found} is not within {tolerance} of {expected}"
    );
}

#[track_caller]
pub fn assert_says<T: std::fmt::Debug>(result: cellide::Result<T>, words: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(words), "{message:?} lacks {words:?}");
}
