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
