//! What the soft solver refuses, and how it stops.

use cellide::{
    Backend, Boundary, Domain, Error, Inlet, Material, Outlet, Particle, Simulation, Solver, Wall,
};

use crate::common::*;

#[test]
fn a_bad_setting_is_named_with_its_range() {
    let one = || springy(Backend::Cpu, [resting()]);
    let cube = |side| Domain::new([-1.0; 3], [side; 3], [Boundary::Periodic; 3]).unwrap();
    let z = [0.0, 0.0, 1.0];
    let slanted = [1.0, 1.0, 0.0];
    let spout = |rate, grains: &[Particle]| Inlet::new([0.0; 3], [1.0; 3], rate, grains);
    for (builder, words) in [
        (one().dt(0.1), "above the stability limit of 3.9"),
        (one().material(Material::new(-1.0)), "youngs_modulus"),
        (
            one().material(Material::new(1.0).with_poissons_ratio(0.6)),
            "to 0.5",
        ),
        (one().domain(cube(1.0)), "2.5 times the largest diameter"),
        (
            one().wall(Wall::cylinder([0.0; 3], [0.0; 3], 2.0)),
            "not zero",
        ),
        (
            one().wall(Wall::cylinder([5.0; 3], z, 2.0)),
            "deep in wall number 0",
        ),
        (one().wall(Wall::plate([0.0; 3], z, -1.0)), "radius of -1.0"),
        (
            one().wall(floor().with_velocity([f64::NAN; 3])),
            "must be finite",
        ),
        (
            one()
                .domain(cube(9.0))
                .wall(Wall::pillar([4.0; 3], slanted, 1.0)),
            "right angle",
        ),
        (one().inlet(spout(0.0, &[resting()])), "rate of 0.0"),
        (one().inlet(spout(1.0, &[])), "no grain to copy"),
        (
            one().outlet(Outlet::within([1.0; 3], [0.0; 3])),
            "the first the lower",
        ),
        (
            springy(Backend::Cpu, [Particle::new([0.0; 3], 0.0)]),
            "needs one above 0",
        ),
        (springy(Backend::Cpu, [grain([1e12; 3])]), "move the scene"),
        (
            springy(Backend::Cpu, [resting(), grain([0.5, 0.0, 0.5])]),
            "relax them",
        ),
        (
            soft(Backend::Cpu, [resting()]).material_of(1, Material::new(1.0)),
            "kind 0 has none",
        ),
    ] {
        assert_says(builder.build(), words);
    }
}

#[test]
fn a_hard_solver_refuses_what_it_would_ignore() {
    let one = || Simulation::builder([grain([0.0, 0.0, 1.0])]);
    for builder in [
        one().material(Material::new(1e6)),
        one().wall(floor().with_velocity([1.0, 0.0, 0.0])),
        one().wall(Wall::plate([0.0; 3], DOWN, 1.0)),
        one().outlet(Outlet::beyond([0.0; 3], DOWN)),
        Simulation::builder([resting().frozen()]),
        one()
            .solver(Solver::Rigid)
            .material(Material::new(1e6).with_twisting_friction(0.1)),
    ] {
        assert_says(builder.build(), "needs the soft solver");
    }
    assert_says(
        one().build().unwrap().forces(),
        "only under the soft solver",
    );
}

#[test]
fn a_crushed_grain_stops_the_run_at_its_step_and_can_be_freed() {
    let press = Wall::plane([0.0, 0.0, 1.0], DOWN).with_velocity(DOWN);
    for backend in backends() {
        let builder = springy(backend, [grain([5.0, 0.0, 9.0]).frozen(), resting()]);
        let mut simulation = builder.wall(floor()).wall(press.clone()).build().unwrap();
        let Err(Error::BlowUp { step, id, .. }) = simulation.advance_steps(1000) else {
            panic!("the grain was not crushed");
        };
        assert_eq!((id, step), (1, simulation.totals().steps));
        assert_near(simulation.time(), 0.8, 0.01);
        assert_says(
            simulation.set_walls(&[floor(), Wall::plate([0.0; 3], DOWN, 0.0)]),
            "relax",
        );
        simulation.set_walls(&[]).unwrap();
        simulation.step().unwrap();
    }
}

#[test]
fn a_grain_that_falls_for_ever_is_not_lost_in_silence() {
    for backend in backends() {
        let builder = springy(backend, [resting()]).gravity([0.0, 0.0, -100.0]);
        assert_says(
            builder.build().unwrap().advance(1.0),
            "step 313: grain 0 moved",
        );
    }
}
