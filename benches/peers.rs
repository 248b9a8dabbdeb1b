//! Both back ends, parry and kiddo on the same bodies, under criterion.
//!
//! `cargo bench --bench peers -- uniform/cpu` runs a part.

mod common;

use std::cell::LazyCell;
use std::time::Duration;

use cellide::scene::Scene;
use criterion::{
    BenchmarkId, Criterion, SamplingMode, Throughput, criterion_group, criterion_main,
};

fn all_pairs(criterion: &mut Criterion) {
    let mut contenders = common::contenders();
    contenders.retain(|contender| !matches!(contender.name, "parry-serial" | "auto"));
    for scene in Scene::ALL {
        let mut group = criterion.benchmark_group(scene.name());
        group.sampling_mode(SamplingMode::Flat).sample_size(10);
        group.warm_up_time(Duration::from_millis(500));
        for bodies in [10_000, 100_000, 1_000_000] {
            // Lazy, so that the cases that a filter leaves out cost nothing.
            let sample = LazyCell::new(|| {
                scene
                    .generate(bodies, common::SEED)
                    .expect("the count is within the limit")
            });
            let exact = LazyCell::new(|| common::exact_count(&sample));
            group.throughput(Throughput::Elements(bodies as u64));
            let of_boxes = matches!(scene, Scene::Rods | Scene::Plates | Scene::Level);
            for contender in contenders
                .iter()
                .filter(|c| !(of_boxes && c.name == "kiddo"))
            {
                let mut run = None;
                group.bench_function(BenchmarkId::new(contender.name, bodies), |bencher| {
                    let prepare = || {
                        contender
                            .prepare(&sample, *exact)
                            .expect("it takes the scene")
                    };
                    bencher.iter(run.get_or_insert_with(prepare));
                });
            }
        }
        group.finish();
    }
}

criterion_group!(benches, all_pairs);
criterion_main!(benches);
