//! Panels from the JSON of `cellide bench`.

use std::path::{Path, PathBuf};

use super::figure::{Bar, Line, Marks, Panel};
use super::label::label;
use super::methods::{self, Comparison};
use crate::Result;

/// Far more than the results of all the panels that a plot can hold.
const MAX_BYTES: u64 = 64 << 20;

#[derive(serde::Deserialize)]
struct Results {
    searches: Option<Vec<Timing>>,
    comparisons: Option<Vec<Comparison>>,
    #[serde(default)]
    gases: Vec<Timing>,
    #[serde(default)]
    beds: Vec<Timing>,
}

#[derive(serde::Deserialize)]
struct Timing {
    #[serde(default)]
    scene: String,
    solver: Option<String>,
    bodies: u64,
    backend: String,
    software: bool,
    steps: Option<u32>,
    seconds: f64,
    stages: Vec<Stage>,
}

#[derive(serde::Deserialize)]
struct Stage {
    name: String,
    seconds: f64,
}

/// A panel for each scene: its stages if it was timed at one size, and otherwise time against size.
pub fn panels(files: &[PathBuf]) -> Result<(Vec<Panel>, Option<String>)> {
    let mut timings = Vec::new();
    let mut comparisons = Vec::new();
    for file in files {
        let (timed, compared) =
            read(file).map_err(|error| format!("{}: {error}", file.display()))?;
        for mut comparison in compared {
            comparison.subject = label(&comparison.subject, file, files);
            comparisons.push(comparison);
        }
        for mut timing in timed {
            let kind = if timing.software { " in software" } else { "" };
            timing.backend = label(&format!("{}{kind}", timing.backend), file, files);
            timings.push(timing);
        }
    }
    let note = timings.iter().any(|timing| timing.software);
    let note = note.then(|| "A software adapter's times say nothing about a GPU".to_owned());
    let scenes = grouped(&timings, |timing| &timing.scene);
    let subjects = grouped(&comparisons, |comparison| &comparison.subject);
    let panels = (scenes.iter().map(|scene| panel(scene)))
        .chain(subjects.iter().flat_map(|sizes| methods::panels(sizes)));
    Ok((panels.collect(), note))
}

fn read(file: &Path) -> Result<(Vec<Timing>, Vec<Comparison>)> {
    const FOREIGN: &str = "this is not the output of `cellide bench --json`";
    if file.metadata()?.len() > MAX_BYTES {
        return Err(format!("{FOREIGN}: it is over 64 MiB").into());
    }
    let text = std::fs::read_to_string(file)?;
    let results: Results = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("{FOREIGN}: {error}"))?;
    if results.searches.is_none() && results.comparisons.is_none() {
        return Err(FOREIGN.into());
    }
    let mut timings = results.searches.unwrap_or_default();
    let comparisons = results.comparisons.unwrap_or_default();
    for (preset, runs) in [("gas", results.gases), ("bed", results.beds)] {
        for mut run in runs {
            run.scene = (run.solver.iter())
                .fold(preset.into(), |scene, solver| format!("{scene}, {solver}"));
            timings.push(run);
        }
    }
    let is_time = |seconds: f64| (0.0..1e12).contains(&seconds);
    let is_sound = |timing: &Timing| {
        is_time(timing.seconds) && timing.stages.iter().all(|stage| is_time(stage.seconds))
    };
    match timings.iter().find(|timing| !is_sound(timing)) {
        Some(timing) => Err(format!("a time of {} is negative or too long", timing.scene).into()),
        None if timings.is_empty() && comparisons.is_empty() => Err("it holds no results".into()),
        None => Ok((timings, comparisons)),
    }
}

/// Groups the items that have the same key, in order of first appearance.
fn grouped<'a, T>(
    timings: impl IntoIterator<Item = &'a T>,
    key: impl Fn(&T) -> &String,
) -> Vec<Vec<&'a T>> {
    let mut groups: Vec<Vec<&T>> = Vec::new();
    for timing in timings {
        match groups.iter_mut().find(|group| key(group[0]) == key(timing)) {
            Some(group) => group.push(timing),
            None => groups.push(vec![timing]),
        }
    }
    groups
}

fn panel(timings: &[&Timing]) -> Panel {
    let Timing {
        scene,
        bodies,
        steps,
        ..
    } = timings[0];
    let unit = if steps.is_some() { "ms a step" } else { "ms" };
    if timings.iter().all(|timing| timing.bodies == *bodies) {
        return Panel {
            title: format!("{scene}, {bodies} bodies"),
            x_label: unit.to_owned(),
            marks: Marks::Bars(timings.iter().map(|timing| timing.bar()).collect()),
        };
    }
    let line = |group: Vec<&Timing>| {
        let point = |timing: &&Timing| (timing.bodies as f64, timing.milliseconds(timing.seconds));
        let mut points: Vec<_> = group.iter().map(point).collect();
        points.sort_by(|left, right| left.0.total_cmp(&right.0));
        let name = group[0].backend.clone();
        Line { name, points }
    };
    let backends = grouped(timings.iter().copied(), |timing| &timing.backend);
    let lines = backends.into_iter().map(line).collect();
    let log = [true; 2];
    Panel {
        title: format!("{scene}, {unit}"),
        x_label: "bodies".to_owned(),
        marks: Marks::Lines { lines, log },
    }
}

impl Timing {
    fn milliseconds(&self, seconds: f64) -> f64 {
        1e3 * seconds / f64::from(self.steps.unwrap_or(1).max(1))
    }

    fn bar(&self) -> Bar {
        let stages = self
            .stages
            .iter()
            .map(|stage| (stage.name.as_str(), stage.seconds));
        let rest = self.seconds - stages.clone().map(|(_, seconds)| seconds).sum::<f64>();
        let parts = stages.chain((rest > 0.0).then_some(("other", rest)));
        Bar {
            name: self.backend.clone(),
            parts: parts
                .map(|(name, seconds)| (name.to_owned(), self.milliseconds(seconds)))
                .collect(),
        }
    }
}
