//! Writing lines of delimited cells.

use std::io::Write;

use super::fields::FORMULA_STARTS;
use crate::io::common::fault::{Fault, Outcome, check_interrupt, excerpt};
use crate::parallel;

const ROWS_PER_TASK: usize = 1 << 11;
const TASKS_PER_WRITE: usize = 32;

/// Writes `count` lines, whose cells `fill` supplies. They are formatted in parallel and written in
/// order.
pub fn write_lines(
    out: &mut dyn Write,
    count: usize,
    delimiter: u8,
    fill: impl Fn(&mut Cells, usize) + Sync,
) -> Outcome<()> {
    let format = |&start: &usize| {
        let mut cells = Cells {
            text: Vec::new(),
            delimiter,
        };
        for index in start..count.min(start + ROWS_PER_TASK) {
            fill(&mut cells, index);
            cells.end_line();
        }
        cells.text
    };
    let starts: Vec<usize> = (0..count).step_by(ROWS_PER_TASK).collect();
    for batch in starts.chunks(TASKS_PER_WRITE) {
        check_interrupt()?;
        let texts: Vec<Vec<u8>> = parallel::map(batch, format);
        texts.iter().try_for_each(|text| out.write_all(text))?;
    }
    Ok(())
}

/// A buffer of delimited text, built a cell at a time.
pub struct Cells {
    pub text: Vec<u8>,
    delimiter: u8,
}

impl Default for Cells {
    fn default() -> Self {
        Self {
            text: Vec::new(),
            delimiter: b',',
        }
    }
}

impl Cells {
    pub fn push(&mut self, cell: &str) {
        self.text.extend(cell.as_bytes());
        self.text.push(self.delimiter);
    }

    /// Adds a number. A whole number has no decimal point, and `None` is an empty cell.
    pub fn number(&mut self, value: Option<f64>) {
        let mut digits = ryu::Buffer::new();
        let text = value.map_or("", |value| digits.format(value));
        self.push(text.strip_suffix(".0").unwrap_or(text));
    }

    pub fn floats(&mut self, values: impl IntoIterator<Item = f64>) {
        values
            .into_iter()
            .for_each(|value| self.push(ryu::Buffer::new().format(value)));
    }

    pub fn integers(&mut self, values: impl IntoIterator<Item = impl itoa::Integer>) {
        values
            .into_iter()
            .for_each(|value| self.push(itoa::Buffer::new().format(value)));
    }

    pub fn end_line(&mut self) {
        self.text.pop();
        self.text.push(b'\n');
    }
}

/// Quotes a user's text, so that a CSV reader sees one cell and a spreadsheet does not run it as a
/// formula.
pub fn text_cell(text: &str) -> Outcome<String> {
    if text.contains(char::is_control) {
        return Err(Fault::new(format!(
            "the type {} holds a control character; rename it",
            excerpt(text)
        )));
    }
    if text.chars().all(|c| c.is_alphanumeric() || c == '_') || text.parse::<i64>().is_ok() {
        return Ok(text.to_owned());
    }
    let is_formula = text.trim_start_matches('\'').starts_with(FORMULA_STARTS);
    Ok(format!(
        "\"{}{}\"",
        if is_formula { "'" } else { "" },
        text.replace('"', "\"\"")
    ))
}
