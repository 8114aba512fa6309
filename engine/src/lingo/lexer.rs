//! Source text to tokens.

use super::{Name, SyntaxError};
use crate::limits;

#[derive(Debug, Clone, PartialEq)]
pub enum Kind {
    Word(Name),
    Symbol(Name),
    Integer(i32),
    Float(f64),
    Text(String),
    Mark(&'static str),
    /// What is not Lingo, up to the end of its line.
    Mistake(String),
    Newline,
    End,
}

#[derive(Debug, Clone)]
pub struct Token {
    pub kind: Kind,
    pub line: u32,
    pub offset: usize,
}

/// The longer ones first.
const MARKS: [&str; 19] = [
    "&&", "<=", ">=", "<>", "&", "<", ">", "=", "+", "-", "*", "/", "(", ")", "[", "]", ",", ":",
    ".",
];

/// The tokens of a script, ending in a newline and [`Kind::End`].
pub fn tokens(source: &str) -> Result<Vec<Token>, SyntaxError> {
    let (mut tokens, mut offset, mut line) = (Vec::new(), 0, 1);
    if source.len() > limits::SCRIPT_BYTES {
        let message = format!("the script is longer than {} bytes", limits::SCRIPT_BYTES);
        return Err(SyntaxError {
            line,
            offset,
            message,
        });
    }
    while offset < source.len() {
        let rest = &source[offset..];
        let (kind, length) = scan(rest).unwrap_or_else(|message| {
            (
                Some(Kind::Mistake(message)),
                span(rest, |c| c != '\r' && c != '\n'),
            )
        });
        tokens.extend(kind.map(|kind| Token { kind, line, offset }));
        line += u32::from(rest[..length].ends_with(['\r', '\n']));
        offset += length;
    }
    tokens.extend([Kind::Newline, Kind::End].map(|kind| Token { kind, line, offset }));
    Ok(tokens)
}

/// The token that `rest` starts with, if it is not blank there, and its length.
fn scan(rest: &str) -> Result<(Option<Kind>, usize), String> {
    let first = rest.chars().next().unwrap_or(' ');
    let after = &rest[first.len_utf8()..];
    let (kind, length) = match first {
        '\r' | '\n' => (Kind::Newline, line_end(rest)),
        '-' if after.starts_with('-') => return Ok((None, span(rest, |c| c != '\r' && c != '\n'))),
        _ if let Some(length) = continuation(rest) => return Ok((None, length)),
        '¬' | '\\' => {
            return Err(format!(
                "{first} continues a line, so it must be the last thing on it"
            ));
        }
        // Director's editor let control characters in, and its compiler passes over them.
        blank if blank.is_whitespace() || blank.is_control() || blank == '\u{FEFF}' => {
            return Ok((None, blank.len_utf8()));
        }
        '"' => {
            let length = span(after, |c| !matches!(c, '"' | '\r' | '\n'));
            if !after[length..].starts_with('"') {
                return Err("this string has no closing quote on its line".into());
            }
            (Kind::Text(after[..length].into()), length + 2)
        }
        '#' => match span(after, is_word) {
            0 => return Err("expected the name of a symbol after #".into()),
            length => (Kind::Symbol(Name::new(&after[..length])), length + 1),
        },
        '0'..='9' => number(rest),
        '.' if after.starts_with(|c: char| c.is_ascii_digit()) => number(rest),
        letter if is_word(letter) => {
            let mut length = span(rest, is_word);
            if let Some(before) = rest[..length]
                .strip_suffix('Â')
                .filter(|it| continuation(&rest[it.len()..]).is_some())
            {
                length = before.len();
            }
            (Kind::Word(Name::new(&rest[..length])), length)
        }
        other => match MARKS.into_iter().find(|mark| rest.starts_with(mark)) {
            Some(mark) => (Kind::Mark(mark), mark.len()),
            None => return Err(format!("{other:?} has no meaning in Lingo")),
        },
    };
    Ok((Some(kind), length))
}

/// The length of a sign that joins the next line on, with the end of its own. A movie that has moved
/// between platforms has the Mac's `¬` as `Â`, or that of Windows as `¨`.
fn continuation(rest: &str) -> Option<usize> {
    let after = rest
        .strip_prefix(['¬', '\\', 'Â', '¨'])?
        .trim_start_matches([' ', '\t']);
    (line_end(after) > 0).then(|| rest.len() - after.len() + line_end(after))
}

/// An integer too large for 32 bits is a float, as in Director.
fn number(rest: &str) -> (Kind, usize) {
    let digits = |from: usize| from + span(&rest[from..], |c| c.is_ascii_digit());
    let mut length = digits(0);
    if rest[length..].starts_with('.') && !rest[length + 1..].starts_with(char::is_alphabetic) {
        length = digits(length + 1);
    }
    if rest[length..].starts_with(['e', 'E']) {
        let exponent = length + 1 + usize::from(rest[length + 1..].starts_with(['+', '-']));
        if digits(exponent) > exponent {
            length = digits(exponent);
        }
    }
    let text = &rest[..length];
    let kind = text
        .parse()
        .map_or_else(|_| Kind::Float(text.parse().unwrap_or(0.0)), Kind::Integer);
    (kind, length)
}

fn is_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

fn span(text: &str, belongs: impl Fn(char) -> bool) -> usize {
    text.find(|character| !belongs(character))
        .unwrap_or(text.len())
}

fn line_end(text: &str) -> usize {
    ["\r\n", "\r", "\n"]
        .into_iter()
        .find(|end| text.starts_with(end))
        .map_or(0, str::len)
}
