//! The options that say what soft grains and rigid bodies are made of.

use cellide::Material;
use cellide::job::{Labels, SceneFile};
use clap::{Arg, ArgMatches, Command};
use toml::Table;

use super::start::set;
use crate::Result;

#[derive(clap::Args)]
#[command(next_help_heading = "Materials")]
// clap leaves the group of a struct empty if it has a flattened field, so its members are named.
#[group(args = [
    "law", "material", "stiffness", "tangential_stiffness", "damping", "tangential_damping", "between",
])]
pub struct MaterialOptions {
    /// How the force grows with the overlap [default: hertz, or the preset's]
    #[arg(long, value_parser = ["hertz", "hooke"])]
    law: Option<String>,
    /// What all grains and walls, or those of one type, are made of: modulus, and any of poisson,
    /// density, restitution and the coefficients below. Walls are of type 0, and rigid bodies need no modulus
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
    #[command(flatten)]
    coefficients: CoefficientOptions,
    /// Any of the options above from --stiffness on, or restitution, between two types alone
    #[arg(long, value_name = "TYPE:TYPE:KEY=VALUE,...")]
    between: Vec<String>,
}

/// An option for each coefficient of the library's contact terms, such as `--rolling-friction`.
struct CoefficientOptions(Vec<(&'static str, Option<f64>)>);

impl clap::Args for CoefficientOptions {
    fn augment_args(command: Command) -> Command {
        command.args(Material::coefficient_keys().map(|key| {
            // clap keeps names for as long as the program runs.
            let flag: &'static str = key.replace('_', "-").leak();
            Arg::new(key)
                .long(flag)
                .value_name("VALUE")
                .group("MaterialOptions")
                .value_parser(clap::value_parser!(f64))
                .help(format!("The {} of every contact", key.replace('_', " ")))
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for CoefficientOptions {
    fn from_arg_matches(matches: &ArgMatches) -> std::result::Result<Self, clap::Error> {
        let given = Material::coefficient_keys().map(|key| (key, matches.get_one(key).copied()));
        Ok(Self(given.collect()))
    }

    fn update_from_arg_matches(
        &mut self,
        matches: &ArgMatches,
    ) -> std::result::Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

impl MaterialOptions {
    /// A scene file may keep materials that it does not use. An option that names a missing type is
    /// more likely a mistake.
    pub fn warn_of_missing_types(&self, labels: &Labels) {
        for (flag, texts) in [("--material", &self.material), ("--between", &self.between)] {
            for text in texts {
                let names = text.rsplit(':').skip(1);
                for error in names.filter_map(|name| labels.kind_named(name).err()) {
                    log::warn!("{flag} {text} has no effect: {error}");
                }
            }
        }
    }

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
        ];
        let entry = |(key, value): (&str, Option<f64>)| Some((key.to_owned(), value?.into()));
        let table: Table = given
            .into_iter()
            .chain(self.coefficients.0.iter().copied())
            .filter_map(entry)
            .collect();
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
