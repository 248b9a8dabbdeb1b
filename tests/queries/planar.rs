//! The 2D tests against exact integer arithmetic on fine grids.

use cellide::query::planar::*;
use rand::RngExt;

use crate::common::{Draw, assert_refused};

/// Two rectangles as `x, y, w, h`. Their first three numbers also make circles, and two a point.
fn answers<T: Coordinate>([a, b]: [[T; 4]; 2]) -> [bool; 5] {
    let [one, two] = [a, b].map(|[x, y, w, h]| Rect::new(x, y, w, h).unwrap());
    let [near, far] = [a, b].map(|[x, y, radius, _]| Circle::new([x, y], radius).unwrap());
    [
        overlap_point_rect(near.centre(), &two),
        overlap_rect_rect(&one, &two),
        overlap_point_circle(near.centre(), &far),
        overlap_circle_rect(&near, &two),
        overlap_circle_circle(&near, &far),
    ]
}

/// The same, by looking for a shared point among sixteenths, which is fine enough for these sizes.
fn sampled(shapes: [[i32; 4]; 2], is_closed: bool) -> [bool; 5] {
    let [a, b] = shapes.map(|shape| shape.map(|value| 16 * value));
    let in_rect = |[x, y, w, h]: [i32; 4], [u, v]: [i32; 2]| {
        let end = i32::from(is_closed);
        (x..x + w + end).contains(&u) && (y..y + h + end).contains(&v)
    };
    let in_circle =
        |[x, y, r, _]: [i32; 4], [u, v]: [i32; 2]| (u - x).pow(2) + (v - y).pow(2) <= r * r;
    let points = || (b[0]..=b[0] + b[2]).flat_map(|x| (b[1]..=b[1] + b[3]).map(move |y| [x, y]));
    [
        in_rect(b, [a[0], a[1]]),
        points().any(|point| in_rect(b, point) && in_rect(a, point)),
        in_circle(b, [a[0], a[1]]),
        points().any(|point| in_rect(b, point) && in_circle(a, point)),
        in_circle([b[0], b[1], a[2] + b[2], 0], [a[0], a[1]]),
    ]
}

#[test]
fn rectangles_and_circles_are_exact_at_every_scale() {
    let mut draw = Draw::new(11);
    for _ in 0..3000 {
        let shapes =
            [(); 2].map(|()| [-2..3, -2..3, 0..4, 0..4].map(|range| draw.0.random_range(range)));
        let (open, closed) = (sampled(shapes, false), sampled(shapes, true));
        assert_eq!(answers(shapes), open, "{shapes:?}");
        assert_eq!(
            answers(shapes.map(|shape| shape.map(|x| x * (i32::MAX / 3)))),
            open
        );
        for by in [i32::MIN + 2, i32::MAX - 2] {
            assert_eq!(
                answers(shapes.map(|[x, y, w, h]| [x + by, y + by, w, h])),
                open
            );
        }
        assert_eq!(
            answers(shapes.map(|shape| shape.map(f64::from))),
            closed,
            "{shapes:?}"
        );
        assert_eq!(
            answers(shapes.map(|shape| shape.map(|x| x as f32 / 8.0))),
            closed
        );
    }
    // One part in 2^62 outside, which f64 would lose.
    let circle = Circle::new([0, 0], i32::MAX).unwrap();
    assert_eq!(
        [0, 1].map(|y| overlap_point_circle([i32::MAX, y], &circle)),
        [true, false]
    );
}

fn side(a: [i32; 2], b: [i32; 2], c: [i32; 2]) -> i32 {
    ((b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])).signum()
}

fn sides(polygon: &[[i32; 2]]) -> impl Iterator<Item = ([i32; 2], [i32; 2])> {
    (0..polygon.len()).map(|at| (polygon[at], polygon[(at + 1) % polygon.len()]))
}

