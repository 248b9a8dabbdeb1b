//! A TOML document whose every value knows its line. `edit.rs` compares, merges and writes such values.

mod edit;

use std::path::Path;

use toml::de::{DeTable, DeValue};

use crate::Error;
use crate::io::fault::{Fault, excerpt};

/// The result of reading a value of a scene.
pub type Read<T> = Result<T, SceneError>;

/// An error, with the line of the scene file that caused it, if one did.
pub struct SceneError {
    line: Option<u64>,
    error: Error,
}

impl SceneError {
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// An error with a line becomes an error about the file at `path`. Any other stays as it is.
    pub fn in_file(self, path: &Path) -> Error {
        match (self.line, self.error) {
            // Callers tell this apart from a fault in the file, as Python does.
            (Some(line), Error::OutOfMemory { reason }) => Error::OutOfMemory {
                reason: Fault::at(line, reason).in_file(path).to_string(),
            },
            (Some(line), error) => Fault::at(line, error.to_string()).in_file(path),
            (None, error) => error,
        }
    }
}

impl From<Error> for SceneError {
    fn from(error: Error) -> Self {
        Self { line: None, error }
    }
}

/// The keys that a table may have.
pub struct Schema(
    /// The keys of plain values. Each string lists several, with blanks between.
    pub &'static [&'static str],
    /// The keys of tables, or of lists of tables.
    pub &'static [(&'static str, Schema)],
);

/// A value, with the key that it stands under. The items of a list all have the list's key.
#[derive(Clone, Debug)]
pub struct Node {
    key: &'static str,
    /// None for a value from an override, which stands in no file.
    line: Option<u64>,
    value: Value,
}

#[derive(Clone, Debug)]
enum Value {
    Integer(i64),
    Float(f64),
    Boolean(bool),
    Text(String),
    List(Vec<Node>),
    Table(Vec<Node>),
}

static EMPTY: Node = Node {
    key: "",
    line: None,
    value: Value::Table(Vec::new()),
};

/// Turns parsed TOML into nodes. It holds the offset of each line's end, unless the text is from no file.
struct Converter(Option<Vec<usize>>);

impl Converter {
    fn line_at(&self, offset: usize) -> Option<u64> {
        Some(self.0.as_ref()?.partition_point(|&end| end < offset) as u64 + 1)
    }

    fn error(&self, offset: usize, name: &'static str, reason: impl Into<String>) -> SceneError {
        SceneError {
            line: self.line_at(offset),
            error: Error::setting(name, reason),
        }
    }

    /// Converts the value at byte `offset`. It must be a table, or tables, if it has a `schema`.
    fn node(
        &self,
        key: &'static str,
        offset: usize,
        given: &DeValue,
        schema: Option<&Schema>,
    ) -> Read<Node> {
        let refusal = |reason: &str| self.error(offset, key, reason);
        let value = match (given, schema) {
            (DeValue::Array(items), _) => Value::List(
                (items.iter())
                    .map(|item| self.node(key, item.span().start, item.get_ref(), schema))
                    .collect::<Read<_>>()?,
            ),
            (DeValue::Table(table), Some(schema)) => Value::Table(self.entries(table, schema)?),
            (_, Some(_)) => {
                return Err(refusal(&format!(
                    "must be a table, under the heading [{key}]"
                )));
            }
            (DeValue::Integer(whole), _) => Value::Integer(
                i64::from_str_radix(whole.as_str(), whole.radix())
                    .map_err(|_| refusal("is too large for a whole number"))?,
            ),
            (DeValue::Float(number), _) => {
                let number = number
                    .as_str()
                    .parse()
                    .ok()
                    .filter(|number: &f64| number.is_finite());
                Value::Float(number.ok_or_else(|| refusal("must be finite"))?)
            }
            (DeValue::Boolean(boolean), _) => Value::Boolean(*boolean),
            (DeValue::String(text), _) => Value::Text(text.to_string()),
            _ => return Err(refusal(&format!("cannot be a {}", given.type_str()))),
        };
        Ok(Node {
            key,
            line: self.line_at(offset),
            value,
        })
    }

