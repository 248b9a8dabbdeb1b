//! A Markdown table of the hard solvers' speed, beside the yardstick P: parry's time for a million
//! `uniform` spheres on two threads. Counts per P carry over between machines better than times.

mod common;

use std::time::Instant;

use cellide::scene::{Gas, Scene};
use cellide::{Backend, Result, Simulation, Solver};

/// The solver, its threads, the bodies and their packing.
const CASES: [(Solver, usize, usize, f64); 3] = [
    (Solver::Event, 1, 32_000, 0.45),
    (Solver::Event, 1, 256_000, 0.45),
    (Solver::Impulse, 2, 1_000_000, 0.3),
];

const ROUNDS: usize = 3;
const COLLISIONS_A_ROUND: u64 = 1_000_000;

fn main() -> Result<()> {
    let sample = Scene::Uniform.generate(1_000_000, common::SEED)?;
    let exact = common::exact_count(&sample);
    let contenders = common::contenders();
    let parry = (contenders.iter().find(|known| known.name == "parry")).expect("parry is listed");
    let yardstick = || {
        let mut search = parry.prepare(&sample, exact).expect("parry takes spheres");
        let started = Instant::now();
        search();
        started.elapsed().as_secs_f64()
    };
    println!(
        "| solver | threads | bodies | packing | collisions / s | parry's search, s | collisions in that time |"
    );
    println!("|---|{}", "---:|".repeat(6));
    for (solver, threads, bodies, packing) in CASES {
        let (particles, domain) = Gas::new(bodies).packing(packing).generate()?;
        let builder = Simulation::builder(particles).domain(domain).solver(solver);
        let mut simulation = builder.backend(Backend::Cpu).keep_impacts(false).build()?;
        on_threads(2, || collide(&mut simulation, 3 * bodies as u64))?;
        let (mut rate, mut p) = (0.0_f64, f64::MAX);
        for _ in 0..ROUNDS {
            p = p.min(on_threads(2, yardstick));
            let round = || collide(&mut simulation, COLLISIONS_A_ROUND);
            rate = rate.max(on_threads(threads, round)?);
        }
        let per_p = rate * p;
        println!(
            "| {solver} | {threads} | {bodies} | {packing} | {rate:.0} | {p:.2} | {per_p:.0} |"
        );
    }
    Ok(())
}

/// Steps through at least this many collisions, and returns how many it took a second.
fn collide(simulation: &mut Simulation, collisions: u64) -> Result<f64> {
    simulation.reset_clock();
    let started = Instant::now();
    while simulation.totals().collisions < collisions {
        simulation.step()?;
    }
    Ok(simulation.totals().collisions as f64 / started.elapsed().as_secs_f64())
}

fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
    pool.expect("threads can be started").install(work)
}
