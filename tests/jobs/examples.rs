//! The scene files in `examples/` do what their comments say. Each is run in a shortened form.

use std::collections::HashMap;
use std::f64::consts::PI;

use crate::{Sandbox, run};

const GRAVITY: f64 = 9.81;

/// The rows of a CSV file, each as its numbers by column. Cells that hold no number are left out.
fn rows(sandbox: &Sandbox, name: &str) -> Vec<HashMap<String, f64>> {
    let text = sandbox.text(name);
    let mut lines = text.lines();
    let header = lines.next().unwrap();
    let row = |line: &str| -> HashMap<String, f64> {
        let cells = header.split(',').zip(line.split(','));
        cells
            .filter_map(|(column, cell)| Some((column.to_owned(), cell.parse().ok()?)))
            .collect()
    };
    lines.map(row).collect()
}

fn mean(rows: &[HashMap<String, f64>], column: &str) -> f64 {
    rows.iter().map(|row| row[column]).sum::<f64>() / rows.len() as f64
}

#[test]
fn the_silo_bears_the_weight_of_its_beads_until_they_drain() {
    let sandbox = Sandbox::with("silo.toml", include_str!("../../examples/silo.toml"));
    let summary = run(&sandbox, "silo.toml --set inlet.limit=100 --time 1.5");
    assert_eq!(summary["scene_stage"], "drain");
    assert_eq!(summary["inserted"], 100);
    assert!(summary["removed"].as_u64().unwrap() > 5, "{summary}");

    // All the beads have landed by now, and the floor is still closed.
    let mut landed = rows(&sandbox, "silo.csv");
    landed.retain(|row| (0.25..0.45).contains(&row["time"]));
    assert_eq!(mean(&landed, "grains"), 100.0);
    let bead_mass = 2500.0 * PI / 6.0 * 0.004_f64.powi(3);
    let weight = 100.0 * bead_mass * GRAVITY;
    let load = -mean(&landed, "wall0_fz");
    assert!(
        (load / weight - 1.0).abs() < 0.05,
        "{load} N for {weight} N"
    );
}

#[test]
fn the_drum_holds_its_pellets_and_carries_them_up_its_rising_side() {
    let sandbox = Sandbox::with("drum.toml", include_str!("../../examples/drum.toml"));
    let summary = run(&sandbox, "drum.toml --time 0.6 --output path.csv");
    assert_eq!(summary["scene_stage"], "turn");

    let mut pellets = rows(&sandbox, "path.csv");
    let last_frame = pellets.last().unwrap()["frame"];
    pellets.retain(|row| row["frame"] == last_frame);
    assert_eq!(pellets.len(), 500);
    for pellet in &pellets {
        let reach = pellet["x"].hypot(pellet["z"]) + pellet["r"];
        assert!(reach < 0.0505, "{pellet:?}");
    }
    // The drum's floor moves towards -x. It has turned 54 degrees, and the bed follows most of that.
    let tilt = f64::atan2(-mean(&pellets, "x"), -mean(&pellets, "z")).to_degrees();
    assert!((25.0..54.0).contains(&tilt), "{tilt} degrees");
}

#[test]
fn the_bricks_come_to_rest_and_some_lie_flat_on_the_pallet() {
    let sandbox = Sandbox::with("bricks.toml", include_str!("../../examples/bricks.toml"));
    let summary = run(&sandbox, "bricks.toml --output end.csv");
    let time = summary["time"].as_f64().unwrap();
    assert!(time < 4.99, "the stage ran to its end, so nothing rested");

    let bodies = rows(&sandbox, "end.csv");
    let (pallet, bricks) = bodies.split_first().unwrap();
    assert_eq!(pallet["z"], 0.072);
    assert_eq!(bricks.len(), 30);
    let half_thickness = 0.0325;
    for brick in bricks {
        assert!((brick["mass"] - 2.72).abs() < 0.01, "{brick:?}");
        assert!(brick["z"] > half_thickness - 1e-4, "{brick:?}");
    }
    let flat_height = 0.144 + half_thickness;
    let lying_flat = bricks
        .iter()
        .filter(|brick| (brick["z"] - flat_height).abs() < 1e-4);
    assert!(lying_flat.count() >= 3);
}

fn with_meshes(name: &str, scene: &str) -> Sandbox {
    let sandbox = Sandbox::with(name, scene);
    std::fs::create_dir(sandbox.path("meshes")).unwrap();
    for mesh in ["meshes/belt.obj", "meshes/chute.obj", "meshes/paddle.obj"] {
        std::fs::copy(
            format!("{}/examples/{mesh}", env!("CARGO_MANIFEST_DIR")),
            sandbox.path(mesh),
        )
        .unwrap();
    }
    sandbox
}

#[test]
fn the_conveyor_passes_on_what_it_is_fed_and_its_belt_does_the_work_of_a_closed_form() {
    let sandbox = with_meshes(
        "conveyor.toml",
        include_str!("../../examples/conveyor.toml"),
    );
    run(&sandbox, "conveyor.toml --sample-every 200");
    let mut steady = rows(&sandbox, "conveyor.csv");
    steady.retain(|row| row["time"] > 1.2);
    let feed = 1000.0 * 2600.0 * PI / 6.0 * 0.008_f64.powi(3);
    for column in ["probe0_flow", "outflow"] {
        let flow = mean(&steady, column);
        assert!(
            (flow / feed - 1.0).abs() < 0.06,
            "{column} is {flow} for {feed}"
        );
    }
    // The belt's power is its speed times the momentum that it gives each second.
    let power = feed * mean(&steady, "probe1_vx") * 0.6;
    let found = mean(&steady, "wall0_power");
    assert!(
        (found / power - 1.0).abs() < 0.25,
        "{found} W for {power} W"
    );
}

#[test]
fn the_mixer_takes_more_power_as_it_turns_faster() {
    let sandbox = with_meshes("mixer.toml", include_str!("../../examples/mixer.toml"));
    run(&sandbox, "mixer.toml --set bodies.count=300 --time 1.3");
    let all = rows(&sandbox, "mixer.csv");
    let power_at = |spin: f64, times: std::ops::Range<f64>| {
        let rows: Vec<_> = all
            .iter()
            .filter(|row| times.contains(&row["time"]))
            .cloned()
            .collect();
        let power = mean(&rows, "wall1_power");
        assert!((power + spin * mean(&rows, "wall1_tz")).abs() < 1e-9 * power);
        power
    };
    assert!(power_at(10.0, 0.9..1.29) > 1.5 * power_at(5.0, 0.4..0.79));
}

#[test]
fn the_piston_holds_each_load_and_the_probe_finds_its_stress() {
    let sandbox = Sandbox::with(
        "compression.toml",
        include_str!("../../examples/compression.toml"),
    );
    run(&sandbox, "compression.toml --time 0.6");
    let all = rows(&sandbox, "compression.csv");
    for (time, force) in [(0.39, 9.0), (0.59, 36.0)] {
        let row = all.iter().rfind(|row| row["time"] < time).unwrap();
        assert!((row["wall1_fz"] / force - 1.0).abs() < 0.02, "{row:?}");
        assert!(
            (row["probe0_stress_zz"] * 0.03 * 0.03 / force - 1.0).abs() < 0.15,
            "{row:?}"
        );
    }
}
