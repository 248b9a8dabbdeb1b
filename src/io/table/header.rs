//! What comes above a table's rows: titles, comments, Yade's cell and the columns' names.

use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::layout::{Field, Layout};
use crate::io::common::text::{
    Delimiter, Lines, RowParser, comment_text, number, unquoted, without_comment,
};
use crate::{Boundary, Domain};

/// A line that names the columns.
struct Header {
    line: u64,
    names: Vec<String>,
    delimiter: Delimiter,
}

/// What has been found above the first row.
#[derive(Default)]
struct Preamble {
    header: Option<Header>,
    /// NumPy and Yade write the header as a comment.
    commented_header: Option<Header>,
    /// The periodic cell, from Yade's `##PERIODIC::` line.
    cell: Option<Domain>,
    /// Lines that are not a comment, a header or a row, with their numbers. If the file has no
    /// header, they may be damaged rows.
    titles: Vec<(u64, String)>,
}

const MAX_TITLES: usize = 1000;

/// Reads up to the first row. Returns the rows' parser, and the periodic cell if there is one.
pub fn read(lines: &mut Lines, columns: Option<Layout>) -> Outcome<(RowParser, Option<Domain>)> {
    let mut preamble = Preamble::default();
    while let Some(text) = lines.peek()? {
        if !preamble.absorb(lines.line, &text)? {
            break;
        }
        lines.skip()?;
    }
    let first_row = lines.peek()?;
    let first_row = first_row.as_deref().map(without_comment);
    let row_delimiter = first_row.and_then(numeric_delimiter);
    let width = first_row
        .zip(row_delimiter)
        .map(|(row, delimiter)| fields(row, delimiter).len());
    let fits = |header: &Header| width.is_none_or(|width| width == header.names.len());
    let delimiter = preamble.header.as_ref().map(|header| header.delimiter);
    let delimiter = delimiter.or(row_delimiter).unwrap_or(Delimiter::Blanks);
    if preamble.header.is_none() {
        preamble.commented_header = preamble.commented_header.filter(fits);
        preamble.check_titles(columns.is_some(), width)?;
    }
    let mut layout = match (columns, preamble.header.or(preamble.commented_header)) {
        (Some(layout), _) => layout,
        (None, Some(header)) => header
            .layout()
            .map_err(|reason| Fault::at(header.line, reason))?,
        (None, None) => unnamed(width, preamble.cell.is_some())
            .map_err(|reason| Fault::at(lines.line, reason))?,
    };
    skip_labels(&mut layout, &fields(first_row.unwrap_or(""), delimiter));
    Ok((RowParser::new(layout, delimiter), preamble.cell))
}

impl Preamble {
    /// Takes in one line. Returns false, and ignores it, if it is the first row.
    fn absorb(&mut self, line: u64, text: &str) -> Outcome<bool> {
        if let Some(lengths) = text.strip_prefix("##PERIODIC::") {
            self.cell = Some(yade_cell(lengths).map_err(|reason| Fault::at(line, reason))?);
        } else if let Some(comment) = comment_text(text) {
            let yade = comment
                .strip_prefix("format ")
                .map(|names| names.replace('_', " "));
            let header = Header::parse(line, yade.as_deref().unwrap_or(comment).trim());
            self.commented_header = header.or(self.commented_header.take());
        } else if text.trim_matches([',', ';', '\t', ' ', '"']).is_empty() {
            // A spreadsheet's empty row.
        } else if numeric_delimiter(without_comment(text)).is_some() && self.header.is_none() {
            return Ok(false);
        } else if let Some(header) = Header::parse(line, without_comment(text)) {
            self.header = Some(header);
        } else if self.header.is_some() || self.titles.len() == MAX_TITLES {
            return Ok(false);
        } else {
            self.titles.push((line, text.to_owned()));
        }
        Ok(true)
    }

    /// Without a header, refuses a supposed title that could be a damaged row or a header of
    /// unknown names. Skipping it would silently lose data.
    fn check_titles(&self, has_columns: bool, width: Option<usize>) -> Outcome<()> {
        let are_named = has_columns || self.commented_header.is_some();
        let is_suspect = |text: &str| {
            Delimiter::ALL.iter().any(|&delimiter| {
                let fields = fields(text, delimiter);
                let starts_with_number =
                    fields.first().is_some_and(|first| number(first).is_some());
                let may_matter = !are_named || numbers_in(&fields) > 0;
                starts_with_number || width.is_none_or(|width| width == fields.len() && may_matter)
            })
        };
        if let Some((line, text)) = self.titles.iter().rfind(|(_, text)| is_suspect(text)) {
            let reason = format!(
                "{} is neither a row of numbers nor a header with x and y; name the columns with \
                 `columns`, or start the line with # if it is a comment",
                excerpt(text)
            );
            return Err(Fault::at(*line, reason));
        }
        if let Some((line, text)) = self.titles.last().filter(|_| !are_named) {
            log::warn!("line {line}, {}, is taken for a title", excerpt(text));
        }
        Ok(())
    }
}

