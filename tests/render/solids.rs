//! Boxes, and meshes in place of their proxies.

use cellide::io::{Frame, Geometry, Job, SceneFile};
use cellide::query::Mesh;
use cellide::render::{Colouring, View};
use cellide::scene::Proxy;
use cellide::{Aabb, Backend, Form};

use crate::common::*;

fn spans(patch: &Patch) -> [f64; 2] {
    [0, 1].map(|axis| patch.span(axis)[1] - patch.span(axis)[0] + 1.0)
}

/// The share of its bounding rectangle that a patch fills.
fn fullness(patch: &Patch) -> f64 {
    patch.area() / spans(patch).iter().product::<f64>()
}

#[test]
fn a_box_has_its_sides_and_turns_as_its_quaternion_says() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let mut bodies = frame(&[([0.0; 3], 1.0, 0)]);
    let plank = Form::cuboid([2.0, 0.01, 0.5]);
    bodies.forms = Some(vec![plank]);
    let mut view = front(&bodies);
    view.set_zoom(0.5).unwrap();
    let upright = renderer.render(&bodies, &view, SIZE).unwrap();
    let patch = Patch::of(&upright, is_blue);
    assert_near(spans(&patch)[0] / spans(&patch)[1], 4.0, 0.2);
    assert_near(fullness(&patch), 1.0, 0.02);

    let mut aligned = Frame::new(Geometry::Boxes(vec![Aabb::new(
        [-2.0, -0.01, -0.5],
        [2.0, 0.01, 0.5],
    )]));
    aligned.types = bodies.types.clone();
    assert_eq!(
        differing(&upright, &renderer.render(&aligned, &view, SIZE).unwrap()),
        0
    );

    // An eighth of a turn about y lowers the right end.
    bodies.forms = Some(vec![plank.with_orientation([
        0.0,
        2.0_f64.sqrt() - 1.0,
        0.0,
        1.0,
    ])]);
    let turned = renderer.render(&bodies, &view, SIZE).unwrap();
    assert!(is_blue(pixel(&turned, 150.0, 110.0)) && !is_lit(pixel(&turned, 150.0, 50.0)));
    assert_near(Patch::of(&turned, is_blue).area() / patch.area(), 1.0, 0.06);
}

#[test]
fn boxes_hide_spheres_are_cut_and_count_only_true_contacts() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    // The sphere is within the box's bounding sphere, and clear of the box.
    let mut bodies = frame(&[([0.0, -1.0, 0.0], 3.0, 0), ([0.0, 0.5, 0.0], 0.5, 1)]);
    bodies.forms = Some(vec![Form::cuboid([2.0, 0.1, 2.0]), Form::SPHERE]);
    let mut view = front(&bodies);
    let mut middle = |bodies: &Frame, view: &View| {
        pixel(&renderer.render(bodies, view, SIZE).unwrap(), 120.0, 80.0)
    };
    assert!(is_blue(middle(&bodies, &view)));
    assert!(is_orange(middle(
        &bodies,
        view.set_cut(Some((1, 0.5))).unwrap()
    )));
    view.set_cut(None)
        .unwrap()
        .set_colouring(Colouring::Contacts)
        .set_colour_limit(1.0)
        .unwrap();
    assert!(is_blue(middle(&bodies, &view)));
    bodies.forms = Some(vec![Form::cuboid([2.0, 1.1, 2.0]), Form::SPHERE]);
    assert!(!is_blue(middle(&bodies, &view)));
}

#[test]
fn a_mesh_is_drawn_in_place_of_its_proxy_and_outlives_its_file() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("wedge.obj");
    for proxy in ["box", "sphere"] {
        let wedge = "v 5 0 0\nv 7 0 0\nv 5 0 1\nv 5 0.1 0\nf 1 2 3\nf 1 2 4\nf 1 3 4\nf 2 3 4\n";
        std::fs::write(&path, wedge).unwrap();
        let text =
            format!("[[bodies]]\npositions = [[0, 0, 0]]\nmesh = 'wedge.obj'\nproxy = '{proxy}'");
        let scene = SceneFile::parse(&text, folder.path().join("a.toml")).unwrap();
        assert_eq!(scene.inputs(), [path.as_path()]);
        let job = scene.start(Backend::Cpu).unwrap();
        let mut view = front(&job);
        view.set_colouring(Colouring::Type);
        let picture = renderer.render(&job, &view, SIZE).unwrap();
        let patch = Patch::of(&picture, is_blue);
        assert_near(fullness(&patch), 0.5, 0.04);
        assert_near(spans(&patch)[0] / spans(&patch)[1], 2.0, 0.1);
        // Its square corner is at the lower left, as in the file.
        assert!(is_blue(pixel(
            &picture,
            patch.span(0)[0] + 4.0,
            patch.span(1)[1] - 4.0
        )));

        std::fs::remove_file(&path).unwrap();
        let resumed = Job::resume(&job.checkpoint().unwrap(), Backend::Cpu).unwrap();
        assert_eq!(
            differing(&picture, &renderer.render(&resumed, &view, SIZE).unwrap()),
            0
        );
    }

    let flat = Mesh::new(
        vec![[-1.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 0.0, 1.0]],
        vec![[0, 1, 2]],
    )
    .unwrap();
    assert!(
        Proxy::fit_box(&flat)
            .unwrap_err()
            .to_string()
            .contains("too thin")
    );
    let bodies = frame(&[([-2.0, 0.0, 0.0], 1.0, 0), ([2.0, 0.0, 0.0], 1.0, 1)]);
    let mut view = front(&bodies);
    view.add_proxy(1..2, &Proxy::fit_sphere(&flat).unwrap());
    let picture = renderer.render(&bodies, &view, SIZE).unwrap();
    assert_near(fullness(&Patch::of(&picture, is_blue)), 0.785, 0.04);
    assert_near(fullness(&Patch::of(&picture, is_orange)), 0.5, 0.06);
}
