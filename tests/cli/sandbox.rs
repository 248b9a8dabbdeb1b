//! A scratch folder in which to run the binary.

use std::path::PathBuf;
use std::process::{Command, Output};

use cellide::io::{Frame, ReadOptions};
use serde_json::Value;

pub struct Sandbox(tempfile::TempDir);

impl Sandbox {
    pub fn new() -> Self {
        Self(tempfile::tempdir().unwrap())
    }

    pub fn with(name: &str, contents: impl AsRef<[u8]>) -> Self {
        let sandbox = Self::new();
        sandbox.write(name, contents);
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn frames(&self, name: &str) -> cellide::Result<Vec<Frame>> {
        ReadOptions::new().open(self.path(name))?.collect()
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cellide"));
        command
            .current_dir(self.0.path())
            .args(arguments.split_whitespace());
        command
    }

    pub fn run(&self, arguments: &str) -> Output {
        self.command(arguments).output().unwrap()
    }

    /// Runs with `--json`, and expects success.
    #[track_caller]
    pub fn json(&self, arguments: &str) -> Value {
        let output = self.run(&format!("{arguments} --json"));
        assert!(output.status.success(), "{arguments}: {output:?}");
        serde_json::from_slice(&output.stdout).unwrap()
    }

    /// The pairs that `cellide pairs` writes, as `0,1 0,2`.
    #[track_caller]
    pub fn pairs(&self, arguments: &str) -> String {
        self.json(&format!("pairs {arguments} --output pairs.csv"));
        let text = self.text("pairs.csv");
        text.strip_prefix("i,j\n")
            .unwrap()
            .trim_end()
            .replace('\n', " ")
    }

    /// What a command that succeeds prints on standard error.
    #[track_caller]
    pub fn warnings(&self, arguments: &str) -> String {
        let output = self.run(arguments);
        assert!(output.status.success(), "{arguments}: {output:?}");
        String::from_utf8(output.stderr).unwrap()
    }

    #[track_caller]
    pub fn refuses(&self, arguments: &str, phrases: &[&str]) {
        assert_refused(&self.run(arguments), phrases);
    }
}

/// Status 1, no result, and a message with all the phrases.
#[track_caller]
pub fn assert_refused(output: &Output, phrases: &[&str]) {
    let message = String::from_utf8_lossy(&output.stderr);
    assert_eq!(
        output.status.code(),
        Some(1),
        "wanted {phrases:?}: {output:?}"
    );
    assert!(output.stdout.is_empty(), "{output:?}");
    for phrase in phrases {
        assert!(message.contains(phrase), "no {phrase:?} in {message}");
    }
}

/// The one frame of a file with these contents.
#[track_caller]
pub fn frame(name: &str, contents: impl AsRef<[u8]>) -> Frame {
    let mut frames = Sandbox::with(name, contents).frames(name).unwrap();
    assert_eq!(frames.len(), 1);
    frames.remove(0)
}

/// A `.npy` file, made by the format's specification.
pub fn npy(
    element: &str,
    is_fortran: bool,
    shape: &str,
    data: impl IntoIterator<Item = u8>,
) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': '{element}', 'fortran_order': {order}, 'shape': {shape}, }}");
    let mut bytes = b"\x93NUMPY\x01\x00\x76\x00".to_vec();
    bytes.extend(format!("{header:<117}\n").bytes().chain(data));
    bytes
}

/// One frame of a dump. `bounds` follows `BOX BOUNDS`.
pub fn dump(bounds: &str, columns: &str, rows: &[&str]) -> String {
    let count = rows.len();
    let rows: String = rows.iter().map(|row| format!("{row}\n")).collect();
    format!(
        "ITEM: TIMESTEP\n40\nITEM: NUMBER OF ATOMS\n{count}\nITEM: BOX BOUNDS {bounds}\nITEM: ATOMS {columns}\n{rows}"
    )
}
