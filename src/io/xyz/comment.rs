//! The `key=value` pairs on the comment line of extended XYZ. Any other text there is ignored.

use std::collections::HashSet;

use crate::io::common::fault::excerpt;
use crate::io::common::text::number;

const FINITE: &str = "finite numbers";

struct Pair<'a> {
    key: &'a str,
    /// If its quote or bracket is not closed, this is the rest of the line.
    value: &'a str,
    is_closed: bool,
}

impl<'a> Pair<'a> {
    fn closed_value(&self) -> Result<&'a str, String> {
        match self.is_closed {
            true => Ok(self.value),
            false => Err(format!("the value of {} is not closed", excerpt(self.key))),
        }
    }
}

/// Free text may use the words of our keys, as in `fcc, lattice = 3.6` or `origin=database`. So a
/// key counts only if its value starts as that key's would. A fault further on is then an error.
pub struct Keys<'a>(Vec<Pair<'a>>);

impl<'a> Keys<'a> {
    pub fn parse(line: &'a str) -> Self {
        let mut rest = line.trim();
        let mut pairs = Vec::new();
        // To search the whole line again for each of many unclosed brackets would be too slow.
        let mut unclosed = HashSet::new();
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
            let (mut value, mut after) = word(text, char::is_whitespace);
            let mut is_closed = true;
            if let Some(open @ (b'"' | b'\'' | b'{' | b'[')) = text.bytes().next() {
                if let Some(parts) = (!unclosed.contains(&open))
                    .then(|| enclosed(text))
                    .flatten()
                {
                    (value, after) = parts;
                } else {
                    unclosed.insert(open);
                    value = &text[1..];
                    is_closed = false;
                }
            }
            pairs.push(Pair {
                key,
                value,
                is_closed,
            });
            rest = after.trim_start();
        }
        Self(pairs)
    }

    fn find(&self, key: &str, accept: impl Fn(&Pair) -> bool) -> Option<&Pair<'a>> {
        (self.0.iter()).find(|pair| pair.key.eq_ignore_ascii_case(key) && accept(pair))
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.find(key, |pair| pair.is_closed).map(|pair| pair.value)
    }

    /// The list of columns, such as `species:S:1:pos:R:3`.
    pub fn properties(&self) -> Result<Option<&'a str>, String> {
        let is_list = |pair: &Pair| word(pair.value, char::is_whitespace).0.contains(':');
        let pair = self.find("Properties", is_list);
        pair.map(Pair::closed_value).transpose()
    }

    /// The three edges of the box.
    pub fn lattice(&self) -> Result<Option<[[f64; 3]; 3]>, String> {
        let numbers = self.numbers::<9>("Lattice")?;
        // A line with `Properties` is no free text, so there the key itself must be sound.
        if let (None, Ok(Some(_))) = (numbers, self.properties())
            && let Some(pair) = self.find("Lattice", |pair| pair.key == "Lattice")
        {
            return Err(must_be("Lattice", pair.value, 9, FINITE));
        }
        Ok(numbers.map(bytemuck::cast))
    }

    pub fn numbers<const N: usize>(&self, key: &str) -> Result<Option<[f64; N]>, String> {
        let is_list = |pair: &Pair| items(pair.value).take(2).filter_map(number).count() == 2;
        let finite = |item: &str| number(item).filter(|value| value.is_finite());
        let pair = self.find(key, is_list);
        (pair.map(|pair| array(key, pair.closed_value()?, FINITE, finite))).transpose()
    }

    pub fn flags(&self, key: &str) -> Result<Option<[bool; 3]>, String> {
        let flag = |item: &str| match item.to_lowercase().as_str() {
            "t" | "true" | "1" => Some(true),
            "f" | "false" | "0" => Some(false),
            _ => None,
        };
        let Some(pair) = self.find(key, |_| true) else {
            return Ok(None);
        };
        let text = pair.closed_value()?;
        match flag(text) {
            Some(all) => Ok(Some([all; 3])),
            None => array(key, text, "of T and F", flag).map(Some),
        }
    }
}

fn items(list: &str) -> impl Iterator<Item = &str> {
    (list.split([' ', '\t', ',', '[', ']'])).filter(|item| !item.is_empty())
}

fn array<T, const N: usize>(
    key: &str,
    text: &str,
    what: &str,
    parse: impl Fn(&str) -> Option<T>,
) -> Result<[T; N], String> {
    let items: Option<Vec<T>> = items(text).map(parse).collect();
    (items.and_then(|items| items.try_into().ok())).ok_or_else(|| must_be(key, text, N, what))
}

fn must_be(key: &str, text: &str, count: usize, what: &str) -> String {
    format!("{key} is {}, and must be {count} {what}", excerpt(text))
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
