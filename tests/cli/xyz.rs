//! Plain and extended XYZ files.

use cellide::Boundary::{Open, Periodic, Wall};
use cellide::Sphere;
use cellide::io::Geometry;

use crate::sandbox::{Sandbox, frame};

/// Two bodies that touch only across the x faces of a box of side 10.
const ROWS: &str = "C 0.2 5 5\nC 9.8 5 5\n";

#[test]
fn a_comment_may_be_blank_or_free_text() {
    for comment in [
        "",
        "10 10 10",
        "it's \"open, E = [3",
        "# a=b",
        "fcc copper, lattice = 3.615 A",
        "Lattice=\"fcc\" pbc = none, origin = 'top",
        "optical properties = good, lattice = [fcc",
        "lattice=fcc Properties=species:S:1:pos:R:3",
    ] {
        let read = frame("a.xyz", format!("2\r\n{comment}\r\n{ROWS}\n"));
        assert_eq!((read.len(), read.domain.boundaries()), (2, [Open; 3]));
        assert_eq!(read.types.unwrap().names(), ["C"]);
    }
}

#[test]
fn a_lattice_is_periodic_unless_it_says_otherwise() {
    let cases = [
        ("Lattice=\"10 0 0 0 10 0 0 0 10\"", [Periodic; 3]),
        (
            "bare lattice = [[10,0,0], [0,10,0], [0,0,10]] pbc=[T, F, F]",
            [Periodic, Wall, Wall],
        ),
        (
            "note=\"a \\\" pbc=F\" Lattice={10 0 0 0 10 0 0 0 0}",
            [Periodic, Periodic, Open],
        ),
        (
            "lattice=sc note=[1 Lattice=\"10 0 0 0 10 0 0 0 10\" origin=\"a database\"",
            [Periodic; 3],
        ),
    ];
    for (comment, boundaries) in cases {
        let sandbox = Sandbox::with("a.xyz", format!("2\n{comment}\n{ROWS}"));
        assert_eq!(
            sandbox.frames("a.xyz").unwrap()[0].domain.boundaries(),
            boundaries
        );
        assert_eq!(sandbox.pairs("a.xyz --radius 0.25"), "0,1");
    }
}

#[test]
fn a_cell_of_any_orientation_keeps_its_distances() {
    // Face-centred cubic, with right-handed and with left-handed edges. The second body is 0.1 from an image of the first.
    for lattice in ["0 2 2 2 0 2 2 2 0", "2 0 2 0 2 2 2 2 0"] {
        let rows = "C 0 0 0\nC 2.1 2 0\nC 1 1 1\n";
        let sandbox = Sandbox::with("a.xyz", format!("3\nLattice=\"{lattice}\"\n{rows}"));
        assert_eq!(sandbox.pairs("a.xyz --radius 0.051"), "0,1");
        assert_eq!(sandbox.pairs("a.xyz --radius 0.049"), "");
    }
}

#[test]
fn velocities_go_by_several_names() {
    for (name, speed) in [
        ("velo", 6.0),
        ("vel", 6.0),
        ("Velocity", 6.0),
        ("momenta", 3.0),
    ] {
        let list = format!("species:S:1:ok:L:1:pos:R:3:{name}:R:3:masses:R:1");
        let read = frame(
            "a.xyz",
            format!("1\nProperties={list}\nH T 1 2 3 6 0 0 2\n"),
        );
        assert_eq!(read.velocities.unwrap(), [[speed, 0.0, 0.0]]);
    }
}

