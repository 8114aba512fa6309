//! Just enough of C++'s tokens to read a table of strings and numbers.

use crate::formats::{FormatError, at, decode};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(in crate::formats) enum Kind {
    /// A number or an identifier, without the scopes before it.
    Word,
    Text,
    Mark(u8),
    Comment,
    /// A whole preprocessor line.
    Directive,
}

#[derive(Debug, Clone, Copy)]
pub(in crate::formats) struct Token<'a> {
    pub kind: Kind,
    pub line: u32,
    pub start: u32,
    pub bytes: &'a [u8],
}

impl<'a> Token<'a> {
    pub fn is(&self, mark: u8) -> bool {
        self.kind == Kind::Mark(mark)
    }

    pub fn end(&self) -> usize {
        self.start as usize + self.bytes.len()
    }

    /// Its letters if it is a word; else nothing.
    pub fn word(&self) -> &'a str {
        match self.kind {
            Kind::Word => str::from_utf8(self.bytes).unwrap_or_default(),
            _ => "",
        }
    }
}

pub(in crate::formats) fn tokens(source: &[u8]) -> Result<Vec<Token<'_>>, FormatError> {
    let (mut tokens, mut start, mut line) = (Vec::<Token<'_>>::new(), 0, 1);
    while let rest @ [first, ..] = &source[start..] {
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
        let (kind, length) = match rest {
            [b'/', b'/', ..] => (Some(Kind::Comment), line_length(rest)),
            [b'/', b'*', inside @ ..] => {
                let end = inside.windows(2).position(|pair| pair == b"*/");
                let end = end.ok_or_else(|| at(line, "this comment is never closed"))?;
                (Some(Kind::Comment), end + 4)
            }
            [b'#', ..] => (Some(Kind::Directive), line_length(rest)),
            [b'"', ..] => {
                let length = text_length(rest);
                let length =
                    length.ok_or_else(|| at(line, "a string is not closed on its line"))?;
                (Some(Kind::Text), length)
            }
            [b':', b':', ..] => {
                let scope = tokens.iter().rposition(|it| it.kind != Kind::Comment);
                if let Some(scope) = scope.filter(|&at| tokens[at].kind == Kind::Word) {
                    tokens.remove(scope);
                }
                (None, 2)
            }
            [b'\'', b'\\', _, b'\'', ..] => (Some(Kind::Word), 4),
            [b'\'', _, b'\'', ..] => (Some(Kind::Word), 3),
            [b'\\', ..] => (None, 1),
            _ if is_word(first) => (
                Some(Kind::Word),
                rest.iter().take_while(|b| is_word(b)).count(),
            ),
            _ if first.is_ascii_punctuation() => (Some(Kind::Mark(*first)), 1),
            _ => (None, 1),
        };
        let bytes = &rest[..length];
        tokens.extend(kind.map(|kind| Token {
            kind,
            line,
            start: start as u32,
            bytes,
        }));
        line += bytes.iter().filter(|&&byte| byte == b'\n').count() as u32;
        start += length;
    }
    Ok(tokens)
}

/// Up to the first line break that no backslash joins.
fn line_length(rest: &[u8]) -> usize {
    let is_end = |&at: &usize| {
        rest[at] == b'\n' && !rest[..at].ends_with(b"\\") && !rest[..at].ends_with(b"\\\r")
    };
    (0..rest.len()).find(is_end).unwrap_or(rest.len())
}

fn text_length(rest: &[u8]) -> Option<usize> {
    let mut length = 1;
    loop {
        match rest.get(length)? {
            b'"' => return Some(length + 1),
            b'\n' => return None,
            b'\\' => length += 2,
            _ => length += 1,
        }
    }
}

/// The comma-separated items in the brackets that open at `tokens[0]`, and how many tokens that
/// takes. `None` if they never close.
pub(in crate::formats) fn items<'t, 'a>(
    tokens: &'t [Token<'a>],
) -> Option<(Vec<&'t [Token<'a>]>, usize)> {
    let (mut items, mut item_start, mut depth) = (Vec::new(), 1, 0usize);
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            Kind::Mark(b'(' | b'{') => depth += 1,
            _ if depth == 0 => return None,
            Kind::Mark(b')' | b'}') if depth > 1 => depth -= 1,
            Kind::Mark(b')' | b'}') => {
                items.extend(Some(&tokens[item_start..at]).filter(|item| !item.is_empty()));
                return Some((items, at + 1));
            }
            Kind::Mark(b',') if depth == 1 => {
                items.push(&tokens[item_start..at]);
                item_start = at + 1;
            }
            _ => {}
        }
    }
    None
}

/// The value of adjacent string literals; empty for a null pointer.
pub(in crate::formats) fn text(item: &[Token<'_>]) -> Option<String> {
    match item {
        [null] if matches!(null.word(), "0" | "NULL" | "nullptr" | "__null") => Some(String::new()),
        [open, inside @ .., close] if open.is(b'(') && close.is(b')') && item.len() < 64 => {
            text(inside)
        }
        [_, ..] if item.iter().all(|token| token.kind == Kind::Text) => {
            let inside = |token: &Token<'_>| unescape(&token.bytes[1..token.bytes.len() - 1]);
            let bytes: Vec<u8> = item.iter().flat_map(inside).collect();
            Some(decode(&bytes).into_owned())
        }
        _ => None,
    }
}

fn unescape(mut rest: &[u8]) -> Vec<u8> {
    let digits = |from: &[u8], radix: u32, most: usize| {
        let values = from
            .iter()
            .take(most)
            .map_while(|&byte| char::from(byte).to_digit(radix));
        values.fold((0, 0), |(value, count), digit| {
            (value * radix + digit, count + 1)
        })
    };
    let mut bytes = Vec::with_capacity(rest.len());
    while let [first, ..] = rest {
        let (value, length) = match rest {
            [b'\\', b'x', hex @ ..] => {
                let (value, count) = digits(hex, 16, 2);
                (value as u8, count + 2)
            }
            [b'\\', b'0'..=b'7', ..] => {
                let (value, count) = digits(&rest[1..], 8, 3);
                (value as u8, count + 1)
            }
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', other, ..] => (*other, 2),
            _ => (*first, 1),
        };
        bytes.push(value);
        rest = &rest[length..];
    }
    bytes
}

/// A C++ string literal.
pub(in crate::formats) fn literal(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        match c {
            '"' | '\\' => literal.extend(['\\', c]),
            // Two question marks could begin a trigraph.
            '?' if literal.ends_with('?') => literal.push_str("\\?"),
            _ if c.is_ascii_control() => literal += &format!("\\{:03o}", c as u8),
            _ => literal.push(c),
        }
    }
    literal + "\""
}

/// A size: `Some(None)` is any size.
pub(in crate::formats) fn size(item: &[Token<'_>]) -> Option<Option<u64>> {
    let closing = item.iter().rev().take_while(|token| token.is(b')')).count();
    match &item[..item.len() - closing] {
        [.., minus, one] if minus.is(b'-') && one.word() == "1" => Some(None),
        [word] if word.word() == "AD_NO_SIZE" => Some(None),
        _ => number(item).map(Some),
    }
}

pub(in crate::formats) fn number(item: &[Token<'_>]) -> Option<u64> {
    let [word] = item else { return None };
    let digits = word.word().trim_end_matches(['u', 'U', 'l', 'L']);
    match digits.strip_prefix("0x") {
        Some(hex) => u64::from_str_radix(hex, 16).ok(),
        None if digits.starts_with('0') => u64::from_str_radix(digits, 8).ok(),
        None => digits.parse().ok(),
    }
}
