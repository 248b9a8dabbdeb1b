//! Rigid boxes: in runs, in files and in scenes.

use crate::sandbox::{Sandbox, frame};

const TURNED: &str = "x,y,z,hx,hy,hz,qx,qy,qz,qw\n0,0,0,1,2,2,0,0,0.6,0.8\n";

#[test]
fn the_preset_runs_resumes_and_counts_its_spin() {
    let sandbox = Sandbox::new();
    let whole = sandbox.json("run boxes --bodies 20 --steps 30 --series s.csv -o end.csv");
    assert_eq!(whole["solver"], "rigid");
    assert!(whole["max_overlap"].as_f64().unwrap() < 0.02);
    sandbox.json("run boxes --bodies 20 --steps 12 --checkpoint a.ckpt");
    let resumed = sandbox.json("run --resume a.ckpt --steps 18");
    assert_eq!(resumed["state_hash"], whole["state_hash"]);
    let usual = sandbox.json("run boxes --bodies 20 --steps 90");
    for other in ["--friction 0.1", "--material friction=0.1"] {
        let changed = sandbox.json(&format!("run boxes --bodies 20 --steps 90 {other}"));
        assert_ne!(changed["state_hash"], usual["state_hash"]);
    }

    // A cube of side 1 and mass 6 has a moment of 1.
    sandbox.write(
        "a.csv",
        "x,y,z,hx,hy,hz,vx,wz,density\n0,0,0,.5,.5,.5,1,2,6\n",
    );
    let cube = sandbox.json("run --input a.csv --steps 0 --series s.csv");
    let denser = sandbox.json("run --input a.csv --steps 0 --material density=12");
    assert_eq!(denser["kinetic_energy_start"], 10.0);
    assert_eq!(cube["kinetic_energy_start"], 5.0);
    assert_eq!(cube["rotational_energy"], 2.0);
    assert!(sandbox.text("s.csv").contains("\n0,0,3,0,5,"));
}

#[test]
fn every_format_that_holds_boxes_gives_them_back() {
    let sandbox = Sandbox::new();
    let ran = sandbox.json("run boxes --bodies 20 --steps 5 -o a.csv");
    let forms = |name: &str| sandbox.frames(name).unwrap().remove(0).forms.unwrap();
    let boxes = forms("a.csv")
        .iter()
        .filter_map(|form| form.half_extents)
        .count();
    assert!((1..20).contains(&boxes));
    for name in ["b.csv", "b.dump", "b.xyz"] {
        sandbox.json(&format!("convert a.csv {name}"));
        let again = sandbox.json(&format!("run --input {name} --steps 0"));
        assert_eq!(again["state_hash"], ran["state_hash"], "{name}");
    }
    sandbox.json("convert a.csv b.gsd");
    for (ours, theirs) in forms("a.csv").iter().zip(forms("b.gsd")) {
        let narrow = |value: f64| f64::from(value as f32);
        assert_eq!(ours.orientation.map(narrow), theirs.orientation);
        assert_eq!(
            ours.half_extents.map(|half| half.map(narrow)),
            theirs.half_extents
        );
    }
    sandbox.json("generate boxes --bodies 20 -o c.vtp");
    assert!(
        sandbox
            .text("c.vtp")
            .contains("\"orientation\" NumberOfComponents=\"4\"")
    );
    for target in ["b.npy", "b.data", "b.xyz --plain"] {
        sandbox.refuses(
            &format!("convert a.csv {target}"),
            &["oriented boxes", ".csv"],
        );
    }
    sandbox.refuses(
        "run boxes --bodies 20 --time 1e9 -o b.npy",
        &["oriented boxes"],
    );
}

#[test]
fn axis_aligned_boxes_are_simulated_and_only_by_the_rigid_solver() {
    let sandbox = Sandbox::with("a.csv", "xmin,ymin,zmin,xmax,ymax,zmax\n1,1,1,3,2,1.5\n");
    sandbox
        .json("run --input a.csv --box=0,0,0,4,4,4 --gravity 10 --restitution 0 --time 2 -o b.csv");
    let end = sandbox.frames("b.csv").unwrap().remove(0);
    assert!((end.geometry.spheres().unwrap()[0].centre[2] - 0.25).abs() < 0.005);
    assert_eq!(end.forms.unwrap()[0].half_extents, Some([1.0, 0.5, 0.25]));
    for solver in ["impulse", "event", "soft"] {
        sandbox.refuses(
            &format!("run --input a.csv --solver {solver}"),
            &["box", "rigid solver"],
        );
    }
}

