//! Belts, servos, changes of motion, and what is measured of them.

use cellide::observe::Series;
use cellide::{
    Backend, Boundary, Domain, Inlet, Interaction, Outlet, Probe, ProbeReading, Simulation, Wall,
};

use crate::common::*;

#[test]
fn a_sliding_surface_drags_a_ball_with_the_power_of_friction() {
    for backend in backends() {
        // The part along the normal plays no part.
        let belt = floor().with_surface_velocity([1.0, 0.0, 7.0]);
        let mut simulation = after(springy(backend, [resting()]).gravity(DOWN).wall(belt), 0.3);
        assert_near(simulation.forces().unwrap().walls()[0].power, 0.5, 1e-3);
        simulation.advance(0.9).unwrap();
        assert_near(grains(&simulation)[0].velocity[0], 2.0 / 7.0, 2e-4);
        assert_near(grains(&simulation)[0].position[2], 0.4999, 1e-6);
    }
}

#[test]
fn torque_is_about_the_pivot() {
    let lever = floor().with_rotation([3.0, -2.0, 0.0], [0.0; 3]);
    let simulation = after(
        springy(Backend::Cpu, [resting()]).gravity(DOWN).wall(lever),
        0.1,
    );
    let load = simulation.forces().unwrap().walls()[0];
    assert_near(load.pivot_torque[0], -2.0, 1e-5);
    assert_near(load.pivot_torque[1], -3.0, 1e-5);
    assert_eq!(load.torque, [0.0; 3]);
}

#[test]
fn a_servo_closes_at_its_top_speed_and_then_holds_each_force() {
    let column = [grain([0.0, 0.0, 0.5]), grain([0.0, 0.0, 1.5])];
    for backend in backends() {
        let piston = Wall::plane([0.0, 0.0, 2.5], DOWN).with_servo([0.0, 0.0, -200.0], 0.5);
        let mut simulation = after(springy(backend, column).wall(floor()).wall(piston), 0.9);
        assert_eq!(simulation.forces().unwrap().walls()[1].contacts, 0);
        simulation.advance(0.12).unwrap();
        assert_eq!(simulation.forces().unwrap().walls()[1].contacts, 1);
        for force in [200.0, 50.0] {
            (simulation.set_wall_motion(1, |wall| wall.with_servo([0.0, 0.0, -force], 0.5)))
                .unwrap();
            simulation.advance(3.0).unwrap();
            assert_near(
                simulation.forces().unwrap().walls()[1].force[2],
                force,
                1e-3 * force,
            );
            assert_near(
                grains(&simulation)[1].position[2],
                1.5 - 2.0 * force / 1e4,
                1e-5,
            );
        }
    }
}

#[test]
fn a_servo_is_stable_however_fast_it_may_go() {
    for backend in backends() {
        let piston = Wall::plane([0.0, 0.0, 1.0], DOWN).with_servo([0.0, 0.0, -0.1], 5.0);
        let builder = springy(backend, [grain([0.0, 0.0, 0.5 - 1e-5])])
            .wall(floor())
            .wall(piston);
        let mut simulation = builder.build().unwrap();
        // It may lose the grain at first, and strike it again.
        simulation.advance(6.0).unwrap();
        assert_near(simulation.forces().unwrap().walls()[1].force[2], 0.1, 1e-3);
    }
}

#[test]
fn a_box_probe_reaches_across_a_periodic_boundary() {
    let domain = Domain::new([0.0; 3], [4.0; 3], [Boundary::Periodic; 3]).unwrap();
    let simulation = springy(Backend::Cpu, [grain([1.0; 3])])
        .domain(domain)
        .build()
        .unwrap();
    let forces = simulation.forces().unwrap();
    let counts = [5.5, 4.5].map(|end| forces.bulk_within([3.0, 0.0, 0.0], [end, 4.0, 4.0]).grains);
    assert_eq!(counts, [1, 0]);
}

#[test]
fn a_new_motion_keeps_the_place_the_friction_and_a_deep_overlap() {
    let held = Interaction::new().with_rolling_friction(0.5);
    for backend in backends() {
        let lift = floor().with_velocity([0.0, 0.0, 0.01]);
        let builder = springy(backend, [resting()])
            .gravity([0.3, 0.0, -1.0])
            .interaction(held);
        let mut simulation = after(builder.wall(lift), 3.0);
        simulation
            .set_wall_motion(0, |wall| wall.with_velocity([0.0, 0.0, 0.010_001]))
            .unwrap();
        simulation.step().unwrap();
        assert_near(simulation.forces().unwrap().walls()[0].force[0], 0.3, 1e-3);
        assert_near(grains(&simulation)[0].position[2], 0.53, 2e-4);

        let press = Wall::plane([0.0, 0.0, 1.0], DOWN).with_velocity([0.0, 0.0, -0.3]);
        let mut simulation = after(springy(backend, [resting()]).wall(floor()).wall(press), 1.0);
        simulation.set_wall_motion(1, |stopped| stopped).unwrap();
        simulation.advance(1.0).unwrap();
        assert_near(
            simulation.forces().unwrap().walls()[1].force[2],
            1500.0,
            0.1,
        );
        assert_says(simulation.set_wall_motion(2, |wall| wall), "there are 2");
    }
}

