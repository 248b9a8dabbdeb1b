//! A stage: what it changes, and how long it lasts.

use super::contact_changes::ContactChanges;
use super::node::{Node, Read, SceneError};
use super::parts::{Context, MotionChange, Parts, is_motion_change};
use crate::contact::SAME_PLACE;
use crate::{Error, Result, Simulation};

/// A number of steps or a simulated time. It is either a duration, or a reading of the
/// simulation's clock at which something ends.
#[derive(Clone, Copy, Debug, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Span {
    Steps(u64),
    Time(f64),
}

impl Span {
    pub fn read(table: &Node) -> Read<Option<Self>> {
        if table.has("steps") {
            table.forbid("time", "and steps both set the length; give one")?;
        }
        let time = table.read("time", Node::non_negative)?.map(Self::Time);
        Ok(table.read("steps", Node::count)?.map(Self::Steps).or(time))
    }

    /// Turns a duration into the reading at which it ends, if it starts now. Steps are capped at
    /// `i64::MAX`, since checkpoints hold them as TOML.
    pub fn ahead_of(self, simulation: &Simulation) -> Self {
        match self {
            Self::Steps(steps) => Self::Steps(
                simulation
                    .totals()
                    .steps
                    .saturating_add(steps)
                    .min(i64::MAX as u64),
            ),
            Self::Time(time) => Self::Time(simulation.time() + time),
        }
    }

    /// How many steps it takes to reach this reading.
    pub fn steps_left(self, simulation: &Simulation) -> u64 {
        match self {
            Self::Steps(steps) => steps.saturating_sub(simulation.totals().steps),
            Self::Time(time) => ((time - simulation.time()) / simulation.dt()).ceil() as u64,
        }
    }
}

/// The names of a simulation's added walls, inlets and outlets, in the simulation's order. Parts
/// that the scene leaves unnamed are given names that start with `#`.
#[derive(Clone, Debug, Default, serde::Serialize, serde::Deserialize)]
#[serde(default)]
pub struct PartNames {
    pub walls: Vec<String>,
    pub inlets: Vec<String>,
    pub outlets: Vec<String>,
}

impl PartNames {
    /// Those of the tables under this key.
    pub fn of(&self, key: &str) -> &[String] {
        match key {
            "wall" => &self.walls,
            "inlet" => &self.inlets,
            _ => &self.outlets,
        }
    }

    /// The names that the scene or its preset gave.
    fn given(&self) -> Vec<&str> {
        let all = self.walls.iter().chain(&self.inlets).chain(&self.outlets);
        all.map(String::as_str)
            .filter(|name| !name.starts_with('#'))
            .collect()
    }
}

#[derive(Debug)]
pub struct Stage {
    pub name: String,
    pub length: Span,
    /// `until_rest`: the stage ends early once the rms speed stays below this.
    pub rest_speed: Option<f64>,
    gravity: Option<[f64; 3]>,
    /// None leaves the thermostat as it is, and `Some(None)` turns it off.
    temperature: Option<Option<f64>>,
    /// The names of the parts to remove.
    remove: Vec<String>,
    pub parts: Parts,
    motions: Vec<MotionChange>,
    contacts: ContactChanges,
}

fn motion_tables(stage: &Node) -> impl Iterator<Item = &Node> {
    stage
        .all("wall")
        .iter()
        .filter(|wall| is_motion_change(stage, wall))
}

impl Stage {
    pub fn read_all(root: &Node, context: &mut Context) -> Read<Vec<Self>> {
        let tables = root.all("stage");
        let mut stages = Vec::new();
        for (index, node) in tables.iter().enumerate() {
            let no_length =
                "needs steps or a time, which with until_rest is the longest that it may last";
            let length = Span::read(node)?.ok_or_else(|| node.error(no_length))?;
            let mut stage = Self::read(node, format!("stage {}", index + 1), length, context)?;
            for (number, (name, _)) in stage.parts.walls.iter_mut().enumerate() {
                if name.is_empty() {
                    *name = format!("#{index}.{number}");
                }
            }
            stages.push(stage);
        }
        // A material may be for a type that only a later stage brings.
        for (index, stage) in stages.iter_mut().enumerate() {
            stage.contacts = ContactChanges::read(&tables[index], root, &tables[..index], context)?;
        }
        Ok(stages)
    }

