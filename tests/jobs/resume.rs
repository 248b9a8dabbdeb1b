//! A run that is stopped and resumed, against one that never stopped.

use crate::{Sandbox, assert_same_files, names_with, run, silo};

#[test]
fn two_halves_give_the_summary_and_the_files_of_the_whole() {
    for (scene, path) in [
        ("gas --temperature 2 --warmup 0.3", "a.npy"),
        ("pile", "a.gsd"),
        ("mix --solver event", "a.dump.gz"),
        ("bed --dt 0.002", "a.csv"),
        ("hopper", "a.pvd"),
    ] {
        let whole = Sandbox::new();
        let halves = Sandbox::new();
        let files = format!(
            "-o {path} --every 10 --series s.csv --speeds v.csv --heights h.csv --sample-every 4"
        );
        let expected = run(&whole, &format!("{scene} --bodies 40 {files} --steps 94"));
        // The stop falls between two frames, and between two samples.
        run(
            &halves,
            &format!("{scene} --bodies 40 {files} --steps 47 --checkpoint c"),
        );
        assert_eq!(run(&halves, "--resume c --steps 47"), expected, "{scene}");
        assert_same_files(&whole, &halves, &[path, "s.csv", "v.csv", "h.csv"]);
        assert_eq!(run(&halves, "--resume c"), expected, "{scene}");
        assert_same_files(&whole, &halves, &[path, "s.csv", "v.csv", "h.csv"]);
        // Only closing frames and rows were cut, and those are not worth keeping.
        assert_eq!(names_with(&halves, ".cut-"), [""; 0], "{scene}");
    }
}

#[test]
fn stages_go_on_without_the_scene_file_and_in_another_folder() {
    let [whole, parts] = [(); 2].map(|()| Sandbox::with("a.toml", silo()));
    let expected = run(&whole, "a.toml");
    let steps = expected["steps"].as_u64().unwrap();
    std::fs::create_dir(parts.path("kept")).unwrap();
    assert_eq!(
        run(&parts, "a.toml --steps 500 --checkpoint kept/c")["scene_stage"],
        "fill"
    );
    std::fs::remove_file(parts.path("a.toml")).unwrap();
    assert_eq!(
        run(
            &parts,
            &format!("--resume kept/c --steps {}", steps / 2 - 500)
        )["scene_stage"],
        "settle"
    );
    let moved = Sandbox::new();
    for name in ["kept", "silo.xyz", "silo.csv"] {
        std::fs::rename(parts.path(name), moved.path(name)).unwrap();
    }
    assert_eq!(run(&moved, "--resume kept/c"), expected);
    assert_same_files(&whole, &moved, &["silo.xyz", "silo.csv"]);
}

#[test]
fn a_copy_is_left_alone_and_a_new_name_starts_a_new_file() {
    let sandbox = Sandbox::new();
    run(
        &sandbox,
        "gas --bodies 30 --steps 15 -o a.xyz --every 10 --checkpoint c",
    );
    std::fs::copy(sandbox.path("c"), sandbox.path("copy")).unwrap();
    run(&sandbox, "--resume copy --steps 10 -o b.xyz");
    let [original, copy] = ["c", "copy"].map(|name| std::fs::read(sandbox.path(name)).unwrap());
    assert!(original == copy);
    for (name, steps) in [("a.xyz", [0, 10, 15]), ("b.xyz", [15, 20, 25])] {
        let frames = sandbox.frames(name).unwrap();
        assert!(frames.iter().map(|frame| frame.step.unwrap()).eq(steps));
    }
    sandbox.write("a.xyz", "another file");
    sandbox.refuses(
        "run --resume c --steps 1",
        &["a.xyz", "cannot be carried on"],
    );
    assert_eq!(sandbox.text("a.xyz"), "another file");
}

#[test]
fn pictures_are_numbered_on_after_a_resume() {
    if crate::adapter::or_skip(cellide::PairFinder::new(cellide::Backend::Gpu)).is_none() {
        return;
    }
    let scene = "preset = 'pile'\nbodies.count = 20\n[output]\npictures = 'p.png'\npicture_options = '--size 96x64 --no-legend --colour-limit 3'";
    let [whole, halves] = [(); 2].map(|()| Sandbox::with("a.toml", scene));
    run(&whole, "a.toml --steps 20");
    run(&halves, "a.toml --steps 5 --checkpoint c");
    run(&halves, "--resume c --steps 15");
    let names = ["p_000000.png", "p_000001.png", "p_000002.png"];
    assert_same_files(&whole, &halves, &names);
    assert!(!halves.path("p_000003.png").exists());
    let [first, last] = [names[0], names[2]].map(|name| std::fs::read(whole.path(name)).unwrap());
    assert!(first != last && first[16..24] == [0, 0, 0, 96, 0, 0, 0, 64]);
    assert_eq!(names_with(&halves, ".cut-"), [""; 0]);

    std::fs::copy(halves.path("c"), halves.path("old")).unwrap();
    run(&halves, "--resume c --steps 10");
    let later = std::fs::read(halves.path("p_000003.png")).unwrap();
    run(&halves, "--resume old --steps 5");
    assert!(std::fs::read(halves.path("p.cut-1_000003.png")).unwrap() == later);
}

/// Made by `cellide run old.toml --steps 30 --backend cpu`. Never make it again.
#[test]
fn a_checkpoint_of_the_first_version_still_goes_on() {
    let old = Sandbox::new();
    for name in ["old.ckpt", "old.csv"] {
        std::fs::copy(format!("tests/jobs/fixtures/{name}"), old.path(name)).unwrap();
    }
    let summary = run(&old, "--resume old.ckpt");
    assert_eq!(
        (&summary["steps"], &summary["scene_stage"]),
        (&60.into(), &"cool".into())
    );
    assert!((summary["temperature"].as_f64().unwrap() - 0.5).abs() < 1e-9);
    let series = old.text("old.csv");
    let steps = series
        .lines()
        .skip(1)
        .map(|row| row.split(',').next().unwrap());
    assert!(steps.eq(["0", "20", "40", "60"]));
}