fn holds(polygon: &[[i32; 2]], point: [i32; 2]) -> bool {
    [1, -1]
        .iter()
        .any(|&out| sides(polygon).all(|(a, b)| side(a, b, point) != out))
}

#[test]
fn polygons_overlap_when_one_holds_a_vertex_or_two_sides_cross() {
    let (mut draw, mut counts) = (Draw::new(12), [0; 2]);
    for _ in 0..20_000 {
        let [one, two] = [(); 2].map(|()| {
            let count = draw.0.random_range(3..6);
            (0..count)
                .map(|_| draw.within(3.4).map(|x| x.round() as i32))
                .collect::<Vec<_>>()
        });
        let (Ok(first), Ok(second)) = (ConvexPolygon::new(&one), ConvexPolygon::new(&two)) else {
            continue;
        };
        assert!(one.iter().all(|&vertex| holds(&one, vertex)), "{one:?}");
        let cross =
            |(a, b), (c, d)| side(a, b, c) * side(a, b, d) < 0 && side(c, d, a) * side(c, d, b) < 0;
        let expected = one.iter().any(|&vertex| holds(&two, vertex))
            || two.iter().any(|&vertex| holds(&one, vertex))
            || sides(&one).any(|a| sides(&two).any(|b| cross(a, b)));
        assert_eq!(
            overlap_polygon_polygon(&first, &second),
            expected,
            "{one:?} {two:?}"
        );
        assert_eq!(overlap(&one, &two, |x| x * (i32::MAX / 3)), expected);
        assert_eq!(overlap(&one, &two, f64::from), expected);
        counts[usize::from(expected)] += 1;
    }
    assert!(counts.iter().all(|&count| count > 300), "{counts:?}");
}

fn overlap<T: Coordinate>(one: &[[i32; 2]], two: &[[i32; 2]], convert: fn(i32) -> T) -> bool {
    let [one, two] = [one, two].map(|polygon| {
        let vertices: Vec<_> = polygon.iter().map(|vertex| vertex.map(convert)).collect();
        ConvexPolygon::new(&vertices).unwrap()
    });
    overlap_polygon_polygon(&one, &two)
}

#[test]
fn a_polygon_inside_another_and_a_cross_overlap() {
    let bar = |w: i32, h: i32| [[-w, -h], [w, -h], [w, h], [-w, h]];
    assert!(overlap(&bar(9, 9), &bar(1, 1), |x| x as f32));
    assert!(overlap(&bar(9, 1), &bar(-1, 9), |x| x as f32));
}

#[test]
fn rounding_is_forgiven_and_bad_shapes_are_refused() {
    let ring = |step: f32| {
        [0.0, 1.0, 2.0, 3.0, 4.0, 5.0]
            .map(|at| (at * step * std::f32::consts::TAU / 5.0).sin_cos().into())
    };
    assert_eq!(
        ConvexPolygon::<f32>::new(&ring(1.0))
            .unwrap()
            .vertices()
            .len(),
        5
    );
    assert!(
        ConvexPolygon::new(&[[0.0, 1.0], [0.1, 0.9], [0.3, 0.7], [1.0, 0.0], [0.0, 0.0]]).is_ok()
    );
    assert_refused(ConvexPolygon::new(&ring(2.0)[..5]), "sides cross");
    assert_refused(
        ConvexPolygon::new(&[[0, 0], [4, 0], [1, 1], [0, 4]]),
        "turns back at [1, 1]",
    );
    assert_refused(ConvexPolygon::new(&[[0, 0], [1, 1], [2, 2]]), "no area");
    assert_refused(ConvexPolygon::<i32>::new(&[]), "no area");
    assert_refused(ConvexPolygon::new(&[[0.0, f64::NAN]]), "NaN");
    assert_refused(Rect::new(0, 0, -1, 1), "width: is -1");
    assert_refused(Circle::new([0.0, f32::INFINITY], 1.0), "y: is inf");
}
