//! Every format that holds several frames: round trips, resuming, and `convert`.

use std::io::Write;

use cellide::io::{Frame, Geometry, Output};
use cellide::{Boundary, Domain, Sphere};
use flate2::{Compression, write::GzEncoder};

use crate::sandbox::Sandbox;

/// Its numbers are exact in `f32`, and its box is centred, so that GSD changes nothing.
pub fn sample(step: u64) -> Frame {
    let spheres = [-1.0, 0.0, 1.5].map(|x| Sphere::new([x, step as f64 / 64.0, 0.25], 0.5));
    let mut frame = Frame::new(Geometry::Spheres(spheres.to_vec()));
    frame.velocities = Some(vec![[1.0, -2.0, 0.5]; 3]);
    frame.spins = Some(vec![[0.0, 4.0, 0.25]; 3]);
    frame.frozen = Some(vec![false, true, false]);
    frame.masses = Some(vec![1.0, 2.0, 3.0]);
    frame.ids = Some(vec![7, 3, 1 << 40]);
    frame.types = Some(["steel", "=a<b", "steel"].into_iter().collect());
    frame.images = Some(vec![[-1, 2, 0]; 3]);
    let boundaries = [Boundary::Periodic, Boundary::Periodic, Boundary::Wall];
    let domain = Domain::new([-4.5, -4.25, -2.0], [3.5, 3.75, 2.0], boundaries).unwrap();
    frame.domain = domain.with_tilt([2.0, -1.0, 0.5]).unwrap();
    (frame.step, frame.time) = (Some(step), Some(0.1 * step as f64));
    frame
}

pub fn write(sandbox: &Sandbox, name: &str, frames: &[Frame]) -> cellide::Result<()> {
    Output::new(sandbox.path(name))?.write_frames(frames.iter().cloned().map(Ok))
}

#[test]
fn everything_comes_back() {
    let sandbox = Sandbox::new();
    let mut frames = Vec::from_iter((0..20).map(sample));
    frames[5].types = Some(["2", "10", "2"].into_iter().collect());
    for name in ["a.xyz", "a.dump", "a.xyz.gz", "a.dump.gz", "a.gsd"] {
        write(&sandbox, name, &frames).unwrap();
        let mut read = sandbox.frames(name).unwrap();
        read.iter_mut()
            .for_each(|frame| frame.single_precision = false);
        assert_eq!(read, frames, "{name}");
    }
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 5);
}

#[test]
fn flat_and_empty_frames_come_back() {
    let sandbox = Sandbox::new();
    let disk = Sphere::new([0.5, 1.0, 0.0], 0.25);
    let frames = [vec![], vec![disk]].map(|disks| {
        let mut frame = Frame::new(Geometry::Spheres(disks));
        frame.domain = Domain::new([-2.0; 2], [2.0; 2], [Boundary::Periodic; 2]).unwrap();
        frame
    });
    for name in ["a.xyz", "a.dump", "a.gsd"] {
        write(&sandbox, name, &frames).unwrap();
        let essence = |frame: &Frame| (frame.geometry.clone(), frame.domain);
        let read = Vec::from_iter(sandbox.frames(name).unwrap().iter().map(essence));
        assert_eq!(read, frames.each_ref().map(essence), "{name}");
    }
}

#[test]
fn a_resumed_file_has_the_bytes_of_an_unbroken_one() {
    let names = [
        "a.csv",
        "a.csv.gz",
        "a.npy",
        "a.xyz",
        "a.dump.gz",
        "a.gsd",
        "a.pvd",
    ];
    for name in names {
        let whole = Sandbox::new();
        let broken = Sandbox::new();
        let add = |output: &mut Output, steps: std::ops::Range<u64>| {
            steps.for_each(|step| output.append_frame(&sample(step)).unwrap());
        };
        let path = broken.path(name);
        let bytes = |of: &Sandbox| std::fs::read(of.path(name)).unwrap();
        let mut unbroken = Output::new(whole.path(name)).unwrap();
        add(&mut unbroken, 0..3);
        let mut output = Output::new(&path).unwrap();
        add(&mut output, 0..3);
        let mark = output.mark().unwrap();
        // Enough to move a GSD file's index, and then half a frame.
        add(&mut output, 30..40);
        broken.write(name, [bytes(&broken), b"12 0.".to_vec()].concat());
        let mut output = Output::resume(&path, &mark).unwrap();
        assert!(bytes(&broken) == bytes(&whole), "{name}");
        add(&mut output, 3..10);
        add(&mut unbroken, 3..10);
        assert!(bytes(&broken) == bytes(&whole), "{name}");

        write(&broken, name, &Vec::from_iter((20..30).map(sample))).unwrap();
        let other = bytes(&broken);
        let refusal = || Output::resume(&path, &mark).unwrap_err().to_string();
        assert!(refusal().contains("is not the file"), "{name}");
        assert!(bytes(&broken) == other, "{name}");
        broken.write(name, &other[..50]);
        assert!(refusal().contains("has 50 bytes"), "{name}");
    }
}

