//! A Markdown table of the best times of the peers and both back ends.
//!
//! `cargo bench --bench ratios -- [SCENE]... [CONTENDER]... [BODIES]... [FILE.csv]` picks a part of
//! it. The default is every scene at its usual size. `RAYON_NUM_THREADS` sets the threads for all.
//! The file is for `cellide plot`: a row per size, and a column per scene and contender.

mod common;

use std::collections::{BTreeMap, BTreeSet};
use std::error::Error;
use std::time::{Duration, Instant};

use cellide::scene::Scene;
use common::Run;

const ROUNDS: usize = 5;
/// A quicker search is repeated for this long, and its mean is the round's time.
const SHORTEST_ROUND: Duration = Duration::from_millis(20);
/// A contender that has taken this long sits out the remaining rounds.
const PATIENCE: Duration = Duration::from_secs(5);

/// Milliseconds, by column and then by the number of bodies.
type Curves = BTreeMap<String, BTreeMap<usize, f64>>;

fn main() -> Result<(), Box<dyn Error>> {
    let mut contenders = common::contenders();
    let (mut scenes, mut chosen, mut sizes, mut csv) = (Vec::new(), Vec::new(), Vec::new(), None);
    // Cargo adds flags of its own, such as --bench.
    for argument in std::env::args()
        .skip(1)
        .filter(|argument| !argument.starts_with('-'))
    {
        match argument.parse::<f64>() {
            Ok(count) if count >= 1.0 && count.fract() == 0.0 => sizes.push(count as usize),
            Ok(_) => return Err(format!("{argument} is not a number of bodies").into()),
            _ if argument.ends_with(".csv") => csv = Some(argument),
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
        "Milliseconds on {} threads, best of up to {ROUNDS} rounds.\n",
        rayon::current_num_threads()
    );
    println!(
        "| scene | bodies | pairs | {} | parry / cpu |",
        names.join(" | ")
    );
    println!("|---|{}", "---:|".repeat(names.len() + 3));
    let mut curves = Curves::new();
    for scene in scenes {
        let usual = sizes.is_empty().then(|| scene.usual_bodies());
        for bodies in sizes.iter().copied().chain(usual) {
            let sample = scene.generate(bodies, common::SEED)?;
            let exact = common::exact_count(&sample);
            let runs = contenders
                .iter()
                .map(|contender| contender.prepare(&sample, exact));
            let best = best_milliseconds(runs.collect());
            let time = |name| best[names.iter().position(|known| *known == name)?];
            let parry = time("parry").into_iter().chain(time("parry-serial"));
            let ratio = parry.reduce(f64::min).zip(time("cpu"));
            let ratio = ratio.map(|(parry, cpu)| parry / cpu);
            let cells = best.iter().copied().chain([ratio]);
            let cells: Vec<_> = cells.map(three_figures).collect();
            println!("| `{scene}` | {bodies} | {exact} | {} |", cells.join(" | "));
            for (name, time) in names.iter().zip(best) {
                let curve = curves.entry(format!("{scene}_{name}")).or_default();
                curve.extend(time.map(|time| (bodies, time)));
            }
        }
    }
    if let Some(path) = csv {
        std::fs::write(path, table(curves))?;
    }
    Ok(())
}

/// The contenders take turns, so that a drift in the machine's speed falls on all alike.
fn best_milliseconds(mut runs: Vec<Option<Run>>) -> Vec<Option<f64>> {
    let (mut best, mut spent) = (vec![None; runs.len()], vec![Duration::ZERO; runs.len()]);
    for _ in 0..ROUNDS {
        for ((run, best), spent) in runs.iter_mut().zip(&mut best).zip(&mut spent) {
            let Some(run) = run.as_mut().filter(|_| *spent < PATIENCE) else {
                continue;
            };
            let (started, mut repeats) = (Instant::now(), 0.0);
            while repeats == 0.0 || started.elapsed() < SHORTEST_ROUND {
                run();
                repeats += 1.0;
            }
            let elapsed = started.elapsed();
            let milliseconds = 1e3 * elapsed.as_secs_f64() / repeats;
            *best = Some(milliseconds.min(best.unwrap_or(f64::MAX)));
            *spent += elapsed;
        }
    }
    best
}

/// Leaves out the curves that lack a size, so that every cell holds a number.
fn table(mut curves: Curves) -> String {
    let sizes: BTreeSet<usize> = curves.values().flat_map(BTreeMap::keys).copied().collect();
    curves.retain(|_, curve| curve.len() == sizes.len());
    let mut text = "bodies".to_owned();
    text.extend(curves.keys().map(|name| format!(",{name}")));
    for bodies in sizes {
        text += &format!("\n{bodies}");
        text.extend(curves.values().map(|curve| format!(",{}", curve[&bodies])));
    }
    text + "\n"
}

fn three_figures(value: Option<f64>) -> String {
    value.map_or("–".to_owned(), |value| {
        format!("{value:.*}", (2.0 - value.log10().floor()) as usize)
    })
}
