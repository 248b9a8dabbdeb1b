//! A dump's `ITEM: BOX BOUNDS`.

use crate::io::common::cell::{Cell, Upright};
use crate::io::common::extent::FLAT;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::text::{Lines, number};
use crate::io::frame::Frame;
use crate::{Boundary, Domain};

pub struct Bounds {
    line: u64,
    /// A general triclinic box whose bodies must be transformed. The other fields describe its
    /// upright form.
    pub general: Option<(Cell, Upright)>,
    min: [f64; 3],
    max: [f64; 3],
    /// `xy`, `xz` and `yz`.
    tilt: [f64; 3],
    periodic: [bool; 3],
    /// Old dumps do not say which axes are periodic.
    has_flags: bool,
}

impl Bounds {
    /// Reads the three lines of bounds. `flags` are the words after `BOX BOUNDS`, on line `line`.
    pub fn read(line: u64, flags: &[&str], lines: &mut Lines) -> Outcome<Self> {
        let is_general = flags.starts_with(&["abc", "origin"]);
        let (is_tilted, flags) = match flags {
            ["abc", "origin", flags @ ..] => (true, flags),
            ["xy", "xz", "yz", flags @ ..] | [flags @ .., "xy", "xz", "yz"] => (true, flags),
            flags => (false, flags),
        };
        let is_flag =
            |flag: &&str| flag.len() <= 2 && flag.chars().all(|side| "pfsm".contains(side));
        if flags.len() > 3 || !flags.iter().all(is_flag) {
            let reason = format!(
                "{} are not boundary flags, such as pp pp ff",
                excerpt(&flags.join(" "))
            );
            return Err(Fault::at(line, reason));
        }
        let mut periodic =
            [0, 1, 2].map(|axis| flags.get(axis).is_some_and(|flag| flag.starts_with('p')));
        let [mut min, mut max, mut tilt] = [[0.0; 3]; 3];
        let mut general = None;
        if is_general {
            let cell = read_cell(lines, periodic)?;
            let upright = cell.upright().map_err(|reason| Fault::at(line, reason))?;
            min = upright.domain.min();
            max = upright.domain.max();
            tilt = upright.domain.tilt();
            periodic = [0, 1, 2].map(|axis| upright.domain.is_periodic(axis));
            general = (!upright.is_as_given()).then_some((cell, upright));
        } else {
            for axis in 0..3 {
                [min[axis], max[axis], tilt[axis]] = read_axis(lines, is_tilted)?;
            }
            for (axis, (below, above)) in overhang(tilt).into_iter().enumerate() {
                min[axis] -= below;
                max[axis] -= above;
            }
        }
        Ok(Self {
            line,
            general,
            min,
            max,
            tilt,
            periodic,
            has_flags: !flags.is_empty(),
        })
    }

    pub fn is_tilted(&self) -> bool {
        self.tilt != [0.0; 3] || self.general.is_some()
    }

    /// Guesses whether the system is 2D, which a dump does not state. LAMMPS keeps a 2D system at
    /// z = 0, in a box of any thickness that is periodic in z. A few bodies in a 3D box may lie so
    /// too, so z must be the shortest side, or have LAMMPS's default bounds.
    pub fn is_flat(&self, frame: &Frame) -> bool {
        let [x, y, z] = [0, 1, 2].map(|axis| self.max[axis] - self.min[axis]);
        let is_thin = z < x.min(y) && (self.min[2]..=self.max[2]).contains(&0.0);
        (self.periodic[2] || !self.has_flags)
            && ((self.min[2], self.max[2]) == FLAT
                || is_thin && frame.on_any_rank(!frame.is_empty()))
            && self.tilt[1..] == [0.0; 2]
            && frame.is_flat()
    }

    pub fn domain(&self, dim: usize) -> Outcome<Domain> {
        let domain = if dim == 2 {
            self.untilted::<2>()
        } else {
            self.untilted::<3>()
        };
        let domain = domain.and_then(|domain| domain.with_tilt(self.tilt));
        domain.map_err(|error| Fault::at(self.line, error.to_string()))
    }

    fn untilted<const D: usize>(&self) -> crate::Result<Domain> {
        let boundary = |axis: usize| match self.periodic[axis] {
            true => Boundary::Periodic,
            false if self.min[axis] == self.max[axis] => Boundary::Open,
            false => Boundary::Wall,
        };
        let first = |values: [f64; 3]| std::array::from_fn(|axis| values[axis]);
        Domain::new::<D>(
            first(self.min),
            first(self.max),
            std::array::from_fn(boundary),
        )
    }
}

/// How far a tilted box sticks out below and above its untilted ends, on each axis. A dump's bounds
/// include this.
pub fn overhang([xy, xz, yz]: [f64; 3]) -> [(f64, f64); 3] {
    [[xy, xz, xy + xz], [yz; 3], [0.0; 3]].map(|shifts| {
        let extreme = |pick: fn(f64, f64) -> f64| shifts.into_iter().fold(0.0, pick);
        (extreme(f64::min), extreme(f64::max))
    })
}

/// Reads a general triclinic box. Each line has an edge, and then one coordinate of the origin.
fn read_cell(lines: &mut Lines, periodic: [bool; 3]) -> Outcome<Cell> {
    let mut edges = [[0.0; 3]; 3];
    let mut origin = [0.0; 3];
    for axis in 0..3 {
        let (line, text) = lines.next_in_header()?;
        let values: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
        let Some(&[x, y, z, start]) = values.as_deref() else {
            let found = excerpt(&text);
            let reason =
                format!("expected an edge's 3 numbers and 1 of the origin, but found {found}");
            return Err(Fault::at(line, reason));
        };
        edges[axis] = [x, y, z];
        origin[axis] = start;
    }
    Ok(Cell::new(edges, origin, periodic))
}

fn read_axis(lines: &mut Lines, is_tilted: bool) -> Outcome<[f64; 3]> {
    let (line, text) = lines.next_in_header()?;
    let values: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
    match (values.as_deref(), is_tilted) {
        (Some(&[low, high] | &[low, high, 0.0]), false) => Ok([low, high, 0.0]),
        (Some(&[low, high, tilt]), true) => Ok([low, high, tilt]),
        _ => {
            let expected = if is_tilted {
                "two bounds and a tilt"
            } else {
                "two bounds"
            };
            Err(Fault::at(
                line,
                format!("expected {expected}, but found {}", excerpt(&text)),
            ))
        }
    }
}
