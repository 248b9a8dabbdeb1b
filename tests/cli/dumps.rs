//! LAMMPS dump files.

use cellide::Boundary::{Periodic, Wall};
use cellide::io::{Geometry, ReadOptions};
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
fn columns_that_the_user_names_are_scaled_as_the_dump_or_the_name_says() {
    for (own, given) in [
        ("xs ys zs c_size", "x,y,z,r"),
        ("xsu ysu zsu c_size", "x,y,z,r"),
        ("xs ys zs c_size", "xs,ys,zs,r"),
        ("", "XS,YS,ZS,R"),
    ] {
        let sandbox = Sandbox::with("a.dump", dump(TILTED, own, &["0.25 0.5 0.75 0.5"]));
        let options = ReadOptions::new().columns(given.split(','));
        let read = options.open(sandbox.path("a.dump")).unwrap().read_frame(0);
        let sphere = Sphere::new([4.25, 3.0, 12.0], 0.5);
        assert_eq!(read.unwrap().geometry.spheres().unwrap(), [sphere], "{own}");
    }
    Sandbox::with("a.txt", "0 0 0 1\n").refuses("pairs a.txt --columns xs,ys,zs,r", &["scaled"]);
}

#[test]
fn a_repeated_column_is_read_once() {
    let repeated = dump(UPRIGHT, "id type type x y z x radius", &["1 2 2 4 0 6 4 1"]);
    let plain = dump(UPRIGHT, "id type x y z radius", &["1 2 4 0 6 1"]);
    assert_eq!(frame("a.dump", repeated), frame("a.dump", plain));
}

#[test]
fn a_layer_at_zero_is_2d_if_z_is_periodic_and_shortest() {
    for (flags, z, row, dim) in [
        ("pp pp pp", "-0.5 0.5", "1 1 0 0", 2),
        ("pp pp pp", "-0.1 0.1", "1 1 0 0", 2),
        ("ff ff pp", "-4 4", "1 1 0 0", 2),
        ("pp pp pp", "0 1", "1 1 0 0", 2),
        ("", "-0.1 0.1", "1 1 0 0", 2),
        ("pp pp pp", "-5 5", "1 1 0 0", 3),
        ("pp pp ff", "-0.1 0.1", "1 1 0 0", 3),
        ("pp pp pp", "-0.1 0.1", "1 1 0.05 0", 3),
        ("pp pp pp", "-0.1 0.1", "1 1 0 1", 3),
    ] {
        let text = dump(&format!("{flags}\n0 10\n0 10\n{z}"), "x y z vz", &[row]);
        assert_eq!(frame("a.dump", &text).domain.dim(), dim, "{text}");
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
