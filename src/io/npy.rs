//! NumPy arrays, with one body a row. A trajectory has a leading axis of frames.

use std::fs::File;
use std::io::{BufRead, ErrorKind, Read, Seek, SeekFrom, Write};
use std::ops::Range;

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, WriteOptions, WriterBuilder};

use super::common::fault::{Fault, Outcome, claimed_count, too_few_bodies};
use super::common::layout::{Field, Layout, Row};
use super::common::series::Series;
use super::common::source::{FrameReader, Source};
use super::frame::Frame;
use crate::Pair;
use crate::Ranks;

const BLOCK_BYTES: usize = 1 << 20;
/// Empty frames take no bytes, so the file's length puts no bound on their number.
const MAX_EMPTY_FRAMES: u64 = 100_000;

/// The most that version 1 of the format allows. An array of plain numbers needs about a hundred.
const MAX_HEADER_BYTES: u32 = 65_535;

pub struct Array {
    source: Source,
    layout: Layout,
    element: Element,
    is_column_major: bool,
    frames_left: u64,
    count: usize,
    /// On many ranks: they, the file, and where in it the next frame starts.
    blocks: Option<(Ranks, File, u64)>,
}

/// The array's dtype.
#[derive(Clone, Copy)]
struct Element {
    kind: TypeChar,
    size: usize,
    is_big_endian: bool,
}

impl Element {
    fn new(dtype: &DType) -> Outcome<Self> {
        if let DType::Plain(plain) = dtype
            && let (kind @ (TypeChar::Float | TypeChar::Int), size @ (4 | 8)) =
                (plain.type_char(), plain.size_field())
        {
            let is_big_endian = plain.endianness() == Endianness::Big;
            return Ok(Self {
                kind,
                size: size as usize,
                is_big_endian,
            });
        }
        Err(Fault::new(format!(
            "the array's type is {}; save it as float32 or float64",
            dtype.descr()
        )))
    }

    #[inline]
    fn get(self, bytes: &[u8], index: usize) -> f64 {
        fn word<const N: usize>(bytes: &[u8], index: usize, is_big_endian: bool) -> [u8; N] {
            let mut word = bytes.as_chunks().0[index];
            if is_big_endian {
                word.reverse();
            }
            word
        }
        match (self.kind, self.size) {
            (TypeChar::Float, 4) => {
                f32::from_le_bytes(word(bytes, index, self.is_big_endian)).into()
            }
            (TypeChar::Float, _) => f64::from_le_bytes(word(bytes, index, self.is_big_endian)),
            (_, 4) => i32::from_le_bytes(word(bytes, index, self.is_big_endian)).into(),
            _ => i64::from_le_bytes(word(bytes, index, self.is_big_endian)) as f64,
        }
    }
}

impl Array {
    pub fn open(mut source: Source, columns: Option<Layout>, ranks: usize) -> Outcome<Self> {
        check_header_length(source.fill_buf()?)?;
        let header = NpyHeader::from_reader(&mut source).map_err(|error| match error.kind() {
            ErrorKind::UnexpectedEof => Fault::new("the file is truncated within its header"),
            _ => Fault::new(format!("this is not a readable .npy file: {error}")),
        })?;
        let element = Element::new(&header.dtype())?;
        let is_column_major = header.order() == Order::Fortran;
        let refuse = |remedy: &str| {
            Fault::new(format!(
                "the array's shape is {:?}; {remedy}",
                header.shape()
            ))
        };
        let (frames_left, count, width) = match *header.shape() {
            [count, width] => (1, count, width),
            [frames, count, width] if !is_column_major => (frames, count, width),
            _ => {
                return Err(refuse(
                    "it must be (bodies, columns), or (frames, bodies, columns) in C order",
                ));
            }
        };
        let layout = match (columns, width) {
            (Some(layout), _) if layout.width as u64 == width => Ok(layout),
            (Some(layout), _) => return Err(refuse(&format!("`columns` names {}", layout.width))),
            (None, 2..=4) => Layout::from_user(&["x", "y", "z", "r"][..width as usize]),
            (None, 6) => Layout::from_user(&["xmin", "ymin", "zmin", "xmax", "ymax", "zmax"]),
            _ => {
                return Err(refuse(
                    "points have 3 columns, spheres 4 and boxes 6; name others with `columns`",
                ));
            }
        };
        let layout = layout.map_err(Fault::new)?;
        if layout.has(Field::FrameNumber) {
            return Err(refuse("frames must be its first axis, not a column"));
        }
        if count == 0 && frames_left > MAX_EMPTY_FRAMES {
            return Err(refuse(&format!(
                "the limit is {MAX_EMPTY_FRAMES} empty frames"
            )));
        }
        let count = claimed_count(count, ranks).map_err(Fault::new)?;
        Ok(Self {
            source,
            layout,
            element,
            is_column_major,
            frames_left,
            count,
            blocks: None,
        })
    }

