//! What LAMMPS, OVITO, MDAnalysis and HOOMD-blue need of the files that we write.
//! `release/check formats` opens such files with those programs.

use cellide::io::{Frame, Geometry, Output};
use cellide::{Form, Sphere};
use serde_json::Value;

use crate::sandbox::{Sandbox, frame};
use crate::trajectories::{sample, write};

const BOX: &str = "id,type,x,y,z,r,hx,hy,hz,mass,step,time\n0,0,1,2,3,3,1,2,2,5,4,0.5\n";

/// What a command that succeeds writes to standard error.
#[track_caller]
fn warnings(sandbox: &Sandbox, arguments: &str) -> String {
    let output = sandbox.run(arguments);
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stderr).unwrap()
}

/// The id and the type that start each row of a dump or a data file.
fn ids_and_types(text: &str) -> Vec<String> {
    let rows = text.lines().map(|line| Vec::from_iter(line.split(' ')));
    let rows = rows.filter(|words| words.len() > 6 && words[0].parse::<i64>().is_ok());
    rows.map(|words| words[..2].join(" ")).collect()
}

/// The rows of each array of text in a GSD file with this name, by the format's specification.
fn gsd_texts(sandbox: &Sandbox, file: &str, name: &str) -> Vec<String> {
    let bytes = std::fs::read(sandbox.path(file)).unwrap();
    let number = |at: usize, length: usize| {
        let digits = bytes[at..at + length].iter().rev();
        digits.fold(0, |value, &byte| value << 8 | usize::from(byte))
    };
    let mut names = bytes[number(24, 8)..].split(|&byte| byte == 0);
    let id = names.position(|known| known == name.as_bytes()).unwrap();
    let entries = (0..number(16, 8)).map(|entry| number(8, 8) + 32 * entry);
    let mut texts = Vec::new();
    for entry in entries.filter(|entry| number(entry + 28, 2) == id) {
        let rows = bytes[number(entry + 16, 8)..].chunks(number(entry + 24, 4));
        for row in rows.take(number(entry + 8, 8)) {
            texts.push(String::from_utf8_lossy(row).replace('\0', ""));
        }
    }
    texts
}

#[test]
fn the_final_state_has_its_step_and_time() {
    let sandbox = Sandbox::new();
    for name in ["a.dump", "a.gsd", "a.xyz"] {
        sandbox.json(&format!(
            "run gas --bodies 8 --steps 4 --dt 0.25 --backend cpu -o {name}"
        ));
        let end = sandbox.frames(name).unwrap().remove(0);
        assert_eq!((end.step, end.time), (Some(4), Some(1.0)), "{name}");
    }
}

#[test]
fn a_dump_with_bodies_has_nine_lines_of_header() {
    let sandbox = Sandbox::new();
    let mut empty = Frame::new(Geometry::Spheres(Vec::new()));
    empty.time = Some(7.5);
    write(&sandbox, "a.dump", &[sample(5), sample(10), empty]).unwrap();
    let text = sandbox.text("a.dump");
    let lines = Vec::from_iter(text.lines());
    assert_eq!(lines[..2], ["ITEM: TIMESTEP", "5"]);
    assert_eq!(lines[9 + 3..][..2], ["ITEM: TIMESTEP", "10"]);
    let times = sandbox
        .frames("a.dump")
        .unwrap()
        .into_iter()
        .map(|frame| frame.time.unwrap());
    assert!(times.eq([0.5, 1.0, 7.5]));
}

#[test]
fn a_run_numbers_a_grain_the_same_in_every_file_for_lammps() {
    // The first grain falls out.
    let sandbox = Sandbox::with("a.csv", "x,y,z,r,vz\n0,0,0,0.5,-1\n3,0,0,0.5,0\n");
    let run = "run --input a.csv --solver soft --stiffness 1 --dt 0.01 --backend cpu \
               --outlet 0,0,-1,0,0,-1";
    sandbox.json(&format!(
        "{run} --steps 2000 --every 2000 -o all.dump --checkpoint a.ckpt"
    ));
    sandbox.json("run --resume a.ckpt --steps 1 --backend cpu");
    assert_eq!(
        ids_and_types(&sandbox.text("all.dump")),
        ["1 1", "2 1", "2 1", "2 1"]
    );
    for name in ["end.dump", "end.data"] {
        sandbox.json(&format!("{run} --steps 2000 -o {name}"));
        assert_eq!(sandbox.frames(name).unwrap()[0].ids, Some(vec![2]));
    }
}

