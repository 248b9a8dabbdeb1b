//! What walls of triangles cost: loading a million of them, and a bed in a meshed drum against one in
//! an analytic drum. Times are the least of several rounds, on one thread.

use std::f64::consts::TAU;
use std::io::Write;
use std::time::Instant;

use cellide::query::Mesh;
use cellide::{Backend, Boundary, Domain, Material, Particle, Simulation, Solver, Wall};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const RADIUS: f64 = 0.1;
const LENGTH: f64 = 0.1;
const DIAMETER: f64 = 0.004;
const AXIS: [f64; 3] = [0.0, 1.0, 0.0];

fn drum(around: u32, along: u32) -> impl Iterator<Item = [[f64; 3]; 3]> {
    let at = move |turn: u32, ring: u32| {
        let (sine, cosine) = (TAU * f64::from(turn % around) / f64::from(around)).sin_cos();
        [
            RADIUS * cosine,
            LENGTH * f64::from(ring) / f64::from(along),
            RADIUS * sine,
        ]
    };
    (0..around * along).flat_map(move |cell| {
        let [turn, ring] = [cell % around, cell / around];
        let [first, third] = [at(turn, ring), at(turn + 1, ring + 1)];
        [
            [first, at(turn + 1, ring), third],
            [first, third, at(turn, ring + 1)],
        ]
    })
}

/// The peak of resident memory so far, where the system tells it.
fn peak_bytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let line = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    Some(1024.0 * line.split_whitespace().next()?.parse::<f64>().ok()?)
}

fn load() -> Result<()> {
    const COUNT: u32 = 1_000_000;
    let path = std::env::temp_dir().join(format!("cellide-{}.stl", std::process::id()));
    let mut file = std::io::BufWriter::new(std::fs::File::create(&path)?);
    file.write_all(&[&[0; 80][..], &COUNT.to_le_bytes()].concat())?;
    for corners in drum(1000, COUNT / 2000) {
        let numbers = [[0.0; 3]].into_iter().chain(corners).flatten();
        numbers
            .into_iter()
            .try_for_each(|number| file.write_all(&(number as f32).to_le_bytes()))?;
        file.write_all(&[0; 2])?;
    }
    file.flush()?;
    let started = Instant::now();
    let mesh = cellide::io::read_mesh(&path)?;
    let builder = Simulation::builder([Particle::new([0.0; 3], DIAMETER)]).solver(Solver::Soft);
    builder
        .wall(Wall::mesh(&mesh)?)
        .backend(Backend::Cpu)
        .build()?;
    let seconds = started.elapsed().as_secs_f64();
    let bytes = peak_bytes().unwrap_or(f64::NAN) / f64::from(COUNT);
    println!("A million triangles load in {seconds:.2} s, with a peak of {bytes:.0} bytes each.\n");
    Ok(std::fs::remove_file(path)?)
}

fn bed(grains: Vec<Particle>, wall: Wall) -> cellide::Result<Simulation> {
    let boundaries = [Boundary::Open, Boundary::Periodic, Boundary::Open];
    let material = Material::new(5e6).with_density(2500.0).with_friction(0.5);
    Simulation::builder(grains)
        .domain(Domain::new(
            [-RADIUS, 0.0, -RADIUS],
            [RADIUS, LENGTH, RADIUS],
            boundaries,
        )?)
        .solver(Solver::Soft)
        .backend(Backend::Cpu)
        .gravity([0.0, 0.0, -9.81])
        .material(material)
        .restitution(0.3)
        .dt(2e-5)
        .wall(wall)
        .build()
}

fn beds() -> Result<()> {
    let site = |index: u32| {
        let jitter = 0.08 * DIAMETER * f64::from(index).sin();
        let [x, y, z] = [index % 45, index / 45 % 22, index / 45 / 22]
            .map(|along| 1.13 * DIAMETER * f64::from(along));
        Particle::new(
            [x - RADIUS + jitter, y - jitter, z - RADIUS],
            0.5 * DIAMETER,
        )
    };
    let is_inside =
        |grain: &Particle| grain.position[0].hypot(grain.position[2]) < RADIUS - DIAMETER;
    let analytic = Wall::cylinder([0.0; 3], AXIS, RADIUS);
    let mut settling = bed(
        (0..45 * 22 * 24).map(site).filter(is_inside).collect(),
        analytic.clone(),
    )?;
    settling.advance(0.2)?;
    let grains = settling.state()?.into_particles();
    println!(
        "| {} grains in a drum | triangles | seconds | over the analytic drum |\n|---|---:|---:|---:|",
        grains.len()
    );
    for (name, spin) in [("still", 0.0), ("turning", 3.0)] {
        let mut walls = vec![(0, analytic.clone())];
        for (around, along) in [(128, 1), (128, 8), (128, 32)] {
            let mesh = Mesh::welded(&drum(around, along).collect::<Vec<_>>())?;
            walls.push((2 * around * along, Wall::mesh(&mesh)?));
        }
        let mut runs = Vec::new();
        for (count, wall) in walls {
            let mut simulation = bed(
                grains.clone(),
                wall.with_rotation([0.0; 3], AXIS.map(|part| part * spin)),
            )?;
            simulation.advance_steps(1000)?;
            runs.push((count, simulation, f64::MAX));
        }
        for _ in 0..3 {
            for (_, simulation, least) in &mut runs {
                let started = Instant::now();
                simulation.advance_steps(300)?;
                *least = least.min(started.elapsed().as_secs_f64());
            }
        }
        for (count, _, seconds) in &runs {
            println!(
                "| {name} | {count} | {seconds:.3} | {:.2} |",
                seconds / runs[0].2
            );
        }
    }
    Ok(())
}

fn main() -> Result<()> {
    rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build_global()?;
    load()?;
    beds()
}
