//! The options of `cellide pairs`.

use crate::sandbox::{Sandbox, assert_refused, dump};

/// Body 1 touches body 0, and is 0.5 from body 2. Body 3 touches body 0 across a box of side 10.
const ROW: &str = "x,y,z,r\n0.5,1,1,0.5\n1.5,1,1,0.5\n3,1,1,0.5\n9.5,1,1,0.5\n";

#[test]
fn options_shape_the_search() {
    let sandbox = Sandbox::with("a.csv", ROW);
    for (options, pairs) in [
        ("", "0,1"),
        ("--method brute --repeat 2", "0,1"),
        ("--cell-size 0.1,7,2 --threads 1 --backend cpu", "0,1"),
        ("--margin 0.5", "0,1 1,2"),
        ("--scale-radii 1.5", "0,1 1,2"),
        ("--radius 2.5 --scale-radii 0.5", "0,1 0,2 1,2"),
        ("--box=0,0,0,10,10,10", "0,1"),
        ("--box=0,0,0,10,10,10 --periodic x", "0,1 0,3"),
        ("--box -10,-10,0,0 --periodic xy", "0,1 0,3"),
    ] {
        assert_eq!(
            sandbox.pairs(&format!("a.csv {options}")),
            pairs,
            "{options}"
        );
    }
}

#[test]
fn the_summary_describes_the_search() {
    let summary = Sandbox::with("a.csv", ROW).json("pairs a.csv");
    assert_eq!(
        (&summary["bodies"], &summary["pairs"]),
        (&4.into(), &1.into())
    );
    assert_eq!(summary["backend"], "cpu");
    assert!(summary["adapter"].is_null() && summary["seconds"].as_f64().unwrap() > 0.0);
    // FNV-1a of the bytes 0 0 0 0 1 0 0 0.
    assert_eq!(summary["hash"], "08cd4c29d1e47d34");
}

#[test]
fn no_bodies_and_one_body_are_valid() {
    for text in ["x,y,z,r\n", "x,y,z,r\n0,0,0,1\n"] {
        assert_eq!(Sandbox::with("a.csv", text).pairs("a.csv"), "");
    }
}

#[test]
fn two_files_pair_only_with_each_other() {
    let sandbox = Sandbox::with("a.csv", ROW);
    sandbox.write(
        "b.csv",
        "xmin,ymin,zmin,xmax,ymax,zmax\n2,0,0,2.5,2,2\n-5,0,0,0,2,2\n",
    );
    assert_eq!(sandbox.pairs("a.csv --against b.csv"), "0,1 1,0 2,0");
    sandbox.write("flat.csv", "x,y,r\n0,0,1\n");
    sandbox.refuses("pairs a.csv --against flat.csv", &["3D and 2D"]);
    for (name, side) in [("p.dump", 10), ("q.dump", 11)] {
        sandbox.write(
            name,
            dump(
                &format!("pp pp pp\n0 {side}\n0 9\n0 9"),
                "x y z radius",
                &["0 1 1 0.1"],
            ),
        );
    }
    assert_eq!(sandbox.pairs("a.csv --against p.dump"), "0,0 3,0");
    sandbox.refuses(
        "pairs p.dump --against q.dump",
        &["different periodic boxes"],
    );
}

#[test]
fn bad_values_fail_and_bad_usage_is_status_two() {
    let sandbox = Sandbox::with("a.csv", ROW);
    sandbox.refuses("pairs a.csv --periodic x", &["--box"]);
    sandbox.refuses("pairs a.csv --radius -1", &["--radius", "-1"]);
    sandbox.refuses("pairs a.csv --margin nan", &["margin", "NaN"]);
    sandbox.refuses("pairs missing.csv", &["missing.csv"]);
    sandbox.write("a.odd", ROW);
    sandbox.refuses("pairs a.odd", &["--format"]);
    assert_eq!(sandbox.pairs("a.odd --format table"), "0,1");
    for usage in [
        "",
        "a.csv --box=1,2,3",
        "a.csv --periodic w",
        "a.csv --repeat 0",
    ] {
        assert_eq!(
            sandbox.run(&format!("pairs {usage}")).status.code(),
            Some(2),
            "{usage}"
        );
    }
}

#[test]
fn with_no_adapter_nothing_passes_in_silence() {
    let sandbox = Sandbox::with("a.csv", ROW);
    let run = |options: &str| {
        let mut command = sandbox.command(&format!("pairs a.csv {options}"));
        // An API that this platform lacks.
        let api = if cfg!(windows) { "metal" } else { "dx12" };
        command.env("WGPU_BACKEND", api).output().unwrap()
    };
    assert_refused(&run("--backend gpu"), &["no GPU adapter", "install"]);
    assert_refused(&run("--verify"), &["--verify could not check"]);
    assert!(run("--backend auto").status.success());
}

#[test]
fn each_back_end_verifies_the_other() {
    let sandbox = Sandbox::new();
    let has_adapter = sandbox.json("info")["adapters"] != serde_json::json!([]);
    if !has_adapter && std::env::var_os("CELLIDE_REQUIRE_GPU").is_none() {
        return eprintln!("no adapter: the GPU was not tested");
    }
    sandbox.json("generate poly --bodies 3000 --output a.npy");
    for [used, other] in [["gpu", "cpu"], ["cpu", "gpu"]] {
        let summary = sandbox.json(&format!("pairs a.npy --backend {used} --verify"));
        assert_eq!([&summary["backend"], &summary["verified"]], [used, other]);
        let images = "--images --box=0,0,0,30,30,3 --periodic xyz";
        let summary = sandbox.json(&format!("pairs a.npy {images} --backend {used} --verify"));
        assert_eq!([&summary["backend"], &summary["verified"]], [used, other]);
    }
}
