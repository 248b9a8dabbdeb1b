//! `generate`, `info`, the help, and overriding keys with `--set`.

use crate::sandbox::Sandbox;

#[test]
fn generated_files_hold_the_scene_that_bench_times() {
    let sandbox = Sandbox::new();
    for scene in ["uniform", "clustered", "poly"] {
        let bench = sandbox.json(&format!(
            "bench {scene} --bodies 2000 --seed 3 --backend cpu"
        ));
        let search = &bench["searches"][0];
        assert_eq!(search["verified_against"][0], "brute force on 2000 bodies");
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
fn the_version_and_completions_are_printed() {
    let sandbox = Sandbox::new();
    let printed = |arguments: &str| String::from_utf8(sandbox.run(arguments).stdout).unwrap();
    let version = concat!("cellide ", env!("CARGO_PKG_VERSION"), "\n");
    assert_eq!(printed("--version"), version);
    for shell in ["bash", "elvish", "fish", "powershell", "zsh"] {
        let script = printed(&format!("completions {shell}"));
        assert!(script.contains("scale-radii"), "{shell}");
    }
}

#[test]
fn set_overrides_a_scenes_key_and_an_option_overrides_that() {
    let sandbox = Sandbox::new();
    let hash = |options: &str| {
        let summary = sandbox.json(&format!("run gas --bodies 30 --steps 1 {options}"));
        summary["state_hash"].clone()
    };
    assert_ne!(hash("--set seed=7"), hash(""));
    assert_eq!(hash("--set seed=7"), hash("--set seed=3 --seed 7"));
    sandbox.refuses("run gas --set sede=7", &["sede"]);
    sandbox.write("a.csv", "0,0,0,1\n");
    sandbox.refuses("run --set bodies.file='a.csv' gas -o a.csv", &["input"]);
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
