//! Text files that end without a line end, because they were typed so or were truncated.

use crate::data::data;
use crate::sandbox::{Sandbox, dump, frame};

const WARNING: &str = "has no line end";
const TABLE: &str = "x,y,z,r\n3,0,1,0.125\n4,0,1,0.25\n";

/// Files that say how many rows they have. The last value of each is `0.25`, below a longer one.
fn counted_files() -> [(&'static str, String); 3] {
    let rows = ["3 0 1 0.125", "4 0 1 0.25"];
    let bounds = "pp pp pp\n0 8\n0 8\n0 8";
    let xyz = "2\nProperties=pos:R:3:radius:R:1\n3 0 1 0.125\n4 0 1 0.25\n";
    let atoms = "Atoms\n\n1 1 1 1 3 0 0.125\n2 1 1 1 4 0 0.25\n";
    [
        ("a.dump", dump(bounds, "x y z radius", &rows)),
        ("a.xyz", xyz.to_owned()),
        ("a.data", data(atoms)),
    ]
}

#[test]
fn a_whole_file_is_read_with_one_warning() {
    let others = [
        ("a.csv", TABLE.to_owned()),
        (
            "a.data",
            data("Atoms\n\n1 1 1 3 0 1\n2 2 2 4 0 1\n\nMasses\n\n1 1\n2 0.25\n"),
        ),
    ];
    for (name, whole) in counted_files().into_iter().chain(others) {
        assert_eq!(frame(name, whole.trim_end()), frame(name, &whole));
        let warnings =
            |text: &str| Sandbox::with(name, text).warnings(&format!("convert {name} out.csv"));
        let given = warnings(whole.trim_end());
        let line = format!("line {} {WARNING}", whole.lines().count());
        assert_eq!(given.matches(&line).count(), 1, "{name}: {given}");
        assert!(given.contains("\"0.25\""), "{given}");
        assert!(!warnings(&whole).contains(WARNING), "{name}");
        assert!(!warnings(&format!("{} ", whole.trim_end())).contains(WARNING));
    }
}

#[test]
fn a_cut_before_the_last_value_is_an_error() {
    let sandbox = Sandbox::new();
    for (name, whole) in counted_files() {
        for length in 1..=whole.rfind("0.25").unwrap() {
            sandbox.write(name, &whole[..length]);
            assert!(sandbox.frames(name).is_err(), "{name} at {length} bytes");
        }
    }
    for length in TABLE.rfind('4').unwrap() + 1..=TABLE.rfind("0.25").unwrap() {
        sandbox.write("a.csv", &TABLE[..length]);
        assert!(sandbox.frames("a.csv").is_err(), "at {length} bytes");
    }
}

#[test]
fn the_whole_frames_of_a_killed_run_read_without_a_warning() {
    for (name, whole) in &counted_files()[..2] {
        let sandbox = Sandbox::with(name, format!("{whole}{}", &whole[..whole.len() - 7]));
        let warnings = sandbox.warnings(&format!("convert {name} out.csv --frame 0"));
        assert!(!warnings.contains(WARNING), "{warnings}");
        sandbox.refuses(&format!("convert {name} out.csv"), &["truncated"]);
    }
}
