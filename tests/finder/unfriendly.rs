//! Scenes of any size that are slow for a plain grid. The tests and a benchmark share them.

use std::array::from_fn;

use cellide::{Aabb, Boundary, Domain, Filter, Shape};
use rand::RngExt;

use super::case::{Case, Rng, Set, cuboid, rng, sphere};

pub type Generator = fn(usize) -> Case;

pub const ALL: [(&str, Generator); 13] = [
    ("crossed wires", crossed_wires),
    ("crowds apart", crowds_apart),
    ("crowds at a corner", crowds_at_a_corner),
    ("graded mesh", graded_mesh),
    ("thin tilted slab", thin_tilted_slab),
    ("tilted open channel", tilted_open_channel),
    ("six decades of size", six_decades_of_size),
    ("many shapes", many_shapes),
    ("many sizes", many_sizes),
    ("filtered crowds", filtered_crowds),
    ("dust around giants", dust_around_giants),
    ("far away", far_away),
    ("close calls", close_calls),
];

fn within(rng: &mut Rng, sides: [f64; 3]) -> [f64; 3] {
    sides.map(|side| side * rng.random::<f64>())
}

fn block(min: [f64; 3], max: [f64; 3]) -> Shape<f64> {
    Aabb::new(min, max).into()
}

/// The whole-number points of a cube, and its side.
fn lattice(count: usize) -> (impl Iterator<Item = [usize; 3]>, usize) {
    let side = (count as f64).cbrt().round() as usize;
    let point = move |index| [index % side, index / side % side, index / side / side];
    ((0..side.pow(3)).map(point), side)
}

/// Wires along x in one layer, and along y in another. None touch.
pub fn crossed_wires(count: usize) -> Case {
    let length = (count / 2) as f64;
    Case::of((0..count).map(|index| {
        let at = (index / 2) as f64;
        match index % 2 {
            0 => block([0.0, at, 0.0], [length, at + 0.5, 0.5]),
            _ => block([at, 0.0, 2.0], [at + 0.5, length, 2.5]),
        }
    }))
}

fn two_crowds(count: usize, offset: [f64; 3]) -> Case {
    let rng = &mut rng(1);
    let mut crowd = |offset: [f64; 3]| {
        let body = |_| sphere(offset.map(|low| low + rng.random::<f64>()), 0.5);
        Set {
            shapes: (0..count / 2).map(body).collect(),
            filters: None,
        }
    };
    Case {
        first: crowd([0.0; 3]),
        second: Some(crowd(offset)),
        ..Case::default()
    }
}

fn crowds_apart(count: usize) -> Case {
    two_crowds(count, [2.1, 0.0, 0.0])
}

/// The bounds of the two sets overlap, but only a few bodies touch.
fn crowds_at_a_corner(count: usize) -> Case {
    two_crowds(count, [1.5; 3])
}

/// The cells of a mesh whose widths run from 1e-5 to 1 along each axis.
fn graded_mesh(count: usize) -> Case {
    let (cells, side) = lattice(count);
    let mut ends = vec![0.0];
    for index in 0..side {
        ends.push(ends[index] + 1e-5_f64.powf(1.0 - index as f64 / (side - 1) as f64));
    }
    Case::of(cells.map(|cell| block(cell.map(|at| ends[at]), cell.map(|at| ends[at + 1]))))
}

fn tilted(count: usize, sides: [f64; 3], boundaries: [Boundary; 3], tilt: [f64; 3]) -> Case {
    let rng = &mut rng(2);
    let domain = Domain::new([0.0; 3], sides, boundaries).unwrap();
    let [xy, xz, yz] = tilt;
    let body = |_| {
        let [a, b, c] = within(rng, [1.0; 3]);
        let centre = [
            a * sides[0] + b * xy + c * xz,
            b * sides[1] + c * yz,
            c * sides[2],
        ];
        sphere(centre, 0.5)
    };
    Case::of((0..count).map(body)).within(domain.with_tilt(tilt).unwrap())
}

