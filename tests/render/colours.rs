use cellide::render::{Colouring, Picture};
use cellide::{Domain, Particle, Simulation};

use crate::common::*;

/// The colours at the centres of five unit disks that fill a row.
fn row(picture: &Picture) -> [[u8; 3]; 5] {
    let [left, right] = Patch::of(picture, is_lit).span(0);
    std::array::from_fn(|disk| {
        pixel(
            picture,
            left + (right - left) * (disk as f64 + 0.5) / 5.0,
            80.0,
        )
    })
}

fn lightness(pixel: [u8; 3]) -> u32 {
    2 * u32::from(pixel[0]) + 7 * u32::from(pixel[1]) + u32::from(pixel[2])
}

#[test]
fn faster_is_lighter_up_to_the_limit_and_contacts_share_the_scale() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let mut frame = frame(&[0.0, 2.0, 4.0, 6.1, 8.1].map(|x| ([x, 0.0, 0.0], 1.0, 0)));
    frame.domain = Domain::OPEN_2D;
    let mut view = front(&frame);
    let mut draw = |speeds: [f64; 5], colouring| {
        frame.velocities = Some(speeds.map(|speed| [0.6 * speed, -0.8 * speed, 0.0]).into());
        view.set_colouring(colouring).set_colour_limit(3.0).unwrap();
        renderer.render(&frame, &view, SIZE).unwrap()
    };
    let rising = draw([0.0, 1.0, 2.0, 3.0, 3.0], Colouring::Speed);
    assert!(row(&rising).map(lightness)[..4].is_sorted_by(|a, b| a + 100 < *b));
    assert_eq!(rising, draw([0.0, 1.0, 2.0, 3.0, 99.0], Colouring::Speed));
    let contacts = draw([0.0; 5], Colouring::Contacts);
    assert_eq!(
        differing(
            &contacts,
            &draw([1.0, 2.0, 1.0, 1.0, 1.0], Colouring::Speed)
        ),
        0
    );
    assert!(differing(&contacts, &draw([1.0; 5], Colouring::Speed)) > 1000);

    // A margin closes the gap of 0.1 between the third disk and the fourth.
    let chain = draw([1.0, 2.0, 2.0, 2.0, 1.0], Colouring::Speed);
    assert!(view.set_contact_margin(-1.0).is_err());
    view.set_contact_margin(0.15)
        .unwrap()
        .set_colouring(Colouring::Contacts);
    assert_eq!(
        differing(&chain, &renderer.render(&frame, &view, SIZE).unwrap()),
        0
    );
}

#[test]
fn the_legend_and_the_caption_keep_to_their_corners() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let frame = frame(&[([0.0; 3], 1.0, 0), ([0.0; 3], 0.5, 1)]);
    let mut view = front(&frame);
    view.set_legend(true)
        .set_caption("time 1")
        .set_zoom(0.3)
        .unwrap();
    let picture = renderer.render(&frame, &view, SIZE).unwrap();
    // The orange body is inside the blue one, so only its swatch shows.
    let swatch = Patch::of(&picture, is_orange);
    assert!(swatch.area() > 30.0 && swatch.span(0)[0] > 170.0 && swatch.span(1)[1] < 60.0);
    assert_near(Patch::of(&picture, is_lit).span(0)[0], 14.0, 4.0);
}

#[test]
fn the_trail_runs_from_where_the_tracer_was() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let bodies = [
        Particle::new([0.0; 3], 1.0).with_velocity([1.0, 0.0, 0.0]),
        Particle::new([12.0, 4.0, 0.0], 1.0),
    ];
    let build = || {
        Simulation::builder(bodies)
            .domain(Domain::OPEN_2D)
            .build()
            .unwrap()
    };
    let mut simulation = build();
    let mut view = front(&simulation);
    view.set_colouring(Colouring::Type)
        .set_tracer(Some(0))
        .unwrap();
    let yellow =
        |picture: &Picture| Patch::of(picture, |[red, _, blue]| red > 100 && red > blue).span(0);
    let first = renderer.render(&simulation, &view, SIZE).unwrap();
    let [left, right] = yellow(&first);
    let (start, unit) = (0.5 * (left + right), 0.5 * (right - left));
    simulation.advance(6.0).unwrap();
    let [from, to] = yellow(&renderer.render(&simulation, &view, SIZE).unwrap());
    assert_near(from, start, 1.5);
    assert_near((to - start) / unit, 7.0, 0.3);
    assert_eq!(renderer.render(&build(), &view, SIZE).unwrap(), first);
}

#[test]
fn force_chains_widen_down_a_column_that_stands_on_an_open_mesh() {
    let Some(mut renderer) = renderer() else {
        return;
    };
    let corners = [[-2.0, 0.0, 0.0], [2.0, -1.0, 0.0], [2.0, 1.0, 0.0]];
    let floor = cellide::Wall::mesh(&cellide::query::Mesh::welded(&[corners]).unwrap()).unwrap();
    let column = [0.497, 1.495, 2.494].map(|z| Particle::new([0.0, 0.0, z], 0.5));
    let builder = Simulation::builder(column)
        .solver(cellide::Solver::Soft)
        .wall(floor);
    let simulation = builder.build().unwrap();
    let mut view = front(&simulation);
    view.set_colouring(Colouring::Forces)
        .set_colour_limit(2.0)
        .unwrap();
    let size = [960, 720];
    let picture = renderer.render(&simulation, &view, size).unwrap();
    let lit = Patch::of(&picture, is_lit);
    let ([left, right], [top, bottom]) = (lit.span(0), lit.span(1));
    // The rim of the floor is 4 long, and the chain ends at the centre of the top grain.
    assert_near((right - left) / (bottom - top), 4.0 / 2.5, 0.3);
    let width_at = |share: f64| {
        (0..size[0])
            .filter(|&x| is_lit(pixel(&picture, x.into(), top + share * (bottom - top))))
            .count()
    };
    assert!(0 < width_at(0.2) && width_at(0.2) < width_at(0.85) && width_at(0.85) < 9);

    let hard = Simulation::builder(column).build().unwrap();
    assert!(
        renderer
            .render(&hard, &view, SIZE)
            .unwrap_err()
            .to_string()
            .contains("soft")
    );
}
