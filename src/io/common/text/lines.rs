//! A buffered text file, handed out a line at a time or in chunks of whole lines.

use std::io::Read;

use crate::Ranks;
use crate::io::common::fault::{Fault, Outcome, check_memory, excerpt};
use crate::io::common::source::Source;

pub const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

const MAX_LINE_BYTES: usize = 1 << 20;
const READ_BYTES: u64 = 4 << 20;
/// The size of the chunk that one thread parses at a time.
const CHUNK_BYTES: usize = 1 << 16;

pub struct Lines {
    source: Source,
    buffer: Vec<u8>,
    /// The unread whole lines are `buffer[start..end]`.
    start: usize,
    end: usize,
    is_exhausted: bool,
    /// Spreadsheets on macOS may end lines with a carriage return alone.
    ends_with_return: bool,
    has_warned: bool,
    /// They all read the file, and each keeps a block of every frame.
    pub ranks: Ranks,
    /// The number of the next line, from one.
    pub line: u64,
}

/// A place in the file to go back to.
pub struct Mark {
    start: usize,
    line: u64,
}

/// Whole lines, and the number of the first.
pub struct Chunk<'a> {
    pub line: u64,
    pub bytes: &'a [u8],
}

impl Lines {
    pub fn new(mut source: Source, ranks: &Ranks) -> Outcome<Self> {
        let head = source.fill_buf()?;
        if head.contains(&0) {
            return Err(Fault::new(
                "this is binary or UTF-16, not plain text; save it as UTF-8",
            ));
        }
        let ends_with_return = !head.contains(&b'\n') && head.trim_ascii_end().contains(&b'\r');
        if head.starts_with(BYTE_ORDER_MARK) {
            source.consume(BYTE_ORDER_MARK.len());
        }
        Ok(Self {
            source,
            ranks: ranks.clone(),
            buffer: Vec::new(),
            start: 0,
            end: 0,
            is_exhausted: false,
            ends_with_return,
            has_warned: false,
            line: 1,
        })
    }

    /// The buffered whole lines that have not been read yet. It is empty only at the end of the
    /// file.
    pub fn window(&mut self) -> Outcome<&[u8]> {
        if self.start == self.end && !self.is_exhausted {
            self.refill()?;
        }
        Ok(&self.buffer[self.start..self.end])
    }

    fn refill(&mut self) -> Outcome<()> {
        self.buffer.drain(..self.end);
        self.start = 0;
        self.end = 0;
        self.read_more()?;
        if line_length(&self.buffer) > MAX_LINE_BYTES {
            return Err(Fault::at(
                self.line,
                "the line is longer than the limit of 1 MiB",
            ));
        }
        let unfinished = self.buffer.iter().rev().take_while(|&&byte| byte != b'\n');
        self.end = self.buffer.len()
            - if self.is_exhausted {
                0
            } else {
                unfinished.count()
            };
        Ok(())
    }

    fn read_more(&mut self) -> Outcome<()> {
        let mut source = self.source.by_ref().take(READ_BYTES);
        let before = self.buffer.len();
        self.is_exhausted = (source.read_to_end(&mut self.buffer)? as u64) < READ_BYTES;
        if self.ends_with_return {
            self.buffer[before..]
                .iter_mut()
                .filter(|byte| **byte == b'\r')
                .for_each(|byte| *byte = b'\n');
        }
        Ok(())
    }

    /// Marks this place for [`rewind`](Self::rewind). A pipe cannot be read twice, so this takes
    /// the rest of the file into memory.
    pub fn mark(&mut self) -> Outcome<Mark> {
        while !self.is_exhausted {
            if self.buffer.capacity() - self.buffer.len() < READ_BYTES as usize {
                // A full buffer doubles.
                check_memory(self.buffer.capacity(), "further bytes of text", 1)?;
            }
            self.read_more()?;
        }
        self.end = self.buffer.len();
        Ok(Mark {
            start: self.start,
            line: self.line,
        })
    }

    pub fn rewind(&mut self, mark: &Mark) {
        self.start = mark.start;
        self.line = mark.line;
    }

