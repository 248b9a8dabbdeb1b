//! Panels from the JSON of `cellide bench --methods`.

use super::figure::{Line, Marks, Panel};
use crate::bench::methods::Times;

#[derive(serde::Deserialize)]
pub struct Comparison {
    pub subject: String,
    bodies: u64,
    methods: Vec<Row>,
}

#[derive(serde::Deserialize)]
struct Row {
    method: String,
    seconds: Times,
}

/// A panel for each task, from one subject at one size or at several.
pub fn panels(sizes: &[&Comparison]) -> Vec<Panel> {
    let first = sizes[0];
    let panel = |(task, (name, unit)): (usize, (&str, &str))| {
        let time = |row: &Row| row.seconds.in_units()[task];
        let title = format!("{}: {name}", first.subject);
        if sizes.len() == 1 {
            let rows = (first.methods.iter()).map(|row| (row.method.clone(), time(row)));
            return Panel {
                title,
                x_label: format!("{unit}, with {} bodies", first.bodies),
                marks: Marks::Dots(rows.collect()),
            };
        }
        let line = |Row { method, .. }: &Row| {
            let point = |size: &&Comparison| {
                let row = size.methods.iter().find(|row| row.method == *method)?;
                Some((size.bodies as f64, time(row)?))
            };
            let mut points: Vec<_> = sizes.iter().filter_map(point).collect();
            points.sort_by(|left, right| left.0.total_cmp(&right.0));
            // A line with no name stays out of the legend, and the others keep their colours.
            let name = points.first().map_or(String::new(), |_| method.clone());
            Line { name, points }
        };
        let lines = first.methods.iter().map(line).collect();
        let log = [true; 2];
        Panel {
            title: format!("{title}, {unit}"),
            x_label: "bodies".to_owned(),
            marks: Marks::Lines { lines, log },
        }
    };
    Times::TASKS.into_iter().enumerate().map(panel).collect()
}
