//! ParaView's files: a `.vtp` for each frame, and a `.pvd` that lists them.

use std::fs::File;
use std::io::{Seek, SeekFrom, Write};
use std::ops::Range;
use std::path::Path;

use super::common::atomic::{self, Out};
use super::common::cut::{self, Members};
use super::common::fault::{Fault, Outcome, check_interrupt, excerpt};
use super::common::forms;
use super::common::series::Series;
use super::frame::Frame;

pub const FILE_HEAD: &str = "<?xml version=\"1.0\"?>\n<VTKFile type=\"PolyData\" version=\"1.0\" \
    byte_order=\"LittleEndian\" header_type=\"UInt64\">\n<PolyData>\n";
const SERIES_HEAD: &str = "<?xml version=\"1.0\"?>\n\
    <VTKFile type=\"Collection\" version=\"0.1\" byte_order=\"LittleEndian\">\n<Collection>\n";
const SERIES_FOOT: &str = "</Collection>\n</VTKFile>\n";

/// Writes a `.vtp` file of points with a vertex cell each. It is uncompressed and little-endian,
/// which OVITO requires.
pub fn write(out: &mut dyn Write, frame: &Frame) -> Outcome<()> {
    let count = frame.total();
    write!(out, "{FILE_HEAD}")?;
    write_fields(out, frame)?;
    writeln!(
        out,
        "<Piece NumberOfPoints=\"{count}\" NumberOfVerts=\"{count}\" NumberOfLines=\"0\" \
         NumberOfStrips=\"0\" NumberOfPolys=\"0\">\n<PointData>"
    )?;
    write_point_data(out, frame)?;
    writeln!(out, "</PointData>\n<Points>")?;
    float_column(out, frame, "Points", 3, |run| {
        Vec::from_iter((0..run.len()).flat_map(|body| run.geometry.sphere(body).0))
    })?;
    writeln!(out, "</Points>\n<Verts>")?;
    for (name, first) in [("connectivity", 0), ("offsets", 1)] {
        let mut array = Array::start(out, "Int32", name, 1, count, size_of::<i32>())?;
        array.extend((first..).take(count).map(i32::to_le_bytes))?;
        array.finish()?;
    }
    Ok(writeln!(
        out,
        "</Verts>\n</Piece>\n</PolyData>\n</VTKFile>"
    )?)
}

fn write_fields(out: &mut dyn Write, frame: &Frame) -> Outcome<()> {
    writeln!(out, "<FieldData>")?;
    if let Some(time) = frame.time {
        floats(out, "TimeValue", 1, [time])?;
    }
    let domain = &frame.domain;
    if domain.min() != domain.max() {
        floats(out, "box_origin", 3, domain.min())?;
        floats(
            out,
            "box_edges",
            3,
            (0..3).flat_map(|axis| domain.edge(axis)),
        )?;
    }
    if let Some(types) = &frame.types {
        let mut named: Vec<_> = types.numbers().into_iter().zip(types.names()).collect();
        named.sort();
        let numbers = named.iter().map(|(number, _)| number.to_le_bytes());
        array(out, "Int32", "type_numbers", 1, numbers)?;
        let count = named.len();
        write!(
            out,
            "<Array type=\"String\" Name=\"type_names\" NumberOfTuples=\"{count}\" format=\"ascii\">"
        )?;
        // VTK writes a string as the numbers of its bytes, so names need no XML escaping.
        for (_, name) in named {
            if name.contains('\0') {
                let reason = format!("the type {} holds a zero byte; rename it", excerpt(name));
                return Err(Fault::new(reason));
            }
            (name.bytes().chain([0])).try_for_each(|byte| write!(out, "{} ", byte as i8))?;
        }
        writeln!(out, "</Array>")?;
    }
    Ok(writeln!(out, "</FieldData>")?)
}

