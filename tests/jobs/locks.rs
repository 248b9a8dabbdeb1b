//! Two runs that name the same file.

use std::ops::ControlFlow;

use cellide::Backend;
use cellide::job::{Plan, SceneFile};

use crate::failures::Endless;
use crate::{Sandbox, contents, names_with, run};

const SCENE: &str = "
preset = 'bed'
bodies.count = 20
run.steps = 4
[output]
file = 'a.xyz'
every = 2
series = 's.csv'
speeds = 'v.csv'
heights = 'h.csv'
contacts = 'f.csv'
checkpoint = 'c'
";

fn plan(sandbox: &Sandbox) -> Plan {
    Plan::new(SceneFile::open(sandbox.path("a.toml")).unwrap()).unwrap()
}

#[test]
fn every_file_of_a_live_run_is_refused_to_others() {
    let sandbox = Sandbox::with("a.toml", SCENE);
    run(&sandbox, "a.toml");
    std::os::unix::fs::symlink("a.xyz", sandbox.path("link.xyz")).unwrap();
    std::os::unix::fs::symlink(".", sandbox.path("here")).unwrap();
    sandbox.write("in.csv", "x,y,z\n0,0,0\n");
    let mut live = plan(&sandbox);
    live.outputs_mut().speeds = Some(sandbox.path("unwritten.csv"));
    let mut runner = live.start(Backend::Cpu).unwrap();
    let before = contents(&sandbox);
    for arguments in [
        "run --resume c",
        "run a.toml",
        "run gas --checkpoint c -o free.xyz",
        "run gas -o link.xyz",
        "run gas --series here/s.csv",
        "run gas --rdf here/unwritten.csv",
        "run gas --speeds h.csv",
        "run gas -o f.csv",
        "convert in.csv a.xyz",
    ] {
        sandbox.refuses(arguments, &["in use by another run"]);
    }
    let in_this_process = plan(&sandbox).start(Backend::Cpu).unwrap_err();
    assert!(
        in_this_process
            .to_string()
            .contains("in use by another run")
    );
    assert!(contents(&sandbox) == before);

    sandbox.json("convert a.xyz read.xyz");
    assert!(runner.run(|_, _| ControlFlow::Continue(())).unwrap());
    sandbox.refuses("run --resume c", &["in use by another run"]);
    runner.finish().unwrap();
    assert_eq!(names_with(&sandbox, ".cellide"), [""; 0]);
    run(&sandbox, "--resume c --steps 2");
}

#[test]
fn of_runs_that_start_together_exactly_one_goes_on() {
    let sandbox = Sandbox::with("a.toml", SCENE);
    for _ in 0..10 {
        let runners = std::thread::scope(|scope| {
            let threads = [(); 4].map(|()| scope.spawn(|| plan(&sandbox).start(Backend::Cpu)));
            threads.map(|thread| thread.join().unwrap())
        });
        assert_eq!(runners.iter().flatten().count(), 1);
    }
}

#[test]
fn a_killed_run_leaves_no_lock() {
    let sandbox = Sandbox::with("a.toml", SCENE);
    let mut endless = Endless::start(&sandbox, "a.toml");
    endless.wait_until(|| sandbox.path("s.csv").exists());
    assert!(plan(&sandbox).start(Backend::Cpu).is_err());
    drop(endless);
    run(&sandbox, "a.toml");
    assert_eq!(names_with(&sandbox, ".lock"), [""; 0]);
}

#[test]
fn a_checkpoint_that_changed_before_it_was_locked_is_refused() {
    let sandbox = Sandbox::with("a.toml", SCENE);
    run(&sandbox, "a.toml");
    let late = Plan::resume(sandbox.path("c")).unwrap();
    run(&sandbox, "--resume c --steps 4");
    let before = contents(&sandbox);
    let error = late.start(Backend::Cpu).unwrap_err().to_string();
    assert!(error.contains("another run has written it"), "{error}");
    assert!(contents(&sandbox) == before);
}

#[test]
fn a_run_that_cannot_lock_warns_and_goes_on() {
    let sandbox = Sandbox::with("a.toml", SCENE);
    // A folder cannot be opened for writing, so no lock can be taken under this name.
    std::fs::create_dir(sandbox.path(".cellide-c.lock")).unwrap();
    let output = sandbox.run("run a.toml --backend cpu");
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        output.status.success() && message.contains("c cannot be locked"),
        "{message}"
    );
    assert_eq!(sandbox.frames("a.xyz").unwrap().len(), 3);
}
