//! The index's tree beside parry's `Bvh`, and the cost of moving a few bodies in its grid.
//!
//! `cargo bench --bench index -- uniform 100000` runs one scene, one size, or both.

use std::hint::black_box;
use std::time::Instant;

use cellide::index::{Index, Structure};
use cellide::scene::{BodySet, Scene};
use cellide::{Aabb, Domain, Shape, Sphere};
use parry3d::bounding_volume::Aabb as PeerBox;
use parry3d::math::Vector;
use parry3d::partitioning::{Bvh, BvhBuildStrategy, BvhWorkspace};
use parry3d::query::{Ray, RayCast};
use rand::rngs::Xoshiro256PlusPlus as Random;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

const QUERIES: usize = 20_000;
const ROUNDS: usize = 3;

/// A body as a user of parry would handle it, in f32.
trait Body: Copy + Into<Shape> + Sync {
    fn bounds(&self) -> PeerBox;
    fn moved(&self, step: Vector) -> Self;
    /// Asked only when the bounds meet.
    fn touches(&self, probe: &PeerBox) -> bool;
    fn cast(&self, ray: &Ray, limit: f32) -> Option<f32>;
}

impl Body for Sphere {
    fn bounds(&self) -> PeerBox {
        PeerBox::from_half_extents(self.centre.into(), Vector::splat(self.radius))
    }

    fn moved(&self, step: Vector) -> Self {
        Self::new((Vector::from(self.centre) + step).into(), self.radius)
    }

    fn touches(&self, probe: &PeerBox) -> bool {
        let centre = Vector::from(self.centre);
        centre.distance_squared(centre.clamp(probe.mins, probe.maxs)) <= self.radius * self.radius
    }

    fn cast(&self, ray: &Ray, limit: f32) -> Option<f32> {
        let local = Ray::new(ray.origin - Vector::from(self.centre), ray.dir);
        parry3d::shape::Ball::new(self.radius).cast_local_ray(&local, limit, true)
    }
}

impl Body for Aabb {
    fn bounds(&self) -> PeerBox {
        PeerBox::new(self.min.into(), self.max.into())
    }

    fn moved(&self, step: Vector) -> Self {
        let [min, max] = [self.min, self.max].map(|corner| (Vector::from(corner) + step).into());
        Self::new(min, max)
    }

    fn touches(&self, _: &PeerBox) -> bool {
        true
    }

    fn cast(&self, ray: &Ray, limit: f32) -> Option<f32> {
        self.bounds().cast_local_ray(ray, limit, true)
    }
}

/// The same bodies in two frames, and what is asked of the first.
struct Work<B> {
    frames: [Vec<B>; 2],
    probes: Vec<PeerBox>,
    rays: Vec<Ray>,
}

struct Outcome {
    /// Milliseconds to build, refit, query and cast.
    times: [f64; 4],
    bytes: usize,
    touching: Vec<usize>,
    distances: Vec<Option<f32>>,
}

/// The least milliseconds of a few rounds, and the last round's result.
fn time<R>(mut run: impl FnMut(usize) -> R) -> (f64, R) {
    let (mut least, mut last) = (f64::INFINITY, None);
    for round in 0..ROUNDS {
        let start = Instant::now();
        let result = black_box(run(round));
        least = least.min(start.elapsed().as_secs_f64() * 1e3);
        last = Some(result);
    }
    (least, last.expect("there are rounds"))
}

impl<B: Body> Work<B> {
    fn new(bodies: Vec<B>) -> Self {
        let random = &mut Random::seed_from_u64(1);
        let vector =
            |random: &mut Random| Vector::from([(); 3].map(|()| random.random_range(-1.0..1.0)));
        let near_a_body = |random: &mut Random| {
            let body = bodies[random.random_range(0..bodies.len())];
            body.bounds().center() + 2.0 * vector(random)
        };
        let probes = (0..QUERIES)
            .map(|_| PeerBox::from_half_extents(near_a_body(random), Vector::ONE))
            .collect();
        let rays = (0..QUERIES)
            .map(|_| Ray::new(near_a_body(random), vector(random).normalize()))
            .collect();
        let next = bodies.iter().map(|body| body.moved(0.1 * vector(random)));
        let frames = [bodies.clone(), next.collect()];
        Self {
            frames,
            probes,
            rays,
        }
    }

    fn cellide(&self) -> cellide::Result<Outcome> {
        let (build, index) = time(|_| Index::build(Structure::TREE, Domain::OPEN, &self.frames[0]));
        let mut index = index?;
        let (refit, moved) = time(|round| index.move_all(&self.frames[(ROUNDS - 1 - round) % 2]));
        moved?;
        let count = |probe: &PeerBox| {
            let (probe, mut count) = (Aabb::new(probe.mins.into(), probe.maxs.into()), 0);
            index.query(probe, |_| count += 1).map(|()| count)
        };
        let cast = |ray: &Ray| {
            let hit = index.cast_ray(ray.origin.into(), ray.dir.into(), f64::INFINITY)?;
            Ok(hit.map(|hit| hit.distance as f32))
        };
        let (query, touching) = time(|_| {
            self.probes
                .iter()
                .map(count)
                .collect::<cellide::Result<_>>()
        });
        let (ray, distances) = time(|_| self.rays.iter().map(cast).collect::<cellide::Result<_>>());
        Ok(Outcome {
            times: [build, refit, query, ray],
            bytes: index.census().bytes,
            touching: touching?,
            distances: distances?,
        })
    }