    /// The changes with which a branch begins, after so many of the scene's stages have `begun`.
    pub fn of_branch(node: &Node, root: &Node, begun: usize, context: &mut Context) -> Read<Self> {
        let stage = Self::read(node, "the branch".to_owned(), Span::Steps(0), context)?;
        let contacts = ContactChanges::read(node, root, &root.all("stage")[..begun], context)?;
        Ok(Self { contacts, ..stage })
    }

    /// Reads all but the changes to contacts.
    fn read(node: &Node, default_name: String, length: Span, context: &mut Context) -> Read<Self> {
        Ok(Self {
            parts: context.parts(node)?,
            name: node.read("name", Node::name)?.unwrap_or(default_name),
            length,
            rest_speed: node.read("until_rest", Node::positive)?,
            gravity: node.read("gravity", |node| context.gravity(node))?,
            temperature: node.read("temperature", |node| match node.boolean() {
                Ok(false) => Ok(None),
                _ => node.positive().map(Some),
            })?,
            remove: node
                .all("remove")
                .iter()
                .map(Node::name)
                .collect::<Read<_>>()?,
            motions: motion_tables(node)
                .map(|wall| context.motion_change(wall))
                .collect::<Read<_>>()?,
            contacts: ContactChanges::default(),
        })
    }

    /// Goes through the stages' changes to contacts in advance. A stage that the present bodies could not
    /// take only gets a warning, since they may be others by then.
    pub fn check_contacts(
        stages: &[Self],
        tables: &[Node],
        simulation: &Simulation,
    ) -> Read<Vec<SceneError>> {
        let mut warnings = Vec::new();
        let mut constants = simulation.constants();
        for (stage, table) in stages
            .iter()
            .zip(tables)
            .filter(|(stage, _)| !stage.contacts.is_empty())
        {
            let mut next = (stage.contacts.applied_to(constants.clone()))
                .map_err(|error| table.locate(error))?;
            let bodies = simulation.state()?.into_particles();
            match simulation.step_under(&bodies, [&constants, &next], stage.contacts.is_step_fixed)
            {
                Ok(dt) => next.dt = dt,
                Err(error) => warnings.push(table.error(format!(
                    "will be refused, if the grains are then as now: {error}"
                ))),
            }
            constants = next;
        }
        Ok(warnings)
    }

    /// Goes through the stages in advance, and refuses one that removes a part which is not there by
    /// then. `names` are the parts at the start.
    pub fn check_names(stages: &[Self], tables: &[Node], mut names: PartNames) -> Read<()> {
        for (stage, node) in stages.iter().zip(tables) {
            let known = names.given();
            if let Some(index) = stage
                .remove
                .iter()
                .position(|name| !known.contains(&name.as_str()))
            {
                let name = &stage.remove[index];
                let known = known.join(", ");
                let reason = format!(
                    "no wall, inlet or outlet is named {name:?} by then; the names are: {known}"
                );
                return Err(node.all("remove")[index].error(reason));
            }
            stage.edit(&mut names.walls, &mut Vec::new(), &stage.parts.walls);
            stage.edit(&mut names.inlets, &mut Vec::new(), &stage.parts.inlets);
            stage.edit(&mut names.outlets, &mut Vec::new(), &stage.parts.outlets);
            for (change, table) in stage.motions.iter().zip(motion_tables(node)) {
                if !names.walls.contains(&change.name) {
                    let name = &change.name;
                    return Err(table.error(format!(
                        "no wall is named {name:?} by then; a new one needs a shape"
                    )));
                }
            }
        }
        Ok(())
    }

