//! Atom styles: what the columns of `Atoms` and `Velocities` mean.

use super::header::Header;
use crate::io::common::fault::excerpt;
use crate::io::common::layout::{Field, Layout};

const SPHERE: &str = "id type diameter density x y z";
const MOLECULAR: &str = "id molecule type x y z";

const STYLES: [(&str, &str); 12] = [
    ("sphere", SPHERE),
    ("granular", SPHERE),
    ("bpm/sphere", "id molecule type diameter density x y z"),
    ("atomic", "id type x y z"),
    ("charge", "id type q x y z"),
    ("molecular", MOLECULAR),
    ("bond", MOLECULAR),
    ("angle", MOLECULAR),
    ("full", "id molecule type q x y z"),
    ("dipole", "id type q x y z mux muy muz"),
    ("peri", "id type volume density x y z"),
    ("ellipsoid", "id type flag density x y z"),
];

const IMAGES: [&str; 3] = ["ix", "iy", "iz"];

/// The styles that are considered when the file does not name its own.
const COMMON: [&str; 5] = ["sphere", "atomic", "charge", "molecular", "full"];

fn columns_of(style: &str) -> Result<Vec<&'static str>, String> {
    let style = style.strip_suffix("/kk").unwrap_or(style);
    let found = STYLES.iter().find(|(name, _)| *name == style);
    let columns = found.map(|(_, columns)| columns.split(' ').collect());
    columns.ok_or_else(|| {
        let known = STYLES.map(|(name, _)| name).join(", ");
        let style = excerpt(style);
        format!("the atom style {style} is not one of {known}; name the columns with `columns`")
    })
}

/// The columns of `Atoms`. `hint` is the words of the comment after the title, and `row` the first
/// atom's.
pub fn atom_layout(
    hint: &[&str],
    row: &[&str],
    header: &Header,
    has_masses: bool,
) -> Result<Layout, String> {
    let mut names = match hint {
        ["hybrid"] => {
            return Err(
                "a hybrid style does not say what its columns are; list its parts, as in \
                        `Atoms # hybrid sphere molecular`, or name them with `columns`"
                    .to_owned(),
            );
        }
        ["hybrid", parts @ ..] => {
            let mut names = columns_of("atomic")?;
            for part in parts {
                let mut more = columns_of(part)?;
                more.retain(|name| !names.contains(name));
                names.extend(more);
            }
            names
        }
        [style, ..] if hint.len() == 1 && *style != "id" => columns_of(style)?,
        // A comment of several words may start with the style, or may be an unrelated remark.
        _ => match hint.first().map(|style| columns_of(style)) {
            Some(Ok(names)) => names,
            _ => guess(row, header, has_masses)?,
        },
    };
    if row.len() == names.len() + IMAGES.len() {
        names.extend(IMAGES);
    }
    Layout::new(&names, Field::named)
}

/// Picks the one common style that fits the first row and the header.
fn guess(row: &[&str], header: &Header, has_masses: bool) -> Result<Vec<&'static str>, String> {
    let is_type = |word: &str| match word.parse::<f64>() {
        Ok(_) => {
            (word.parse()).is_ok_and(|kind| (1..=header.types.unwrap_or(u64::MAX)).contains(&kind))
        }
        Err(_) => true,
    };
    let fits = |style: &&str| {
        let names = columns_of(style).unwrap_or_default();
        let word = |name| Some(*row.get(names.iter().position(|known| *known == name)?)?);
        let is_possible = match *style {
            "sphere" => {
                !header.has_bonds && !word("density").is_some_and(|word| word.starts_with('-'))
            }
            "charge" => !header.has_bonds,
            "full" => header.has_bonds || has_masses,
            _ => true,
        };
        is_possible
            && [names.len(), names.len() + IMAGES.len()].contains(&row.len())
            && word("type").is_some_and(is_type)
    };
    let fitting: Vec<&str> = COMMON.into_iter().filter(fits).collect();
    let doubt = match fitting[..] {
        [style] => return columns_of(style),
        [] => "fit no common atom style".to_owned(),
        _ => format!("could be of the atom style {}", fitting.join(" or ")),
    };
    Err(format!(
        "rows of {} values {doubt}; write the style as in `Atoms # sphere`, or name the columns \
         with `columns`",
        row.len()
    ))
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
