//! Files that are given as bytes read as they do from disk.

use cellide::Backend;
use cellide::io::{ReadOptions, read_mesh, read_mesh_bytes};
use cellide::render::Source;

use crate::run;
use crate::sandbox::Sandbox;

const SCENE: &str = "preset = 'bed'\nbodies = [{ count = 200 }]\nrun = { steps = 20 }\n";

#[test]
fn every_particle_format_and_its_errors() {
    let sandbox = Sandbox::with("bed.toml", SCENE);
    run(&sandbox, "bed.toml --checkpoint bed.ckpt");
    for ending in ["ckpt", "csv", "csv.gz", "npy", "dump", "data", "xyz", "gsd"] {
        let name = format!("bed.{ending}");
        if ending != "ckpt" {
            sandbox.json(&format!("convert bed.ckpt --output {name}"));
        }
        let whole = std::fs::read(sandbox.path(&name)).unwrap();
        assert_eq!(
            Source::from_bytes(&name, &whole[..]).frame().unwrap().len(),
            200
        );
        for bytes in [&whole[..], &whole[..whole.len() / 3]] {
            let path = sandbox.path(&format!("copy.{ending}"));
            std::fs::write(&path, bytes).unwrap();
            let on_disk = ReadOptions::new()
                .open(&path)
                .and_then(|mut file| file.read_frame(0));
            std::fs::remove_file(&path).unwrap();
            let in_memory = ReadOptions::new().open_bytes(&path, bytes);
            let in_memory = in_memory.and_then(|mut file| file.read_frame(0));
            assert_eq!(format!("{in_memory:?}"), format!("{on_disk:?}"), "{name}");
        }
    }
}

#[test]
fn a_scene_and_its_checkpoint() {
    let sandbox = Sandbox::with("bed.toml", SCENE);
    run(&sandbox, "bed.toml --checkpoint bed.ckpt");
    let start = |source: Source| source.backend(Backend::Cpu).job().unwrap().unwrap();
    let mut job = start(Source::from_bytes("absent.toml", SCENE.as_bytes()));
    assert_eq!(job.advance(99).unwrap(), 20);
    let saved = std::fs::read(sandbox.path("bed.ckpt")).unwrap();
    // The name of a preset does not hide the bytes.
    let resumed = start(Source::from_bytes("gas", saved));
    let [one, other] = [job, resumed].map(|job| job.simulation().state().unwrap());
    assert_eq!(one.particles(), other.particles());
}

#[test]
fn a_mesh() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/examples/meshes/paddle.obj");
    let in_memory = read_mesh_bytes("absent.obj", std::fs::read(path).unwrap());
    assert_eq!(in_memory.unwrap(), read_mesh(path).unwrap());
    let error = read_mesh_bytes("absent.obj", &b"v 0 0\n"[..]).unwrap_err();
    assert!(error.to_string().starts_with("absent.obj"), "{error}");
}
