//! Which back end `Auto` takes, from the times of the finder's own searches.

use std::collections::HashMap;
use std::time::Duration;

use super::options::Backend;

/// Smaller searches stay on the CPU, and are not timed.
pub const LEAST_BODIES: usize = 1 << 16;

/// Roughly what it costs to open a device and compile the shaders. The GPU is not tried until large
/// searches on the CPU have taken this long in all, so a finder that is used briefly never pays it.
const OPENING_SECONDS: f64 = 1.0;

/// Scenes change, so the slower back end is tried again now and then: once the quicker one has run
/// for this many times as long as that try should take.
const RETRY_RATIO: f64 = 50.0;

/// The GPU grid has no tree to fall back on, and is quadratic on some scenes. So it is abandoned
/// once a search has taken this many times as long as the CPU's did.
const PATIENCE: f64 = 4.0;

#[derive(Default)]
pub struct Crossover {
    cpu_seconds: f64,
    /// What the GPU spent on the current search, if it was abandoned.
    abandoned_after: Option<f64>,
    /// One for each factor of two in the number of bodies.
    by_size: HashMap<u32, Comparison>,
}

/// The two back ends, on searches of about one size. Times are in seconds for each body.
#[derive(Default)]
struct Comparison {
    cpu: Times,
    gpu: Times,
    /// What the quicker has spent since the slower last ran.
    since_retry: f64,
}

/// The last two times. The better one counts, so that a single slow search, such as the first with
/// its allocations, does not decide.
#[derive(Default)]
struct Times([Option<f64>; 2]);

impl Times {
    fn best(&self) -> Option<f64> {
        Some(self.0[0]?.min(self.0[1]?))
    }
}

impl Comparison {
    /// The quicker, the slower, and the slower's time.
    fn ranking(&self) -> Option<(Backend, Backend, f64)> {
        let cpu = self.cpu.best()?;
        let gpu = self.gpu.best()?;
        Some(match gpu < cpu {
            true => (Backend::Gpu, Backend::Cpu, cpu),
            false => (Backend::Cpu, Backend::Gpu, gpu),
        })
    }
}

impl Crossover {
    pub fn pick(&self, bodies: usize) -> Backend {
        let Some(comparison) = self.by_size.get(&bodies.max(1).ilog2()) else {
            return Backend::Cpu;
        };
        match comparison.ranking() {
            Some((_, slower, cost)) if comparison.since_retry >= RETRY_RATIO * cost => slower,
            Some((quicker, ..)) => quicker,
            None if comparison.cpu.best().is_some() && self.cpu_seconds >= OPENING_SECONDS => {
                Backend::Gpu
            }
            None => Backend::Cpu,
        }
    }

    /// How long the GPU may take over so many bodies. `None` if the CPU has not been timed.
    pub fn patience(&self, bodies: usize) -> Option<Duration> {
        let each = self.by_size.get(&bodies.max(1).ilog2())?.cpu.best()?;
        Duration::try_from_secs_f64(PATIENCE * each * bodies as f64).ok()
    }

    /// Notes that the GPU ran out of time, and that the CPU will do the search.
    pub fn abandon_gpu(&mut self, seconds: f64) {
        self.abandoned_after = Some(seconds);
    }

    /// Notes that a search of so many bodies took `seconds` on `backend`.
    pub fn record(&mut self, bodies: usize, backend: Backend, seconds: f64) {
        let abandoned_after = self.abandoned_after.take();
        if bodies < LEAST_BODIES {
            return;
        }
        let comparison = self.by_size.entry(bodies.ilog2()).or_default();
        let each = seconds / bodies as f64;
        comparison.since_retry = match comparison.ranking() {
            Some((quicker, ..)) if quicker == backend => comparison.since_retry + each,
            _ => 0.0,
        };
        let times = if backend == Backend::Gpu {
            &mut comparison.gpu
        } else {
            self.cpu_seconds += seconds;
            &mut comparison.cpu
        };
        times.0 = [Some(each), times.0[0]];
        if let Some(wasted) = abandoned_after {
            // The scene has changed, so the earlier times say nothing of it.
            *comparison = Comparison {
                cpu: Times([Some(each); 2]),
                gpu: Times([Some(each + wasted / bodies as f64); 2]),
                since_retry: 0.0,
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const MILLION: usize = 1_000_000;

    /// A letter for each search's back end, given the seconds that the CPU and the GPU take.
    fn run(crossover: &mut Crossover, bodies: usize, times: [f64; 2], searches: usize) -> String {
        let search = |_| {
            let backend = crossover.pick(bodies);
            let side = usize::from(backend == Backend::Gpu);
            crossover.record(bodies, backend, times[side]);
            ['c', 'G'][side]
        };
        (0..searches).map(search).collect()
    }

    #[test]
    fn the_device_is_opened_only_once_the_cpu_has_spent_as_much() {
        let first = |bodies, cpu| run(&mut Crossover::default(), bodies, [cpu, 1e-3], 8);
        assert_eq!(first(MILLION, 0.1), "cccccccc");
        assert_eq!(first(MILLION, 0.3), "ccccGGGG");
        assert_eq!(first(MILLION, 60.0), "ccGGGGGG");
        assert_eq!(first(LEAST_BODIES - 1, 60.0), "cccccccc");
        assert_eq!(first(0, 60.0), "cccccccc");
    }

    #[test]
    fn each_size_keeps_its_own_quicker_back_end() {
        let crossover = &mut Crossover::default();
        assert_eq!(run(crossover, MILLION, [0.5, 0.4], 8), "ccGGGGGG");
        assert_eq!(run(crossover, 100_000, [0.05, 0.06], 8), "ccGGcccc");
        assert_eq!(crossover.pick(MILLION + 1000), Backend::Gpu);
    }

    #[test]
    fn neither_a_slow_start_nor_a_hiccup_decides() {
        let crossover = &mut Crossover::default();
        assert_eq!(run(crossover, MILLION, [0.5, 3.0], 3), "ccG");
        assert_eq!(run(crossover, MILLION, [0.5, 0.1], 3), "GGG");
        assert_eq!(run(crossover, MILLION, [0.5, 3.0], 3), "GGc");
    }

    #[test]
    fn retries_cost_little_and_notice_a_change() {
        let crossover = &mut Crossover::default();
        run(crossover, MILLION, [0.5, 2.0], 4);
        let retries = run(crossover, MILLION, [0.5, 2.0], 1100)
            .matches('G')
            .count();
        assert_eq!(retries, 5);
        assert!(run(crossover, MILLION, [0.5, 0.1], 210).ends_with(&"G".repeat(50)));
    }
}
