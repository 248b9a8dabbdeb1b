//! Nanoseconds for one contact, beside parry's two ways to get it.

use std::hint::black_box;
use std::time::Instant;

use cellide::query::{Ball, OrientedBox, contact_box_box, contact_box_sphere};
use parry3d::math::{Pose, Rotation, Vector};
use parry3d::query::{ContactManifold, details};
use parry3d::shape::{self, Cuboid};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

const PAIRS: usize = 4096;
const ROUNDS: usize = 30;

struct Body {
    solid: OrientedBox,
    ball: Ball,
    pose: Pose,
    cuboid: Cuboid,
    their_ball: shape::Ball,
}

impl Body {
    fn new(centre: [f32; 3], half: [f32; 3], turn: [f32; 4]) -> Self {
        let [at, size] = [centre, half].map(|vector| vector.map(f64::from));
        Self {
            solid: OrientedBox::new(at, size, turn.map(f64::from)).expect("it is in range"),
            ball: Ball::new(at, size[0]).expect("it is in range"),
            pose: Pose::from_parts(centre.into(), Rotation::from_array(turn).normalize()),
            cuboid: Cuboid::new(Vector::from(half)),
            their_ball: shape::Ball::new(half[0]),
        }
    }
}

/// Pairs at any angle, or one body lying on the other and sunk in a little.
fn pairs(is_resting: bool) -> Vec<[Body; 2]> {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    let mut body = |level: f32| {
        let [x, y, z, a, b, c, d] = std::array::from_fn(|_| rng.random_range(-1.0..1.0));
        let half = [(); 3].map(|()| rng.random_range(0.3..0.9));
        match is_resting {
            true => Body::new([0.2 * x, 0.2 * y, level], [0.5; 3], [0.0, 0.0, c, d]),
            false => Body::new([x, y, z], half, [a, b, c, d]),
        }
    };
    (0..PAIRS).map(|_| [body(0.0), body(0.99)]).collect()
}

/// The time for a pair, and how many touch.
fn time(pairs: &[[Body; 2]], mut touches: impl FnMut(&Body, &Body) -> bool) -> (f64, usize) {
    let start = Instant::now();
    let count = black_box(pairs)
        .iter()
        .filter(|[a, b]| touches(a, b))
        .count();
    (start.elapsed().as_secs_f64() * 1e9 / PAIRS as f64, count)
}

fn found<T>(contact: Option<T>) -> bool {
    black_box(&contact).is_some()
}

fn row(name: &str, mut round: impl FnMut() -> [(f64, usize); 3]) {
    let rounds: Vec<_> = (0..ROUNDS).map(|_| round()).collect();
    let best = |who: usize| (rounds.iter().map(|round| round[who].0)).fold(f64::MAX, f64::min);
    let ([ours, single, manifold], counts) = ([0, 1, 2].map(best), rounds[0].map(|run| run.1));
    assert!(
        counts
            .iter()
            .all(|count| count.abs_diff(counts[0]) <= PAIRS / 100),
        "{counts:?}"
    );
    let (share, ratio) = (100 * counts[0] / PAIRS, single.min(manifold) / ours);
    println!("| {name} | {share}% | {ours:.1} | {single:.1} | {manifold:.1} | {ratio:.2} |");
}

fn main() {
    println!(
        "| pair | touching | cellide | parry, one point | parry, manifold | best parry / cellide |"
    );
    println!("|---|---:|---:|---:|---:|---:|");
    let mut manifold = ContactManifold::<(), ()>::new();
    let mut fresh = move |fill: &dyn Fn(&mut ContactManifold<(), ()>)| {
        manifold.clear();
        fill(&mut manifold);
        black_box(&manifold)
            .points
            .iter()
            .any(|point| point.dist <= 0.0)
    };
    for (scene, pairs) in [("at any angle", pairs(false)), ("resting", pairs(true))] {
        row(&format!("box–box, {scene}"), || {
            [
                time(&pairs, |a, b| {
                    found(contact_box_box(&a.solid, &b.solid, 0.0))
                }),
                time(&pairs, |a, b| {
                    let contact =
                        parry3d::query::contact(&a.pose, &a.cuboid, &b.pose, &b.cuboid, 0.0);
                    found(contact.expect("parry takes two boxes"))
                }),
                time(&pairs, |a, b| {
                    let (pose, a, b) = (a.pose.inv_mul(&b.pose), &a.cuboid, &b.cuboid);
                    fresh(&|out| details::contact_manifold_cuboid_cuboid(&pose, a, b, 0.0, out))
                }),
            ]
        });
        row(&format!("box–sphere, {scene}"), || {
            [
                time(&pairs, |a, b| {
                    found(contact_box_sphere(&a.solid, &b.ball, 0.0))
                }),
                time(&pairs, |a, b| {
                    let (pose, a, b) = (a.pose.inv_mul(&b.pose), &a.cuboid, &b.their_ball);
                    found(details::contact_convex_polyhedron_ball(&pose, a, b, 0.0))
                }),
                time(&pairs, |a, b| {
                    let (pose, a, b) = (a.pose.inv_mul(&b.pose), &a.cuboid, &b.their_ball);
                    let fill = details::contact_manifold_convex_ball;
                    fresh(&|out| fill(&pose, a, b, None, None, 0.0, out, false))
                }),
            ]
        });
    }
}
