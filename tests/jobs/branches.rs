//! Runs that go on from a checkpoint with changes, stages that change contacts, and feeds in scenes.

use crate::{Sandbox, contents, run, silo};

/// A ball that static friction holds on a slope, since it cannot roll.
const SLOPE: &str = r#"
gravity = [0.3, 0, -1]
solver = { name = "soft", dt = 0.001 }
material = [{ modulus = 1e5, friction = 0.5, rolling_friction = 0.9 }]
bodies = [{ positions = [[0, 0, 0.5]], radius = 0.5 }]
wall = [{ shape = "plane", point = [0, 0, 0], normal = [0, 0, 1] }]

[[stage]]
name = "rest"
steps = 4000
"#;

fn speed(summary: &serde_json::Value) -> f64 {
    summary["momentum"][0].as_f64().unwrap()
}

fn rested() -> Sandbox {
    let sandbox = Sandbox::with("a.toml", SLOPE);
    assert!(speed(&run(&sandbox, "a.toml --checkpoint c -o a.csv")).abs() < 1e-6);
    sandbox
}

#[test]
fn changes_act_at_once_and_contacts_keep_their_history() {
    let sandbox = rested();
    let before = contents(&sandbox);
    // It slides for one unit of time, with an acceleration of 0.3 - 0.1.
    for change in [
        "--set material.friction=0.1",
        "--friction 0.1",
        "--set interaction.friction=0.1 --dt 0.0005",
    ] {
        let summary = run(&sandbox, &format!("--resume c {change} --time 1"));
        assert!((speed(&summary) - 0.2).abs() < 2e-3, "{change}: {summary}");
    }
    // Without its spring, it would gain 0.003 in these steps.
    assert!(
        speed(&run(
            &sandbox,
            "--resume c --set material.friction=0.6 --steps 10"
        ))
        .abs()
            < 1e-5
    );
    let towed = run(
        &sandbox,
        "--resume c --set wall.velocity=[0.1,0,0] --time 5",
    );
    assert!((speed(&towed) - 0.1).abs() < 1e-3, "{towed}");
    assert!(contents(&sandbox) == before);
}

#[test]
fn a_branch_is_the_stage_that_makes_the_same_changes() {
    let sandbox = rested();
    let further = "\n[[stage]]\nsteps = 300\ndt = 0.0005\ngravity = [0.4, 0, -1]\nmaterial = [{ friction = 0.2 }]\n";
    sandbox.write("only.toml", further);
    sandbox.write("copy.toml", format!("{SLOPE}{further}"));
    let expected = run(&sandbox, "copy.toml");
    assert!((speed(&expected) - 0.03).abs() < 2e-3, "{expected}");
    let by_keys = "--set material.friction=0.2 --set solver.dt=0.0005 --set gravity=[0.4,0,-1] --set run.steps=300";
    for branch in ["only.toml", "copy.toml", by_keys] {
        let whole = run(&sandbox, &format!("{branch} --resume c"));
        assert_eq!(whole["state_hash"], expected["state_hash"], "{branch}");
    }
    run(&sandbox, "only.toml --resume c --steps 100 --checkpoint d");
    assert_eq!(
        run(&sandbox, "--resume d")["state_hash"],
        expected["state_hash"]
    );
}

#[test]
fn a_branch_that_changes_nothing_changes_no_bit() {
    let sandbox = Sandbox::with("a.toml", silo().split_once("[output]").unwrap().0);
    let expected = run(&sandbox, "a.toml --steps 3000");
    run(&sandbox, "a.toml --steps 1234 --checkpoint c");
    for same in [
        "a.toml",
        "--set gravity=1 --set material.friction=0.4 --set inlet.rate=4",
    ] {
        let found = run(&sandbox, &format!("{same} --resume c --steps 1766"));
        assert_eq!(found["state_hash"], expected["state_hash"], "{same}");
    }
    // An inlet that is edited goes on counting.
    let more = run(
        &sandbox,
        "--resume c --set inlet.limit=12 --set inlet.mass_rate=9 --time 4",
    );
    assert_eq!(more["inserted"], 12);
}

