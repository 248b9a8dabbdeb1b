//! Steps that do not block.

use cellide::Backend;
use cellide::job::{Job, SceneFile};
use cellide::render::Source;

use crate::adapter::or_skip;
use crate::polling::within;

fn everything(backend: Backend) -> Option<Job> {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/everything.toml");
    or_skip(SceneFile::open(path).unwrap().start(backend))
}

#[test]
fn they_give_the_same_bits_through_stages_feeds_and_fetches() {
    for backend in [Backend::Cpu, Backend::Gpu] {
        let Some([mut blocked, mut awaited]) =
            everything(backend).map(|job| [job, everything(backend).unwrap()])
        else {
            return;
        };
        blocked.advance(1100).unwrap();
        let steps = async {
            for count in [450, 400, 250] {
                assert_eq!(awaited.advance_async(count).await.unwrap(), count);
                awaited.simulation_mut().fetch().await.unwrap();
            }
        };
        std::thread::scope(|scope| scope.spawn(|| pollster::block_on(steps)).join()).unwrap();
        assert!(awaited.simulation().totals().inserted > 0);
        // The second comparison would fail if the fetched copy outlived a step.
        for _ in 0..2 {
            let [one, other] = [&blocked, &awaited].map(|job| job.simulation().state().unwrap());
            assert_eq!(one.particles(), other.particles());
            blocked.advance(3).unwrap();
            awaited.advance(3).unwrap();
        }
    }
}

#[test]
fn a_dropped_step_is_reported_and_never_read_as_a_state() {
    let source = Source::new("bed").set("bodies = [{ count = 2000 }]");
    let Some(job) = or_skip(source.backend(Backend::Gpu).job()) else {
        return;
    };
    let (mut simulation, _) = job.unwrap().into_parts();
    assert!(
        within(1, simulation.advance_steps_async(100_000))
            .0
            .is_none()
    );
    for error in [
        simulation.state().unwrap_err(),
        simulation.step().unwrap_err(),
    ] {
        assert!(error.to_string().contains("was dropped"), "{error}");
    }
}