#[test]
fn ids_and_types_count_from_1_in_both_formats() {
    let sandbox = Sandbox::with("a.csv", "id,type,x,y,z,r\n4,1,0,0,0,1\n-1,0,3,0,0,1\n");
    for name in ["a.dump", "a.data"] {
        assert!(warnings(&sandbox, &format!("convert a.csv {name}")).contains("raised by 2"));
        assert_eq!(ids_and_types(&sandbox.text(name)), ["6 2", "1 1"]);
    }
    let types = |name| sandbox.frames(name).unwrap().remove(0).types;
    assert_eq!(types("a.dump"), types("a.csv"));

    sandbox.write("b.csv", "frame,id,x,y,z\n0,1,0,0,0\n1,0,0,0,0\n");
    assert!(warnings(&sandbox, "convert b.csv b.dump").contains("ids below 1"));
}

#[test]
fn a_dump_keeps_its_numbering_as_bodies_come_and_go_and_it_is_resumed() {
    let sandbox = Sandbox::new();
    let path = sandbox.path("a.dump");
    let mut mark = Vec::new();
    for bodies in [
        &[][..],
        &[(0, "sand"), (1, "glass")],
        &[(2, "sand")],
        &[(3, "clay"), (2, "sand")],
    ] {
        let spheres = vec![Sphere::new([0.0; 3], 1.0); bodies.len()];
        let mut frame = Frame::new(Geometry::Spheres(spheres));
        frame.ids = Some(bodies.iter().map(|&(id, _)| id).collect());
        frame.types = Some(bodies.iter().map(|&(_, name)| name).collect());
        let mut output = Output::resume(&path, &mark).unwrap();
        output.append_frame(&frame).unwrap();
        mark = output.mark().unwrap();
    }
    let expected = ["1 2", "2 1", "3 2", "4 3", "3 2"];
    assert_eq!(ids_and_types(&sandbox.text("a.dump")), expected);
    mark.pop();
    let error = Output::resume(&path, &mark).unwrap_err();
    assert!(error.to_string().contains("damaged"));
}

#[test]
fn a_trajectory_of_the_first_release_goes_on_as_it_began() {
    let dump = "ITEM: TIME\n0.5\nITEM: TIMESTEP\n4\nITEM: NUMBER OF ATOMS\n1\n\
        ITEM: BOX BOUNDS ss ss ss\n-2.0 4.000000000000001\n-1.0 5.000000000000001\n\
        0.0 6.000000000000001\n\
        ITEM: ATOMS id type x y z radius mass hx hy hz quati quatj quatk quatw\n\
        0 0 1.0 2.0 3.0 3.0 5.0 1.0 2.0 2.0 0.0 0.0 0.0 1.0\n";
    let xyz = "1\nProperties=species:S:1:pos:R:3:radius:R:1:masses:R:1:id:I:1:type:I:1:\
        half_extents:R:3:orientation:R:4 pbc=\"F F F\" Step=4 Time=0.5\n\
        X 1.0 2.0 3.0 3.0 5.0 0 0 1.0 2.0 2.0 0.0 0.0 0.0 1.0\n";
    for (name, text) in [("a.dump", dump), ("a.xyz", xyz)] {
        let sandbox = Sandbox::with(name, text);
        let mut checksum = flate2::Crc::new();
        checksum.update(text.as_bytes());
        let mut mark = vec![1, 0, 0, text.len() as i64, checksum.sum().into()];
        for _ in 0..2 {
            let mut output = Output::resume(sandbox.path(name), &mark).unwrap();
            output.append_frame(&frame("a.csv", BOX)).unwrap();
            mark = output.mark().unwrap();
        }
        assert_eq!(sandbox.text(name), text.repeat(3));
    }
}

#[test]
fn types_masses_and_shapes_have_the_names_that_ovito_knows() {
    let sandbox = Sandbox::with("a.csv", BOX);
    sandbox.json("convert a.csv a.xyz");
    let text = sandbox.text("a.xyz");
    assert!(text.contains("=type:I:1:pos:R:3:species:S:1:"), "{text}");
    assert!(text.contains(":mass:R:1:aspherical_shape:R:3 "), "{text}");
    assert!(text.ends_with(" 5.0 1.0 2.0 2.0\n"), "{text}");
    assert_eq!(sandbox.frames("a.xyz").unwrap(), [frame("a.csv", BOX)]);
    sandbox.json("convert a.csv a.dump");
    let text = sandbox.text("a.dump");
    assert!(text.contains(" c_shape[1] c_shape[2] c_shape[3] time\n"));
    assert!(text.ends_with(" 1.0 2.0 2.0 0.5 # type 0\n"), "{text}");
}

