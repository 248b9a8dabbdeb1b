//! Plain and extended XYZ files.

use cellide::Boundary::{Open, Periodic, Wall};

use crate::sandbox::{Sandbox, frame};

/// Two bodies that touch only across the x faces of a box of side 10.
const ROWS: &str = "C 0.2 5 5\nC 9.8 5 5\n";

#[test]
fn a_comment_may_be_blank_or_free_text() {
    for comment in ["", "10 10 10", "it's \"open, E = [3", "# a=b"] {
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
        ("2\nProperties=species:S:1:pos:R", "triples"),
        ("2\nProperties=species:S:1:q:R:3", "pos:R:3"),
    ];
    for (head, phrase) in cases {
        Sandbox::with("a.xyz", format!("{head}\n{ROWS}"))
            .refuses("pairs a.xyz --radius 1", &["a.xyz", phrase]);
    }
}
