//! A game's frames in cellide's `BroadPhase`, in parry's tree with a pair cache, and in rapier's
//! broad phase, on one thread. Each peer's events are checked against cellide's.
//!
//! `cargo run --release --manifest-path benches/rapier/Cargo.toml --bin broad_phase -- [BOXES]...`

mod contenders;
mod scene;

use std::collections::HashSet;

use contenders::{Cellide, Contender, Events, Parry, Rapier};
use scene::Scene;

fn main() -> Result<(), Box<dyn std::error::Error>> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .use_current_thread()
        .build_global()?;
    let sizes = std::env::args().skip(1).map(|size| size.parse());
    let mut sizes: Vec<usize> = sizes.collect::<Result<_, _>>()?;
    if sizes.is_empty() {
        sizes = vec![50, 500, 5_000, 50_000];
    }
    println!("Microseconds a frame, on one thread.\n");
    println!("| boxes | moving | cellide | parry | rapier | parry / cellide | rapier / cellide |");
    println!("|{}", "---:|".repeat(7));
    for &boxes in &sizes {
        let mut movers = vec![(boxes / 500).max(1), (boxes / 50).max(1), boxes];
        movers.dedup();
        for moving in movers {
            let [ours, parry, rapier] = time(Scene::new(boxes, moving));
            println!(
                "| {boxes} | {moving} | {ours:.2} | {parry:.2} | {rapier:.2} | {:.1} | {:.1} |",
                parry / ours,
                rapier / ours
            );
        }
    }
    let most = sizes.iter().copied().max().unwrap_or_default();
    let [first, last] = age(Scene::new(most, (most / 50).max(1)));
    println!(
        "\nWith {most} boxes, cellide takes {first:.2} when new, and {last:.2} after two million edits."
    );
    Ok(())
}

/// Each contender's mean time for a frame. They take turns of several frames, so that each has the
/// cache to itself, and a drift in the machine's speed falls on all alike.
fn time(mut scene: Scene) -> [f64; 3] {
    const TURNS: usize = 10;
    let frames_per_turn = (100_000 / scene.moving()).clamp(12, 200);
    let mut contenders: [Box<dyn Contender>; 3] = [
        Box::new(Cellide::new()),
        Box::new(Parry::default()),
        Box::new(Rapier::default()),
    ];
    let mut seconds = [0.0; 3];
    let mut touching = HashSet::new();
    let mut in_rapier = HashSet::new();
    // The first turn fills the scene and warms it up.
    for turn in 0..=TURNS {
        let frames: Vec<_> = (0..frames_per_turn).map(|_| scene.next_frame()).collect();
        let mut events: [Vec<Events>; 3] = Default::default();
        for ((contender, events), seconds) in
            contenders.iter_mut().zip(&mut events).zip(&mut seconds)
        {
            for frame in &frames {
                let (time, of_frame) = contender.run(frame);
                *seconds += if turn > 0 { time.as_secs_f64() } else { 0.0 };
                events.push(of_frame);
            }
        }
        let [ours, parry, rapier] = events;
        assert!(ours == parry, "parry's events differ");
        // Rapier reports its fat boxes' pairs, so it must have ours among others.
        for (ours, rapier) in ours.iter().zip(&rapier) {
            ours.apply_to(&mut touching);
            rapier.apply_to(&mut in_rapier);
            assert!(
                ours.began.iter().all(|pair| in_rapier.contains(pair)),
                "rapier lacks a pair"
            );
        }
        assert!(touching.is_subset(&in_rapier), "rapier dropped a pair");
    }
    seconds.map(|total| 1e6 * total / (TURNS * frames_per_turn) as f64)
}

/// Cellide's mean time for a frame during its first 100,000 edits, and after two million.
fn age(mut scene: Scene) -> [f64; 2] {
    let mut ours = Cellide::new();
    ours.run(&scene.next_frame());
    let mut mean_over = |edits: usize| {
        let frames = edits / scene.moving();
        let times = (0..frames).map(|_| ours.run(&scene.next_frame()).0.as_secs_f64());
        1e6 * times.sum::<f64>() / frames as f64
    };
    let first = mean_over(100_000);
    mean_over(1_900_000);
    [first, mean_over(100_000)]
}