    /// Converts a table's values. For an unknown key, the error suggests the most similar known one.
    fn entries(&self, table: &DeTable, Schema(values, tables): &Schema) -> Read<Vec<Node>> {
        let plain = values
            .iter()
            .flat_map(|list| list.split(' '))
            .map(|key| (key, None));
        let known = plain.chain(tables.iter().map(|(key, schema)| (*key, Some(schema))));
        let mut entries = Vec::new();
        for (key, value) in table {
            let name: &str = key.get_ref();
            let offset = key.span().start;
            let Some((key, schema)) = known.clone().find(|(key, _)| *key == name) else {
                let keys: Vec<_> = known.map(|(key, _)| key).collect();
                let nearest = nearest(name, &keys);
                let all = keys.join(", ");
                let reason = format!(
                    "{}; the nearest is {nearest:?}. The keys here are {all}",
                    excerpt(name)
                );
                return Err(self.error(offset, "unknown key", reason));
            };
            entries.push(self.node(key, offset, value.get_ref(), schema)?);
        }
        Ok(entries)
    }
}

fn nearest<'a>(name: &str, among: &[&'a str]) -> &'a str {
    let name = name.to_lowercase();
    let similarity = |known: &str| {
        strsim::normalized_damerau_levenshtein(&name, known) + strsim::jaro_winkler(&name, known)
    };
    let best = among
        .iter()
        .max_by(|a, b| similarity(a).total_cmp(&similarity(b)));
    best.copied().unwrap_or_default()
}

impl Node {
    /// Values get line numbers only if the text `is_file`.
    pub fn parse(text: &str, schema: &Schema, is_file: bool) -> Read<Self> {
        let converter = Converter(
            is_file.then(|| text.match_indices('\n').map(|(offset, _)| offset).collect()),
        );
        let table = DeTable::parse(text).map_err(|error| {
            converter.error(
                error.span().map_or(0, |span| span.start),
                "not TOML",
                error.message(),
            )
        })?;
        Ok(Self {
            value: Value::Table(converter.entries(table.get_ref(), schema)?),
            ..EMPTY.clone()
        })
    }

