//! A Markdown table of the best times of the peers and both back ends.
//!
//! `cargo bench --bench ratios -- [SCENE]... [CONTENDER]... [BODIES]` picks a part of it. The
//! default is every scene at its usual size. `RAYON_NUM_THREADS` sets the threads for all.

mod common;

use std::time::Instant;

use cellide::scene::Scene;
use common::Run;

const ROUNDS: usize = 5;

fn main() -> cellide::Result<()> {
    let mut contenders = common::contenders();
    let (mut scenes, mut chosen, mut bodies) = (Vec::new(), Vec::new(), None);
    // Cargo adds flags of its own, such as --bench.
    for argument in std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
    {
        match argument.parse() {
            Ok(count) => bodies = Some(count),
            _ if contenders.iter().any(|known| known.name == argument) => chosen.push(argument),
            _ => scenes.push(argument.parse()?),
        }
    }
    if scenes.is_empty() {
        scenes = Scene::ALL.to_vec();
    }
    contenders.retain(|known| chosen.is_empty() || chosen.iter().any(|name| name == known.name));
    let names: Vec<&str> = contenders.iter().map(|contender| contender.name).collect();

    println!(
        "Milliseconds on {} threads, best of {ROUNDS}.\n",
        rayon::current_num_threads()
    );
    println!(
        "| scene | bodies | pairs | {} | parry / cpu |",
        names.join(" | ")
    );
    println!("|---|{}", "---:|".repeat(names.len() + 3));
    for scene in scenes {
        let bodies = bodies.unwrap_or(scene.usual_bodies());
        let sample = scene.generate(bodies, common::SEED)?;
        let exact = common::exact_count(&sample);
        let runs = contenders
            .iter()
            .map(|contender| contender.prepare(&sample, exact));
        let best = best_milliseconds(runs.collect());
        let time = |name| best[names.iter().position(|known| *known == name)?];
        let ratio = time("parry")
            .zip(time("cpu"))
            .map(|(parry, cpu)| parry / cpu);
        let cells: Vec<_> = best
            .iter()
            .copied()
            .chain([ratio])
            .map(three_figures)
            .collect();
        println!("| `{scene}` | {bodies} | {exact} | {} |", cells.join(" | "));
    }
    Ok(())
}

/// The contenders take turns, so that a drift in the machine's speed falls on all alike.
fn best_milliseconds(mut runs: Vec<Option<Run>>) -> Vec<Option<f64>> {
    let mut best = vec![None; runs.len()];
    for _ in 0..ROUNDS {
        for (run, best) in runs.iter_mut().zip(&mut best) {
            let Some(run) = run else { continue };
            let started = Instant::now();
            run();
            let milliseconds = 1e3 * started.elapsed().as_secs_f64();
            *best = Some(milliseconds.min(best.unwrap_or(f64::MAX)));
        }
    }
    best
}

fn three_figures(value: Option<f64>) -> String {
    value.map_or("–".to_owned(), |value| {
        format!("{value:.*}", (2.0 - value.log10().floor()) as usize)
    })
}
