//! Boxes given by any three edges, in XYZ files and in LAMMPS's general triclinic files.

use cellide::io::Frame;
use cellide::{Backend, Boundary, PairFinder};
use glam::{DMat3, DQuat, DVec3};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::sandbox::{Sandbox, dump, frame};

fn spaced(values: &[f64]) -> String {
    Vec::from_iter(values.iter().map(f64::to_string)).join(" ")
}

fn edges_of(frame: &Frame) -> DMat3 {
    let [x, y, z] = (DVec3::from(frame.domain.max()) - DVec3::from(frame.domain.min())).into();
    let [xy, xz, yz] = frame.domain.tilt();
    DMat3::from_cols_array_2d(&[[x, 0.0, 0.0], [xy, y, 0.0], [xz, yz, z]])
}

fn centre(frame: &Frame, body: usize) -> DVec3 {
    frame.geometry.spheres().unwrap()[body].centre.into()
}

#[track_caller]
fn assert_near(found: impl Into<DVec3>, expected: [f64; 3]) {
    let found = found.into();
    assert!(found.abs_diff_eq(expected.into(), 1e-12), "{found}");
}

/// Each file starts from a cell of mild tilts, in which the images can simply be tried one by one.
/// Its edges are then mixed, reversed and dropped, which keeps the lattice.
#[test]
fn any_cell_gives_the_pairs_of_its_lattice() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(16);
    let mut finder = PairFinder::new(Backend::Cpu).unwrap();
    let mut across_faces = 0;
    for case in 0..320 {
        let periodic = [0, 1, 2].map(|axis| case >> axis & 1 == 1);
        let mut vector = |size: f64| DVec3::from([(); 3].map(|()| rng.random_range(-size..size)));
        let rotation = DQuat::from_scaled_axis(vector(3.0) * f64::from(case / 8 % 4));
        let mild = DVec3::AXES.map(|axis| rotation * (4.0 * axis + vector(0.7)));
        let centres = [(); 8].map(|()| vector(2.5));
        let images = [(); 8].map(|()| vector(3.0).round() * DVec3::from(periodic.map(f64::from)));
        let mut edges = mild;
        for _ in 0..rng.random_range(0..4) {
            let axis = rng.random_range(0..3);
            let other = (axis + rng.random_range(1..3)) % 3;
            if periodic[other] || !periodic[axis] {
                edges[axis] += edges[other] * f64::from(rng.random_range(-90..90));
            }
        }
        for (edge, is_periodic) in edges.iter_mut().zip(periodic) {
            *edge *= [1.0, -1.0, f64::from(is_periodic)][rng.random_range(0..3)];
        }

        let row = |body: usize| {
            let numbers = [centres[body].to_array(), images[body].to_array()];
            format!("{} 0.9", spaced(numbers.as_flattened()))
        };
        let rows = Vec::from_iter((0..8).map(row));
        let xyz = format!(
            "8\nLattice=\"{}\" Origin=\"1 2 3\" pbc={periodic:?} \
             Properties=pos:R:3:image:I:3:radius:R:1\n{}\n",
            spaced(edges.map(<[f64; 3]>::from).as_flattened()),
            rows.join("\n")
        );
        let flags = periodic
            .map(|flag| if flag { "pp" } else { "ff" })
            .join(" ");
        let [a, b, c] = edges.map(|edge| spaced(&edge.to_array()));
        let bounds = format!("abc origin {flags}\n{a} 1\n{b} 2\n{c} 3");
        let rows = Vec::from_iter(rows.iter().map(String::as_str));
        let read = frame("a.xyz", &xyz);
        let dumped = frame("a.dump", dump(&bounds, "x y z ix iy iz radius", &rows));
        assert_eq!(
            (&dumped.geometry, &dumped.images),
            (&read.geometry, &read.images)
        );
        assert_eq!(dumped.domain, read.domain);

        let shifts = Vec::from_iter((0..343).map(|code| {
            let counts = [code % 7, code / 7 % 7, code / 49].map(|digit| f64::from(digit - 3));
            let periods = (0..3).filter(|&axis| periodic[axis]);
            periods.map(|axis| mild[axis] * counts[axis]).sum::<DVec3>()
        }));
        let mut expected = Vec::new();
        for (i, j) in (0..8).flat_map(|i| (i + 1..8).map(move |j| (i, j))) {
            let offset = centres[j] - centres[i];
            if shifts.iter().any(|&shift| (offset + shift).length() <= 1.8) {
                expected.push((i, j));
                across_faces += usize::from(offset.length() > 1.8);
            }
        }
        let spheres = read.geometry.spheres().unwrap();
        let pairs = finder.set_domain(read.domain).find(spheres).unwrap().sort();
        let found = pairs.iter().map(|pair| (pair.i as usize, pair.j as usize));
        assert_eq!(Vec::from_iter(found), expected, "{xyz}");

        let given = DMat3::from_cols(edges[0], edges[1], edges[2]);
        let before = |body: usize| centres[body] + given * images[body];
        let after = |body: usize| {
            let image = read.images.as_ref().unwrap()[body].map(f64::from);
            centre(&read, body) + edges_of(&read) * DVec3::from(image)
        };
        let ratio = after(0).distance(after(1)) / before(0).distance(before(1));
        assert!((ratio - 1.0).abs() < 1e-6, "{ratio} for {xyz}");
    }
    assert!(across_faces > 300, "{across_faces}");
}

