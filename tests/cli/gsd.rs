//! GSD files.

use cellide::io::Geometry;
use cellide::{Boundary, Sphere};

use crate::sandbox::Sandbox;
use crate::trajectories::{sample, write};

/// A chunk of a GSD file: its frame, its name, its number of columns and its values.
type Array<'a> = (u64, &'a str, u32, &'a [f32]);

const UINT32: u64 = 3;
const INT8: u64 = 5;
const FLOAT: u64 = 9;

/// A file of version 1, made by the format's specification.
fn version_1(arrays: &[Array]) -> Vec<u8> {
    let padded = |text: &str, width: usize| format!("{text:\0<width$}").into_bytes();
    let mut names = Vec::from_iter(arrays.iter().map(|array| array.1));
    names.sort();
    names.dedup();
    let index = 256;
    let list = 256 + 16 * 32;
    let data = 256 + 16 * 32 + 16 * 64;
    let head: [u64; 6] = [
        0x65DF_65DF_65DF_65DF,
        index,
        16,
        list,
        16,
        1 << 48 | 1 << 16,
    ];
    let mut bytes = [
        head.map(u64::to_le_bytes).concat(),
        padded("test", 64),
        padded("hoomd", 144),
    ]
    .concat();
    let mut values = Vec::new();
    for &(frame, name, width, numbers) in arrays {
        let kind = match name {
            "particles/N" => UINT32,
            "particles/types" | "particles/type_shapes" => INT8,
            _ => FLOAT,
        };
        let id = names.binary_search(&name).unwrap() as u64;
        let tail = u64::from(width) | id << 32 | kind << 48;
        let rows = numbers.len() as u64 / u64::from(width);
        bytes.extend(
            [frame, rows, data + values.len() as u64, tail]
                .map(u64::to_le_bytes)
                .concat(),
        );
        for &number in numbers {
            match kind {
                INT8 => values.push(number as u8),
                UINT32 => values.extend((number as u32).to_le_bytes()),
                _ => values.extend(number.to_le_bytes()),
            }
        }
    }
    bytes.resize(list as usize, 0);
    bytes.extend(names.iter().flat_map(|name| padded(name, 64)));
    bytes.resize(data as usize, 0);
    [bytes, values].concat()
}

#[test]
fn missing_arrays_come_from_frame_0_or_the_defaults() {
    let file = version_1(&[
        (0, "configuration/box", 1, &[8.0, 4.0, 2.0, 0.5, 0.0, 0.25]),
        (0, "particles/N", 1, &[1.0]),
        (0, "particles/position", 3, &[1.0, 0.0, 0.0]),
        (0, "particles/diameter", 1, &[3.0]),
        (1, "particles/position", 3, &[2.0, 0.0, 0.0]),
        (3, "particles/N", 1, &[2.0]),
        (3, "particles/position", 3, &[3.0, 0.0, 0.0, 0.0, 0.0, 0.0]),
    ]);
    let sandbox = Sandbox::with("a.gsd", &file);
    let frames = sandbox.frames("a.gsd").unwrap();
    let firsts = Vec::from_iter(
        frames
            .iter()
            .map(|frame| frame.geometry.spheres().unwrap()[0]),
    );
    let expected = [(1.0, 1.5), (2.0, 1.5), (1.0, 1.5), (3.0, 0.5)];
    assert_eq!(
        firsts,
        expected.map(|(x, radius)| Sphere::new([x, 0.0, 0.0], radius))
    );
    let domain = frames[3].domain;
    assert_eq!(
        (domain.tilt(), domain.min()),
        ([2.0, 0.0, 0.5], [-5.0, -2.25, -1.0])
    );
    assert_eq!(domain.boundaries(), [Boundary::Periodic; 3]);
    sandbox.write("a.gsd", &file[..file.len() - 1]);
    sandbox.refuses(
        "pairs a.gsd --all-frames",
        &["a.gsd", "frame 3", "truncated"],
    );
}