#[test]
fn gsd_has_a_type_for_each_shape_and_the_bodies_get_their_own_types_back() {
    let sandbox = Sandbox::new();
    let mut original = sample(0);
    let bounds = [3.0, 0.5, 7.0].map(|radius| Sphere::new([0.0; 3], radius));
    original.geometry = Geometry::Spheres(bounds.to_vec());
    let large = Form::cuboid([2.0, 3.0, 6.0]);
    original.forms = Some(vec![Form::cuboid([1.0, 2.0, 2.0]), Form::SPHERE, large]);
    original.single_precision = true;
    for (types, written) in [
        (Some(["a", "b", "c"]), ["a", "b", "c"]),
        (Some(["a", "a_1", "a"]), ["a_2", "a_3", "a_1"]),
        (None, ["A_1", "A_2", "A_3"]),
    ] {
        original.types = types.map(|names| names.into_iter().collect());
        write(&sandbox, "a.gsd", &[original.clone()]).unwrap();
        assert_eq!(gsd_texts(&sandbox, "a.gsd", "particles/types"), written);
        assert_eq!(sandbox.frames("a.gsd").unwrap(), [original.clone()]);
    }
    let shapes = gsd_texts(&sandbox, "a.gsd", "particles/type_shapes");
    assert_eq!(shapes[0], "{}");
    let shape: Value = serde_json::from_str(&shapes[2]).unwrap();
    assert_eq!(shape["type"], "ConvexPolyhedron");
    let corners: [[f64; 3]; 8] = serde_json::from_value(shape["vertices"].clone()).unwrap();
    for (at, corner) in corners.iter().enumerate() {
        assert_eq!(corner.map(f64::abs), [2.0, 3.0, 6.0]);
        assert!(!corners[..at].contains(corner));
    }

    let rows: String = (1..=1001)
        .map(|size| format!("0,0,0,{size},1,1\n"))
        .collect();
    sandbox.write("many.csv", format!("x,y,z,hx,hy,hz\n{rows}"));
    assert!(warnings(&sandbox, "convert many.csv many.gsd").contains("will see spheres"));
    let forms = |name| sandbox.frames(name).unwrap().remove(0).forms;
    assert_eq!(forms("many.gsd"), forms("many.csv"));
}

#[test]
fn a_gsd_position_is_below_the_upper_face_or_gives_a_warning() {
    let sandbox = Sandbox::with("a.csv", "x,y,z\n0,0,0\n3,1,2\n");
    for (option, expected) in [
        ("", [3.0, 1.0, 2.0]),
        ("--box=-3,-2,-4,3,2,4", [3_f32.next_down().into(), 1.0, 2.0]),
    ] {
        let warned = warnings(&sandbox, &format!("convert a.csv a.gsd {option}"));
        assert!(!warned.contains("outside"), "{warned}");
        let read = sandbox.frames("a.gsd").unwrap().remove(0);
        assert_eq!(read.geometry.spheres().unwrap()[1].centre, expected);
        assert!((0..3).all(|axis| expected[axis] < read.domain.max()[axis]));
    }
    let warned = warnings(&sandbox, "convert a.csv a.gsd --box=-2,-2,-4,2,2,4");
    assert!(warned.contains("outside the box"), "{warned}");
    let read = sandbox.frames("a.gsd").unwrap().remove(0);
    assert_eq!(read.geometry.spheres().unwrap()[1].centre, [3.0, 1.0, 2.0]);
}

#[test]
fn a_data_file_that_lammps_would_reject_gives_a_warning() {
    let table = |row| format!("id,x,y,z,r,mass\n1,0,0,0,0.5,1\n{row}\n");
    let convert = "convert a.csv a.data --box=0,0,0,4,4,4";
    for (row, phrase) in [
        ("7,1,1,1,0.5,0", "atom 7 has no mass"),
        ("7,5,1,1,0.5,1", "x is not periodic"),
        ("7,1,4,1,0.5,1", "y is not periodic"),
        ("7,1,1,-1,0.5,1", "z is not periodic"),
        ("2147483648,1,1,1,0.5,1", "id above"),
    ] {
        let warned = warnings(&Sandbox::with("a.csv", table(row)), convert);
        assert!(
            warned.contains(phrase) && warned.lines().count() == 1,
            "{warned}"
        );
    }
    let sandbox = Sandbox::with("a.csv", table("7,5,1,1,0.5,1"));
    assert_eq!(warnings(&sandbox, &format!("{convert} --periodic x")), "");
    Sandbox::with("a.csv", table("7,1,1,1,1e-120,1")).refuses(convert, &["body 1", "density"]);

    // At y = 3, this box reaches from x = 1.5 to 5.5.
    for (x, is_outside) in [(5.0, false), (1.0, true)] {
        let bounds = "xy xz yz ff pp pp\n0 6 2\n0 4 0\n0 4 0";
        let text = crate::sandbox::dump(bounds, "x y z", &[&format!("{x} 3 1")]);
        let warned = warnings(&Sandbox::with("a.dump", text), "convert a.dump a.data");
        assert_eq!(warned.contains("outside"), is_outside, "{warned}");
    }
}
