//! The library's runner, against the command line.

use std::ops::ControlFlow;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use cellide::io::Output;
use cellide::job::{Plan, Runner, SceneFile};
use cellide::observe::Distribution;
use cellide::scene::Gas;
use cellide::{Backend, Error, Simulation, Solver, interruptible};

use crate::{Sandbox, assert_same_files, contents, run, untimed};

const SCENE: &str = "
bodies.count = 40
run.steps = 94
output = { file = 'a.xyz', every = 10, series = 's.csv', speeds = 'v.csv', checkpoint = 'c' }
";

fn plan(sandbox: &Sandbox) -> Plan {
    Plan::new(SceneFile::open(sandbox.path("a.toml")).unwrap()).unwrap()
}

/// Runs until `step` is reached or passed. Returns whether the job ended, and the steps reported.
fn run_until(runner: &mut Runner, step: u64) -> (bool, u64) {
    let mut reported = 0;
    let has_ended = runner.run(|job, steps| {
        reported += steps;
        match job.simulation().totals().steps < step {
            true => ControlFlow::Continue(()),
            false => ControlFlow::Break(()),
        }
    });
    (has_ended.unwrap(), reported)
}

#[test]
fn the_library_and_the_command_line_resume_each_other() {
    for preset in ["gas", "bed"] {
        let scene = format!("preset = '{preset}'{SCENE}");
        let [whole, parts] = [(); 2].map(|()| Sandbox::with("a.toml", &scene));
        let expected = run(&whole, "a.toml");

        let mut runner = plan(&parts).start(Backend::Cpu).unwrap();
        assert_eq!(run_until(&mut runner, 30), (false, 30));
        drop(runner);
        assert_eq!(run(&parts, "--resume c --steps 33")["steps"], 63);

        let resumed = Plan::resume(parts.path("c")).unwrap();
        let mut runner = resumed.start(Backend::Cpu).unwrap();
        runner.job_mut().stop_after_steps(31);
        assert_eq!(run_until(&mut runner, 70), (false, 7));
        assert_eq!(run_until(&mut runner, u64::MAX), (true, 24));
        // Through text, as the command line's summary has come.
        let summary = serde_json::to_string(&runner.finish().unwrap()).unwrap();
        assert_eq!(untimed(serde_json::from_str(&summary).unwrap()), expected);
        assert_same_files(&whole, &parts, &["a.xyz", "s.csv", "v.csv"]);
    }
}

#[test]
fn a_job_alone_writes_nothing() {
    let sandbox = Sandbox::with("a.toml", SCENE);
    let mut job = plan(&sandbox).into_job(Backend::Cpu).unwrap();
    job.run(|_| Ok::<_, cellide::Error>(u64::MAX)).unwrap();
    assert_eq!(job.simulation().totals().steps, 94);
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn the_library_names_a_setting_and_the_command_line_its_flag() {
    let sandbox = Sandbox::with("a.toml", "bodies.count = 9\noutput.every = 5");
    let error = plan(&sandbox).start(Backend::Cpu).unwrap_err().to_string();
    assert!(error.ends_with("add `output.file`"), "{error}");
    sandbox.refuses("run a.toml", &["every", "add --output"]);

    let mut plan = plan(&sandbox);
    plan.outputs_mut().file = Some(sandbox.path("a.xyz"));
    plan.outputs_mut().every = Some(0);
    let error = plan.start(Backend::Cpu).unwrap_err().to_string();
    assert_eq!(error, "every: is 0, and must be above 0");
}

#[test]
fn wall_options_are_the_same_as_their_scene_keys() {
    // Four numbers are an obstacle with a restitution in 2D, and one with none in 3D.
    for (position, keys) in [
        (
            "x,y,r\n0,3,0.5\n",
            "centre = [0, 0]\nradius = 1\nrestitution = 0.5",
        ),
        ("x,y,z,r\n0,0,3,0.5\n", "centre = [0, 0, 1]\nradius = 0.5"),
    ] {
        let scene = "gravity = 1\nrun.time = 3\nbodies.file = 'in.csv'\n";
        let sandbox = Sandbox::with("in.csv", position);
        sandbox.write("bare.toml", scene);
        sandbox.write(
            "a.toml",
            format!("{scene}[[wall]]\nshape = 'sphere'\n{keys}"),
        );
        let expected = run(&sandbox, "a.toml");
        assert_eq!(expected["wall_impacts"], 1);
        for bodies in ["bare.toml", "--input in.csv --gravity 1 --time 3"] {
            assert_eq!(
                run(&sandbox, &format!("{bodies} --obstacle 0,0,1,0.5")),
                expected
            );
        }
    }
}

#[test]
fn bad_picture_options_are_refused() {
    for (options, phrase) in [
        ("--sise 64x64", "is not one of size"),
        ("--size 64", "a width and a height"),
        ("--cut=w", "x, y or z"),
        ("--zoom", "a number"),
        ("size", "two dashes"),
    ] {
        let scene = format!("preset = 'gas'\n[output]\npicture_options = '{options}'");
        let sandbox = Sandbox::with("a.toml", scene);
        sandbox.refuses("run a.toml --bodies 9 --pictures p.png", &[phrase]);
    }
}

#[test]
fn an_interruption_ends_long_calls_and_loses_nothing() {
    let flag = Arc::new(AtomicBool::new(true));
    let assert_ends = |call: &mut dyn FnMut() -> cellide::Result<()>| {
        let outcome = interruptible(&flag, call);
        assert!(matches!(outcome, Err(Error::Interrupted)), "{outcome:?}");
    };
    for solver in [Solver::Event, Solver::Impulse] {
        let (particles, domain) = Gas::new(200).generate().unwrap();
        let builder = Simulation::builder(particles).domain(domain).solver(solver);
        let mut gas = builder.backend(Backend::Cpu).dt(5.0).build().unwrap();
        let energy = gas.state().unwrap().kinetic_energy();
        assert_ends(&mut || gas.step());
        assert!(gas.time() > 0.0 && gas.time() < 5.0);
        gas.advance(0.1).unwrap();
        let state = gas.state().unwrap();
        assert!((state.kinetic_energy() / energy - 1.0).abs() < 1e-12);
        assert!(state.max_overlap().unwrap() < 1e-9);
        assert_ends(&mut || Distribution::radial(&state, 10, None)?.add(&state));
    }

    let sandbox = Sandbox::new();
    for name in ["a.xyz", "a.npy", "a.gsd"] {
        run(&sandbox, &format!("gas --bodies 9 --steps 0 -o {name}"));
        let frame = sandbox.frames(name).unwrap().remove(0);
        assert_ends(&mut || sandbox.frames(name).map(drop));
        sandbox.write(name, "old");
        assert_ends(&mut || Output::new(sandbox.path(name))?.write_frame(&frame));
        assert_eq!(sandbox.text(name), "old");
    }
    assert_eq!(contents(&sandbox).len(), 3);
}
