//! The options that say what soft grains and rigid bodies are made of.

use cellide::job::SceneFile;
use toml::Table;

use super::start::set;
use crate::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Materials")]
pub struct MaterialOptions {
    /// How the force grows with the overlap [default: hertz, or the preset's]
    #[arg(long, value_parser = ["hertz", "hooke"])]
    law: Option<String>,
    /// What all grains and walls, or those of one type, are made of: modulus, and any of poisson,
    /// density, friction, rolling-friction and restitution. Walls are of type 0, and rigid bodies need no modulus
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
    pub fn apply(&self, scene: &mut SceneFile) -> Result {
        set(scene, "solver.law", self.law.as_deref())?;
        for text in &self.material {
            let added = material(text).and_then(|table| set(scene, "material", Some(vec![table])));
            added.map_err(|reason| format!("--material {text}: {reason}"))?;
        }
        for text in &self.between {
            let added = pair(text).and_then(|table| set(scene, "interaction", Some(vec![table])));
            added.map_err(|reason| format!("--between {text}: {reason}"))?;
        }
        let given = [
            ("stiffness", self.stiffness),
            ("tangential_stiffness", self.tangential_stiffness),
            ("damping", self.damping),
            ("tangential_damping", self.tangential_damping),
            ("friction", self.friction),
            ("rolling_friction", self.rolling_friction),
        ];
        let entry = |(key, value): (&str, Option<f64>)| Some((key.to_owned(), value?.into()));
        let table: Table = given.into_iter().filter_map(entry).collect();
        set(
            scene,
            "interaction",
            (!table.is_empty()).then(|| vec![table]),
        )
    }
}

/// `[TYPE:]KEY=VALUE,...` as a `[[material]]` table.
fn material(text: &str) -> Result<Table> {
    let (name, list) = text
        .rsplit_once(':')
        .map_or((None, text), |(name, list)| (Some(name), list));
    let mut table = values_of(list)?;
    table.extend(name.map(|name| ("type".to_owned(), name.into())));
    Ok(table)
}

/// `TYPE:TYPE:KEY=VALUE,...` as an `[[interaction]]` table.
fn pair(text: &str) -> Result<Table> {
    let [a, b, list] = text.split(':').collect::<Vec<_>>()[..] else {
        return Err("give two types and their constants, as in 1:2:friction=0.3".into());
    };
    let mut table = values_of(list)?;
    table.insert("between".to_owned(), vec![a, b].into());
    Ok(table)
}

fn values_of(list: &str) -> Result<Table> {
    let mut table = Table::new();
    for part in list.split(',') {
        let (key, value) = (part.split_once('='))
            .and_then(|(key, value)| Some((key.trim(), value.trim().parse::<f64>().ok()?)))
            .ok_or_else(|| format!("{part:?} is not a key and a number, as friction=0.3 is"))?;
        if table
            .insert(key.to_lowercase().replace('-', "_"), value.into())
            .is_some()
        {
            return Err(format!("{key} is given twice").into());
        }
    }
    Ok(table)
}
