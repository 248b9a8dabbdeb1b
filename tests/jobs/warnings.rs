//! Keys that have no effect, forgotten masses, and libraries of materials.

use std::cell::RefCell;

use cellide::Backend;
use cellide::job::SceneFile;
use cellide::scene::Preset;

use crate::{Sandbox, silo};

thread_local! {
    /// The warnings of the test that runs on this thread.
    static LOGGED: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

struct Collector;

impl log::Log for Collector {
    fn enabled(&self, _: &log::Metadata) -> bool {
        true
    }

    fn log(&self, record: &log::Record) {
        LOGGED.with_borrow_mut(|logged| logged.push(record.args().to_string()));
    }

    fn flush(&self) {}
}

/// The warnings about a scene, and where its bodies are after at most `steps`.
fn outcome(text: &str, steps: u64) -> (Vec<String>, Vec<[f64; 3]>) {
    if log::set_logger(&Collector).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
    LOGGED.take();
    let scene = SceneFile::parse(text, "a.toml").and_then(|scene| scene.start(Backend::Cpu));
    let mut job = scene.unwrap_or_else(|error| panic!("{error}, in\n{text}"));
    job.advance(steps).unwrap();
    let state = job.simulation().state().unwrap();
    (LOGGED.take(), state.unwrapped().collect())
}

fn warnings(text: &str) -> Vec<String> {
    outcome(text, 1).0
}

/// Two balls that hit each other at an angle, and then the floor. The scene goes on in their table.
const BALLS: &str = "[[wall]]; shape = 'plane'; point = [0, 0, 0]; normal = [0, 0, 1]
[[bodies]]; positions = [[0.3, 0, 1.47]]; radius = 0.5; velocity = [0, 0, -2]
[[bodies]]; positions = [[0, 0, 0.51]]; radius = 0.5";

/// A line that ends in `#!` has no effect, and gets a warning. One that ends in `##` has no effect
/// either, and gets none of its own. A semicolon stands for a line end.
const SCENES: &[&str] = &[
    // Groups and inlets
    "SOFT; BALLS; mass = 1000 #!; [[material]]; modulus = 1e4; density = 2",
    "RIGID; BALLS; mass = 1000 #!; [[material]]; density = 2",
    "SOFT; BALLS; mass = 3; type = 'b'; [[material]]; modulus = 1e4; density = 2
     [[material]]; type = 'b'; modulus = 1e4",
    "SOFT; BALLS; frozen = true; velocity = [1, 0, 0] #!; spin = [0, 1, 0] #!; mass = 3 #!
     [[material]]; modulus = 1e4",
    "RIGID; BALLS; [[bodies]]; count = 2; min = [5, 5, 5]; max = [9, 9, 9]; frozen = true
     temperature = 2 #!",
    "BALLS; spin = [0, 9, 0] #!; orientation = [1, 2, 3, 4] #!; mass = 2",
    "SOFT; BALLS; spin = [0, 9, 0]; orientation = 'random' #!; [[material]]; modulus = 1e4",
    "SOFT; [[material]]; modulus = 1e4; density = 2; [[stage]]; steps = 1100
     [[stage.inlet]]; min = [0, 0, 0]; max = [5, 5, 5]; rate = 99; mass = 5 #!",
    "temperature = 2; run.steps = 20; [[bodies]]; count = 9; temperature = 4 #!",
    "preset = 'bed'; [[bodies]]; count = 9; temperature = 4 #!",
    "preset = 'heap'; seed = 3; run.steps = 1100; [[bodies]]; count = 9; packing = 0.2 #!
     velocity = [1, 0, 0] #!; offset = [1, 0, 0] #!",
    // Settings
    "seed = 4 #!; preset_materials = false #!; solver.law = 'hertz' #!; solver.max_rounds = 9; BALLS",
    "seed = 4 #!; [[bodies]]; count = 9; seed = 1",
    "seed = 4; RIGID; BALLS; orientation = 'random'",
    "solver.name = 'event'; solver.max_rounds = 1 #!; solver.response = 'rewind' #!; BALLS",
    "SOFT; solver.max_rounds = 1 #!; solver.law = 'hooke'; BALLS",
    "RIGID; solver.max_rounds = 99 #!; BALLS",
    "RIGID; solver.max_rounds = 9; BALLS",
    "solver.response = 'project'; solver.max_rounds = 1 #!; restitution = 0.5; BALLS",
    "solver.response = 'report'; restitution = 0.5 #!; wall_restitution = 0.2 #!; BALLS",
    "preset = 'pile'; preset_materials = false #!; bodies.count = 9",
    "preset = 'hopper'; bodies.count = 9; domain.boundaries = 'wall' #!",
    "[domain]; min = [-3, -3, -3]; max = [3, 3, 3]; boundaries = 'open'; tilt = [1, 0, 0] #!; BALLS",
    "run.steps = 5; BALLS; [[stage]]; steps = 5; [[stage]] #!; steps = 5 ##; gravity = 1 ##",
    "run.time = 0.5; BALLS; [[stage]]; time = 0.4; [[stage]]; time = 1",
    // Walls
    "wall_restitution = 0.5 #!; bodies.count = 9",
    "wall_restitution = 0.5; preset = 'mix'; bodies.count = 9",
    "wall_restitution = 0.5 #!; bodies.positions = [[0, 0, 2]]; bodies.radius = 0.5; gravity = 9
     [[wall]]; shape = 'sphere'; centre = [0, 0, 0]; radius = 1; restitution = 0.2; type = 'a' #!",
    "SOFT; BALLS; [[wall]]; shape = 'plane'; point = [1, 0, 0]; normal = [-1, 0, 0]
     amplitude = [1, 0, 0] #!; frequency = 0 ##",
    // The constants of contacts
    "RIGID; BALLS; [[material]]; modulus = 5 #!; poisson = 0.1 #!; twisting_friction = 0 #!
     rolling_friction = 0.1",
    "RIGID; gravity = 9; interaction.rolling_friction = 0.5 #!; [[bodies]]; count = 4
     half_extents = [0.5, 0.5, 0.5]; min = [0, 0, 0]; max = [4, 4, 4]; temperature = 4",
    "SOFT; restitution = 0.9; BALLS; [[material]]; modulus = 1e4 #!; restitution = 0.1 #!
     friction = 0.9 #!; [[interaction]]; stiffness = 1e4; friction = 0.1; damping = 5 #!",
    "SOFT; BALLS; [[material]] #!; modulus = 1e3 ##; density = 9 ##; [[material]]; modulus = 1e4",
    "SOFT; BALLS; [[interaction]]; stiffness = 1e4; friction = 0.9 #!
     [[interaction]]; between = [0, 0]; friction = 0.1",
    "SOFT; BALLS; type = 1; [[interaction]]; stiffness = 1e4; friction = 0.9
     [[interaction]]; between = [0, 1]; friction = 0.1",
    "SOFT; BALLS; [[material]]; modulus = 1e4; friction = 0
     [[interaction]]; tangential_stiffness = 9 #!; tangential_damping = 9 #!",
    "SOFT; BALLS; type = 'b'; frozen = true; [[material]]; modulus = 1e4
     [[material]]; type = 'b'; modulus = 1e4; rolling_friction = 0.01 #!",
    "SOFT; dim = 2; bodies.count = 9; [[material]]; modulus = 1e4; twisting_friction = 0.01 #!",
    "preset = 'pile'; SOFT; bodies.count = 9; [[material]]; modulus = 1e4; restitution = 0.1 #!",
    "preset = 'boxes'; preset_materials = true; bodies.count = 9; [[material]]; friction = 0.1 #!",
    "preset = 'boxes'; bodies.count = 9; [[material]]; friction = 0.1",
    // Tables for types that nothing has.
    "BALLS; [[material]] ##; type = 'steel' ##; twisting_friction = 1 ##
     [[interaction]] ##; between = ['steel', 0] ##; stiffness = 5 ##",
    "preset = 'bed'; bodies.count = 9; [[material]] ##; type = 'steel' ##; modulus = 5 ##",
    "SOFT; BALLS; type = 'glass'; [[material]]; modulus = 1e4
     [[material]] ##; type = 'glas' #!; modulus = 5 ##",
];

fn written_out(scene: &str) -> String {
    let text = scene.replace("BALLS", BALLS);
    let text = text.replace("SOFT", "solver.name = 'soft'; solver.dt = 1e-3");
    let text = text.replace("RIGID", "solver.name = 'rigid'");
    text.replace(';', "\n")
}

#[test]
fn each_key_without_effect_is_reported_and_the_run_is_the_same_without_it() {
    for scene in SCENES {
        let text = written_out(scene);
        let (found, positions) = outcome(&text, u64::MAX);
        assert!(!positions.is_empty(), "{text}");
        let marked = text
            .lines()
            .zip(1..)
            .filter(|(line, _)| line.ends_with("#!"));
        let starts: Vec<_> = marked
            .map(|(_, number)| format!("a.toml, line {number}: "))
            .collect();
        assert_eq!(found.len(), starts.len(), "{found:#?} for\n{text}");
        for (warning, start) in found.iter().zip(starts) {
            let is_right = warning.starts_with(&start) && warning.contains("has no effect");
            assert!(is_right, "{warning}, for\n{text}");
        }

        let kept: Vec<_> = text.lines().filter(|line| !line.contains('#')).collect();
        let (found, same) = outcome(&kept.join("\n"), u64::MAX);
        assert_eq!((found.len(), same.len()), (0, positions.len()), "{text}");
        // A thermostat rounds differently, and collisions make that grow.
        for (a, b) in same.as_flattened().iter().zip(positions.as_flattened()) {
            assert!((a - b).abs() < 1e-5, "{a} is not {b}, for\n{text}");
        }
    }
}

#[test]
fn millimetre_grains_of_a_kilogram_are_reported() {
    let grain = "[[bodies]]; positions = [[0, 0, 0]]; radius = 0.002";
    let inlet = "[[inlet]]; min = [0, 0, 0]; max = [1, 1, 1]; rate = 1; diameter = 0.004";
    let brick = "[[bodies]]; positions = [[0, 0, 0]]; half_extents = [0.002, 0.002, 0.001]";
    for (settings, bodies, rest, is_reported) in [
        (
            "solver.name = 'soft'",
            grain,
            "[[material]]; modulus = 5e6",
            true,
        ),
        (
            "solver.name = 'soft'",
            inlet,
            "[[material]]; modulus = 5e6",
            true,
        ),
        ("", brick, "", true),
        ("gravity = [0, 0, -9.81]", grain, "", true),
        (
            "solver.name = 'soft'",
            grain,
            "[[material]]; modulus = 5e6; density = 2500",
            false,
        ),
        ("solver.name = 'soft'", grain, "mass = 1", false),
        ("", brick, "frozen = true", false),
        ("gravity = 1", grain, "", false),
    ] {
        let text = written_out(&format!("{settings}; {bodies}; {rest}"));
        let found = warnings(&text);
        assert_eq!(
            found.len(),
            usize::from(is_reported),
            "{found:?} for {text}"
        );
        for warning in found {
            assert!(warning.starts_with("a.toml, line 2: ") && warning.contains("no density"));
        }
    }
}

#[test]
fn an_unused_material_is_still_checked() {
    let text = "bodies.count = 9\n[[material]]\ntype = 'steel'\nfriction = -1";
    Sandbox::with("a.toml", text).refuses("run a.toml", &["line 4", "friction"]);
}

#[test]
fn the_examples_the_manual_and_the_presets_give_no_warning() {
    let page = include_str!("../../docs/scenes.md");
    let blocks = page.split("```toml").skip(1);
    let mut scenes: Vec<_> = blocks
        .map(|rest| rest.split_once("```").unwrap().0)
        .collect();
    assert!(scenes.contains(&silo()));
    scenes.extend([
        include_str!("../../examples/bricks.toml"),
        include_str!("../../examples/drum.toml"),
        include_str!("../../examples/silo.toml"),
    ]);
    for text in scenes {
        assert_eq!(warnings(text), [""; 0], "{text}");
    }
    let sandbox = Sandbox::new();
    for preset in Preset::ALL {
        sandbox.json(&format!("generate {} --bodies 9 -o a.toml", preset.name()));
        assert_eq!(warnings(&sandbox.text("a.toml")), [""; 0], "{preset:?}");
    }
}

#[test]
fn the_command_line_warns_too_but_not_of_what_its_options_override() {
    let scene = "solver.name = 'soft'; bodies.count = 9; run.steps = 1; output.bins = 5
                 [[material]]; modulus = 1e4; friction = 0.1; [[stage]]; steps = 1; [[stage]]; steps = 1";
    let sandbox = Sandbox::with("a.toml", written_out(scene));
    for (options, phrases) in [
        ("", &["a.toml, line 4: bins", "a.toml, line 10: stage"][..]),
        (
            "--steps 2 --speeds s.csv --friction 0.3 --stiffness 1e4",
            &[],
        ),
        ("--steps 2 --speeds s.csv --material modulus=2e4", &[]),
        (
            "--steps 2 --speeds s.csv --max-rounds 3",
            &["max_rounds: has no effect"],
        ),
        (
            "--steps 2 --speeds s.csv --material 2:modulus=1e5",
            &["the types are 0"],
        ),
        (
            "--steps 2 --sample-every 3",
            &["sample_every: has no effect", "line 4: bins"],
        ),
    ] {
        let output = sandbox.run(&format!("run a.toml --backend cpu {options}"));
        let messages = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.success(), "{messages}");
        assert_eq!(
            messages.lines().count(),
            phrases.len(),
            "{options}: {messages}"
        );
        for (message, phrase) in messages.lines().zip(phrases) {
            assert!(
                message.starts_with("warning: ") && message.contains(phrase),
                "{message}"
            );
        }
    }
}
