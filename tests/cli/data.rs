//! LAMMPS data files.

use std::f64::consts::PI;

use cellide::io::{Frame, Geometry, Output};
use cellide::{Boundary, Domain, Sphere};

use crate::sandbox::{Sandbox, dump, frame};

const BOX: &str = "0 8 xlo xhi\n0 8 ylo yhi\n-1 7 zlo zhi\n";

pub fn data(sections: &str) -> String {
    format!("2 atoms is only the title\n\n2 atoms # two\n2 atom types\n{BOX}\n{sections}")
}

fn centres(frame: &Frame) -> Vec<[f64; 3]> {
    match &frame.geometry {
        Geometry::Points(points) => points.clone(),
        other => (other.spheres().unwrap().iter())
            .map(|body| body.centre)
            .collect(),
    }
}

#[test]
fn spheres_get_their_masses_and_the_velocities_of_their_ids() {
    let text = data(
        "1 0 0 xy xz yz\n\nPair Coeffs # lj/cut\n\n1 1 1\n2 0 1\n\nAtoms # sphere\n\n\
         9 2 2.0 3 1 2 3 0 -1 0#large\n# a remark\n4 1 0 5 4 5 6 1 0 0\n\n\
         Velocities\n\n4 1 1 1 0 0 7\n9 2 2 2 8 0 0\n",
    );
    for (name, text) in [
        ("a.data", text.clone()),
        ("data.pour", text.replace('\n', "\r\n")),
    ] {
        let frame = frame(name, text);
        let spheres = [
            Sphere::new([1.0, 2.0, 3.0], 1.0),
            Sphere::new([4.0, 5.0, 6.0], 0.0),
        ];
        assert_eq!(frame.geometry.spheres().unwrap(), spheres);
        assert_eq!(frame.masses.unwrap(), [4.0 * PI, 5.0]);
        assert_eq!(frame.ids.unwrap(), [9, 4]);
        assert_eq!(frame.velocities.unwrap(), [[2.0; 3], [1.0; 3]]);
        assert_eq!(frame.spins.unwrap(), [[8.0, 0.0, 0.0], [0.0, 0.0, 7.0]]);
        assert_eq!(frame.images.unwrap(), [[0, -1, 0], [1, 0, 0]]);
        assert_eq!(frame.domain.min(), [0.0, 0.0, -1.0]);
        assert_eq!(frame.domain.tilt(), [1.0, 0.0, 0.0]);
    }
}

#[test]
fn each_style_is_known_by_its_hint_or_its_rows() {
    let masses = "Masses\n\n1 12\n2 16\n\n";
    for (above, hint, before, after) in [
        ("", "", "2 0.5 9", ""),
        ("", "", "2 0.5 9", "0 0 1"),
        ("", "# id type d rho x y z", "2 0.5 9", ""),
        ("", "# granular", "2 0.5 9", ""),
        ("", "# bpm/sphere", "7 2 0.5 9", ""),
        ("", "# hybrid molecular sphere", "2", "7 0.5 9"),
        (masses, "", "2", ""),
        (masses, "", "2", "0 0 1"),
        (masses, "", "2 -0.4", ""),
        (masses, "", "7 2", ""),
        (masses, "", "7 2 0.4", ""),
        (masses, "# full", "1 2 0.4", ""),
        (masses, "# dipole", "2 0.4", "0 0 1"),
    ] {
        let rows = format!("1 {before} 1 2 3 {after}\n2 {before} 4 5 6 {after}\n");
        let frame = frame("a.data", data(&format!("{above}Atoms {hint}\n\n{rows}")));
        assert_eq!(
            centres(&frame),
            [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]],
            "{rows}"
        );
        assert_eq!(frame.types.unwrap().names(), ["2"], "{rows}");
        let mass = if above.is_empty() {
            9.0 * PI / 48.0
        } else {
            16.0
        };
        assert!((frame.masses.unwrap()[1] - mass).abs() < 1e-14, "{rows}");
    }
    let labelled = "Atom Type Labels\n\n1 C\n2 O\n\nAtoms\n\n1 O 1 2 3\n2 C 4 5 6\n\n";
    let frame = frame("a.data", data(&format!("{labelled}{masses}")));
    assert_eq!(frame.masses.unwrap(), [16.0, 12.0]);
}