fn readings(series: &mut Series, simulation: &Simulation) -> Vec<ProbeReading> {
    series.sample(simulation).unwrap().grains.unwrap().probes
}

fn mass_of(reading: ProbeReading) -> f64 {
    match reading {
        ProbeReading::Through { mass, .. } => mass,
        _ => panic!("{reading:?} is not of a plane"),
    }
}

#[test]
fn a_plane_counts_each_lap_of_a_periodic_box_and_a_disk_only_what_it_covers() {
    let domain = Domain::new([0.0; 3], [4.0; 3], [Boundary::Periodic; 3]).unwrap();
    let ahead = grain([0.5, 1.0, 1.0])
        .with_velocity([40.0, 0.0, 0.0])
        .with_mass(2.0);
    let back = grain([0.5, 3.0, 3.0]).with_velocity([-8.0, 0.0, 0.0]);
    let along = [1.0, 0.0, 0.0];
    for backend in backends() {
        let mut simulation = springy(backend, [ahead, back])
            .domain(domain)
            .build()
            .unwrap();
        let probes =
            [f64::INFINITY, 0.5].map(|radius| Probe::through([2.0, 1.2, 1.0], along, radius));
        simulation.set_probes(&probes).unwrap();
        let mut series = Series::new(&simulation).unwrap();
        simulation.advance(0.73).unwrap();
        simulation = simulation.checkpoint().unwrap().resume(backend).unwrap();
        simulation.advance(0.77).unwrap();
        let found = readings(&mut series, &simulation);
        assert_eq!(
            [mass_of(found[0]), mass_of(found[1])],
            [15.0 * 2.0 - 3.0, 15.0 * 2.0]
        );
    }
}

#[test]
fn steady_flow_reads_steady_between_exchanges() {
    let stream = grain([0.0; 3]).with_velocity([0.0, 0.0, -2.0]);
    let inlet = Inlet::new([0.0; 3], [40.0, 40.0, 1.0], 200.0, [stream]);
    let builder = springy(Backend::Cpu, [])
        .inlet(inlet)
        .outlet(Outlet::beyond([0.0, 0.0, -2.0], DOWN));
    let mut simulation = builder.build().unwrap();
    simulation
        .set_probes(&[Probe::through([0.0, 0.0, -1.9], DOWN, f64::INFINITY)])
        .unwrap();
    simulation.advance(3.0).unwrap();
    let mut series = Series::new(&simulation).unwrap();
    for _ in 0..8 {
        simulation.advance(0.7).unwrap();
        let sample = series.sample(&simulation).unwrap().grains.unwrap();
        let ProbeReading::Through { rate, .. } = sample.probes[0] else {
            panic!("it is a plane");
        };
        assert_near(rate.unwrap(), 200.0, 25.0);
        assert_near(sample.outflow.unwrap(), 200.0, 25.0);
    }
}

#[test]
fn a_stray_grain_does_not_change_a_box_probe() {
    let read = |start: &[cellide::Particle]| {
        let mut simulation = after(
            springy(Backend::Cpu, start).gravity(DOWN).wall(floor()),
            0.5,
        );
        simulation
            .set_probes(&[Probe::within([-1.0, -1.0, 0.0], [1.0; 3])])
            .unwrap();
        readings(&mut Series::new(&simulation).unwrap(), &simulation)[0]
    };
    for reading in [read(&[resting()]), read(&[resting(), grain([50.0; 3])])] {
        let ProbeReading::Within(bulk) = reading else {
            panic!("it is a box");
        };
        assert_near(bulk.stress[2][2], 0.5 / 4.0, 1e-4);
    }
}

#[test]
fn bad_probes_and_servos_are_refused() {
    let mut simulation = springy(Backend::Cpu, [resting()]).build().unwrap();
    assert_says(
        simulation.set_probes(&[Probe::within([0.0; 3], [1.0, 1.0, 0.0])]),
        "a volume",
    );
    assert_says(
        simulation.set_probes(&[Probe::through([0.0; 3], [0.0; 3], 1.0)]),
        "not zero",
    );
    assert_says(
        simulation.set_walls(&[floor().with_servo([0.0; 3], 1.0)]),
        "neither may be zero",
    );
    assert_says(
        simulation.set_walls(&vec![floor().with_servo(DOWN, 1.0); 9]),
        "limit is 8",
    );
    let mut hard = Simulation::builder([resting()]).build().unwrap();
    assert_says(
        hard.set_probes(&[Probe::within([0.0; 3], [1.0; 3])]),
        "soft solver",
    );
}
