//! Bad input names its cause, and leaves the finder usable.

use cellide::{Aabb, Boundary, Domain, Error, Filter, PairFinder, Shape};

use crate::case::{Case, cuboid, on_both_back_ends, sphere};

on_both_back_ends!(bad_bodies, bad_settings, too_many_pairs);

fn chain() -> Case {
    Case::of((0..3_000).map(|n| sphere([f64::from(n), 0.0, 0.0], 0.5)))
}

#[track_caller]
fn assert_refused(finder: &mut PairFinder, case: &Case, single: bool, words: &str) {
    let message = case.pairs(finder, single).unwrap_err().to_string();
    assert!(message.contains(words), "{message}");
    assert_eq!(chain().pairs(finder, single).unwrap().len(), 2_999);
}

fn bad_bodies(finder: &mut PairFinder) {
    let with = |shape: Shape<f64>| {
        let mut case = chain();
        case.first.shapes[1_234] = shape;
        case.first.shapes[2_999] = shape;
        case
    };
    let inverted = Aabb::new([0.0, 2.0, 0.0], [1.0; 3]).into();
    for (shape, words) in [
        (sphere([0.0, f64::NAN, 0.0], 1.0), "body 1234: y is NaN"),
        (
            sphere([0.0, 0.0, f64::NEG_INFINITY], 1.0),
            "body 1234: z is -inf",
        ),
        (sphere([0.0; 3], -0.5), "body 1234: the radius is -0.5"),
        (sphere([0.0; 3], f64::NAN), "body 1234: the radius is NaN"),
        (
            sphere([0.0; 3], f64::INFINITY),
            "body 1234: the radius is inf",
        ),
        (
            cuboid([0.0; 3], [f64::NAN, 1.0, 1.0]),
            "body 1234: x is NaN",
        ),
        (
            inverted,
            "body 1234: the box is inverted: ymin 2.0 is above ymax 1.0",
        ),
    ] {
        assert_refused(finder, &with(shape), true, words);
        assert_refused(finder, &with(shape), false, words);
        let second = Case {
            second: Some(with(shape).first),
            ..chain()
        };
        assert_refused(finder, &second, true, "in the second set");
    }
    assert_refused(
        finder,
        &with(sphere([1e151; 3], 1.0)),
        false,
        "within ±1e150",
    );

    let periodic = Domain::new([0.0; 3], [9.0; 3], [Boundary::Periodic; 3]).unwrap();
    let far = with(sphere([1e14; 3], 1.0)).within(periodic);
    assert_refused(finder, &far, false, "wrap it into the box");
    let rod = with(cuboid([0.0; 3], [1.0, 1e4, 1.0]));
    let rod = rod.within(periodic.with_tilt([1.0, 0.0, 0.0]).unwrap());
    assert_refused(finder, &rod, false, "over 64 periods");
}

fn bad_settings(finder: &mut PairFinder) {
    for margin in [-1.0, f64::NAN, f64::INFINITY] {
        assert_refused(finder, &Case { margin, ..chain() }, true, "margin");
    }
    let cell_size = Some([1.0, 0.0, 1.0]);
    assert_refused(
        finder,
        &Case {
            cell_size,
            ..chain()
        },
        true,
        "cell_size: is 0.0",
    );
    let mut case = chain();
    case.first.filters = Some(vec![Filter::ALL; 2]);
    assert_refused(finder, &case, true, "2 were given for 3000 bodies");
}

fn too_many_pairs(finder: &mut PairFinder) {
    let error = chain()
        .pairs(finder.set_max_pairs(2_998), true)
        .unwrap_err();
    assert!(matches!(error, Error::TooManyPairs { limit: 2_998, .. }));
    finder.set_max_pairs(2_999);
    // Their 2e10 pairs overflow a 32-bit count.
    let crowd = Case::of(vec![sphere([0.0; 3], 1.0); 200_000]);
    assert_refused(finder, &crowd, true, "max_pairs");
}

#[test]
fn bad_domains() {
    let message = |result: cellide::Result<Domain>| result.unwrap_err().to_string();
    let walls = [Boundary::Wall; 2];
    assert!(message(Domain::new([0.0, 1.0], [1.0; 2], walls)).contains("y runs from 1.0 to 1.0"));
    assert!(message(Domain::new([f64::NAN; 2], [1.0; 2], walls)).contains("x runs from NaN"));
    assert!(message(Domain::new([0.0], [1.0], [Boundary::Wall])).contains("2 or 3"));
    let square = Domain::new([0.0; 2], [1.0; 2], walls).unwrap();
    assert!(message(square.with_tilt([f64::NAN; 3])).contains("xy is NaN"));
}
