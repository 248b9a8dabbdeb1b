//! The methods of `cellide pairs`, and their comparison by `cellide bench`.

use serde_json::Value;

use crate::sandbox::{Sandbox, dump};

const METHODS: [&str; 4] = ["brute", "sweep", "tree", "orthtree"];

/// A frame in a tilted, periodic box.
fn tilted(shift: usize) -> String {
    let row = |n: usize| {
        let [x, y, z] = [37, 53, 71].map(|step| ((n * n + shift) * step % 101) as f64 / 10.0);
        format!("{x} {y} {z} 0.9")
    };
    let rows: Vec<_> = (0..50).map(row).collect();
    let rows: Vec<_> = rows.iter().map(String::as_str).collect();
    let bounds = "xy xz yz pp pp pp\n0 13 2\n0 11 1\n0 10 1";
    dump(bounds, "x y z radius", &rows)
}

#[test]
fn every_method_takes_the_grids_options() {
    let sandbox = Sandbox::with("t.dump", tilted(0) + &tilted(9));
    sandbox.write("flat.csv", "x,y,r\n0.2,1,0.5\n9.7,1,0.5\n5,5,1\n5,7,1\n");
    for scene in ["poly", "rods"] {
        sandbox.json(&format!(
            "generate {scene} --bodies 200 --output {scene}.npy"
        ));
    }
    for options in [
        "poly.npy --margin 0.3 --cell-size 2 --repeat 2",
        "poly.npy --against rods.npy --margin 2",
        "rods.npy",
        "t.dump --all-frames",
        "t.dump --periodic xz --against poly.npy --box=0,0,0,9,9,9",
        "flat.csv --box=0,0,10,10 --periodic x",
    ] {
        let list = |method: &str| {
            sandbox.json(&format!("pairs {options} --method {method} -o out.csv"));
            sandbox.text("out.csv")
        };
        let expected = list("grid");
        assert!(expected.lines().count() > 2, "{options}");
        for method in METHODS {
            assert!(list(method) == expected, "{options} with {method}");
        }
    }
    for method in METHODS {
        let command = format!("pairs poly.npy --method {method}");
        sandbox.refuses(&format!("{command} --max-pairs 3"), &["3"]);
        sandbox.refuses(
            &format!("{command} --backend gpu"),
            &[method, "only on the CPU"],
        );
    }
}

#[test]
fn stats_count_the_work() {
    let sandbox = Sandbox::new();
    sandbox.json("generate uniform --bodies 1000 --output a.npy");
    for method in METHODS {
        let summary = sandbox.json(&format!("pairs a.npy --stats --method {method}"));
        let count = |name: &str| summary["stats"][name].as_u64().unwrap();
        assert_eq!(summary["pairs"], count("hits"));
        assert!((count("hits")..=499_500).contains(&count("tests")));
        assert_eq!(count("tests") == 499_500, method == "brute", "{summary}");
        let has_nodes = ["depth", "nodes", "nodes_visited"].map(|name| count(name) > 0);
        assert_eq!(
            has_nodes == [true; 3],
            method.ends_with("tree"),
            "{summary}"
        );
    }
    let text = String::from_utf8(sandbox.run("pairs a.npy --stats").stdout).unwrap();
    assert!(
        text.contains("stages ") && text.contains("use --method tree"),
        "{text}"
    );
}

fn rows(results: &Value) -> &[Value] {
    results["comparisons"][0]["methods"].as_array().unwrap()
}

#[test]
fn bench_compares_the_methods_on_a_file() {
    let sandbox = Sandbox::with("t.dump", tilted(0));
    sandbox.write("beyond.csv", "x,y,r\n-3,1,1\n-2,1,1\n");
    for file in ["t.dump --scale-radii 1.2", "beyond.csv --box=0,0,5,5"] {
        let results = sandbox.json(&format!("bench --input {file}"));
        let listed = sandbox.json(&format!("pairs {file}"));
        assert_eq!(results["comparisons"][0]["hash"], listed["hash"]);
        assert_eq!(rows(&results).len(), 8);
        for row in &rows(&results)[1..] {
            let times = row["seconds"].as_object().unwrap();
            assert!(times.values().all(Value::is_f64), "{row}");
        }
    }
    sandbox.refuses("bench --methods gas", &["simulations"]);
    sandbox.refuses("bench --methods --bodies 0", &["no bodies"]);
    sandbox.refuses("bench --methods --backend gpu", &["on the CPU"]);
    sandbox.refuses("bench --radius 1", &["--input"]);
}

#[test]
fn slow_searches_are_skipped_and_the_rest_is_drawn() {
    let sandbox = Sandbox::new();
    for (sizes, title) in [("200", "poly: query"), ("200,300", "poly: query, µs")] {
        let command =
            format!("bench --methods=brute,grid poly --bodies {sizes} --time-limit 1e-12");
        let results = sandbox.json(&command);
        let brute = &rows(&results)[0];
        assert!(brute["seconds"]["pairs"].is_null() && brute["estimated_pairs_seconds"].is_f64());
        assert_eq!(brute["queries"], 50);
        let text = String::from_utf8(sandbox.run(&command).stdout).unwrap();
        assert!(text.contains("brute: all pairs skipped"), "{text}");
        sandbox.write("b.json", results.to_string());
        assert_eq!(sandbox.json("plot b.json -o b.svg")["panels"][1], title);
        assert!(sandbox.text("b.svg").contains("brute"));
    }
}
