//! Reading as many rows as a header claims.

use super::lines::Lines;
use super::rows::RowParser;
use crate::io::blocks::Collector;
use crate::io::common::fault::{Fault, Outcome, too_few_bodies};
use crate::io::frame::Frame;

impl RowParser {
    /// Reads exactly `count` rows, and fails if the file ends sooner.
    pub fn counted_rows(&self, lines: &mut Lines, count: usize) -> Outcome<Frame> {
        let mut frame = Collector::new(self.layout.empty_frame(), &lines.ranks);
        while frame.count < count {
            let line = lines.line;
            let chunks = lines.chunks(count - frame.count)?;
            if chunks.is_empty() {
                return Err(Fault::at(line - 1, too_few_bodies(count, frame.count)));
            }
            for batch in self.parse(&chunks) {
                frame.append(
                    batch
                        .map_err(|fault| with_row_count(fault, frame.count, count))?
                        .bodies,
                )?;
            }
            if frame.count == count {
                lines.warn_if_cut();
            }
        }
        frame.finish()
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