impl Header {
    /// Reads a line as a header, which it is if it names two or more coordinates.
    fn parse(line: u64, text: &str) -> Option<Self> {
        use Field::{X, XMax, XMin, Y, YMax, YMin, Z};
        let is_coordinate =
            |name: &&String| matches!(field_of(name), Some(X | Y | Z | XMin | YMin | XMax | YMax));
        Delimiter::ALL.into_iter().find_map(|delimiter| {
            let mut names: Vec<String> = Vec::new();
            for name in fields(text, delimiter).into_iter().map(unquoted) {
                match names.last_mut() {
                    Some(last)
                        if delimiter == Delimiter::Blanks && name.starts_with(['(', '[']) =>
                    {
                        last.push_str(name)
                    }
                    _ => names.push(name.to_owned()),
                }
            }
            let is_header = names.iter().filter(is_coordinate).count() >= 2;
            is_header.then_some(Self {
                line,
                names,
                delimiter,
            })
        })
    }

    fn layout(&self) -> Result<Layout, String> {
        let layout = Layout::new(&self.names, field_of)?;
        let lengths = layout
            .columns
            .iter()
            .filter(|column| column.field.is_length());
        let names = lengths.map(|column| column.name.as_str());
        let with_units: Vec<_> = names
            .filter(|name| !name_and_unit(name).1.is_empty())
            .collect();
        let differ = |pair: &&[&str]| {
            !name_and_unit(pair[0])
                .1
                .eq_ignore_ascii_case(name_and_unit(pair[1]).1)
        };
        match with_units.windows(2).find(differ) {
            Some(pair) => Err(format!(
                "{:?} and {:?} have different units; convert them to one",
                pair[0], pair[1]
            )),
            None => Ok(layout),
        }
    }
}

/// Splits a title such as `x (mm)` or `x [mm]` into its name and its unit.
fn name_and_unit(title: &str) -> (&str, &str) {
    let (name, unit) = title.split_once(['(', '[']).unwrap_or((title, ""));
    (name.trim(), unit.trim_end_matches([')', ']']).trim())
}

fn field_of(title: &str) -> Option<Field> {
    Field::named(name_and_unit(title).0)
}

/// The line's fields, without any empty ones at the end.
fn fields(line: &str, delimiter: Delimiter) -> Vec<&str> {
    let mut fields = Vec::new();
    delimiter.split(line, &mut fields);
    while fields.pop_if(|last| unquoted(last).is_empty()).is_some() {}
    fields
}

fn numbers_in(fields: &[&str]) -> usize {
    fields
        .iter()
        .filter(|field| number(field).is_some())
        .count()
}

/// The delimiter under which the line is a row of data: two or more numbers, and fewer fields that
/// are not numbers.
fn numeric_delimiter(line: &str) -> Option<Delimiter> {
    let rows = Delimiter::ALL.into_iter().filter_map(|delimiter| {
        let fields = fields(line, delimiter);
        let numbers = numbers_in(&fields);
        let others = fields.len() - numbers_in(&fields);
        (numbers >= 2 && numbers > others).then_some((others, delimiter))
    });
    rows.min_by_key(|&(others, _)| others)
        .map(|(_, delimiter)| delimiter)
}

/// The columns of a table that does not name them.
fn unnamed(width: Option<usize>, is_yade: bool) -> Result<Layout, String> {
    let names = ["x", "y", "z", "r", "_"];
    match (width, is_yade) {
        (Some(width @ (3 | 4)), _) | (Some(width @ 5), true) => Layout::from_user(&names[..width]),
        (None, true) => Layout::from_user(&names),
        (None, false) => Err("the file is empty: it has no header and no rows".to_owned()),
        (Some(width), _) => Err(format!(
            "there are {width} columns and no header; name them with `columns`, such as \
             `columns = ['id', 'x', 'y', 'z', 'r']`"
        )),
    }
}

/// Skips id, step and time columns that hold text, such as `P17` or `12:30`. No search or
/// simulation needs them.
fn skip_labels(layout: &mut Layout, first_row: &[&str]) {
    for column in layout.columns.clone() {
        let is_text = first_row
            .get(column.index)
            .is_some_and(|field| number(field).is_none());
        if is_text && matches!(column.field, Field::Id | Field::Step | Field::Time) {
            log::warn!("the column {:?} holds text, so it is skipped", column.name);
            layout.skip(column.field);
        }
    }
}

fn yade_cell(text: &str) -> Result<Domain, String> {
    let lengths: Option<Vec<f64>> = text.split_whitespace().map(number).collect();
    let Some(&[x, y, z]) = lengths.as_deref() else {
        return Err(format!(
            "##PERIODIC:: needs three lengths, and has {}",
            excerpt(text.trim())
        ));
    };
    Domain::new([0.0; 3], [x, y, z], [Boundary::Periodic; 3]).map_err(|error| error.to_string())
}