    /// Makes each rank read only its block of a frame, from its own handle to the same `file`.
    pub fn in_blocks(mut self, mut file: File, ranks: &Ranks) -> Outcome<Self> {
        NpyHeader::from_reader(&mut file)?;
        let start = file.stream_position()?;
        self.blocks = Some((ranks.clone(), file, start));
        Ok(self)
    }

    /// Points the source at this rank's block of the next frame, and returns its rows.
    fn seek_block(&mut self) -> Outcome<Range<usize>> {
        let Some((ranks, file, start)) = &mut self.blocks else {
            return Ok(0..self.count);
        };
        let block = ranks.block(self.count);
        let (size, width) = (self.element.size as u64, self.layout.width as u64);
        let found = file.metadata()?.len().saturating_sub(*start) / (size * width);
        if found < self.count as u64 {
            return Err(Fault::new(too_few_bodies(self.count, found as usize)));
        }
        let (pieces, each) = if self.is_column_major {
            (width, size)
        } else {
            (1, size * width)
        };
        let mut bytes = Vec::new();
        for piece in 0..pieces {
            file.seek(SeekFrom::Start(
                *start + (piece * self.count as u64 + block.start as u64) * each,
            ))?;
            Read::take(&*file, block.len() as u64 * each).read_to_end(&mut bytes)?;
        }
        *start += self.count as u64 * size * width;
        self.source = Box::new(std::io::Cursor::new(bytes));
        Ok(block)
    }

    /// Reads the next `rows` bodies. Memory grows only as bytes arrive, so a false header cannot
    /// exhaust it.
    fn read_block(
        &mut self,
        first: usize,
        rows: usize,
        bytes: &mut Vec<u8>,
        frame: &mut Frame,
    ) -> Outcome<()> {
        let width = self.layout.width;
        let row_bytes = width * self.element.size;
        bytes.clear();
        self.source
            .by_ref()
            .take(rows as u64 * row_bytes as u64)
            .read_to_end(bytes)?;
        if bytes.len() / row_bytes < rows {
            return Err(Fault::new(too_few_bodies(
                self.count,
                frame.len() + bytes.len() / row_bytes,
            )));
        }
        frame.check_room(rows)?;
        let (row_stride, column_stride) = if self.is_column_major {
            (1, rows)
        } else {
            (width, 1)
        };
        let mut row = Row::default();
        let mut type_name = String::new();
        for index in 0..rows {
            let body = first + frame.len();
            let at_body = |reason| Fault::new(format!("body {body}: {reason}"));
            for column in &self.layout.columns {
                let value = self
                    .element
                    .get(bytes, index * row_stride + column.index * column_stride);
                row.set(column, value).map_err(at_body)?;
            }
            if frame.types.is_some() {
                type_name = row.get(Field::Type).to_string();
            }
            self.layout.push(frame, &row, &type_name).map_err(at_body)?;
        }
        Ok(())
    }
}

/// From version 2 on, the header's length is a 32-bit number, and `npyz` allocates what it says.
fn check_header_length(start: &[u8]) -> Outcome<()> {
    if let Some(&[2 | 3, _, a, b, c, d, ..]) = start.strip_prefix(b"\x93NUMPY")
        && let length = u32::from_le_bytes([a, b, c, d])
        && length > MAX_HEADER_BYTES
    {
        return Err(Fault::new(format!(
            "the header claims to be {length} bytes long, and the limit is {MAX_HEADER_BYTES}"
        )));
    }
    Ok(())
}

