//! Reading as many rows as a header claims.

use super::{Lines, RowParser};
use crate::io::Frame;
use crate::io::fault::{Fault, Outcome, too_few_bodies};

impl RowParser {
    pub fn counted_rows(&self, lines: &mut Lines, count: usize) -> Outcome<Frame> {
        let mut frame = self.layout.empty_frame();
        while frame.len() < count {
            let line = lines.line;
            let chunks = lines.chunks(count - frame.len())?;
            let Some(last) = chunks.last() else {
                return Err(Fault::at(line - 1, too_few_bodies(count, frame.len())));
            };
            let ending = Ending::of(last.bytes);
            for piece in self.parse(&chunks) {
                frame.append(
                    piece
                        .map_err(|fault| among_rows(fault, frame.len(), count))?
                        .bodies,
                );
            }
            if frame.len() == count {
                ending.check(lines.line - 1)?;
            }
        }
        Ok(frame)
    }
}

/// How some rows end. LAMMPS ends every line, so a file without that was cut or edited.
enum Ending {
    Whole,
    Unended,
    /// Unended, and the last value is shorter than the one above it.
    Cut,
}

impl Ending {
    fn of(rows: &[u8]) -> Self {
        if rows.last().is_some_and(u8::is_ascii_whitespace) {
            return Self::Whole;
        }
        let last_value = |row: &[u8]| {
            row.trim_ascii_end()
                .rsplit(u8::is_ascii_whitespace)
                .next()
                .map(<[u8]>::len)
        };
        let mut lengths = rows.rsplit(|&byte| byte == b'\n').filter_map(last_value);
        if lengths.next() < lengths.next() {
            Self::Cut
        } else {
            Self::Unended
        }
    }

    fn check(self, line: u64) -> Outcome<()> {
        let doubt = "the last row has no line end, so its last value may be truncated; add one if \
                     the file is whole";
        match self {
            Self::Whole => {}
            Self::Unended => log::warn!("line {line}: {doubt}"),
            Self::Cut => return Err(Fault::at(line, doubt)),
        }
        Ok(())
    }
}

/// A bad row is often the start of the next frame, or a cut, so say how far the frame had got.
fn among_rows(mut fault: Fault, found: usize, claimed: usize) -> Fault {
    if let Fault::Content { reason, .. } = &mut fault {
        *reason += &format!(" (after {found} of the {claimed} bodies that the header claims)");
    }
    fault
}