#[test]
fn no_size_is_taken_on_trust() {
    let count: Array = (0, "particles/N", 1, &[4e8]);
    Sandbox::with("a.gsd", version_1(&[count])).refuses("pairs a.gsd", &["400000000 bodies"]);
    let short = version_1(&[count, (0, "particles/position", 3, &[0.0; 3])]);
    Sandbox::with("a.gsd", short).refuses("pairs a.gsd", &["particles/position has 3 values"]);
}

#[test]
fn a_frame_is_wrapped_and_inherits_nothing() {
    let sandbox = Sandbox::new();
    let mut frames = [sample(0), sample(1)];
    frames[1].velocities = None;
    frames[1].geometry = Geometry::Spheres(vec![Sphere::new([11.0, 9.0, 0.0], 0.5); 3]);
    write(&sandbox, "a.gsd", &frames).unwrap();
    let read = sandbox.frames("a.gsd").unwrap().remove(1);
    assert_eq!(read.geometry.spheres().unwrap()[0].centre, [1.0, 1.0, 0.0]);
    assert_eq!(read.images.unwrap()[0], [0, 3, 0]);
    assert_eq!(read.velocities.unwrap(), [[0.0; 3]; 3]);
    frames[1].masses = Some(vec![1e-60; 3]);
    assert!(
        write(&sandbox, "a.gsd", &frames)
            .unwrap_err()
            .to_string()
            .contains("1e-60")
    );
}

#[test]
fn only_the_logs_of_frame_0_are_listed() {
    let sandbox = Sandbox::new();
    let mut frames = [sample(0), sample(1)];
    (frames[0].time, frames[0].ids) = (None, None);
    write(&sandbox, "a.gsd", &frames).unwrap();
    let bytes = std::fs::read(sandbox.path("a.gsd")).unwrap();
    let text = String::from_utf8_lossy(&bytes);
    assert!(text.contains("cellide/spin") && !text.contains("cellide/time"));
    let read = sandbox.frames("a.gsd").unwrap().remove(1);
    assert_eq!((read.ids, read.spins), (None, sample(1).spins));
}

/// Two frames of two bodies 2.5 apart along x, of the types A and B. Only frame 0 has the shapes.
fn shaped(shapes: &[&str], more: &[Array]) -> Sandbox {
    let rows: String = shapes
        .iter()
        .map(|shape| format!("{shape:\0<400}"))
        .collect();
    let rows = Vec::from_iter(rows.bytes().map(f32::from));
    let first: [Array; 6] = [
        (
            0,
            "configuration/box",
            1,
            &[20.0, 20.0, 20.0, 0.0, 0.0, 0.0],
        ),
        (0, "particles/N", 1, &[2.0]),
        (0, "particles/position", 3, &[0.0, 0.0, 0.0, 2.5, 0.0, 0.0]),
        (0, "particles/types", 2, &[65.0, 0.0, 66.0, 0.0]),
        (0, "particles/typeid", 1, &[0.0, 1.0]),
        (0, "particles/type_shapes", 400, &rows),
    ];
    let second: Array = (1, "configuration/step", 1, &[1.0]);
    Sandbox::with("a.gsd", version_1(&[&first, more, &[second]].concat()))
}

fn radii(sandbox: &Sandbox) -> [f64; 2] {
    let read = sandbox.frames("a.gsd").unwrap().remove(1);
    [0, 1].map(|body| read.geometry.spheres().unwrap()[body].radius)
}

/// A rod with the half extents 0.25, 2.25 and 0.5.
fn rod(rounding: f64) -> String {
    let corners = [7, 2, 5, 0, 1, 3, 4, 6].map(|corner| {
        let sign = |axis: u32| f64::from(corner >> axis & 1) * 2.0 - 1.0;
        [0.25 * sign(0), 2.25 * sign(1), 0.5 * sign(2)]
    });
    format!(
        r#"{{"type": "ConvexPolyhedron", "rounding_radius": {rounding}, "vertices": {corners:?}}}"#
    )
}

