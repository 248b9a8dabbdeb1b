//! Scenes that several tests use.

use cellide::scene::{Gas, Preset};
use cellide::{
    Backend, Form, Interaction, Particle, Simulation, SimulationBuilder, Solver, State, Wall,
};
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus;

pub const G: f64 = 9.81;

pub fn rigid(bodies: impl IntoIterator<Item = (Particle, Form)>) -> SimulationBuilder {
    at_default_step(bodies).dt(1.0 / 60.0)
}

pub fn at_default_step(bodies: impl IntoIterator<Item = (Particle, Form)>) -> SimulationBuilder {
    let (particles, forms): (Vec<_>, Vec<_>) = bodies.into_iter().unzip();
    let builder = Simulation::builder(particles).forms(forms);
    builder.solver(Solver::Rigid).backend(Backend::Cpu)
}

pub fn floor() -> Wall {
    Wall::plane([0.0; 3], [0.0, 0.0, 1.0])
}

/// On a floor with this friction, under gravity that leans towards x by this angle.
pub fn on_slope(builder: SimulationBuilder, friction: f64, angle: f64) -> SimulationBuilder {
    (builder.wall(floor()).restitution(0.0))
        .gravity([G * angle.sin(), 0.0, -G * angle.cos()])
        .interaction(Interaction::new().with_friction(friction))
}

pub fn bin(bodies: usize) -> SimulationBuilder {
    let (particles, domain) = Preset::Boxes.generate(Gas::new(bodies)).unwrap();
    let forms = Preset::Boxes.forms(&particles);
    Preset::Boxes.configure(Simulation::builder(particles).forms(forms), domain)
}

pub fn within<const N: usize>(random: &mut Xoshiro256PlusPlus, size: f64) -> [f64; N] {
    std::array::from_fn(|_| random.random_range(-size..size))
}

pub fn energy(state: &State) -> f64 {
    state.kinetic_energy() + state.rotational_energy() + state.potential_energy()
}

pub fn after(builder: SimulationBuilder, time: f64) -> Vec<Particle> {
    let mut simulation = builder.build().unwrap();
    simulation.advance(time).unwrap();
    simulation.state().unwrap().into_particles()
}

#[track_caller]
pub fn assert_near(found: f64, wanted: f64, tolerance: f64) {
    assert!(
        (found - wanted).abs() <= tolerance,
        "{found} is not within {tolerance} of {wanted}"
    );
}
