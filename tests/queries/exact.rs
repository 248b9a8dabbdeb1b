//! Distances in exact integer arithmetic, rounded only at the end.

use glam::DVec3;
use num_bigint::{BigInt, Sign};

/// Inputs are counted in units of 2^-BITS, which holds every bit of values from 1e-20 to 100.
const BITS: u32 = 120;

pub type Point = [BigInt; 3];

fn integer(value: f64) -> BigInt {
    assert!(value.abs() < 100.0, "{value}");
    BigInt::from((value * (1_i128 << BITS) as f64) as i128)
}

/// Where a point that moves in a straight line is at a time, in units of 2^-(2 BITS).
pub fn moved(start: DVec3, end: DVec3, time: f64) -> Point {
    [0, 1, 2].map(|axis| {
        let from = integer(start[axis]);
        (&from << BITS) + (integer(end[axis]) - &from) * integer(time)
    })
}

pub fn point(at: DVec3) -> Point {
    at.to_array().map(|part| integer(part) << BITS)
}

fn minus(a: &Point, b: &Point) -> Point {
    [0, 1, 2].map(|axis| &a[axis] - &b[axis])
}

fn dot(a: &Point, b: &Point) -> BigInt {
    (0..3).map(|axis| &a[axis] * &b[axis]).sum()
}

fn cross(a: &Point, b: &Point) -> Point {
    [(1, 2), (2, 0), (0, 1)].map(|(i, j)| &a[i] * &b[j] - &a[j] * &b[i])
}

fn root(square: BigInt) -> f64 {
    let square = square >> (2 * BITS);
    square.to_string().parse::<f64>().unwrap().sqrt() / (1_i128 << BITS) as f64
}

/// The distance from the origin to a flat convex polygon, whose corners are in order.
fn from_origin(polygon: &[Point]) -> f64 {
    let sides = || polygon.iter().zip(polygon.iter().cycle().skip(1));
    let [u, v] = [1, 2].map(|corner| minus(&polygon[corner], &polygon[0]));
    let normal = cross(&u, &v);
    if sides().all(|(a, b)| dot(&cross(a, b), &normal).sign() == Sign::Plus) {
        return root(dot(&polygon[0], &normal).pow(2) / dot(&normal, &normal));
    }
    let squares = sides().map(|(a, b)| {
        let side = minus(b, a);
        if dot(a, &side).sign() == Sign::Minus && dot(b, &side).sign() == Sign::Plus {
            dot(a, a) - dot(a, &side).pow(2) / dot(&side, &side)
        } else {
            dot(a, a)
        }
    });
    root(squares.min().unwrap())
}

pub fn point_triangle([point, a, b, c]: [&Point; 4]) -> f64 {
    from_origin(&[a, b, c].map(|corner| minus(corner, point)))
}

pub fn edge_edge([a, b, c, d]: [&Point; 4]) -> f64 {
    from_origin(&[minus(c, a), minus(d, a), minus(d, b), minus(c, b)])
}

/// The sign of a tetrahedron's volume.
pub fn orientation([a, b, c, d]: [&Point; 4]) -> Sign {
    dot(&cross(&minus(b, a), &minus(c, a)), &minus(d, a)).sign()
}

pub fn triangle_triangle(first: &[Point; 3], second: &[Point; 3]) -> f64 {
    let mut least = f64::INFINITY;
    for (one, [a, b, c]) in [(first, second), (second, first)] {
        for side in 0..3 {
            let [from, to] = [&one[side], &one[(side + 1) % 3]];
            let ends = [from, to].map(|end| orientation([a, b, c, end]));
            let turns = [[a, b], [b, c], [c, a]].map(|[p, q]| orientation([from, to, p, q]));
            if ends[0] != ends[1] && turns == [turns[0]; 3] && turns[0] != Sign::NoSign {
                return 0.0;
            }
            least = least.min(point_triangle([from, a, b, c]));
        }
    }
    for (i, j) in (0..9).map(|sides| (sides / 3, sides % 3)) {
        let ends = [
            &first[i],
            &first[(i + 1) % 3],
            &second[j],
            &second[(j + 1) % 3],
        ];
        least = least.min(edge_edge(ends));
    }
    least
}
