use cellide::Backend;
use cellide::io::{Job, SceneFile, read_mesh};
use cellide::query::{DistanceField, Mesh};
use glam::{DQuat, DVec2, DVec3};

use crate::common::*;

fn read(name: &str, bytes: impl AsRef<[u8]>) -> cellide::Result<Mesh> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), bytes).unwrap();
    read_mesh(folder.path().join(name))
}

fn corners(mesh: &Mesh) -> Vec<[[f64; 3]; 3]> {
    mesh.faces().map(|face| face.corners()).collect()
}

fn text_stl(triangles: &[[[f64; 3]; 3]]) -> String {
    let facet = |corners: &[[f64; 3]; 3]| {
        let vertices = corners
            .map(|[x, y, z]| format!("  vertex {x:e} {y} {z}\n"))
            .concat();
        format!("facet normal 0 0 0\n outer loop\n{vertices} endloop\nendfacet\n")
    };
    format!(
        "solid\n{}endsolid\n",
        triangles.iter().map(facet).collect::<String>()
    )
}

fn binary_stl(triangles: &[[[f64; 3]; 3]]) -> Vec<u8> {
    let mut bytes = format!("{:79}\n", "solid part").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for corners in triangles {
        bytes.extend([0; 12]);
        bytes.extend(
            corners
                .as_flattened()
                .iter()
                .flat_map(|&part| (part as f32).to_le_bytes()),
        );
        bytes.extend([0; 2]);
    }
    bytes
}

fn obj(mesh: &Mesh) -> String {
    let vertices = mesh
        .vertices()
        .iter()
        .map(|[x, y, z]| format!("v {x} {y} {z}\n"));
    let faces = FACES.map(|face| {
        format!(
            "g side\nf{}\n",
            face.map(|at| format!(" {}//1", at + 1)).concat()
        )
    });
    format!(
        "mtllib absent.mtl\n{}vn 0 0 1\n{}",
        vertices.collect::<String>(),
        faces.concat()
    )
}

#[test]
fn every_form_of_a_box_gives_the_same_welded_mesh() {
    let mesh = cuboid([1.0, 0.5, 2.0]);
    let all = corners(&mesh);
    let from_windows = |text: String| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    for found in [
        read("box.stl", text_stl(&all)),
        read("box.stl", from_windows(text_stl(&all).to_uppercase())),
        read("box.stl", text_stl(&all[..5]) + &text_stl(&all[5..])),
        read("BOX.STL", binary_stl(&all)),
        read("box.stl", [binary_stl(&all), b"\r\n".to_vec()].concat()),
        read(
            "box.stl",
            text_stl(&all).replace("normal 0 0 0", "normal nan -1.#IND00 1e99"),
        ),
        read(
            "box.stl",
            text_stl(&all)
                .replace(" normal 0 0 0", "")
                .replace("end", "end "),
        ),
        read(
            "box.stl",
            format!("# a box\n; in mm\n{}\u{1a}", text_stl(&all)),
        ),
        read(
            "box.stl",
            text_stl(&all)
                .replacen('\n', " part #1\ncolor 1 0 0\n", 1)
                .replace('\n', "\r"),
        ),
        read("box.obj", obj(&mesh)),
        read("box.obj", obj(&mesh).to_uppercase().replace(' ', "\t")),
        read(
            "box.obj",
            obj(&mesh).replace(
                "g side",
                "usemtl\nmtllib C:\\\nl 1 2 8 3\np 1\nvt 0\nvn nan",
            ),
        ),
        read(
            "box.obj",
            obj(&mesh).replace("\nv", " 0.5\nv") + "v nan 0 0\n",
        ),
        read("box.obj", obj(&mesh).replace("\nv", " 1 0 0 1 # red\nv")),
        read(
            "box.obj",
            obj(&mesh)
                .replace("//1 ", "/9/9 \\\n")
                .replace(" 8/", " -1/"),
        ),
        read("box.obj", from_windows(obj(&mesh))),
    ] {
        let found = found.unwrap();
        assert_eq!((found.vertices().len(), &corners(&found)), (8, &all));
    }
}

#[test]
fn a_concave_face_is_cut_within_its_outline() {
    let dart = read(
        "dart.obj",
        "v 0 0 0\nv 2 1 0\nv 4 0 0\nv 2 3 0\nf 1 2 3 4\n",
    )
    .unwrap();
    assert!(
        corners(&dart)
            .iter()
            .all(|each| each.contains(&[2.0, 1.0, 0.0]))
    );
}

