//! Parsing chunks of lines into bodies, in parallel.

use std::borrow::Cow;
use std::sync::OnceLock;

use bstr::ByteSlice;

use super::fields::{Delimiter, FORMULA_STARTS, logical, number, unquoted};
use super::lines::Chunk;
use crate::io::common::fault::{Fault, Outcome, excerpt};
use crate::io::common::layout::{Column, Field, Layout, Row};
use crate::io::frame::{Frame, Types};
use crate::parallel;

/// A spreadsheet writes a failed formula as `#` and one of these. Treating that as a comment would
/// silently drop a body.
const SPREADSHEET_ERRORS: [&str; 7] = ["DIV/0!", "N/A", "NAME?", "NULL!", "NUM!", "REF!", "VALUE!"];

/// Our dumps put this after a row whose type is a number, followed by the type's name.
pub const TYPE_COMMENT: &str = " # type ";

/// Consecutive rows of one frame.
pub struct RowBatch {
    /// The line of the first row.
    pub line: u64,
    /// The values of the parser's [`frame_fields`](RowParser::frame_fields), or zeros.
    pub frame_key: [f64; 2],
    pub bodies: Frame,
}

pub struct RowParser {
    pub layout: Layout,
    /// A new frame starts where either of these changes.
    pub frame_fields: [Field; 2],
    delimiter: Delimiter,
    /// Whether every `#` starts a comment, even with no blanks around it.
    has_bare_comments: bool,
    has_type_comments: bool,
    /// The line and the text of a number with each decimal mark. A file with both is refused,
    /// because one of them may be a thousands separator.
    point: OnceLock<(u64, String)>,
    comma: OnceLock<(u64, String)>,
}

impl RowParser {
    pub fn new(layout: Layout, delimiter: Delimiter) -> Self {
        let point = OnceLock::new();
        let comma = OnceLock::new();
        Self {
            layout,
            frame_fields: [Field::FrameNumber; 2],
            delimiter,
            has_bare_comments: false,
            has_type_comments: false,
            point,
            comma,
        }
    }

    pub fn with_bare_comments(mut self) -> Self {
        self.has_bare_comments = true;
        self
    }

    pub fn with_type_comments(mut self) -> Self {
        self.has_type_comments = true;
        self
    }

    /// Parses the rows, and returns them in order. A bad row becomes an error, and the rest of its
    /// chunk is dropped.
    pub fn parse(&self, chunks: &[Chunk]) -> Vec<Outcome<RowBatch>> {
        let parse = |chunk| {
            let mut batches = Vec::new();
            let fault = self.parse_chunk(chunk, &mut batches).err();
            let types = batches
                .iter_mut()
                .filter_map(|batch| batch.bodies.types.as_mut());
            types.for_each(drop_zero_fractions);
            batches.into_iter().map(Ok).chain(fault.map(Err))
        };
        let batches = parallel::map(chunks, parse).into_iter().flatten().collect();
        let (Some((line, comma)), Some((point_line, point))) = (self.comma.get(), self.point.get())
        else {
            return batches;
        };
        let reason = format!(
            "{comma} has a comma, but {point} on line {point_line} has a point; use one decimal \
             mark, and no thousands separators"
        );
        vec![Err(Fault::at(*line, reason))]
    }

    fn parse_chunk(&self, chunk: &Chunk, batches: &mut Vec<RowBatch>) -> Outcome<()> {
        let text = chunk.bytes.to_str_lossy();
        let is_lossy = matches!(text, Cow::Owned(_));
        let has_comments = chunk.bytes.find_byte(b'#').is_some();
        let has_quotes = chunk.bytes.find_byte(b'"').is_some();
        let mut fields = Vec::new();
        let mut row = Row::default();
        for (line, text) in (chunk.line..).zip(text.lines()) {
            self.split(
                if has_comments && self.has_bare_comments {
                    text.split_once('#').map_or(text, |(row, _)| row)
                } else if has_comments {
                    without_comment(text)
                } else {
                    text
                },
                &mut fields,
            );
            if has_quotes {
                check_quotes(line, &fields)?;
            }
            if fields.iter().any(|field| !unquoted(field).is_empty()) {
                let comment = (has_comments && self.has_type_comments)
                    .then(|| text.split_once(TYPE_COMMENT))
                    .flatten();
                let label = comment.map(|(_, name)| name.trim_ascii());
                let added = self.add_row(line, &fields, label, &mut row, batches);
                added.map_err(|reason| Fault::at(line, reason))?;
                if is_lossy
                    && let Some(types) =
                        batches.last().and_then(|batch| batch.bodies.types.as_ref())
                {
                    // A name that is new comes last.
                    (types.names().last()).map_or(Ok(()), |name| check_type_name(line, name))?;
                }
            }
        }
        Ok(())
    }

