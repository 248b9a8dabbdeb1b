//! Times of impact against parry's casts and dense sampling.

use cellide::query::*;
use glam::{DQuat, DVec3};
use parry3d::query::{ShapeCastOptions, cast_shapes};

use crate::common::*;

const TOLERANCE: f64 = 1e-6;
const STILL: [f64; 3] = [0.0; 3];

#[derive(Debug)]
struct Flight {
    shapes: [Solid; 2],
    velocities: [[f64; 3]; 2],
    spins: [[f64; 3]; 2],
}

impl Flight {
    /// The second shape is a plane, or is thrown at about the first.
    fn new(draw: &mut Draw, kind: usize, spin: f64) -> Self {
        let first = if kind < 2 {
            draw.ball(2.0).into()
        } else {
            draw.solid(2.0).into()
        };
        let (second, from): (Solid, _) = match (kind, draw.ball(2.0), draw.solid(2.0)) {
            (0 | 2, ..) => (draw.plane().into(), None),
            (1 | 3, ball, _) => (ball.into(), Some(ball.centre())),
            (.., solid) => (solid.into(), Some(solid.centre())),
        };
        Self {
            shapes: [first, second],
            velocities: [
                draw.within(2.0),
                from.map_or(STILL, |at| at.map(|x| -2.0 * x)),
            ],
            spins: [draw.within(spin), draw.within(spin)],
        }
    }

    fn impact(&self, duration: f64, tolerance: f64) -> Option<f64> {
        let thrown = |ball: Ball, who: usize| ball.moving(self.velocities[who]).unwrap();
        let spun = |solid: OrientedBox, who: usize| {
            solid.moving(self.velocities[who], self.spins[who]).unwrap()
        };
        match self.shapes {
            [Solid::Ball(a), Solid::Plane(b)] => impact_sphere_plane(&thrown(a, 0), &b, duration),
            [Solid::Ball(a), Solid::Ball(b)] => {
                impact_sphere_sphere(&thrown(a, 0), &thrown(b, 1), duration)
            }
            [Solid::Box(a), Solid::Plane(b)] => {
                impact_box_plane(&spun(a, 0), &b, duration, tolerance)
            }
            [Solid::Box(a), Solid::Ball(b)] => {
                impact_box_sphere(&spun(a, 0), &thrown(b, 1), duration, tolerance)
            }
            [Solid::Box(a), Solid::Box(b)] => {
                impact_box_box(&spun(a, 0), &spun(b, 1), duration, tolerance)
            }
            _ => unreachable!(),
        }
    }

    fn touches(&self, time: f64, margin: f64) -> bool {
        let [a, b] = [0, 1].map(|who| match self.shapes[who] {
            Solid::Ball(ball) => ball.moving(self.velocities[who]).unwrap().at(time).into(),
            Solid::Box(solid) => solid
                .moving(self.velocities[who], self.spins[who])
                .unwrap()
                .at(time)
                .into(),
            plane => plane,
        });
        a.contact(&b, margin).is_some()
    }
}

/// Nothing touches at any of the samples before the impact, and the shapes are close at it.
#[track_caller]
fn is_hit(impact: Option<f64>, samples: u32, touches: impl Fn(f64, f64) -> bool) -> bool {
    let times = (0..=samples).map(|sample| f64::from(sample) / f64::from(samples));
    let mut before = times.filter(|&time| time < impact.unwrap_or(2.0) - 1e-12);
    assert_eq!(before.find(|&time| touches(time, 1e-9)), None, "{impact:?}");
    assert!(impact.is_none_or(|time| time <= 1.0 && touches(time, TOLERANCE * 1.001)));
    impact.is_some_and(|time| time > 0.0)
}

