use crate::sandbox::Sandbox;

#[test]
fn generated_files_hold_the_scene_that_bench_times() {
    let sandbox = Sandbox::new();
    for scene in ["uniform", "clustered", "poly"] {
        let bench = sandbox.json(&format!(
            "bench {scene} --bodies 2000 --seed 3 --backend cpu"
        ));
        let search = &bench["searches"][0];
        assert_eq!(search["verified"][0], "brute force on 2000 bodies");
        assert!(search["stages"][0]["seconds"].is_f64());
        assert!(
            (800..2600).contains(&search["pairs"].as_u64().unwrap()),
            "{search}"
        );
        for (seed, name) in [(3, "a.csv"), (3, "a.npy"), (4, "a.npy")] {
            sandbox.json(&format!(
                "generate {scene} --bodies 2e3 --seed {seed} --output {name}"
            ));
            let hash = &sandbox.json(&format!("pairs {name}"))["hash"];
            assert_eq!(*hash == search["hash"], seed == 3, "{scene} as {name}");
        }
    }
    sandbox.refuses("generate uniform --bodies 1e12 --output a.csv", &["limit"]);
}

#[test]
fn info_gives_the_threads_and_limits() {
    let info = Sandbox::new().json("info --threads 3");
    assert_eq!(
        [&info["threads"], &info["max_bodies"]],
        [3, cellide::MAX_BODIES]
    );
}

#[test]
fn a_closed_pipe_is_no_failure() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let sandbox = Sandbox::with("a.csv", "0,0,0,1\n");
    let output = sandbox
        .command("pairs a.csv")
        .stdout(writer)
        .output()
        .unwrap();
    assert!(
        output.status.success() && output.stderr.is_empty(),
        "{output:?}"
    );
}
