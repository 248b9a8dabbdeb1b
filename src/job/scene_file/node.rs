//! A TOML document whose every value knows its line.

use std::path::Path;

use toml::de::{DeTable, DeValue};

use crate::Error;
use crate::io::fault::{Fault, excerpt};

pub type Read<T> = Result<T, Flaw>;

/// An error, with the line of the scene file that caused it.
pub struct Flaw {
    line: Option<u64>,
    error: Error,
}

impl Flaw {
    pub fn in_file(self, path: &Path) -> Error {
        match self.line {
            Some(line) => Fault::at(line, self.error.to_string()).in_file(path),
            None => self.error,
        }
    }
}

impl From<Error> for Flaw {
    fn from(error: Error) -> Self {
        Self { line: None, error }
    }
}

/// The keys of a table, in lists with blanks between, and the tables within it.
pub struct Schema(
    pub &'static [&'static str],
    pub &'static [(&'static str, Schema)],
);

#[derive(Clone, Debug)]
pub struct Node {
    key: &'static str,
    /// None if it did not come from a file.
    line: Option<u64>,
    value: Value,
}

#[derive(Clone, Debug)]
enum Value {
    Whole(i64),
    Number(f64),
    Truth(bool),
    Text(String),
    List(Vec<Node>),
    Table(Vec<Node>),
}

static EMPTY: Node = Node {
    key: "",
    line: None,
    value: Value::Table(Vec::new()),
};

/// Where each line of a text ends.
struct Lines(Option<Vec<usize>>);

impl Lines {
    fn of(&self, offset: usize) -> Option<u64> {
        Some(self.0.as_ref()?.partition_point(|&end| end < offset) as u64 + 1)
    }

    fn flaw(&self, offset: usize, name: &'static str, reason: impl Into<String>) -> Flaw {
        Flaw {
            line: self.of(offset),
            error: Error::setting(name, reason),
        }
    }

    fn node(
        &self,
        key: &'static str,
        at: usize,
        given: &DeValue,
        schema: Option<&Schema>,
    ) -> Read<Node> {
        let unfit = |reason: &str| self.flaw(at, key, reason);
        let value = match (given, schema) {
            (DeValue::Array(items), _) => Value::List(
                (items.iter())
                    .map(|item| self.node(key, item.span().start, item.get_ref(), schema))
                    .collect::<Read<_>>()?,
            ),
            (DeValue::Table(table), Some(schema)) => Value::Table(self.entries(table, schema)?),
            (_, Some(_)) => {
                return Err(unfit(&format!(
                    "must be a table, under the heading [{key}]"
                )));
            }
            (DeValue::Integer(whole), _) => Value::Whole(
                i64::from_str_radix(whole.as_str(), whole.radix())
                    .map_err(|_| unfit("is too large for a whole number"))?,
            ),
            (DeValue::Float(number), _) => {
                let number = number
                    .as_str()
                    .parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite());
                Value::Number(number.ok_or_else(|| unfit("must be finite"))?)
            }
            (DeValue::Boolean(truth), _) => Value::Truth(*truth),
            (DeValue::String(text), _) => Value::Text(text.to_string()),
            _ => return Err(unfit(&format!("cannot be a {}", given.type_str()))),
        };
        Ok(Node {
            key,
            line: self.of(at),
            value,
        })
    }

    fn entries(&self, table: &DeTable, Schema(values, tables): &Schema) -> Read<Vec<Node>> {
        let plain = values
            .iter()
            .flat_map(|list| list.split(' '))
            .map(|key| (key, None));
        let known = plain.chain(tables.iter().map(|(key, schema)| (*key, Some(schema))));
        let mut entries = Vec::new();
        for (key, value) in table {
            let (name, at): (&str, _) = (key.get_ref(), key.span().start);
            let Some((key, schema)) = known.clone().find(|(key, _)| *key == name) else {
                let keys: Vec<_> = known.map(|(key, _)| key).collect();
                let (nearest, all) = (nearest(name, &keys), keys.join(", "));
                let reason = format!(
                    "{}; the nearest is {nearest:?}. The keys here are {all}",
                    excerpt(name)
                );
                return Err(self.flaw(at, "unknown key", reason));
            };
            entries.push(self.node(key, at, value.get_ref(), schema)?);
        }
        Ok(entries)
    }
}

