//! Values as the 64-bit words of a checkpoint, in named [`Sections`].
//!
//! The order of the fields in each `stored!` is the file format, which `docs/checkpoints.md`
//! describes. Fields are found by position, so adding one would break old files. Put new state in a
//! new section, and read it with [`Sections::take_optional`]. Any other change needs a migration in
//! `dynamics/migration.rs`.

use std::collections::BTreeMap;

use glam::DVec3;

use crate::{Boundary, Domain, Error, Result};

/// The words that are still to be read.
pub type Words<'a> = std::slice::Iter<'a, u64>;

/// A value that can be written to a checkpoint and read back with the same bits.
pub trait Stored: Sized {
    /// Appends the value's words.
    fn put(&self, words: &mut Vec<u64>);

    /// Reads a value from the front of `words`. Returns `None` if they run out or make no such
    /// value.
    fn take(words: &mut Words) -> Option<Self>;
}

/// Stores a struct as its fields in the order given, or an enum as a tag and then its fields.
macro_rules! stored {
    (enum $name:ident {
        $($tag:literal => $variant:ident $({$($named:ident),*})? $(($($unnamed:ident),*))?),* $(,)?
    }) => {
        impl $crate::stored::Stored for $name {
            fn put(&self, words: &mut Vec<u64>) {
                match self {$(
                    Self::$variant $({$($named),*})? $(($($unnamed),*))? => {
                        words.push($tag);
                        $($($crate::stored::Stored::put($named, words);)*)?
                        $($($crate::stored::Stored::put($unnamed, words);)*)?
                    }
                )*}
            }

            fn take(words: &mut $crate::stored::Words) -> Option<Self> {
                match *words.next()? {
                    $($tag => {
                        $($(let $named = $crate::stored::Stored::take(words)?;)*)?
                        $($(let $unnamed = $crate::stored::Stored::take(words)?;)*)?
                        Some(Self::$variant $({$($named),*})? $(($($unnamed),*))?)
                    })*
                    _ => None,
                }
            }
        }
    };
    ($name:ident { $($field:tt),* $(,)? }) => {
        impl $crate::stored::Stored for $name {
            fn put(&self, words: &mut Vec<u64>) {
                $($crate::stored::Stored::put(&self.$field, words);)*
            }

            fn take(words: &mut $crate::stored::Words) -> Option<Self> {
                Some(Self { $($field: $crate::stored::Stored::take(words)?),* })
            }
        }
    };
}
pub(crate) use stored;

macro_rules! stored_as_word {
    ($($name:ty: $to_word:expr, $from_word:expr;)*) => {$(
        impl Stored for $name {
            fn put(&self, words: &mut Vec<u64>) {
                words.push($to_word(*self));
            }

            fn take(words: &mut Words) -> Option<Self> {
                $from_word(*words.next()?)
            }
        }
    )*};
}

stored_as_word! {
    u64: u64::from, Some;
    u32: u64::from, |word| u32::try_from(word).ok();
    u8: u64::from, |word| u8::try_from(word).ok();
    usize: |value| value as u64, |word| usize::try_from(word).ok();
    i64: i64::cast_unsigned, |word| Some(u64::cast_signed(word));
    i32: |value| i64::from(value) as u64, |word| i32::try_from(word as i64).ok();
    bool: u64::from, |word| (word < 2).then_some(word == 1);
    f64: f64::to_bits, |word| Some(f64::from_bits(word));
    f32: |value| f64::from(value).to_bits(), |word| Some(f64::from_bits(word) as f32);
}

macro_rules! stored_tuple {
    ($($part:ident $index:tt),*) => {
        impl<$($part: Stored),*> Stored for ($($part,)*) {
            fn put(&self, words: &mut Vec<u64>) {
                $(self.$index.put(words);)*
            }

            fn take(words: &mut Words) -> Option<Self> {
                Some(($($part::take(words)?,)*))
            }
        }
    };
}

stored_tuple!(A 0, B 1);
stored_tuple!(A 0, B 1, C 2);
stored_tuple!(A 0, B 1, C 2, D 3);

impl<T: Stored + Copy + Default, const N: usize> Stored for [T; N] {
    fn put(&self, words: &mut Vec<u64>) {
        self.iter().for_each(|item| item.put(words));
    }

    fn take(words: &mut Words) -> Option<Self> {
        let mut array = [T::default(); N];
        for item in &mut array {
            *item = T::take(words)?;
        }
        Some(array)
    }
}

impl<T: Stored> Stored for Option<T> {
    fn put(&self, words: &mut Vec<u64>) {
        self.is_some().put(words);
        self.iter().for_each(|value| value.put(words));
    }

