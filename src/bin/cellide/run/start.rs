//! Where a run's bodies come from.

use std::path::PathBuf;

use cellide::job::SceneFile;
use cellide::scene::{Preset, Sizes};

use crate::Result;

#[derive(Clone)]
pub enum Source {
    Preset(Preset),
    File(PathBuf),
}

impl Source {
    pub fn parse(text: &str) -> std::result::Result<Self, String> {
        match Preset::ALL.iter().find(|preset| preset.name() == text) {
            Some(&preset) => Ok(Self::Preset(preset)),
            None if is_scene_file(text.as_ref()) => Ok(Self::File(text.into())),
            None => {
                let names: Vec<_> = Preset::ALL.iter().map(|preset| preset.name()).collect();
                Err(format!(
                    "give a .toml scene file or one of {}; a particle file takes --input, and a checkpoint --resume",
                    names.join(", ")
                ))
            }
        }
    }
}

pub fn is_scene_file(path: &std::path::Path) -> bool {
    path.extension()
        .is_some_and(|end| end.eq_ignore_ascii_case("toml"))
}

/// Overrides a key of the scene with an option, if that was given.
pub fn set(scene: &mut SceneFile, key: &str, value: Option<impl Into<toml::Value>>) -> Result {
    Ok(value.map_or(Ok(()), |value| {
        scene.set(&format!("{key} = {}", value.into()))
    })?)
}

#[derive(clap::Args)]
pub struct GasOptions {
    /// The share of the box that the bodies fill [default: 0.3, or 0.45 for soft grains]
    #[arg(long, value_name = "PHI", allow_negative_numbers = true)]
    packing: Option<f64>,
    /// 2 for a gas of disks, or 3 for spheres [default: 3]
    #[arg(long, value_parser = clap::value_parser!(u8).range(2..=3))]
    pub dim: Option<u8>,
    /// The diameters, of mean 1: equal, uniform:RATIO, normal:SPREAD, lognormal:SPREAD or binary:RATIO:SHARE
    #[arg(long, value_parser = |text: &str| text.parse::<Sizes>().map(|_| text.to_owned()))]
    sizes: Option<String>,
    /// Start on a crystal; in 2D, sc is square and hcp triangular
    #[arg(long, value_parser = ["sc", "bcc", "fcc", "hcp"])]
    lattice: Option<String>,
}

impl GasOptions {
    pub fn are_given(&self) -> bool {
        self.dim.is_some() || self.keys(None).next().is_some()
    }

    /// The options that were given, and the `count`, as keys of a `[[bodies]]` table.
    pub fn keys(&self, count: Option<usize>) -> impl Iterator<Item = (&'static str, toml::Value)> {
        let keys = [
            (
                "count",
                count.map(|count| i64::try_from(count).unwrap_or(i64::MAX).into()),
            ),
            ("packing", self.packing.map(Into::into)),
            ("sizes", self.sizes.clone().map(Into::into)),
            ("lattice", self.lattice.clone().map(Into::into)),
        ];
        keys.into_iter()
            .filter_map(|(key, value)| Some((key, value?)))
    }

    pub fn apply(&self, scene: &mut SceneFile, count: Option<usize>, seed: Option<u64>) -> Result {
        set(scene, "seed", seed.map(u64::cast_signed))?;
        set(scene, "dim", self.dim)?;
        (self.keys(count))
            .try_for_each(|(key, value)| set(scene, &format!("bodies.{key}"), Some(value)))
    }
}
