//! `pairs` with every periodic image.

use crate::sandbox::Sandbox;

fn crystal(lattice: &str, atoms: &[&str]) -> Sandbox {
    let text = format!(
        "{}\nLattice=\"{lattice}\"\n{}\n",
        atoms.len(),
        atoms.join("\n")
    );
    Sandbox::with("a.xyz", text)
}

/// Caesium chloride. Each ion has 8 of the other kind at 3.46, and 6 of its own at 4.
fn salt() -> Sandbox {
    crystal("4 0 0 0 4 0 0 0 4", &["Cs 0 0 0", "Cl 2 2 2"])
}

#[test]
fn the_shells_of_a_crystal() {
    let sandbox = salt();
    for (options, pairs) in [
        ("--cutoff 4", 8),
        ("--cutoff 4.1", 14),
        ("--cutoff 4.1 --full", 28),
        ("--cutoff 9 --nearest 3", 6),
        ("--cutoff Cs:Cs=4.1,Cl:Cs=1", 3),
        ("--images --radius 2 --margin 0.1", 14),
    ] {
        assert_eq!(
            sandbox.json(&format!("pairs a.xyz {options}"))["pairs"],
            pairs,
            "{options}"
        );
    }
    sandbox.json("pairs a.xyz --cutoff 4.1 --per-body b.csv -o p.npy");
    assert_eq!(
        sandbox.text("b.csv"),
        "i,contacts,cluster,cluster_size\n0,14,0,2\n1,14,0,2\n"
    );
    let array = std::fs::read(sandbox.path("p.npy")).unwrap();
    let last = [1, 1, 1, 0, 0].map(i32::to_le_bytes);
    assert!(String::from_utf8_lossy(&array).contains("(14, 5"));
    assert!(array.ends_with(last.as_flattened()));
}

/// The reader turns this cell upright, reverses an edge and removes the skew.
#[test]
fn shifts_count_the_files_own_edges() {
    let sandbox = crystal("0 4 0 5 400 0 0 0 6", &["A 0 0 0", "B 14 1 -5"]);
    sandbox.json("pairs a.xyz --cutoff 2 -o p.csv");
    assert_eq!(sandbox.text("p.csv"), "i,j,sx,sy,sz\n0,1,300,-3,1\n");
    sandbox.json("pairs a.xyz --cutoff 2 -o p.csv --distances --all-frames");
    let text = sandbox.text("p.csv");
    let distance = text
        .strip_prefix("frame,i,j,sx,sy,sz,distance\n0,0,1,300,-3,1,")
        .unwrap();
    // Without the skewed edge, no image is near.
    assert_eq!(
        sandbox.json("pairs a.xyz --cutoff 3.9 --periodic xz")["pairs"],
        0
    );
    assert_eq!(
        sandbox.json("pairs a.xyz --cutoff 5.5 --periodic y")["pairs"],
        0
    );
    assert!((distance.trim().parse::<f64>().unwrap() - 3_f64.sqrt()).abs() < 1e-9);
}

#[test]
fn the_plain_search_warns_that_it_leaves_images_out() {
    let sandbox = salt();
    assert_eq!(sandbox.warnings("pairs a.xyz --radius 1"), "");
    let warnings = sandbox.warnings("pairs a.xyz --radius 2 --repeat 2");
    assert_eq!(warnings.matches("--images").count(), 1, "{warnings}");
}

#[test]
fn bad_options_are_named() {
    let sandbox = salt();
    sandbox.refuses(
        "pairs a.xyz --cutoff 1e5",
        &["a.xyz", "100000.0", "--max-pairs"],
    );
    sandbox.refuses("pairs a.xyz --images", &["--radius"]);
    assert!(
        sandbox
            .warnings("pairs a.xyz --cutoff Cs:CL=4")
            .contains("\"CL\"")
    );
    for options in [
        "--cutoff -1",
        "--cutoff A=1",
        "--cutoff 1 --margin 1",
        "--images --against a.xyz",
        "--full",
    ] {
        assert_eq!(
            sandbox.run(&format!("pairs a.xyz {options}")).status.code(),
            Some(2),
            "{options}"
        );
    }
}
