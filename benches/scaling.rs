//! A Markdown table of how time and memory respond to strays, distance and the number of bodies.
//!
//! `cargo bench --bench scaling -- [gpu]` times the CPU grid, or the GPU.

use std::time::Instant;

use cellide::scene::Scene;
use cellide::{Backend, Bodies, PairFinder, Result, Sphere};

fn main() -> Result<()> {
    let on_gpu = std::env::args().any(|argument| argument == "gpu");
    let (backend, rounds) = if on_gpu {
        (Backend::Gpu, 2)
    } else {
        (Backend::Cpu, 9)
    };
    let row = |name: &str, bodies: Bodies, plain: Option<f64>| -> Result<f64> {
        let mut finder = PairFinder::new(backend)?;
        let (mut best, mut pairs) = (f64::MAX, 0);
        for _ in 0..rounds {
            let started = Instant::now();
            pairs = finder.find(bodies)?.len();
            best = best.min(1e3 * started.elapsed().as_secs_f64());
        }
        let (ratio, bytes) = (
            best / plain.unwrap_or(best),
            finder.report().bytes / bodies.len(),
        );
        println!("| {name} | {pairs} | {best:.1} | {ratio:.2} | {bytes} |");
        Ok(best)
    };
    println!("| `uniform` on the {backend} | pairs | ms | over plain | bytes per body |");
    println!("|---|---:|---:|---:|---:|");

    let sample = Scene::Uniform.generate(1_000_000, 0)?;
    let mut single = sample.bodies.spheres().unwrap_or_default().to_vec();
    let moved = |offset: &dyn Fn(usize) -> f64| -> Vec<Sphere<f64>> {
        let spheres = single.iter().enumerate();
        let place = |index, x: f32| f64::from(x) + offset(index);
        spheres
            .map(|(index, s)| Sphere::new(s.centre.map(|x| place(index, x)), 0.5))
            .collect()
    };
    let plain = Some(row("1M, f64", (&moved(&|_| 0.0)).into(), None)?);
    let stray = moved(&|index| if index == 0 { 1e10 } else { 0.0 });
    row("… one stray at 1e10", (&stray).into(), plain)?;
    row("… all at 1e9", (&moved(&|_| 1e9)).into(), plain)?;
    let clouds = moved(&|index| {
        if single[index].centre[0] < 60.0 {
            1e9
        } else {
            0.0
        }
    });
    row("… half at 1e9", (&clouds).into(), plain)?;

    let plain = Some(row("1M, f32", (&single).into(), None)?);
    single[0].centre = [1e10; 3];
    row("… one stray at 1e10", (&single).into(), plain)?;
    row(
        "… 10M",
        (&Scene::Uniform.generate(10_000_000, 0)?.bodies).into(),
        plain,
    )?;
    Ok(())
}