#[test]
fn straight_flights_agree_with_parry() {
    let (mut draw, mut hits) = (Draw::new(6), [0; 5]);
    for round in 0..3000 {
        let flight = Flight::new(&mut draw, round % 5, 0.0);
        let [(here, one), (there, two)] = flight.shapes.each_ref().map(in_parry);
        let ([u, v], options) = (
            flight.velocities.map(narrow),
            ShapeCastOptions::with_max_time_of_impact(1.0),
        );
        let theirs = cast_shapes(&there, v, &*two, &here, u, &*one, options).unwrap();
        let [ours, theirs] = [
            flight.impact(1.0, TOLERANCE),
            theirs.map(|hit| hit.time_of_impact.into()),
        ];
        // The times differ by less than it takes to move this far.
        let apart = (ours.unwrap_or(1.0) - theirs.unwrap_or(1.0)).abs() * f64::from(u.distance(v));
        assert!(apart < 5e-3, "{ours:?} {theirs:?} {flight:?}");
        hits[round % 5] += u32::from(ours > Some(0.0));
    }
    assert!(hits.iter().all(|&count| count > 30), "{hits:?}");
}

#[test]
fn turning_flights_are_never_late_and_hardly_early() {
    let (mut draw, mut hits) = (Draw::new(7), [0; 5]);
    for round in 0..1000 {
        let flight = Flight::new(&mut draw, round % 5, [1.0, 8.0, 60.0][round % 3]);
        let touches = |time, margin| flight.touches(time, margin);
        hits[round % 5] += u32::from(is_hit(flight.impact(1.0, TOLERANCE), 400, touches));
    }
    assert!(hits.iter().all(|&count| count > 15), "{hits:?}");
}

#[test]
fn a_corner_that_dips_in_and_out_is_found_and_one_that_just_clears_is_not() {
    let slab = upright([0.0, 0.0, -1.0], [9.0, 9.0, 1.0]);
    for below in [
        floor().into(),
        slab.into(),
        ball([0.0, 0.0, -1.0], 1.0).into(),
    ] {
        let flight = |dip: f64| Flight {
            shapes: [
                upright([0.0, 0.0, 2.0_f64.sqrt() - dip], [1.0; 3]).into(),
                below,
            ],
            velocities: [STILL; 2],
            spins: [[1.5, 0.0, 0.0], STILL],
        };
        let lowest = std::f64::consts::FRAC_PI_4 / 1.5;
        let time = flight(1e-8).impact(1.0, 1e-10).unwrap();
        assert!((lowest - 1e-4..lowest).contains(&time), "{time}");
        assert_eq!(flight(-1e-8).impact(1.0, 1e-10), None);
        assert_eq!(flight(-1.0).impact(f64::INFINITY, 1e-10), None);
    }
}

#[test]
fn every_duration_and_tolerance_has_its_meaning() {
    let (round, square) = (
        |z| ball([0.0, 0.0, z], 1.0).into(),
        |z| upright([0.0, 0.0, z], [1.0; 3]).into(),
    );
    let pairs = [
        [round(3.0), floor().into()],
        [round(3.0), round(-1.0)],
        [square(3.0), floor().into()],
        [square(3.0), round(-1.0)],
        [square(3.0), square(-1.0)],
    ];
    for (shapes, tolerance) in pairs
        .into_iter()
        .flat_map(|pair| [0.0, -1.0, f64::NAN].map(|t| (pair, t)))
    {
        let flight = |speed: f64| Flight {
            shapes,
            velocities: [[0.0, 0.0, speed], STILL],
            spins: [[0.0, 0.0, 3.0], STILL],
        };
        for endless in [f64::NAN, f64::INFINITY] {
            assert_near(flight(-1.0).impact(endless, tolerance).unwrap(), 2.0, 1e-11);
            assert_eq!(
                [0.0, 1.0].map(|speed| flight(speed).impact(endless, tolerance)),
                [None; 2]
            );
        }
        assert_eq!(flight(-1.0).impact(-5.0, tolerance), None);
    }
}

