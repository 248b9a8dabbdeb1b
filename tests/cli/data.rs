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
        ("", "# grains", "2 0.5 9", ""),
        ("", "# atom_style BPM/sphere", "7 2 0.5 9", ""),
        ("", "# hybrid sphere bond/gran", "2", "0.5 9 7 0"),
        (masses, "# hybrid", "2", "7 0.4 0 0 1"),
        (masses, "# rheo", "2 1 9", ""),
        (masses, "# sph", "2 9 0 1", ""),
        (masses, "# template", "7 1 1 2", ""),
        // The header counts what only some styles have.
        ("1 bond types\n", "", "7 2 0.5 9", ""),
        (&format!("1 angles\n{masses}"), "", "1 2", ""),
        (&format!("1 bonds\n{masses}"), "", "1 2 0.4", ""),
        (&format!("2 ellipsoids\n{masses}"), "", "2 1 9", ""),
        (&format!("2 triangles\n{masses}"), "", "1 2 1 9", ""),
    ] {
        let rows = format!("1 {before} 1 2 3 {after}\n2 {before} 4 5 6 {after}\n");
        let frame = frame("a.data", data(&format!("{above}Atoms {hint}\n\n{rows}")));
        assert_eq!(
            centres(&frame),
            [[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]],
            "{rows}"
        );
        assert_eq!(frame.types.unwrap().names(), ["2"], "{rows}");
        let mass = if !above.contains("Masses") {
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

fn type_names(frame: &Frame) -> Vec<&str> {
    let types = frame.types.as_ref().unwrap();
    let name = |&at: &u32| types.names()[at as usize].as_str();
    types.indices().iter().map(name).collect()
}

#[test]
fn any_row_or_section_may_rule_a_style_out() {
    let points = Geometry::Points(vec![[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]);
    for (first, second, types) in [
        // These are `full`: no sphere has a density of 0 or less, or a type above the count.
        ("1 2 0.0", "1 1 0.0", ["2", "1"]),
        ("1 2 0.4", "1 1 0.0", ["2", "1"]),
        ("1 2 0.4", "1 1 -0.4", ["2", "1"]),
        ("1 2 0.4", "3 1 0.4", ["2", "1"]),
        // Then `charge` twice, `molecular`, and either.
        ("1 2", "2 -1", ["1", "2"]),
        ("1 2.0", "2 1.0", ["1", "2"]),
        ("1 2", "3 1", ["2", "1"]),
        ("1 1", "2 2", ["1", "2"]),
    ] {
        let text = data(&format!("Atoms\n\n1 {first} 1 2 3\n2 {second} 4 5 6\n"));
        let frame = frame("a.data", &text);
        assert_eq!(frame.geometry, points, "{text}");
        assert_eq!(type_names(&frame), types, "{text}");
    }

    let rows = "Atoms\n\n1 1 1 6 1 2 3\n2 1 1 7 4 5 6\n\n";
    let bodies = "Bodies\n\n1 1 3\n1\n0 0 0\n2 1 3\n1\n0 0 0\n";
    let read = frame("a.data", data(&format!("2 bodies\n\n{rows}{bodies}")));
    assert_eq!(read.geometry, points);
    assert_eq!(read.masses.unwrap(), [6.0, 7.0]);

    let spins = "Masses\n\n1 1\n2 1\n\nVelocities\n\n1 0 0 0 0 0 1\n2 0 0 0 0 0 1\n";
    let read = frame("a.data", data(&format!("{rows}{spins}")));
    assert_eq!(read.geometry.spheres().unwrap()[1].radius, 0.5);

    let doubtful = data("Masses\n\n1 1\n\nAtoms\n\n1 1 0.5 6 1 2 3\n2 1 0.5 7 4 5 6\n");
    let warnings = Sandbox::with("a.data", doubtful).warnings("convert a.data a.csv");
    assert!(warnings.contains("taken for spheres"), "{warnings}");

    // Only a hybrid style has both bonds and ellipsoids.
    let rows = "Atoms\n\n1 1 1.0 2 3 1 1 9\n2 1 4 5 6 1 1 9\n";
    let sandbox = Sandbox::with("a.data", data(&format!("1 bonds\n2 ellipsoids\n{rows}")));
    assert_eq!(sandbox.frames("a.data").unwrap()[0].geometry, points);
    assert!(sandbox.warnings("convert a.data a.csv").contains("hybrid"));
}

#[test]
fn the_last_row_of_a_long_file_may_decide_the_style() {
    // Long comments take the file past the 4 MiB that are read at a time.
    let comment = "-".repeat(5000);
    let row = |id| format!("{id} 1 2 0.4 {id} 2 3 #{comment}\n");
    let rows = String::from_iter((1..1000).map(row));
    let text = data(&format!("Atoms\n\n{rows}1000 1 1 -0.4 1000 2 3\n"));
    let read = frame("a.data", text.replace("2 atoms #", "1000 atoms #"));
    let points = (1..=1000).map(|id| [f64::from(id), 2.0, 3.0]);
    assert_eq!(read.geometry, Geometry::Points(points.collect()));
    assert_eq!(type_names(&read)[998..], ["2", "1"]);
}

#[test]
fn types_that_depend_on_an_unknown_style_are_left_out_with_a_warning() {
    let text = data("Masses\n\n1 12\n2 16\n\nAtoms\n\n1 1 2 1 2 3\n2 1 1 1 2 4\n");
    let sandbox = Sandbox::with("a.data", &text);
    assert_eq!(sandbox.pairs("a.data --radius 0.6"), "0,1");
    let warnings = sandbox.warnings("convert a.data a.csv");
    assert!(warnings.contains("charge or molecular"), "{warnings}");
    let read = frame("a.data", text);
    assert_eq!((read.types, read.masses), (None, None));
}

#[test]
fn a_number_and_its_label_are_one_type() {
    let above = "Atom Type Labels\n\n1 C\n2 O\n\nMasses\n\nC 12\n2 16\n\nAtoms # atomic\n\n";
    for (first, second, names, masses) in [
        ("1", "C", ["C", "C"], [12.0, 12.0]),
        ("O", "1", ["O", "C"], [16.0, 12.0]),
        ("2", "1", ["2", "1"], [16.0, 12.0]),
    ] {
        let text = data(&format!("{above}1 {first} 1 2 3\n2 {second} 4 5 6\n"));
        let read = frame("a.data", text);
        assert_eq!(type_names(&read), names);
        assert_eq!(read.masses.unwrap(), masses);
    }
}

#[test]
fn the_line_after_a_title_may_hold_text_or_be_left_out() {
    let text = data(
        "Atom Type Labels\n@1 C\n2 O\n\nMasses\n@C 12\nO 16\n\nAtoms\n@1 O 1 2 3\n2 C 4 5 6\n\n\
         Velocities\n@1 0 0 7\n2 0 8 0\n",
    );
    let plain = frame("a.data", text.replace('@', "\n"));
    assert_eq!(plain.masses.as_ref().unwrap(), &[16.0, 12.0]);
    for line in ["", "id type x y z\n", "----\n", "2 rows in SI units\n"] {
        assert_eq!(frame("a.data", text.replace('@', line)), plain, "{line}");
    }
}

#[test]
fn a_data_file_is_known_by_its_content() {
    let text = data("Atoms\n\n1 1 1 1 1 2 3\n2 1 1 1 4 5 6\n");
    let plain = frame("a.data", &text);
    for name in ["a.dat", "a.txt", "a.xyz", "a.lammps", "grains"] {
        for line_end in ["\n", "\r\n", "\r"] {
            assert_eq!(frame(name, text.replace('\n', line_end)), plain, "{name}");
        }
    }
    let xyz = frame("a.xyz", "2\n2 atoms\nC 1 2 3\nC 4 5 6\n");
    assert_eq!(centres(&xyz), centres(&plain));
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
        (
            format!("Atoms # smd\n\n{one}{two}"),
            "expected 13 values, but found 7",
        ),
        (
            format!("Atoms\n\n{one}2 3 1.5 1 4 5 6\n"),
            "as sphere, the type \"3\" is not among",
        ),
        (
            format!("1 bonds\nAtoms\n\n1 1 0.5 1 1 2 3\n{two}"),
            "fit no common atom style",
        ),
        (
            "1 bonds\nAtoms\n\n1 1 1 0 -1 2 3 9\n2 1 1 0 4 5 6 9\n".to_owned(),
            "fit no common atom style",
        ),
        (
            format!("Atoms\n\n{one}{two}\nMasses\n\n1 1\n2 1\n"),
            "sphere or full",
        ),
        (moving("1 0 0 0\n2 0 0 0\n"), "sphere or full"),
        (format!("Atoms # spin\n\n{one}{two}"), "column 3 or 4"),
        (
            format!("Masses\n\n1 1\n2 1\n\nAtoms\n\n{one}{two}"),
            "sphere or full",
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
