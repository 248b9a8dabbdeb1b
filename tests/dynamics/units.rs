//! No rule depends on the units.

use cellide::scene::{Gas, Preset, Sizes};
use cellide::{Domain, Particle, Solver};

use crate::common::*;

/// Runs a preset with these units of length, mass and time. Returns the steps, the collisions, Z,
/// the kinetic energy's integral and the total energy, in the preset's own units.
fn statistics(preset: Preset, solver: Solver, [length, mass, time]: [f64; 3]) -> [f64; 5] {
    let gas = Gas::new(1000).sizes(Sizes::Uniform { ratio: 1.3 });
    let (bodies, domain) = preset.generate(gas).unwrap();
    let speed = length / time;
    let scaled = |body: &Particle| {
        Particle::new(body.position.map(|x| x * length), body.radius * length)
            .with_velocity(body.velocity.map(|v| v * speed))
            .with_mass(body.mass * mass)
    };
    let corner = domain.max().map(|x| x * length);
    let domain = Domain::new([0.0; 3], corner, domain.boundaries()).unwrap();
    let mut builder = on_cpu(bodies.iter().map(scaled).collect::<Vec<_>>()).domain(domain);
    if preset == Preset::Pile {
        builder = builder.gravity([0.0, 0.0, -speed / time]).restitution(0.97);
    }
    let mut simulation = builder.solver(solver).build().unwrap();
    simulation.advance(6.0 * time).unwrap();
    let totals = simulation.totals();
    let state = simulation.state().unwrap();
    let energy = state.kinetic_energy() + state.potential_energy();
    assert_near(state.max_overlap().unwrap(), 0.0, 1e-3);
    [
        totals.steps as f64,
        totals.collisions as f64,
        totals.compressibility().unwrap(),
        totals.kinetic_integral / (mass * speed * length),
        energy / (mass * speed * speed),
    ]
}

/// Grains of a micrometre and a picogram, with speeds of millimetres a second. Rounding differs,
/// so the paths soon do.
#[test]
fn metres_and_micrometres_give_the_same_statistics() {
    for solver in [Solver::Impulse, Solver::Event] {
        for preset in [Preset::Gas, Preset::Pile] {
            let in_micrometres = statistics(preset, solver, [1.0; 3]);
            let in_metres = statistics(preset, solver, [1e-6, 1e-15, 1e-3]);
            for (found, expected) in in_metres.into_iter().zip(in_micrometres) {
                assert_near(found / expected, 1.0, 0.03);
            }
        }
    }
}