    fn parry(&self, strategy: BvhBuildStrategy) -> Outcome {
        let bodies = &self.frames[0];
        let (build, mut tree) =
            time(|_| Bvh::from_iter(strategy, bodies.iter().map(B::bounds).enumerate()));
        let (mut updates, mut statuses) = (Vec::new(), Vec::new());
        let mut workspace = BvhWorkspace::default();
        // This refit also puts the nodes in the order that suits the queries.
        let (refit, ()) = time(|round| {
            let frame = self.frames[(ROUNDS - 1 - round) % 2].par_iter().enumerate();
            frame
                .map(|(slot, body)| (body.bounds(), slot as u32, 0.0))
                .collect_into_vec(&mut updates);
            tree.insert_or_update_batch_partially_parallel(&updates, &mut statuses);
            tree.refit_parallel(&mut workspace);
        });
        let count = |probe: &PeerBox| {
            let candidates = tree.intersect_aabb(probe);
            candidates
                .filter(|&slot| bodies[slot as usize].touches(probe))
                .count()
        };
        let cast = |ray: &Ray| {
            let hit = tree.cast_ray(ray, f32::MAX, |slot, limit| {
                bodies[slot as usize].cast(ray, limit)
            });
            hit.map(|(_, distance)| distance)
        };
        let (query, touching) = time(|_| self.probes.iter().map(count).collect());
        let (ray, distances) = time(|_| self.rays.iter().map(cast).collect());
        Outcome {
            times: [build, refit, query, ray],
            bytes: tree.total_memory_size(),
            touching,
            distances,
        }
    }

    /// The time to move one body in a hundred, over the time to build.
    fn grid_share(&self) -> cellide::Result<f64> {
        let (build, index) = time(|_| Index::build(Structure::GRID, Domain::OPEN, &self.frames[0]));
        let mut index = index?;
        let handles: Vec<_> = index.iter().map(|(handle, _)| handle).collect();
        // Each round moves other bodies, so none finds its cells in the cache.
        let (moves, moved) = time(|round| {
            let mut few = handles.iter().skip(31 * round).step_by(100);
            few.try_for_each(|&handle| {
                index.move_to(
                    handle,
                    self.frames[0][handle.slot()].moved(Vector::splat(0.6)),
                )
            })
        });
        moved.map(|()| moves / build)
    }

    fn report(&self, scene: Scene) -> cellide::Result<()> {
        let ours = self.cellide()?;
        let peers = [BvhBuildStrategy::Binned, BvhBuildStrategy::Ploc].map(|way| self.parry(way));
        peers.iter().for_each(|peer| check_agreement(&ours, peer));
        let bodies = self.frames[0].len();
        print!("| `{scene}` | {bodies} |");
        for (task, own) in ours.times.into_iter().enumerate() {
            print!(
                " {own:.1} / {:.1} |",
                peers[0].times[task].min(peers[1].times[task])
            );
        }
        let [own, peer] = [&ours, &peers[0]].map(|outcome| outcome.bytes / bodies);
        println!(" {own} / {peer} | {:.1}% |", 100.0 * self.grid_share()?);
        Ok(())
    }
}

/// Parry tests in f32, so a few probes and rays that only graze a body may differ.
fn check_agreement(ours: &Outcome, peer: &Outcome) {
    let counts = ours.touching.iter().zip(&peer.touching);
    let boxes = counts.filter(|(own, peer)| own != peer).count();
    let differ = |pair: &(&Option<f32>, &Option<f32>)| match pair {
        (Some(own), Some(peer)) => (own - peer).abs() > 1e-3 * (1.0 + own),
        (own, peer) => own != peer,
    };
    let rays = ours
        .distances
        .iter()
        .zip(&peer.distances)
        .filter(differ)
        .count();
    assert!(
        boxes.max(rays) <= QUERIES / 1000,
        "{boxes} box queries and {rays} rays differ from parry's"
    );
}

fn main() -> cellide::Result<()> {
    let (mut scenes, mut sizes) = (Vec::new(), Vec::new());
    for word in std::env::args().skip(1).filter(|word| word != "--bench") {
        match word.parse::<std::num::NonZeroUsize>() {
            Ok(size) => sizes.push(size.get()),
            Err(_) => scenes.push(word.parse()?),
        }
    }
    if scenes.is_empty() {
        scenes = vec![Scene::Uniform, Scene::Clustered, Scene::Poly, Scene::Rods];
    }
    if sizes.is_empty() {
        sizes = vec![100_000, 1_000_000];
    }
    println!("cellide / parry, in milliseconds, with {QUERIES} box queries and rays.\n");
    println!(
        "| scene | bodies | build | refit | box queries | rays | bytes per body | grid, 1% moved |"
    );
    println!("|---|---:|---:|---:|---:|---:|---:|---:|");
    for scene in scenes {
        for &size in &sizes {
            match scene.generate(size, 0)?.bodies {
                BodySet::Spheres(spheres) => Work::new(spheres).report(scene)?,
                BodySet::Boxes(boxes) => Work::new(boxes).report(scene)?,
                _ => panic!("the scenes hold spheres or boxes"),
            }
        }
    }
    Ok(())
}