fn write_point_data(out: &mut dyn Write, frame: &Frame) -> Outcome<()> {
    fn flat<T: Copy>(column: &Option<Vec<[T; 3]>>) -> &[T] {
        column.as_deref().unwrap_or_default().as_flattened()
    }
    if frame.geometry.spheres().is_some() {
        float_column(out, frame, "radius", 1, |run| {
            (0..run.len())
                .map(|body| run.geometry.sphere(body).1)
                .collect()
        })?;
    }
    if frame.velocities.is_some() {
        float_column(out, frame, "v", 3, |run| flat(&run.velocities).to_vec())?;
    }
    if frame.spins.is_some() {
        float_column(out, frame, "omega", 3, |run| flat(&run.spins).to_vec())?;
    }
    if frame.forms.is_some() {
        float_column(out, frame, "half_extents", 3, |run| {
            run.forms
                .iter()
                .flatten()
                .flat_map(forms::half_extents)
                .collect()
        })?;
        float_column(out, frame, "orientation", 4, |run| {
            run.forms
                .iter()
                .flatten()
                .flat_map(forms::scalar_first)
                .collect()
        })?;
    }
    if frame.masses.is_some() {
        float_column(out, frame, "mass", 1, |run| {
            run.masses.clone().unwrap_or_default()
        })?;
    }
    if frame.ids.is_some() {
        column(out, frame, ["Int64", "id"], 1, |run| {
            run.ids
                .iter()
                .flatten()
                .map(|id| id.to_le_bytes())
                .collect()
        })?;
    }
    if let Some(types) = &frame.types {
        let numbers = types.numbers();
        column(out, frame, ["Int32", "type"], 1, |run| {
            let indices = run.types.iter().flat_map(|types| types.indices());
            indices
                .map(|&at| numbers[at as usize].to_le_bytes())
                .collect()
        })?;
    }
    if frame.images.is_some() {
        column(out, frame, ["Int32", "image"], 3, |run| {
            flat(&run.images)
                .iter()
                .map(|flags| flags.to_le_bytes())
                .collect()
        })?;
    }
    if frame.frozen.is_some() {
        column(out, frame, ["Int32", "frozen"], 1, |run| {
            run.frozen
                .iter()
                .flatten()
                .map(|&flag| i32::from(flag).to_le_bytes())
                .collect()
        })?;
    }
    Ok(())
}

/// An array with a row for each body, whose `values` are taken from each run of the frame.
fn column<const SIZE: usize>(
    out: &mut dyn Write,
    frame: &Frame,
    [kind, name]: [&str; 2],
    width: usize,
    values: impl Fn(&Frame) -> Vec<[u8; SIZE]>,
) -> Outcome<()> {
    let mut array = Array::start(out, kind, name, width, frame.total(), SIZE)?;
    frame.for_each_run(|run, _| array.extend(values(run)))?;
    array.finish()
}

fn float_column(
    out: &mut dyn Write,
    frame: &Frame,
    name: &str,
    width: usize,
    values: impl Fn(&Frame) -> Vec<f64>,
) -> Outcome<()> {
    column(out, frame, ["Float64", name], width, |run| {
        values(run).into_iter().map(f64::to_le_bytes).collect()
    })
}

pub fn floats(
    out: &mut dyn Write,
    name: &str,
    width: usize,
    values: impl IntoIterator<Item = f64>,
) -> Outcome<()> {
    array(
        out,
        "Float64",
        name,
        width,
        values.into_iter().map(f64::to_le_bytes),
    )
}

pub fn array<const SIZE: usize>(
    out: &mut dyn Write,
    kind: &str,
    name: &str,
    width: usize,
    values: impl Iterator<Item = [u8; SIZE]>,
) -> Outcome<()> {
    let values: Vec<_> = values.collect();
    let mut array = Array::start(out, kind, name, width, values.len() / width, SIZE)?;
    array.extend(values)?;
    array.finish()
}

/// A binary array that is being written.
struct Array<'a> {
    out: &'a mut dyn Write,
    /// The bytes that have yet to be spelt in base64, which takes them in threes.
    waiting: Vec<u8>,
}

impl<'a> Array<'a> {
    fn start(
        out: &'a mut dyn Write,
        kind: &str,
        name: &str,
        width: usize,
        rows: usize,
        size: usize,
    ) -> Outcome<Self> {
        write!(
            out,
            "<DataArray type=\"{kind}\" Name=\"{name}\" NumberOfComponents=\"{width}\" \
             NumberOfTuples=\"{rows}\" format=\"binary\">"
        )?;
        // It starts with its length in bytes.
        let waiting = ((rows * width * size) as u64).to_le_bytes().to_vec();
        Ok(Self { out, waiting })
    }

    fn extend<const SIZE: usize>(
        &mut self,
        values: impl IntoIterator<Item = [u8; SIZE]>,
    ) -> Outcome<()> {
        const BLOCK: usize = 3 << 14;
        for value in values {
            self.waiting.extend(value);
            if self.waiting.len() >= BLOCK {
                check_interrupt()?;
                self.out
                    .write_all(base64(&self.waiting[..BLOCK]).as_flattened())?;
                self.waiting.drain(..BLOCK);
            }
        }
        Ok(())
    }

    fn finish(self) -> Outcome<()> {
        self.out.write_all(base64(&self.waiting).as_flattened())?;
        Ok(writeln!(self.out, "</DataArray>")?)
    }
}

