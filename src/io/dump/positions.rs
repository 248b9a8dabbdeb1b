//! A dump's four ways to give a coordinate: plain, unwrapped, scaled, or both.

use std::collections::HashSet;

use super::bounds::Bounds;
use crate::io::common::cell::Cell;
use crate::io::common::layout::{Field, Layout};
use crate::io::frame::Frame;

/// The suffixes of a coordinate's column, in order of preference: earlier ones lose less to
/// rounding.
const SUFFIXES: [&str; 4] = ["", "u", "s", "su"];
const AXES: [(&str, Field); 3] = [("x", Field::X), ("y", Field::Y), ("z", Field::Z)];

/// The form in which each axis was read.
pub struct Positions {
    scaled: [bool; 3],
    unwrapped: [bool; 3],
}

impl Positions {
    /// Picks one column for each axis, and returns the layout that reads them.
    pub fn choose(names: &[String], bounds: Option<&Bounds>) -> Result<(Layout, Self), String> {
        let has = |axis: usize, suffix: &str| names.contains(&format!("{}{suffix}", AXES[axis].0));
        let best = |axis: usize, order: [&'static str; 4]| {
            order.into_iter().find(|suffix| has(axis, suffix))
        };
        let mut suffixes = [0, 1, 2].map(|axis| best(axis, SUFFIXES));
        if bounds.is_some_and(Bounds::is_tilted) {
            // In a tilted box, unwrapping one axis shifts the others. So either all the coordinates
            // must be wrapped, or none.
            let orders = [["", "s", "u", "su"], ["u", "su", "", "s"]];
            let choices = orders.map(|order| [0, 1, 2].map(|axis| best(axis, order)));
            let unmixed = choices.into_iter().find(|choice| !is_mixed(choice));
            suffixes = unmixed.unwrap_or(suffixes);
        }
        let positions = Self::new(suffixes, bounds)?;
        let type_column = ["type", "typelabel", "element"]
            .into_iter()
            .find(|choice| names.iter().any(|name| name == choice));
        // A keyword that is dumped twice gives the same values twice.
        let mut seen = HashSet::new();
        let names: Vec<&str> = (names.iter())
            .map(|name| if seen.insert(name) { name } else { "_" })
            .collect();
        let layout = Layout::new(&names, |name| {
            let axis = (0..3).find(|&axis| name.starts_with(AXES[axis].0));
            match axis {
                Some(axis) => (Some(&name[1..]) == suffixes[axis]).then_some(AXES[axis].1),
                None if Some(name) == type_column => Some(Field::Type),
                None => Field::named(name),
            }
        })?;
        Ok((layout, positions))
    }

    /// The forms of the coordinates that a user has named. A plain `x` keeps the form that the
    /// dump's own `names` give that column.
    pub fn given(
        layout: &Layout,
        names: &[String],
        bounds: Option<&Bounds>,
    ) -> Result<Self, String> {
        let suffix = |name: &String| Field::coordinate(name).map(|(_, suffix)| suffix);
        let suffixes = AXES.map(|(_, axis)| {
            let column = layout.columns.iter().find(|column| column.field == axis)?;
            let typed = suffix(&column.name).filter(|suffix| !suffix.is_empty());
            typed.or_else(|| suffix(names.get(column.index)?))
        });
        Self::new(suffixes, bounds)
    }

    fn new(suffixes: [Option<&str>; 3], bounds: Option<&Bounds>) -> Result<Self, String> {
        if bounds.is_some_and(Bounds::is_tilted) && is_mixed(&suffixes) {
            let reason = "wrapped and unwrapped coordinates are mixed in a tilted box; dump x y z, \
                          or xu yu zu";
            return Err(reason.to_owned());
        }
        let positions = Self {
            scaled: suffixes.map(|suffix| suffix.is_some_and(|suffix| suffix.starts_with('s'))),
            unwrapped: suffixes.map(|suffix| suffix.is_some_and(|suffix| suffix.ends_with('u'))),
        };
        if bounds.is_none() && positions.scaled.contains(&true) {
            return Err("the coordinates are scaled, but there is no ITEM: BOX BOUNDS".to_owned());
        }
        Ok(positions)
    }

    /// Turns scaled coordinates into lengths, using the frame's box. Also zeroes the image counts
    /// of axes that were read unwrapped.
    pub fn convert(&self, frame: &mut Frame) {
        for image in frame.images.iter_mut().flatten() {
            *image = [0, 1, 2].map(|axis| if self.unwrapped[axis] { 0 } else { image[axis] });
        }
        if !self.scaled.contains(&true) {
            return;
        }
        let domain = frame.domain;
        let unscale = |centre: &mut [f64; 3]| {
            let mut origin = domain.min();
            // Work from z down, since a tilted edge shifts only the axes before it.
            for axis in (0..domain.dim()).rev() {
                let edge = domain.edge(axis);
                let mut fraction = centre[axis];
                if self.scaled[axis] {
                    centre[axis] = origin[axis] + fraction * edge[axis];
                } else {
                    fraction = (centre[axis] - origin[axis]) / edge[axis];
                }
                for before in (0..axis).filter(|&before| edge[before] != 0.0) {
                    origin[before] += fraction * edge[before];
                }
            }
        };
        frame.geometry.move_centres(unscale);
    }

    /// Turns scaled coordinates into lengths in a general triclinic box, before that is rotated.
    pub fn unscale_in(&mut self, cell: &Cell, frame: &mut Frame) -> Result<(), String> {
        let dim = frame.domain.dim();
        let scaled = std::mem::take(&mut self.scaled);
        if !scaled.contains(&true) {
            return Ok(());
        }
        if scaled[..dim].contains(&false) {
            let reason = "scaled and unscaled coordinates are mixed in a general triclinic box; \
                          dump x y z, or xs ys zs";
            return Err(reason.to_owned());
        }
        frame.geometry.move_centres(|centre| {
            let point = cell.point(*centre);
            centre[..dim].copy_from_slice(&point[..dim]);
        });
        Ok(())
    }
}

/// Whether some axes are unwrapped and others are not.
fn is_mixed(suffixes: &[Option<&str>; 3]) -> bool {
    let any = |unwrapped| (suffixes.iter().flatten()).any(|s| s.ends_with('u') == unwrapped);
    any(true) && any(false)
}

/// Whether a user has named a column such as `xs`.
pub fn names_scaled_column(layout: &Layout) -> bool {
    let mut forms = (layout.columns.iter()).filter_map(|column| Field::coordinate(&column.name));
    forms.any(|(_, suffix)| suffix.starts_with('s'))
}
