//! Writing frames and pairs, and the output paths that are refused.

use cellide::Sphere;
use cellide::io::{Frame, Geometry, Output};

use crate::sandbox::{Sandbox, npy};

const TOUCHING: &str = "x,y,z,r\n0,0,0,1\n9,0,0,1\n1,0,0,1\n";

fn full_frame(shift: f64) -> Frame {
    let spheres = [1e-300, 0.1, 1.0 / 3.0].map(|x| Sphere::new([x + shift, -1e21, 7.0], x));
    let mut frame = Frame::new(Geometry::Spheres(spheres.to_vec()));
    frame.velocities = Some(vec![[0.1, 0.2, 0.3]; 3]);
    frame.masses = Some(vec![1.0, 2.0, 3.0]);
    frame.ids = Some(vec![5, -1, 1 << 40]);
    frame.types = Some(["=1+1", "a, \"b\" # c", "'@home"].into_iter().collect());
    frame.images = Some(vec![[-1, 0, 2]; 3]);
    frame
}

#[test]
fn csv_keeps_every_bit_and_text_stays_text() {
    let sandbox = Sandbox::new();
    let frame = full_frame(0.0);
    Output::new(sandbox.path("a.csv"))
        .unwrap()
        .write_frame(&frame)
        .unwrap();
    assert_eq!(sandbox.frames("a.csv").unwrap(), [frame]);
    let text = sandbox.text("a.csv");
    assert!(
        text.starts_with("x,y,z,r,vx,vy,vz,mass,") && text.contains(",\"'=1+1\","),
        "{text}"
    );
}

#[test]
fn trajectories_read_back_after_every_frame() {
    let sandbox = Sandbox::new();
    let mut outputs = ["a.csv", "a.npy"].map(|name| Output::new(sandbox.path(name)).unwrap());
    let mut frames = Vec::new();
    let mut geometries = Vec::new();
    for step in 0..12 {
        let mut frame = full_frame(step as f64);
        (frame.step, frame.time) = (Some(10 * step), Some(0.1 * step as f64));
        outputs
            .iter_mut()
            .for_each(|output| output.append_frame(&frame).unwrap());
        geometries.push(Frame::new(frame.geometry.clone()));
        frames.push(frame);
        assert_eq!(sandbox.frames("a.csv").unwrap(), frames);
        assert_eq!(sandbox.frames("a.npy").unwrap(), geometries);
    }
    let mut refused = frames[0].clone();
    refused.types = Some(["a\nb"; 3].into_iter().collect());
    assert!(outputs[0].append_frame(&refused).is_err());
    assert!(
        outputs[1]
            .append_frame(&Frame::new(Geometry::Spheres(Vec::new())))
            .is_err()
    );
    assert_eq!(sandbox.frames("a.csv").unwrap(), frames);
    assert_eq!(sandbox.frames("a.npy").unwrap(), geometries);
    assert_eq!(sandbox.json("pairs a.csv --frame 11")["bodies"], 3);
}

#[test]
fn pairs_are_a_u32_array() {
    let sandbox = Sandbox::with("a.csv", TOUCHING);
    sandbox.json("pairs a.csv --output p.npy");
    let written = std::fs::read(sandbox.path("p.npy")).unwrap();
    let unspaced = |bytes: Vec<u8>| {
        String::from_utf8_lossy(&bytes)
            .replace(' ', "")
            .replace(",)", ")")
    };
    assert_eq!(
        unspaced(written),
        unspaced(npy("<u4", false, "(1, 2)", [0, 0, 0, 0, 2, 0, 0, 0]))
    );
}

#[test]
fn a_failure_leaves_the_old_file_and_no_other() {
    let sandbox = Sandbox::with("a.csv", TOUCHING);
    sandbox.write("old.csv", "precious");
    sandbox.refuses(
        "pairs a.csv --max-pairs 0 --output old.csv",
        &["--max-pairs"],
    );
    let mut frame = full_frame(0.0);
    frame.types = Some(["a\nb"; 3].into_iter().collect());
    assert!(
        Output::new(sandbox.path("old.csv"))
            .unwrap()
            .write_frame(&frame)
            .is_err()
    );
    assert_eq!(sandbox.text("old.csv"), "precious");
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 2);
}

#[test]
fn bad_outputs_are_refused() {
    let sandbox = Sandbox::with("a.csv", TOUCHING);
    sandbox.write("b.csv", TOUCHING);
    sandbox.refuses("pairs a.csv --output ./a.csv", &["also an input"]);
    sandbox.refuses(
        "pairs a.csv --against b.csv --output b.csv",
        &["also an input"],
    );
    sandbox.refuses("pairs a.csv --output p.xlsx", &["p.xlsx", ".csv"]);
    sandbox.refuses(
        "pairs a.csv --output nowhere/p.csv",
        &["nowhere", "does not exist"],
    );
    assert_eq!(
        [sandbox.text("a.csv"), sandbox.text("b.csv")],
        [TOUCHING; 2]
    );
}
