//! Comparing and changing a scene's values, and writing them as TOML again.

use super::{EMPTY, Node, Value};

impl Node {
    /// Applies an override. Tables merge key by key, and plain values are replaced. Where there is a
    /// list of tables, such as `[[bodies]]`, a single table merges into the list's first, and a
    /// further list is appended.
    pub fn merge(&mut self, update: Self) {
        match (&mut self.value, update.value) {
            (Value::Table(entries), Value::Table(more)) => {
                for entry in more {
                    match entries.iter_mut().find(|known| known.key == entry.key) {
                        Some(known) => known.merge(entry),
                        None => entries.push(entry),
                    }
                }
            }
            (Value::List(items), value @ Value::Table(_)) if !items.is_empty() => {
                items[0].merge(Self { value, ..update })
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
            (_, value) => *self = Self { value, ..update },
        }
    }

    fn new(key: &'static str, value: Value) -> Self {
        Self {
            key,
            line: None,
            value,
        }
    }

    pub fn of_text(key: &'static str, text: &str) -> Self {
        Self::new(key, Value::Text(text.to_owned()))
    }

    pub fn of_list(key: &'static str, items: Vec<Self>) -> Self {
        Self::new(key, Value::List(items))
    }

    pub fn of_table(key: &'static str) -> Self {
        Self {
            key,
            ..EMPTY.clone()
        }
    }

    pub fn is_table(&self) -> bool {
        matches!(self.value, Value::Table(_))
    }

    /// Puts a value in this table, in place of any with its key.
    pub fn insert(&mut self, entry: Self) {
        self.retain(|known| known.key != entry.key);
        if let Value::Table(entries) = &mut self.value {
            entries.push(entry);
        }
    }

    /// Adds an item to this table's list with the same key.
    pub fn push(&mut self, item: Self) {
        let key = item.key;
        self.insert(Self::of_list(key, [self.all(key), &[item]].concat()));
    }

    /// Keeps only those of this table's values that pass a test.
    pub fn retain(&mut self, keep: impl FnMut(&Self) -> bool) {
        if let Value::Table(entries) = &mut self.value {
            entries.retain(keep);
        }
    }

    /// Forgets every line, for when errors will name another file.
    pub fn forget_lines(&mut self) {
        self.line = None;
        if let Value::List(parts) | Value::Table(parts) = &mut self.value {
            parts.iter_mut().for_each(Self::forget_lines);
        }
    }

    /// Whether all that `other` says stands here too. A single table counts as the first of a list.
    pub fn includes(&self, other: &Self) -> bool {
        match (&self.value, &other.value) {
            (Value::Table(_), Value::Table(theirs)) => (theirs.iter())
                .all(|entry| self.get(entry.key).is_some_and(|own| own.includes(entry))),
            (Value::List(ours), Value::List(theirs)) => {
                ours.len() == theirs.len()
                    && ours
                        .iter()
                        .zip(theirs)
                        .all(|(own, item)| own.includes(item))
            }
            (Value::List(ours), Value::Table(_)) => {
                ours.first().is_some_and(|own| own.includes(other))
            }
            (Value::Table(_), Value::List(theirs)) => {
                matches!(&theirs[..], [only] if self.includes(only))
            }
            (Value::Integer(ours), Value::Integer(theirs)) => ours == theirs,
            (Value::Boolean(ours), Value::Boolean(theirs)) => ours == theirs,
            (Value::Text(_), _) | (_, Value::Text(_)) => self.name().ok() == other.name().ok(),
            _ => self
                .number()
                .is_ok_and(|ours| other.number().is_ok_and(|theirs| ours == theirs)),
        }
    }

    pub fn is_same(&self, other: &Self) -> bool {
        self.includes(other) && other.includes(self)
    }

    pub fn to_toml(&self) -> toml::Value {
        match &self.value {
            Value::Integer(whole) => (*whole).into(),
            Value::Float(number) => (*number).into(),
            Value::Boolean(boolean) => (*boolean).into(),
            Value::Text(text) => text.as_str().into(),
            Value::List(items) => toml::Value::Array(items.iter().map(Self::to_toml).collect()),
            Value::Table(entries) => toml::Value::Table(
                entries
                    .iter()
                    .map(|entry| (entry.key.to_owned(), entry.to_toml()))
                    .collect(),
            ),
        }
    }
}
