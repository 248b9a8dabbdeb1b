use cellide::query::{Ball, DistanceField, OrientedBox};
use cellide::{
    Backend, Boundary, Checkpoint, Domain, Particle, Simulation, SimulationBuilder, Solver, Wall,
};
use glam::DVec3;

use crate::common::*;

const DOWN: [f64; 3] = [0.0, 0.0, -1.0];

fn among(wall: Wall, bodies: impl Into<Vec<Particle>>) -> SimulationBuilder {
    Simulation::builder(bodies).backend(Backend::Cpu).wall(wall)
}

fn after(builder: SimulationBuilder, time: f64) -> Vec<Particle> {
    let mut simulation = builder.build().unwrap();
    simulation.advance(time).unwrap();
    simulation.state().unwrap().into_particles()
}

fn block(half: [f64; 3]) -> DistanceField {
    OrientedBox::new([0.0; 3], half, UPRIGHT).unwrap().into()
}

fn sampled_block() -> DistanceField {
    DistanceField::from_mesh(&cuboid([2.0, 2.0, 1.0]), 12).unwrap()
}

#[track_caller]
fn assert_alike(found: &[Particle], expected: &[Particle], tolerance: f64) {
    assert_eq!(found.len(), expected.len());
    for (a, b) in found.iter().zip(expected) {
        assert!(
            DVec3::from(a.position).distance(b.position.into()) <= tolerance,
            "{a:?} {b:?}"
        );
    }
}

#[test]
fn hard_bodies_bounce_off_a_field_as_off_the_exact_sphere() {
    let periodic = Domain::new([-2.0; 3], [2.0; 3], [Boundary::Periodic; 3]).unwrap();
    for domain in [Domain::OPEN, periodic] {
        let ball = Particle::new([0.1, 0.05, 1.8], 0.2).with_velocity([0.0, 0.0, -3.0]);
        let walls = [
            Wall::field(Ball::new([0.0; 3], 1.0).unwrap()),
            Wall::sphere([0.0; 3], 1.0),
        ];
        let [found, expected] =
            walls.map(|wall| after(among(wall, [ball]).domain(domain).gravity(DOWN), 3.0));
        assert_alike(&found, &expected, 1e-8);
    }
}

#[test]
fn a_fast_body_does_not_pass_a_thin_sheet() {
    let bullet = Particle::new([0.3, 0.2, 5.0], 0.01).with_velocity([0.0, 0.0, -1e4]);
    let found = after(
        among(Wall::field(block([1.0, 1.0, 0.0])), [bullet]).dt(0.01),
        0.01,
    );
    assert!((found[0].position[2] - 95.02).abs() < 1e-8, "{found:?}");
}

#[test]
fn a_gas_stays_in_a_sampled_torus_and_keeps_its_energy() {
    let tube = DistanceField::from_mesh(&torus(12), 16).unwrap().inverted();
    let body = |(velocity, step): (DVec3, u32)| {
        let (sine, cosine) = (0.5 * f64::from(step)).sin_cos();
        Particle::new([2.0 * cosine, 2.0 * sine, 0.0], 0.2).with_velocity(velocity.into())
    };
    let gas: Vec<Particle> = points(6, 100.0).zip(0..12).map(body).collect();
    let energy = |all: &[Particle]| -> f64 {
        all.iter()
            .map(|body| DVec3::from(body.velocity).length_squared())
            .sum()
    };
    let found = after(among(Wall::field(tube.clone()), gas.clone()).dt(0.02), 0.5);
    assert!((energy(&found) / energy(&gas) - 1.0).abs() < 1e-9);
    assert!(
        found
            .iter()
            .all(|body| tube.distance(body.position) > 0.195),
        "{found:?}"
    );
}

#[test]
fn a_body_that_slides_on_a_floor_bounces_off_the_side() {
    let slider = Particle::new([0.0, 0.0, -0.9], 0.1).with_velocity([50.0, 0.0, 0.0]);
    let room = Wall::field(block([1.0; 3]).inverted()).with_restitution(0.5);
    let found = after(among(room, [slider]).gravity(DOWN).dt(0.04), 0.04);
    assert!((found[0].velocity[0] + 25.0).abs() < 1e-6, "{found:?}");
    assert!((found[0].position[0] - 0.35).abs() < 0.01, "{found:?}");
}

#[test]
fn a_column_of_hard_bodies_comes_to_rest_on_a_mesh() {
    let column = [1.6, 2.3, 3.0].map(|z| Particle::new([0.1, 0.2, z], 0.25));
    let builder = among(Wall::field(sampled_block()).with_restitution(0.3), column);
    let found = after(builder.restitution(0.3).gravity(DOWN).dt(0.01), 6.0);
    for (body, height) in found.iter().zip([1.25, 1.75, 2.25]) {
        assert!((body.position[2] - height).abs() < 0.01, "{found:?}");
        assert!(DVec3::from(body.velocity).length() < 0.01, "{found:?}");
    }
}

