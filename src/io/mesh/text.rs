//! What text STL and OBJ files share.

use crate::io::common::fault::{Outcome, excerpt};
use crate::io::common::source::Source;
use crate::io::common::text::{Lines, number};

/// Calls `visit` with each line's number and its trimmed text. A `#` starts a comment.
pub fn for_each_line(
    source: Source,
    mut visit: impl FnMut(u64, &str) -> Outcome<()>,
) -> Outcome<()> {
    let mut lines = Lines::new(source, &crate::Ranks::default())?;
    loop {
        let chunks = lines.chunks(usize::MAX)?;
        if chunks.is_empty() {
            return Ok(());
        }
        for chunk in chunks {
            let text = String::from_utf8_lossy(chunk.bytes);
            let has_comments = text.contains('#');
            for (line, text) in (chunk.line..).zip(text.lines()) {
                let comment = has_comments.then(|| text.find('#')).flatten();
                visit(line, text[..comment.unwrap_or(text.len())].trim())?;
            }
        }
    }
}

/// Reads the three coordinates that follow the first word of a line. `parse` takes the usual
/// numbers, at the format's precision.
pub fn coordinates(text: &str, parse: impl Fn(&str) -> Option<f64>) -> Result<[f64; 3], String> {
    let mut words = text.split_ascii_whitespace().skip(1);
    let mut next = || {
        words
            .next()
            .and_then(|word| parse(word).or_else(|| number(word)))
    };
    match [next(), next(), next()] {
        [Some(x), Some(y), Some(z)] => Ok([x, y, z]),
        _ => Err(format!(
            "a vertex needs three numbers, but this is {}",
            excerpt(text)
        )),
    }
}