    pub fn key(&self) -> &'static str {
        self.key
    }

    /// None for a value from an override.
    pub fn line(&self) -> Option<u64> {
        self.line
    }

    /// A table's values. Any other node has none.
    pub fn entries(&self) -> &[Self] {
        match &self.value {
            Value::Table(entries) => entries,
            _ => &[],
        }
    }

    pub fn get(&self, key: &str) -> Option<&Self> {
        self.entries().iter().find(|entry| entry.key == key)
    }

    /// The value under `key` in the one table under `table`.
    pub fn get_in(&self, table: &str, key: &str) -> Option<&Self> {
        self.table(table).ok()?.get(key)
    }

    pub fn has(&self, key: &str) -> bool {
        self.get(key).is_some()
    }

    pub fn require(&self, key: &str) -> Read<&Self> {
        self.get(key)
            .ok_or_else(|| self.error(format!("needs the key {key}")))
    }

    /// Converts the value under `key`, if there is one.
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
            [_, second, ..] => Err(second.error("may stand only once")),
        }
    }

    /// The items of the list under this key. A single value counts as a list of one.
    pub fn all(&self, key: &str) -> &[Self] {
        match self.get(key) {
            Some(Self {
                value: Value::List(items),
                ..
            }) => items,
            other => other.map_or(&[], std::slice::from_ref),
        }
    }

    /// Refuses the table if it has any of the `keys`, which are listed with blanks between.
    pub fn forbid(&self, keys: &str, reason: &str) -> Read<()> {
        let given = keys.split(' ').find_map(|key| self.get(key));
        given.map_or(Ok(()), |node| Err(node.error(reason)))
    }

    /// An error about this value, with its key and its line.
    pub fn error(&self, reason: impl Into<String>) -> SceneError {
        SceneError {
            line: self.line,
            error: Error::setting(self.key, reason),
        }
    }

    /// Gives an error from the library a line: that of the setting which it names, if this table has
    /// such a key, and otherwise this node's own.
    pub fn locate(&self, error: Error) -> SceneError {
        let named = match &error {
            Error::Setting { name, .. } => self.get(name),
            _ => None,
        };
        SceneError {
            line: named.unwrap_or(self).line,
            error,
        }
    }

    fn wrong_value(&self, wanted: &str) -> SceneError {
        let given = match &self.value {
            Value::Integer(whole) => whole.to_string(),
            Value::Float(number) => format!("{number:?}"),
            Value::Boolean(boolean) => boolean.to_string(),
            Value::Text(text) => excerpt(text),
            Value::List(items) => format!("a list of {}", items.len()),
            Value::Table(_) => "a table".to_owned(),
        };
        self.error(format!("is {given}, and must be {wanted}"))
    }

    pub fn number(&self) -> Read<f64> {
        match self.value {
            Value::Integer(whole) => Ok(whole as f64),
            Value::Float(number) => Ok(number),
            _ => Err(self.wrong_value("a number")),
        }
    }

    pub fn is_zero(&self) -> bool {
        self.number().is_ok_and(|number| number == 0.0)
    }

    fn number_that(&self, wanted: &str, holds: impl Fn(f64) -> bool) -> Read<f64> {
        self.number()
            .ok()
            .filter(|&number| holds(number))
            .ok_or_else(|| self.wrong_value(wanted))
    }

    pub fn non_negative(&self) -> Read<f64> {
        self.number_that("a number, 0 or more", |number| number >= 0.0)
    }

    pub fn positive(&self) -> Read<f64> {
        self.number_that("a number above 0", |number| number > 0.0)
    }

    pub fn count(&self) -> Read<u64> {
        match self.value {
            Value::Integer(whole @ 0..) => Ok(whole as u64),
            _ => Ok(self.number_that("a whole number from 0 to 1e18", |number| {
                (0.0..=1e18).contains(&number) && number.fract() == 0.0
            })? as u64),
        }
    }

    /// A count of things in memory. In a browser, a `usize` has only 32 bits.
    pub fn size(&self) -> Read<usize> {
        let count = self.count()?;
        let refuse = |_| {
            self.error(format!(
                "is {count}, which is more than this machine can hold"
            ))
        };
        usize::try_from(count).map_err(refuse)
    }

    /// A whole number above 0.
    pub fn period(&self) -> Read<u64> {
        self.positive().and(self.count())
    }

    /// Any 64 bits. TOML's integers are signed, so the upper half is written as negative.
    pub fn seed(&self) -> Read<u64> {
        match self.value {
            Value::Integer(whole) => Ok(whole.cast_unsigned()),
            _ => self.count(),
        }
    }

    pub fn boolean(&self) -> Read<bool> {
        match self.value {
            Value::Boolean(boolean) => Ok(boolean),
            _ => Err(self.wrong_value("true or false")),
        }
    }

    pub fn text(&self) -> Read<&str> {
        match &self.value {
            Value::Text(text) => Ok(text),
            _ => Err(self.wrong_value("text in quotes")),
        }
    }

    /// Text, or a whole number as text.
    pub fn name(&self) -> Read<String> {
        match self.value {
            Value::Integer(whole) => Ok(whole.to_string()),
            _ => self.text().map(str::to_owned),
        }
    }

    pub fn parsed<T: std::str::FromStr<Err: std::fmt::Display>>(&self) -> Read<T> {
        self.text()?.parse().map_err(|error: T::Err| {
            // The parser's message may start with the key, which `error` adds again.
            let prefix = format!("{}: ", self.key);
            self.error(error.to_string().trim_start_matches(&prefix))
        })
    }

    /// The value that goes with this name.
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
            .ok_or_else(|| self.wrong_value(&format!("one of {}", names.join(", "))))
    }

    pub fn list(&self) -> Read<&[Self]> {
        match &self.value {
            Value::List(items) => Ok(items),
            _ => Err(self.wrong_value("a list in square brackets")),
        }
    }

    /// A list of `dim` numbers. In 2D, the z that is returned is zero.
    pub fn vector(&self, dim: usize) -> Read<[f64; 3]> {
        let parts = self.list().ok().filter(|parts| parts.len() == dim);
        let parts = parts.ok_or_else(|| self.wrong_value(&format!("a list of {dim} numbers")))?;
        let mut vector = [0.0; 3];
        for (axis, part) in parts.iter().enumerate() {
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
