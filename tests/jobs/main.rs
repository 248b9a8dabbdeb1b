//! Scene files, and running and resuming whole jobs.

#[path = "../common/adapter.rs"]
mod adapter;
mod awaited;
mod bad_input;
mod branches;
mod cuts;
mod equipment;
mod examples;
#[cfg(unix)]
mod failures;
mod in_memory;
#[cfg(unix)]
mod locks;
#[path = "../common/polling.rs"]
mod polling;
mod resume;
mod runner;
#[expect(dead_code, reason = "the rest of it is for particle files")]
#[path = "../cli/sandbox.rs"]
mod sandbox;
mod scenes;
mod warnings;

use std::collections::BTreeMap;

use sandbox::Sandbox;
use serde_json::Value;

/// The manual's example: fill, settle and drain.
fn silo() -> &'static str {
    let page = include_str!("../../docs/scenes.md");
    let (_, rest) = page.split_once("```toml").unwrap();
    rest.split_once("```").unwrap().0
}

/// The summary of a run, without what depends on the real time.
#[track_caller]
fn run(sandbox: &Sandbox, options: &str) -> Value {
    untimed(sandbox.json(&format!("run {options} --backend cpu --threads 1")))
}

fn untimed(mut summary: Value) -> Value {
    for key in ["seconds", "stages", "grain_steps_per_second"] {
        summary.as_object_mut().unwrap().remove(key);
    }
    summary
}

#[track_caller]
fn assert_same_files(one: &Sandbox, other: &Sandbox, names: &[&str]) {
    for name in names {
        let [one, other] = [one, other].map(|sandbox| std::fs::read(sandbox.path(name)).unwrap());
        assert!(one == other, "{name} differs");
    }
}

/// The name and the bytes of everything in the folder. Only a plain file has bytes.
fn contents(sandbox: &Sandbox) -> BTreeMap<String, Vec<u8>> {
    let entries = sandbox.path("").read_dir().unwrap().map(Result::unwrap);
    let read = |entry: std::fs::DirEntry| {
        let path = Some(entry.path()).filter(|path| path.is_file());
        let bytes = path.and_then(|path| std::fs::read(path).ok());
        (
            entry.file_name().into_string().unwrap(),
            bytes.unwrap_or_default(),
        )
    };
    entries.map(read).collect()
}

fn names_with(sandbox: &Sandbox, part: &str) -> Vec<String> {
    let names = contents(sandbox).into_keys();
    names.filter(|name| name.contains(part)).collect()
}
