//! What a stage changes about contacts and the time step. Only the keys that it gives are replaced.

use super::node::{Node, Read};
use super::parts::Context;
use super::physics::{Key, LAWS, OF_MATERIAL};
use crate::contact::{Coefficient, Materials};
use crate::dynamics::Constants;
use crate::{ContactLaw, Error, Interaction, Material, Result, SimulationBuilder, Solver};

#[derive(Debug, Default)]
pub struct ContactChanges {
    law: Option<ContactLaw>,
    limit_damping: Option<bool>,
    restitution: Option<f64>,
    wall_restitution: Option<f64>,
    /// Each table, already checked, with the kind that it is for.
    materials: Vec<(Option<u32>, Node)>,
    interactions: Vec<(Option<(u32, u32)>, Interaction)>,
    dt: Option<f64>,
    /// Whether the scene has stated the time step, here or earlier.
    pub is_step_fixed: bool,
    needs_modulus: bool,
}

impl ContactChanges {
    /// Every type must be known by now. `earlier` are the stages before this `table`.
    pub fn read(table: &Node, root: &Node, earlier: &[Node], context: &Context) -> Read<Self> {
        macro_rules! checked {
            ($key:literal, $read:expr, $method:ident) => {
                table.read($key, |node| {
                    let value = $read(node)?;
                    context
                        .check(node, |bare| bare.$method(value))
                        .map(|()| value)
                })?
            };
        }
        let states_step = |stage: &Node| stage.has("dt");
        let mut changes = Self {
            law: checked!("law", |node: &Node| node.choice(LAWS), contact_law),
            limit_damping: checked!("limit_damping", Node::boolean, limit_damping),
            restitution: checked!("restitution", Node::number, restitution),
            wall_restitution: checked!("wall_restitution", Node::number, wall_restitution),
            dt: table.read("dt", Node::positive)?,
            is_step_fixed: root.get_in("solver", "dt").is_some()
                || earlier.iter().chain([table]).any(states_step),
            needs_modulus: context.solver != Solver::Rigid,
            ..Self::default()
        };
        // Hard spheres store a restitution for each wall, which is theirs unless the scene gave another.
        let states_walls = earlier
            .iter()
            .chain([root])
            .any(|table| table.has("wall_restitution"));
        if context.solver.is_smooth() && !states_walls {
            changes.wall_restitution = changes.wall_restitution.or(changes.restitution);
        }
        for node in table.all("material") {
            let kind = node.read("type", |name| context.kind(name))?;
            let base = Material::new(node.read("modulus", Node::positive)?.unwrap_or(1.0));
            _ = context.constants(
                node,
                base,
                &OF_MATERIAL,
                Material::with_coefficient,
                SimulationBuilder::material,
            )?;
            changes.materials.push((kind, node.clone()));
        }
        for node in table.all("interaction") {
            let kinds = match node.read("between", Node::list)? {
                None => None,
                Some([a, b]) => Some((context.kind(a)?, context.kind(b)?)),
                Some(_) => return Err(node.require("between")?.error("must list two types")),
            };
            changes
                .interactions
                .push((kinds, context.interaction(node)?));
        }
        Ok(changes)
    }

    pub fn is_empty(&self) -> bool {
        let numbers = self.restitution.or(self.wall_restitution).or(self.dt);
        self.materials.is_empty()
            && self.interactions.is_empty()
            && (self.law, self.limit_damping, numbers) == (None, None, None)
    }

    pub fn applied_to(&self, mut constants: Constants) -> Result<Constants> {
        let materials = &mut constants.materials;
        materials.law = self.law.unwrap_or(materials.law);
        materials.limits_damping = self.limit_damping.unwrap_or(materials.limits_damping);
        for (kinds, interaction) in &self.interactions {
            let known = match *kinds {
                Some((a, b)) => materials.by_pair.entry((a.min(b), a.max(b))).or_default(),
                None => &mut materials.everywhere,
            };
            *known = interaction.over(*known);
        }
        for (kind, table) in &self.materials {
            self.edit_material(materials, *kind, table)?;
        }
        if let Some(restitution) = self.restitution {
            materials.everywhere = materials.everywhere.with_restitution(restitution);
            constants.restitution = restitution;
        }
        constants.wall_restitution = self.wall_restitution.or(constants.wall_restitution);
        constants.dt = self.dt.unwrap_or(constants.dt);
        Ok(constants)
    }

    /// A table with no type is for the common material or, if there is none, for all the others.
    fn edit_material(
        &self,
        materials: &mut Materials,
        kind: Option<u32>,
        table: &Node,
    ) -> Result<()> {
        let number = |key: &str| table.get(key)?.number().ok();
        let edited = |mut material: Material| {
            material.youngs_modulus = number("modulus").unwrap_or(material.youngs_modulus);
            let set = |material, &(key, set): &Key<Material>| {
                number(key).map_or(material, |value| set(material, value))
            };
            let set_coefficient = |material: Material, &coefficient: &Coefficient| {
                number(coefficient.key()).map_or(material, |value| {
                    material.with_coefficient(coefficient, value)
                })
            };
            Coefficient::ALL
                .iter()
                .fold(OF_MATERIAL.iter().fold(material, set), set_coefficient)
        };
        let can_be_new =
            table.has("modulus") || !self.needs_modulus || materials.everywhere.stiffness.is_some();
        let new = can_be_new.then(|| Material::new(1.0));
        let missing = || Error::setting("material", "is new, and needs the key modulus");
        match kind {
            Some(kind) => {
                _ = materials.by_kind.insert(
                    kind,
                    edited(materials.of(kind).or(new).ok_or_else(missing)?),
                )
            }
            None if materials.common.is_none() && !materials.by_kind.is_empty() => {
                (materials.by_kind.values_mut()).for_each(|material| *material = edited(*material));
            }
            None => materials.common = Some(edited(materials.common.or(new).ok_or_else(missing)?)),
        }
        Ok(())
    }
}
