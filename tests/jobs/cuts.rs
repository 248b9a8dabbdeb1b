//! Resuming an older checkpoint keeps what came after it.

use std::ops::ControlFlow;

use cellide::Backend;
use cellide::job::{Plan, SceneFile};

use crate::{Sandbox, contents, names_with, run};

/// Runs to step `old` and keeps that checkpoint as `old`, and then goes on for `more` steps.
fn outrun(path: &str, old: u64, more: u64) -> Sandbox {
    let sandbox = Sandbox::new();
    let files = format!("-o {path} --every 2 --series s.csv --sample-every 2 --checkpoint c");
    run(&sandbox, &format!("gas --bodies 9 {files} --steps {old}"));
    std::fs::copy(sandbox.path("c"), sandbox.path("old")).unwrap();
    run(&sandbox, &format!("--resume c --steps {more}"));
    sandbox
}

#[test]
fn later_frames_and_rows_are_kept_in_every_format() {
    for end in ["xyz", "xyz.gz", "dump", "csv", "csv.gz", "npy", "gsd"] {
        // In the second, the one later frame stands where a closing frame once stood. The first is
        // long enough to move a GSD file's index.
        for (old, more) in [(4, 30), (5, 1)] {
            let path = format!("a.{end}");
            let sandbox = outrun(&path, old, more);
            let frames = sandbox.frames(&path).unwrap();
            let series = sandbox.text("s.csv");
            let rows: Vec<_> = series.lines().collect();

            let output = sandbox.run("run --resume old --steps 0");
            let message = String::from_utf8_lossy(&output.stderr);
            let kept = format!("a.cut-1.{end}");
            assert!(output.status.success(), "{message}");
            assert!(
                message.contains(&kept) && message.contains("s.cut-1.csv"),
                "{message}"
            );
            assert_eq!(sandbox.frames(&path).unwrap()[..3], frames[..3], "{path}");
            assert_eq!(sandbox.frames(&kept).unwrap(), frames[3..], "{path}");
            let later_rows = rows[..1].iter().chain(&rows[4..]).copied();
            assert!(sandbox.text("s.cut-1.csv").lines().eq(later_rows));
        }
    }
}

#[test]
fn a_series_of_files_is_kept_and_no_cut_replaces_another() {
    let sandbox = outrun("a&b.pvd", 4, 4);
    let before = contents(&sandbox);
    for (cut, steps) in [(1, 4), (2, 0)] {
        run(&sandbox, &format!("--resume old --steps {steps}"));
        let after = contents(&sandbox);
        let list = sandbox.text(&format!("a&b.cut-{cut}.pvd"));
        assert_eq!(list.matches("<DataSet").count(), 2);
        assert!(list.starts_with("<?xml") && list.ends_with("</VTKFile>\n"));
        for number in ["000003", "000004"] {
            assert!(list.contains(&format!("\"a&amp;b.cut-{cut}_{number}.vtp\"")));
            let kept = &after[&format!("a&b.cut-{cut}_{number}.vtp")];
            assert!(*kept == before[&format!("a&b_{number}.vtp")]);
        }
    }
    assert_eq!(
        names_with(&sandbox, "s.cut"),
        ["s.cut-1.csv", "s.cut-2.csv"]
    );
    assert_eq!(names_with(&sandbox, "a&b_").len(), 3);
}

#[test]
fn a_checkpoint_from_the_warm_up_keeps_the_whole_files() {
    let scene = "bodies.count = 9\nrun = { warmup = 1, steps = 4 }\n\
                 output = { file = 'a.gsd', every = 2, series = 's.csv', checkpoint = 'c' }";
    let sandbox = Sandbox::with("a.toml", scene);
    let plan = Plan::new(SceneFile::open(sandbox.path("a.toml")).unwrap()).unwrap();
    let mut runner = plan.start(Backend::Cpu).unwrap();
    assert!(!runner.run(|_, _| ControlFlow::Break(())).unwrap());
    drop(runner);
    std::fs::copy(sandbox.path("c"), sandbox.path("old")).unwrap();
    run(&sandbox, "--resume c");
    let before = contents(&sandbox);
    run(&sandbox, "--resume old --steps 2");
    let after = contents(&sandbox);
    assert!(after["a.cut-1.gsd"] == before["a.gsd"] && after["s.cut-1.csv"] == before["s.csv"]);
    assert_eq!(sandbox.frames("a.gsd").unwrap().len(), 2);
}

#[test]
fn a_refused_resume_cuts_nothing() {
    let sandbox = outrun("a.xyz", 4, 4);
    sandbox.write("s.csv", "another file");
    let before = contents(&sandbox);
    sandbox.refuses("run --resume old", &["s.csv", "cannot be carried on"]);
    assert!(contents(&sandbox) == before);
}
