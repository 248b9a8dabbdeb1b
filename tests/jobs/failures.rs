//! Real signals, kills and failed writes.

use std::io::Write;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use cellide::Checkpoint;
use rand::rngs::Xoshiro256PlusPlus;
use rand::{RngExt, SeedableRng};

use crate::sandbox::assert_refused;
use crate::{Sandbox, assert_same_files, contents, names_with, run};

const GAS: &str =
    "gas --bodies 30 -o a.xyz --every 3 --series s.csv --sample-every 2 --speeds v.csv";
const FILES: &[&str] = &["a.xyz", "s.csv", "v.csv"];

/// A run that goes on until it is ended, as it is when dropped.
pub struct Endless(Child);

impl Endless {
    pub fn start(sandbox: &Sandbox, options: &str) -> Self {
        let mut command = sandbox.command(&format!(
            "run {options} --steps 1e12 --backend cpu --threads 1"
        ));
        Self(command.stderr(Stdio::null()).spawn().unwrap())
    }

    pub fn wait_until(&mut self, has_happened: impl Fn() -> bool) {
        let started = Instant::now();
        while !has_happened() {
            assert!(self.0.try_wait().unwrap().is_none() && started.elapsed().as_secs() < 120);
            std::thread::sleep(Duration::from_millis(2));
        }
    }

    fn send(&self, signal: &str) {
        let script = format!("kill -{signal} {}", self.0.id());
        let status = Command::new("sh").args(["-c", &script]).status();
        assert!(status.unwrap().success());
    }

    /// Waits for the process to end, and returns the signal that ended it.
    fn fatal_signal(&mut self) -> Option<i32> {
        let started = Instant::now();
        loop {
            if let Some(status) = self.0.try_wait().unwrap() {
                return status.signal();
            }
            assert!(started.elapsed().as_secs() < 120);
            std::thread::sleep(Duration::from_millis(2));
        }
    }
}

impl Drop for Endless {
    fn drop(&mut self) {
        self.0.kill().ok();
        self.0.wait().ok();
    }
}

fn assert_goes_on_as_if_it_never_stopped(sandbox: &Sandbox) {
    let summary = run(sandbox, "--resume c --steps 8");
    let whole = Sandbox::new();
    assert_eq!(
        run(&whole, &format!("{GAS} --steps {}", summary["steps"])),
        summary
    );
    assert_same_files(&whole, sandbox, FILES);
}

#[test]
fn a_signal_writes_the_checkpoint() {
    for (signal, status) in [("INT", 130), ("TERM", 143)] {
        let sandbox = Sandbox::new();
        let mut endless = Endless::start(&sandbox, &format!("{GAS} --checkpoint c"));
        endless.wait_until(|| sandbox.path("s.csv").exists());
        endless.send(signal);
        assert_eq!(endless.0.wait().unwrap().code(), Some(status));
        assert_goes_on_as_if_it_never_stopped(&sandbox);
    }
}

#[test]
fn a_second_signal_ends_a_long_step_and_leaves_the_old_checkpoint() {
    let sandbox = Sandbox::new();
    run(
        &sandbox,
        "gas --bodies 50 --solver event --dt 1e6 --steps 0 --checkpoint c",
    );
    let before = std::fs::read(sandbox.path("c")).unwrap();
    let mut endless = Endless::start(&sandbox, "--resume c --series s.csv");
    endless.wait_until(|| sandbox.path("s.csv").exists());
    // A signal that comes before the step has begun would end the run with a new checkpoint.
    std::thread::sleep(Duration::from_millis(300));
    endless.send("INT");
    endless.send("TERM");
    assert!(matches!(endless.fatal_signal(), Some(2 | 15)));
    assert!(std::fs::read(sandbox.path("c")).unwrap() == before);
    assert_eq!(names_with(&sandbox, ".cellide"), [""; 0]);
}

#[test]
fn an_interrupted_command_leaves_the_folder_as_it_was() {
    for (arguments, signal, number) in [
        ("convert /dev/stdin out.xyz", "INT", 2),
        ("convert /dev/stdin out.pvd", "TERM", 15),
        (
            "pairs /dev/stdin --all-frames --radius 0.1 --backend cpu -o out.csv",
            "INT",
            2,
        ),
    ] {
        let sandbox = Sandbox::new();
        for name in ["out.xyz", "out.pvd", "out.csv"] {
            sandbox.write(name, "old");
        }
        let before = contents(&sandbox);
        let mut command = sandbox.command(&format!("{arguments} --format xyz"));
        let mut endless = Endless(command.stdin(Stdio::piped()).spawn().unwrap());
        // More than is read at once. The pipe then stays open, so the command waits with its output
        // half written.
        let frame = format!("1\n{}\nA 0 0 0\n", "x".repeat(900_000));
        let mut pipe = endless.0.stdin.take().unwrap();
        pipe.write_all(frame.repeat(6).as_bytes()).unwrap();
        endless.wait_until(|| !names_with(&sandbox, ".cellide").is_empty());
        endless.send(signal);
        drop(pipe);
        assert_eq!(endless.fatal_signal(), Some(number), "{arguments}");
        assert_eq!(contents(&sandbox), before, "{arguments}");
    }
}

#[test]
fn kills_at_random_moments_lose_and_double_nothing() {
    let mut random = Xoshiro256PlusPlus::seed_from_u64(6);
    // The first is mostly killed between checkpoints, and the second while it writes one.
    for interval in ["--checkpoint-every 7", "--checkpoint-seconds 1e-9"] {
        let sandbox = Sandbox::new();
        let mut options = format!("{GAS} --checkpoint c {interval}");
        for _ in 0..8 {
            let before = Checkpoint::open(sandbox.path("c")).ok();
            let mut endless = Endless::start(&sandbox, &options);
            endless.wait_until(|| Checkpoint::open(sandbox.path("c")).ok() != before);
            std::thread::sleep(Duration::from_micros(random.random_range(0..20_000)));
            drop(endless);
            Checkpoint::open(sandbox.path("c")).unwrap();
            options = "--resume c".to_owned();
        }
        assert_goes_on_as_if_it_never_stopped(&sandbox);
    }
}

/// No file can grow past this many blocks, as on a full disk.
fn run_within(sandbox: &Sandbox, blocks: u32, options: &str) -> std::process::Output {
    let script =
        format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" run {options} --backend cpu");
    let mut command = Command::new("sh");
    command.args(["-c", &script, env!("CARGO_BIN_EXE_cellide")]);
    command.current_dir(sandbox.path("")).output().unwrap()
}

#[test]
fn a_full_disk_leaves_the_last_checkpoint_whole() {
    let sandbox = Sandbox::new();
    run(&sandbox, "gas --bodies 30 --steps 5 --checkpoint c");
    let before = std::fs::read(sandbox.path("c")).unwrap();
    assert_refused(
        &run_within(&sandbox, 2, "--resume c --steps 5"),
        &["c: ", "too large"],
    );
    assert!(std::fs::read(sandbox.path("c")).unwrap() == before);
    assert_eq!(sandbox.path("").read_dir().unwrap().count(), 1);
}

#[test]
fn a_trajectory_that_filled_the_disk_goes_on_once_there_is_room() {
    let sandbox = Sandbox::new();
    let output = run_within(
        &sandbox,
        80,
        &format!("{GAS} --steps 1000 --checkpoint c --checkpoint-every 7"),
    );
    assert_refused(&output, &["a.xyz", "too large"]);
    assert_goes_on_as_if_it_never_stopped(&sandbox);
}
