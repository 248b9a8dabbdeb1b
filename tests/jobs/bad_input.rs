//! Mistakes in scene files, and outputs that would replace an input.

use cellide::Backend;
use cellide::job::SceneFile;
use rand::rngs::Xoshiro256PlusPlus;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use crate::{Sandbox, run, silo};

#[test]
fn a_mistake_is_given_its_line_and_its_remedy() {
    for (text, phrase) in [
        ("gravty = 1", "the nearest is \"gravity\""),
        ("[[stages]]", "the nearest is \"stage\""),
        (
            "stage = { steps = 1, wall = { Radius = 1 } }",
            "the nearest is \"radius\"",
        ),
        ("gravity = 9,81", "not TOML"),
        ("gravity = '1'", "one number or 3"),
        ("restitution = 2", "restitution"),
        ("solver.name = 'hard'", "one of \"impulse\""),
        ("stage = { steps = 1, remove = ['lid'] }", "\"lid\""),
        ("stage = { name = 'a' }", "needs steps or a time"),
        (
            "wall = { shape = 'plane', radius = 1 }",
            "does not apply to a plane",
        ),
        ("output.every = 0", "above 0"),
    ] {
        let sandbox = Sandbox::with("a.toml", format!("bodies.count = 9\n\n{text}\n"));
        sandbox.refuses("run a.toml --backend cpu", &["a.toml", "line 3", phrase]);
    }
}

#[test]
fn a_scene_with_no_bodies_and_no_inlet_is_refused() {
    Sandbox::with("a.toml", "# Nothing yet\n").refuses("run a.toml", &["a.toml", "[[bodies]]"]);
}

#[test]
fn no_output_replaces_an_input() {
    let scene = "bodies.file = 'in.csv'\n";
    let bodies = "x,y,z,r\n0,0,0,1\n";
    let sandbox = Sandbox::with("a.toml", scene);
    sandbox.write("in.csv", bodies);
    sandbox.write("b.toml", format!("{scene}output.series = './in.csv'"));
    run(&sandbox, "a.toml --steps 1 --checkpoint c.csv");
    for options in [
        "b.toml",
        "a.toml -o in.csv",
        "a.toml --checkpoint a.toml",
        "a.toml --checkpoint in.csv",
        "--resume c.csv -o c.csv --checkpoint d",
    ] {
        sandbox.refuses(&format!("run {options}"), &["is also an input"]);
    }
    assert_eq!(
        (&*sandbox.text("a.toml"), &*sandbox.text("in.csv")),
        (scene, bodies)
    );
    assert_eq!(
        run(&sandbox, "--resume c.csv --checkpoint ./c.csv --steps 1")["steps"],
        2
    );
}

#[test]
fn a_resume_takes_no_new_bodies_and_no_other_kind_of_file() {
    let sandbox = Sandbox::with("a.toml", "");
    sandbox.refuses("run --resume a.toml", &["a.toml", "does not start as"]);
    sandbox.refuses("run gas --checkpoint nowhere/c", &["does not exist"]);
    for options in ["--bodies 1", "--plane 0", "--dim 2", "--radius 1"] {
        assert_eq!(
            sandbox
                .run(&format!("run --resume c {options}"))
                .status
                .code(),
            Some(2),
            "{options}"
        );
    }
}

const HARD: &str = "seed = 3
gravity = [0, 0, -1]
restitution = 0.9
[domain]
min = [0, 0, 0]
max = [6, 6, 6]
boundaries = ['periodic', 'periodic', 'wall']
tilt = [0, 0, 0]
[[bodies]]
count = 6
diameter = 1
sizes = 'uniform:2'
temperature = 1
[[bodies]]
positions = [[1, 1, 5]]
radius = 0.2
mass = 2
[solver]
name = 'event'
dt = 0.01
[[stage]]
steps = 1
temperature = 2
[[stage]]
time = 0.02
gravity = 3
";

const PRESET: &str = "preset = 'hopper'\nopening = 3\ndim = 3\n[bodies]\ncount = 9\npacking = 0.3\ndiameter = 1\n[run]\nwarmup = 0.001\n";

#[test]
fn mutated_scenes_never_panic() {
    let values = [
        "0",
        "-1",
        "2",
        "0.5",
        "1e300",
        "1e-300",
        "nan",
        "true",
        "''",
        "'soft'",
        "[]",
        "[1]",
        "[0, 0]",
        "[0, 0, 0]",
        "[[1]]",
        "{}",
        "[{}]",
        "1979-05-27",
        "9223372036854775807",
    ];
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    let mut ran = 0;
    let mut refused = 0;
    for original in [silo(), HARD, PRESET].repeat(300) {
        let mut lines: Vec<String> = original.lines().map(str::to_owned).collect();
        for _ in 0..random.random_range(1..3) {
            let [at, other] = [(); 2].map(|()| random.random_range(0..lines.len()));
            let key = lines[at].split('=').next().unwrap().to_owned();
            match random.random_range(0..8) {
                0 => lines[at].clear(),
                1 => lines.swap(at, other),
                2 => lines[at].truncate(other),
                _ => lines[at] = format!("{key}= {}", values.choose(&mut random).unwrap()),
            }
        }
        let text = lines.join("\n");
        let attempt = || {
            SceneFile::parse(&text, "a.toml")?
                .start(Backend::Cpu)?
                .advance(3)
        };
        match std::panic::catch_unwind(attempt) {
            Ok(Ok(_)) => ran += 1,
            Ok(Err(_)) => refused += 1,
            Err(_) => panic!("it panicked on\n{text}"),
        }
    }
    assert!(
        ran > 50 && refused > 300,
        "{ran} ran, and {refused} were refused"
    );
}
