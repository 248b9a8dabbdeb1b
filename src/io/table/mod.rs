//! Reading tables: a body to a row, and frames told apart by a `frame` column.

mod header;

use std::collections::VecDeque;

use super::Frame;
use super::fault::{Fault, Outcome};
use super::layout::Layout;
use super::reader::Frames;
use super::text::{Lines, Piece, RowParser};
use crate::Domain;

pub struct Table {
    lines: Lines,
    parser: RowParser,
    cell: Option<Domain>,
    /// Rows that were parsed ahead of the frame being read.
    ahead: VecDeque<Outcome<Piece>>,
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

    fn next_piece(&mut self) -> Outcome<Option<Piece>> {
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

    /// A table sorted by body would otherwise read as many frames of one body each.
    fn check_order(&mut self) -> Outcome<()> {
        for piece in self.ahead.iter().flatten() {
            let (before, now) = (self.last_frame_number, piece.frame_number);
            if now < before {
                let reason =
                    format!("frame {now} comes after frame {before}; sort the rows by frame");
                return Err(Fault::at(piece.line, reason));
            }
            self.last_frame_number = now;
        }
        Ok(())
    }
}

impl Frames for Table {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let is_first = !std::mem::replace(&mut self.is_started, true);
        let (number, mut frame) = match self.next_piece()? {
            Some(piece) => (piece.frame_number, piece.bodies),
            None if is_first => (0.0, self.parser.layout.empty_frame()),
            None => return Ok(None),
        };
        while let Some(piece) = self.next_piece()? {
            if piece.frame_number != number {
                self.ahead.push_front(Ok(piece));
                break;
            }
            frame.append(piece.bodies);
        }
        frame.domain = self.cell.unwrap_or(frame.domain);
        Ok(Some(frame))
    }
}