fn nearest<'a>(name: &str, among: &[&'a str]) -> &'a str {
    let name = name.to_lowercase();
    let likeness = |known: &str| {
        strsim::normalized_damerau_levenshtein(&name, known) + strsim::jaro_winkler(&name, known)
    };
    let best = among
        .iter()
        .max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    best.copied().unwrap_or_default()
}

impl Node {
    pub fn parse(text: &str, schema: &Schema, is_file: bool) -> Read<Self> {
        let lines = Lines(is_file.then(|| text.match_indices('\n').map(|(at, _)| at).collect()));
        let table = DeTable::parse(text).map_err(|error| {
            lines.flaw(
                error.span().map_or(0, |span| span.start),
                "not TOML",
                error.message(),
            )
        })?;
        Ok(Self {
            value: Value::Table(lines.entries(table.get_ref(), schema)?),
            ..EMPTY.clone()
        })
    }

    /// Takes the values of `over`. A table goes into the first of a list of tables, and a list after it.
    pub fn merge(&mut self, over: Self) {
        match (&mut self.value, over.value) {
            (Value::Table(entries), Value::Table(more)) => {
                for entry in more {
                    match entries.iter_mut().find(|known| known.key == entry.key) {
                        Some(known) => known.merge(entry),
                        None => entries.push(entry),
                    }
                }
            }
            (Value::List(items), value @ Value::Table(_)) if !items.is_empty() => {
                items[0].merge(Self { value, ..over })
            }
            (Value::Table(_), Value::List(mut more)) => {
                more.insert(0, self.clone());
                self.value = Value::List(more);
            }
            (Value::List(items), Value::List(more))
                if more
                    .first()
                    .is_some_and(|first| matches!(first.value, Value::Table(_))) =>
            {
                items.extend(more)
            }
            (_, value) => *self = Self { value, ..over },
        }
    }