/// A periodic layer that is 1.2 diameters thick.
fn thin_tilted_slab(count: usize) -> Case {
    let side = (count as f64 / 0.57 / 1.2).sqrt();
    let tilt = [0.4, 0.3, -0.4].map(|share| share * side);
    tilted(count, [side, side, 1.2], [Boundary::Periodic; 3], tilt)
}

/// Wrapping along y and z shifts the bodies along x, which is open.
fn tilted_open_channel(count: usize) -> Case {
    let side = (count as f64 / 0.57).cbrt();
    let boundaries = [Boundary::Open, Boundary::Periodic, Boundary::Periodic];
    tilted(
        count,
        [side; 3],
        boundaries,
        [0.5, -0.4, 40.0].map(|share| share * side),
    )
}

/// As many bodies of each size, which gives many classes.
fn six_decades_of_size(count: usize) -> Case {
    let rng = &mut rng(3);
    let side = (count as f64).cbrt();
    Case::of((0..count).map(|_| {
        let radius = 1e-6_f64.powf(rng.random());
        sphere(within(rng, [side; 3]), radius)
    }))
}

/// A hundred tight stacks of plates or rods, each stack of another shape.
fn many_shapes(count: usize) -> Case {
    Case::of((0..count).map(|index| {
        let (shape, place) = (index % 100, (index / 100) as f64);
        let length = 2_f64.powi(shape as i32 / 6);
        let mut half = [length; 3];
        half[shape % 3] = 1e-6 * length;
        half[(shape + 1) % 3] *= [1.0, 1e-6][shape / 3 % 2];
        let mut centre = [8.0 * length, 8.0 * length * (shape % 6) as f64, 0.0];
        centre[shape % 3] += 3e-6 * length * place;
        cuboid(centre, half)
    }))
}

/// Clouds of one density, whose units of length span 100 decades.
fn many_sizes(count: usize) -> Case {
    let rng = &mut rng(4);
    let side = (count as f64 / 100.0 / 0.57).cbrt();
    Case::of((0..count).map(|index| {
        let unit = 10_f64.powi(index as i32 % 100 - 50);
        let centre = within(rng, [side; 3]).map(|x| (x + side) * unit);
        sphere(centre, 0.5 * unit)
    }))
}

/// Crowds of 5,000 pieces of debris, which pair only with the few other bodies.
fn filtered_crowds(count: usize) -> Case {
    let rng = &mut rng(5);
    let mut case = Case::of((0..count).map(|index| {
        let [x, y, z] = within(rng, [1.0; 3]);
        sphere([x + 3.0 * (index / 5000) as f64, y, z], 0.5)
    }));
    let filter = |index| match index % 1000 {
        0 => Filter::new(1, 3),
        _ => Filter::new(2, 1),
    };
    case.first.filters = Some((0..count).map(filter).collect());
    case
}

/// Small bodies in the corners of the bounding boxes of large spheres, as two sets.
fn dust_around_giants(count: usize) -> Case {
    let rng = &mut rng(6);
    let mut case = Case::of((0..count / 100).map(|_| sphere(within(rng, [0.01; 3]), 1.0)));
    let mote = |_| {
        let corner: [f64; 3] = from_fn(|_| if rng.random() { 1.0 } else { -1.0 });
        sphere(corner.map(|sign| sign * rng.random_range(0.6..1.0)), 1e-4)
    };
    case.second = Some(Set {
        shapes: (0..count).map(mote).collect(),
        filters: None,
    });
    case
}

/// So far from the origin that floats are a quarter of a diameter apart.
fn far_away(count: usize) -> Case {
    let rng = &mut rng(7);
    let side = (count as f64 / 0.57).cbrt();
    Case::of((0..count).map(|_| sphere(within(rng, [side; 3]).map(|x| x + 2e15), 0.5)))
}

/// A lattice whose spheres touch exactly.
fn close_calls(count: usize) -> Case {
    Case::of((lattice(count).0).map(|point| sphere(point.map(|at| at as f64), 0.5)))
}
