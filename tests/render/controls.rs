use cellide::render::{Source, Viewer};

use crate::common::*;

pub fn viewer(source: Source) -> Option<Viewer> {
    let mut viewer = Viewer::new(source, renderer()?).unwrap();
    viewer.view_mut().set_legend(false);
    Some(viewer)
}

pub fn file(folder: &tempfile::TempDir, name: &str, text: &str) -> Source {
    std::fs::write(folder.path().join(name), text).unwrap();
    Source::new(folder.path().join(name))
}

#[test]
fn keys_step_reset_and_switch_gravity() {
    let Some(mut viewer) = viewer(Source::new("pile").set("bodies.count = 20")) else {
        return;
    };
    let start = viewer.picture(SIZE).unwrap();
    let mut press = |keys: &str| {
        keys.chars().for_each(|key| viewer.press(key));
        let simulation = viewer.subject().simulation().unwrap();
        (
            simulation.totals().steps,
            simulation.gravity()[2],
            viewer.is_running(),
        )
    };
    assert_eq!(press(" "), (0, -1.0, false));
    assert_eq!(press(" ..g"), (2, 0.0, false));
    // A preset's job would end after 100 steps.
    assert_eq!(press(&format!("G{} ", ".".repeat(110))), (112, -1.0, true));
    assert!(differing(&viewer.picture(SIZE).unwrap(), &start) > 500);
    for keys in ["r", "ccc", "xx", "y>zz", "+-", "tt"] {
        let (there, back) = keys.split_at(keys.len() - 1);
        there.chars().for_each(|key| viewer.press(key));
        assert!(
            differing(&viewer.picture(SIZE).unwrap(), &start) > 20,
            "{there}"
        );
        back.chars().for_each(|key| viewer.press(key));
        assert_eq!(
            differing(&viewer.picture(SIZE).unwrap(), &start),
            0,
            "{keys}"
        );
    }
}

#[test]
fn the_scene_follows_the_mouse() {
    let folder = tempfile::tempdir().unwrap();
    let source = file(&folder, "two.csv", "x,y,z,r,type\n-4,0,0,1,0\n4,0,0,1,1\n");
    let Some(mut viewer) = viewer(source) else {
        return;
    };
    viewer
        .view_mut()
        .look_from(0.0, 0.0)
        .unwrap()
        .set_zoom(0.5)
        .unwrap();
    // A quarter of the window that drags are measured in.
    let orange = |viewer: &mut Viewer| Patch::of(&viewer.picture([320, 180]).unwrap(), is_orange);
    let before = orange(&mut viewer);
    viewer.pan([-80.0, 40.0]);
    let panned = orange(&mut viewer);
    assert_near(panned.middle(0) - before.middle(0), -20.0, 0.5);
    assert_near(panned.middle(1) - before.middle(1), 10.0, 0.5);
    viewer.pan([80.0, -40.0]);
    viewer.scroll(3.0);
    assert!(orange(&mut viewer).radius() > 1.3 * before.radius());
    viewer.scroll(-3.0);
    // Dragging to the left brings the right-hand side to the front.
    viewer.orbit([-360.0, 0.0]);
    let turned = orange(&mut viewer);
    assert_near(turned.middle(0), 160.0, 0.5);
    assert!(turned.radius() > 1.1 * before.radius());
}

#[test]
fn a_trajectory_plays_frame_by_frame_and_a_failure_is_shown() {
    let folder = tempfile::tempdir().unwrap();
    let source = file(
        &folder,
        "walk.xyz",
        "2\n\n0 0 0 0\n1 0 0 4\n2\n\n0 0 0 0\n1 2 0 4\n",
    );
    let Some(mut viewer) = viewer(source.radius(1.0)) else {
        return;
    };
    let orange =
        |viewer: &mut Viewer| Patch::of(&viewer.picture(SIZE).unwrap(), is_orange).middle(0);
    let first = orange(&mut viewer);
    viewer.press('.');
    assert!(orange(&mut viewer) > first + 20.0);
    viewer.press('.');
    assert!(viewer.status().contains("last frame"));
    viewer.press('g');
    assert!(viewer.status().contains("needs a simulation"));
    viewer.press('r');
    assert_eq!(orange(&mut viewer), first);
}