/// Half of the cases are coarse, and so often touching, parallel or of no length, and a third flat.
fn corners(draw: &mut Draw, round: usize) -> [[DVec3; 4]; 2] {
    let scale = DVec3::new(1.0, 1.0, if round.is_multiple_of(3) { 0.0 } else { 1.0 });
    let turn = DQuat::from_scaled_axis(draw.within(if round % 4 < 2 { 0.0 } else { 2.0 }).into());
    let mut point = |()| {
        let point = if round.is_multiple_of(2) {
            draw.within(1.0)
        } else {
            draw.coarse()
        };
        turn * (DVec3::from(point) * scale)
    };
    [(); 2].map(|()| [(); 4].map(&mut point))
}

fn between([start, end]: [[DVec3; 4]; 2], time: f64) -> [DVec3; 4] {
    std::array::from_fn(|corner| start[corner].lerp(end[corner], time))
}

/// Four corners that are made to meet at a known time, since samples step over a crossing.
fn meeting(draw: &mut Draw, round: usize, place: fn([DVec3; 4]) -> DVec3) -> [[DVec3; 4]; 2] {
    let mut forms = corners(draw, round);
    if round % 5 < 3 {
        let halfway = between(forms, 0.5);
        forms
            .iter_mut()
            .for_each(|form| form[0] += place(halfway) - halfway[0]);
    }
    forms
}

#[test]
fn points_never_pass_through_triangles() {
    let (mut draw, mut hits) = (Draw::new(8), 0);
    for round in 0..1200 {
        let forms = meeting(&mut draw, round, |[_, a, b, c]| 0.25 * (a + b) + 0.5 * c);
        let triangle = |[_, a, b, c]: [DVec3; 4]| Triangle::new([a, b, c].map(Into::into)).unwrap();
        let path = Segment::new(forms[0][0].into(), forms[1][0].into()).unwrap();
        let impact = impact_point_triangle(&path, &forms.map(triangle), TOLERANCE);
        assert!(
            round % 5 >= 3 || impact.is_some_and(|time| time <= 0.5),
            "{forms:?}"
        );
        hits += u32::from(is_hit(impact, 100, |time, margin| {
            let now = between(forms, time);
            contact_sphere_triangle(&ball(now[0].into(), 0.0), &triangle(now), margin).is_some()
        }));
    }
    assert!((600..1100).contains(&hits), "{hits}");
}

#[test]
fn edges_never_pass_through_edges() {
    let (mut draw, mut hits) = (Draw::new(9), 0);
    for round in 0..600 {
        let forms = meeting(&mut draw, round, |[_, b, c, d]| c + d - b);
        let edge = |at: usize| {
            forms.map(|form| Segment::new(form[at].into(), form[at + 1].into()).unwrap())
        };
        let impact = impact_edge_edge(&edge(0), &edge(2), TOLERANCE);
        assert!(
            round % 5 >= 3 || impact.is_some_and(|time| time <= 0.5),
            "{forms:?}"
        );
        hits += u32::from(is_hit(impact, 24, |time, margin| {
            let [a, b, c, d] = between(forms, time);
            between_edges([a, b], [c, d]) <= margin
        }));
    }
    assert!((250..550).contains(&hits), "{hits}");
}

#[test]
fn parallel_edges_and_edges_of_no_length_meet_on_time() {
    let mut draw = Draw::new(10);
    for round in 0..300 {
        let turn = DQuat::from_scaled_axis(draw.within(2.0).into());
        let (half, skew) = ([1.0, 0.0][round % 2], [0.0, 1e-14, 1e-9][round % 3]);
        let edge = |z: f64, skew: f64| {
            let [a, b] = [-half, half].map(|x| turn * DVec3::new(x, x * skew, z));
            Segment::new(a.into(), b.into()).unwrap()
        };
        let impact = |to| {
            impact_edge_edge(
                &[edge(1.0, skew), edge(to, skew)],
                &[edge(0.0, 0.0); 2],
                f64::NAN,
            )
        };
        assert_near(impact(-3.0).unwrap(), 0.25, 1e-12);
        assert_eq!(impact(1e-9), None);
    }
}
