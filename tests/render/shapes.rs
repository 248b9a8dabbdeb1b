use cellide::io::{Frame, Geometry};
use cellide::render::{Colouring, View};
use cellide::{Boundary, Domain, Particle, Simulation, Wall};

use crate::common::*;

#[test]
fn a_disk_has_its_place_and_size_in_the_box_at_any_scale() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    for (origin, unit) in [(0.0, 1.0), (1e9, 1.0), (0.0, 1e-60), (-1e70, 1e60)] {
        let at = |along: f64| origin + along * unit;
        let mut frame = frame(&[([at(3.0), at(7.0), 0.0], 2.0 * unit, 1)]);
        frame.domain =
            Domain::new([at(0.0); 2], [at(12.0), at(10.0)], [Boundary::Wall; 2]).unwrap();
        let picture = renderer.render(&frame, &front(&frame), SIZE).unwrap();
        let (all, disk) = (Patch::of(&picture, is_lit), Patch::of(&picture, is_orange));
        let ([left, right], [top, bottom]) = (all.span(0), all.span(1));
        let scale = (right - left) / 12.0;
        assert_near(bottom - top, 10.0 * scale, 1.5);
        assert_near(disk.middle(0), left + 3.0 * scale, 1.0);
        assert_near(disk.middle(1), bottom - 7.0 * scale, 1.0);
        assert_near(disk.radius(), 2.0 * scale, 0.7);
    }
}

#[test]
fn z_is_up_and_the_camera_circles_it() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let frame = frame(&[([0.0; 3], 1.0, 0), ([4.0, 0.0, 4.0], 1.0, 1)]);
    let mut view = front(&frame);
    let mut offset = |azimuth| {
        let picture = renderer
            .render(&frame, view.look_from(azimuth, 0.0).unwrap(), SIZE)
            .unwrap();
        let [blue, orange] = [is_blue, is_orange].map(|test| Patch::of(&picture, test));
        let apart = [0, 1].map(|axis| (orange.middle(axis) - blue.middle(axis)) / blue.radius());
        (apart, orange.radius() / blue.radius())
    };
    for (azimuth, right) in [(0.0, 4.0), (180.0, -4.0)] {
        let ([x, y], ratio) = offset(azimuth);
        assert_near(x, right, 0.15);
        assert_near(y, -4.0, 0.15);
        assert_near(ratio, 1.0, 0.03);
    }
    let ([x, _], nearer) = offset(90.0);
    assert!(x.abs() < 0.05 && nearer > 1.15, "{x}, {nearer}");
}

#[test]
fn intersecting_spheres_meet_where_their_surfaces_do() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    // Their surfaces cross in the plane x = 0, since 3² - 2.5² = 1.75² - 0.56² nearly. Flat
    // sprites would show one whole, and the bisector of the centres is at x = -0.97.
    let bodies = [([-2.5, 0.0, 0.0], 3.0, 0), ([0.559, 0.0, 0.0], 1.75, 1)];
    let view = front(&frame(&[([0.0; 3], 5.5, 0)]));
    for order in [bodies, [bodies[1], bodies[0]]] {
        let picture = renderer.render(&frame(&order), &view, SIZE).unwrap();
        assert_near(Patch::of(&picture, is_blue).span(0)[1], 119.5, 1.0);
        assert_near(Patch::of(&picture, is_orange).span(0)[0], 120.5, 1.0);
    }
    // The small one's centre is behind the large one's surface, and only its cap comes through.
    let capped = |y| frame(&[([0.0; 3], 5.0, 0), ([0.0, y, 0.0], 1.0, 1)]);
    let mut cap = |y| {
        Patch::of(
            &renderer.render(&capped(y), &view, SIZE).unwrap(),
            is_orange,
        )
        .radius()
    };
    let (whole, part) = (cap(-5.0), cap(-4.2));
    let height: f64 = (25.0 - 1.0 + 4.2 * 4.2) / (2.0 * 4.2);
    assert_near(part / whole, (25.0 - height * height).sqrt(), 0.04);
    assert_eq!(cap(-3.9), 0.0);
}

#[test]
fn a_cut_hides_the_bodies_on_the_eyes_side() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let frame = frame(&[([0.0, -3.0, 0.0], 1.0, 1), ([0.0, 3.0, 0.0], 1.0, 0)]);
    let mut view = front(&frame);
    let mut middle = |azimuth, cut| {
        view.look_from(azimuth, 0.0).unwrap().set_cut(cut).unwrap();
        pixel(&renderer.render(&frame, &view, SIZE).unwrap(), 120.0, 80.0)
    };
    assert!(is_orange(middle(0.0, None)));
    assert!(is_orange(middle(0.0, Some((1, 0.05)))));
    assert!(is_blue(middle(0.0, Some((1, 0.5)))));
    assert!(!is_lit(middle(0.0, Some((1, 0.95)))));
    assert!(is_blue(middle(180.0, None)));
    assert!(is_orange(middle(180.0, Some((1, 0.5)))));
}

#[test]
fn a_wall_is_drawn_where_it_stands() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let builder =
        Simulation::builder([Particle::new([0.0, 3.0, 0.0], 1.0)]).domain(Domain::OPEN_2D);
    let simulation = builder
        .wall(Wall::plane([0.0; 3], [0.0, 1.0, 0.0]))
        .build()
        .unwrap();
    let mut view = front(&simulation);
    let picture = renderer
        .render(&simulation, view.set_colouring(Colouring::Type), SIZE)
        .unwrap();
    let disk = Patch::of(&picture, is_blue);
    let floor = Patch::of(&picture, is_lit).span(1)[1];
    assert_near(floor - disk.middle(1), 3.0 * disk.radius(), 2.0);
}

#[test]
fn a_body_smaller_than_a_pixel_still_shows() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let frame = frame(&[([0.0; 3], 1e-6, 0), ([50.0, 0.0, 30.0], 0.0, 1)]);
    let picture = renderer.render(&frame, &front(&frame), SIZE).unwrap();
    let background = picture.pixels()[0];
    let [left, right] = Patch::of(&picture, |pixel| pixel != background).span(0);
    assert!(right - left > 200.0);
}

#[test]
fn bad_input_is_refused_by_name() {
    let fault = |frame: &Frame| View::fit(frame).unwrap_err().to_string();
    assert!(fault(&frame(&[([0.0; 3], 1.0, 0), ([f64::NAN; 3], 1.0, 0)])).contains("body 1"));
    assert!(fault(&Frame::new(Geometry::Points(vec![[0.0; 3]]))).contains("`radius`"));
    let empty = frame(&[]);
    let mut view = front(&empty);
    assert!(view.set_zoom(f64::NAN).is_err() && view.look_from(0.0, 91.0).is_err());
    assert!(view.set_cut(Some((3, 0.5))).is_err() && view.set_tracer(Some(0)).is_err());
    let Some(mut renderer) = renderer() else {
        return;
    };
    for size in [[0, 10], [10, 4097]] {
        assert!(
            renderer
                .render(&empty, &view, size)
                .unwrap_err()
                .to_string()
                .contains("4096")
        );
    }
    assert_eq!(
        Patch::of(&renderer.render(&empty, &view, [33, 7]).unwrap(), is_lit).area(),
        0.0
    );
}
