//! What the rigid solver refuses.

use cellide::{Boundary, Domain, Form, Interaction, Particle, SimulationBuilder, Solver, Wall};

use crate::common::*;

#[track_caller]
fn refuses(builder: SimulationBuilder, phrase: &str) {
    let error = builder.build().and_then(|mut simulation| simulation.step());
    let message = error.unwrap_err().to_string();
    assert!(message.contains(phrase), "no {phrase:?} in {message}");
}

#[test]
fn bad_bodies_and_settings_are_named() {
    let (body, brick) = (Particle::new([1.0; 3], 0.0), Form::cuboid([0.5, 0.4, 0.3]));
    let one = |form| rigid([(body, form)]);
    refuses(
        one(Form::cuboid([1.0, -1.0, 1.0])),
        "body 0: the half extents",
    );
    refuses(
        one(Form::cuboid([1.0, f64::NAN, 1.0])),
        "body 0: the half extents",
    );
    refuses(
        one(Form::cuboid([1.0, 1e-7, 1.0])),
        "a factor of at most 1e6",
    );
    refuses(one(Form::SPHERE), "body 0: the radius is 0.0");
    refuses(
        one(brick.with_orientation([0.0; 4])),
        "body 0: the orientation",
    );
    refuses(one(brick).forms([brick; 2]), "2 were given for 1 bodies");
    refuses(one(brick).solver(Solver::Impulse), "needs the rigid solver");
    refuses(
        one(brick).domain(Domain::new([0.0; 2], [9.0; 2], [Boundary::Wall; 2]).unwrap()),
        "3D",
    );
    refuses(
        one(brick).domain(Domain::new([0.0; 3], [2.0; 3], [Boundary::Periodic; 3]).unwrap()),
        "a period of 2.0",
    );
    refuses(
        one(brick).interaction(Interaction::new().with_stiffness(1.0)),
        "needs the soft solver",
    );
    refuses(
        one(brick).wall(Wall::cylinder([0.0; 3], [0.0, 0.0, 1.0], 9.0)),
        "needs the soft solver",
    );
    refuses(
        rigid([(body.with_spin([1e9, 1e9, 0.0]), brick)]),
        "use a shorter one",
    );
}

#[test]
fn refused_bodies_leave_the_old_ones() {
    let mut simulation = bin(20).build().unwrap();
    let before = simulation.state().unwrap();
    assert!(simulation.set_particles(&before.particles()[..5]).is_err());
    simulation.set_particles(before.particles()).unwrap();
    assert_eq!(simulation.state().unwrap().hash(), before.hash());
    let particles = &before.particles()[..5];
    let forms = &before.forms()[..5];
    simulation
        .set_particles_and_forms(particles, forms)
        .unwrap();
    assert_eq!(simulation.state().unwrap().forms(), forms);
}

#[test]
fn an_absurd_step_is_refused_before_it_starts() {
    refuses(bin(1000).dt(10.0), "times the distance between bodies");
    refuses(bin(20).dt(1e9), "times the distance between bodies");
}