/// Grains that fly at the origin from all sides, or away from it.
fn volley(distance: f64, speed: f64) -> Vec<Particle> {
    let ways = [
        [1.0, 0.1, 0.2],
        [-1.0, 0.3, 0.1],
        [0.2, 1.0, -0.1],
        [0.1, -1.0, 0.2],
        [0.5, 0.1, 1.0],
        [0.2, 0.6, -1.0],
    ];
    let grain = |way: DVec3| {
        Particle::new((way * distance).into(), 0.25).with_velocity((way * speed).into())
    };
    ways.map(|way| grain(DVec3::from(way).normalize())).into()
}

#[test]
fn soft_grains_meet_fields_alike_on_both_back_ends() {
    let can = DistanceField::cylinder([0.0; 3], [0.2, 0.1, 1.0], 3.5, 7.0).unwrap();
    let turning = Wall::field(sampled_block()).with_rotation([0.0; 3], [0.1, 0.0, 0.3]);
    let run = |backend, inner: &Wall| {
        let builder = among(Wall::field(can.clone().inverted()), volley(2.9, -4.0));
        let builder = builder
            .wall(inner.clone())
            .solver(Solver::Soft)
            .backend(backend);
        let found = after(builder, 0.8);
        assert!(
            found
                .iter()
                .all(|grain| DVec3::from(grain.velocity).length() != 4.0)
        );
        found
    };
    let exact = Wall::field(block([2.0, 2.0, 1.0]));
    for inner in [exact, turning] {
        let expected = run(Backend::Cpu, &inner);
        assert!(
            expected
                .iter()
                .all(|grain| DVec3::from(grain.position).length() > 1.25)
        );
        for backend in backends().skip(1) {
            assert_alike(&run(backend, &inner), &expected, 1e-3);
        }
    }
}

#[test]
fn soft_grains_bounce_off_a_mesh_as_off_a_plane() {
    // The larger grain's centre is beyond the samples.
    for (backend, radius) in backends().flat_map(|backend| [(backend, 0.2), (backend, 1.5)]) {
        let grain =
            Particle::new([0.1, 0.2, 1.05 + radius], radius).with_velocity([0.3, 0.0, -1.0]);
        let [found, expected] = [Wall::field(sampled_block()), Wall::plane(UP, UP)].map(|wall| {
            after(
                among(wall, [grain]).solver(Solver::Soft).backend(backend),
                0.2,
            )
        });
        assert!(found[0].velocity[2] > 0.0);
        assert_alike(&found, &expected, 1e-4);
    }
}

#[test]
fn a_checkpoint_holds_the_fields() {
    for solver in [Solver::Impulse, Solver::Soft] {
        let bowl = DistanceField::from(Ball::new([0.0; 3], 4.0).unwrap()).inverted();
        let builder =
            among(Wall::field(sampled_block()), volley(2.9, -4.0)).wall(Wall::field(bowl));
        let mut simulation = builder.solver(solver).build().unwrap();
        simulation.advance(0.1).unwrap();
        let mut bytes = Vec::new();
        simulation
            .checkpoint()
            .unwrap()
            .write_to(&mut bytes)
            .unwrap();
        let mut resumed = Checkpoint::from_bytes(&bytes)
            .unwrap()
            .resume(Backend::Cpu)
            .unwrap();
        assert_eq!(resumed.walls(), simulation.walls());
        let [found, expected] = [&mut resumed, &mut simulation].map(|each| {
            each.advance(0.4).unwrap();
            each.state().unwrap().into_particles()
        });
        assert_alike(&found, &expected, 0.0);
    }
}

#[test]
fn what_cannot_take_a_field_says_so() {
    let (wall, body) = (
        Wall::field(block([1.0; 3])),
        Particle::new([3.0, 0.0, 0.0], 0.5),
    );
    let usual = || among(wall.clone(), [body]);
    for solver in [Solver::Event, Solver::Rigid] {
        assert_refused(
            usual().solver(solver).build(),
            "needs the impulse or the soft solver",
        );
    }
    assert_refused(
        among(wall.clone().with_velocity(UP), [body]).build(),
        "needs the soft solver",
    );
    let flat = Domain::new([-5.0; 2], [5.0; 2], [Boundary::Wall; 2]).unwrap();
    assert_refused(usual().domain(flat).build(), "needs a 3D domain");
    assert_refused(
        among(wall, [Particle::new([0.0; 3], 0.1)]).build(),
        "deep in wall number 0",
    );
}