#[test]
fn type_names_stay_text_or_are_refused() {
    let sandbox = Sandbox::new();
    for kind in [
        "<b>&", "a b", "\"q\"", "'=x", "=1+1", "#", "a # b", "01", "é",
    ] {
        let mut frame = sample(0);
        frame.types = Some([kind, "1", kind].into_iter().collect());
        let frames = [frame];
        for name in ["a.csv", "a.dump", "a.gsd", "a.xyz"] {
            match write(&sandbox, name, &frames) {
                Ok(()) => assert_eq!(
                    sandbox.frames(name).unwrap()[0].types,
                    frames[0].types,
                    "{name}"
                ),
                Err(error) => assert!(
                    name == "a.xyz" && kind.contains([' ', '"', '\'', '#']),
                    "{error}"
                ),
            }
        }
        write(&sandbox, "a.vtp", &frames).unwrap();
        let codes: String = kind
            .bytes()
            .map(|byte| format!("{} ", byte as i8))
            .collect();
        assert!(sandbox.text("a.vtp").contains(&format!("{codes}0 ")));
    }
}

#[test]
fn a_series_lists_a_file_for_each_frame() {
    let sandbox = Sandbox::new();
    write(&sandbox, "a&b.pvd", &[sample(0), sample(5)]).unwrap();
    let last =
        "timestep=\"0.5\" part=\"0\" file=\"a&amp;b_000001.vtp\"/>\n</Collection>\n</VTKFile>\n";
    assert!(sandbox.text("a&b.pvd").ends_with(last));
    // A length of 24 and three times 0.5, as Python's `base64` spells them.
    let radii = ">GAAAAAAAAAAAAAAAAADgPwAAAAAAAOA/AAAAAAAA4D8=<";
    assert!(sandbox.text("a&b_000001.vtp").contains(radii));
}

#[test]
fn convert_takes_every_frame_or_one() {
    let sandbox = Sandbox::new();
    let frames = [0, 1, 2].map(sample);
    write(&sandbox, "a.dump", &frames).unwrap();
    assert_eq!(sandbox.json("convert a.dump b.xyz.gz")["frames"], 3);
    assert_eq!(sandbox.frames("b.xyz.gz").unwrap(), frames);
    sandbox.json("convert a.dump --frame 2 --output b.data.gz");
    assert_eq!(
        sandbox.frames("b.data.gz").unwrap()[0].geometry,
        frames[2].geometry
    );
    sandbox.json("convert a.dump plain.xyz --plain --frame 0");
    assert!(
        sandbox
            .text("plain.xyz")
            .ends_with("\nsteel 1.5 0.0 0.25\n")
    );
    sandbox.refuses("convert a.dump b.data", &["b.data", "one frame"]);
    sandbox.refuses("convert a.dump ./a.dump", &["also an input"]);
    sandbox.refuses("convert a.dump b.gsd.gz", &["b.gsd.gz", ".gsd"]);
}

#[test]
fn a_cut_input_leaves_no_partial_result() {
    let sandbox = Sandbox::with("old.csv", "precious");
    write(&sandbox, "a.xyz", &[0, 1, 2].map(sample)).unwrap();
    let text = sandbox.text("a.xyz");
    sandbox.write("a.xyz", &text[..text.len() - 30]);
    for command in [
        "convert a.xyz old.csv",
        "convert a.xyz b.pvd",
        "pairs a.xyz --all-frames -o old.csv",
    ] {
        sandbox.refuses(command, &["a.xyz", "15", "truncated"]);
    }
    assert_eq!(sandbox.text("old.csv"), "precious");
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn gzip_is_checked_and_bounded() {
    let packed = |bytes: &[u8]| {
        let mut encoder = GzEncoder::new(Vec::new(), Compression::default());
        encoder.write_all(bytes).unwrap();
        encoder.finish().unwrap()
    };
    let mut table = packed(b"x,y,z,r\n0,0,0,1\n1,0,0,1\n");
    let sandbox = Sandbox::with("a.csv.gz", &table);
    assert_eq!(sandbox.pairs("a.csv.gz"), "0,1");
    let comment = packed(format!("#{}\n", "-".repeat(1 << 19)).as_bytes());
    sandbox.write("big.csv.gz", [comment.repeat(80), table.clone()].concat());
    sandbox.refuses("pairs big.csv.gz", &["big.csv.gz", "limit"]);
    let checksum = table.len() - 8;
    sandbox.write("a.csv.gz", &table[..checksum]);
    sandbox.refuses("pairs a.csv.gz", &["a.csv.gz", "truncated"]);
    table[checksum] ^= 1;
    sandbox.write("a.csv.gz", &table);
    sandbox.refuses("pairs a.csv.gz", &["a.csv.gz", "damaged"]);
}
