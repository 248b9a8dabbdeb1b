//! `cellide run` with soft grains.

use std::f64::consts::PI;

use serde_json::Value;

use crate::sandbox::Sandbox;

/// A ball on the floor of a box, under unit gravity.
const RESTING: &str =
    "run --input a.csv --box=0,0,0,4,4,4 --gravity 1 --solver soft --backend cpu --time 2";

fn column(sandbox: &Sandbox, file: &str, name: &str) -> Vec<Option<f64>> {
    let text = sandbox.text(file);
    let mut rows = text.lines().map(|row| row.split(','));
    let index = rows
        .next()
        .unwrap()
        .position(|known| known == name)
        .unwrap();
    rows.map(|mut row| row.nth(index).unwrap().parse().ok())
        .collect()
}

#[track_caller]
fn assert_near(value: &Value, expected: f64, share: f64) {
    let miss = value.as_f64().unwrap() / expected - 1.0;
    assert!(miss.abs() < share, "{value} is not {expected}");
}

#[test]
fn a_bed_is_the_same_from_a_data_file_and_however_it_is_observed() {
    let sandbox = Sandbox::new();
    let rest = "--time 0.3005 --backend cpu";
    let plain = sandbox.json(&format!("run bed --bodies 200 {rest}"));
    sandbox.json("generate bed --bodies 200 --output start.data");
    let observed = sandbox.json(&format!(
        "run bed --input start.data {rest} --output path.csv --every 130 --series s.csv \
         --sample-every 200 --heights h.csv"
    ));
    assert_eq!(observed["state_hash"], plain["state_hash"]);
    assert_eq!(
        (&plain["solver"], &plain["time"]),
        (&"soft".into(), &0.3005.into())
    );
    let frames = sandbox.frames("path.csv").unwrap();
    let steps: Vec<_> = frames.iter().map(|frame| frame.step.unwrap()).collect();
    assert_eq!(steps, [0, 130, 260, 301]);
    assert_eq!(
        column(&sandbox, "s.csv", "step"),
        [0.0, 200.0, 301.0].map(Some)
    );
    assert_eq!(
        column(&sandbox, "s.csv", "pressure")[2],
        plain["pressure"].as_f64()
    );
    for meaningless in ["collision_rate", "compressibility"] {
        assert_eq!(column(&sandbox, "s.csv", meaningless), [None; 3]);
    }
}

#[test]
fn a_grain_flies_out_of_the_top_of_a_bed_and_stays_in_the_file() {
    let sandbox = Sandbox::with("a.csv", "x,y,z,r,vz\n1,1,1,0.5,4\n");
    sandbox
        .json("run bed --input a.csv --box=0,0,0,3,3,2 --time 4 --output end.data --backend cpu");
    let end = sandbox.frames("end.data").unwrap().remove(0);
    let height = end.geometry.spheres().unwrap()[0].centre[2];
    assert!(
        (height - 9.0).abs() < 0.01 && end.domain.max()[2] > height,
        "{end:?}"
    );
}

#[test]
fn materials_and_constants_give_their_closed_forms() {
    let sandbox = Sandbox::with("a.csv", "x,y,z,r,type\n2,2,0.5,0.5,3\n");
    let hertz = |weight: f64, modulus: f64| {
        (weight / (4.0 / 3.0 * modulus * 0.5_f64.sqrt())).powf(2.0 / 3.0)
    };
    let mixed = "--material modulus=3e4,poisson=0 --material 3:modulus=6e4,poisson=0,density=6";
    for (options, weight, overlap) in [
        ("--law hooke --stiffness 2000 --damping 40", 1.0, 5e-4),
        (
            "--law hooke --stiffness 9 --between 3:0:stiffness=500,restitution=0.1",
            1.0,
            2e-3,
        ),
        ("--material modulus=4e4,poisson=0", 1.0, hertz(1.0, 2e4)),
        (mixed, PI, hertz(PI, 2e4)),
    ] {
        let run = sandbox.json(&format!("{RESTING} {options} --contacts c.csv"));
        assert_near(&run["max_overlap"], overlap, 1e-3);
        assert_near(&run["walls"][4]["force"][2], -weight, 1e-3);
        assert_eq!(column(&sandbox, "c.csv", "wall"), [Some(4.0)]);
        assert_near(&column(&sandbox, "c.csv", "fz")[0].into(), weight, 1e-3);
    }
}

#[test]
fn spins_and_frozen_grains_pass_through_a_run() {
    let sandbox = Sandbox::with(
        "a.csv",
        "x,y,z,r,wy,frozen\n1,1,0.5,0.5,1.4,0\n3,3,3,0.5,0,1\n",
    );
    sandbox.json(&format!(
        "{RESTING} --material modulus=1e5 --friction 0.3 --output b.csv"
    ));
    let end = sandbox.frames("b.csv").unwrap().remove(0);
    // A ball that is put down spinning ends up rolling with 2/7 of its spin.
    assert_near(&end.spins.unwrap()[0][1].into(), 0.4, 0.02);
    assert_eq!(end.frozen.unwrap(), [false, true]);
    assert_eq!(end.geometry.spheres().unwrap()[1].centre, [3.0; 3]);
}

