//! What the checks found, as Markdown or JSON.

use std::fmt;

use cellide::Solver;

use crate::Result;

/// One measured value beside the one that it should have.
#[derive(serde::Serialize)]
pub struct Finding {
    quantity: String,
    measured: f64,
    expected: f64,
    /// The largest difference that passes.
    tolerance: f64,
    #[serde(skip)]
    is_relative: bool,
    /// Whether any value above the expected one passes too.
    #[serde(rename = "lower_bound")]
    is_lower_bound: bool,
}

impl Finding {
    pub fn absolute(quantity: impl ToString, measured: f64, expected: f64, tolerance: f64) -> Self {
        Self {
            quantity: quantity.to_string(),
            measured,
            expected,
            tolerance,
            is_relative: false,
            is_lower_bound: false,
        }
    }

    /// The tolerance is a share of the expected value.
    pub fn relative(quantity: impl ToString, measured: f64, expected: f64, share: f64) -> Self {
        Self {
            is_relative: true,
            ..Self::absolute(quantity, measured, expected, share * expected.abs())
        }
    }

    pub fn at_least(quantity: impl ToString, measured: f64, least: f64) -> Self {
        Self {
            is_lower_bound: true,
            ..Self::absolute(quantity, measured, least, 0.0)
        }
    }

    /// A run that ended in an error, which fails.
    pub fn broken(error: impl fmt::Display) -> Self {
        Self::absolute(format!("error: {error}"), f64::NAN, f64::NAN, f64::NAN)
    }
}

#[derive(serde::Serialize)]
pub struct Row {
    check: &'static str,
    solver: String,
    #[serde(flatten)]
    finding: Finding,
    pass: bool,
}

impl Row {
    pub fn new(check: &'static str, solver: Solver, finding: Finding) -> Self {
        Self {
            check,
            solver: solver.to_string(),
            pass: (finding.measured - finding.expected).abs() <= finding.tolerance
                || (finding.is_lower_bound && finding.measured > finding.expected),
            finding,
        }
    }

    fn cells(&self) -> [String; 7] {
        let finding = &self.finding;
        let tolerance = match finding.is_relative {
            true => format!("{:.1}%", 100.0 * finding.tolerance / finding.expected.abs()),
            false if finding.is_lower_bound => "or more".to_owned(),
            false => figure(finding.tolerance),
        };
        [
            self.check.to_owned(),
            finding.quantity.clone(),
            self.solver.clone(),
            figure(finding.measured),
            figure(finding.expected),
            tolerance,
            if self.pass { "yes" } else { "NO" }.to_owned(),
        ]
    }
}

fn figure(value: f64) -> String {
    match value == 0.0 || value.abs() >= 0.01 {
        true => ((value * 1e4).round() / 1e4).to_string(),
        false => format!("{value:.1e}"),
    }
}

#[derive(serde::Serialize)]
pub struct Table {
    rows: Vec<Row>,
    failures: usize,
    seconds: f64,
}

impl Table {
    pub fn new(rows: Vec<Row>, seconds: f64) -> Self {
        Self {
            failures: rows.iter().filter(|row| !row.pass).count(),
            rows,
            seconds,
        }
    }

    pub fn verdict(&self) -> Result {
        match self.failures {
            0 => Ok(()),
            failures => Err(format!("{failures} of {} rows failed", self.rows.len()).into()),
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let header = [
            "check",
            "quantity",
            "solver",
            "measured",
            "expected",
            "tolerance",
            "pass",
        ];
        let mut lines = vec![header.map(str::to_owned)];
        lines.extend(self.rows.iter().map(Row::cells));
        let widths: [usize; 7] = std::array::from_fn(|column| {
            let lengths = lines.iter().map(|cells| cells[column].len());
            lengths.max().unwrap_or(0)
        });
        lines.insert(1, widths.map(|width| "-".repeat(width)));
        for cells in lines {
            for (cell, width) in cells.iter().zip(widths) {
                write!(out, "| {cell:width$} ")?;
            }
            writeln!(out, "|")?;
        }
        let count = self.rows.len();
        let seconds = self.seconds;
        let passed = count - self.failures;
        write!(out, "\n{passed} of {count} pass, in {seconds:.0} s")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_miss_or_a_broken_run_fails_the_table() {
        let passes = |finding| {
            let row = Row::new("gas", Solver::Impulse, finding);
            Table::new(vec![row], 0.0).verdict().is_ok()
        };
        assert!(passes(Finding::relative("Z", 4.03, 4.0, 0.01)));
        assert!(!passes(Finding::relative("Z", 3.95, 4.0, 0.01)));
        assert!(!passes(Finding::absolute("overlap", 0.02, 0.0, 0.01)));
        assert!(!passes(Finding::absolute("overlap", f64::NAN, 0.0, 0.01)));
        assert!(passes(Finding::at_least("angle", 21.0, 20.0)));
        assert!(!passes(Finding::at_least("angle", 19.0, 20.0)));
        assert!(!passes(Finding::broken("no adapter")));
    }
}
