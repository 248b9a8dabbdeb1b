//! `cellide run`, as a user calls it.

use std::path::Path;
use std::process::{Command, Output};

use serde_json::Value;

use crate::common::assert_near;

fn cellide(folder: &Path, line: &str) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cellide"));
    let command = command.current_dir(folder).args(line.split(' '));
    command.output().unwrap()
}

fn json(folder: &Path, line: &str) -> Value {
    let output = cellide(folder, &format!("{line} --backend cpu --json"));
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    serde_json::from_slice(&output.stdout).unwrap()
}

#[test]
fn a_run_carries_on_exactly_from_a_generated_or_written_file() {
    for dim in [2, 3] {
        let folder = tempfile::tempdir().unwrap();
        let json = |line: String| json(folder.path(), &line);
        let gas = format!("gas --bodies 300 --seed 4 --dim {dim}");
        let whole = json(format!("run {gas} --dt 0.03 --steps 40"));
        let written = json(format!("generate {gas} --output start.csv"));
        let options = format!(
            "{} --dt 0.03 --steps 20",
            written["box_options"].as_str().unwrap()
        );
        json(format!("run --input start.csv {options} --output half.csv"));
        let rest = json(format!("run --input half.csv {options}"));
        assert_eq!(rest["state_hash"], whole["state_hash"]);
        assert_eq!(whole["steps"], 40);
        assert!(whole["collisions"].as_u64() > rest["collisions"].as_u64());
    }
}

#[test]
fn a_trajectory_has_the_start_every_nth_step_and_the_end() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("ball.csv"),
        "id,x,y,z,r\n7,1,2,100,0.5\n",
    )
    .unwrap();
    let run = "run --input ball.csv --gravity 2 --dt 0.25 --warmup 1 --time 1.1";
    let summary = json(folder.path(), &format!("{run} --output path.csv --every 2"));
    assert_eq!(summary["time"], 1.1);
    assert_eq!(summary["kinetic_energy_start"], 2.0);
    assert_eq!(
        summary["state_hash"],
        json(folder.path(), run)["state_hash"]
    );

    let text = std::fs::read_to_string(folder.path().join("path.csv")).unwrap();
    let rows: Vec<Vec<&str>> = text.lines().map(|line| line.split(',').collect()).collect();
    let column = |name| -> Vec<f64> {
        let index = rows[0].iter().position(|&title| title == name).unwrap();
        rows[1..]
            .iter()
            .map(|row| row[index].parse().unwrap())
            .collect()
    };
    assert_eq!(column("step"), [0.0, 2.0, 4.0, 5.0]);
    assert_eq!(column("id"), [7.0; 4]);
    for (time, z) in column("time").into_iter().zip(column("z")) {
        assert_near(z, 100.0 - (1.0 + time).powi(2), 1e-12);
    }
}

#[test]
fn an_overlapping_start_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("two.csv"), "x,y,r\n0,0,1\n1,0,1\n").unwrap();
    let output = cellide(folder.path(), "run --input two.csv --steps 0");
    assert!(output.status.success());
    assert!(String::from_utf8_lossy(&output.stderr).contains("projected apart"));
}

#[test]
fn a_refusal_names_its_cause_and_leaves_the_output_alone() {
    let folder = tempfile::tempdir().unwrap();
    let kept = folder.path().join("kept.csv");
    std::fs::write(&kept, "x,y,z,r\n1,1,1,0.5\n9,1,1,0.5\n").unwrap();
    std::fs::copy(&kept, folder.path().join("in.csv")).unwrap();
    let cases = [
        ("gas --packing 0.8", 1, "packing: is 0.8"),
        ("gas --bodies 9 --dt -1", 1, "dt: is -1"),
        ("gas --bodies 9 --time -1", 1, "--time is -1"),
        ("gas --bodies 9 --gravity -9.81", 1, "would pull up"),
        ("gas --bodies 9 --gravity 0,-1", 1, "one number or 3"),
        (
            "--input in.csv --box=0,0,0,5,5,5",
            1,
            "in.csv: body 1: x is 9.0, outside the walls",
        ),
        ("--input kept.csv", 1, "is also an input"),
        ("gas --steps 1 --time 1", 2, "cannot be used with"),
        ("gas --radius 2", 2, "--input"),
        ("gas --bodies 9 --radius 2", 2, "cannot be used with"),
        ("--input in.csv --packing 0.1", 2, "cannot be used with"),
    ];
    for (line, status, words) in cases {
        let output = cellide(folder.path(), &format!("run {line} --output kept.csv"));
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(message.contains(words), "{line}: {message}");
        assert_eq!(output.status.code(), Some(status), "{line}");
        assert_eq!(std::fs::read_to_string(&kept).unwrap().lines().count(), 3);
    }
}

#[test]
fn observables_are_written_without_changing_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let run = "run gas --bodies 200 --warmup 2 --steps 205 --restitution 0.9 --temperature 2";
    let files = "--series s.csv --rdf g.csv --speeds v.csv --heights h.csv --bins 20";
    let observed = json(folder.path(), &format!("{run} {files}"));
    assert_eq!(
        observed["state_hash"],
        json(folder.path(), run)["state_hash"]
    );
    let read = |name| std::fs::read_to_string(folder.path().join(name)).unwrap();
    let series = read("s.csv");
    let rows: Vec<Vec<&str>> = series.lines().map(|row| row.split(',').collect()).collect();
    let cell = |row: usize, name| rows[row][rows[0].iter().position(|&at| at == name).unwrap()];
    assert_eq!(rows.len(), 23);
    assert_eq!(
        ["time", "msd", "pressure"].map(|name| cell(1, name)),
        ["0", "0", ""]
    );
    assert_eq!(cell(22, "step"), "205");
    for (column, key) in [
        ("mean_pressure", "pressure"),
        ("pressure_error", "pressure_error"),
    ] {
        assert_near(
            cell(22, column).parse().unwrap(),
            observed[key].as_f64().unwrap(),
            1e-12,
        );
    }
    assert_near(observed["temperature"].as_f64().unwrap(), 2.0, 1e-12);
    for (name, header) in [("g.csv", "r,g,"), ("v.csv", "speed,"), ("h.csv", "height,")] {
        assert!(read(name).starts_with(header));
        assert_eq!(read(name).lines().count(), 21);
    }
}

#[test]
fn an_observable_never_replaces_another_file_of_the_run() {
    let folder = tempfile::tempdir().unwrap();
    let (input, text) = (folder.path().join("in.csv"), "x,y,z,r\n0,0,0,1\n");
    std::fs::write(&input, text).unwrap();
    for (options, words) in [
        ("--series ./in.csv", "also an input"),
        ("--speeds a.csv --output ./a.csv", "two outputs"),
        ("--series a.npy", "must end in .csv"),
        ("--series a.csv --rdf b.csv", "needs a density"),
    ] {
        let output = cellide(
            folder.path(),
            &format!("run --input in.csv --backend cpu {options}"),
        );
        assert_eq!(output.status.code(), Some(1));
        assert!(String::from_utf8_lossy(&output.stderr).contains(words));
    }
    assert_eq!(std::fs::read_to_string(input).unwrap(), text);
    assert_eq!(folder.path().read_dir().unwrap().count(), 1);
}
