//! Inputs that are too large are refused, and never abort the program.

use std::fs::File;

use crate::sandbox::Sandbox;

/// A file that starts with these bytes. The rest is a hole, which takes no room on the disk.
fn sparse(sandbox: &Sandbox, name: &str, start: &[u8], length: u64) {
    sandbox.write(name, start);
    let file = File::options().write(true).open(sandbox.path(name));
    file.unwrap().set_len(length).unwrap();
}

#[cfg(target_os = "linux")]
mod in_little_memory {
    use std::process::Command;

    use super::{Sandbox, sparse};
    use crate::sandbox::{assert_refused, npy};

    #[track_caller]
    fn refuses(sandbox: &Sandbox, megabytes: u32, arguments: &str, phrases: &[&str]) {
        let limit = 1000 * megabytes;
        let script = format!("ulimit -v {limit}; exec \"$0\" {arguments} --threads 1");
        let mut shell = Command::new("sh");
        shell.args(["-c", &script, env!("CARGO_BIN_EXE_cellide")]);
        let output = shell.current_dir(sandbox.path("")).output().unwrap();
        assert_refused(&output, phrases);
    }

    #[test]
    fn counts_are_refused_before_any_body_is_made() {
        let sandbox = Sandbox::with("one.toml", "bodies = { count = 400000000, packing = 0.2 }");
        // Either group would fit alone.
        let group = "[[bodies]]\ncount = 1000000\npacking = 0.2\n";
        sandbox.write("two.toml", group.repeat(2));
        for (arguments, phrase) in [
            ("run one.toml", "one.toml, line 1"),
            ("run two.toml", "2000000 bodies"),
            ("run bed --bodies 1e7", "10000000 bodies"),
            ("render gas --bodies 1e7 -o a.png", "10000000 bodies"),
            (
                "generate gas --lattice fcc --bodies 1e7 -o a.xyz",
                "10000000",
            ),
            ("generate level --bodies 4e8 -o a.npy", "400000000 bodies"),
            ("bench uniform --bodies 10,4e8", "400000000 bodies"),
            ("bench gas --bodies 1e7", "10000000 bodies"),
            ("bench --methods --bodies 4e8", "400000000 bodies"),
        ] {
            refuses(
                &sandbox,
                1000,
                arguments,
                &["out of memory", "need about", phrase],
            );
        }
    }

    #[test]
    fn large_files_are_refused() {
        let sandbox = Sandbox::new();
        sparse(&sandbox, "other.bin", b"ITEM: TIMESTEP", 1 << 36);
        refuses(
            &sandbox,
            1000,
            "run --resume other.bin",
            &["does not start as"],
        );
        sparse(&sandbox, "large.bin", b"CELLIDE\x1a", 1 << 36);
        refuses(
            &sandbox,
            1000,
            "run --resume large.bin",
            &["large.bin", "need about"],
        );
        let header = npy("<f4", true, "(10000000, 6)", []);
        sparse(&sandbox, "a.npy", &header, 128 + 240_000_000);
        refuses(&sandbox, 750, "pairs a.npy", &["a.npy", "need about"]);
    }

    #[test]
    fn an_allocation_that_no_check_foresaw_is_an_error() {
        // An array in Fortran's order is read whole, before its bodies are counted.
        let sandbox = Sandbox::new();
        let header = npy("<f8", true, "(100000000, 4)", []);
        sparse(&sandbox, "a.npy", &header, 1 << 32);
        refuses(
            &sandbox,
            400,
            "pairs a.npy",
            &["out of memory: the system refused"],
        );
    }
}

#[test]
fn sizes_in_files_are_checked_before_they_are_allocated() {
    let long = "a".repeat(900_000);
    let rows: String = (0..10_000).map(|n| format!("{n},0,0,0.5,t{n}\n")).collect();
    let sandbox = Sandbox::with("a.csv", format!("x,y,z,r,type\n0,0,0,0.5,{long}\n{rows}"));
    sandbox.refuses("convert a.csv a.gsd", &["900000 bytes", "10001 types"]);
    assert!(!sandbox.path("a.gsd").exists());

    sandbox.write("a.npy", b"\x93NUMPY\x02\x00\xff\xff\xff\xff{}");
    sandbox.refuses("pairs a.npy", &["a.npy", "4294967295 bytes"]);
    sparse(&sandbox, "a.json", b"{", 1 << 27);
    sandbox.refuses("plot a.json -o a.png", &["a.json", "64 MiB"]);
}

#[test]
fn a_wide_table_is_refused_by_its_first_rows() {
    let names: Vec<_> = (0..20_000).map(|n| format!("c{n}")).collect();
    let row = vec!["1"; names.len()].join(",") + "\n";
    let table = format!("{}\n{}", names.join(","), row.repeat(4));
    let sandbox = Sandbox::with("a.csv", format!("{table}1,a row that is never reached\n"));
    sandbox.refuses(
        "plot a.csv -o a.png",
        &["19999 columns", "36 panels", "--y"],
    );
    sandbox.write("a.csv", table);
    sandbox.refuses("plot a.csv -y z -o a.png", &["c49 and 19950 more"]);
    assert_eq!(
        sandbox.json("plot a.csv -y C19999 -o a.svg")["panels"][0],
        "C19999"
    );
}
