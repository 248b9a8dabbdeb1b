//! NumPy `.npy` files.

use cellide::io::Geometry;
use cellide::{Aabb, Sphere};

use crate::sandbox::{Sandbox, frame, npy};

const ROWS: [f64; 8] = [0.0, 1.0, 2.0, 1.0, 3.0, 1.0, 2.0, 2.0];

fn doubles(shape: &str, values: &[f64]) -> Vec<u8> {
    npy(
        "<f8",
        false,
        shape,
        values.iter().flat_map(|value| value.to_le_bytes()),
    )
}

#[test]
fn every_type_and_order_reads_alike() {
    let columns = [0, 4, 1, 5, 2, 6, 3, 7].map(|index| ROWS[index]);
    for bytes in [
        doubles("(2, 4)", &ROWS),
        npy(
            ">f8",
            false,
            "(2, 4)",
            ROWS.into_iter().flat_map(f64::to_be_bytes),
        ),
        npy(
            "<f4",
            false,
            "(2, 4)",
            ROWS.into_iter()
                .flat_map(|value| (value as f32).to_le_bytes()),
        ),
        npy(
            "<i8",
            false,
            "(2, 4)",
            ROWS.into_iter()
                .flat_map(|value| (value as i64).to_le_bytes()),
        ),
        npy(
            "<f8",
            true,
            "(2, 4)",
            columns.into_iter().flat_map(f64::to_le_bytes),
        ),
    ] {
        let spheres = vec![
            Sphere::new([0.0, 1.0, 2.0], 1.0),
            Sphere::new([3.0, 1.0, 2.0], 2.0),
        ];
        assert_eq!(frame("a.npy", bytes).geometry, Geometry::Spheres(spheres));
    }
}

#[test]
fn the_width_gives_the_shape() {
    let read = |shape, count| {
        frame(
            "a.npy",
            doubles(shape, &[0.0, 1.0, 2.0, 3.0, 4.0, 5.0][..count]),
        )
        .geometry
    };
    assert_eq!(read("(1, 3)", 3), Geometry::Points(vec![[0.0, 1.0, 2.0]]));
    assert_eq!(
        read("(1, 6)", 6),
        Geometry::Boxes(vec![Aabb::new([0.0, 1.0, 2.0], [3.0, 4.0, 5.0])])
    );
    assert_eq!(read("(0, 4)", 0), Geometry::Spheres(Vec::new()));
}

#[test]
fn a_radius_is_not_rounded_to_the_arrays_precision() {
    let centres = [0.0f32, 0.0, 0.0, 1.0, 0.0, 0.0]
        .into_iter()
        .flat_map(f32::to_le_bytes);
    let sandbox = Sandbox::with("a.npy", npy("<f4", false, "(2, 3)", centres));
    assert_eq!(sandbox.pairs("a.npy --radius 0.5"), "0,1");
    assert_eq!(sandbox.pairs("a.npy --radius 0.4999999999"), "");
}

#[test]
fn bad_arrays_are_refused() {
    for (bytes, phrase) in [
        (doubles("(3, 4)", &ROWS), "claims 3 bodies, but only 2"),
        (doubles("(400000000, 4)", &ROWS), "400000000"),
        (doubles("(900000000, 4)", &ROWS), "900000000"),
        (doubles("(8,)", &ROWS), "shape is [8]"),
        (doubles("(1, 8)", &ROWS), "--columns"),
        (
            doubles("(2, 2)", &[0.0, 0.0, f64::INFINITY, 0.0]),
            "body 1: x is inf",
        ),
        (npy("<c16", false, "(0, 4)", []), "float32"),
        (b"x,y,z,r\n0,0,0,1\n".to_vec(), "not a readable .npy"),
    ] {
        Sandbox::with("a.npy", bytes).refuses("pairs a.npy", &["a.npy", phrase]);
    }
}
