//! What needs none of cellide's features.

use cellide::{Backend, PairFinder, Particle, Simulation, Wall};
use outside::{LATTICE_PAIRS, lattice};

#[test]
fn every_back_end_finds_the_pairs() -> cellide::Result<()> {
    for backend in [Backend::Auto, Backend::Cpu, Backend::Gpu] {
        let mut finder = PairFinder::new(backend)?;
        assert_eq!(finder.find(&lattice())?.len(), LATTICE_PAIRS, "{backend}");
    }
    Ok(())
}

#[test]
fn a_dropped_ball_returns_to_its_height() -> cellide::Result<()> {
    let mut simulation = Simulation::builder([Particle::new([0.0, 0.0, 1.0], 0.5)])
        .gravity([0.0, 0.0, -1.0])
        .wall(Wall::plane([0.0; 3], [0.0, 0.0, 1.0]))
        .build()?;
    simulation.advance(2.0)?;
    let height = simulation.state()?.particles()[0].position[2];
    assert!((height - 1.0).abs() < 1e-9, "{height}");
    Ok(())
}
