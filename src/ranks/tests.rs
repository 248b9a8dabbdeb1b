//! Whole jobs on many ranks, against the same jobs in one process.

use std::collections::BTreeMap;
use std::ops::ControlFlow;
use std::path::Path;

use tempfile::tempdir;

use super::Ranks;
use super::threads::on_ranks;
use crate::io::ReadOptions;
use crate::job::{Plan, SceneFile, Summary};
use crate::{Backend, Result};

const EVERYTHING: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/common/everything.toml");

fn scene(text: &str) -> SceneFile {
    SceneFile::parse(text, "scene.toml").unwrap()
}

fn everything() -> SceneFile {
    SceneFile::open(EVERYTHING).unwrap()
}

fn with(mut scene: SceneFile, keys: &str) -> SceneFile {
    scene.set(keys).unwrap();
    scene
}

fn finish(plan: Plan, backend: Backend) -> Result<Summary> {
    let mut runner = plan.start(backend)?;
    runner.run(|_, _| ControlFlow::Continue(()))?;
    runner.finish()
}

fn run_on(scene: &SceneFile, count: usize, backend: Backend) -> Vec<Result<Summary>> {
    on_ranks(count, |ranks| {
        let mut scene = scene.clone();
        scene.set_ranks(ranks);
        finish(Plan::new(scene)?, backend)
    })
}

fn run(scene: &SceneFile, count: usize) -> Summary {
    run_on(scene, count, Backend::Cpu).remove(0).unwrap()
}

/// All of a summary that does not depend on the machine.
fn results(summary: &Summary) -> serde_json::Value {
    let mut json = serde_json::to_value(summary).unwrap();
    let varies = [
        "second",
        "bytes",
        "stages",
        "ranks",
        "communication",
        "rebuild",
    ];
    (json.as_object_mut().unwrap()).retain(|key, _| !varies.iter().any(|part| key.contains(part)));
    json
}

fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let read = |entry: std::io::Result<std::fs::DirEntry>| {
        let entry = entry.unwrap();
        let name = entry.file_name().into_string().unwrap();
        (name, std::fs::read(entry.path()).unwrap())
    };
    std::fs::read_dir(folder).unwrap().map(read).collect()
}

#[track_caller]
fn assert_same_files(found: &Path, expected: &Path) {
    let [found, expected] = [found, expected].map(files);
    assert!(found.keys().eq(expected.keys()), "{:?}", found.keys());
    for (name, bytes) in found.iter().filter(|(name, _)| !name.ends_with("ckpt")) {
        assert!(*bytes == expected[name], "{name} differs");
    }
}

fn writing(scene: SceneFile, folder: &Path, files: &[(&str, &str)]) -> SceneFile {
    let add = |scene, &(key, name): &(&str, &str)| {
        with(scene, &format!("output.{key} = {:?}", folder.join(name)))
    };
    files.iter().fold(scene, add)
}

#[test]
fn any_number_of_ranks_gives_the_same_bits_and_files() {
    let outputs = [
        ("file", "a.dump"),
        ("series", "series.csv"),
        ("speeds", "speeds.csv"),
        ("contacts", "contacts.csv"),
        ("wall_loads", "walls.vtp"),
        ("grain_loads", "grains.vtp"),
    ];
    let scene = with(everything(), "output = { every = 500, sample_every = 100 }");
    let [expected, rest @ ..] = [1, 2, 3, 4, 7].map(|count| {
        let folder = tempdir().unwrap();
        (
            run(&writing(scene.clone(), folder.path(), &outputs), count),
            folder,
        )
    });
    let alone = results(&expected.0);
    assert!(
        alone["inserted"].as_u64() > Some(20) && alone["removed"].as_u64() > Some(5),
        "{alone}"
    );
    for (summary, folder) in rest {
        assert_eq!(results(&summary), alone, "{} ranks", summary.ranks);
        assert!(summary.communication.unwrap().partitions > 5);
        assert_same_files(folder.path(), expected.1.path());
    }
}

#[test]
fn presets_are_generated_in_parts() {
    for keys in [
        "preset = 'bed'\nbodies.count = 700",
        "preset = 'hopper'\nbodies = { count = 500, sizes = 'lognormal:0.1' }",
        "preset = 'hopper'\ndim = 2\nbodies.count = 200",
        "preset = 'heap'\nbodies.count = 50",
        "preset = 'gas'\nsolver.name = 'soft'\nbodies.count = 300\ntemperature = 2",
        "preset = 'mix'\nsolver.name = 'soft'\nbodies.count = 300",
    ] {
        let scene = with(with(scene(""), keys), "run.steps = 300");
        assert_eq!(results(&run(&scene, 3)), results(&run(&scene, 1)), "{keys}");
    }
}

#[test]
fn a_checkpoint_resumes_on_any_number_of_ranks() {
    let outputs = [
        ("file", "a.gsd"),
        ("series", "a.csv"),
        ("checkpoint", "a.ckpt"),
    ];
    let scene = with(everything(), "output = { every = 250, sample_every = 100 }");
    let whole = tempdir().unwrap();
    let expected = run(&writing(scene.clone(), whole.path(), &outputs), 1);
    for (before, after, steps) in [(3, 1, 450), (1, 4, 830), (2, 7, 1200)] {
        let folder = tempdir().unwrap();
        let first = with(scene.clone(), &format!("run.steps = {steps}"));
        run(&writing(first, folder.path(), &outputs), before);
        let resume = |ranks: &Ranks| {
            finish(
                Plan::resume_on(folder.path().join("a.ckpt"), ranks)?,
                Backend::Cpu,
            )
        };
        let resumed = on_ranks(after, resume).remove(0).unwrap();
        assert_eq!(results(&resumed), results(&expected));
        assert_same_files(folder.path(), whole.path());
    }
}

