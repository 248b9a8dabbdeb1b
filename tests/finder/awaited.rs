//! Searches that do not block.

use cellide::scene::Scene;
use cellide::{Backend, Error, Method, Pair, PairFinder, Sphere};

use crate::case::with_finder;
use crate::polling::within;

fn cloud(count: usize, seed: u64) -> Vec<Sphere> {
    let sample = Scene::Uniform.generate(count, seed).unwrap();
    sample.bodies.spheres().unwrap().to_vec()
}

fn reference(method: Method) -> PairFinder {
    let mut finder = PairFinder::new(Backend::Cpu).unwrap();
    finder.set_method(method);
    finder
}

#[test]
fn they_match_brute_force_and_can_move_between_threads() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        with_finder(backend, |finder| {
            let [first, second] = [1, 2].map(|seed| cloud(3000, seed));
            let search = async {
                let own = finder.find_async(&first).await?.sort().to_vec();
                let between = finder.find_between_async(&first, &second).await?;
                Ok::<_, Error>([own, between.sort().to_vec()])
            };
            let found =
                std::thread::scope(|scope| scope.spawn(|| pollster::block_on(search)).join());
            let [own, between] = found.unwrap().unwrap();
            let mut brute = reference(Method::Brute);
            assert!(own.len() > 1000);
            assert_eq!(own, brute.find(&first).unwrap().sort()[..]);
            assert_eq!(
                between,
                brute.find_between(&first, &second).unwrap().sort()[..]
            );
            assert_eq!(finder.report().backend, backend);
        });
    }
}

#[test]
fn a_gpu_search_gives_frames_back_and_can_be_dropped_at_any_wait() {
    with_finder(Backend::Gpu, |finder| {
        let large = cloud(150_000, 3);
        let expected: Vec<Pair> = reference(Method::Tree)
            .find(&large)
            .unwrap()
            .sort()
            .to_vec();
        let (found, frames) = within(1_000_000, finder.find_async(&large));
        assert!(found.unwrap().unwrap().sort()[..] == expected);
        assert!(frames > 0);

        let small = cloud(500, 4);
        let few = reference(Method::Brute)
            .find(&small)
            .unwrap()
            .sort()
            .to_vec();
        for frames in [1, 2, 4, frames / 2, frames - 1] {
            within(frames, finder.find_async(&large));
            assert_eq!(finder.find(&small).unwrap().sort()[..], few);
        }
    });
}

#[test]
fn a_bad_body_is_named() {
    with_finder(Backend::Gpu, |finder| {
        let mut bodies = cloud(100, 5);
        bodies[7].radius = f32::NAN;
        let error = pollster::block_on(finder.find_async(&bodies)).unwrap_err();
        assert!(matches!(error, Error::Body { index: 7, .. }), "{error}");
    });
}
