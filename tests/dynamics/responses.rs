//! The responses that look only at the end of a step.

use cellide::{Partner, Response};
use glam::DVec3;

use crate::common::*;

#[test]
fn a_body_is_put_on_the_surface_or_past_it() {
    for (response, x, speed) in [
        (Response::Project, 0.5, 0.5),
        (Response::Reflect, 0.625, 0.5),
        (Response::Report, 0.25, -1.0),
    ] {
        let builder = on_cpu([bead(1.0, -1.0)]).domain(corridor(9.0)).dt(0.75);
        let mut simulation = builder
            .wall_restitution(0.5)
            .response(response)
            .build()
            .unwrap();
        simulation.step().unwrap();
        let body = particles(&simulation)[0];
        let contact = simulation.contacts()[0];
        assert_eq!((body.position[0], body.velocity[0]), (x, speed));
        assert_eq!(contact.partner, Partner::Wall(0));
        assert_eq!((contact.depth, contact.normal), (0.25, [1.0, 0.0, 0.0]));
    }
}

#[test]
fn reported_contacts_are_those_of_all_pairs() {
    let (start, domain) = mixed_gas(1500, 3, 2);
    let builder = on_cpu(start).domain(domain).response(Response::Report);
    let mut simulation = builder.build().unwrap();
    simulation.advance(1.0).unwrap();
    let bodies = particles(&simulation);
    let pairs = (0..1500).flat_map(|i| (i + 1..1500).map(move |j| (i, j)));
    let touching = pairs.filter(|&(i, j)| {
        let a = bodies[i as usize];
        let b = bodies[j as usize];
        DVec3::from(domain.separation(a.position, b.position)).length() <= a.radius + b.radius
    });
    let expected: Vec<_> = touching.map(|(i, j)| (i, Partner::Body(j))).collect();
    let found: Vec<_> = (simulation.contacts().iter())
        .map(|each| (each.body, each.partner))
        .collect();
    assert!(found.len() > 500 && found.len() == expected.len());
    assert!(expected.iter().all(|pair| found.contains(pair)));
}

#[test]
fn sweeps_keep_momentum_add_no_energy_and_ignore_the_thread_count() {
    let (start, domain) = mixed_gas(3000, 3, 4);
    let run = |response, threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads);
        pool.build().unwrap().install(|| {
            let builder = on_cpu(start.clone()).domain(domain).response(response);
            let mut simulation = builder.restitution(0.9).build().unwrap();
            let mut before = simulation.state().unwrap();
            for _ in 0..20 {
                simulation.step().unwrap();
                let after = simulation.state().unwrap();
                assert!(after.kinetic_energy() < before.kinetic_energy());
                assert!(DVec3::from(after.momentum()).distance(before.momentum().into()) < 1e-9);
                before = after;
            }
            (before.hash(), simulation.totals())
        })
    };
    for response in [Response::Project, Response::Reflect] {
        assert_eq!(run(response, 1), run(response, 3));
    }
}
