//! GSD files.

use cellide::io::Geometry;
use cellide::{Boundary, Sphere};

use crate::sandbox::Sandbox;
use crate::trajectories::{sample, write};

/// A chunk of a GSD file: its frame, its name, its number of columns and its values.
type Array<'a> = (u64, &'a str, u32, &'a [f32]);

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
        let is_count = name == "particles/N";
        let id = names.binary_search(&name).unwrap() as u64;
        let tail = u64::from(width) | id << 32 | if is_count { 3 << 48 } else { 9 << 48 };
        let rows = numbers.len() as u64 / u64::from(width);
        bytes.extend(
            [frame, rows, data + values.len() as u64, tail]
                .map(u64::to_le_bytes)
                .concat(),
        );
        let bits = |&number: &f32| {
            if is_count {
                number as u32
            } else {
                number.to_bits()
            }
        };
        values.extend(numbers.iter().map(bits).flat_map(u32::to_le_bytes));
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
