//! A run gives the same bits on any number of threads, on either back end, and when it is
//! restarted.

use cellide::{Backend, Boundary, Error, Simulation, Totals};

use crate::adapter::or_skip;
use crate::common::*;

/// An elastic gas, and an inelastic one falling in a box. Each is several blocks of the solver.
fn scenes(backend: Backend) -> Result<[Simulation; 2], Error> {
    let (start, domain) = mixed_gas(10_000, 3, 5);
    let builder = Simulation::builder(start).backend(backend);
    let falling = builder
        .clone()
        .domain(cube(domain.max()[0], Boundary::Wall));
    let falling = falling.gravity([0.0, 0.0, -9.0]).restitution(0.3).dt(0.02);
    Ok([builder.domain(domain).build()?, falling.build()?])
}

fn outcome(mut simulation: Simulation) -> (u64, Totals) {
    (0..8).for_each(|_| simulation.step().unwrap());
    (simulation.state().unwrap().hash(), simulation.totals())
}

#[test]
fn the_thread_count_in_a_resting_pile() {
    let (start, domain) = mixed_gas(1500, 2, 5);
    let walled =
        cellide::Domain::new([0.0; 2], [domain.max()[0]; 2], [cellide::Boundary::Wall; 2]).unwrap();
    let run = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        pool.build().unwrap().install(|| {
            let builder = on_cpu(start.clone()).domain(walled).restitution(0.3);
            let mut simulation = builder.gravity([0.0, -20.0, 0.0]).dt(0.01).build().unwrap();
            simulation.advance(1.0).unwrap();
            (simulation.state().unwrap().hash(), simulation.totals())
        })
    };
    let alone = run(1);
    assert!(alone.1.projections > 10);
    assert_eq!(alone, run(3));
}

#[test]
fn the_thread_count() {
    let on = |threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        pool.install(|| scenes(Backend::Cpu).unwrap().map(outcome))
    };
    let alone = on(1);
    assert_ne!(alone[0].0, alone[1].0);
    assert_eq!(on(2), alone);
    assert_eq!(on(7), alone);
}

#[test]
fn the_back_end() {
    let Some(on_gpu) = or_skip(scenes(Backend::Gpu)) else {
        return;
    };
    assert_eq!(on_gpu[0].search_report().backend, Backend::Gpu);
    assert_eq!(
        on_gpu.map(outcome),
        scenes(Backend::Cpu).unwrap().map(outcome)
    );
}

#[test]
fn restarting_from_the_state_after_every_step() {
    let (start, domain) = mixed_gas(1000, 3, 6);
    let build = || {
        on_cpu(start.clone())
            .domain(domain)
            .restitution(0.9)
            .build()
            .unwrap()
    };
    let mut straight = build();
    let mut restarted = build();
    for _ in 0..40 {
        straight.step().unwrap();
        restarted.step().unwrap();
        restarted.set_particles(particles(&restarted)).unwrap();
    }
    assert_eq!(particles(&restarted), particles(&straight));
    assert_eq!(restarted.totals(), straight.totals());
}

#[test]
fn units_that_differ_by_a_power_of_two() {
    for solver in solvers() {
        let run = |unit: f64| {
            let (mut start, domain) = mixed_gas(300, 3, 7);
            for body in &mut start {
                body.position = body.position.map(|part| (part + 0.5) * unit);
                body.velocity = body.velocity.map(|part| part * unit);
                (body.radius, body.mass) = (body.radius * unit, body.mass * unit.powi(3));
            }
            let builder = solved_by(solver, start)
                .domain(cube((domain.max()[0] + 1.0) * unit, Boundary::Wall));
            let mut simulation = builder
                .gravity([0.0, 0.0, -unit])
                .restitution(0.5)
                .build()
                .unwrap();
            simulation.advance(4.0).unwrap();
            let end = particles(&simulation).into_iter();
            end.map(|body| body.position.map(|part| part / unit))
                .collect::<Vec<_>>()
        };
        assert_eq!(run(1.0), run(0.5_f64.powi(20)));
    }
}
