//! Reading the sections of a data file into one frame.

use std::collections::HashMap;

use super::header::{Header, words_of};
use super::ids::rows_by_id;
use super::style;
use crate::io::common::fault::{Fault, Outcome, excerpt, too_few_bodies};
use crate::io::common::layout::{Field, Layout};
use crate::io::common::source::FrameReader;
use crate::io::common::text::{Delimiter, Lines, RowParser, check_type_name, number};
use crate::io::frame::{Frame, Geometry};

pub struct Data {
    /// A data file has one frame, so this is `None` once that has been read.
    lines: Option<Lines>,
    columns: Option<Layout>,
}

impl Data {
    pub fn new(lines: Lines, columns: Option<Layout>) -> Self {
        let lines = Some(lines);
        Self { lines, columns }
    }
}

impl FrameReader for Data {
    fn next_frame(&mut self) -> Outcome<Option<Frame>> {
        let Some(mut lines) = self.lines.take() else {
            return Ok(None);
        };
        let sections = Sections {
            header: Header::read(&mut lines)?,
            lines,
            columns: self.columns.take(),
            atoms: None,
            masses: HashMap::new(),
            aliases: HashMap::new(),
        };
        sections.read().map(Some)
    }
}

/// The state of reading the sections, which together make the frame.
struct Sections {
    header: Header,
    lines: Lines,
    columns: Option<Layout>,
    atoms: Option<Frame>,
    /// The `Masses` section, keyed by a type's number or label.
    masses: HashMap<String, f64>,
    /// The `Atom Type Labels` section: from a type's number to its label, and back.
    aliases: HashMap<String, String>,
}

impl Sections {
    fn read(mut self) -> Outcome<Frame> {
        while let Some((line, text)) = self.lines.next()? {
            let hint = text.split_once('#').map_or("", |(_, hint)| hint);
            match words_of(&text)[..] {
                [] => {}
                ["Atoms"] if self.atoms.is_some() => {
                    return Err(Fault::at(line, "this is a second Atoms section"));
                }
                ["Atoms"] => self.read_atoms(line, &words_of(hint))?,
                ["Velocities"] => self.read_velocities(line)?,
                ["Masses"] => self.read_masses()?,
                ["Atom", "Type", "Labels"] => {
                    while let Some((line, [number, label])) =
                        self.next_pair("a type and a label")?
                    {
                        check_type_name(line, &label)?;
                        self.aliases.insert(number.clone(), label.clone());
                        self.aliases.insert(label, number);
                    }
                }
                _ => {
                    while self.peek_row()?.is_some() {
                        self.lines.skip()?;
                    }
                }
            }
        }
        let mut frame = match (self.atoms.take(), self.header.atoms) {
            (Some(frame), _) => frame,
            (None, 0) => Frame::new(Geometry::Spheres(Vec::new())),
            (None, count) => return Err(Fault::new(too_few_bodies(count, 0))),
        };
        if frame.masses.is_none() && !self.masses.is_empty() {
            frame.masses = self.masses_by_type(&frame)?;
        }
        self.header.apply_box(&mut frame)?;
        Ok(frame)
    }

    fn read_atoms(&mut self, line: u64, hint: &[&str]) -> Outcome<()> {
        let Some(first) = self.peek_row()? else {
            return Ok(());
        };
        let has_masses = !self.masses.is_empty();
        let guess = || style::atom_layout(hint, &words_of(&first), &self.header, has_masses);
        let layout = self.columns.take().map_or_else(guess, Ok);
        let frame = self.rows(layout.map_err(|reason| Fault::at(line, reason))?)?;
        // If every id is 0 the file has no ids, so they are not checked for repeats.
        if let Some(ids) = frame
            .ids
            .as_ref()
            .filter(|ids| ids.iter().any(|&id| id != 0))
        {
            rows_by_id(ids).map_err(|reason| Fault::at(line, reason))?;
        }
        self.atoms = Some(frame);
        Ok(())
    }

