//! The `key=value` pairs on the comment line of extended XYZ. Any other text there is ignored.

use crate::io::common::fault::excerpt;
use crate::io::common::text::number;

/// Ignoring one of these keys would misread the frame. So on a line that mentions one, an unclosed
/// value is an error.
const ESSENTIAL_KEYS: [&str; 4] = ["lattice", "properties", "pbc", "origin"];

pub struct Keys<'a>(Vec<(&'a str, &'a str)>);

impl<'a> Keys<'a> {
    pub fn parse(line: &'a str) -> Result<Self, String> {
        let mut rest = line.trim();
        let mut pairs = Vec::new();
        while !rest.is_empty() {
            let is_break = |letter: char| letter == '=' || letter.is_whitespace();
            // Only double quotes may enclose a key, since free text has stray apostrophes and
            // brackets.
            let quoted = rest.starts_with('"').then(|| enclosed(rest)).flatten();
            let (key, after) = quoted.unwrap_or_else(|| word(rest, is_break));
            rest = after.trim_start();
            let Some(text) = rest.strip_prefix('=').map(str::trim_start) else {
                continue;
            };
            let (value, after) = match text.starts_with(['"', '\'', '{', '[']) {
                false => word(text, char::is_whitespace),
                true => match enclosed(text) {
                    Some(parts) => parts,
                    None if ESSENTIAL_KEYS
                        .iter()
                        .any(|key| line.to_lowercase().contains(key)) =>
                    {
                        return Err(format!("the value of {} is not closed", excerpt(key)));
                    }
                    None => break,
                },
            };
            pairs.push((key, value));
            rest = after.trim_start();
        }
        Ok(Self(pairs))
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        let found = (self.0.iter()).find(|(name, _)| name.eq_ignore_ascii_case(key));
        found.map(|&(_, value)| value)
    }

    pub fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, String> {
        let finite = |item: &str| number(item).filter(|value| value.is_finite());
        self.array(key, "finite numbers", finite)
    }

    pub fn flags(&self, key: &str) -> Result<Option<[bool; 3]>, String> {
        let flag = |item: &str| match item.to_lowercase().as_str() {
            "t" | "true" | "1" => Some(true),
            "f" | "false" | "0" => Some(false),
            _ => None,
        };
        match self.get(key).and_then(flag) {
            Some(all) => Ok(Some([all; 3])),
            None => self.array(key, "of T and F", flag),
        }
    }

    fn array<T, const N: usize>(
        &self,
        key: &str,
        what: &str,
        parse: impl Fn(&str) -> Option<T>,
    ) -> Result<Option<[T; N]>, String> {
        let Some(text) = self.get(key) else {
            return Ok(None);
        };
        let items = text.split([' ', '\t', ',', '[', ']']);
        let items: Option<Vec<T>> = items.filter(|item| !item.is_empty()).map(parse).collect();
        match items.and_then(|items| items.try_into().ok()) {
            Some(array) => Ok(Some(array)),
            None => Err(format!(
                "{key} is {}, and must be {N} {what}",
                excerpt(text)
            )),
        }
    }
}

fn word(text: &str, is_break: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(is_break).unwrap_or(text.len()))
}

/// Splits `text`, which starts with a quote or a bracket, into what that encloses and what follows.
fn enclosed(text: &str) -> Option<(&str, &str)> {
    let open = text.as_bytes()[0];
    let close = match open {
        b'{' => b'}',
        b'[' => b']',
        quote => quote,
    };
    let mut depth = 1;
    let mut bytes = text.bytes().enumerate().skip(1);
    while let Some((at, byte)) = bytes.next() {
        if byte == b'\\' {
            bytes.next();
        } else if byte == close {
            depth -= 1;
            if depth == 0 {
                return Some((&text[1..at], &text[at + 1..]));
            }
        } else if byte == open {
            depth += 1;
        }
    }
    None
}
