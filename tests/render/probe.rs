use cellide::render::{Source, Viewer};

use crate::common::*;
use crate::controls::{file, viewer};

/// A quarter of the window that the mouse is measured in.
const QUARTER: [u32; 2] = [320, 180];
const MIDDLE: [f64; 2] = [640.0, 360.0];

fn is_hit([red, green, _]: [u8; 3]) -> bool {
    red > 70 && green < red / 3
}

fn is_tested([red, green, blue]: [u8; 3]) -> bool {
    red > 70 && green > red / 2 && blue < red / 3
}

fn is_cell([red, green, blue]: [u8; 3]) -> bool {
    i32::from(green) > i32::from(red.max(blue)) + 12
}

fn patch(viewer: &mut Viewer, is_in: fn([u8; 3]) -> bool) -> Patch {
    Patch::of(&viewer.picture(QUARTER).unwrap(), is_in)
}

fn figure(viewer: &Viewer, name: &str) -> usize {
    let status = viewer.status();
    let row = status.lines().find_map(|line| line.strip_prefix(name));
    row.expect(name).trim().parse().unwrap()
}

#[test]
fn every_structure_hits_the_body_under_the_mouse_and_only_the_naive_one_tests_all() {
    let folder = tempfile::tempdir().unwrap();
    let sites = || (0..81).map(|site| [site % 9 * 4, site / 9 * 4]);
    let flat: String = sites().map(|[x, y]| format!("{x},{y},1.2\n")).collect();
    let upright: String = sites().map(|[x, z]| format!("{x},0,{z},1.2\n")).collect();
    for text in [format!("x,y,r\n{flat}"), format!("x,y,z,r\n{upright}")] {
        let Some(mut viewer) = viewer(file(&folder, "sites.csv", &text)) else {
            return;
        };
        viewer.view_mut().look_from(0.0, 0.0).unwrap();
        let bodies = patch(&mut viewer, is_lit);
        let [[left, right], [top, bottom]] = [0, 1].map(|axis| bodies.span(axis));
        // Two sites to the right of the middle, and one up.
        let at = [
            160.0 + (right - left) * 8.0 / 34.4,
            90.0 - (bottom - top) * 4.0 / 34.4,
        ];
        viewer.hover(Some(at.map(|along| 4.0 * along)));
        assert_eq!(patch(&mut viewer, is_hit).area(), 0.0);
        viewer.press('b');
        for key in "12345".chars() {
            viewer.press(key);
            let picture = viewer.picture(QUARTER).unwrap();
            let [hit, tested] = [is_hit, is_tested].map(|is_in| Patch::of(&picture, is_in));
            (0..2).for_each(|axis| assert_near(hit.middle(axis), at[axis], 1.5));
            let tests = figure(&viewer, "tested");
            assert_eq!((figure(&viewer, "hit"), tests == 81), (1, key == '1'));
            let others = (tests - 1) as f64;
            // The grid counts a body in each cell that it shares with the probe.
            let share = tested.area() / hit.area() / others;
            assert!(
                share < 1.3 && share > if key == '5' { 0.1 } else { 0.7 },
                "{key}: {share}"
            );
            assert_eq!(Patch::of(&picture, is_cell).area(), 0.0);
        }
        viewer.press('b');
        for key in "345".chars() {
            viewer.press(key);
            assert!(patch(&mut viewer, is_cell).area() > 200.0, "{key}");
        }
        viewer.hover(None);
        assert_eq!(patch(&mut viewer, is_hit).area(), 0.0);
        viewer.press('p');
        assert_eq!(patch(&mut viewer, is_lit).area(), bodies.area());
        viewer.hover(Some(MIDDLE));
        viewer.click();
        assert!(viewer.status().contains("needs a simulation"));
    }
}

#[test]
fn the_probe_shows_inside_a_crowd_and_few_cells_are_drawn() {
    let folder = tempfile::tempdir().unwrap();
    let row = |site| format!("{},{},{},0.5\n", site % 16, site / 16 % 16, site / 256);
    let rows: String = (0..4096).map(row).collect();
    let Some(mut viewer) = viewer(file(&folder, "block.csv", &format!("x,y,z,r\n{rows}"))) else {
        return;
    };
    viewer.hover(Some(MIDDLE));
    viewer.press('5');
    viewer.picture([8, 8]).unwrap();
    assert!(
        viewer.status().contains(", 200 drawn"),
        "{}",
        viewer.status()
    );
    viewer.press('b');
    let hit = patch(&mut viewer, is_hit);
    assert!(hit.area() > 50.0);
    assert_near(hit.middle(0), 160.0, 3.0);
}

#[test]
fn a_click_among_bodies_adds_an_obstacle_under_every_solver() {
    let solver = |name: &str| Source::new("gas").set(format!("solver.name = {name:?}"));
    let flat = ["impulse", "event", "soft"].map(|name| solver(name).set("dim = 2"));
    let grains = Source::new("pile")
        .set("solver.name = \"soft\"")
        .backend(cellide::Backend::Gpu);
    let solid = [solver("event"), grains, Source::new("boxes")];
    for source in flat.into_iter().chain(solid) {
        let Some(mut viewer) = viewer(source.clone().set("bodies.count = 60")) else {
            return;
        };
        let walls = viewer.subject().simulation().unwrap().walls().len();
        let before = viewer.picture(QUARTER).unwrap();
        "00000".chars().for_each(|key| viewer.press(key));
        viewer.hover(Some(MIDDLE));
        viewer.click();
        let notice = viewer.status().replace('\n', " ");
        assert!(notice.contains("moved"), "{source:?}: {}", viewer.status());
        assert!(differing(&viewer.picture(QUARTER).unwrap(), &before) > 100);
        ".....".chars().for_each(|key| viewer.press(key));
        let simulation = viewer.subject().simulation().unwrap();
        assert_eq!(
            (simulation.totals().steps, simulation.walls().len()),
            (5, walls + 1)
        );
        let state = simulation.state().unwrap();
        let lost = notice
            .split_once("took out ")
            .map_or("0", |(_, rest)| rest.split(' ').next().unwrap());
        assert_eq!(state.particles().len(), 60 - lost.parse::<usize>().unwrap());
        assert!(lost == "0" || simulation.domain().dim() == 3);
        let is_outside =
            |body: &cellide::Particle| simulation.walls()[walls].distance(body.position) > 0.0;
        assert!(state.particles().iter().all(is_outside));
    }
}

#[test]
fn an_obstacle_outlasts_a_stage_that_changes_the_walls() {
    let folder = tempfile::tempdir().unwrap();
    let scene = "preset = 'mix'\ndim = 2\nbodies.count = 20\n[[stage]]\nsteps = 2\n[[stage]]\nsteps = 2\n\
                 [[stage.wall]]\nshape = 'sphere'\ncentre = [-900, -900]\nradius = 1\n";
    let Some(mut viewer) = viewer(file(&folder, "stages.toml", scene)) else {
        return;
    };
    let walls = |viewer: &Viewer| viewer.subject().simulation().unwrap().walls().to_vec();
    viewer.hover(Some([0.0; 2]));
    viewer.click();
    assert!(viewer.status().contains("outside the walls"));
    viewer.hover(Some(MIDDLE));
    viewer.click();
    let clicked = walls(&viewer);
    "....".chars().for_each(|key| viewer.press(key));
    assert_eq!(walls(&viewer)[1..], clicked, "{}", viewer.status());
    assert_eq!(clicked.len(), 1);
}