    fn read_velocities(&mut self, line: u64) -> Outcome<()> {
        let at_title = |reason: String| Fault::at(line, reason);
        if self.header.atoms == 0 {
            return Ok(());
        }
        let Some(mut frame) = self.atoms.take() else {
            return Err(at_title("Velocities must come after Atoms".to_owned()));
        };
        let width = self.peek_row()?.map_or(0, |row| words_of(&row).len());
        let layout = style::velocity_layout(width, frame.geometry.spheres().is_some());
        let rows = self.rows(layout.map_err(at_title)?)?;
        let places = rows_by_id(rows.ids.as_deref().unwrap_or_default()).map_err(at_title)?;
        let ids = frame.ids.as_ref();
        let ids = ids.ok_or_else(|| at_title("the atoms have no id to match these by".into()))?;
        let place = |id: &i64| {
            let found = places.binary_search_by_key(id, |&(id, _)| id);
            let found = found.map_err(|_| at_title(format!("atom {id} has no velocity here")));
            found.map(|at| places[at].1)
        };
        let order = ids.iter().map(place).collect::<Outcome<Vec<_>>>()?;
        let ordered = |column: &[[f64; 3]]| order.iter().map(|&at| column[at]).collect();
        frame.velocities = Some(ordered(rows.geometry.as_table().1.as_chunks().0));
        frame.spins = rows.spins.as_deref().map(ordered);
        self.atoms = Some(frame);
        Ok(())
    }

    fn read_masses(&mut self) -> Outcome<()> {
        while let Some((line, [kind, text])) = self.next_pair("a type and a mass")? {
            let Some(mass) = number(&text).filter(|mass| mass.is_normal() && *mass > 0.0) else {
                let reason = format!("the mass is {}, and must be above 0", excerpt(&text));
                return Err(Fault::at(line, reason));
            };
            self.masses.insert(kind, mass);
        }
        Ok(())
    }

    fn masses_by_type(&self, frame: &Frame) -> Outcome<Option<Vec<f64>>> {
        let Some(types) = &frame.types else {
            return Ok(None);
        };
        let mass = |name: &String| {
            let found =
                (self.masses.get(name)).or_else(|| self.masses.get(self.aliases.get(name)?));
            found.ok_or_else(|| Fault::new(format!("Masses has no type {}", excerpt(name))))
        };
        let masses: Vec<_> = types.names().iter().map(mass).collect::<Outcome<_>>()?;
        let indices = types.indices().iter();
        Ok(Some(indices.map(|&at| *masses[at as usize]).collect()))
    }

    /// The section's next row, left unread, or `None` at its end. A line with no number is the next
    /// section's title.
    fn peek_row(&mut self) -> Outcome<Option<String>> {
        while let Some(text) = self.lines.peek()? {
            let words = words_of(&text);
            if !words.is_empty() {
                let is_row = words.iter().any(|word| number(word).is_some());
                return Ok(is_row.then_some(text));
            }
            self.lines.skip()?;
        }
        Ok(None)
    }

    /// Reads a row of two words, with its line number. `what` describes them for an error.
    fn next_pair(&mut self, what: &str) -> Outcome<Option<(u64, [String; 2])>> {
        let Some(text) = self.peek_row()? else {
            return Ok(None);
        };
        let line = self.lines.line;
        self.lines.skip()?;
        match words_of(&text)[..] {
            [first, second] => Ok(Some((line, [first, second].map(str::to_owned)))),
            _ => {
                let reason = format!("expected {what}, but found {}", excerpt(&text));
                Err(Fault::at(line, reason))
            }
        }
    }

    /// Reads a section that has a row for each atom.
    fn rows(&mut self, mut layout: Layout) -> Outcome<Frame> {
        layout.skip(Field::FrameNumber);
        let parser = RowParser::new(layout, Delimiter::Blanks).with_bare_comments();
        let frame = parser.counted_rows(&mut self.lines, self.header.atoms)?;
        if self.peek_row()?.is_some() {
            let reason = format!(
                "the header claims {} atoms, but more rows follow",
                frame.len()
            );
            return Err(Fault::at(self.lines.line, reason));
        }
        Ok(frame)
    }
}