fn base64(bytes: &[u8]) -> Vec<[u8; 4]> {
    const DIGITS: &[u8] = b"ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    let spell = |three: &[u8]| {
        let byte = |at: usize| usize::from(three.get(at).copied().unwrap_or(0));
        let bits = byte(0) << 16 | byte(1) << 8 | byte(2);
        [0, 1, 2, 3].map(|at| match at <= three.len() {
            true => DIGITS[bits >> (18 - 6 * at) & 63],
            false => b'=',
        })
    };
    bytes.chunks(3).map(spell).collect()
}

/// The time under which a `.pvd` file lists a frame.
pub fn time_of(frame: &Frame, number: u64) -> f64 {
    frame.time.unwrap_or(frame.step.unwrap_or(number) as f64)
}

/// Writes a `.vtp` file beside the `.pvd` at `path`, and returns the line that lists it.
pub fn write_member(
    path: &Path,
    time: f64,
    number: u64,
    write: impl FnOnce(&mut Out) -> Outcome<()>,
) -> Outcome<String> {
    let line = member_line(path, time, number)?;
    atomic::replace(&members(path).path(number), write)?;
    Ok(line)
}

pub fn write_frame_member(path: &Path, frame: &Frame, number: u64) -> Outcome<String> {
    write_member(path, time_of(frame, number), number, |out| {
        write(out, frame)
    })
}

fn members(path: &Path) -> Members<'_> {
    Members::new(path, "vtp")
}

fn member_line(path: &Path, time: f64, number: u64) -> Outcome<String> {
    let stem = escaped_stem(path)?;
    Ok(format!(
        "<DataSet timestep=\"{time:?}\" part=\"0\" file=\"{stem}_{number:06}.vtp\"/>\n"
    ))
}

/// The start of the members' names, as XML.
fn escaped_stem(path: &Path) -> Outcome<String> {
    let stem = path.file_stem().and_then(|stem| stem.to_str());
    let Some(stem) = stem.filter(|stem| !stem.contains(char::is_control)) else {
        return Err(Fault::new("a series needs a name of printable UTF-8"));
    };
    let escapes = [
        ('&', "&amp;"),
        ('<', "&lt;"),
        ('>', "&gt;"),
        ('"', "&quot;"),
    ];
    let escape = |text: String, (sign, entity)| text.replace::<char>(sign, entity);
    Ok(escapes.into_iter().fold(stem.to_owned(), escape))
}

/// Moves the members after the last record to a series of their own, unless they are just one
/// at the time `closing`.
pub fn keep_tail(path: &Path, series: &Series, closing: Option<f64>) -> Outcome<()> {
    let mut tail = Vec::new();
    series.copy_tail(&mut tail)?;
    let tail = String::from_utf8_lossy(&tail);
    let is_whole = |line: &&str| line.starts_with("<DataSet ") && line.ends_with("/>\n");
    let lines: String = tail.split_inclusive('\n').filter(is_whole).collect();
    let closing = closing.map(|time| member_line(path, time, series.records));
    if lines.is_empty() || closing.transpose()?.is_some_and(|line| line == lines) {
        return Ok(());
    }
    let kept = members(path).move_from(series.records)?;
    let attribute = |path| escaped_stem(path).map(|stem| format!("file=\"{stem}_"));
    let lines = lines.replace(&attribute(path)?, &attribute(&kept)?);
    atomic::replace(&kept, |out| start(out, &lines).map(drop))?;
    cut::report(path, &kept);
    Ok(())
}

/// Writes a `.pvd` file with these lines. Returns the range of bytes before the closing tags.
pub fn start(out: &mut Out, lines: &str) -> Outcome<Range<u64>> {
    write!(out, "{SERIES_HEAD}{lines}{SERIES_FOOT}")?;
    Ok(0..(SERIES_HEAD.len() + lines.len()) as u64)
}

/// Inserts a line before the closing tags. The file is extended before those are overwritten, so a
/// full disk leaves them intact.
pub fn append(out: &mut Out, line: &str) -> Outcome<Range<u64>> {
    let start = (out.stream_position()?).saturating_sub(SERIES_FOOT.len() as u64);
    let text = format!("{line}{SERIES_FOOT}");
    let (over, beyond) = text.as_bytes().split_at(SERIES_FOOT.len());
    out.write_all(beyond)?;
    out.seek(SeekFrom::Start(start))?;
    out.write_all(over)?;
    Ok(0..start + line.len() as u64)
}

/// Writes the closing tags to a `.pvd` file that has been truncated after a line.
pub fn close(file: &File) -> Outcome<()> {
    atomic::append(file, |out| Ok(out.write_all(SERIES_FOOT.as_bytes())?))
}
