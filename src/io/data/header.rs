//! The counts and the box at the top of a data file.

use crate::io::common::cell::{Cell, Upright};
use crate::io::common::fault::{Fault, Outcome, claimed_count, excerpt};
use crate::io::common::text::{Lines, number};
use crate::io::frame::Frame;
use crate::{Boundary, Domain};

/// LAMMPS's default bounds, for an axis that the header leaves out.
const DEFAULT_BOUNDS: [f64; 2] = [-0.5, 0.5];

/// LAMMPS's defaults for the `avec`, `bvec` and `cvec` of a general triclinic box.
const DEFAULT_EDGES: [[f64; 3]; 3] = [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0], [0.0, 0.0, 1.0]];

pub struct Header {
    pub atoms: usize,
    pub types: Option<u64>,
    /// What the file has that only some atom styles allow, such as `bonds` or `ellipsoids`.
    pub counted: Vec<&'static str>,
    bounds: [[f64; 2]; 3],
    tilt: [f64; 3],
    /// A general triclinic box, whose upright form `bounds` and `tilt` then describe.
    general: Option<Upright>,
}

impl Header {
    /// Reads from the title up to the first section.
    pub fn read(lines: &mut Lines) -> Outcome<Self> {
        let mut atoms = None;
        let mut types = None;
        let mut counted = Vec::new();
        let mut bounds = [DEFAULT_BOUNDS; 3];
        let mut tilt = [0.0; 3];
        let mut edges = [None; 3];
        let mut origin = None;
        lines.skip()?;
        while let Some(text) = lines.peek()? {
            let line = lines.line;
            let words = words_of(&text);
            let refuse = |rule: &str| Fault::at(line, format!("{} {rule}", excerpt(&text)));
            let value = |word| number(word).ok_or_else(|| refuse("must start with numbers"));
            let count = |word: &str| {
                (word.parse::<u64>()).map_err(|_| refuse("must start with a whole number"))
            };
            match words[..] {
                [] => {}
                [first, ..] if first.starts_with(char::is_uppercase) => break,
                [total, "atoms"] => {
                    let total = claimed_count(count(total)?, 1);
                    atoms = Some(total.map_err(|reason| Fault::at(line, reason))?);
                }
                [total, "atom", "types"] => types = Some(count(total)?),
                [total, name] | [total, name, "types"] if needs_style(name).is_some() => {
                    if count(total)? > 0 {
                        counted.extend(needs_style(name));
                    }
                }
                [low, high, "xlo", "xhi"] => bounds[0] = [value(low)?, value(high)?],
                [low, high, "ylo", "yhi"] => bounds[1] = [value(low)?, value(high)?],
                [low, high, "zlo", "zhi"] => bounds[2] = [value(low)?, value(high)?],
                [xy, xz, yz, "xy", "xz", "yz"] => tilt = [value(xy)?, value(xz)?, value(yz)?],
                [x, y, z, "avec"] => edges[0] = Some([value(x)?, value(y)?, value(z)?]),
                [x, y, z, "bvec"] => edges[1] = Some([value(x)?, value(y)?, value(z)?]),
                [x, y, z, "cvec"] => edges[2] = Some([value(x)?, value(y)?, value(z)?]),
                [x, y, z, "abc", "origin"] => origin = Some([value(x)?, value(y)?, value(z)?]),
                [.., "avec" | "bvec" | "cvec" | "origin"] => {
                    return Err(refuse("must give 3 numbers of a general triclinic box"));
                }
                [total, name, ..] if total.parse::<u64>().is_ok() && number(name).is_none() => {}
                _ => return Err(refuse("is no header line or section of a LAMMPS data file")),
            }
            lines.skip()?;
        }
        let atoms = atoms.ok_or_else(|| {
            Fault::new("no line below the title gives the count of atoms, as `100 atoms` does")
        })?;
        let mut general = None;
        if edges != [None; 3] || origin.is_some() {
            if bounds != [DEFAULT_BOUNDS; 3] || tilt != [0.0; 3] {
                return Err(Fault::new(
                    "the header gives both a general triclinic box and bounds or tilts; keep one",
                ));
            }
            let edges = [0, 1, 2].map(|axis| edges[axis].unwrap_or(DEFAULT_EDGES[axis]));
            let cell = Cell::new(edges, origin.unwrap_or_default(), [false; 3]);
            let upright = general.insert(cell.upright().map_err(Fault::new)?);
            bounds = [0, 1, 2].map(|axis| [upright.domain.min()[axis], upright.domain.max()[axis]]);
            tilt = upright.domain.tilt();
        }
        Ok(Self {
            atoms,
            types,
            counted,
            bounds,
            tilt,
            general,
        })
    }

