//! What `pairs` writes beyond the bare list.

use cellide::{Backend, PairFinder, Sphere};
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::sandbox::{Sandbox, dump};

fn two_frames() -> Sandbox {
    let frame = |rows| dump("pp pp pp\n0 10\n0 10\n0 10", "id x y z radius", rows);
    let first = frame(&["30 0.5 5 5 1", "20 5 5 5 1", "10 9 5 5 1"]);
    Sandbox::with(
        "a.dump",
        first + &frame(&["30 3 5 5 1", "20 5 5 5 1", "10 6 5 5 1"]),
    )
}

#[test]
fn every_frame_gets_its_ids_distances_and_clusters() {
    let sandbox = two_frames();
    let summary =
        sandbox.json("pairs a.dump --all-frames --ids --distances -o p.csv --per-body b.csv");
    assert_eq!(summary["pairs"], 3);
    assert_eq!(summary["frames"][0]["clusters"], 2);
    assert_eq!(summary["frames"][1]["largest_cluster"], 3);
    assert_eq!(
        summary["frames"][1]["hash"],
        sandbox.json("pairs a.dump --frame 1")["hash"]
    );
    assert_eq!(
        sandbox.text("p.csv"),
        "frame,i,j,id_i,id_j,distance,gap\n0,0,2,30,10,1.5,-0.5\n1,0,1,30,20,2,0\n1,1,2,20,10,1,-1\n"
    );
    assert_eq!(
        sandbox.text("b.csv"),
        "frame,i,id,contacts,cluster,cluster_size\n0,0,30,1,0,2\n0,1,20,0,1,1\n0,2,10,1,0,2\n\
         1,0,30,1,0,3\n1,1,20,2,0,3\n1,2,10,1,0,3\n"
    );
}

#[test]
fn a_second_file_stands_still_or_keeps_step() {
    let sandbox = two_frames();
    sandbox.write("probe.csv", "x,y,z,r\n2.5,5,5,0.25\n");
    let summary = sandbox.json("pairs a.dump --all-frames --against probe.csv");
    assert_eq!([0, 1].map(|at| &summary["frames"][at]["pairs"]), [0, 1]);
    assert_eq!(
        sandbox.json("pairs a.dump --all-frames --against a.dump")["pairs"],
        12
    );
    sandbox.refuses(
        "pairs probe.csv --all-frames --against a.dump",
        &["more frames"],
    );
    sandbox.refuses("pairs probe.csv --ids -o p.csv", &["probe.csv has no ids"]);
    sandbox.refuses("pairs a.dump --distances -o p.npy", &["p.npy", ".csv"]);
    sandbox.refuses("pairs a.dump -o p.csv --per-body ./p.csv", &["two outputs"]);
    sandbox.refuses("pairs probe.csv --per-body probe.csv", &["also an input"]);
}

#[test]
fn clusters_agree_with_spreading_the_lowest_index() {
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(3);
    let mut sphere = || Sphere::new([0; 3].map(|_| rng.random_range(0.0..8.0)), 0.5);
    let spheres: Vec<Sphere<f64>> = (0..300).map(|_| sphere()).collect();
    let mut finder = PairFinder::new(Backend::Cpu).unwrap();
    let pairs = finder.find(&spheres[..]).unwrap();
    let mut lowest = Vec::from_iter(0..300);
    for pair in (0..300).flat_map(|_| pairs.iter()) {
        let i = pair.i as usize;
        let j = pair.j as usize;
        [lowest[i], lowest[j]] = [lowest[i].min(lowest[j]); 2];
    }
    let roots = Vec::from_iter((0..300).filter(|&body| lowest[body] == body));
    let labels = lowest
        .iter()
        .map(|root| roots.binary_search(root).unwrap() as u32);
    let sizes = roots
        .iter()
        .map(|root| lowest.iter().filter(|&low| low == root).count() as u32);
    let clusters = pairs.clusters();
    assert!((10..200).contains(&roots.len()));
    assert_eq!(clusters.labels(), Vec::from_iter(labels));
    assert_eq!(clusters.sizes(), Vec::from_iter(sizes));
}
