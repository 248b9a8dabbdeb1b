//! The `boxes` preset in cellide and in rapier, with the same bodies and step, on two threads.
//!
//! `cargo run --release --manifest-path benches/rapier/Cargo.toml -- [BODIES] [TIME]`

use std::time::Instant;

use cellide::scene::{Gas, Preset};
use cellide::{Backend, Domain, Form, Particle, Simulation};
use rapier3d::prelude::*;

/// The two take turns of this many steps, so that a drift in the machine's speed falls on both.
const TURN: u32 = 10;
const PHASES: u32 = 4;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let argument = |place: usize, usual: &str| std::env::args().nth(place).unwrap_or(usual.into());
    let (bodies, time): (usize, f64) = (argument(1, "10000").parse()?, argument(2, "12").parse()?);
    rayon::ThreadPoolBuilder::new()
        .num_threads(2)
        .build_global()?;
    let (particles, domain) = Preset::Boxes.generate(Gas::new(bodies))?;
    let forms = Preset::Boxes.forms(&particles);
    let builder = Simulation::builder(particles.clone()).forms(forms.clone());
    let mut ours = Preset::Boxes
        .configure(builder, domain)
        .backend(Backend::Cpu)
        .build()?;
    let mut theirs = in_rapier(&particles, &forms, domain, ours.dt());

    println!("{bodies} bodies, in steps of {:.4}.\n", ours.dt());
    println!(
        "| until | cellide, ms a step | rapier, ms a step | rapier / cellide | mean heights |"
    );
    println!("|---:|---:|---:|---:|---:|");
    let turns = (time / ours.dt() / f64::from(TURN * PHASES)).ceil() as u32;
    for _ in 0..PHASES {
        let mut seconds = [0.0; 2];
        for _ in 0..turns {
            let started = Instant::now();
            ours.advance_steps(TURN.into())?;
            let between = Instant::now();
            (0..TURN).for_each(|_| theirs.step());
            seconds[0] += (between - started).as_secs_f64();
            seconds[1] += between.elapsed().as_secs_f64();
        }
        let [cellide, rapier] = seconds.map(|total| 1e3 * total / f64::from(turns * TURN));
        let heights = [
            ours.state()?
                .particles()
                .iter()
                .map(|body| body.position[2])
                .sum::<f64>(),
            theirs
                .bodies
                .iter()
                .map(|(_, body)| f64::from(body.translation().z))
                .sum(),
        ];
        let [first, second] = heights.map(|total| total / bodies as f64);
        let (until, ratio) = (ours.time(), rapier / cellide);
        println!(
            "| {until:.1} | {cellide:.1} | {rapier:.1} | {ratio:.2} | {first:.2}, {second:.2} |"
        );
    }
    Ok(())
}

/// With its default iterations, and no sleeping. It has no rolling friction.
fn in_rapier(particles: &[Particle], forms: &[Form], domain: Domain, dt: f64) -> PhysicsWorld {
    let vector = |parts: [f64; 3]| Vector::from(parts.map(|part| part as f32));
    let rough = |collider: ColliderBuilder| collider.friction(0.5).restitution(0.2);
    let mut world = PhysicsWorld::new();
    (world.gravity, world.integration_parameters.dt) = (Vector::NEG_Z, dt as f32);
    let (low, high) = (vector(domain.min()), vector(domain.max()));
    for outward in Vector::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
        let half = 0.5 * (high - low);
        let slab = ColliderBuilder::cuboid(half.x, half.y, half.z);
        world.insert_collider(
            rough(slab).translation(low + half + 2.0 * half * outward),
            None,
        );
    }
    for (particle, form) in particles.iter().zip(forms) {
        let turn = Rotation::from_array(form.orientation.map(|part| part as f32));
        let body = RigidBodyBuilder::dynamic()
            .pose(Pose::from_parts(vector(particle.position), turn))
            .linvel(vector(particle.velocity))
            .angvel(vector(particle.spin))
            .can_sleep(false);
        let collider = match form.half_extents.map(vector) {
            Some(half) => ColliderBuilder::cuboid(half.x, half.y, half.z),
            None => ColliderBuilder::ball(particle.radius as f32),
        };
        world.insert(body, rough(collider).mass(particle.mass as f32));
    }
    world
}