#[test]
fn unsound_boxes_are_refused() {
    assert_eq!(
        frame("a.csv", TURNED).geometry.spheres().unwrap()[0].radius,
        3.0
    );
    Sandbox::with("a.csv", TURNED).refuses("run --input a.csv --radius 1", &["boxes"]);
    for (from, to, phrase) in [
        ("0.6,0.8", "0,0", "quaternion is zero"),
        (",1,", ",-1,", "hx is -1"),
        ("qw", "other", "all or none"),
        ("hz", "other", "hx, hy and hz"),
    ] {
        Sandbox::with("a.csv", TURNED.replace(from, to)).refuses("run --input a.csv", &[phrase]);
    }
}

#[test]
fn a_scene_drops_boxes_on_a_frozen_one() {
    let scene = "gravity = 10\nrestitution = 0\n[[interaction]]\nfriction = 0.5\n\
        [[bodies]]\npositions = [[0, 0, 0]]\nhalf_extents = [9, 1, 9]\norientation = [1, 0, 0, 1]\nfrozen = true\n\
        [[bodies]]\ncount = 4\nmin = [-4, -4, 2]\nmax = [4, 4, 3]\nhalf_extents = [0.25, 0.25, 0.25]\norientation = \"random\"\n";
    let sandbox = Sandbox::with("a.toml", scene);
    sandbox.json("run a.toml --time 4 --every 10000 -o a.xyz");
    let frames = sandbox.frames("a.xyz").unwrap();
    let forms = frames[0].forms.as_ref().unwrap();
    assert_ne!(forms[1].orientation, forms[2].orientation);
    for cube in &frames[1].geometry.spheres().unwrap()[1..] {
        assert!((cube.centre[2] - 1.25).abs() < 0.005, "{cube:?}");
    }
    for (from, to, phrase) in [
        ("[1, 0, 0, 1]", "[0, 0, 0, 0]", "quaternion"),
        ("[9, 1, 9]", "[9, -1, 9]", "makes no box"),
        ("frozen = true", "radius = 1", "beside half_extents"),
        ("frozen = true", "proxy = 'box'", "needs a mesh"),
        ("half_extents = [9, 1, 9]", "mesh = 'none.stl'", "none.stl"),
    ] {
        Sandbox::with("a.toml", scene.replace(from, to)).refuses("run a.toml", &["a.toml", phrase]);
    }
}

#[test]
fn pairs_are_those_of_the_true_shapes() {
    // A rod along the diagonal x = y, a sphere on it, and one beside it within its bounds.
    let rows = "x,y,z,r,hx,hy,hz,qx,qy,qz,qw\n0,0,0,0,3,0.1,0.1,0,0,0.41421356,1\n\
                1,1,0,0.2,0,0,0,0,0,0,1\n1,-1,0,0.2,0,0,0,0,0,0,1\n";
    let sandbox = Sandbox::with("a.csv", rows);
    assert_eq!(sandbox.pairs("a.csv"), "0,1");
    assert_eq!(sandbox.pairs("a.csv --margin 1.11"), "0,1");
    assert_eq!(sandbox.pairs("a.csv --margin 1.12"), "0,1 0,2");
    sandbox.write("b.csv", "x,y,z,r\n-1,1,0,0.2\n8,-2,0,0.2\n1,-1.3,0,0.2\n");
    assert_eq!(sandbox.pairs("a.csv --against b.csv"), "2,2");
    assert_eq!(
        sandbox.pairs("b.csv --against a.csv --box=0,0,0,10,10,10 --periodic x"),
        "1,0 2,2"
    );
    assert_eq!(sandbox.json("pairs a.csv --clusters")["clusters"], 2);
}
