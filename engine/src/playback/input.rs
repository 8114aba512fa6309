//! Input scripts: what a user does, by frame.

use std::collections::VecDeque;

use crate::geometry::Point;
use crate::limits;

/// One thing that the mouse or the keyboard does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Move(Point),
    /// At a place, or else where the pointer is.
    Down(Option<Point>),
    Up(Option<Point>),
    Key(char),
}

/// A line of an input script that cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct InputError {
    pub line: usize,
    pub message: String,
}

/// Events, each for a frame counted among those played.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InputScript(VecDeque<(u32, Event)>);

impl InputScript {
    /// Reads a file in UTF-8, or in UTF-16 with a byte order mark.
    pub fn parse(bytes: &[u8]) -> Result<Self, InputError> {
        if bytes.len() > limits::INPUT_BYTES {
            let message = format!(
                "the file is longer than the limit of {} bytes",
                limits::INPUT_BYTES
            );
            return Err(InputError { line: 1, message });
        }
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let mut events = Vec::new();
        for (line, text) in (1..).zip(text.split(['\n', '\r'])) {
            parse_line(text, &mut events).map_err(|message| InputError { line, message })?;
        }
        events.sort_by_key(|(frame, _)| *frame);
        Ok(Self(events.into()))
    }

    /// The number of events that are left.
    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    /// Takes the next event, if it is for this frame or an earlier one.
    pub(super) fn next(&mut self, frame: u32) -> Option<Event> {
        self.0
            .pop_front_if(|(due, _)| *due <= frame)
            .map(|(_, event)| event)
    }
}

fn parse_line(line: &str, events: &mut Vec<(u32, Event)>) -> Result<(), String> {
    let (frame, rest) = first_word(line);
    if frame.is_empty() || frame.starts_with('#') {
        return Ok(());
    }
    let Ok(frame @ 1..) = frame.parse::<u32>() else {
        return Err(format!(
            "a line starts with a frame number from 1, as in `3 click 10 20`, not {}",
            quoted(frame)
        ));
    };
    let (verb, rest) = first_word(rest);
    let mut add = |event| events.push((frame, event));
    match (verb.to_ascii_lowercase().as_str(), points(rest).as_deref()) {
        ("key", _) => keys(rest)?.into_iter().map(Event::Key).for_each(add),
        ("click", Ok(&[at])) => [Event::Down(Some(at)), Event::Up(Some(at))]
            .into_iter()
            .for_each(add),
        ("down", Ok(&[at])) => add(Event::Down(Some(at))),
        ("move", Ok(&[to])) => add(Event::Move(to)),
        ("up", Ok(&[at])) => add(Event::Up(Some(at))),
        ("drag", Ok(&[from, to])) => [
            Event::Down(Some(from)),
            Event::Move(to),
            Event::Up(Some(to)),
        ]
        .into_iter()
        .for_each(add),
        ("click" | "down" | "move" | "up" | "drag", Err(message)) => return Err(message.clone()),
        ("click" | "down" | "move" | "up", _) => {
            return Err(format!("{verb} takes two numbers: X Y"));
        }
        ("drag", _) => return Err("drag takes four numbers: X1 Y1 X2 Y2".into()),
        _ => {
            return Err(format!(
                "expected click, down, move, up, drag or key, not {}",
                quoted(verb)
            ));
        }
    }
    Ok(())
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Nothing for an odd count of numbers.
fn points(text: &str) -> Result<Vec<Point>, String> {
    let words = text
        .split('#')
        .next()
        .unwrap_or_default()
        .split(|c: char| c.is_whitespace() || c == ',');
    let number = |word: &str| {
        let parsed = word.parse::<i16>().map(i32::from);
        parsed.map_err(|_| {
            format!(
                "{} is not a whole number from -32768 to 32767",
                quoted(word)
            )
        })
    };
    let numbers = words
        .filter(|word| !word.is_empty())
        .map(number)
        .collect::<Result<Vec<_>, _>>()?;
    Ok(match numbers.as_chunks() {
        (pairs, []) => pairs.iter().map(|&[x, y]| Point::new(x, y)).collect(),
        _ => Vec::new(),
    })
}

/// The rest of the line, up to a `#` that follows a blank; or text in quotes.
fn keys(text: &str) -> Result<Vec<char>, String> {
    let in_quotes = text.starts_with('"');
    let comment = text
        .match_indices('#')
        .find(|(at, _)| text[..*at].ends_with(char::is_whitespace));
    let text = if in_quotes {
        &text[1..]
    } else {
        text[..comment.map_or(text.len(), |(at, _)| at)].trim_end()
    };
    let (mut characters, mut keys) = (text.chars(), Vec::new());
    loop {
        keys.push(match characters.next() {
            None if in_quotes => return Err("the text has no closing quote".into()),
            None => break,
            Some('"') if in_quotes => break,
            Some(char::REPLACEMENT_CHARACTER) => {
                return Err("the text is not UTF-8; save the file as UTF-8".into());
            }
            Some('\\') => {
                match characters.next() {
                    Some('r' | 'n') => '\r',
                    Some('t') => '\t',
                    Some('b') => '\u{8}',
                    Some(plain @ ('\\' | '"' | '#')) => plain,
                    _ => return Err(
                        r#"after a backslash comes r (Return), t (Tab), b (Backspace), \, " or #"#
                            .into(),
                    ),
                }
            }
            Some(plain) => plain,
        });
    }
    match characters.as_str().trim_start() {
        rest if !rest.is_empty() && !rest.starts_with('#') => {
            Err("only a comment may follow the closing quote".into())
        }
        _ if keys.is_empty() => Err("key takes the text to type".into()),
        _ => Ok(keys),
    }
}

fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}
