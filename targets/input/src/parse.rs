//! Reading a script.

use crate::{
    Button, Command, Key, Line, MAX_MILLIS, PAD_AXES, PAD_BUTTONS, Place, Script, When, parse_time,
};

/// No script is longer.
pub const MAX_BYTES: usize = 16 << 20;

const VERBS: &str = "click, rightclick, down, move, up, drag, wheel, key, text, press, hold, keydown, keyup, pad, axis or wait";

/// A line that cannot be read, or that an engine cannot honour.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
#[non_exhaustive]
pub struct ScriptError {
    pub line: usize,
    pub message: String,
}

impl Line {
    pub fn error(&self, message: impl Into<String>) -> ScriptError {
        ScriptError {
            line: self.number,
            message: message.into(),
        }
    }
}

impl Script {
    /// Reads a file in UTF-8, or in UTF-16 with a byte order mark.
    pub fn parse(bytes: &[u8]) -> Result<Self, ScriptError> {
        if bytes.len() > MAX_BYTES {
            let message = format!("the file is longer than the limit of {MAX_BYTES} bytes");
            return Err(ScriptError { line: 1, message });
        }
        let text = encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n");
        let mut lines: Vec<Line> = Vec::new();
        for (number, text) in (1..).zip(text.split(['\n', '\r'])) {
            let (first, rest) = first_word(text);
            if first.is_empty() || first.starts_with('#') {
                continue;
            }
            let error = |message| ScriptError {
                line: number,
                message,
            };
            let when = when(first, lines.last()).map_err(error)?;
            let command = command(rest).map_err(error)?;
            lines.push(Line {
                number,
                when,
                command,
            });
        }
        Ok(Self { lines })
    }
}

fn when(word: &str, before: Option<&Line>) -> Result<When, String> {
    if let Ok(frame @ 1..) = word.parse::<u32>() {
        return Ok(When::Frame(frame));
    }
    let (start, time) = match (word.strip_prefix('+'), before.map(|line| line.when)) {
        (None, _) => (0, word),
        (Some(time), None) => (0, time),
        (Some(time), Some(When::Millis(start))) => (start, time),
        (Some(_), Some(When::Frame(_))) => {
            return Err("+ counts from the line before, which has no time".into());
        }
    };
    match parse_time(time).map(|millis| start + millis) {
        Some(millis @ ..=MAX_MILLIS) => Ok(When::Millis(millis)),
        _ => Err(format!(
            "a line starts with a frame number from 1, or a time under a day such as 2s, 1:30 or +500ms, not {}",
            quoted(word)
        )),
    }
}

fn command(text: &str) -> Result<Command, String> {
    let (written, whole_rest) = first_word(text);
    let (verb, rest) = (written.to_ascii_lowercase(), uncommented(whole_rest));
    let has_prefix = |button: Button| Some((button, verb.strip_prefix(button.prefix())?));
    let (button, action) = [Button::Right, Button::Middle]
        .into_iter()
        .find_map(has_prefix)
        .unwrap_or((Button::Left, &verb));
    let place = || match places(rest)?[..] {
        [place] => Ok(place),
        _ => Err(format!("{verb} takes two numbers: X Y")),
    };
    let (before_last, last) = rest.rsplit_once(char::is_whitespace).unwrap_or(("", rest));
    Ok(match (action, &*verb) {
        ("click", _) => Command::Click(button, place()?),
        ("down", _) => Command::Down(button, place()?),
        ("up", _) => Command::Up(button, place()?),
        (_, "move") => Command::Move(place()?),
        (_, "drag") => match places(rest)?[..] {
            [from, to] => Command::Drag(from, to),
            _ => return Err("drag takes four numbers: X1 Y1 X2 Y2".into()),
        },
        (_, "wait") if rest.is_empty() => Command::Wait,
        (_, "wait") => {
            return Err("wait takes nothing: its time comes first, as in `+2s wait`".into());
        }
        (_, "wheel") => Command::Wheel(whole_number(rest)?),
        (_, "key") => Command::Type(typed(&verb, whole_rest)?),
        (_, "text") => Command::Text(typed(&verb, whole_rest)?),
        (_, "press") => Command::Press(keys(rest)?, None),
        (_, "hold") => match parse_time(last).filter(|_| !before_last.is_empty()) {
            Some(millis) => Command::Press(keys(before_last)?, Some(millis)),
            None => return Err("hold takes a key and a time, as in `hold Right 2s`".into()),
        },
        (_, "keydown") => Command::KeyDown(key(rest)?),
        (_, "keyup") => Command::KeyUp(key(rest)?),
        (_, "pad") => match (first_word(rest), parse_time(last)) {
            ((name, ""), _) => Command::Pad(one_of(&PAD_BUTTONS, name)?, None),
            ((name, time), held @ Some(_)) if time == last => {
                Command::Pad(one_of(&PAD_BUTTONS, name)?, held)
            }
            _ => return Err("pad takes a button, and perhaps a time, as in `pad a 2s`".into()),
        },
        (_, "axis") => match last.strip_suffix('%').map(str::parse) {
            Some(Ok(percent @ -100..=100)) => {
                Command::Axis(one_of(&PAD_AXES, before_last.trim())?, percent)
            }
            _ => {
                return Err(
                    "axis takes an axis and from -100% to 100%, as in `axis leftx 50%`".into(),
                );
            }
        },
        _ => return Err(format!("expected {VERBS}, not {}", quoted(written))),
    })
}

fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim();
    text.split_once(char::is_whitespace)
        .map_or((text, ""), |(word, rest)| (word, rest.trim_start()))
}

/// Up to a `#` that follows a blank.
fn uncommented(text: &str) -> &str {
    let mut marks = text.match_indices('#').map(|(at, _)| at);
    let comment = marks.find(|&at| text[..at].ends_with(char::is_whitespace));
    text[..comment.unwrap_or(text.len())].trim_end()
}

fn one_of(names: &[&str], name: &str) -> Result<u8, String> {
    let place = names.iter().position(|it| it.eq_ignore_ascii_case(name));
    place
        .map(|place| place as u8)
        .ok_or_else(|| format!("{} is not one of: {}", quoted(name), names.join(", ")))
}

fn key(name: &str) -> Result<Key, String> {
    Key::named(name).ok_or_else(|| {
        format!("{} is not a key: use SDL's names, such as a, Escape, F5, Left or Keypad 1; `key` types text", quoted(name))
    })
}

/// One key's name ends in a plus.
fn keys(text: &str) -> Result<Vec<Key>, String> {
    let (joined, end) = text
        .trim()
        .strip_suffix('+')
        .map_or((text, ""), |it| (it, "+"));
    let (first, last) = joined
        .rsplit_once('+')
        .map_or((None, joined), |(first, last)| (Some(first), last));
    let first = first.into_iter().flat_map(|it| it.split('+'));
    first
        .map(key)
        .chain([key(&format!("{last}{end}"))])
        .collect()
}

fn whole_number(word: &str) -> Result<i32, String> {
    let number = word.parse::<i16>().map(i32::from);
    number.map_err(|_| {
        format!(
            "{} is not a whole number from -32768 to 32767",
            quoted(word)
        )
    })
}

fn share(word: &str) -> Result<i32, String> {
    match word.strip_suffix('%').map(str::parse::<f64>) {
        Some(Ok(percent @ 0.0..=100.0)) => Ok((percent * 100.0).round() as i32),
        _ => Err(format!(
            "{} is not from 0% to 100%; a place is in pixels or in percent, not both",
            quoted(word)
        )),
    }
}

/// Nothing for an odd count of numbers.
fn places(text: &str) -> Result<Vec<Place>, String> {
    let text = text.split('#').next().unwrap_or_default();
    let words = text.split(|c: char| c.is_whitespace() || c == ',');
    let in_shares = text.contains('%');
    let numbers =
        words
            .filter(|word| !word.is_empty())
            .map(if in_shares { share } else { whole_number });
    let numbers = numbers.collect::<Result<Vec<_>, _>>()?;
    let place = if in_shares {
        Place::Shares
    } else {
        Place::Pixels
    };
    Ok(match numbers.as_chunks() {
        (pairs, []) => pairs.iter().map(|&[x, y]| place(x, y)).collect(),
        _ => Vec::new(),
    })
}

/// The rest of the line, up to a `#` that follows a blank; or text in quotes.
fn typed(verb: &str, text: &str) -> Result<String, String> {
    let in_quotes = text.starts_with('"');
    let text = if in_quotes {
        &text[1..]
    } else {
        uncommented(text)
    };
    let (mut characters, mut keys) = (text.chars(), String::new());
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
        _ if keys.is_empty() => Err(format!("{verb} takes the text to type")),
        _ => Ok(keys),
    }
}

fn quoted(word: &str) -> String {
    format!("{:?}", word.chars().take(40).collect::<String>())
}
