//! A header: whether a line is one, and what its names mean.

use std::collections::HashMap;

use super::first_rows::fields;
use crate::io::common::layout::{Field, Layout};
use crate::io::common::text::{Delimiter, unquoted};

/// Words that join others into a sentence, and that nobody gives to a column.
const JOINING_WORDS: [&str; 10] = [
    "along", "and", "are", "at", "for", "in", "is", "of", "the", "with",
];

/// The vectors whose components may have a column each: our prefix for them, the order of the
/// components, and the vector's names in order of preference.
#[rustfmt::skip]
const VECTORS: [(&str, &str, &[&str]); 6] = [
    ("", "xyz", &["points", "position", "pos", "centre", "center", "centroid"]),
    ("v", "xyz", &["velocity", "vel", "v"]),
    ("w", "xyz", &["omega"]),
    ("i", "xyz", &["image"]),
    ("h", "xyz", &["half_extents"]),
    ("q", "wxyz", &["orientation"]),
];

/// A line that names the columns.
pub struct Header {
    pub line: u64,
    pub names: Vec<String>,
    /// What each name means, if anything.
    pub fields: Vec<Option<Field>>,
    pub delimiter: Delimiter,
}

impl Header {
    /// Reads a line as a header, which it may be if it names two or more coordinates.
    pub fn parse(line: u64, text: &str) -> Option<Self> {
        Delimiter::ALL.into_iter().find_map(|delimiter| {
            let mut names: Vec<String> = Vec::new();
            for name in fields(text, delimiter).into_iter().map(unquoted) {
                match names.last_mut() {
                    Some(last)
                        if delimiter == Delimiter::Blanks && name.starts_with(['(', '[']) =>
                    {
                        last.push_str(name)
                    }
                    _ => names.push(name.to_owned()),
                }
            }
            let fields = meanings(&names);
            has_coordinates(&fields).then_some(Self {
                line,
                names,
                fields,
                delimiter,
            })
        })
    }

    /// Whether the coordinates are mentioned within a sentence, as in `grains in x y`.
    pub fn is_prose(&self) -> bool {
        let last = self.fields.iter().rposition(is_coordinate).unwrap_or(0);
        let joins = |name: &String| JOINING_WORDS.contains(&name.to_ascii_lowercase().as_str());
        self.delimiter == Delimiter::Blanks && self.names[..last].iter().any(joins)
    }

    /// Whether its known names come in the order of a table that has no header.
    pub fn has_default_order(&self) -> bool {
        let known: Vec<Field> = self.fields.iter().flatten().copied().collect();
        [Field::X, Field::Y, Field::Z, Field::Radius].starts_with(&known)
    }

    pub fn layout(mut self) -> Result<Layout, String> {
        self.skip_colour();
        let known = self.names.iter().zip(&self.fields);
        let known: HashMap<&str, Field> = known
            .filter_map(|(name, field)| Some((name.as_str(), (*field)?)))
            .collect();
        let layout = Layout::new(&self.names, |name| known.get(name).copied())?;
        let lengths = layout
            .columns
            .iter()
            .filter(|column| column.field.is_length());
        let names = lengths.map(|column| column.name.as_str());
        let with_units: Vec<_> = names
            .filter(|name| !name_and_unit(name).1.is_empty())
            .collect();
        let differ = |pair: &&[&str]| {
            !name_and_unit(pair[0])
                .1
                .eq_ignore_ascii_case(name_and_unit(pair[1]).1)
        };
        match with_units.windows(2).find(differ) {
            Some(pair) => Err(format!(
                "{:?} and {:?} have different units; convert them to one",
                pair[0], pair[1]
            )),
            None => Ok(layout),
        }
    }

