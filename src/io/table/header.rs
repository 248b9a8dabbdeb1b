//! What comes above a table's rows: titles, comments, Yade's cell and the columns' names.

use super::first_rows::{FirstRows, fields, is_blank, numbers_in, numeric_delimiter};
use super::names::Header;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::layout::{Field, Layout};
use crate::io::common::text::{
    Delimiter, Lines, RowParser, comment_text, number, unquoted, without_comment,
};
use crate::{Boundary, Domain};

/// What has been found above the first row.
#[derive(Default)]
struct Preamble {
    header: Option<Header>,
    /// The header's line as it stands in the file, with any blanks at its start.
    header_text: String,
    /// Comments that mention coordinates. NumPy and Yade write the header as a comment.
    comments: Vec<Header>,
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
        let indent = match lines.window()?.starts_with(b"\t") {
            true => "\t",
            false => "",
        };
        if !preamble.absorb(lines.line, indent, &text)? {
            break;
        }
        lines.skip()?;
    }
    let mut rows = FirstRows::peek(lines)?;
    if let Some(title) = preamble.header.take_if(|header| is_title(header, &rows)) {
        preamble
            .titles
            .push((title.line, preamble.header_text.clone()));
    }
    if preamble.header.is_none() && rows.start_with_pandas_header() {
        preamble.titles.extend(lines.next()?);
        rows = FirstRows::peek(lines)?;
    }
    let (mut layout, delimiter) = match preamble.header.take() {
        Some(header) => {
            let delimiter = header.delimiter;
            let is_indented = preamble.header_text.starts_with('\t');
            (named(header, is_indented, &rows, columns)?, delimiter)
        }
        None => (
            preamble.without_header(&rows, columns)?,
            rows.delimiter.unwrap_or(Delimiter::Blanks),
        ),
    };
    skip_labels(&mut layout, &fields(rows.first(), delimiter));
    Ok((RowParser::new(layout, delimiter), preamble.cell))
}

/// Whether a supposed header is a title such as `Grain centres x y z`: it has too many words for
/// the rows, and says nothing against the default columns.
fn is_title(header: &Header, rows: &FirstRows) -> bool {
    header.delimiter == Delimiter::Blanks
        && rows.delimiter.is_some()
        && header.names.len() > fields(rows.first(), Delimiter::Blanks).len()
        && header.fields[0].is_none()
        && header.has_default_order()
}

/// The columns of a table that has a header.
fn named(
    header: Header,
    is_indented: bool,
    rows: &FirstRows,
    columns: Option<Layout>,
) -> Outcome<Layout> {
    let line = header.line;
    let fits = |layout: &Layout| layout.width == header.names.len();
    let has_row_names =
        columns.as_ref().is_none_or(fits) && has_row_names(&header, is_indented, rows);
    let layout = columns.map_or_else(|| header.layout(), Ok);
    let layout = layout.map_err(|reason| Fault::at(line, reason))?;
    Ok(after_row_names(layout, has_row_names))
}

/// Whether each row starts with a name that has no column in the header, as R writes them. One
/// value too many is not enough to tell, since the header may instead lack its last name.
fn has_row_names(header: &Header, is_indented: bool, rows: &FirstRows) -> bool {
    let width = header.names.len() + 1;
    let mut cells = Vec::new();
    header.delimiter.split(rows.first(), &mut cells);
    if is_indented && header.delimiter == Delimiter::Tab {
        // The tab follows the empty name that pandas gives its index.
        return cells.len() == width && !cells[0].is_empty();
    }
    if fields(rows.first(), header.delimiter).len() != width {
        return false;
    }
    if starts_with_quoted_count(&cells) {
        return true;
    }
    if !header.fields[0].is_some_and(Field::is_length) {
        return false;
    }
    let is_counted = rows.are_counted(header.delimiter);
    if is_counted {
        log::warn!(
            "the rows have one value more than the header, so their first is taken for a row number"
        );
    }
    is_counted || !cells[0].is_empty() && number(cells[0]).is_none()
}

/// R quotes a row's number, as it does all text, and leaves the row's values bare.
fn starts_with_quoted_count(cells: &[&str]) -> bool {
    let is_quoted = |cell: &&str| cell.starts_with('"');
    let is_count = |cell: &&str| is_quoted(cell) && unquoted(cell).parse::<u64>().is_ok();
    cells.first().is_some_and(is_count) && !cells.iter().all(is_quoted)
}

fn after_row_names(mut layout: Layout, has_row_names: bool) -> Layout {
    let shift = usize::from(has_row_names);
    layout.width += shift;
    (layout.columns.iter_mut()).for_each(|column| column.index += shift);
    layout
}

