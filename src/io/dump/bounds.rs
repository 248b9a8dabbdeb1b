//! A dump's `ITEM: BOX BOUNDS`.

use crate::io::common::extent::FLAT;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::text::{Lines, number};
use crate::{Boundary, Domain};

pub struct Bounds {
    line: u64,
    min: [f64; 3],
    max: [f64; 3],
    /// `xy`, `xz` and `yz`.
    tilt: [f64; 3],
    periodic: [bool; 3],
}

impl Bounds {
    /// Reads the three lines of bounds. `flags` are the words after `BOX BOUNDS`, on line `line`.
    pub fn read(line: u64, flags: &[&str], lines: &mut Lines) -> Outcome<Self> {
        let (is_tilted, flags) = match flags {
            ["abc", ..] => {
                let reason = "general triclinic boxes are not read; write the dump with \
                              `dump_modify triclinic/general no`";
                return Err(Fault::at(line, reason));
            }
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
        let periodic =
            [0, 1, 2].map(|axis| flags.get(axis).is_some_and(|flag| flag.starts_with('p')));
        let [mut min, mut max, mut tilt] = [[0.0; 3]; 3];
        for axis in 0..3 {
            [min[axis], max[axis], tilt[axis]] = read_axis(lines, is_tilted)?;
        }
        for (axis, (below, above)) in overhang(tilt).into_iter().enumerate() {
            min[axis] -= below;
            max[axis] -= above;
        }
        Ok(Self {
            line,
            min,
            max,
            tilt,
            periodic,
        })
    }

    pub fn is_tilted(&self) -> bool {
        self.tilt != [0.0; 3]
    }

    /// Whether the z bounds are those that LAMMPS writes for a 2D system.
    pub fn is_flat(&self) -> bool {
        self.periodic[2] && (self.min[2], self.max[2]) == FLAT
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
