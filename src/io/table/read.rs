//! Reading a table of bodies, whose frames are told apart by a `frame` column.

use std::collections::VecDeque;

use super::header;
use crate::Domain;
use crate::io::common::fault::{Fault, Outcome};
use crate::io::common::layout::Layout;
use crate::io::common::source::FrameReader;
use crate::io::common::text::{Lines, RowBatch, RowParser};
use crate::io::frame::Frame;

pub struct Table {
    lines: Lines,
    parser: RowParser,
    cell: Option<Domain>,
    /// Rows that have been parsed but not yet returned. They may belong to later frames.
    ahead: VecDeque<Outcome<RowBatch>>,
    last_frame_number: f64,
    is_started: bool,
}

impl Table {
    pub fn open(mut lines: Lines, columns: Option<Layout>) -> Outcome<Self> {
        let (parser, cell) = header::read(&mut lines, columns)?;
        Ok(Self {
            lines,
            parser,
            cell,
            ahead: VecDeque::new(),
            last_frame_number: f64::NEG_INFINITY,
            is_started: false,
        })
    }

    fn next_batch(&mut self) -> Outcome<Option<RowBatch>> {
        while self.ahead.is_empty() {
            let chunks = self.lines.chunks(usize::MAX)?;
            if chunks.is_empty() {
                break;
            }
            self.ahead = self.parser.parse(&chunks).into();
            self.check_order()?;
        }
        self.ahead.pop_front().transpose()
    }

    /// Refuses frame numbers that decrease. A table sorted by body would otherwise read as many
    /// frames of one body each.
    fn check_order(&mut self) -> Outcome<()> {
        for batch in self.ahead.iter().flatten() {
            let before = self.last_frame_number;
            let now = batch.frame_number;
            if now < before {
                let reason =
                    format!("frame {now} comes after frame {before}; sort the rows by frame");
                return Err(Fault::at(batch.line, reason));
            }
            self.last_frame_number = now;
        }
        Ok(())
    }
}

impl FrameReader for Table {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let is_first = !std::mem::replace(&mut self.is_started, true);
        let (number, mut frame) = match self.next_batch()? {
            Some(batch) => (batch.frame_number, batch.bodies),
            None if is_first => (0.0, self.parser.layout.empty_frame()),
            None => return Ok(None),
        };
        while let Some(batch) = self.next_batch()? {
            if batch.frame_number != number {
                self.ahead.push_front(Ok(batch));
                break;
            }
            frame.append(batch.bodies)?;
        }
        frame.domain = self.cell.unwrap_or(frame.domain);
        Ok(Some(frame))
    }
}