#[test]
fn every_format_is_written_and_read_in_blocks() {
    let bed = scene("preset = 'bed'\nbodies = [{ count = 500 }]\nrun.steps = 20");
    for name in "a.csv a.csv.gz a.npy a.dump a.data a.xyz a.xyz.gz a.gsd a.vtp".split(' ') {
        let [one, many] = [1, 3].map(|count| {
            let folder = tempdir().unwrap();
            run(
                &writing(bed.clone(), folder.path(), &[("file", name)]),
                count,
            );
            folder
        });
        let path = many.path().join(name);
        if !name.ends_with("gz") {
            assert_same_files(many.path(), one.path());
        }
        if name.ends_with("vtp") {
            continue;
        }
        let whole = ReadOptions::new()
            .open(one.path().join(name))
            .unwrap()
            .read_frame(0)
            .unwrap();
        let read = |ranks: &Ranks| ReadOptions::new().ranks(ranks).open(&path)?.read_frame(0);
        let blocks: Vec<_> = on_ranks(3, read).into_iter().map(Result::unwrap).collect();
        assert!(
            blocks
                .iter()
                .all(|block| block.len() < 170 && block.domain == whole.domain)
        );
        let spheres = blocks
            .iter()
            .flat_map(|block| block.geometry.spheres().unwrap());
        assert!(spheres.eq(whole.geometry.spheres().unwrap()), "{name}");

        let from_file = scene(&format!(
            "preset = 'bed'\nbodies = [{{ file = {path:?} }}]\nrun.steps = 20"
        ));
        assert_eq!(
            results(&run(&from_file, 4)),
            results(&run(&from_file, 1)),
            "{name}"
        );
    }
}

const BOULDER: &str = "
gravity = 1
solver = { name = 'soft', dt = 0.002 }
material = [{ modulus = 2e4, friction = 0.5, density = 2 }, { type = 'foam', modulus = 2e4, density = 1e-4 }]
wall = [{ shape = 'plane', point = [0, 0, 0], normal = [0, 0, 1] }]
run.steps = 700

[[bodies]]
type = 'foam'
positions = [[0, 0, 42]]
radius = 40
velocity = [0, 0, -1]
";

#[test]
fn ranks_may_be_empty_or_narrower_than_a_grain() {
    let gravel = "[[bodies]]\ntype = 'stone'\ncount = 80\nmin = [-6, -6, 0]\nmax = [6, 6, 2]";
    for (text, contacts) in [(BOULDER.to_owned(), 0), (format!("{BOULDER}{gravel}"), 10)] {
        let expected = run(&scene(&text), 1);
        assert!(expected.contacts >= contacts);
        assert_eq!(results(&run(&scene(&text), 7)), results(&expected));
    }
}

#[test]
fn a_failure_on_any_rank_ends_all_with_its_message() {
    let folder = tempdir().unwrap();
    let path = folder.path().join("late.csv");
    let rows: String = (0..90).map(|x| format!("{x},0,0,0.4\n")).collect();
    std::fs::write(&path, format!("x,y,z,r\n{rows}95,0,0,-1\n")).unwrap();
    let bullet = "[[bodies]]\npositions = [[90, 0, 9]]\nradius = 0.5\nvelocity = [1e4, 0, 0]";
    for failing in [
        with(scene(BOULDER), &format!("bodies = [{{ file = {path:?} }}]")),
        scene(&format!("{BOULDER}{bullet}")),
        writing(scene(BOULDER), &path, &[("file", "a.xyz")]),
    ] {
        let expected = run_on(&failing, 1, Backend::Cpu).remove(0).unwrap_err();
        for result in run_on(&failing, 3, Backend::Cpu) {
            assert_eq!(result.unwrap_err().to_string(), expected.to_string());
        }
    }
    for result in run_on(&scene("preset = 'gas'"), 2, Backend::Cpu) {
        let message = result.unwrap_err().to_string();
        assert!(
            message.contains("impulse") && message.contains("soft"),
            "{message}"
        );
    }
}

#[test]
fn two_ranks_on_gpus_agree_with_one() {
    if crate::device::testing::or_skip(crate::PairFinder::new(Backend::Gpu)).is_none() {
        return;
    }
    let bed =
        scene("preset = 'bed'\nbodies = [{ count = 600, velocity = [0, 0, -3] }]\nrun.steps = 300");
    let on_gpus = |scene: &SceneFile| {
        [1, 2].map(|count| run_on(scene, count, Backend::Gpu).remove(0).unwrap())
    };
    let [one, two] = on_gpus(&bed);
    assert!(one.contacts > 20 && two.communication.unwrap().partitions > 1);
    assert_eq!(one.state_hash, two.state_hash);
    // The ranks sum a servo's load on the host, which rounds differently.
    let [one, two] =
        on_gpus(&with(everything(), "run.steps = 250")).map(|summary| summary.kinetic_energy_end);
    assert!((two / one - 1.0).abs() < 1e-4, "{two} for {one}");
}