#[test]
fn what_a_branch_cannot_take_is_refused_by_name_and_touches_no_file() {
    let sandbox = rested();
    sandbox.write("late.toml", SLOPE.replace("4000", "5000"));
    let before = contents(&sandbox);
    for (options, words) in [
        ("--solver event -o b.csv", &["solver", "cannot change"][..]),
        (
            "--set bodies.radius=1 -o b.csv",
            &["bodies", "cannot change"],
        ),
        ("--set domain.min=[0,0,0]", &["domain", "cannot change"]),
        ("--set stage.steps=1", &["stage", "already begun"]),
        ("late.toml", &["late.toml", "line 8", "already begun"]),
        ("--dt 1 -o b.csv", &["dt", "stability limit"]),
        ("--adhesion 1e6", &["adhesion", "the limit is"]),
        ("--opening 3", &["opening", "hopper"]),
        ("--friction 0.1 -o a.csv", &["a.csv", "being branched"]),
        ("--friction 0.1 --checkpoint c", &["being branched"]),
    ] {
        sandbox.refuses(&format!("run --resume c {options}"), words);
        assert!(contents(&sandbox) == before, "{options}");
    }
}

#[test]
fn presets_hard_spheres_and_released_checkpoints_can_be_branched() {
    let sandbox = Sandbox::new();
    run(
        &sandbox,
        "hopper --bodies 200 --opening 0 --time 3 --dt 0.002 --checkpoint shut",
    );
    let removed = |change| {
        run(&sandbox, &format!("--resume shut {change} --time 8"))["removed"]
            .as_u64()
            .unwrap()
    };
    assert!(removed("--friction 0.1") == 0 && removed("--opening 5") > 20);

    for solver in ["impulse", "event"] {
        run(
            &sandbox,
            &format!("gas --bodies 100 --solver {solver} --checkpoint gas"),
        );
        let cooled = run(&sandbox, "--resume gas --restitution 0.8 --time 2");
        assert!(cooled["temperature"].as_f64().unwrap() < 0.5, "{cooled}");
    }
    let root = env!("CARGO_MANIFEST_DIR");
    for name in [
        "checkpoints/fixtures/soft-v1",
        "checkpoints/fixtures/rigid-v1",
        "jobs/fixtures/old",
    ] {
        std::fs::copy(format!("{root}/tests/{name}.ckpt"), sandbox.path("old")).unwrap();
        let hash = |restitution| {
            run(
                &sandbox,
                &format!("--resume old --restitution {restitution} --steps 300"),
            )["state_hash"]
                .clone()
        };
        assert_ne!(hash(0.01), hash(0.9), "{name}");
    }
}

#[test]
fn a_checkpoint_reads_as_its_final_state() {
    let sandbox = Sandbox::with("a.toml", silo().split_once("[output]").unwrap().0);
    run(&sandbox, "a.toml --steps 2000 --checkpoint c -o end.dump");
    sandbox.json("convert c read.dump");
    let files = contents(&sandbox);
    assert!(files["read.dump"] == files["end.dump"]);
    assert!(
        run(&sandbox, "--input c --solver soft --steps 0")["bodies"]
            .as_u64()
            .unwrap()
            > 1
    );
}

const FEED: &str = r#"
solver.name = "soft"
material = [{ modulus = 1e4, density = 2 }]
run.time = 3

[[inlet]]
shape = "mesh"
file = "face.obj"
scale = 12
extrude = [0, 0, 1]
mass_rate = 40
mass_limit = 100
velocity = [0, 0, -5]
mix = [
    { type = "sand", share = 70, sieve = [[0.3, 0], [0.6, 100]] },
    { type = "grit", share = 30, diameter = 0.5 },
]
"#;

#[test]
fn a_scene_feeds_a_mix_from_a_face_and_says_if_it_falls_behind() {
    let sandbox = Sandbox::with("a.toml", FEED);
    sandbox.write(
        "face.obj",
        "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n",
    );
    run(&sandbox, "a.toml --steps 500 --checkpoint c");
    let message = sandbox.warnings("run a.toml --set inlet.scale=1");
    assert_eq!(
        message.matches("cannot keep its rate of 4.0000e1").count(),
        1,
        "{message}"
    );

    std::fs::remove_file(sandbox.path("face.obj")).unwrap();
    run(&sandbox, "--resume c --time 3 -o end.gsd");
    let frame = sandbox.frames("end.gsd").unwrap().remove(0);
    let types = frame.types.unwrap();
    for (name, expected) in [("sand", 70.0), ("grit", 30.0)] {
        let each = frame.masses.iter().flatten().zip(types.indices());
        let mass: f64 = each
            .filter(|(_, kind)| types.names()[**kind as usize] == name)
            .map(|(mass, _)| mass)
            .sum();
        assert!((mass - expected).abs() < 1.0, "{name}: {mass}");
    }
}
