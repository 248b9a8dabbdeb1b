//! Paths that are known exactly.

use cellide::{Boundary, Domain, Particle, Partner};
use glam::DVec3;

use crate::common::*;

/// Moves all bodies from impact to impact, trying all pairs at these images. Returns the count.
fn integrate(bodies: &mut [Particle], images: &[DVec3], restitution: f64, mut left: f64) -> u64 {
    let motion = |body: &Particle| (DVec3::from(body.position), DVec3::from(body.velocity));
    for count in 0.. {
        let mut next = (left, None);
        for (i, j) in (0..bodies.len()).flat_map(|i| (0..i).map(move |j| (i, j))) {
            let (xi, vi) = motion(&bodies[i]);
            let (xj, vj) = motion(&bodies[j]);
            for &image in images {
                let x = xj + image - xi;
                let v = vj - vi;
                let c = x.dot(x) - (bodies[i].radius + bodies[j].radius).powi(2);
                let time = (-x.dot(v) - (x.dot(v).powi(2) - v.dot(v) * c).sqrt()) / v.dot(v);
                if x.dot(v) < 0.0 && time < next.0 {
                    next = (time, Some((i, j, (x + v * time).normalize())));
                }
            }
        }
        for body in &mut *bodies {
            let (x, v) = motion(body);
            body.position = (x + v * next.0).into();
        }
        left -= next.0;
        let Some((i, j, normal)) = next.1 else {
            return count;
        };
        let vi = motion(&bodies[i]).1;
        let vj = motion(&bodies[j]).1;
        let mi = bodies[i].mass;
        let mj = bodies[j].mass;
        let change = normal * normal.dot(vj - vi) * (1.0 + restitution) / (mi + mj);
        bodies[i].velocity = (vi + change * mj).into();
        bodies[j].velocity = (vj - change * mi).into();
    }
    unreachable!()
}

#[test]
fn mixed_spheres_follow_an_all_pairs_integration_at_any_step() {
    for solver in solvers() {
        for restitution in [1.0, 0.7] {
            let (start, _) = mixed_gas(200, 3, 1);
            let mut expected = start.clone();
            let count = integrate(&mut expected, &[DVec3::ZERO], restitution, 1.0);
            assert!(count > 150, "{count}");
            for dt in [0.001, 0.07, 1.0] {
                let builder = solved_by(solver, start.clone())
                    .restitution(restitution)
                    .dt(dt);
                let mut simulation = builder.build().unwrap();
                simulation.advance(1.0).unwrap();
                assert_eq!(simulation.time(), 1.0);
                assert_eq!(simulation.totals().collisions, count);
                for (found, expected) in particles(&simulation).iter().zip(&expected) {
                    assert_near(
                        DVec3::from(found.position).distance(expected.position.into()),
                        0.0,
                        1e-8,
                    );
                }
            }
        }
    }
}

#[test]
fn small_and_tilted_periodic_boxes_unwrap_to_the_integration() {
    for solver in solvers() {
        for tilt in [[0.0; 3], [0.4, -0.3, 0.5]] {
            let edges = [
                [1.9, 0.0, 0.0],
                [tilt[0], 1.9, 0.0],
                [tilt[1], tilt[2], 1.9],
            ];
            let shift = |periods: [i32; 3]| -> DVec3 {
                (0..3)
                    .map(|axis| DVec3::from(edges[axis]) * f64::from(periods[axis]))
                    .sum()
            };
            let image = |code: i32| shift([code % 15 - 7, code / 15 % 15 - 7, code / 225 - 7]);
            let images: Vec<DVec3> = (0..15 * 15 * 15).map(image).collect();
            let mut expected = [
                Particle::new([0.1; 3], 0.5).with_velocity([2.0, 0.3, -1.1]),
                Particle::new([1.0; 3], 0.6)
                    .with_velocity([-0.4, 0.9, 0.7])
                    .with_mass(2.0),
            ];
            let domain = cube(1.9, Boundary::Periodic).with_tilt(tilt).unwrap();
            let mut simulation = solved_by(solver, expected)
                .domain(domain)
                .dt(0.5)
                .build()
                .unwrap();
            simulation.advance(3.0).unwrap();
            let count = integrate(&mut expected, &images, 1.0, 3.0);
            assert!(count > 3, "{count}");
            assert_eq!(simulation.totals().collisions, count);
            let state = simulation.state().unwrap();
            for (index, body) in state.particles().iter().enumerate() {
                let unwrapped = DVec3::from(body.position) + shift(state.images()[index]);
                assert_near(
                    unwrapped.distance(expected[index].position.into()),
                    0.0,
                    1e-7,
                );
            }
        }
    }
}

#[test]
fn galperins_billiard_counts_the_digits_of_pi() {
    for solver in solvers() {
        for (mass, digits) in [(1.0, 3), (1e2, 31), (1e4, 314), (1e6, 3141)] {
            for dt in [0.01, 10.0] {
                let bodies = [bead(2.0, 0.0), bead(4.0, -1.0).with_mass(mass)];
                let mut simulation = solved_by(solver, bodies)
                    .domain(corridor(1e9))
                    .dt(dt)
                    .build()
                    .unwrap();
                simulation.advance(50.0).unwrap();
                let totals = simulation.totals();
                assert_eq!(totals.collisions + totals.wall_impacts, digits, "dt {dt}");
                assert_eq!(totals.projections, 0);
            }
        }
    }
}

#[test]
fn a_touching_row_passes_an_impact_on_at_once_and_lists_it() {
    for solver in solvers() {
        let row = [
            bead(1.0, 0.0),
            bead(2.0, 0.0),
            bead(3.0, 0.0),
            bead(5.0, -2.0),
        ];
        let mut simulation = solved_by(solver, row)
            .domain(corridor(9.0))
            .dt(0.8)
            .build()
            .unwrap();
        simulation.step().unwrap();
        let impacts = simulation.impacts().iter();
        let found: Vec<_> = impacts
            .map(|hit| (hit.time, hit.body, hit.partner, hit.impulse[0]))
            .collect();
        let expected = [
            (0.5, 2, Partner::Body(3), -2.0),
            (0.5, 1, Partner::Body(2), -2.0),
            (0.5, 0, Partner::Body(1), -2.0),
            (0.75, 0, Partner::Wall(0), 4.0),
        ];
        assert_eq!(found, expected);
    }
}

#[test]
fn a_dropped_ball_bounces_to_the_square_of_its_restitution() {
    for solver in solvers() {
        let domain = Domain::new([0.0; 2], [10.0; 2], [Boundary::Wall; 2]).unwrap();
        for restitution in [1.0, 0.5] {
            let builder = solved_by(solver, [Particle::new([5.0, 5.5, 0.0], 0.5)]).domain(domain);
            let builder = builder.gravity([0.0, -10.0, 0.0]).restitution(restitution);
            let mut simulation = builder.build().unwrap();
            simulation.advance(1.0 + restitution).unwrap();
            let ball = particles(&simulation)[0];
            assert_near(
                ball.position[1],
                0.5 + 5.0 * restitution * restitution,
                1e-9,
            );
            assert_near(ball.velocity[1], 0.0, 1e-9);
        }
    }
}
