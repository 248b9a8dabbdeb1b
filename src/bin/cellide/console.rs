//! Standard output and standard error: results, warnings and progress. Of many ranks, only the
//! first prints.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::io::{ErrorKind, Write};
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use indicatif::{MultiProgress, ProgressBar, ProgressFinish, ProgressStyle};

use crate::{Result, flags, launch};

/// Every bar on show, so that a note can be printed clear of them.
static BARS: LazyLock<MultiProgress> = LazyLock::new(MultiProgress::new);

/// Prints a line of the result. A closed pipe, as after `| head`, is not an error.
pub fn print(text: impl Display) -> Result {
    if !launch::is_root() {
        return Ok(());
    }
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => {
            Err(format!("standard output: {error}").into())
        }
        _ => Ok(()),
    }
}

/// Prints a line on standard error. If that fails there is nowhere left to say so.
pub fn note(text: impl Display) {
    if launch::is_root() {
        BARS.suspend(|| writeln!(std::io::stderr(), "{text}").ok());
    }
}

/// A bar for `length` units of work, or a spinner for an unknown amount. It shows only on a
/// terminal, and clears itself when dropped.
pub fn progress(message: &'static str, length: Option<u64>) -> ProgressBar {
    if !launch::is_root() {
        return ProgressBar::hidden();
    }
    let (bar, template) = match length {
        Some(length) => (
            ProgressBar::new(length),
            "{msg} {wide_bar} {pos}/{len}, {eta} left",
        ),
        None => (ProgressBar::no_length(), "{spinner} {msg} {elapsed}"),
    };
    let bar = BARS
        .add(bar)
        .with_message(message)
        .with_finish(ProgressFinish::AndClear);
    bar.set_style(ProgressStyle::with_template(template).expect("both templates are valid"));
    if !bar.is_hidden() {
        bar.enable_steady_tick(Duration::from_millis(200));
    }
    bar
}

/// Sends the library's warnings to standard error.
pub fn show_warnings() {
    if log::set_logger(&Warnings).is_ok() {
        log::set_max_level(log::LevelFilter::Warn);
    }
}

struct Warnings;

impl log::Log for Warnings {
    fn enabled(&self, metadata: &log::Metadata) -> bool {
        metadata.target().starts_with("cellide")
    }

    fn log(&self, record: &log::Record) {
        if self.enabled(record.metadata()) {
            // Each warning is shown once. A trajectory would otherwise repeat it for every frame.
            static GIVEN: Mutex<BTreeSet<String>> = Mutex::new(BTreeSet::new());
            let text = flags::in_message(&format!("warning: {}", record.args()));
            if GIVEN
                .lock()
                .is_ok_and(|mut given| given.insert(text.clone()))
            {
                note(text);
            }
        }
    }

    fn flush(&self) {}
}
