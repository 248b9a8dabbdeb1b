//! Panels from the JSON of `cellide bench`.

use std::path::{Path, PathBuf};

use super::figure::{Bar, Line, Marks, Panel};
use super::label;
use crate::Result;

#[derive(serde::Deserialize)]
struct Results {
    searches: Vec<Timing>,
    #[serde(default)]
    simulations: Vec<Timing>,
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
    for file in files {
        for mut timing in read(file).map_err(|error| format!("{}: {error}", file.display()))? {
            let kind = if timing.software { " in software" } else { "" };
            timing.backend = label(&format!("{}{kind}", timing.backend), file, files);
            timings.push(timing);
        }
    }
    let note = timings.iter().any(|timing| timing.software);
    let note = note.then(|| "A software adapter's times say nothing about a GPU".to_owned());
    let scenes = grouped(&timings, |timing| &timing.scene);
    Ok((scenes.iter().map(|scene| panel(scene)).collect(), note))
}

fn read(file: &Path) -> Result<Vec<Timing>> {
    let text = std::fs::read_to_string(file)?;
    let results: Results = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| format!("this is not the output of `cellide bench --json`: {error}"))?;
    let mut timings = results.searches;
    for (preset, runs) in [("gas", results.simulations), ("bed", results.beds)] {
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
        None if timings.is_empty() => Err("it holds no results".into()),
        None => Ok(timings),
    }
}

/// In order of first appearance.
fn grouped<'a>(
    timings: impl IntoIterator<Item = &'a Timing>,
    key: impl Fn(&Timing) -> &String,
) -> Vec<Vec<&'a Timing>> {
    let mut groups: Vec<Vec<&Timing>> = Vec::new();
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
    let (lines, log) = (backends.into_iter().map(line).collect(), [true; 2]);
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
