//! The options that say what soft grains are made of.

use cellide::{ContactLaw, Interaction, Material, SimulationBuilder};

use super::labels::Labels;
use crate::Result;
use crate::common::one_of;

type Parsed<T> = std::result::Result<T, String>;

/// A constant's name, and what sets it.
type Key<T> = (&'static str, fn(T, f64) -> T);

const MODULUS: &str = "modulus";

const OF_MATERIAL: [Key<Material>; 6] = [
    (MODULUS, |material, _| material),
    ("poisson", Material::with_poissons_ratio),
    ("density", Material::with_density),
    ("friction", Material::with_friction),
    ("rolling-friction", Material::with_rolling_friction),
    ("restitution", Material::with_restitution),
];

const OF_CONTACT: [Key<Interaction>; 7] = [
    ("stiffness", Interaction::with_stiffness),
    (
        "tangential-stiffness",
        Interaction::with_tangential_stiffness,
    ),
    ("damping", Interaction::with_damping),
    ("tangential-damping", Interaction::with_tangential_damping),
    ("friction", Interaction::with_friction),
    ("rolling-friction", Interaction::with_rolling_friction),
    ("restitution", Interaction::with_restitution),
];

#[derive(clap::Args)]
#[command(next_help_heading = "Soft grains")]
pub struct MaterialOptions {
    /// How the force grows with the overlap [default: hertz, or the preset's]
    #[arg(long, value_parser = one_of(&[("hertz", ContactLaw::Hertz), ("hooke", ContactLaw::Hooke)]))]
    law: Option<ContactLaw>,
    /// What all grains and walls, or those of one type, are made of: modulus, and any of poisson,
    /// density, friction, rolling-friction and restitution. Walls are of type 0
    #[arg(long, value_name = "[TYPE:]KEY=VALUE,...")]
    material: Vec<String>,
    /// The normal stiffness of every contact, in place of the materials'
    #[arg(long, value_name = "K")]
    stiffness: Option<f64>,
    /// The tangential stiffness over the normal one
    #[arg(long, value_name = "RATIO")]
    tangential_stiffness: Option<f64>,
    /// The normal damping force over the reduced mass and the speed, in place of a restitution
    #[arg(long, value_name = "RATE", conflicts_with = "restitution")]
    damping: Option<f64>,
    /// The tangential damping over the normal one
    #[arg(long, value_name = "RATIO")]
    tangential_damping: Option<f64>,
    /// The sliding friction of every contact
    #[arg(long, value_name = "MU")]
    friction: Option<f64>,
    /// The rolling friction of every contact
    #[arg(long, value_name = "MU")]
    rolling_friction: Option<f64>,
    /// Any of the six options above, or restitution, between two types alone
    #[arg(long, value_name = "TYPE:TYPE:KEY=VALUE,...")]
    between: Vec<String>,
}

impl MaterialOptions {
    pub fn has_material(&self) -> bool {
        !self.material.is_empty()
    }

    pub fn apply(
        &self,
        mut builder: SimulationBuilder,
        labels: &Labels,
    ) -> Result<SimulationBuilder> {
        if let Some(law) = self.law {
            builder = builder.contact_law(law);
        }
        for text in &self.material {
            let added = add_material(builder, text, labels);
            builder = added.map_err(|reason| format!("--material {text}: {reason}"))?;
        }
        for text in &self.between {
            let added = add_pair(builder, text, labels);
            builder = added.map_err(|reason| format!("--between {text}: {reason}"))?;
        }
        let given = [
            self.stiffness,
            self.tangential_stiffness,
            self.damping,
            self.tangential_damping,
            self.friction,
            self.rolling_friction,
        ];
        let each = OF_CONTACT.iter().zip(given);
        Ok(
            builder.interaction(each.fold(Interaction::new(), |contact, ((_, set), value)| {
                value.map_or(contact, |value| set(contact, value))
            })),
        )
    }
}

fn add_material(
    builder: SimulationBuilder,
    text: &str,
    labels: &Labels,
) -> Parsed<SimulationBuilder> {
    let (name, list) = text
        .rsplit_once(':')
        .map_or((None, text), |(name, list)| (Some(name), list));
    let values = values_of(list)?;
    let modulus = values.iter().find(|(key, _)| key == MODULUS);
    let modulus = modulus
        .ok_or("Young's modulus is missing; add modulus=E")?
        .1;
    let material = set_all(Material::new(modulus), &OF_MATERIAL, &values)?;
    Ok(match name {
        Some(name) => builder.material_of(labels.kind_named(name)?, material),
        None => builder.material(material),
    })
}

fn add_pair(builder: SimulationBuilder, text: &str, labels: &Labels) -> Parsed<SimulationBuilder> {
    let [a, b, list] = text.split(':').collect::<Vec<_>>()[..] else {
        return Err("give two types and their constants, as in 1:2:friction=0.3".to_owned());
    };
    let values = values_of(list)?;
    let has = |name: &str| values.iter().any(|(key, _)| key == name);
    if has("damping") && has("restitution") {
        return Err("damping and restitution both set the damping; give one".to_owned());
    }
    let contact = set_all(Interaction::new(), &OF_CONTACT, &values)?;
    Ok(builder.interaction_between(labels.kind_named(a)?, labels.kind_named(b)?, contact))
}

fn values_of(list: &str) -> Parsed<Vec<(String, f64)>> {
    let mut values = Vec::new();
    for part in list.split(',') {
        let (key, value) = (part.split_once('='))
            .and_then(|(key, value)| Some((key, value.trim().parse().ok()?)))
            .ok_or_else(|| format!("{part:?} is not a key and a number, as friction=0.3 is"))?;
        let key = key.trim().to_lowercase().replace('_', "-");
        if values.iter().any(|(known, _)| *known == key) {
            return Err(format!("{key} is given twice"));
        }
        values.push((key, value));
    }
    Ok(values)
}

fn set_all<T>(start: T, keys: &[Key<T>], values: &[(String, f64)]) -> Parsed<T> {
    values.iter().try_fold(start, |so_far, (key, value)| {
        let Some((_, set)) = keys.iter().find(|(name, _)| name == key) else {
            let names: Vec<_> = keys.iter().map(|(name, _)| *name).collect();
            return Err(format!("{key:?} is not one of {}", names.join(", ")));
        };
        Ok(set(so_far, *value))
    })
}