#[test]
fn a_wire_may_point_anywhere() {
    let text = "2\nLattice=\"3 5 1 0 0 0 0 0 0\" pbc=\"T F F\"\nC 0.3 0.5 0.1\nC 2.7 4.5 0.9\n";
    let sandbox = Sandbox::with("a.xyz", text);
    // The two are a fifth of the edge apart, which is 1.1832.
    assert_eq!(sandbox.pairs("a.xyz --radius 0.5917"), "0,1");
    assert_eq!(sandbox.pairs("a.xyz --radius 0.5915"), "");
    let warnings = sandbox.warnings("pairs a.xyz --radius 1");
    assert!(warnings.contains("rotated"), "{warnings}");
}

#[test]
fn everything_turns_with_the_cell() {
    // Two rods along x, which overlap end to end. The cell's first edge is along y.
    let text = "2\nLattice=\"0 20 0 -20 0 0 0 0 20\" \
                Properties=pos:R:3:half_extents:R:3:velo:R:3:omega:R:3:orientation:R:4\n\
                -5 5 5 2 0.25 0.25 1 2 3 4 5 6 0 0 0 1\n-8 5 5 2 0.25 0.25 0 0 0 0 0 0 0.6 0 0 0.8\n";
    assert_eq!(Sandbox::with("a.xyz", text).pairs("a.xyz"), "0,1");
    let read = frame("a.xyz", text);
    assert_near(centre(&read, 0), [5.0, 5.0, 5.0]);
    assert_near(read.velocities.unwrap()[0], [2.0, -1.0, 3.0]);
    assert_near(read.spins.unwrap()[0], [5.0, -4.0, 6.0]);
    let second = DQuat::from_array(read.forms.unwrap()[1].orientation);
    assert_near(second * DVec3::X, [0.0, -1.0, 0.0]);
    assert_near(second * DVec3::Y, [0.28, 0.0, 0.96]);
    Sandbox::with("a.xyz", "1\nLattice=\"0 9 0 -9 0 0 0 0 9\"\n0 0 0 1 2 3\n").refuses(
        "pairs a.xyz --columns xmin,ymin,zmin,xmax,ymax,zmax",
        &["cannot turn"],
    );
}

#[test]
fn general_dumps_match_restricted_ones() {
    let rows = ["1 0.25 0.5 0.75 0.5", "2 0.5 0.5 0.5 0.5"];
    let read = |bounds: &str, columns: &str| frame("a.dump", dump(bounds, columns, &rows));
    for columns in ["id x y z radius", "id xs y zs radius"] {
        assert_eq!(
            read("abc origin pp pp ff\n8 0 0 1\n2 8 0 2\n0 1 8 3", columns),
            read("xy xz yz pp pp ff\n1 11 2\n2 11 0\n3 11 1", columns)
        );
    }
    // The same cell, turned a quarter about z.
    let turned = "abc origin pp pp ff\n0 8 0 -2\n-8 2 0 1\n-1 0 8 3";
    let scaled = read(turned, "id xs ys zs radius");
    assert_near(centre(&scaled, 0), [4.0, 6.75, 9.0]);
    assert_near(scaled.domain.min(), [1.0, 2.0, 3.0]);
    assert_near(scaled.domain.tilt(), [2.0, 0.0, 1.0]);
    let flat = "abc origin pp pp pp\n3 4 0 0\n-4 3 0 0\n0 0 1 -0.5";
    let flat = frame("a.dump", dump(flat, "x y z radius", &["3 4 0 1"]));
    assert_eq!(flat.domain.dim(), 2);
    assert_near(centre(&flat, 0), [5.0, 0.0, 0.0]);

    for (bounds, columns, phrase) in [
        (turned, "id xs y zs radius", "scaled and unscaled"),
        (turned, "id xu y z radius", "wrapped and unwrapped"),
        (
            "abc origin pp pp pp\n8 0 0\n0 8 0\n0 0 8",
            "id x y z radius",
            "line 6",
        ),
        (
            "abc origin pp pp pp\n8 0 0 0\n0 8 0 0\n8 8 0 0",
            "id x y z radius",
            "one plane",
        ),
        (
            "abc origin ff ff ff\n8 0 0 0\n0 nan 0 0\n0 0 8 0",
            "id x y z radius",
            "finite",
        ),
        (
            "abc origin pp pp pp\n8 0 1 0\n0 8 0 0\n0 0 8 0",
            "id x y q radius",
            "2D",
        ),
    ] {
        Sandbox::with("a.dump", dump(bounds, columns, &rows)).refuses("pairs a.dump", &[phrase]);
    }
}

#[test]
fn general_data_files_are_turned_upright() {
    let text = "title\n\n2 atoms\n1 atom types\n0 8 0 avec\n-8 2 0 bvec\n-1 0 8 cvec\n\
                -2 1 3 abc origin\n\nAtoms # sphere\n\n1 1 1 1 -3 1.5 4\n2 1 1 1 -3 9 4\n\n\
                Velocities\n\n1 1 2 3 4 5 6\n2 0 0 0 0 0 0\n";
    let read = frame("a.data", text);
    assert_eq!(read.domain.boundaries(), [Boundary::Wall; 3]);
    assert_near(read.domain.min(), [1.0, 2.0, 3.0]);
    assert_near(read.domain.max(), [9.0, 10.0, 11.0]);
    assert_near(read.domain.tilt(), [2.0, 0.0, 1.0]);
    assert_near(centre(&read, 0), [1.5, 3.0, 4.0]);
    assert_near(read.velocities.unwrap()[0], [2.0, -1.0, 3.0]);
    assert_near(read.spins.unwrap()[0], [5.0, -4.0, 6.0]);
    let sandbox = Sandbox::with("a.data", text);
    assert_eq!(sandbox.pairs("a.data"), "");
    assert_eq!(sandbox.pairs("a.data --periodic x"), "0,1");
    sandbox.write("a.data", text.replace("-1 0 8 cvec", "-1 0 cvec"));
    sandbox.refuses("pairs a.data", &["line 7", "3 numbers"]);
}