#[test]
fn faults_are_named() {
    let cases = [
        ("1\n", "claims 1 bodies"),
        ("3\n", "only 2"),
        ("9999999999\n", "limit"),
        ("2\nLattice=\"1 0 0\"", "9 finite numbers"),
        ("2\nLattice=\"1 0 0", "not closed"),
        (
            "2\nLattice=10 Properties=species:S:1:pos:R:3",
            "9 finite numbers",
        ),
        ("2\nLattice=\"1 2 0 2 4 0 0 0 1\"", "parallel"),
        ("2\nLattice=\"1 0 0 0 1 0 0 0 1\" pbc=maybe", "of T and F"),
        ("2\nProperties=\"species:S:1:pos:R:3", "not closed"),
        ("2\nProperties=species:S:1:pos:R", "triples"),
        ("2\nProperties=species:S:1:q:R:3", "pos:R:3"),
    ];
    for (head, phrase) in cases {
        Sandbox::with("a.xyz", format!("{head}\n{ROWS}"))
            .refuses("pairs a.xyz --radius 1", &["a.xyz", phrase]);
    }
}

#[test]
fn logical_columns_freeze_bodies() {
    for (name, first, second) in [
        ("frozen:L", "T", "F"),
        ("frozen:L", "true", "FALSE"),
        ("frozen:I", "1", "0"),
        ("move_mask:L", "F", "T"),
    ] {
        let text = format!("2\nProperties=pos:R:3:{name}:1\n0 0 0 {first}\n0 0 2 {second}\n");
        assert_eq!(
            frame("a.xyz", text).frozen.unwrap(),
            [true, false],
            "{name}"
        );
    }
    Sandbox::with("a.xyz", "1\nProperties=pos:R:3:frozen:L:1\n0 0 0 maybe\n")
        .refuses("pairs a.xyz --radius 1", &["line 3", "frozen", "maybe"]);
}

#[test]
fn decimals_are_no_species() {
    let spheres = |x| {
        vec![
            Sphere::new([0.0, 1.0, 2.0], 0.5),
            Sphere::new([x, 0.0, 0.0], 0.25),
        ]
    };
    let cases = [
        ("X Y Z radius", "7", "", Geometry::Spheres(spheres(7.0)), ""),
        (
            "a packing",
            "7.5",
            "",
            Geometry::Spheres(spheres(7.5)),
            "read as x y z r;",
        ),
        (
            "",
            "7.5",
            " 9",
            Geometry::Points(vec![[0.0, 1.0, 2.0], [7.5, 0.0, 0.0]]),
            "read as x y z;",
        ),
    ];
    for (comment, x, more, geometry, phrase) in cases {
        let text = format!("2\n{comment}\n0 1 2 0.5{more}\n{x} 0 0 0.25{more}\n");
        let sandbox = Sandbox::with("a.xyz", text);
        let read = sandbox.frames("a.xyz").unwrap().remove(0);
        assert_eq!((read.geometry, read.types), (geometry, None));
        let warnings = sandbox.warnings("convert a.xyz b.csv");
        assert!(warnings.contains(phrase), "{warnings}");
        assert_eq!(warnings.contains("warning"), !phrase.is_empty());
    }
    for (species, is_doubtful) in [("1", false), ("1.0", true)] {
        let sandbox = Sandbox::with("a.xyz", format!("1\nx y z\n{species} 2 3 4\n"));
        let read = sandbox.frames("a.xyz").unwrap().remove(0);
        assert_eq!(read.geometry, Geometry::Points(vec![[2.0, 3.0, 4.0]]));
        let warnings = sandbox.warnings("convert a.xyz b.csv");
        assert_eq!(warnings.contains("decimals"), is_doubtful);
    }
}

#[test]
fn edges_may_follow_the_bodies() {
    let text = format!("2\n\n{ROWS}VEC1 10 0 0\nVEC2 0 10 0\n");
    let sandbox = Sandbox::with("a.xyz", text.repeat(2));
    let boundaries = sandbox.frames("a.xyz").unwrap()[1].domain.boundaries();
    assert_eq!(boundaries, [Periodic, Periodic, Open]);
    assert_eq!(sandbox.pairs("a.xyz --radius 0.25 --frame 1"), "0,1");
    sandbox.write("a.xyz", format!("2\n\n{ROWS}VEC1 10 0\n"));
    sandbox.refuses("pairs a.xyz --radius 1", &["line 5", "3 finite numbers"]);
}
