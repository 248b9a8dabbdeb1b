//! Splitting a line into fields, and reading numbers as people and programs write them.

/// A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
pub const FORMULA_STARTS: [char; 4] = ['=', '+', '-', '@'];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Delimiter {
    Semicolon,
    Tab,
    Comma,
    /// Any run of spaces and tabs.
    Blanks,
}

impl Delimiter {
    /// In the order to try them: commas come late because they may be decimal marks.
    pub const ALL: [Self; 4] = [Self::Semicolon, Self::Tab, Self::Comma, Self::Blanks];

    /// Replaces `fields` with the line's, trimmed. Quoted ones keep their quotes.
    #[inline]
    pub fn split<'a>(self, line: &'a str, fields: &mut Vec<&'a str>) {
        fields.clear();
        match self {
            Self::Semicolon => split_at(line, fields, |byte| byte == b';'),
            Self::Tab => split_at(line, fields, |byte| byte == b'\t'),
            Self::Comma => split_at(line, fields, |byte| byte == b','),
            Self::Blanks => {
                split_at(line, fields, |byte| byte <= b' ');
                fields.retain(|field| !field.is_empty());
            }
        }
    }
}

#[inline(always)]
fn split_at<'a>(line: &'a str, fields: &mut Vec<&'a str>, is_delimiter: impl Fn(u8) -> bool) {
    let bytes = line.as_bytes();
    let mut start = 0;
    while start <= bytes.len() {
        let from = start + quoted_length(&bytes[start..], &is_delimiter);
        let length = bytes[from..].iter().position(|&byte| is_delimiter(byte));
        let end = length.map_or(bytes.len(), |length| from + length);
        fields.push(line[start..end].trim_ascii());
        start = end + 1;
    }
}

/// How far the quotes that open a field reach, or zero if there are none.
#[inline(always)]
fn quoted_length(field: &[u8], is_delimiter: impl Fn(u8) -> bool) -> usize {
    let padding = field
        .iter()
        .take_while(|&&byte| byte == b' ' && !is_delimiter(byte));
    let mut length = padding.count();
    // A doubled quote closes one quoted run and opens the next.
    while field.get(length) == Some(&b'"') {
        match field[length + 1..].iter().position(|&byte| byte == b'"') {
            Some(inside) => length += inside + 2,
            None => break,
        }
    }
    length
}

/// A field without the quotes around it.
pub fn unquoted(field: &str) -> &str {
    let inside = field
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside.map_or(field, str::trim_ascii)
}

/// Also takes quotes, a decimal comma, a typographic minus, and Fortran's `1.5D-3` and `1.5-300`.
pub fn number(field: &str) -> Option<f64> {
    let field = unquoted(field);
    let mut plain = String::with_capacity(field.len() + 1);
    for (at, letter) in field.char_indices() {
        let is_bare_exponent = || {
            field.len() - at == 4
                && plain.contains('.')
                && plain.ends_with(|last: char| last.is_ascii_digit())
        };
        if matches!(letter, '+' | '-') && is_bare_exponent() {
            plain.push('e');
        }
        plain.push(match letter {
            ',' => '.',
            'd' | 'D' => 'e',
            '−' => '-',
            other => other,
        });
    }
    plain.parse().ok()
}