impl FrameReader for Array {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        if self.frames_left == 0 {
            return Ok(None);
        }
        self.frames_left -= 1;
        let own = self.seek_block()?;
        let block_rows = match self.is_column_major {
            true => own.len(),
            false => BLOCK_BYTES.div_ceil(self.layout.width * self.element.size),
        };
        let mut frame = self.layout.empty_frame();
        let mut bytes = Vec::new();
        while frame.len() < own.len() {
            self.read_block(
                own.start,
                block_rows.min(own.len() - frame.len()),
                &mut bytes,
                &mut frame,
            )?;
        }
        if let Some((ranks, ..)) = &self.blocks {
            frame.share_type_names(ranks)?;
        }
        frame.single_precision = (self.element.kind, self.element.size) == (TypeChar::Float, 4);
        Ok(Some(frame))
    }
}

/// The header for one frame, or for a trajectory of `frames` like it.
pub fn header(frame: &Frame, frames: Option<u64>) -> Outcome<Vec<u8>> {
    let row = [frame.total(), frame.geometry.as_table().0.len()].map(|length| length as u64);
    let shape: Vec<u64> = frames.into_iter().chain(row).collect();
    array_header(if frame.single_precision { "<f4" } else { "<f8" }, &shape)
}

/// Rewrites the number of frames in a trajectory's header.
pub fn set_frames(mut file: &File, frames: u64) -> Outcome<()> {
    let header = header_like(file, frames)?;
    file.rewind()?;
    Ok(file.write_all(&header)?)
}

/// Writes the frames after the last record as an array of their own.
pub fn copy_tail(series: &Series, out: &mut impl Write) -> Outcome<()> {
    let header_bytes = header_like(&series.file, series.records)?.len() as u64;
    let frame_bytes = series.end().saturating_sub(header_bytes) / series.records;
    let frames = series.tail_length()?.checked_div(frame_bytes).unwrap_or(0);
    out.write_all(&header_like(&series.file, frames)?)?;
    series.copy_tail(out)
}

/// A trajectory's header, with another number of frames.
fn header_like(mut file: &File, frames: u64) -> Outcome<Vec<u8>> {
    file.rewind()?;
    let old = NpyHeader::from_reader(&mut file)?;
    let &[_, count, width] = old.shape() else {
        return Err(Fault::new("the array is not a trajectory"));
    };
    let element = old.dtype().descr();
    let header = array_header(element.trim_matches('\''), &[frames, count, width])?;
    if header.len() as u64 != file.stream_position()? {
        return Err(Fault::new("another program has rewritten the header"));
    }
    Ok(header)
}

fn array_header(element: &str, shape: &[u64]) -> Outcome<Vec<u8>> {
    let dtype = DType::parse(&format!("'{element}'"))?;
    let options = WriteOptions::new_header_only().dtype(dtype).shape(shape);
    Ok(options.writer(Vec::new()).write_header_only()?)
}

pub fn write_rows(out: &mut dyn Write, frame: &Frame) -> Outcome<()> {
    for &value in frame.geometry.as_table().1 {
        match frame.single_precision {
            true => out.write_all(&(value as f32).to_le_bytes())?,
            false => out.write_all(&value.to_le_bytes())?,
        }
    }
    Ok(())
}

pub fn write_pairs(out: &mut dyn Write, pairs: &[Pair]) -> Outcome<()> {
    out.write_all(&pairs_header(pairs.len() as u64, size_of::<u32>())?)?;
    Ok(out.write_all(bytemuck::cast_slice(pairs))?)
}

/// For so many pairs of indices of `bytes` each, in this machine's byte order.
pub fn pairs_header(pairs: u64, bytes: usize) -> Outcome<Vec<u8>> {
    let order = if cfg!(target_endian = "big") {
        '>'
    } else {
        '<'
    };
    array_header(&format!("{order}u{bytes}"), &[pairs, 2])
}

pub fn write_shifted_pairs(
    out: &mut dyn Write,
    rows: usize,
    row: impl Fn(usize) -> [i32; 5],
) -> Outcome<()> {
    out.write_all(&array_header("<i4", &[rows as u64, 5])?)?;
    for index in 0..rows {
        out.write_all(row(index).map(i32::to_le_bytes).as_flattened())?;
    }
    Ok(())
}