    pub fn entries(&self) -> &[Self] {
        match &self.value {
            Value::Table(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn need(&self, key: &str) -> Read<&Self> {
        self.get(key)
            .ok_or_else(|| self.flaw(format!("needs the key {key}")))
    }

    pub fn read<'a, T>(
        &'a self,
        key: &str,
        read: impl FnOnce(&'a Self) -> Read<T>,
    ) -> Read<Option<T>> {
        self.get(key).map(read).transpose()
    }

    /// The one table under this key, or an empty one.
    pub fn table(&self, key: &str) -> Read<&Self> {
        match self.all(key) {
            [] => Ok(&EMPTY),
            [table] => Ok(table),
            [_, second, ..] => Err(second.flaw("may stand only once")),
        }
    }

    /// The items under this key, of which one alone need not be in a list.
    pub fn all(&self, key: &str) -> &[Self] {
        match self.get(key) {
            Some(Self {
                value: Value::List(items),
                ..
            }) => items,
            other => other.map_or(&[], std::slice::from_ref),
        }
    }

    /// Refuses any of the `keys`, which would have no effect.
    pub fn forbid(&self, keys: &str, reason: &str) -> Read<()> {
        let given = keys.split(' ').find_map(|key| self.get(key));
        given.map_or(Ok(()), |node| Err(node.flaw(reason)))
    }

    pub fn flaw(&self, reason: impl Into<String>) -> Flaw {
        Flaw {
            line: self.line,
            error: Error::setting(self.key, reason),
        }
    }

    /// Gives an error the line of the key that it names, or else this table's.
    pub fn blame(&self, error: Error) -> Flaw {
        let named = match &error {
            Error::Setting { name, .. } => self.get(name),
            _ => None,
        };
        Flaw {
            line: named.unwrap_or(self).line,
            error,
        }
    }

    fn unlike(&self, wanted: &str) -> Flaw {
        let given = match &self.value {
            Value::Whole(whole) => whole.to_string(),
            Value::Number(number) => format!("{number:?}"),
            Value::Truth(truth) => truth.to_string(),
            Value::Text(text) => excerpt(text),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".to_owned(),
        };
        self.flaw(format!("is {given}, and must be {wanted}"))
    }

    pub fn number(&self) -> Read<f64> {
        match self.value {
            Value::Whole(whole) => Ok(whole as f64),
            Value::Number(number) => Ok(number),
            _ => Err(self.unlike("a number")),
        }
    }

    fn number_that(&self, wanted: &str, holds: impl Fn(f64) -> bool) -> Read<f64> {
        self.number()
            .ok()
            .filter(|&number| holds(number))
            .ok_or_else(|| self.unlike(wanted))
    }

    pub fn amount(&self) -> Read<f64> {
        self.number_that("a number, 0 or more", |number| number >= 0.0)
    }

    pub fn positive(&self) -> Read<f64> {
        self.number_that("a number above 0", |number| number > 0.0)
    }

    pub fn count(&self) -> Read<u64> {
        match self.value {
            Value::Whole(whole @ 0..) => Ok(whole as u64),
            _ => Ok(self.number_that("a whole number from 0 to 1e18", |number| {
                (0.0..=1e18).contains(&number) && number.fract() == 0.0
            })? as u64),
        }
    }

    pub fn period(&self) -> Read<u64> {
        self.positive().and(self.count())
    }

    /// Any 64 bits. TOML's integers are signed, so the upper half is written as negative.
    pub fn seed(&self) -> Read<u64> {
        match self.value {
            Value::Whole(whole) => Ok(whole.cast_unsigned()),
            _ => self.count(),
        }
    }

    pub fn truth(&self) -> Read<bool> {
        match self.value {
            Value::Truth(truth) => Ok(truth),
            _ => Err(self.unlike("true or false")),
        }
    }

    pub fn text(&self) -> Read<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.unlike("text in quotes")),
        }
    }

    /// Text, or a whole number as text.
    pub fn name(&self) -> Read<String> {
        match self.value {
            Value::Whole(whole) => Ok(whole.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    pub fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(&self) -> Read<T> {
        self.text()?.parse().map_err(|error: T::Err| {
            self.flaw(
                error
                    .to_string()
                    .trim_start_matches(&format!("{}: ", self.key)),
            )
        })
    }

    pub fn choice<T: Copy>(&self, choices: &[(&str, T)]) -> Read<T> {
        let found = choices
            .iter()
            .find(|(name, _)| self.text().is_ok_and(|text| text == *name));
        let names: Vec<_> = choices
            .iter()
            .map(|(name, _)| format!("{name:?}"))
            .collect();
        found
            .map(|choice| choice.1)
            .ok_or_else(|| self.unlike(&format!("one of {}", names.join(", "))))
    }

    pub fn list(&self) -> Read<&[Self]> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.unlike("a list in square brackets")),
        }
    }

    /// In 2D, z is zero.
    pub fn vector(&self, dim: usize) -> Read<[f64; 3]> {
        let parts = self.list().ok().filter(|parts| parts.len() == dim);
        let mut vector = [0.0; 3];
        for (axis, part) in parts
            .ok_or_else(|| self.unlike(&format!("a list of {dim} numbers")))?
            .iter()
            .enumerate()
        {
            vector[axis] = part.number()?;
        }
        Ok(vector)
    }

    /// An angular velocity, which in 2D is one number.
    pub fn spin(&self, dim: usize) -> Read<[f64; 3]> {
        match dim {
            2 => Ok([0.0, 0.0, self.number()?]),
            _ => self.vector(3),
        }
    }
}
