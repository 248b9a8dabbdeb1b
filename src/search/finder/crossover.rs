//! Which back end `Auto` takes, from the times of the finder's own searches.

use std::collections::HashMap;

use super::Backend;

/// Smaller searches stay on the CPU, and are not timed.
pub const LEAST_BODIES: usize = 1 << 16;

/// An allowance for opening a device and compiling the shaders. The CPU must have spent as long on
/// large searches before that is risked, so a finder that is used briefly never pays for it.
const OPENING_SECONDS: f64 = 1.0;

/// The slower back end gets another try when the quicker has run for this many times as long as
/// the try should take, since scenes change.
const PATIENCE: f64 = 50.0;

#[derive(Default)]
pub struct Crossover {
    cpu_seconds: f64,
    /// One for each factor of two in the number of bodies.
    races: HashMap<u32, Race>,
}

/// All in seconds a body.
#[derive(Default)]
struct Race {
    cpu: Times,
    gpu: Times,
    /// What the quicker has spent since the slower last ran.
    unchallenged: f64,
}

/// The last two, so that neither a first search's allocations nor one hiccup decides.
#[derive(Default)]
struct Times([Option<f64>; 2]);

impl Times {
    fn best(&self) -> Option<f64> {
        Some(self.0[0]?.min(self.0[1]?))
    }
}

impl Race {
    /// The quicker, the slower, and the slower's time.
    fn standing(&self) -> Option<(Backend, Backend, f64)> {
        let (cpu, gpu) = (self.cpu.best()?, self.gpu.best()?);
        Some(match gpu < cpu {
            true => (Backend::Gpu, Backend::Cpu, cpu),
            false => (Backend::Cpu, Backend::Gpu, gpu),
        })
    }
}

impl Crossover {
    pub fn pick(&self, bodies: usize) -> Backend {
        let Some(race) = self.races.get(&bodies.max(1).ilog2()) else {
            return Backend::Cpu;
        };
        match race.standing() {
            Some((_, slower, cost)) if race.unchallenged >= PATIENCE * cost => slower,
            Some((quicker, ..)) => quicker,
            None if race.cpu.best().is_some() && self.cpu_seconds >= OPENING_SECONDS => {
                Backend::Gpu
            }
            None => Backend::Cpu,
        }
    }

    /// Notes that a search of so many bodies took `seconds` on `backend`.
    pub fn record(&mut self, bodies: usize, backend: Backend, seconds: f64) {
        if bodies < LEAST_BODIES {
            return;
        }
        let race = self.races.entry(bodies.ilog2()).or_default();
        let each = seconds / bodies as f64;
        race.unchallenged = match race.standing() {
            Some((quicker, ..)) if quicker == backend => race.unchallenged + each,
            _ => 0.0,
        };
        let times = if backend == Backend::Gpu {
            &mut race.gpu
        } else {
            self.cpu_seconds += seconds;
            &mut race.cpu
        };
        times.0 = [Some(each), times.0[0]];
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