    /// Warns, once, if the last line has been read and stops in what may be the middle of a value.
    /// Nothing tells a whole `0.5` from the start of `0.55`, so this is no error.
    pub fn warn_if_cut(&mut self) {
        if !self.is_exhausted || self.start < self.end || self.has_warned {
            return;
        }
        let last = self.buffer.rsplit(|&byte| byte == b'\n').next();
        let last = String::from_utf8_lossy(last.unwrap_or_default());
        let value = last.rsplit([' ', '\t', '\r', ',', ';', '"']).next();
        let is_comment = last.trim_start().starts_with('#');
        if let Some(value) = value.filter(|value| !value.is_empty() && !is_comment) {
            self.has_warned = true;
            log::warn!(
                "line {} has no line end, so the file may be truncated within its last value, after \
                 {}; add a line end if the file is whole",
                self.line - 1,
                excerpt(value)
            );
        }
    }

    /// The next line that is not blank, trimmed. It stays unread.
    pub fn peek(&mut self) -> Outcome<Option<String>> {
        loop {
            let window = self.window()?;
            let line = String::from_utf8_lossy(&window[..line_length(window)]);
            match line.trim() {
                _ if window.is_empty() => return Ok(None),
                "" => self.skip()?,
                text => return Ok(Some(text.to_owned())),
            }
        }
    }

    pub fn skip(&mut self) -> Outcome<()> {
        self.start += line_length(self.window()?);
        self.line += 1;
        Ok(())
    }

    /// The next line that is not blank, with its number.
    pub fn next(&mut self) -> Outcome<Option<(u64, String)>> {
        let Some(text) = self.peek()? else {
            return Ok(None);
        };
        self.skip()?;
        Ok(Some((self.line - 1, text)))
    }

    /// Like [`next`](Self::next), within a frame's header, where the file must not end.
    pub fn next_in_header(&mut self) -> Outcome<(u64, String)> {
        let truncated = "the file ends within a frame's header; it is truncated";
        self.next()?
            .ok_or_else(|| Fault::at(self.line - 1, truncated))
    }

    pub fn next_even_if_blank(&mut self) -> Outcome<Option<String>> {
        let window = self.window()?;
        let line = String::from_utf8_lossy(&window[..line_length(window)]).into_owned();
        self.skip()?;
        Ok(Some(line).filter(|line| !line.is_empty()))
    }

    /// Takes up to `max_lines` of the buffered lines, cut into chunks for parsing in parallel.
    /// There are none only at the end of the file.
    pub fn chunks(&mut self, mut max_lines: usize) -> Outcome<Vec<Chunk<'_>>> {
        self.window()?;
        let mut chunks = Vec::new();
        // After a mark the whole file is buffered, and parsing it at once would take more memory.
        let stop = self.end.min(self.start + READ_BYTES as usize);
        while max_lines > 0 && self.start < stop {
            let rest = &self.buffer[self.start..self.end];
            let target = CHUNK_BYTES
                .min(max_lines.saturating_mul(64))
                .min(rest.len() - 1);
            let mut length = target + line_length(&rest[target..]);
            let mut count = 1 + count_line_ends(&rest[..length - 1]);
            if count > max_lines {
                length = (0..max_lines).fold(0, |at, _| at + line_length(&rest[at..]));
                count = max_lines;
            }
            chunks.push(Chunk {
                line: self.line,
                bytes: &rest[..length],
            });
            self.start += length;
            self.line += count as u64;
            max_lines -= count;
        }
        Ok(chunks)
    }
}

/// The length of the first line, including its line end.
fn line_length(bytes: &[u8]) -> usize {
    bytes
        .iter()
        .position(|&byte| byte == b'\n')
        .map_or(bytes.len(), |at| at + 1)
}

fn count_line_ends(bytes: &[u8]) -> usize {
    // Summing in `u8` lets the compiler vectorise this, and a block of 128 cannot overflow.
    let in_block = |block: &[u8]| {
        block
            .iter()
            .map(|&byte| u8::from(byte == b'\n'))
            .sum::<u8>()
    };
    bytes
        .chunks(128)
        .map(|block| usize::from(in_block(block)))
        .sum()
}
