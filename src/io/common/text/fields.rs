//! Splitting a line into fields, and reading numbers as people and programs write them.

/// A spreadsheet runs a cell that starts with one of these as a formula, unless an apostrophe comes
/// first.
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

    /// Splits a line into `fields`, replacing what was there. Fields are trimmed, and quoted ones
    /// keep their quotes.
    #[inline]
    pub fn split<'a>(self, line: &'a str, fields: &mut Vec<&'a str>) {
        fields.clear();
        let bytes = line.as_bytes();
        let mut start = 0;
        while start <= bytes.len() {
            let from = start + quoted_length(&bytes[start..], self == Self::Blanks);
            let end = from + self.distance(&bytes[from..]);
            if end > start || self != Self::Blanks {
                fields.push(line[start..end].trim_ascii());
            }
            start = end + 1;
        }
    }

    /// The number of bytes before the first delimiter. It tests eight bytes at a time, as one
    /// `u64`.
    #[inline(always)]
    fn distance(self, bytes: &[u8]) -> usize {
        // A byte is a delimiter if `byte ^ flip < bound`.
        let (flip, bound) = match self {
            Self::Semicolon => (b';', 1),
            Self::Tab => (b'\t', 1),
            Self::Comma => (b',', 1),
            Self::Blanks => (0, b' ' + 1),
        };
        let splat = |byte: u8| u64::from_le_bytes([byte; 8]);
        let (words, tail) = bytes.as_chunks::<8>();
        for (index, &word) in words.iter().enumerate() {
            let word = u64::from_le_bytes(word) ^ splat(flip);
            // Subtracting the bound from every byte sets the top bit of the first byte that is
            // below it.
            let borrows = word.wrapping_sub(splat(bound)) & !word & splat(0x80);
            if borrows != 0 {
                return 8 * index + borrows.trailing_zeros() as usize / 8;
            }
        }
        8 * words.len()
            + tail
                .iter()
                .take_while(|&&byte| byte ^ flip >= bound)
                .count()
    }
}

/// The length of the quoted text that starts a field, within which a delimiter does not count.
#[inline(always)]
fn quoted_length(field: &[u8], blanks_delimit: bool) -> usize {
    let mut length = field
        .iter()
        .take_while(|&&byte| byte == b' ' && !blanks_delimit)
        .count();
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

/// Parses a number leniently. Besides Rust's syntax it takes quotes, a decimal comma, a typographic
/// minus, and Fortran's `1.5D-3` and `1.5-300`.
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

/// Parses `true` or `false`, or their first letters, in any case.
pub fn logical(field: &str) -> Option<bool> {
    let is = |word: &str| unquoted(field).eq_ignore_ascii_case(word);
    let is_true = is("true") || is("t");
    (is_true || is("false") || is("f")).then_some(is_true)
}
