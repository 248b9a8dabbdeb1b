//! What a table's first rows say about its columns.

use crate::io::common::fault::Outcome;
use crate::io::common::text::{Delimiter, Lines, number, unquoted, without_comment};

const MAX_ROWS: usize = 100;

/// A look at the first rows, which stay unread.
pub struct FirstRows {
    /// The line of the first.
    pub line: u64,
    /// The delimiter under which the first is a row of numbers, if there is one.
    pub delimiter: Option<Delimiter>,
    rows: Vec<String>,
}

impl FirstRows {
    pub fn peek(lines: &mut Lines) -> Outcome<Self> {
        let texts = lines.window()?.split(|&byte| byte == b'\n');
        let rows: Vec<String> = texts
            .map(|text| without_comment(&String::from_utf8_lossy(text)).to_owned())
            .filter(|row| !is_blank(row))
            .take(MAX_ROWS)
            .collect();
        Ok(Self {
            line: lines.line,
            delimiter: rows.first().and_then(|row| numeric_delimiter(row)),
            rows,
        })
    }

    pub fn first(&self) -> &str {
        self.rows.first().map_or("", String::as_str)
    }

    /// The number of values in the first row.
    pub fn width(&self) -> Option<usize> {
        Some(fields(self.first(), self.delimiter?).len())
    }

    /// Whether there are several rows, and their first values count up from 0 or 1.
    pub fn are_counted(&self, delimiter: Delimiter) -> bool {
        let firsts = self
            .rows
            .iter()
            .map(|row| fields(row, delimiter).first().copied());
        let firsts: Option<Vec<&str>> = firsts.collect();
        firsts.is_some_and(|firsts| firsts.len() > 1 && count_up(&firsts, ""))
    }

    /// If `header` only numbers these rows' columns, how many it numbers. R writes `V1 V2 V3`,
    /// MATLAB `Var1,Var2,Var3` and pandas `,0,1,2`. The rows may start with a name as well.
    pub fn numbered_names(&self, header: &str) -> Option<usize> {
        let names = numbered(header, self.delimiter?)?;
        (names..=names + 1)
            .contains(&self.width()?)
            .then_some(names)
    }

    /// Whether the first row is really the header `0,1,2` of a pandas table with no names. That is
    /// certain only if the next row has an index too. Otherwise it stays a body, with a warning.
    pub fn start_with_pandas_header(&self) -> bool {
        let (Some(delimiter), [first, second, ..]) = (self.delimiter, &self.rows[..]) else {
            return false;
        };
        let starts_at_zero = first
            .trim_start_matches([',', ';', '\t', ' ', '"'])
            .starts_with('0');
        let Some(names) = numbered(first, delimiter).filter(|_| starts_at_zero) else {
            return false;
        };
        let has_index = fields(second, delimiter).len() == names + 1;
        if !has_index {
            log::warn!(
                "line {} is read as a body, but may be a header that numbers the columns; if so, \
                 start it with #",
                self.line
            );
        }
        has_index
    }

    /// Whether the rows are Yade's `x y z r clump`, where the clump is a whole number, and −1 for a
    /// lone sphere. Rows that could as well be `id x y z r` are not.
    pub fn end_with_clumps(&self) -> bool {
        let x_and_clump = |row: &String| match fields(row, self.delimiter?)[..] {
            [x, _, _, radius, clump] if number(radius)? > 0.0 => {
                let clump = number(clump).filter(|clump| clump.fract() == 0.0 && *clump >= -1.0);
                number(x).zip(clump)
            }
            _ => None,
        };
        let rows: Option<Vec<_>> = self.rows.iter().map(x_and_clump).collect();
        let Some(rows) = rows.filter(|rows| !rows.is_empty()) else {
            return false;
        };
        if rows.iter().all(|&(_, clump)| clump == -1.0) {
            return true;
        }
        let has_no_ids = rows.iter().any(|(x, _)| x.fract() != 0.0);
        if has_no_ids {
            log::warn!(
                "the five columns are read as Yade's x y z r clump; if they are not, name them \
                 with `columns`"
            );
        }
        has_no_ids
    }
}

/// The number of names in a line, if they differ only by a number that counts up.
fn numbered(line: &str, delimiter: Delimiter) -> Option<usize> {
    let names: Vec<&str> = fields(line, delimiter).into_iter().map(unquoted).collect();
    let names = names.strip_prefix(&[""]).unwrap_or(&names);
    let stem = names.first()?.strip_suffix(['0', '1'])?;
    let is_word = stem.is_empty() || stem.starts_with(char::is_alphabetic);
    (is_word && names.len() > 1 && count_up(names, stem)).then_some(names.len())
}

/// Whether the texts are `stem` and a number, which counts up from 0 or 1.
fn count_up(texts: &[&str], stem: &str) -> bool {
    [0, 1].into_iter().any(|start| {
        (start..)
            .zip(texts)
            .all(|(count, text)| *text == format!("{stem}{count}"))
    })
}

/// Whether a line holds no value, like a spreadsheet's empty row.
pub fn is_blank(line: &str) -> bool {
    line.trim()
        .trim_matches([',', ';', '\t', ' ', '"'])
        .is_empty()
}

/// The fields of the trimmed line, without any empty ones at the end.
pub fn fields(line: &str, delimiter: Delimiter) -> Vec<&str> {
    let mut fields = Vec::new();
    delimiter.split(line.trim(), &mut fields);
    while fields.pop_if(|last| unquoted(last).is_empty()).is_some() {}
    fields
}

pub fn numbers_in(fields: &[&str]) -> usize {
    fields
        .iter()
        .filter(|field| number(field).is_some())
        .count()
}

/// The delimiter under which the line is a row of data: two or more numbers, and fewer fields that
/// are not numbers.
pub fn numeric_delimiter(line: &str) -> Option<Delimiter> {
    let rows = Delimiter::ALL.into_iter().filter_map(|delimiter| {
        let fields = fields(line, delimiter);
        let numbers = numbers_in(&fields);
        let others = fields.len() - numbers;
        (numbers >= 2 && numbers > others).then_some((others, delimiter))
    });
    rows.min_by_key(|&(others, _)| others)
        .map(|(_, delimiter)| delimiter)
}