impl Preamble {
    /// Takes in one line. Returns false, and ignores it, if it is the first row.
    fn absorb(&mut self, line: u64, indent: &str, text: &str) -> Outcome<bool> {
        // MATLAB's comments start with `%`, but so may a column's name.
        let matlab_comment =
            (text.strip_prefix('%')).filter(|rest| !rest.starts_with(char::is_alphabetic));
        let row = without_comment(text);
        if let Some(lengths) = text.strip_prefix("##PERIODIC::") {
            self.cell = Some(yade_cell(lengths).map_err(|reason| Fault::at(line, reason))?);
        } else if let Some(comment) = comment_text(text).or(matlab_comment) {
            if self.comments.len() == MAX_TITLES {
                self.comments.remove(0);
            }
            self.comments.extend(header_in_comment(line, comment));
        } else if is_blank(text) {
            // A spreadsheet's empty row.
        } else if numeric_delimiter(row).is_some() && self.header.is_none() {
            return Ok(false);
        } else if let Some(header) = Header::parse(line, row).filter(|header| !header.is_prose()) {
            self.header = Some(header);
            self.header_text = format!("{indent}{text}");
        } else if self.header.is_some() || self.titles.len() == MAX_TITLES {
            return Ok(false);
        } else {
            self.titles.push((line, text.to_owned()));
        }
        Ok(true)
    }

    /// The columns of a table that names them only in a comment, or not at all.
    fn without_header(&mut self, rows: &FirstRows, columns: Option<Layout>) -> Outcome<Layout> {
        let width = rows.width();
        let comment = self.take_commented_header(width);
        let numbered = (self.titles.last()).and_then(|(_, text)| rows.numbered_names(text));
        if numbered.is_some() {
            self.titles.pop();
        }
        self.check_titles(
            columns.is_some() || comment.is_some() || numbered.is_some(),
            width,
        )?;
        if let Some(layout) = columns {
            let is_short = numbered == Some(layout.width) && numbered != width;
            return Ok(after_row_names(layout, is_short));
        }
        if let Some(header) = comment {
            let line = header.line;
            let starts_as_default = header
                .fields
                .starts_with(&[Field::X, Field::Y, Field::Z].map(Some));
            if header.fields.len() <= 4 && header.fields.contains(&None) && !starts_as_default {
                log::warn!(
                    "the comment on line {line} is taken for a header; if it is not one, name the \
                     columns with `columns`"
                );
            }
            return header.layout().map_err(|reason| Fault::at(line, reason));
        }
        let cells = fields(rows.first(), rows.delimiter.unwrap_or(Delimiter::Blanks));
        let has_row_names = match numbered {
            Some(_) => numbered != width,
            None => starts_with_quoted_count(&cells),
        };
        let width = width.map(|width| width - usize::from(has_row_names));
        let is_yade = self.cell.is_some() || !has_row_names && rows.end_with_clumps();
        let layout = unnamed(width, is_yade).map_err(|reason| Fault::at(rows.line, reason))?;
        let names = ["x y z", "x y z r"][usize::from(layout.width > 3)];
        if numbered.is_some() {
            log::warn!("the header only numbers the columns, so they are read as {names}");
        } else if let Some(comment) = (self.comments.iter()).rfind(|each| !each.has_default_order())
        {
            log::warn!(
                "the comment on line {} does not fit the rows as a header, so they are read as {names}",
                comment.line
            );
        }
        Ok(after_row_names(layout, has_row_names))
    }

    /// The last comment that has a name for each value of a row.
    fn take_commented_header(&mut self, width: Option<usize>) -> Option<Header> {
        for header in &mut self.comments {
            // Yade's `attrs` stands for any number of further columns.
            if let Some(width) = width.filter(|&width| width + 1 >= header.names.len())
                && header.names.last().is_some_and(|last| last == "attrs")
            {
                header.names.resize(width, String::new());
                header.fields.resize(width, None);
            }
        }
        let fits = |header: &Header| {
            let is_x = |field: &Field| matches!(field, Field::X | Field::XMin);
            width.is_none_or(|width| width == header.names.len())
                && header.fields.iter().flatten().any(is_x)
                && !header.is_prose()
        };
        let at = self.comments.iter().rposition(fits)?;
        Some(self.comments.remove(at))
    }

    /// Without a header, refuses a supposed title that could be a damaged row or a header of
    /// unknown names. Skipping it would silently lose data.
    fn check_titles(&self, are_named: bool, width: Option<usize>) -> Outcome<()> {
        let is_suspect = |text: &str| {
            let is_prose = Header::parse(0, text).is_some_and(|header| header.is_prose());
            Delimiter::ALL.iter().any(|&delimiter| {
                let fields = fields(text, delimiter);
                let starts_with_number =
                    fields.first().is_some_and(|first| number(first).is_some());
                let may_matter = !(are_named || is_prose) || numbers_in(&fields) > 0;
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

/// The names in a comment, which may follow a label such as `Columns:` or Yade's `format`.
fn header_in_comment(line: u64, comment: &str) -> Option<Header> {
    if let Some(names) = comment.strip_prefix("format ") {
        return Header::parse(line, names.replace('_', " ").trim());
    }
    let labelled =
        (comment.split_once(": ")).filter(|(label, _)| Header::parse(line, label).is_none());
    let header = labelled.and_then(|(_, names)| Header::parse(line, names.trim()));
    header.or_else(|| Header::parse(line, comment.trim()))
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
