//! Makes a branch's changes in the simulation that was resumed.

use super::file::{SceneFile, unreadable};
use super::keys;
use super::merge::{Merged, Parent, merge};
use super::node::{Node, Read};
use super::parts::Context;
use super::physics::{is_used, preset_names};
use super::stage::{PartNames, Span, Stage};
use crate::contact::Surface;
use crate::io::Labels;
use crate::{Error, Result, Simulation};

/// What a job needs to know once its scene has changed.
pub struct Branched {
    pub stages: Vec<Stage>,
    pub has_new_stages: bool,
    /// The length that the changes state, from the checkpoint on.
    pub length: Option<Span>,
}

impl SceneFile {
    /// Becomes the scene of a branch, and makes the `changes` in the resumed `simulation`, of which so
    /// many stages have `begun`.
    pub(in crate::job) fn branch(
        &mut self,
        changes: &Self,
        simulation: &mut Simulation,
        labels: &mut Labels,
        names: &mut PartNames,
        begun: usize,
    ) -> Result<Branched> {
        if changes.bodies.is_some() {
            return Err(Error::setting("bodies", "cannot change in a resumed run"));
        }
        let mut merged = self.merged_with(changes, simulation, names, begun)?;
        let meshes = changes.read_meshes()?.by_name;
        self.meshes.are_sampled &= meshes.is_empty();
        self.meshes.by_name.extend(meshes);
        self.path.clone_from(&changes.path);
        self.text = toml::to_string(&merged.root.to_toml()).map_err(unreadable)?;
        self.overrides.clear();
        self.root = merged.root.clone();

        let earlier_labels = labels.clone();
        let stages = self.stages(labels, simulation.solver())?;
        // A material that nothing used was left out of the run, and a new part may now be made of it.
        let given = merged.now.clone();
        for key in ["material", "interaction"] {
            let is_newly_used =
                |table: &&Node| is_used(table, labels) && !is_used(table, &earlier_labels);
            let tables = self
                .root
                .all(key)
                .iter()
                .filter(is_newly_used)
                .chain(given.all(key));
            merged
                .now
                .insert(Node::of_list(key, tables.cloned().collect()));
        }
        let mut context = Context {
            labels,
            solver: simulation.solver(),
            seed: self
                .in_file(self.root.read("seed", Node::seed))?
                .unwrap_or(0),
            meshes: &self.meshes,
        };
        let mut now = self.in_file(Stage::of_branch(
            &merged.now,
            &self.root,
            begun,
            &mut context,
        ))?;
        self.in_file(Stage::check_names(
            std::slice::from_ref(&now),
            std::slice::from_ref(&merged.now),
            names.clone(),
        ))?;
        now.skip_gravity_if(simulation.gravity());
        let (edited, new) =
            (now.parts.inlets.drain(..)).partition(|(name, _)| merged.edited_inlets.contains(name));
        now.parts.inlets = new;
        now.apply(simulation, names)?;
        for (name, inlet) in Vec::into_iter(edited) {
            if let Some(number) = names.inlets.iter().position(|known| *known == name) {
                simulation.edit_inlet(number, &inlet)?;
            }
        }
        if let Some(opening) = merged.others.get("opening") {
            self.in_file(set_opening(opening, &self.root, simulation, names))?;
        }
        if merged.others.has("probe") {
            self.set_probes(simulation)?;
        }

        let tables = &self.root.all("stage")[begun..];
        self.in_file(Stage::check_names(&stages[begun..], tables, names.clone()))?;
        merged.warnings.extend(self.in_file(Stage::check_contacts(
            &stages[begun..],
            tables,
            simulation,
        ))?);
        self.warn(merged.warnings);
        Ok(Branched {
            stages,
            has_new_stages: merged.others.has("stage"),
            length: self.in_file(merged.others.table("run").and_then(Span::read))?,
        })
    }

    fn merged_with(
        &self,
        changes: &Self,
        simulation: &Simulation,
        names: &PartNames,
        begun: usize,
    ) -> Result<Merged> {
        if begun > self.root.all("stage").len() {
            return Err(unreadable("it has fewer stages than have begun"));
        }
        // Only the changes are in a file that the user can open.
        let mut root = self.root.clone();
        root.forget_lines();
        let of_preset = self
            .preset()?
            .map(|preset| preset_names(preset, simulation.domain().dim()));
        let parent = Parent {
            root: &root,
            file: &self.in_file(Node::parse(&self.text, &keys::SCENE, false))?,
            simulation,
            stages_begun: begun,
            names,
            preset_names: of_preset.unwrap_or_default(),
        };
        changes.in_file(merge(&parent, &changes.root))
    }
}

/// Gives the floor of the hopper preset another opening.
fn set_opening(
    node: &Node,
    root: &Node,
    simulation: &mut Simulation,
    names: &PartNames,
) -> Read<()> {
    let is_hopper = root
        .get("preset")
        .is_some_and(|name| name.text().is_ok_and(|name| name == "hopper"));
    let mut walls = simulation.walls().to_vec();
    let floor = names
        .walls
        .iter()
        .position(|name| is_hopper && name == "floor");
    match floor
        .and_then(|number| walls.get_mut(number))
        .map(|wall| &mut wall.surface)
    {
        Some(Surface::Plate { radius, .. }) => *radius = 0.5 * node.non_negative()?,
        _ => return Err(node.error("is that of the hopper's plate, which this run does not have")),
    }
    match walls == simulation.walls() {
        true => Ok(()),
        false => simulation
            .set_walls(&walls)
            .map_err(|error| node.locate(error)),
    }
}
