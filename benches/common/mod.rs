//! The contenders of the benchmarks, behind one call.

mod peers;

use cellide::scene::Sample;
use cellide::{Backend, PairFinder};

pub const SEED: u64 = 0;

/// One whole search, from unsorted bodies to a list of pairs. Returns their number.
pub type Run<'a> = Box<dyn FnMut() -> usize + 'a>;

pub struct Contender {
    pub name: &'static str,
    engine: Engine,
}

enum Engine {
    Cellide(Backend),
    Peer(fn(&Sample) -> Option<Run<'_>>),
}

/// The peers, the CPU grid, the automatic choice, and the GPU if there is an adapter.
pub fn contenders() -> Vec<Contender> {
    let mut all = vec![
        ("parry", Engine::Peer(peers::parry)),
        ("parry-serial", Engine::Peer(peers::parry_serial)),
        ("parry-refit", Engine::Peer(peers::parry_refit)),
        ("kiddo", Engine::Peer(peers::kiddo)),
        ("cpu", Engine::Cellide(Backend::Cpu)),
        ("auto", Engine::Cellide(Backend::Auto)),
    ];
    match describe_gpu() {
        Ok(()) => all.push(("gpu", Engine::Cellide(Backend::Gpu))),
        Err(error) => println!("The gpu is not timed: {error}."),
    }
    all.into_iter()
        .map(|(name, engine)| Contender { name, engine })
        .collect()
}

fn describe_gpu() -> cellide::Result<()> {
    let mut finder = PairFinder::new(Backend::Gpu)?;
    finder.find(&[cellide::Sphere::new([0.0_f32; 3], 1.0); 2])?;
    let name = finder.report().adapter.clone().unwrap_or_default();
    let is_software = cellide::adapters()
        .iter()
        .any(|known| known.is_software && known.name == name);
    let caveat = if is_software {
        ", a software adapter: its times are not a GPU's"
    } else {
        ""
    };
    println!("The gpu is {name}{caveat}.");
    Ok(())
}

impl Contender {
    /// A search that checks its count against `exact`, or `None` if the scene is beyond it.
    pub fn prepare<'a>(&self, sample: &'a Sample, exact: usize) -> Option<Run<'a>> {
        let (mut run, allowed): (Run, _) = match self.engine {
            Engine::Cellide(backend) => {
                let mut finder = PairFinder::new(backend).expect("the back end opened before");
                let run = move || {
                    sample
                        .search(&mut finder)
                        .expect("the scene is valid")
                        .len()
                };
                (Box::new(run), 0)
            }
            // The peers test in f32, so they may differ on pairs that only just touch.
            Engine::Peer(prepare) => (prepare(sample)?, 1 + exact / 100_000),
        };
        let name = self.name;
        Some(Box::new(move || {
            let found = run();
            assert!(
                found.abs_diff(exact) <= allowed,
                "{name} found {found} pairs, and the CPU grid {exact}"
            );
            found
        }))
    }
}

/// The number of pairs, by the CPU grid.
pub fn exact_count(sample: &Sample) -> usize {
    let mut finder = PairFinder::new(Backend::Cpu).expect("the CPU is always there");
    sample
        .search(&mut finder)
        .expect("the scene is valid")
        .len()
}
