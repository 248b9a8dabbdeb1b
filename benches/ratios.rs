//! A Markdown table of the best times of parry, kiddo and both back ends, and their ratios.
//!
//! `cargo bench --bench ratios -- [SCENE]... [BODIES]` picks scenes and a count. The default is
//! every scene at a million bodies. `RAYON_NUM_THREADS` sets the threads for all contenders.

mod common;

use std::time::Instant;

use cellide::scene::{Sample, Scene};
use common::Contender;

const ROUNDS: usize = 5;

/// Each is the first's time over the second's.
const RATIOS: [(&str, &str); 3] = [("parry", "cpu"), ("kiddo", "cpu"), ("parry", "gpu")];

fn main() -> cellide::Result<()> {
    let (scenes, bodies) = arguments()?;
    let mut contenders = common::contenders();
    let names: Vec<&str> = contenders.iter().map(|contender| contender.name).collect();
    let position = |name| names.iter().position(|known| *known == name);
    let ratios: Vec<(usize, usize)> = RATIOS
        .iter()
        .filter_map(|&(over, under)| position(over).zip(position(under)))
        .collect();

    let threads = rayon::current_num_threads();
    println!("{bodies} bodies, {threads} threads, best of {ROUNDS}.\n");
    let mut titles = vec!["scene".to_owned(), "pairs".to_owned()];
    titles.extend(names.iter().map(|name| format!("{name}, ms")));
    titles.extend(
        ratios
            .iter()
            .map(|&(over, under)| format!("{} / {}", names[over], names[under])),
    );
    println!(
        "| {} |\n|---|{}",
        titles.join(" | "),
        "---:|".repeat(titles.len() - 1)
    );

    for scene in scenes {
        let sample = scene.generate(bodies, common::SEED)?;
        let exact = common::exact_count(&sample);
        let best = best_seconds(&mut contenders, &sample, exact);
        let mut cells = vec![scene.to_string(), exact.to_string()];
        cells.extend(best.iter().map(|seconds| format!("{:.1}", 1e3 * seconds)));
        cells.extend(
            ratios
                .iter()
                .map(|&(over, under)| format!("{:.2}", best[over] / best[under])),
        );
        println!("| {} |", cells.join(" | "));
    }
    Ok(())
}

fn arguments() -> cellide::Result<(Vec<Scene>, usize)> {
    let (mut scenes, mut bodies) = (Vec::new(), 1_000_000);
    // Cargo adds flags of its own, such as --bench.
    for argument in std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
    {
        match argument.parse() {
            Ok(count) => bodies = count,
            Err(_) => scenes.push(argument.parse()?),
        }
    }
    if scenes.is_empty() {
        scenes = Scene::ALL.to_vec();
    }
    Ok((scenes, bodies))
}

/// The contenders take turns, so that a drift in the machine's speed falls on all alike.
fn best_seconds(contenders: &mut [Contender], sample: &Sample, exact: usize) -> Vec<f64> {
    let mut best = vec![f64::INFINITY; contenders.len()];
    for _ in 0..ROUNDS {
        for (contender, best) in contenders.iter_mut().zip(&mut best) {
            let started = Instant::now();
            let found = contender.search(sample);
            *best = best.min(started.elapsed().as_secs_f64());
            contender.assert_agrees(found, exact);
        }
    }
    best
}
