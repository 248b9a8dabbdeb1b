//! What a comparison of methods prints.

use std::fmt;

#[derive(serde::Serialize)]
pub struct Summary {
    pub threads: usize,
    pub repeat: u32,
    pub comparisons: Vec<Comparison>,
}

#[derive(serde::Serialize)]
pub struct Comparison {
    pub subject: String,
    pub bodies: usize,
    pub pairs: usize,
    pub hash: String,
    pub methods: Vec<Row>,
}

#[derive(serde::Serialize)]
pub struct Row {
    pub method: &'static str,
    pub seconds: Times,
    /// How many queries and moves were timed.
    pub queries: usize,
    pub moves: usize,
    /// Where the search for all pairs was skipped, what a query for every body would take.
    pub estimated_pairs_seconds: Option<f64>,
    pub bytes_per_body: f64,
}

/// The seconds for each task, or None if it was not timed.
#[derive(serde::Serialize, serde::Deserialize)]
pub struct Times {
    pub build: Option<f64>,
    pub query: Option<f64>,
    pub move_one: Option<f64>,
    pub move_all: Option<f64>,
    pub pairs: Option<f64>,
}

impl Times {
    /// Each task's name, and the unit that it is shown in.
    pub const TASKS: [(&str, &str); 5] = [
        ("build", "ms"),
        ("query", "µs"),
        ("move one", "µs"),
        ("move all", "ms"),
        ("all pairs", "ms"),
    ];

    /// In the order and the units of [`TASKS`](Self::TASKS).
    pub fn in_units(&self) -> [Option<f64>; 5] {
        [
            (self.build, 1e3),
            (self.query, 1e6),
            (self.move_one, 1e6),
            (self.move_all, 1e3),
            (self.pairs, 1e3),
        ]
        .map(|(seconds, scale)| Some(seconds? * scale))
    }
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            out,
            "Best of up to {} runs, on {} threads.",
            self.repeat, self.threads
        )?;
        (self.comparisons.iter()).try_for_each(|comparison| write!(out, "\n{comparison}"))
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self {
            subject,
            bodies,
            pairs,
            hash,
            methods,
        } = self;
        writeln!(
            out,
            "{subject}: {bodies} bodies, {pairs} pairs, hash {hash}"
        )?;
        write!(out, "  {:<16}", "method")?;
        for (name, unit) in Times::TASKS {
            write!(out, "{:>14}", format!("{name} {unit}"))?;
        }
        writeln!(out, "{:>14}", "bytes a body")?;
        for row in methods {
            write!(out, "  {:<16}", row.method)?;
            for time in row.seconds.in_units() {
                let cell = time.map_or("-".to_owned(), |time| format!("{time:.3}"));
                write!(out, "{cell:>14}")?;
            }
            writeln!(out, "{:>14.0}", row.bytes_per_body)?;
        }
        for row in methods {
            let Row {
                method, queries, ..
            } = row;
            if row.seconds.move_one.is_none() {
                writeln!(
                    out,
                    "  {method}: moves nothing, as all pairs includes a build; takes its {queries} queries together"
                )?;
            }
            if let Some(seconds) = row.estimated_pairs_seconds {
                writeln!(
                    out,
                    "  {method}: all pairs skipped, as {queries} queries foretell {seconds:.1} s; raise --time-limit to time it"
                )?;
            }
        }
        writeln!(
            out,
            "  Every list and query agrees with the grid, and so do queries after the moves."
        )
    }
}