    fn split<'a>(&self, line: &'a str, fields: &mut Vec<&'a str>) {
        self.delimiter.split(line, fields);
        while fields.len() > self.layout.width
            && fields.last().is_some_and(|last| unquoted(last).is_empty())
        {
            fields.pop();
        }
        // Tabs may be mixed with spaces merely to line the columns up, so try splitting at any
        // blank.
        if fields.len() != self.layout.width && self.delimiter == Delimiter::Tab {
            Delimiter::Blanks.split(line, fields);
        }
    }

    fn add_row(
        &self,
        line: u64,
        fields: &[&str],
        label: Option<&str>,
        row: &mut Row,
        batches: &mut Vec<RowBatch>,
    ) -> Result<(), String> {
        let layout = &self.layout;
        if fields.len() != layout.width {
            return Err(wrong_width(fields, layout.width));
        }
        let mut type_name = Cow::Borrowed("");
        for column in &layout.columns {
            match column.field {
                Field::Type => type_name = text_of(label.unwrap_or(fields[column.index])),
                _ => row.set(column, self.value(line, column, fields[column.index])?)?,
            }
        }
        let frame_key = self.frame_fields.map(|field| row.get(field));
        if let Some(batch) = batches
            .last_mut()
            .filter(|batch| batch.frame_key == frame_key)
        {
            return layout.push(&mut batch.bodies, row, &type_name);
        }
        let mut bodies = layout.empty_frame();
        bodies.step = layout.has(Field::Step).then(|| row.get(Field::Step) as u64);
        bodies.time = layout.has(Field::Time).then(|| row.get(Field::Time));
        layout.push(&mut bodies, row, &type_name)?;
        batches.push(RowBatch {
            line,
            frame_key,
            bodies,
        });
        Ok(())
    }

    #[inline]
    fn value(&self, line: u64, column: &Column, field: &str) -> Result<f64, String> {
        let note = |seen: &OnceLock<_>, mark: char| {
            if seen.get().is_none() && field.contains(mark) {
                seen.get_or_init(|| (line, excerpt(unquoted(field))));
            }
        };
        let value = match field.parse() {
            Ok(value) => value,
            Err(_) => {
                if column.field == Field::Frozen
                    && let Some(flag) = logical(field)
                {
                    return Ok(flag.into());
                }
                let value = number(field).ok_or_else(|| not_a_number(column, unquoted(field)))?;
                note(&self.comma, ',');
                value
            }
        };
        note(&self.point, '.');
        Ok(value)
    }
}

/// Refuses a name in which bytes that are not UTF-8 were replaced, since it could merge with another.
pub fn check_type_name(line: u64, name: &str) -> Outcome<()> {
    if name.contains(char::REPLACEMENT_CHARACTER) {
        let reason = format!(
            "the type {} is not UTF-8 text; save the file as UTF-8",
            excerpt(name)
        );
        return Err(Fault::at(line, reason));
    }
    Ok(())
}

/// Renames a type such as `2.0` to `2`. A program that holds a table as floats writes its types so.
fn drop_zero_fractions(types: &mut Types) {
    let whole = |name: &String| {
        let value = name.contains(['.', ',']).then(|| number(name))??;
        (value.fract() == 0.0 && value.abs() < 1e15).then(|| (value as i64).to_string())
    };
    if types.names().iter().any(|name| whole(name).is_some()) {
        let renamed = |name: &String| whole(name).unwrap_or_else(|| name.clone());
        let names: Vec<String> = types.names().iter().map(renamed).collect();
        *types = (types.indices().iter())
            .map(|&at| &names[at as usize])
            .collect();
    }
}

fn wrong_width(fields: &[&str], width: usize) -> String {
    let found = fields.len();
    let text = excerpt(&fields.join(" "));
    format!(
        "expected {width} values, but found {found} in {text}; the row is malformed or truncated"
    )
}

/// Refuses an unclosed quote. A quoted cell that continued over a line break would be misread as
/// another row.
fn check_quotes(line: u64, fields: &[&str]) -> Outcome<()> {
    let is_open = |field: &&&str| field.starts_with('"') && field.matches('"').count() % 2 == 1;
    fields.iter().find(is_open).map_or(Ok(()), |field| {
        let text = excerpt(&field[1..]);
        Err(Fault::at(
            line,
            format!("the quote before {text} is not closed; a cell cannot hold a line break"),
        ))
    })
}

fn not_a_number(column: &Column, text: &str) -> String {
    let is_grouped = text.matches([',', '.', ' ', '\'', '\u{a0}']).count() > 1;
    let hint = if is_grouped {
        " with no thousands separators"
    } else {
        ""
    };
    format!(
        "{} is {}, and must be a number{hint}",
        column.name,
        excerpt(text)
    )
}

/// What follows the `#`, if the whole line is a comment.
pub fn comment_text(line: &str) -> Option<&str> {
    let line = line.trim_ascii_start();
    // Spreadsheets quote a comment that holds the delimiter.
    let text = line
        .strip_prefix('#')
        .or_else(|| line.strip_prefix("\"#"))?;
    let is_failed_cell = SPREADSHEET_ERRORS
        .iter()
        .any(|error| text.starts_with(error));
    (!is_failed_cell).then_some(text)
}

/// The line without its comment. After values, a comment needs a blank on each side of its `#`, so
/// that `#ff0000` is a value.
pub fn without_comment(line: &str) -> &str {
    if comment_text(line).is_some() {
        return "";
    }
    let is_unquoted = |at: &usize| line[..*at].matches('"').count().is_multiple_of(2);
    let start = line
        .find(" # ")
        .or_else(|| line.find("\t# "))
        .filter(is_unquoted);
    &line[..start.unwrap_or(line.len())]
}

/// Undoes the quoting of a cell, and removes the apostrophe that stops a spreadsheet running it as
/// a formula.
fn text_of(field: &str) -> Cow<'_, str> {
    let is_quoted = field.len() > 1 && field.starts_with('"') && field.ends_with('"');
    let text = if is_quoted {
        &field[1..field.len() - 1]
    } else {
        field
    };
    let guarded = text
        .strip_prefix('\'')
        .filter(|rest| rest.trim_start_matches('\'').starts_with(FORMULA_STARTS));
    let text = guarded.unwrap_or(text);
    if is_quoted {
        text.replace("\"\"", "\"").into()
    } else {
        text.into()
    }
}