#[test]
fn damaged_files_are_refused() {
    let all = corners(&cuboid([1.0; 3]));
    let (text, mut binary) = (text_stl(&all), binary_stl(&all));
    for length in (0..binary.len()).step_by(13) {
        assert_refused(read("cut.stl", &binary[..length]), "cut.stl");
        assert_refused(read("cut.stl", &text[..length]), "cut.stl");
    }
    binary[80..84].fill(255);
    assert_refused(read("huge.stl", binary), "do not fit the count");
    assert_refused(read("nan.obj", "v nan 0 0\nf 1 1 1\n"), "must be finite");
    assert_refused(read("bare.obj", "v 0 0 0\n"), "has 0 triangles");
    assert_refused(read("box.ply", ""), "must end in .stl or .obj");
}

#[test]
fn an_error_gives_its_line() {
    let all = corners(&cuboid([1.0; 3]));
    let stl_with = |line: usize, text: &str| {
        let whole = text_stl(&all);
        let mut lines: Vec<&str> = whole.lines().collect();
        lines[line - 1] = text;
        lines.join("\n")
    };
    let obj = |rest: &str| format!("v 0 0 0\n\nv 1 0 0\n{rest}");
    for (name, text, line, cause) in [
        (
            "a.stl",
            stl_with(11, "vertex 0 nan 0"),
            11,
            "must be finite",
        ),
        ("a.stl", stl_with(12, "vertex 0 0"), 12, "three numbers"),
        ("a.stl", stl_with(12, "vertex 0 0 0 0"), 12, "three numbers"),
        ("a.stl", stl_with(13, ""), 14, "expected \"vertex\""),
        ("a.stl", stl_with(9, "junk"), 9, "expected \"facet\""),
        ("a.stl", stl_with(86, ""), 85, "truncated"),
        ("a.obj", obj("v 0 one 0\n"), 4, "three numbers"),
        ("a.obj", obj("v 0 inf 0\nf 1 2 3\n"), 4, "must be finite"),
        ("a.obj", obj("f 1 2 -9\n"), 4, "\"-9\" names no vertex"),
        ("a.obj", obj("f 0 1 2\n"), 4, "\"0\" names no vertex"),
        (
            "a.obj",
            obj("f 1 \\\n2 4\nv 0 1 0\n"),
            4,
            "vertex 4, but there are 3",
        ),
    ] {
        let message = read(name, text).unwrap_err().to_string();
        assert!(
            message.contains(&format!("line {line}:")) && message.contains(cause),
            "{message}"
        );
    }
    let mut bytes = binary_stl(&all);
    bytes[84..96].fill(255);
    assert_eq!(corners(&read("a.stl", &bytes).unwrap()), all);
    bytes[146..150].fill(255);
    assert_refused(read("a.stl", bytes), "facet 2");
}

/// One face with this outline, turned in space.
fn face_obj(outline: &[DVec2], turn: DQuat) -> String {
    let vertex = |at: &DVec2| {
        let DVec3 { x, y, z } = turn * at.extend(0.0);
        format!("v {x} {y} {z}\n")
    };
    let face: String = (1..=outline.len()).map(|at| format!(" {at}")).collect();
    outline.iter().map(vertex).collect::<String>() + "f" + &face
}

/// A comb with random teeth, which has corners along its straight sides too.
fn comb(seed: u64, teeth: usize) -> Vec<DVec2> {
    let mut outline: Vec<_> = (0..2 * teeth).map(|x| DVec2::new(x as f64, 0.0)).collect();
    for (tooth, random) in (0..teeth).rev().zip(points(seed, 3.0)) {
        let x = 2.0 * tooth as f64;
        let top = 5.0 + random.x.round();
        let corners = [[x + 1.0, 1.0], [x + 1.0, top], [x, top], [x, 1.0]];
        outline.extend(corners.map(DVec2::from));
    }
    outline
}