#[test]
fn grains_keep_their_ids_and_types_as_others_leave() {
    let rows = "id,type,x,y,z,r\n70,sand,0,0,1,0.5\n20,glass,3,0,0.5,0.5\n";
    let sandbox = Sandbox::with("a.csv", rows);
    let run = sandbox.json(
        "run --input a.csv --solver soft --gravity 1 --material modulus=1e5 --backend cpu \
         --plate 0,0,0,0,0,1,1 --cylinder 0,0,0,0,0,1,5 --outlet 0,0,-1,0,0,-1 --time 4 \
         --output b.csv --series s.csv --sample-every 100000",
    );
    assert_eq!(
        (&run["removed"], &run["outflow"]),
        (&1.into(), &0.25.into())
    );
    let end = sandbox.frames("b.csv").unwrap().remove(0);
    assert_eq!(end.ids.unwrap(), [20]);
    assert_eq!(end.types.unwrap().names(), ["glass"]);
    assert_eq!(column(&sandbox, "s.csv", "outflow"), [None, Some(0.25)]);
    assert!(column(&sandbox, "s.csv", "msd")[1].unwrap() < 1e-5);
}

#[test]
fn the_hopper_drains_and_the_heap_is_poured_with_every_grain_counted() {
    let sandbox = Sandbox::new();
    for dim in [2, 3] {
        let run = |line| sandbox.json(&format!("run {line} --dim {dim} --backend cpu -o a.csv"));
        let hopper = run("hopper --bodies 150 --time 6");
        let count = |key: &str| hopper[key].as_u64().unwrap();
        assert!(count("removed") > 0);
        assert_eq!(count("removed") + count("bodies"), 150);
        assert_eq!(
            run("hopper --bodies 150 --time 6 --opening 0")["bodies"],
            150
        );
        assert_eq!(
            run("heap --bodies 12 --time 20 --sizes uniform:1.5")["inserted"],
            12
        );
        let ids = sandbox.frames("a.csv").unwrap().remove(0).ids.unwrap();
        assert!(ids.into_iter().eq(0..12));
    }
}

#[test]
fn a_run_that_blows_up_names_the_grain_and_keeps_what_it_wrote() {
    // Falling freely, it first moves a quarter of its radius in step 126.
    let sandbox = Sandbox::with("a.csv", "id,x,y,z,r\n41,0,0,0,0.5\n");
    sandbox.refuses(
        "run --input a.csv --solver soft --gravity 9.97 --stiffness 1 --dt 0.01 --steps 1000 \
         --backend cpu --output path.csv --every 50 --series s.csv --sample-every 40",
        &["blew up in step 126", "grain 0 has the id 41"],
    );
    assert_eq!(sandbox.frames("path.csv").unwrap().len(), 3);
    assert_eq!(
        column(&sandbox, "s.csv", "step"),
        [0.0, 40.0, 80.0, 120.0].map(Some)
    );
}

#[test]
fn a_start_with_deep_overlaps_is_reported() {
    for (distance, is_quiet, succeeds) in [
        (0.995, true, true),
        (0.95, false, true),
        (0.8, false, false),
    ] {
        let sandbox = Sandbox::with("a.csv", format!("0,0,0,0.5\n{distance},0,0,0.5\n"));
        let output = sandbox.run("run --input a.csv --solver soft --stiffness 1 --backend cpu");
        assert_eq!(output.status.success(), succeeds);
        assert_eq!(
            String::from_utf8_lossy(&output.stderr).contains("impulse"),
            !is_quiet
        );
    }
}

#[test]
fn bad_options_are_refused_with_the_remedy() {
    let sandbox = Sandbox::new();
    for (options, phrase) in [
        ("bed --dt 0.1", "stability limit"),
        ("bed --opening 3", "the hopper's"),
        ("bed --packing 0.6", "must be from"),
        ("bed --material density=2", "needs the key modulus"),
        (
            "bed --material modulus=1e5,fricton=1",
            "the nearest is \"friction\"",
        ),
        ("bed --between 0:friction=1", "two types"),
        ("bed --every 5 -o a.data", "one frame"),
        ("hopper --every 5 -o a.npy", "use .csv"),
        ("pile --friction 0.5", "needs the soft solver"),
        ("pile --contacts c.csv", "only the soft solver"),
    ] {
        sandbox.refuses(
            &format!("run {options} --bodies 50 --backend cpu"),
            &[phrase],
        );
    }
}

#[test]
fn both_back_ends_agree_in_a_run_and_in_the_benchmark() {
    if crate::adapter::or_skip(cellide::PairFinder::new(cellide::Backend::Gpu)).is_none() {
        return;
    }
    let sandbox = Sandbox::new();
    let run = sandbox.json("run bed --bodies 100 --steps 1500 --backend cpu --verify");
    assert_eq!(run["verified"], "gpu");
    let bench = sandbox.json("bench bed --bodies 100 --steps 100");
    assert_eq!(bench["beds"][1]["backend"], "gpu");
}
