//! Joins a branch's changes to the scene that a checkpoint holds, and refuses those that a run cannot take.
//!
//! The changes are either only what is new, or a *copy*: the whole scene file again, with edits. All that
//! a copy merely repeats is dropped, or it would undo what the stages have done since.

use super::keys::MOTION_KEYS;
use super::node::{Node, Read, SceneError};
use super::stage::PartNames;
use crate::Simulation;

/// Keys that set the same thing. A change that gives one of a pair replaces the other.
const RIVALS: [[&str; 2]; 5] = [
    ["rate", "mass_rate"],
    ["steps", "time"],
    ["damping", "restitution"],
    ["diameter", "sieve"],
    ["sizes", "sieve"],
];

const FIXED: &str = "cannot change in a resumed run; to keep only the bodies, start a new run with the checkpoint as its input";

/// The run that is being branched.
pub struct Parent<'a> {
    /// Its scene, with the overrides and without them.
    pub root: &'a Node,
    pub file: &'a Node,
    pub simulation: &'a Simulation,
    pub stages_begun: usize,
    /// The names of the parts that are there now, and of those that its preset added.
    pub names: &'a PartNames,
    pub preset_names: PartNames,
}

pub struct Merged {
    /// The branch's scene.
    pub root: Node,
    /// What changes at once, in the keys of a stage.
    pub now: Node,
    /// The names of the inlets in `now` that are edits, and not new.
    pub edited_inlets: Vec<String>,
    /// The top-level keys that changed, and that a stage does not have.
    pub others: Node,
    pub warnings: Vec<SceneError>,
}

pub fn merge(parent: &Parent, changes: &Node) -> Read<Merged> {
    let starts = [
        changes.get("preset"),
        changes.get("bodies"),
        changes.get_in("solver", "name"),
    ];
    let mut merger = Merger {
        parent,
        is_copy: starts
            .into_iter()
            .flatten()
            .any(|node| node.line().is_some()),
        merged: Merged {
            root: parent.root.clone(),
            now: Node::of_table("stage"),
            edited_inlets: Vec::new(),
            others: Node::of_table(""),
            warnings: Vec::new(),
        },
    };
    for entry in changes.entries() {
        merger.add(entry, changes)?;
    }
    if merger.is_copy {
        merger.warn_of_missing(parent.file, changes, changes.entries().first());
    }
    Ok(merger.merged)
}

struct Merger<'a> {
    parent: &'a Parent<'a>,
    is_copy: bool,
    merged: Merged,
}