#[test]
fn triangles_cover_a_concave_face_exactly_once() {
    let star = |seed: u64| -> Vec<DVec2> {
        let spike = |(step, random): (u32, DVec3)| {
            DVec2::from_angle(0.2 * f64::from(step)) * (1.1 + random.x)
        };
        (0..31).zip(points(seed, 1.0)).map(spike).collect()
    };
    // A square whose outline runs in to a square hole, around it and back.
    let outer = [[0, 0], [3, 0], [3, 3], [0, 3], [0, 0]];
    let inner = [[1, 1], [1, 2], [2, 2], [2, 1], [1, 1]];
    let frame = [outer, inner]
        .concat()
        .into_iter()
        .map(|at| glam::IVec2::from(at).as_dvec2());
    let frame: Vec<DVec2> = frame.collect();
    for (seed, axis) in (0..20).zip(points(1, 3.0)) {
        let turn = DQuat::from_scaled_axis(axis * (seed % 2) as f64);
        for mut outline in [comb(seed, 6), star(seed), frame.clone()] {
            let start = seed as usize % outline.len();
            outline.rotate_left(start);
            if seed % 4 >= 2 {
                outline.reverse();
            }
            let sides = outline.iter().zip(outline.iter().cycle().skip(1));
            let area: f64 = sides.map(|(from, to)| from.perp_dot(*to) / 2.0).sum();
            let triangles = corners(&read("a.obj", face_obj(&outline, turn)).unwrap());
            let area_of = |corners: &[[f64; 3]; 3]| {
                let [a, b, c] = corners.map(DVec3::from);
                (b - a).cross(c - a).length() / 2.0
            };
            // A triangle that left the outline would add to the area.
            let covered: f64 = triangles.iter().map(area_of).sum();
            assert!((covered - area.abs()).abs() < 1e-9, "{seed}: {outline:?}");
            assert_eq!(triangles.len(), outline.len() - 2);
        }
    }
    let huge = face_obj(&comb(0, 1700), DQuat::IDENTITY);
    assert_refused(read("a.obj", huge), "the limit is 10000");
    let crossed = read("a.obj", "v 0 0 0\nv 4 0 0\nv 1 1 0\nv 2 1 0\nf 1 2 3 4\n");
    assert_eq!(crossed.unwrap().triangles().len(), 2);
}

#[test]
fn corners_that_differ_by_rounding_are_joined() {
    let whole = torus(12);
    let shaken = |reach: f64| {
        let mut noise = points(3, reach);
        let mut shake = |corner: [f64; 3]| (DVec3::from(corner) + noise.next().unwrap()).into();
        let all: Vec<_> = corners(&whole)
            .iter()
            .map(|each| each.map(&mut shake))
            .collect();
        read("a.stl", text_stl(&all)).unwrap()
    };
    for reach in [1e-15, 1e-7, 2e-5] {
        let mesh = shaken(reach);
        assert_eq!(mesh.vertices().len(), whole.vertices().len());
        let field = DistanceField::from_mesh(&mesh, 8).unwrap();
        assert!(field.distance([2.0, 0.0, 0.0]) < 0.0);
    }
    assert_refused(DistanceField::from_mesh(&shaken(1e-3), 8), "is not closed");
}

#[test]
fn details_finer_than_the_tolerance_are_kept() {
    let thin = corners(&cuboid([1.0, 1.0, 1e-7]));
    assert_eq!(read("a.stl", text_stl(&thin)).unwrap().vertices().len(), 8);
    let triangle = |size: f64, z: f64| [[0.0, 0.0, z], [size, 0.0, z], [0.0, size, z]];
    let open = [
        triangle(1.0, 1.0),
        triangle(1e-6, 0.0),
        triangle(1e-6, 1e-6),
    ];
    assert_eq!(read("a.stl", text_stl(&open)).unwrap().vertices().len(), 9);
}

const SCENE: &str = r#"
[[bodies]]
count = 8
min = [-2, -2, 0]
max = [2, 2, 4]
[[wall]]
shape = "mesh"
file = "box.obj"
scale = 5
offset = [0, 0, 2]
resolution = 8
inside = true
[[wall]]
shape = "torus"
centre = [0, 0, -2]
axis = [0, 0, 1]
radius = 2
tube_radius = 0.5
"#;

#[test]
fn a_scene_names_a_mesh_and_resumes_without_it() {
    let folder = tempfile::tempdir().unwrap();
    let (path, mesh) = (
        folder.path().join("scene.toml"),
        folder.path().join("box.obj"),
    );
    let scene = SceneFile::parse(SCENE, &path).unwrap();
    assert_eq!(scene.inputs(), std::slice::from_ref(&mesh));
    assert_refused(scene.clone().start(Backend::Cpu), "line 8");
    std::fs::write(&mesh, obj(&cuboid([1.0; 3]))).unwrap();
    let mut job = scene.start(Backend::Cpu).unwrap();
    let walls = job.simulation().walls().to_vec();
    assert!((walls[0].distance([0.0, 0.0, 6.0]) - 1.0).abs() < 1e-6);
    assert_eq!(walls[1].distance([2.0, 0.0, 0.0]), 1.5);
    let flawed = SceneFile::parse(&format!("{SCENE}scale = 2"), &path).unwrap();
    assert_refused(flawed.start(Backend::Cpu), "does not apply to a torus");

    job.advance(5).unwrap();
    std::fs::remove_file(mesh).unwrap();
    let resumed = Job::resume(&job.checkpoint().unwrap(), Backend::Cpu).unwrap();
    assert_eq!(resumed.simulation().walls(), walls);
}
