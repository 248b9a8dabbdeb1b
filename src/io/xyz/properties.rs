//! What the columns of an XYZ frame mean.

use crate::Sphere;
use crate::io::common::fault::excerpt;
use crate::io::common::layout::{Field, Layout};
use crate::io::common::text::{Delimiter, number, without_comment};
use crate::io::frame::{Frame, Geometry};

/// The species of a body that is no chemical element.
pub const NO_ELEMENT: &str = "X";
const MAX_COLUMNS: usize = 10_000;

/// For each quantity, our names for its columns, and the XYZ properties that may give it, in order
/// of preference.
#[rustfmt::skip]
const QUANTITIES: [(&[&str], &[&str]); 12] = [
    (&["type"], &["type", "species", "element", "z"]),
    (&["x", "y", "z"], &["pos", "position", "positions"]),
    (&["radius"], &["radius", "radii"]),
    (&["diameter"], &["diameter"]),
    (&["vx", "vy", "vz"], &["velo", "vel", "velocity", "velocities", "momenta"]),
    (&["mass"], &["masses", "mass"]),
    (&["id"], &["id"]),
    (&["ix", "iy", "iz"], &["image"]),
    (&["wx", "wy", "wz"], &["omega", "angular_velocity"]),
    (&["frozen"], &["frozen", "move_mask"]),
    (&["hx", "hy", "hz"], &["half_extents"]),
    (&["qx", "qy", "qz", "qw"], &["orientation"]),
];

/// One entry of a `Properties` list: `count` columns, from the column `start` on.
struct Property<'a> {
    name: &'a str,
    count: usize,
    start: usize,
}

pub struct Properties {
    pub layout: Layout,
    /// Whether the velocity columns hold momenta, which is what ASE writes.
    has_momenta: bool,
    /// Whether the frozen column is ASE's `move_mask`, which is true for the bodies that are free.
    has_move_mask: bool,
    /// If the first column is only assumed to be the species, its first value.
    assumed_species: Option<String>,
}

impl Properties {
    pub fn given(layout: Layout) -> Self {
        Self {
            layout,
            has_momenta: false,
            has_move_mask: false,
            assumed_species: None,
        }
    }

    /// The columns of plain XYZ: a species and a centre, or a centre alone. Further columns have no
    /// names, and are skipped.
    pub fn plain(comment: &str, first_row: Option<String>) -> Result<Self, String> {
        let row = first_row.unwrap_or_default();
        let mut fields = Vec::new();
        Delimiter::Blanks.split(without_comment(&row), &mut fields);
        if fields.len() == 3 {
            return Layout::from_user(&["x", "y", "z"]).map(Self::given);
        }
        // A comment such as `x y z r` names the columns, and says that there is no species.
        let heading: Vec<&str> = comment.trim_start_matches('#').split_whitespace().collect();
        let axes = heading.iter().take(3).map(|name| Field::named(name));
        if heading.len() == fields.len()
            && axes.eq([Field::X, Field::Y, Field::Z].map(Some))
            && number(fields[0]).is_some()
            && let Ok(layout) = Layout::from_user(&heading)
        {
            return Ok(Self::given(layout));
        }
        let mut names = vec!["type", "x", "y", "z"];
        names.resize(fields.len().max(4), "_");
        Ok(Self {
            assumed_species: fields.first().map(|&species| species.to_owned()),
            ..Self::given(Layout::from_user(&names)?)
        })
    }

