//! Times the two grids on the built-in scenes.

use cellide::scene::{Sample, Scene};
use cellide::{Backend, Pair, PairFinder, PairList, Report};
use wasm_bindgen::prelude::*;

use crate::errors::Result;
use crate::finder::hash;
use crate::values::{object, or_null, report};

/// The best of this many searches counts, or of fewer once they have taken `ENOUGH_SECONDS`.
const REPEATS: usize = 7;
const ENOUGH_SECONDS: f64 = 1.5;

struct Timing {
    pairs: Vec<Pair>,
    hash: String,
    best: Report,
}

/// One row of the benchmark: a `Measurement` of `page/messages.js`. If the GPU is missing or fails,
/// the row says why, and still has the CPU's times.
#[wasm_bindgen]
pub async fn measure(scene: &str, bodies: usize, with_gpu: bool) -> Result<JsValue> {
    let sample = scene.parse::<Scene>()?.generate(bodies, 0)?;
    let cpu = time(&sample, Backend::Cpu).await?;
    let gpu = match with_gpu {
        true => Some(time(&sample, Backend::Gpu).await),
        false => None,
    };
    let failure = gpu.as_ref().and_then(|gpu| gpu.as_ref().err());
    let failure = failure.map(ToString::to_string);
    let gpu = gpu.and_then(cellide::Result::ok);
    Ok(object([
        ("bodies", bodies.into()),
        ("pairs", cpu.pairs.len().into()),
        ("hash", cpu.hash.into()),
        ("cpu", report(&cpu.best, None)),
        (
            "gpu",
            or_null(gpu.as_ref().map(|gpu| report(&gpu.best, None))),
        ),
        ("areEqual", or_null(gpu.map(|gpu| gpu.pairs == cpu.pairs))),
        ("failure", or_null(failure)),
    ]))
}

async fn time(sample: &Sample, backend: Backend) -> cellide::Result<Timing> {
    let seconds = |report: &Report| report.stages.iter().map(|stage| stage.seconds).sum::<f64>();
    let mut finder = PairFinder::new(backend)?;
    // The first search also compiles shaders and grows buffers, so it gives the list but no time.
    let list = search(sample, &mut finder).await?.sort();
    let hash = hash(list);
    let pairs = list.to_vec();
    let mut best = finder.report().clone();
    let mut spent = 0.0;
    for repeat in 0..REPEATS {
        search(sample, &mut finder).await?;
        let last = finder.report();
        if repeat == 0 || seconds(last) < seconds(&best) {
            best = last.clone();
        }
        spent += seconds(last);
        if spent > ENOUGH_SECONDS {
            break;
        }
    }
    Ok(Timing { pairs, hash, best })
}

async fn search<'a>(
    sample: &Sample,
    finder: &'a mut PairFinder,
) -> cellide::Result<&'a mut PairList> {
    finder.set_margin(sample.margin);
    match &sample.against {
        Some(against) => finder.find_between_async(&sample.bodies, against).await,
        None => finder.find_async(&sample.bodies).await,
    }
}