    fn take(words: &mut Words) -> Option<Self> {
        match bool::take(words)? {
            true => T::take(words).map(Some),
            false => Some(None),
        }
    }
}

impl<T: Stored> Stored for Vec<T> {
    fn put(&self, words: &mut Vec<u64>) {
        self.len().put(words);
        self.iter().for_each(|item| item.put(words));
    }

    fn take(words: &mut Words) -> Option<Self> {
        (0..usize::take(words)?).map(|_| T::take(words)).collect()
    }
}

impl<K: Stored + Ord, V: Stored> Stored for BTreeMap<K, V> {
    fn put(&self, words: &mut Vec<u64>) {
        self.len().put(words);
        for (key, value) in self {
            key.put(words);
            value.put(words);
        }
    }

    fn take(words: &mut Words) -> Option<Self> {
        Some(Vec::take(words)?.into_iter().collect())
    }
}

impl Stored for String {
    fn put(&self, words: &mut Vec<u64>) {
        self.len().put(words);
        for chunk in self.as_bytes().chunks(8) {
            words.push((chunk.iter()).rfold(0, |word, &byte| word << 8 | u64::from(byte)));
        }
    }

    fn take(words: &mut Words) -> Option<Self> {
        let length = usize::take(words)?;
        let chunks = words.take(length.div_ceil(8));
        let bytes: Vec<u8> = chunks.flat_map(|word| word.to_le_bytes()).collect();
        Some(str::from_utf8(bytes.get(..length)?).ok()?.to_owned())
    }
}

stored!(DVec3 { x, y, z });
stored!(enum Boundary { 0 => Open, 1 => Wall, 2 => Periodic });

impl Stored for Domain {
    fn put(&self, words: &mut Vec<u64>) {
        let [x, y, z] = self.boundaries();
        (self.dim(), self.min(), self.max(), (x, y, z)).put(words);
        self.tilt().put(words);
    }

    fn take(words: &mut Words) -> Option<Self> {
        let (dim, min, max, (x, y, z)): (usize, [f64; 3], [f64; 3], _) = Stored::take(words)?;
        let upright = match dim {
            2 => Self::new([min[0], min[1]], [max[0], max[1]], [x, y]),
            3 => Self::new(min, max, [x, y, z]),
            _ => return None,
        };
        upright.ok()?.with_tilt(Stored::take(words)?).ok()
    }
}

/// The contents of a checkpoint: lists of words, by name. A reader ignores names that it does not
/// know.
#[derive(Clone, Default, PartialEq)]
pub(crate) struct Sections(pub BTreeMap<String, Vec<u64>>);

impl Sections {
    pub fn put(&mut self, name: &str, value: &impl Stored) {
        let mut words = Vec::new();
        value.put(&mut words);
        self.0.insert(name.to_owned(), words);
    }

    /// Writes the same words as a `Vec` of the items would, without collecting them first.
    pub fn put_all<T: Stored>(&mut self, name: &str, items: impl ExactSizeIterator<Item = T>) {
        let mut words = vec![items.len() as u64];
        items.for_each(|item| item.put(&mut words));
        self.0.insert(name.to_owned(), words);
    }

    /// Reads a section that must be present, and must hold exactly one `T`.
    pub fn take<T: Stored>(&self, name: &str) -> Result<T> {
        let whole = |words: &Vec<u64>| {
            let mut words = words.iter();
            T::take(&mut words).filter(|_| words.len() == 0)
        };
        (self.0.get(name).and_then(whole)).ok_or_else(|| unsound(name))
    }

    /// Reads a section that older checkpoints lack, or that is written only when it has something
    /// to hold. A section that is present but malformed is still an error.
    pub fn take_optional<T: Stored>(&self, name: &str) -> Result<Option<T>> {
        let is_present = self.0.contains_key(name);
        is_present.then(|| self.take(name)).transpose()
    }
}

/// Refuses a section whose values do not fit together.
pub(crate) fn ensure(is_sound: bool, section: &str) -> Result<()> {
    is_sound.then_some(()).ok_or_else(|| unsound(section))
}

fn unsound(section: &str) -> Error {
    let reason = format!("its section {section:?} is missing, or is not as cellide writes it");
    Error::setting("checkpoint", reason)
}

#[cfg(test)]
mod tests {
    use super::Sections;

    #[test]
    fn an_optional_section_may_be_absent_but_not_malformed() {
        let mut sections = Sections::default();
        assert_eq!(sections.take_optional::<f64>("twist").unwrap(), None);
        assert!(sections.take::<f64>("twist").is_err());
        sections.put("twist", &0.5_f64);
        assert_eq!(sections.take_optional("twist").unwrap(), Some(0.5_f64));
        assert!(sections.take_optional::<[f64; 2]>("twist").is_err());
    }
}