    /// Where there are a `g` and a `b`, the `r` nearest to them is red, and not a radius.
    fn skip_colour(&mut self) {
        let names = &self.names;
        let places = |letter: &'static str| {
            (0..names.len()).filter(move |&at| names[at].eq_ignore_ascii_case(letter))
        };
        let green = places("b").next().and(places("g").next());
        let Some(red) = green.and_then(|green| places("r").min_by_key(|at| at.abs_diff(green)))
        else {
            return;
        };
        self.names[red].clear();
        self.fields[red] = None;
        let is_size = |field: &Field| matches!(field, Field::Radius | Field::Diameter);
        if !self.fields.iter().flatten().any(is_size) {
            log::warn!(
                "the columns r, g and b are taken for a colour; if r is the radius, name the \
                 columns with `columns`"
            );
        }
    }
}

fn has_coordinates(fields: &[Option<Field>]) -> bool {
    fields.iter().filter(|field| is_coordinate(field)).count() >= 2
}

fn is_coordinate(field: &Option<Field>) -> bool {
    use Field::{X, XMax, XMin, Y, YMax, YMin, Z};
    matches!(field, Some(X | Y | Z | XMin | YMin | XMax | YMax))
}

/// Splits a title such as `x (mm)` or `x [mm]` into its name and its unit.
fn name_and_unit(title: &str) -> (&str, &str) {
    let (name, unit) = title.split_once(['(', '[']).unwrap_or((title, ""));
    (name.trim(), unit.trim_end_matches([')', ']']).trim())
}

fn meanings(titles: &[String]) -> Vec<Option<Field>> {
    // A header may start with another language's comment mark, as `%x` and `//X` do.
    let plain = |title: &String| {
        let name = name_and_unit(title).0.trim_start_matches(['%', '/']);
        name.to_ascii_lowercase()
    };
    let names: Vec<String> = titles.iter().map(plain).collect();
    let mut fields: Vec<_> = names.iter().map(|name| Field::named(name)).collect();
    if has_coordinates(&fields) {
        return fields;
    }
    // Otherwise the names may be those of arrays, as ParaView saves them.
    for (known, field) in [("radii", Field::Radius), ("timestep", Field::Step)] {
        if let Some(at) = names.iter().position(|name| name == known)
            && !fields.contains(&Some(field))
        {
            fields[at] = Some(field);
        }
    }
    let vectors = VECTORS.into_iter().filter_map(|(prefix, axes, choices)| {
        (choices.iter()).find_map(|vector| components(&names, vector, prefix, axes))
    });
    for (at, field) in vectors.flatten() {
        // A vector's component takes the place of a lone array of the same meaning, such as `z`.
        if let Some(lone) = fields.iter().position(|&other| other == Some(field)) {
            fields[lone] = None;
        }
        fields[at] = Some(field);
    }
    fields
}

/// The columns that hold a vector, if any do. ParaView writes `pos:0` or `pos_0`, MATLAB `pos_1`,
/// R `pos.1`, and others `pos_x`.
fn components(
    names: &[String],
    vector: &str,
    prefix: &str,
    axes: &str,
) -> Option<Vec<(usize, Field)>> {
    let mut suffixes = Vec::new();
    for (at, name) in names.iter().enumerate() {
        let rest = name.strip_prefix(vector);
        if let Some(suffix) = rest.and_then(|rest| rest.strip_prefix([':', '_', '.', ' ']))
            && suffix.len() == 1
        {
            suffixes.push((at, suffix));
        }
    }
    let first = usize::from(suffixes.iter().all(|&(_, suffix)| suffix != "0"));
    let component = |&(at, suffix): &(usize, &str)| {
        let axis = match suffix.parse::<usize>() {
            Ok(number) => axes.get(number - first..=number - first)?,
            Err(_) => axes.contains(suffix).then_some(suffix)?,
        };
        Some((at, Field::named(&format!("{prefix}{axis}"))?))
    };
    let found: Option<Vec<_>> = suffixes.iter().map(component).collect();
    found.filter(|found| (2..=axes.len()).contains(&found.len()))
}
