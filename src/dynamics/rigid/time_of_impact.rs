//! The time-of-impact query for any two of the solver's shapes.

use crate::query::{
    Moving, Solid, impact_box_box, impact_box_plane, impact_box_sphere, impact_sphere_plane,
    impact_sphere_sphere,
};

/// The delay until two solids touch.
pub(super) fn delay_of_impact(
    [a, b]: [Moving<Solid>; 2],
    duration: f64,
    tolerance: f64,
) -> Option<f64> {
    fn moving<Shape>(shape: Shape, Moving { velocity, spin, .. }: Moving<Solid>) -> Moving<Shape> {
        Moving {
            shape,
            velocity,
            spin,
        }
    }
    match (a.shape, b.shape) {
        (Solid::Ball(one), Solid::Ball(two)) => {
            impact_sphere_sphere(&moving(one, a), &moving(two, b), duration)
        }
        (Solid::Ball(one), Solid::Plane(two)) => {
            impact_sphere_plane(&moving(one, a), &two, duration)
        }
        (Solid::Box(one), Solid::Plane(two)) => {
            impact_box_plane(&moving(one, a), &two, duration, tolerance)
        }
        (Solid::Box(one), Solid::Ball(two)) => {
            impact_box_sphere(&moving(one, a), &moving(two, b), duration, tolerance)
        }
        (Solid::Ball(one), Solid::Box(two)) => {
            impact_box_sphere(&moving(two, b), &moving(one, a), duration, tolerance)
        }
        (Solid::Box(one), Solid::Box(two)) => {
            impact_box_box(&moving(one, a), &moving(two, b), duration, tolerance)
        }
        _ => None,
    }
}
