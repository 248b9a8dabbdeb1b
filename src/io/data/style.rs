//! Atom styles: what the columns of `Atoms` and `Velocities` mean.

use crate::io::common::layout::{Field, Layout};

/// For each style: its names, the header's count that only such a style may have, and its columns.
/// `_` is a column that is never read, and `...` any number of them.
#[rustfmt::skip]
const STYLES: [(&str, &str, &str); 23] = [
    ("sphere granular", "", "id type diameter density x y z"),
    ("atomic", "", "id type x y z"),
    ("charge", "", "id type q x y z"),
    ("molecular bond angle", "bonds", "id molecule type x y z"),
    ("full amoeba", "bonds", "id molecule type q x y z"),
    ("bpm/sphere", "bonds", "id molecule type diameter density x y z"),
    ("dielectric", "bonds", "id molecule type q x y z mux muy muz _ _ _ _ _"),
    ("body", "bodies", "id type bodyflag mass x y z"),
    ("ellipsoid", "ellipsoids", "id type ellipsoidflag density x y z"),
    ("line", "lines", "id molecule type lineflag density x y z"),
    ("tri", "triangles", "id molecule type triangleflag density x y z"),
    ("dipole", "", "id type q x y z mux muy muz"),
    ("dpd mdpd", "", "id type _ x y z"),
    ("edpd rheo", "", "id type _ _ x y z"),
    ("electron", "", "id type q _ _ x y z"),
    ("peri", "", "id type volume density x y z"),
    ("smd", "", "id type molecule volume mass _ _ _ _ _ x y z"),
    ("sph rheo/thermal", "", "id type _ _ _ x y z"),
    ("spin", "", "id type ..."),
    ("template", "", "id molecule _ _ type x y z"),
    ("wavepacket", "", "id type q _ _ _ _ _ x y z"),
    ("tdpd", "", "id type x y z ..."),
    ("hybrid", "", "id type x y z ..."),
];

const IMAGES: [&str; 3] = ["ix", "iy", "iz"];
const ANY_MORE: &str = "...";

pub struct Style {
    pub name: &'static str,
    /// What the header may count with this style alone, such as `bonds`, or an empty string.
    pub counted: &'static str,
    columns: Vec<&'static str>,
}

impl Style {
    /// Each style once, under its first name.
    pub fn all() -> impl Iterator<Item = Self> {
        let first_names = STYLES
            .iter()
            .filter_map(|(names, ..)| names.split(' ').next());
        first_names.filter_map(Self::named)
    }

    pub fn named(name: &str) -> Option<Self> {
        let name = name.strip_suffix("/kk").unwrap_or(name);
        STYLES.iter().find_map(|&(names, counted, columns)| {
            Some(Self {
                name: names.split(' ').find(|known| *known == name)?,
                counted,
                columns: columns.split(' ').collect(),
            })
        })
    }

    /// The style that the comment after `Atoms` starts with, or `None` if that is only a remark.
    pub fn from_hint(hint: &[&str]) -> Option<Self> {
        let (name, parts) = hint
            .strip_prefix(&["atom_style"])
            .unwrap_or(hint)
            .split_first()?;
        let mut style = Self::named(name)?;
        if style.name == "hybrid" && !parts.is_empty() {
            style.columns.pop();
            for part in parts {
                let mut more = Self::named(part).map_or(vec![ANY_MORE], |part| part.columns);
                more.retain(|name| *name == "_" || !style.columns.contains(name));
                style.columns.extend(more);
            }
        }
        Some(style)
    }

    /// The columns of rows that have `width` values. If the style has no such rows, there are more
    /// or fewer names than that.
    pub fn names(&self, width: usize) -> Vec<&'static str> {
        let known = self.columns.iter().take_while(|name| **name != ANY_MORE);
        let mut names: Vec<_> = known.copied().collect();
        if names.len() < self.columns.len() {
            names.resize(width.max(names.len()), "_");
        } else if width == names.len() + IMAGES.len() {
            names.extend(IMAGES);
        }
        names
    }

    pub fn layout(&self, width: usize) -> Result<Layout, String> {
        if self.name == "spin" {
            let reason = "the atom style spin has x in column 3 or 4, depending on the version of \
                          LAMMPS; name the columns with `columns`";
            return Err(reason.to_owned());
        }
        let layout = Layout::new(&self.names(width), Field::named)?;
        let known = self.columns.iter().position(|name| *name == ANY_MORE);
        if let Some(known) = known.filter(|&known| self.name == "hybrid" && known < width) {
            log::warn!(
                "the atom style is hybrid, and the columns after the first {known} are unknown, so \
                 any sizes, masses and image flags there are skipped; list the style's parts, as \
                 in `Atoms # hybrid sphere molecular`, or name the columns with `columns`"
            );
        }
        Ok(layout)
    }
}

/// The columns of `Velocities`. A row parser needs positions, so the velocity is read into x, y and
/// z, and the caller moves it. Only spheres also have an angular velocity.
pub fn velocity_layout(width: usize, has_spins: bool) -> Result<Layout, String> {
    let mut names = vec!["id", "vx", "vy", "vz"];
    if has_spins && width > names.len() {
        names.extend(["wx", "wy", "wz"]);
    }
    names.resize(width.max(names.len()), "_");
    Layout::new(&names, |name| Field::named(name.trim_start_matches('v')))
}
