//! The share of close edges that stochastic proximity finds, by its number of samples.

#[path = "../tests/proximity/sheets.rs"]
mod sheets;

use cellide::index::Proximity;
use sheets::{exact, sheets};

const SIDE: u32 = 48;
const DISTANCE: f64 = 0.01;
const FRAMES: u32 = 20;
const SEEDS: u64 = 5;

fn main() -> cellide::Result<()> {
    let frames = Vec::from_iter((0..FRAMES).map(|frame| sheets(SIDE, frame)));
    let truths = Vec::from_iter(frames.iter().map(|meshes| exact(meshes, DISTANCE)));
    let all: usize = truths.iter().map(|truth| truth.len()).sum();
    println!("{} close pairs in the mean frame\n", all / frames.len());
    println!(
        "| Samples a frame | Recall, first frame | Recall, frames 11 to 20 | Worst seed | Tests a frame |"
    );
    println!("|---|---|---|---|---|");
    let settled = frames.len() / 2;
    let share = |hits: &[usize], from: usize| {
        let wanted: usize = truths[from..][..hits.len()]
            .iter()
            .map(|truth| truth.len())
            .sum();
        100.0 * hits.iter().sum::<usize>() as f64 / wanted as f64
    };
    for samples in [10, 30, 100, 300, 1000] {
        let (mut first, mut later, mut worst, mut tests) = (0.0, 0.0, f64::INFINITY, 0);
        for seed in 0..SEEDS {
            let mut proximity = Proximity::new(&frames[0][0], &frames[0][1], seed);
            proximity.set_samples(samples)?;
            let mut hits = Vec::new();
            for ([lower, upper], truth) in frames.iter().zip(&truths) {
                let pairs = proximity.update(lower, upper, DISTANCE)?.iter();
                hits.push(pairs.filter(|pair| truth.contains(&pair.edges)).count());
                tests += proximity.tests();
            }
            let recall = share(&hits[settled..], settled);
            (first, later, worst) = (
                first + share(&hits[..1], 0),
                later + recall,
                worst.min(recall),
            );
        }
        let [first, later] = [first, later].map(|sum| sum / SEEDS as f64);
        let tests = tests / SEEDS / u64::from(FRAMES);
        println!("| {samples} | {first:.1}% | {later:.1}% | {worst:.1}% | {tests} |");
    }
    Ok(())
}