    /// The columns that a `Properties` list names, such as `species:S:1:pos:R:3`.
    pub fn listed(list: &str) -> Result<Self, String> {
        let refuse = |rule: &str| format!("Properties is {}, and must {rule}", excerpt(list));
        let lower = list.to_lowercase();
        let parts: Vec<&str> = lower.split(':').collect();
        let (triples, rest) = parts.as_chunks();
        let mut found = Vec::new();
        let mut width = 0;
        for &[name, kind, count] in triples {
            let (Ok(count @ 1..=MAX_COLUMNS), "s" | "r" | "i" | "l", []) =
                (count.parse(), kind, rest)
            else {
                return Err(refuse("be triples such as pos:R:3"));
            };
            let is_flag = kind == "l" && matches!(name, "frozen" | "move_mask");
            if matches!(kind, "r" | "i") || is_flag || QUANTITIES[0].1.contains(&name) {
                found.push(Property {
                    name,
                    count,
                    start: width,
                });
            }
            width += count;
        }
        if width > MAX_COLUMNS {
            return Err(refuse(&format!("have at most {MAX_COLUMNS} columns")));
        }
        let mut names = vec!["_"; width];
        let mut chosen = Vec::new();
        for (columns, choices) in QUANTITIES {
            let find = |choice: &&str| {
                (found.iter())
                    .find(|property| property.name == *choice && property.count == columns.len())
            };
            if let Some(&Property { name, count, start }) = choices.iter().find_map(find) {
                names[start..start + count].copy_from_slice(columns);
                chosen.push(name);
            }
        }
        if !names.contains(&"x") {
            return Err(refuse("include pos:R:3"));
        }
        Ok(Self {
            has_momenta: chosen.contains(&"momenta"),
            has_move_mask: chosen.contains(&"move_mask"),
            ..Self::given(Layout::new(&names, Field::named)?)
        })
    }

    /// Converts the columns that do not mean just what the layout says. A species of `X` means no
    /// type.
    pub fn finish(&self, frame: &mut Frame) {
        frame.types.take_if(|types| types.names() == [NO_ELEMENT]);
        if let Some(first) = &self.assumed_species {
            check_species(first, self.layout.width, frame);
        }
        if self.has_move_mask {
            (frame.frozen.iter_mut().flatten()).for_each(|flag| *flag = !*flag);
        }
        if !self.has_momenta {
            return;
        }
        let has_bad_mass =
            frame.on_any_rank(frame.masses.iter().flatten().any(|mass| !mass.is_normal()));
        let masses = frame.masses.as_ref().filter(|_| !has_bad_mass);
        let Some(masses) = masses else {
            log::warn!("there are momenta but no masses, so no velocities are read");
            frame.velocities = None;
            return;
        };
        for (momentum, mass) in frame.velocities.iter_mut().flatten().zip(masses) {
            *momentum = momentum.map(|part| part / mass);
        }
    }
}

/// Species are names or whole numbers. If they have fractions, the rows start with the centre
/// instead, and a last fourth value is the radius, as in a table.
fn check_species(first: &str, width: usize, frame: &mut Frame) {
    let (Some(types), Geometry::Points(rest)) = (&frame.types, &frame.geometry) else {
        return;
    };
    let coordinate = |name: &String| number(name).filter(|&x| Field::X.broken_rule(x).is_none());
    let Some(values): Option<Vec<f64>> = types.names().iter().map(coordinate).collect() else {
        return;
    };
    let advice = "if that is wrong, name the columns with `columns`";
    if values.iter().all(|value| value.fract() == 0.0) {
        if first.parse::<i64>().is_err() {
            log::warn!("the first column holds decimals, and is read as the species; {advice}");
        }
        return;
    }
    let has_radii = width == 4 && rest.iter().all(|&[_, _, radius]| radius >= 0.0);
    let names = if has_radii { "x y z r" } else { "x y z" };
    log::warn!("the species would be decimals, so the rows are read as {names}; {advice}");
    let rows = types.indices().iter().zip(rest);
    let spheres =
        rows.map(|(&at, &[y, z, radius])| Sphere::new([values[at as usize], y, z], radius));
    frame.geometry = match has_radii {
        true => Geometry::Spheres(spheres.collect()),
        false => Geometry::Points(spheres.map(|sphere| sphere.centre).collect()),
    };
    frame.types = None;
}
