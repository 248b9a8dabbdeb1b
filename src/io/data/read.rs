//! Reading the sections of a data file into one frame.

use super::header::{Header, words_of};
use super::ids::rows_by_id;
use super::infer;
use super::style::{self, Style};
use super::types::AtomTypes;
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
            types: AtomTypes::default(),
            velocity_width: None,
        };
        sections.read(self.columns.take()).map(Some)
    }
}

/// The state of reading the sections, which together make the frame.
struct Sections {
    header: Header,
    lines: Lines,
    types: AtomTypes,
    /// The number of values in a row of `Velocities`.
    velocity_width: Option<usize>,
}

/// The start of the `Atoms` section.
struct Atoms {
    /// The line of the title.
    line: u64,
    /// The comment after the title, in lower case.
    hint: String,
    /// The first row, which is still unread.
    row: String,
}

impl Sections {
    fn read(mut self, columns: Option<Layout>) -> Outcome<Frame> {
        let mut frame = match (self.read_until_atoms(None)?, columns, self.header.atoms) {
            (Some(atoms), Some(layout), _) => {
                let frame = self.read_atoms(atoms.line, layout)?;
                self.read_after_atoms(frame)?
            }
            (Some(atoms), None, _) => self.read_by_style(&atoms)?,
            (None, _, 0) => Frame::new(Geometry::Spheres(Vec::new())),
            (None, _, count) => return Err(Fault::new(too_few_bodies(count, 0))),
        };
        self.lines.warn_if_cut();
        self.header.apply_box(&mut frame)?;
        Ok(frame)
    }

    /// Reads sections until one is `Atoms`, or the file ends. `frame` has the atoms, if they came
    /// earlier.
    fn read_until_atoms(&mut self, mut frame: Option<&mut Frame>) -> Outcome<Option<Atoms>> {
        while let Some((line, text)) = self.lines.next()? {
            match words_of(&text)[..] {
                [] => {}
                ["Atoms"] => {
                    let hint = text.split_once('#').map_or("", |(_, hint)| hint);
                    let hint = hint.to_lowercase();
                    if let Some(row) = self.first_row()? {
                        return Ok(Some(Atoms { line, hint, row }));
                    }
                }
                ["Velocities"] => self.read_velocities(line, frame.as_deref_mut())?,
                ["Masses"] => self.read_masses()?,
                ["Atom", "Type", "Labels"] => {
                    self.first_row()?;
                    while let Some((line, [number, label])) =
                        self.next_pair("a type and a label")?
                    {
                        check_type_name(line, &label)?;
                        self.types.labels.insert(number, label);
                    }
                }
                _ => {
                    while self.peek_row()?.is_some() {
                        self.lines.skip()?;
                    }
                }
            }
        }
        Ok(None)
    }

    /// Reads the rest of the file in the style that it names, or else in each that it may have.
    fn read_by_style(&mut self, atoms: &Atoms) -> Outcome<Frame> {
        let at_title = |reason| Fault::at(atoms.line, reason);
        let hint = words_of(&atoms.hint);
        let row = words_of(&atoms.row);
        if let Some(style) = Style::from_hint(&hint) {
            let frame = self.read_atoms(atoms.line, style.layout(row.len()).map_err(at_title)?)?;
            return self.read_after_atoms(frame);
        }
        if let [word] = hint[..] {
            let word = excerpt(word);
            log::warn!("{word} is no known atom style, so the style is inferred from the rows");
        }
        let styles = infer::candidates(&row, &self.header).map_err(at_title)?;
        let start = (styles.len() > 1).then(|| self.lines.mark()).transpose()?;
        let mut readings = Vec::new();
        for style in styles {
            start.iter().for_each(|start| self.lines.rewind(start));
            let layout = style.layout(row.len()).map_err(at_title)?;
            let reading = self.read_atoms(atoms.line, layout).and_then(|frame| {
                infer::check_rows(&frame, &self.header).map_err(Fault::new)?;
                self.read_after_atoms(frame)
            });
            let is_sphere = style.name.ends_with("sphere") && reading.is_ok();
            readings.push((style.name, reading));
            if is_sphere && self.suits_spheres() {
                break;
            } else if is_sphere && start.is_none() {
                log::warn!(
                    "the rows are taken for spheres, but LAMMPS allows spheres neither a Masses \
                     section nor velocities without spins; if the atom style is another, write it \
                     as in `Atoms # peri`"
                );
            }
        }
        infer::choose(atoms.line, readings)
    }

    /// Whether the other sections are as they would be for spheres, which have spins and their own
    /// masses. If so, rows that fit `sphere` need no other reading.
    fn suits_spheres(&self) -> bool {
        (self.velocity_width).map_or(self.types.masses.is_empty(), |width| width > 4)
    }

    fn read_after_atoms(&mut self, mut frame: Frame) -> Outcome<Frame> {
        if let Some(second) = self.read_until_atoms(Some(&mut frame))? {
            return Err(Fault::at(second.line, "this is a second Atoms section"));
        }
        self.types.apply(&mut frame)?;
        Ok(frame)
    }

    fn read_atoms(&mut self, line: u64, layout: Layout) -> Outcome<Frame> {
        let frame = self.rows(layout)?;
        // If every id is 0 the file has no ids, so they are not checked for repeats.
        if let Some(ids) = frame
            .ids
            .as_ref()
            .filter(|ids| ids.iter().any(|&id| id != 0))
        {
            rows_by_id(ids).map_err(|reason| Fault::at(line, reason))?;
        }
        Ok(frame)
    }

    fn read_velocities(&mut self, line: u64, frame: Option<&mut Frame>) -> Outcome<()> {
        let at_title = |reason: String| Fault::at(line, reason);
        if self.header.atoms == 0 {
            return Ok(());
        }
        let Some(frame) = frame else {
            return Err(at_title("Velocities must come after Atoms".to_owned()));
        };
        let width = self.first_row()?.map_or(0, |row| words_of(&row).len());
        self.velocity_width = Some(width);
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
        Ok(())
    }

    fn read_masses(&mut self) -> Outcome<()> {
        self.first_row()?;
        while let Some((line, [kind, text])) = self.next_pair("a type and a mass")? {
            let Some(mass) = number(&text).filter(|mass| mass.is_normal() && *mass > 0.0) else {
                let reason = format!("the mass is {}, and must be above 0", excerpt(&text));
                return Err(Fault::at(line, reason));
            };
            self.types.masses.insert(kind, mass);
        }
        Ok(())
    }

    /// The first row below the title that was just read, left unread. LAMMPS skips the line after a
    /// title, whatever it holds. Here it is kept if it is mostly numbers, since people also leave
    /// that line out.
    fn first_row(&mut self) -> Outcome<Option<String>> {
        let line = self.lines.line;
        if let Some(text) = self.lines.peek()?.filter(|_| self.lines.line == line) {
            let words = words_of(&text);
            let numbers = words.iter().filter_map(|word| number(word)).count();
            if words.len() < 2 || 2 * numbers < words.len() {
                self.lines.skip()?;
            }
        }
        self.peek_row()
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
