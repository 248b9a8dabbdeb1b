//! Reading a table of numbers with arbitrary column names, such as a time series.

use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use crate::io::common::fault::{Fault, Outcome, check_memory, excerpt};
use crate::io::common::text::{Delimiter, Lines, number, unquoted, without_comment};

/// Each column's name and values. An empty cell is a NaN.
pub type Columns = Vec<(String, Vec<f64>)>;

/// Stops after `most_rows`.
pub fn read(path: &Path, most_rows: usize) -> Outcome<Columns> {
    let source = Box::new(BufReader::new(File::open(path)?));
    let mut lines = Lines::new(source, &crate::Ranks::default())?;
    let mut columns = Columns::new();
    let mut delimiter = Delimiter::Comma;
    // The first line with a decimal point, and the first with a decimal comma.
    let mut marks = [None; 2];
    let mut rows: usize = 0;
    while rows < most_rows
        && let Some((line, text)) = lines.next()?
    {
        let text = without_comment(&text);
        if text.trim_matches([',', ';', '\t', ' ', '"']).is_empty() {
            continue;
        }
        let cells = cells_of(text, delimiter);
        // The header is the last line above the numbers; any before it are titles.
        if rows == 0 && cells.iter().all(|cell| number(cell).is_none()) {
            let splits = |delimiter: &Delimiter| cells_of(text, *delimiter).len() > 1;
            delimiter = Delimiter::ALL.into_iter().find(splits).unwrap_or(delimiter);
            let names = cells_of(text, delimiter).into_iter();
            columns = names.map(|name| (name.to_owned(), Vec::new())).collect();
            continue;
        }
        if rows.is_power_of_two() {
            // The columns are full, and will double.
            check_memory(rows, "further rows", columns.len() * size_of::<f64>())?;
        }
        add_row(&mut columns, &cells).map_err(|reason| Fault::at(line, reason))?;
        rows += 1;
        for (seen, mark) in marks.iter_mut().zip(['.', ',']) {
            *seen = seen.or(cells.iter().any(|cell| cell.contains(mark)).then_some(line));
        }
        if let [Some(point), Some(comma)] = marks {
            let reason = format!(
                "line {point} has a point in a number and line {comma} a comma; use one decimal \
                 mark, and no thousands separators"
            );
            return Err(Fault::at(line, reason));
        }
    }
    lines.warn_if_cut();
    match columns.first() {
        Some((_, rows)) if !rows.is_empty() => Ok(columns),
        _ => Err(Fault::new("there are no rows of numbers under a header")),
    }
}

/// A line's cells, without their quotes, and without any empty ones at the end.
fn cells_of(line: &str, delimiter: Delimiter) -> Vec<&str> {
    let mut cells = Vec::new();
    delimiter.split(line, &mut cells);
    cells.iter_mut().for_each(|cell| *cell = unquoted(cell));
    while cells.pop_if(|last| last.is_empty()).is_some() {}
    cells
}

fn add_row(columns: &mut Columns, cells: &[&str]) -> Result<(), String> {
    if columns.is_empty() {
        return Err("the numbers start with no header; add a line that names the columns".into());
    }
    if cells.len() > columns.len() {
        let names = columns.len();
        let found = cells.len();
        return Err(format!("there are {found} values under {names} names"));
    }
    for (index, (name, values)) in columns.iter_mut().enumerate() {
        values.push(match cells.get(index).copied().unwrap_or("") {
            "" => f64::NAN,
            cell => number(cell)
                .ok_or_else(|| format!("{name} is {}, and must be a number", excerpt(cell)))?,
        });
    }
    Ok(())
}
