//! The contenders of the benchmarks, behind one call.

mod peers;

use cellide::scene::Sample;
use cellide::{Backend, PairFinder, Sphere};

pub const SEED: u64 = 0;

pub struct Contender {
    pub name: &'static str,
    engine: Engine,
}

enum Engine {
    Cellide(Box<PairFinder>),
    Peer(fn(&[Sphere]) -> Vec<(u32, u32)>),
}

/// parry, kiddo, the CPU grid, and the GPU if there is an adapter.
pub fn contenders() -> Vec<Contender> {
    let mut all = vec![
        ("parry", Engine::Peer(peers::parry)),
        ("kiddo", Engine::Peer(peers::kiddo)),
    ];
    for (name, backend) in [("cpu", Backend::Cpu), ("gpu", Backend::Gpu)] {
        match PairFinder::new(backend) {
            Ok(mut finder) => {
                finder
                    .find(&[Sphere::new([0.0f32; 3], 1.0); 2])
                    .expect("two spheres can be searched");
                if let Some(adapter) = &finder.report().adapter {
                    describe(adapter);
                }
                all.push((name, Engine::Cellide(Box::new(finder))));
            }
            Err(error) => println!("The {name} is not timed: {error}."),
        }
    }
    all.into_iter()
        .map(|(name, engine)| Contender { name, engine })
        .collect()
}

fn describe(adapter: &str) {
    let is_software = cellide::adapters()
        .iter()
        .any(|known| known.is_software && known.name == adapter);
    let caveat = if is_software {
        ", a software adapter: its times are not a GPU's"
    } else {
        ""
    };
    println!("The gpu is {adapter}{caveat}.");
}

impl Contender {
    /// One whole search, from unsorted bodies to a list of pairs. Returns their number.
    pub fn search(&mut self, sample: &Sample) -> usize {
        match &mut self.engine {
            Engine::Cellide(finder) => sample.search(finder).expect("the scene is valid").len(),
            Engine::Peer(find) => std::hint::black_box(find(
                sample.bodies.spheres().expect("the scene is of spheres"),
            ))
            .len(),
        }
    }

    /// The peers test in `f32`, so they may differ on pairs within a few roundings of touching.
    pub fn assert_agrees(&self, found: usize, exact: usize) {
        let allowed = match self.engine {
            Engine::Cellide(_) => 0,
            Engine::Peer(_) => 1 + exact / 100_000,
        };
        assert!(
            found.abs_diff(exact) <= allowed,
            "{} found {found} pairs, and the CPU grid {exact}",
            self.name
        );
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
