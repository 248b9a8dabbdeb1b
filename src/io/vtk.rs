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
    let count = frame.len();
    write!(out, "{FILE_HEAD}")?;
    write_fields(out, frame)?;
    writeln!(
        out,
        "<Piece NumberOfPoints=\"{count}\" NumberOfVerts=\"{count}\" NumberOfLines=\"0\" \
         NumberOfStrips=\"0\" NumberOfPolys=\"0\">\n<PointData>"
    )?;
    write_point_data(out, frame)?;
    writeln!(out, "</PointData>\n<Points>")?;
    let centres = (0..count).flat_map(|body| frame.geometry.sphere(body).0);
    floats(out, "Points", 3, centres)?;
    writeln!(out, "</Points>\n<Verts>")?;
    for (name, first) in [("connectivity", 0), ("offsets", 1)] {
        array(
            out,
            "Int32",
            name,
            1,
            (first..).take(count).map(i32::to_le_bytes),
        )?;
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
    if let Some(spheres) = frame.geometry.spheres() {
        floats(out, "radius", 1, spheres.iter().map(|sphere| sphere.radius))?;
    }
    for (name, column) in [("v", &frame.velocities), ("omega", &frame.spins)] {
        if let Some(vectors) = column {
            floats(out, name, 3, vectors.iter().flatten().copied())?;
        }
    }
    if let Some(all) = &frame.forms {
        floats(
            out,
            "half_extents",
            3,
            all.iter().flat_map(forms::half_extents),
        )?;
        floats(
            out,
            "orientation",
            4,
            all.iter().flat_map(forms::scalar_first),
        )?;
    }
    if let Some(masses) = &frame.masses {
        floats(out, "mass", 1, masses.iter().copied())?;
    }
    if let Some(ids) = &frame.ids {
        array(out, "Int64", "id", 1, ids.iter().map(|id| id.to_le_bytes()))?;
    }
    if let Some(types) = &frame.types {
        let numbers = types.numbers();
        let kinds = types
            .indices()
            .iter()
            .map(|&at| numbers[at as usize].to_le_bytes());
        array(out, "Int32", "type", 1, kinds)?;
    }
    if let Some(images) = &frame.images {
        let flags = images.iter().flatten().map(|flags| flags.to_le_bytes());
        array(out, "Int32", "image", 3, flags)?;
    }
    if let Some(frozen) = &frame.frozen {
        let flags = frozen.iter().map(|&flag| i32::from(flag).to_le_bytes());
        array(out, "Int32", "frozen", 1, flags)?;
    }
    Ok(())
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
    // A binary array starts with its length in bytes, which is filled in afterwards.
    let mut bytes = vec![0; 8];
    values.for_each(|value| bytes.extend(value));
    let length = bytes.len() - 8;
    bytes[..8].copy_from_slice(&(length as u64).to_le_bytes());
    let rows = length / SIZE / width;
    write!(
        out,
        "<DataArray type=\"{kind}\" Name=\"{name}\" NumberOfComponents=\"{width}\" \
         NumberOfTuples=\"{rows}\" format=\"binary\">"
    )?;
    for block in bytes.chunks(3 << 14) {
        check_interrupt()?;
        out.write_all(base64(block).as_flattened())?;
    }
    Ok(writeln!(out, "</DataArray>")?)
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
