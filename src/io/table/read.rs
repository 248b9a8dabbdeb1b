//! Reading a table of bodies, whose frames are told apart by a `frame` column, or else by `step`
//! and `time`.

use std::collections::VecDeque;

use super::header;
use crate::Domain;
use crate::io::blocks::Collector;
use crate::io::common::fault::{Fault, Outcome};
use crate::io::common::layout::{Field, Layout};
use crate::io::common::source::FrameReader;
use crate::io::common::text::{Lines, RowBatch, RowParser};
use crate::io::frame::Frame;

/// Unlike `frame`, a `step` or a `time` may be a body's own, such as when it was added.
const IF_NOT_FRAMES: &str = "; if the rows are all one frame, skip that column with `columns`";

pub struct Table {
    lines: Lines,
    parser: RowParser,
    cell: Option<Domain>,
    /// Rows that have been parsed but not yet returned. They may belong to later frames.
    ahead: VecDeque<Outcome<RowBatch>>,
    last_key: Option<[f64; 2]>,
    has_warned: bool,
    is_started: bool,
}

impl Table {
    pub fn open(mut lines: Lines, columns: Option<Layout>) -> Outcome<Self> {
        let (mut parser, cell) = header::read(&mut lines, columns)?;
        if !parser.layout.has(Field::FrameNumber) {
            parser.frame_fields = [Field::Step, Field::Time];
        }
        Ok(Self {
            lines,
            parser,
            cell,
            ahead: VecDeque::new(),
            last_key: None,
            has_warned: false,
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
            if self.ahead.back().is_some_and(Result::is_ok) {
                self.lines.warn_if_cut();
            }
        }
        self.ahead.pop_front().transpose()
    }

    /// Refuses frames that go backwards. A table sorted by body would otherwise read as many frames
    /// of one body each.
    fn check_order(&mut self) -> Outcome<()> {
        for batch in self.ahead.iter().flatten() {
            let key = batch.frame_key;
            let last = self.last_key.replace(key).unwrap_or(key);
            let Some(changed) = (0..2).find(|&at| key[at] != last[at]) else {
                continue;
            };
            let (name, hint) = match self.parser.frame_fields[changed] {
                Field::Step => ("step", IF_NOT_FRAMES),
                Field::Time => ("time", IF_NOT_FRAMES),
                _ => ("frame", ""),
            };
            let before = last[changed];
            let now = key[changed];
            if now < before {
                let reason = format!(
                    "{name} {now} comes after {name} {before}; sort the rows by {name}{hint}"
                );
                return Err(Fault::at(batch.line, reason));
            }
            if !hint.is_empty() && !std::mem::replace(&mut self.has_warned, true) {
                let line = batch.line;
                log::warn!(
                    "the {name} changes on line {line}, so each {name} is read as a frame{hint}"
                );
            }
        }
        Ok(())
    }
}

impl FrameReader for Table {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let is_first = !std::mem::replace(&mut self.is_started, true);
        let (key, first) = match self.next_batch()? {
            Some(batch) => (batch.frame_key, batch.bodies),
            None if is_first => ([0.0; 2], self.parser.layout.empty_frame()),
            None => return Ok(None),
        };
        let mut rows = Collector::new(first.rows(0..0), &self.lines.ranks);
        rows.append(first)?;
        while let Some(batch) = self.next_batch()? {
            if batch.frame_key != key {
                self.ahead.push_front(Ok(batch));
                break;
            }
            rows.append(batch.bodies)?;
        }
        let mut frame = rows.finish()?;
        frame.domain = self.cell.unwrap_or(frame.domain);
        Ok(Some(frame))
    }
}
