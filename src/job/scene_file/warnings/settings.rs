//! Warnings about the top-level keys, the solver, the box, the walls' motion, stages and outputs.

use super::{Review, Warnings, has_soft_preset};
use crate::dynamics::rigid::impacts::MAX_IMPACTS;
use crate::job::outputs::Outputs;
use crate::job::scene_file::node::{Node, SceneError};
use crate::job::scene_file::stage::{Span, Stage};
use crate::{Error, Solver};

impl Review<'_> {
    pub(super) fn check_settings(&self, found: &mut Warnings) {
        self.check_solver(found);
        self.check_seed(found);
        let of_preset = match self.preset {
            None => Some("the scene has no preset"),
            Some(preset) if preset.solver().is_smooth() => Some("this preset has no materials"),
            Some(preset) if preset.solver() != self.solver => {
                Some("the scene names another solver than the preset's")
            }
            Some(_) => None,
        };
        if let Some(reason) = of_preset {
            found.no_effect(self.root.get("preset_materials"), reason);
        }
        if self.has_given_bodies {
            self.check_replaced_tables(found);
        } else {
            self.check_domain(found);
        }
        for wall in self.walls.iter().filter_map(|wall| wall.table) {
            if wall.get("frequency").is_some_and(Node::is_zero) {
                found.no_effect(wall.get("amplitude"), "the frequency is 0");
            }
        }
    }

    fn check_solver(&self, found: &mut Warnings) {
        let solver = self.solver;
        let key = |key| self.root.get_in("solver", key);
        let belongs_to = |owner: Solver| format!("it is for the {owner} solver, not {solver}");
        if solver != Solver::Soft {
            found.no_effect(key("law"), &belongs_to(Solver::Soft));
        }
        if solver != Solver::Impulse {
            found.no_effect(key("response"), &belongs_to(Solver::Impulse));
        }
        let rounds = key("max_rounds");
        match (solver, self.discrete_response()) {
            (Solver::Impulse, None) => {}
            (Solver::Impulse, Some(response)) => {
                let reason = format!("the response {response:?} takes no impacts within a step");
                found.no_effect(rounds, &reason);
            }
            (Solver::Rigid, _) => {
                let is_above = |node: &&Node| node.count().is_ok_and(|n| n > MAX_IMPACTS.into());
                let reason = format!("a rigid body takes at most {MAX_IMPACTS} impacts in a step");
                found.no_effect(rounds.filter(is_above), &reason);
            }
            _ => found.no_effect(rounds, &belongs_to(Solver::Impulse)),
        }
    }

    fn check_seed(&self, found: &mut Warnings) {
        let is_drawn = |table: &Node| {
            let is_placed = table.has("file") || table.has("positions");
            let is_turned = (table.get("orientation")).is_some_and(|node| node.text().is_ok());
            !table.has("seed") && (!is_placed || is_turned)
        };
        let is_read = self.groups.iter().any(|group| {
            group.is_poured(self.preset) || group.table.map_or(!self.has_given_bodies, is_drawn)
        });
        // The file's seed may be for the groups that the given bodies replace.
        let seed = self.root.get("seed");
        let seed = seed.filter(|seed| !self.has_given_bodies || seed.line().is_none());
        if !is_read {
            let reason = "nothing is drawn at random, except from a seed of its own";
            found.no_effect(seed, reason);
        }
    }

    /// Given bodies are meant to replace the file's tables, but not those of an override.
    fn check_replaced_tables(&self, found: &mut Warnings) {
        let overridden = |key| self.root.get(key).filter(|table| table.line().is_none());
        found.no_effect(overridden("bodies"), "the bodies were given");
        if self.groups[0].has_own_box || self.root.get_in("domain", "min").is_none() {
            found.no_effect(overridden("domain"), "the given bodies bring their own");
        }
    }

    fn check_domain(&self, found: &mut Warnings) {
        let Ok(table) = self.root.table("domain") else {
            return;
        };
        let is_wall = |node: &&Node| node.text().is_ok_and(|text| text == "wall");
        if has_soft_preset(self.preset)
            && let Some(node) = table.all("boundaries").iter().find(is_wall)
        {
            let reason = "\"wall\" has no effect, since this preset leaves such an axis open; add a \
                          [[wall]] for each side";
            found.0.push(node.error(reason));
        }
        // Each tilt shifts the periodic images along one axis.
        let shifted = [("xy", 1), ("xz", 2), ("yz", 2)];
        for (node, (name, axis)) in table.all("tilt").iter().zip(shifted) {
            if !node.is_zero() && !self.domain.is_periodic(axis) {
                let axis = &name[1..];
                let reason = format!("{name} has no effect, since {axis} is not periodic");
                found.0.push(node.error(reason));
            }
        }
    }
}

/// The settings of `outputs` that none of its files reads. The others are errors without their file.
pub fn of_outputs(root: &Node, outputs: &Outputs) -> Vec<SceneError> {
    let distributions = [&outputs.rdf, &outputs.speeds, &outputs.heights];
    let has_bins = distributions.iter().any(|path| path.is_some());
    let has_samples = has_bins || outputs.series.is_some() || outputs.wall_loads.is_some();
    let mut found = Vec::new();
    let mut no_effect = |key, files: &str| {
        let reason = format!("has no effect, since no {files} is written");
        found.push(match root.get_in("output", key) {
            Some(node) => node.error(reason),
            None => Error::setting(key, reason).into(),
        });
    };
    if outputs.bins.is_some() && !has_bins {
        no_effect("bins", "distribution");
    }
    if outputs.sample_every.is_some() && !has_samples {
        no_effect("sample_every", "series or distribution");
    }
    found
}

/// The stages that cannot begin before the run's `end`.
pub fn of_stages(root: &Node, stages: &[Stage], end: Span, dt: f64) -> Vec<SceneError> {
    // A stage that ends at a time shortens its last step. So the stages before one take at least so
    // many steps and so much time, unless they may end early.
    let mut steps = 0.0;
    let mut time = 0.0;
    let mut found = Warnings(Vec::new());
    for (stage, table) in stages.iter().zip(root.all("stage")) {
        let is_over = match end {
            Span::Steps(last) => steps >= last as f64,
            Span::Time(last) => time >= last,
        };
        if is_over {
            found.no_effect(
                Some(table),
                "the length in [run] ends the job before it begins",
            );
        }
        let length = match stage.length {
            _ if stage.rest_speed.is_some() => [0.0, 0.0],
            Span::Steps(steps) => [steps as f64, steps as f64 * dt],
            Span::Time(time) => [time / dt, time],
        };
        steps += length[0];
        time += length[1];
    }
    found.0
}
