use cellide::Backend;
use cellide::io::{Job, SceneFile, read_mesh};
use cellide::query::Mesh;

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
        read("box.obj", obj(&mesh)),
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
    assert_refused(read("far.obj", "v 0 0 0\nf 1 2 -9\n"), "not a sound OBJ");
    assert_refused(read("nan.obj", "v nan 0 0\nf 1 1 1\n"), "must be finite");
    assert_refused(read("bare.obj", "v 0 0 0\n"), "has 0 triangles");
    assert_refused(read("box.ply", ""), "must end in .stl or .obj");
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
