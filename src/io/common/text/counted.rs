//! Reading as many rows as a header claims.

use super::lines::Lines;
use super::rows::RowParser;
use crate::io::common::fault::{Fault, Outcome, too_few_bodies};
use crate::io::frame::Frame;

impl RowParser {
    /// Reads exactly `count` rows, and fails if the file ends sooner.
    pub fn counted_rows(&self, lines: &mut Lines, count: usize) -> Outcome<Frame> {
        let mut frame = self.layout.empty_frame();
        while frame.len() < count {
            let line = lines.line;
            let chunks = lines.chunks(count - frame.len())?;
            let Some(last) = chunks.last() else {
                return Err(Fault::at(line - 1, too_few_bodies(count, frame.len())));
            };
            let ending = Ending::of(last.bytes);
            for batch in self.parse(&chunks) {
                frame.append(
                    batch
                        .map_err(|fault| with_row_count(fault, frame.len(), count))?
                        .bodies,
                )?;
            }
            if frame.len() == count {
                ending.check(lines.line - 1)?;
            }
        }
        Ok(frame)
    }
}

/// How the last row ends. LAMMPS ends every line, so a file without a final line end was truncated
/// or edited.
enum Ending {
    Complete,
    /// There is no line end, but the last value looks complete.
    NoLineEnd,
    /// There is no line end, and the last value is shorter than the one above it.
    Truncated,
}

impl Ending {
    fn of(rows: &[u8]) -> Self {
        if rows.last().is_some_and(u8::is_ascii_whitespace) {
            return Self::Complete;
        }
        let last_value = |row: &[u8]| {
            row.trim_ascii_end()
                .rsplit(u8::is_ascii_whitespace)
                .next()
                .map(<[u8]>::len)
        };
        let mut lengths = rows.rsplit(|&byte| byte == b'\n').filter_map(last_value);
        if lengths.next() < lengths.next() {
            Self::Truncated
        } else {
            Self::NoLineEnd
        }
    }

    fn check(self, line: u64) -> Outcome<()> {
        let message = "the last row has no line end, so its last value may be truncated; add one if \
                     the file is whole";
        match self {
            Self::Complete => {}
            Self::NoLineEnd => log::warn!("line {line}: {message}"),
            Self::Truncated => return Err(Fault::at(line, message)),
        }
        Ok(())
    }
}

/// Adds to an error how many rows had been read. A bad row is often the start of the next frame, or
/// where the file was truncated.
fn with_row_count(mut fault: Fault, found: usize, claimed: usize) -> Fault {
    if let Fault::Content { reason, .. } = &mut fault {
        *reason += &format!(" (after {found} of the {claimed} bodies that the header claims)");
    }
    fault
}
