//! Warnings about a valid scene: keys that have no effect, and masses that were forgotten.
//!
//! A key that can never apply where it stands is an error, which its reader gives. Here are the keys
//! that the rest of the scene makes moot. `bodies.rs` has those of groups and inlets, `constants.rs`
//! those of contacts, `scale.rs` those of meshes, and `settings.rs` the others.

mod bodies;
mod constants;
mod scale;
mod settings;

use self::bodies::Group;
pub use self::settings::{of_outputs, of_stages};
use super::bodies::Start;
use super::node::{Node, Read, SceneError};
use super::parts::{Parts, shaped_walls};
use super::physics::is_used;
use super::stage::Stage;
use crate::io::Labels;
use crate::scene::Preset;
use crate::{Boundary, Domain, Solver};

/// What a scene holds, in any of its stages.
pub struct Review<'a> {
    root: &'a Node,
    preset: Option<Preset>,
    solver: Solver,
    /// Whether a frame replaces the scene's groups.
    has_given_bodies: bool,
    domain: Domain,
    /// The groups of bodies, and then the inlets.
    groups: Vec<Group<'a>>,
    walls: Vec<SceneWall<'a>>,
    of_scales: Vec<SceneError>,
}

struct SceneWall<'a> {
    /// None for the walls of the box and of the preset.
    table: Option<&'a Node>,
    kind: u32,
}

/// A `[[material]]` that the scene uses, with the kind that its type names.
struct UsedMaterial<'a> {
    table: &'a Node,
    kind: Option<u32>,
}

impl<'a> Review<'a> {
    pub fn new(
        root: &'a Node,
        preset: Option<Preset>,
        solver: Solver,
        start: &Start,
        has_given_bodies: bool,
        parts: &Parts,
        stages: &[Stage],
    ) -> Self {
        let tables = if has_given_bodies {
            &[]
        } else {
            root.all("bodies")
        };
        let mut groups = Group::all_of(start, tables);
        let domain = start.labels.domain;
        let mut walls = Vec::new();
        if domain.boundaries().contains(&Boundary::Wall) || has_soft_preset(preset) {
            walls.push(SceneWall {
                table: None,
                kind: 0,
            });
        }
        let later = stages.iter().map(|stage| &stage.parts);
        let tables: Vec<_> = root
            .all("stage")
            .iter()
            .zip(later)
            .chain([(root, parts)])
            .collect();
        for &(table, parts) in &tables {
            for (table, (_, wall)) in shaped_walls(table).zip(&parts.walls) {
                walls.push(SceneWall {
                    table: Some(table),
                    kind: wall.kind,
                });
            }
            for (table, (_, inlet)) in table.all("inlet").iter().zip(&parts.inlets) {
                groups.push(Group::of_inlet(table, inlet));
            }
        }
        Self {
            root,
            preset,
            solver,
            has_given_bodies,
            domain,
            groups,
            walls,
            of_scales: scale::of_meshes(&tables, &start.particles, &domain, &start.labels.ranks),
        }
    }

    /// Every warning, in no order. The scene's values must have been checked.
    pub fn warnings(mut self, labels: &Labels) -> Read<Vec<SceneError>> {
        let mut materials = Vec::new();
        for table in self.root.all("material") {
            if is_used(table, labels) {
                let kind = table.read("type", |name| kind_of(name, labels))?;
                materials.push(UsedMaterial { table, kind });
            }
        }
        let mut found = Warnings(std::mem::take(&mut self.of_scales));
        self.check_settings(&mut found);
        self.check_groups(&materials, &mut found);
        self.check_constants(&materials, labels, &mut found)?;
        Ok(found.0)
    }

    /// The response of the impulse solver, if it is not the default.
    fn discrete_response(&self) -> Option<&str> {
        let response = self.root.get_in("solver", "response")?.text().ok();
        response.filter(|&name| name != "rewind")
    }
}

struct Warnings(Vec<SceneError>);

impl Warnings {
    fn no_effect(&mut self, node: Option<&Node>, reason: &str) {
        let warning = |node: &Node| node.error(format!("has no effect, since {reason}"));
        self.0.extend(node.map(warning));
    }
}

fn has_soft_preset(preset: Option<Preset>) -> bool {
    preset.is_some_and(|preset| preset.solver() == Solver::Soft)
}

fn kind_of(name: &Node, labels: &Labels) -> Read<u32> {
    Ok(labels.kind_named(&name.name()?)?)
}

/// The table that a kind is made of: the last for its type, or else the last with no type.
fn material_of<'a>(kind: u32, materials: &[UsedMaterial<'a>]) -> Option<&'a Node> {
    let last = |kind| materials.iter().rfind(|material| material.kind == kind);
    Some(last(Some(kind)).or_else(|| last(None))?.table)
}

/// Names a key in a message, as in "the density on line 4".
fn cite(node: &Node) -> String {
    match node.line() {
        Some(line) => format!("the {} on line {line}", node.key()),
        None => format!("the {} that was given", node.key()),
    }
}
