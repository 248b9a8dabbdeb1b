//! What the columns of an XYZ frame mean.

use crate::io::common::fault::excerpt;
use crate::io::common::layout::{Field, Layout};
use crate::io::common::text::{Delimiter, without_comment};
use crate::io::frame::Frame;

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
    (&["frozen"], &["frozen"]),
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
}

impl Properties {
    pub fn given(layout: Layout) -> Self {
        let has_momenta = false;
        Self {
            layout,
            has_momenta,
        }
    }

    /// The columns of plain XYZ: a species and a centre, or a centre alone. Further columns have no
    /// names, and are skipped.
    pub fn plain(first_row: Option<String>) -> Result<Self, String> {
        let row = first_row.unwrap_or_default();
        let mut fields = Vec::new();
        Delimiter::Blanks.split(without_comment(&row), &mut fields);
        let mut names = vec!["type", "x", "y", "z"];
        match fields.len() {
            3 => drop(names.remove(0)),
            width => names.resize(width.max(4), "_"),
        }
        Layout::from_user(&names).map(Self::given)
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
            if matches!(kind, "r" | "i") || QUANTITIES[0].1.contains(&name) {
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
        let mut has_momenta = false;
        for (columns, choices) in QUANTITIES {
            let find = |choice: &&str| {
                (found.iter())
                    .find(|property| property.name == *choice && property.count == columns.len())
            };
            if let Some(&Property { name, count, start }) = choices.iter().find_map(find) {
                names[start..start + count].copy_from_slice(columns);
                has_momenta |= name == "momenta";
            }
        }
        if !names.contains(&"x") {
            return Err(refuse("include pos:R:3"));
        }
        let layout = Layout::new(&names, Field::named)?;
        Ok(Self {
            layout,
            has_momenta,
        })
    }

    /// Drops a species of `X`, which means no type, and converts momenta to velocities.
    pub fn finish(&self, frame: &mut Frame) {
        frame.types.take_if(|types| types.names() == [NO_ELEMENT]);
        if !self.has_momenta {
            return;
        }
        let masses = (frame.masses.as_ref()).filter(|all| all.iter().all(|mass| mass.is_normal()));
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