#[test]
fn only_a_layer_at_zero_in_a_thin_box_is_2d() {
    let text = data("Atoms\n\n1 1 1 1 1 2 0\n2 1 1 1 4 5 0\n");
    let thin = text.replace("-1 7 zlo", "-0.5 0.5 zlo");
    let raised = thin.replace("4 5 0", "4 5 0.1");
    let dims = [text, thin, raised].map(|text| frame("a.data", text).domain.dim());
    assert_eq!(dims, [3, 2, 3]);
}

#[test]
fn a_bad_or_ambiguous_file_is_refused_with_the_cause() {
    let one = "1 1 1 1 1 2 3\n";
    let two = "2 1 1 1 4 5 6\n";
    let moving = |rows: &str| format!("Atoms\n\n{one}{two}\nVelocities\n\n{rows}");
    for (sections, phrase) in [
        (String::new(), "only 0 follow"),
        (format!("Atoms\n\n{one}"), "only 1 follow"),
        (format!("Atoms\n\n{one}{two}{two}"), "more rows follow"),
        (format!("Atoms\n\n{one}{one}"), "two atoms have the id 1"),
        (
            format!("Atoms\n\n{one}2 1 -1 1 4 5 6\n"),
            "line 12: diameter is -1.0",
        ),
        (format!("Atoms # hybrid\n\n{one}{two}"), "list its parts"),
        (
            format!("Atoms # smd\n\n{one}{two}"),
            "\"smd\" is not one of",
        ),
        (
            format!("Masses\n\n1 1\n2 1\n\nAtoms\n\n{one}{two}"),
            "sphere or full",
        ),
        (
            "Atoms\n\n1 1 1 1 2 3\n2 1 1 4 5 6\n".to_owned(),
            "charge or molecular",
        ),
        ("1 0 0 avec\n".to_owned(), "general triclinic"),
        (moving("1 0 0 0\n3 0 0 0\n"), "atom 2 has no velocity"),
        (moving("1 0 0 0\n"), "truncated"),
    ] {
        Sandbox::with("a.data", data(&sections)).refuses("pairs a.data", &["a.data", phrase]);
    }
}

#[test]
fn what_is_written_reads_back() {
    let spheres = vec![
        Sphere::new([0.1, 0.2, 1e-7], 0.3),
        Sphere::new([3.0, 1.0, 2.0], 0.7),
    ];
    let mut original = Frame::new(Geometry::Spheres(spheres));
    original.masses = Some(vec![1.0, 2.0]);
    original.velocities = Some(vec![[0.1, -2.0, 3e20], [0.0; 3]]);
    original.spins = Some(vec![[0.0; 3], [4.0, 5.0, 6.5]]);
    original.ids = Some(vec![7, 3]);
    original.types = Some(["3", "1"].into_iter().collect());
    original.images = Some(vec![[1, 0, -2], [0; 3]]);
    let domain = Domain::new([0.0; 3], [4.0, 5.0, 6.1], [Boundary::Wall; 3]).unwrap();
    original.domain = domain.with_tilt([0.5, 0.0, -1.0]).unwrap();
    let sandbox = Sandbox::new();
    let round_trip = |name, frame: &Frame| {
        Output::new(sandbox.path(name))
            .unwrap()
            .write_frame(frame)
            .unwrap();
        sandbox.frames(name).unwrap().remove(0)
    };
    let mut read = round_trip("a.data", &original);
    let masses = std::mem::replace(&mut read.masses, original.masses.clone()).unwrap();
    assert!((masses[0] - 1.0).abs() < 5e-16 && (masses[1] - 2.0).abs() < 5e-16);
    assert_eq!(read, original);

    (original.frozen, original.domain) = (Some(vec![true, false]), Domain::OPEN);
    assert_eq!(round_trip("a.csv", &original), original);

    original.types = Some(["fine sand\nAtoms", "glass"].into_iter().collect());
    original.ids = Some(vec![0, 5]);
    let read = round_trip("a.data", &original);
    assert_eq!(read.types.unwrap().names(), ["1", "2"]);
    assert_eq!(read.ids.unwrap(), [1, 6]);
    assert!(read.domain.min()[0] < 0.1 && read.domain.max()[0] > 3.0);
}

#[test]
fn a_dump_gives_spins() {
    let text = dump(
        "\n0 1\n0 1\n0 1",
        "x y z radius omegax omegay omegaz",
        &["0 0 0 1 4 5 6"],
    );
    assert_eq!(frame("a.dump", text).spins.unwrap(), [[4.0, 5.0, 6.0]]);
}