    /// Applies this stage to one kind of part: `present` holds the parts, and `names` their names.
    /// It removes those that the stage removes. A `new` part then replaces the one with its name,
    /// or is added. Returns whether anything changed.
    fn edit<T: Clone>(
        &self,
        names: &mut Vec<String>,
        present: &mut Vec<T>,
        new: &[(String, T)],
    ) -> bool {
        let mut parts = std::mem::take(present).into_iter();
        let mut named: Vec<_> = names.drain(..).map(|name| (name, parts.next())).collect();
        let before = named.len();
        named.retain(|(name, _)| !self.remove.contains(name));
        let has_changed = named.len() < before || !new.is_empty();
        for (name, part) in new.iter().cloned() {
            match named
                .iter_mut()
                .find(|known| known.0 == name && !name.is_empty())
            {
                Some(known) => known.1 = Some(part),
                None => named.push((name, Some(part))),
            }
        }
        for (name, part) in named {
            names.push(name);
            present.extend(part);
        }
        // Parts that were added from outside the scene have no names, and stay last.
        present.extend(parts);
        has_changed
    }

    /// Warns of each moving wall that this stage states again, and so puts somewhere else.
    fn warn_of_jumps(&self, simulation: &Simulation, names: &PartNames) -> Result<()> {
        for ((name, old), number) in names.walls.iter().zip(simulation.walls()).zip(0..) {
            let restated = self
                .parts
                .walls
                .iter()
                .find(|(own, new)| own == name && new != old);
            let Some((_, new)) =
                restated.filter(|_| !old.motion.is_still() && !self.remove.contains(name))
            else {
                continue;
            };
            let radii = simulation
                .state()?
                .into_particles()
                .into_iter()
                .map(|body| body.radius);
            let least = simulation
                .ranks()
                .reduce(radii.fold(f64::INFINITY, f64::min), f64::min);
            let size = if least.is_finite() { 2.0 * least } else { 0.0 };
            let jump = simulation
                .wall_at_rest(number)
                .surface
                .distance_from(&new.surface, size);
            if let Some(jump) = jump.filter(|&jump| jump > SAME_PLACE * size) {
                log::warn!(
                    "{} states the moving wall {name:?} again, and so it jumps by {jump:.3e}; to \
                     stop it or change its motion where it stands, give its name and no shape",
                    self.name
                );
            }
        }
        Ok(())
    }

    /// Setting gravity loads the bodies again, which a branch that changes nothing must not do.
    pub fn skip_gravity_if(&mut self, present: [f64; 3]) {
        self.gravity.take_if(|gravity| *gravity == present);
    }

    /// Makes the changes with which the stage begins.
    pub fn apply(&self, simulation: &mut Simulation, names: &mut PartNames) -> Result<()> {
        let constants = self.contacts.applied_to(simulation.constants())?;
        simulation.set_constants(&constants, self.contacts.is_step_fixed)?;
        let (mut walls, mut inlets, mut outlets) = simulation.parts();
        self.warn_of_jumps(simulation, names)?;
        if self.edit(&mut names.walls, &mut walls, &self.parts.walls) {
            simulation.set_walls(&walls)?;
        }
        for change in &self.motions {
            let number = names.walls.iter().position(|name| *name == change.name);
            let number = number
                .ok_or_else(|| Error::setting("wall", format!("{:?} is gone", change.name)))?;
            simulation.set_wall_motion(number, |wall| change.apply(wall))?;
        }
        if self.edit(&mut names.inlets, &mut inlets, &self.parts.inlets) {
            simulation.set_inlets(&inlets)?;
        }
        if self.edit(&mut names.outlets, &mut outlets, &self.parts.outlets) {
            simulation.set_outlets(&outlets)?;
        }
        self.gravity
            .map_or(Ok(()), |gravity| simulation.set_gravity(gravity))?;
        self.temperature
            .map_or(Ok(()), |temperature| simulation.set_thermostat(temperature))
    }
}