impl Merger<'_> {
    fn add(&mut self, entry: &Node, changes: &Node) -> Read<()> {
        let Parent {
            root,
            file,
            simulation,
            ..
        } = *self.parent;
        let key = entry.key();
        let is_repeated = [root, file]
            .iter()
            .any(|scene| scene.get(key).is_some_and(|own| own.includes(entry)));
        match key {
            "output" => {}
            "solver" => self.add_solver(changes.table(key)?)?,
            "stage" => self.add_stages(entry, changes.all(key))?,
            "material" | "interaction" | "wall" | "inlet" | "outlet" | "probe" => {
                for (position, table) in changes.all(key).iter().enumerate() {
                    self.add_table(table, position, entry.is_table(), changes.all(key))?;
                }
            }
            _ if is_repeated && self.is_copy => {}
            "gravity" | "temperature" | "restitution" | "wall_restitution" => {
                self.merged.root.insert(entry.clone());
                self.merged.now.insert(entry.clone());
            }
            "run" | "opening" => {
                let warmup = entry.get("warmup");
                if let Some(new) = warmup.filter(|new| {
                    !root
                        .get_in("run", "warmup")
                        .is_some_and(|old| old.is_same(new))
                }) {
                    return Err(new.error(FIXED));
                }
                self.merged.root.insert(entry.clone());
                self.merged.others.insert(entry.clone());
            }
            "dim" if entry.size()? == simulation.domain().dim() => {}
            _ if is_repeated => {}
            _ => return Err(entry.error(FIXED)),
        }
        Ok(())
    }

    fn add_solver(&mut self, given: &Node) -> Read<()> {
        let Parent {
            root,
            file,
            simulation,
            ..
        } = *self.parent;
        let mut solver = root.table("solver")?.clone();
        for entry in given.entries() {
            let is_repeated = [root, file].iter().any(|scene| {
                scene
                    .get_in("solver", entry.key())
                    .is_some_and(|own| own.is_same(entry))
            });
            match entry.key() {
                "name" if entry.text()? == simulation.solver().to_string() => {}
                "name" => {
                    return Err(given.error(format!("is {}, and {FIXED}", simulation.solver())));
                }
                _ if is_repeated && self.is_copy => {}
                "dt" | "law" | "limit_damping" => {
                    solver.insert(entry.clone());
                    self.merged.now.insert(entry.clone());
                }
                _ if is_repeated => {}
                _ => return Err(entry.error(FIXED)),
            }
        }
        let mut named = Node::of_table("solver");
        solver
            .entries()
            .iter()
            .for_each(|entry| named.insert(entry.clone()));
        self.merged.root.insert(named);
        Ok(())
    }

    /// A copy lists all the stages. Otherwise a stage edits the waiting one with its name, or comes last.
    fn add_stages(&mut self, entry: &Node, given: &[Node]) -> Read<()> {
        let begun = self.parent.stages_begun;
        let mut stages = self.parent.root.all("stage").to_vec();
        let too_late = |table: &Node, index: usize| {
            table.error(format!(
                "number {} has already begun, and cannot change; to add further stages, give them in a \
                 file that has no preset, bodies or solver.name, or as stage = [{{…}}]",
                index + 1
            ))
        };
        if self.is_copy {
            let originals = self.parent.file.all("stage");
            for (index, table) in given.iter().enumerate().take(begun) {
                if !stages[index].is_same(table)
                    && !originals.get(index).is_some_and(|own| own.is_same(table))
                {
                    return Err(too_late(table, index));
                }
            }
            stages.truncate(begun);
            stages.extend(given.iter().skip(begun).cloned());
        } else if entry.is_table() && !stages.is_empty() {
            let is_named = |stage: &Node| has_same(stage, entry, "name");
            match stages
                .iter()
                .rposition(is_named)
                .or((!entry.has("name")).then_some(0))
            {
                Some(index) if index < begun => return Err(too_late(entry, index)),
                Some(index) => stages[index] = edited(&stages[index], entry),
                None => stages.push(entry.clone()),
            }
        } else {
            let mut waiting = begun..stages.len();
            for table in given {
                match waiting
                    .clone()
                    .find(|&index| table.has("name") && has_same(&stages[index], table, "name"))
                {
                    Some(index) => (stages[index], waiting.start) = (table.clone(), index + 1),
                    None => stages.push(table.clone()),
                }
            }
        }
        let stages = Node::of_list("stage", stages);
        if !stages.is_same(&Node::of_list(
            "stage",
            self.parent.root.all("stage").to_vec(),
        )) {
            self.merged.others.insert(stages.clone());
        }
        self.merged.root.insert(stages);
        Ok(())
    }

    /// Adds one of the `siblings` in a list of materials, interactions, parts or probes. A single table with
    /// no name edits the scene's first, as it does in a new run.
    fn add_table(
        &mut self,
        given: &Node,
        position: usize,
        is_single: bool,
        siblings: &[Node],
    ) -> Read<()> {
        let key = given.key();
        let stored = self.parent.root.all(key);
        let identity = match key {
            "material" => "type",
            "interaction" => "between",
            _ => "name",
        };
        let is_part = identity == "name";
        if self.is_copy
            && stored
                .iter()
                .chain(self.parent.file.all(key))
                .any(|own| own.is_same(given))
        {
            return Ok(());
        }
        let target = if is_single && !self.is_copy && !given.has(identity) {
            (!stored.is_empty()).then_some(0)
        } else if given.has(identity) || !is_part {
            stored
                .iter()
                .rposition(|own| has_same(own, given, identity))
        } else {
            // An unnamed part of a copy is an edit of the one in its place, unless that is still there.
            let is_replaced =
                |own: &Node| !own.has("name") && !siblings.iter().any(|other| other.is_same(own));
            (self.is_copy && stored.get(position).is_some_and(is_replaced)).then_some(position)
        };
        let old = target.map(|index| &stored[index]);
        let is_whole = is_part && (self.is_copy || !is_single && given.has("shape"));
        let mut new = match old {
            Some(old) if !is_whole => edited(old, given),
            _ => given.clone(),
        };
        match key {
            "probe" => self.merged.others.insert(given.clone()),
            _ if is_part => {
                let Some(table) = self.changed_part(&mut new, target, is_whole)? else {
                    return Ok(());
                };
                let is_only_motion = old.is_none() && key == "wall" && !table.has("shape");
                self.merged.now.push(table);
                if is_only_motion {
                    return Ok(());
                }
            }
            _ => {
                let mut table = given.clone();
                if let Some(old) = old.filter(|_| self.is_copy) {
                    self.warn_of_missing(old, given, Some(given));
                    table.retain(|entry| {
                        !old.get(entry.key()).is_some_and(|own| own.is_same(entry))
                    });
                }
                new.get(identity)
                    .into_iter()
                    .for_each(|name| table.insert(name.clone()));
                self.merged.now.push(table);
            }
        }
        let mut tables = self.merged.root.all(key).to_vec();
        match target {
            Some(index) => tables[index] = new,
            None => tables.push(new),
        }
        self.merged.root.insert(Node::of_list(key, tables));
        Ok(())
    }

    /// The table of a stage that makes a part `new`, unless it is so already. `target` is the position of the
    /// table that it replaces. A part that is added is given a name.
    fn changed_part(
        &mut self,
        new: &mut Node,
        target: Option<usize>,
        is_whole: bool,
    ) -> Read<Option<Node>> {
        let Parent {
            root,
            names,
            ref preset_names,
            stages_begun,
            ..
        } = *self.parent;
        let key = new.key();
        let Some(index) = target else {
            if !new.has("name") {
                let number = self.merged.root.all(key).len();
                new.insert(Node::of_text("name", &format!("#{key}.{number}")));
            }
            return Ok(Some(new.clone()));
        };
        let old = &root.all(key)[index];
        if old.is_same(new) {
            return Ok(None);
        }
        let by_position = format!("#{}", preset_names.of(key).len() + index);
        let name = old.read("name", Node::name)?.unwrap_or(by_position);
        let is_named = |part: &Node| {
            part.read("name", Node::name)
                .is_ok_and(|own| own.as_ref() == Some(&name))
        };
        let is_restated = (root.all("stage")[..stages_begun].iter())
            .any(|stage| stage.all(key).iter().any(is_named));
        let is_as_stated = names.of(key).contains(&name) && !is_restated;
        if !is_as_stated && (self.is_copy || !is_whole) {
            return Err(new.error(format!(
                "{name:?} has since been removed or changed by a stage; state it again in a further stage"
            )));
        }
        let mut table = new.clone();
        table.insert(Node::of_text("name", &name));
        let is_motion = |entry: &Node| MOTION_KEYS.split(' ').any(|key| key == entry.key());
        let [old_shape, new_shape] = [old, &*new].map(|wall| {
            let mut shape = wall.clone();
            shape.retain(|entry| !is_motion(entry));
            shape
        });
        if key == "wall" && is_as_stated && old_shape.is_same(&new_shape) {
            // It takes its new motion where it stands. Its pivot has moved with it.
            let keeps_pivot = has_same(old, new, "pivot");
            table.retain(|entry| {
                entry.key() == "name"
                    || is_motion(entry) && !(keeps_pivot && entry.key() == "pivot")
            });
        } else if key == "inlet" && is_as_stated {
            self.merged.edited_inlets.push(name);
        }
        Ok(Some(table))
    }

    /// Warns of what a copy leaves out of a table, since the user may expect it to be gone.
    fn warn_of_missing(&mut self, old: &Node, new: &Node, place: Option<&Node>) {
        for key in old.entries().iter().map(Node::key) {
            if new.all(key).len() < old.all(key).len() && !["output", "run", "stage"].contains(&key)
            {
                let reason = format!(
                    "the checkpoint's scene has a {key} that this one leaves out, and that stays; give \
                     its new value, or remove it in a stage"
                );
                self.merged
                    .warnings
                    .extend(place.map(|place| place.locate(crate::Error::setting(key, reason))));
            }
        }
    }
}

/// Whether two tables have the same value under a key, or neither has one.
fn has_same(one: &Node, other: &Node, key: &str) -> bool {
    match (one.get(key), other.get(key)) {
        (Some(ours), Some(theirs)) => ours.is_same(theirs),
        (ours, theirs) => ours.or(theirs).is_none(),
    }
}

/// The `old` table with the keys that `changes` gives.
fn edited(old: &Node, changes: &Node) -> Node {
    let mut new = changes.clone();
    for entry in old.entries() {
        let is_displaced = |&[a, b]: &[&str; 2]| {
            (entry.key() == a && changes.has(b)) || (entry.key() == b && changes.has(a))
        };
        if !changes.has(entry.key()) && !RIVALS.iter().any(is_displaced) {
            new.insert(entry.clone());
        }
    }
    new
}