#[test]
fn types_give_spheres_and_boxes() {
    let sphere = r#"{"type": "Sphere", "diameter": 3, "orientable": false}"#;
    let sandbox = shaped(&[sphere, "{}"], &[]);
    assert_eq!(radii(&sandbox), [1.5, 0.5]);
    assert!(!sandbox.warnings("pairs a.gsd").contains("warning"));
    let sandbox = shaped(&[sphere; 2], &[(0, "particles/diameter", 1, &[0.0, 2.0])]);
    assert_eq!(radii(&sandbox), [1.5, 1.0]);
    assert!(sandbox.warnings("pairs a.gsd").contains("differ"));

    // The rod reaches the sphere only once it is turned from y to x.
    let sandbox = shaped(&[&rod(0.0), "{}"], &[]);
    let forms = sandbox.frames("a.gsd").unwrap().remove(1).forms.unwrap();
    let halves = [forms[0].half_extents, forms[1].half_extents];
    assert_eq!(halves, [Some([0.25, 2.25, 0.5]), None]);
    assert_eq!(sandbox.pairs("a.gsd"), "");
    let turned = [1.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 0.0];
    let sandbox = shaped(
        &[&rod(0.0), "{}"],
        &[(0, "particles/orientation", 4, &turned)],
    );
    assert_eq!(sandbox.pairs("a.gsd"), "0,1");
}

#[test]
fn other_shapes_stand_as_bounding_spheres() {
    let tetrahedron = r#""vertices": [[1, 2, 2], [1, -2, -2], [-1, 2, -2], [-1, -2, 2]]"#;
    for (shape, radius) in [
        (r#"{"type": "Ellipsoid", "a": 1, "b": 4, "c": 2}"#, 4.0),
        (
            r#"{"type": "Polygon", "rounding_radius": 1, "vertices": [[3, 4], [-1, 0], [0, -1]]}"#,
            6.0,
        ),
        (
            &format!(r#"{{"type": "ConvexPolyhedron", {tetrahedron}}}"#),
            3.0,
        ),
        (
            &format!(r#"{{"type": "Mesh", {tetrahedron}, "indices": [[0, 1, 2]]}}"#),
            3.0,
        ),
        (
            r#"{"type": "SphereUnion", "centers": [[0, 0, 2], [1, 0, 0]], "diameters": [1, 5]}"#,
            3.5,
        ),
        (&rod(0.5), 5.375_f64.sqrt() + 0.5),
    ] {
        let sandbox = shaped(&["{}", shape], &[]);
        assert_eq!(radii(&sandbox), [0.5, radius], "{shape}");
        let warnings = sandbox.warnings("convert a.gsd b.xyz");
        assert!(
            warnings.contains("\"B\"") && warnings.contains("bounding sphere"),
            "{warnings}"
        );
    }
    for (shapes, phrase) in [
        (&["{}", r#"{"type": "Sphinx"}"#][..], "unknown shape"),
        (
            &[r#"{"type": "Sphere", "diameter": 3}"#],
            "1 shapes for 2 types",
        ),
    ] {
        let sandbox = shaped(shapes, &[]);
        assert_eq!(radii(&sandbox), [0.5; 2]);
        assert!(sandbox.warnings("convert a.gsd b.xyz").contains(phrase));
    }
}

#[test]
fn unsound_shapes_are_refused() {
    for (shape, phrase) in [
        (r#"{"type": "Sphere", "diameter": -1}"#, "diameter is -1"),
        (r#"{"type": "Ellipsoid", "a": 1}"#, "no b"),
        (r#"{"type": "Mesh", "vertices": [[1]]}"#, "vertices"),
        (
            r#"{"type": "SphereUnion", "centers": [[0, 0, 1]]}"#,
            "as many diameters",
        ),
        (r#"{"type": "#, "EOF"),
    ] {
        shaped(&["{}", shape], &[]).refuses("pairs a.gsd", &["type_shapes of \"B\"", phrase]);
    }
}
