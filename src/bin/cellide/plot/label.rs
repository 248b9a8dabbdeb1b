//! The names of lines and bars.

use std::path::{Path, PathBuf};

/// A line's name, with the name of its `file` added if the plot has several `files`.
pub fn label(name: &str, file: &Path, files: &[PathBuf]) -> String {
    match (files.len(), name) {
        (1, _) => name.to_owned(),
        (_, "") => file.display().to_string(),
        _ => format!("{name}, {}", file.display()),
    }
}
