//! Meshes, changes of motion, probes and loads in scene files.

use crate::{Sandbox, assert_same_files, names_with, run};

const SQUARE: &str = "v -2 -2 0\nv 2 -2 0\nv 2 2 0\nv -2 2 0\nf 1 2 3 4\n";

/// A ball of unit weight on a square. The scene goes on in the wall's table.
const BALL: &str = "gravity = 1
solver = { name = 'soft', dt = 0.002, law = 'hooke' }
interaction = [{ stiffness = 1e4, restitution = 0.2 }]
bodies = [{ positions = [[1, 0, 0.4999]], radius = 0.5 }]
[[wall]]
name = 'floor'
shape = 'mesh'
file = 'square.obj'
";

fn scene(rest: &str) -> Sandbox {
    let sandbox = Sandbox::with("square.obj", SQUARE);
    sandbox.write("a.toml", format!("{BALL}{}", rest.replace("; ", "\n")));
    sandbox
}

fn last(sandbox: &Sandbox, file: &str, column: &str) -> f64 {
    let text = sandbox.text(file);
    let at = text
        .split([',', '\n'])
        .position(|name| name == column)
        .unwrap();
    text.lines()
        .last()
        .unwrap()
        .split(',')
        .nth(at)
        .unwrap()
        .parse()
        .unwrap()
}

#[test]
fn a_mesh_is_scaled_then_turned_then_moved() {
    let sandbox = scene("scale = 2; rotate = [0, 3, 0, -30]; offset = [0, 0, -1]; resolution = 9");
    run(&sandbox, "a.toml --time 2 --contacts c.csv");
    assert!((last(&sandbox, "c.csv", "nx") + 0.5).abs() < 1e-9);
    let [x, z] = ["x", "z"].map(|column| last(&sandbox, "c.csv", column));
    assert!((z + 1.0 - x / 3_f64.sqrt()).abs() < 1e-3);
    scene("rotate = [0, 0, 0, 9]").refuses("run a.toml", &["line 9", "an axis that is not zero"]);
}

#[test]
fn a_stage_stops_a_wall_where_it_stands_and_warns_if_it_would_jump() {
    let rising =
        "velocity = [0, 0, 0.05]; [[stage]]; time = 2; [[stage]]; time = 2; [[stage.wall]]";
    let sandbox = scene(&format!("{rising}; name = 'floor'"));
    assert_eq!(sandbox.warnings("run a.toml -o end.csv"), "");
    assert!((last(&sandbox, "end.csv", "z") - 0.5999).abs() < 1e-5);

    let restated = scene(&format!(
        "{rising}; name = 'floor'; shape = 'mesh'; file = 'square.obj'"
    ));
    assert!(
        restated
            .warnings("run a.toml")
            .contains("jumps by 1.000e-1")
    );
    scene(&format!("{rising}; name = 'flor'"))
        .refuses("run a.toml", &["no wall is named \"flor\""]);
    scene(&format!("{rising}; name = 'floor'; scale = 2"))
        .refuses("run a.toml", &["needs a shape"]);
}

#[test]
fn doubtful_meshes_are_warned_of() {
    for scale in ["scale = 1000", "scale = 0.001"] {
        assert!(scene(scale).warnings("run a.toml").contains("set `scale`"));
    }
    let sandbox = scene("");
    sandbox.write("square.obj", format!("{SQUARE}f 3 2 1\nf 1 1 2\nf 4 4 4\n"));
    assert!(
        sandbox
            .warnings("run a.toml")
            .contains("2 degenerate and 1 doubled")
    );
}

#[test]
fn a_container_refuses_a_body_outside_it_and_a_buried_solid_is_warned_of() {
    let tetrahedron = |size: u32| {
        format!(
            "v -{size} -{size} -{size}\nv {size} {size} -{size}\nv {size} -{size} {size}\nv -{size} {size} {size}\n\
                 f -4 -3 -2\nf -4 -2 -1\nf -4 -1 -3\nf -3 -1 -2\n"
        )
    };
    let sandbox = scene("inside = true; offset = [9, 0, 0]");
    sandbox.write("square.obj", tetrahedron(1));
    sandbox.refuses("run a.toml", &["body 0", "outside wall number 0"]);
    sandbox.write("square.obj", tetrahedron(1) + &tetrahedron(30));
    assert!(
        sandbox
            .warnings("run a.toml")
            .contains("1 of a mesh's solids")
    );
}

#[test]
fn loads_and_probes_are_the_same_after_a_resume() {
    let rest = "surface_velocity = [-1, 0, 0]; [[probe]]; point = [0.9, 0, 0]; normal = [-1, 0, 0]; \
        [[probe]]; min = [-2, -2, 0]; max = [2, 2, 1]; [run]; steps = 600; [output]; every = 200; \
        series = 's.csv'; wall_loads = 'w.pvd'; contacts = 'c.pvd'; grain_loads = 'g.vtp'; \
        checkpoint = 'a.ckpt'";
    let [whole, parted] = [scene(rest), scene(rest)];
    run(&whole, "a.toml");
    run(&parted, "a.toml --steps 255");
    run(&parted, "--resume a.ckpt --steps 345");
    assert_same_files(
        &whole,
        &parted,
        &[
            "s.csv",
            "w.pvd",
            "w_000003.vtp",
            "c.pvd",
            "c_000002.vtp",
            "g.vtp",
        ],
    );
    assert_eq!(names_with(&parted, "cut"), [""; 0]);
    assert_eq!(last(&whole, "s.csv", "probe0_mass"), 1.0);
    assert!((last(&whole, "s.csv", "probe1_vx") + 2.0 / 7.0).abs() < 1e-3);

    scene("").refuses("run a.toml --wall-loads w.pvd", &["every", "w.pvd"]);
    scene("").refuses("run a.toml --grain-loads g.csv", &[".vtp or .pvd"]);
}

#[test]
fn a_job_of_the_first_release_keeps_its_sampled_fields_and_its_columns() {
    let sandbox = Sandbox::new();
    for name in ["sampled.ckpt", "sampled.csv"] {
        std::fs::copy(format!("tests/jobs/fixtures/{name}"), sandbox.path(name)).unwrap();
    }
    // The second resume is of a checkpoint that this release wrote.
    run(&sandbox, "--resume sampled.ckpt --steps 200");
    run(&sandbox, "--resume sampled.ckpt -o end.csv");
    // That release ended here. Between the triangles themselves the ball would rest at 0.849.
    assert!((last(&sandbox, "end.csv", "z") - 0.826923).abs() < 1e-3);
    let series = sandbox.text("sampled.csv");
    assert!(series.lines().next().unwrap().ends_with(",wall0_fz"));
    assert_eq!(series.lines().count(), 5);
}
