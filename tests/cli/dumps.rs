//! LAMMPS dump files.

use cellide::Boundary::{Periodic, Wall};
use cellide::io::Geometry;
use cellide::{Domain, Sphere};

use crate::sandbox::{Sandbox, dump, frame};

const UPRIGHT: &str = "pp pp fs\n2 10\n-4 4\n0 16";
/// Edges of 8, 8 and 16 from (2, -4, 0), with xy = 2, xz = -1 and yz = 4.
const TILTED: &str = "xy xz yz pp pp pp\n1 12 2\n-4 8 -1\n0 16 4";

#[test]
fn every_column_is_read() {
    let columns = "vz c_pe[1] diameter id z y x type mass vy vx ix iy iz";
    let text = dump(UPRIGHT, columns, &["3 -nan 0.5 12 6 0 4 2 1.5 2 1 -1 0 2 "]);
    let read = frame(
        "any.name",
        format!("ITEM: UNITS\nsi\nITEM: TIME\n0.25\n{text}"),
    );
    assert_eq!(
        read.geometry.spheres().unwrap(),
        [Sphere::new([4.0, 0.0, 6.0], 0.25)]
    );
    assert_eq!(read.velocities, Some(vec![[1.0, 2.0, 3.0]]));
    assert_eq!((read.masses, read.ids), (Some(vec![1.5]), Some(vec![12])));
    assert_eq!(read.images, Some(vec![[-1, 0, 2]]));
    assert_eq!(read.types.unwrap().names(), ["2"]);
    assert_eq!((read.step, read.time), (Some(40), Some(0.25)));
    let domain = Domain::new(
        [2.0, -4.0, 0.0],
        [10.0, 4.0, 16.0],
        [Periodic, Periodic, Wall],
    );
    assert_eq!(read.domain, domain.unwrap());
}

#[test]
fn scaled_and_unwrapped_positions_become_lengths() {
    for (bounds, columns, row, centre) in [
        (UPRIGHT, "xs ys zs", "0.25 0.5 0.75", [4.0, 0.0, 12.0]),
        (UPRIGHT, "zs xsu y", "0.75 1.25 0", [12.0, 0.0, 12.0]),
        (UPRIGHT, "xu x y z", "12 4 0 12", [4.0, 0.0, 12.0]),
        (TILTED, "xs ys zs", "0.25 0.5 0.75", [4.25, 3.0, 12.0]),
        (TILTED, "xs y z", "0.25 3 12", [4.25, 3.0, 12.0]),
        (TILTED, "x xu yu zu", "4.25 6.25 11 12", [6.25, 11.0, 12.0]),
    ] {
        let read = frame("a.dump", dump(bounds, columns, &[row]));
        assert_eq!(read.geometry, Geometry::Points(vec![centre]), "{columns}");
    }
}

#[test]
fn tilted_bounds_enclose_the_box() {
    let domain = frame("a.dump", dump(TILTED, "x y z", &[])).domain;
    assert_eq!(
        (domain.min(), domain.max()),
        ([2.0, -4.0, 0.0], [10.0, 4.0, 16.0])
    );
    assert_eq!(domain.tilt(), [2.0, -1.0, 4.0]);
}

#[test]
fn flags_and_z_may_be_missing() {
    let domain = frame("a.dump", dump("\n0 4\n0 5\n-1 1", "id x y", &["0 1 1"])).domain;
    assert_eq!(
        domain,
        Domain::new([0.0; 2], [4.0, 5.0], [Wall; 2]).unwrap()
    );
}

#[test]
fn frames_differ_in_columns_and_count() {
    let first = dump(UPRIGHT, "x y z", &["2.2 0 1", "9.8 0 1"]);
    let second = dump(UPRIGHT, "z id y x", &["1 1 0 4", "9 2 0 4", "1.5 3 0 4"]);
    let sandbox = Sandbox::with("a.lammpstrj", first + &second);
    assert_eq!(sandbox.pairs("a.lammpstrj --radius 0.3"), "0,1");
    assert_eq!(sandbox.pairs("a.lammpstrj --radius 0.3 --frame 1"), "0,2");
    sandbox.refuses(
        "pairs a.lammpstrj --radius 1 --frame 2",
        &["no frame 2", "has 2"],
    );
}

#[test]
fn a_wrong_count_is_refused_with_the_count() {
    let whole = dump(UPRIGHT, "x y z radius", &["3 0 1 0.25", "4 0 1 0.25"]);
    for claimed in ["1", "3", "400000000", "900000000"] {
        let text = whole.replace("ATOMS\n2", &format!("ATOMS\n{claimed}"));
        for text in [text.clone(), text + &whole] {
            Sandbox::with("a.dump", text).refuses("pairs a.dump", &["line", claimed, "claims"]);
        }
    }
}

#[test]
fn a_cut_anywhere_is_found() {
    let whole = dump(UPRIGHT, "x y z radius", &["3 0 1 0.25", "4 0 1 0.25"]);
    let sandbox = Sandbox::new();
    for length in 1..whole.len() - 1 {
        sandbox.write("a.dump", &whole[..length]);
        assert!(sandbox.frames("a.dump").is_err(), "cut to {length} bytes");
    }
    assert_eq!(frame("a.dump", whole.trim_end()), frame("a.dump", &whole));
}