    /// Gives the frame its box, with walls, since the file does not say which axes are periodic.
    pub fn apply_box(&self, frame: &mut Frame) -> Outcome<()> {
        if let Some(upright) = &self.general {
            upright.transform(frame).map_err(Fault::new)?;
        }
        frame.domain = match &self.general {
            Some(upright) if !self.is_flat(frame) => upright.domain,
            _ => self.domain(frame)?,
        };
        Ok(())
    }

    fn domain(&self, frame: &Frame) -> Outcome<Domain> {
        let [x, y, z] = self.bounds;
        let domain = match self.is_flat(frame) {
            true => Domain::new([x[0], y[0]], [x[1], y[1]], [Boundary::Wall; 2]),
            false => Domain::new([x[0], y[0], z[0]], [x[1], y[1], z[1]], [Boundary::Wall; 3]),
        };
        let domain = domain.and_then(|domain| domain.with_tilt(self.tilt));
        domain.map_err(|error| Fault::new(format!("the header's box is unusable: {error}")))
    }

    /// Guesses whether the system is 2D, which the file does not state. LAMMPS keeps a 2D system at
    /// z = 0, in a thin box.
    fn is_flat(&self, frame: &Frame) -> bool {
        let [x, y, z] = self.bounds.map(|[low, high]| high - low);
        let spheres = frame.geometry.spheres().unwrap_or_default();
        let largest = (spheres.iter()).fold(0.0, |most, body| body.radius.max(most));
        let (columns, values) = frame.geometry.as_table();
        let mut velocities = frame.velocities.iter().flatten();
        let [low, high] = self.bounds[2];
        !frame.is_empty()
            && (low < 0.0 && high > 0.0)
            && (z < x.min(y) && (z <= 4.0 * largest || [low, high] == DEFAULT_BOUNDS))
            && self.tilt[1..] == [0.0; 2]
            && values.chunks(columns.len()).all(|body| body[2] == 0.0)
            && velocities.all(|velocity| velocity[2] == 0.0)
    }
}

/// For a word of the header that counts something that only some atom styles allow, that thing.
/// Every style that has angles also has bonds.
fn needs_style(word: &str) -> Option<&'static str> {
    match word.strip_suffix('s').unwrap_or(word) {
        "bond" | "angle" | "dihedral" | "improper" => Some("bonds"),
        _ => {
            (["bodies", "ellipsoids", "lines", "triangles"].into_iter()).find(|name| *name == word)
        }
    }
}

/// Whether a file's first bytes are those of a data file. The count of atoms would not be enough to
/// tell, since an XYZ file's comment may read `3 atoms`.
pub fn starts_data_file(start: &[u8]) -> bool {
    let text = String::from_utf8_lossy(start);
    let lines: Vec<_> = text.split(['\n', '\r']).skip(1).map(words_of).collect();
    let has = |keyword: &[&str]| {
        let mut values = lines.iter().filter_map(|words| words.strip_suffix(keyword));
        values.any(|values| !values.is_empty() && values.iter().all(|word| number(word).is_some()))
    };
    has(&["atoms"]) && (has(&["atom", "types"]) || has(&["xlo", "xhi"]))
}

/// The words of a line, without its comment.
pub fn words_of(line: &str) -> Vec<&str> {
    let text = line.split_once('#').map_or(line, |(text, _)| text);
    text.split_whitespace().collect()
}
