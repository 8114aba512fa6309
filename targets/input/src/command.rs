//! A script as data, and as the text that reads back to it.

use std::fmt;

use crate::Key;

/// In SDL's order.
pub const PAD_BUTTONS: [&str; 15] = [
    "a",
    "b",
    "x",
    "y",
    "back",
    "guide",
    "start",
    "leftstick",
    "rightstick",
    "leftshoulder",
    "rightshoulder",
    "dpup",
    "dpdown",
    "dpleft",
    "dpright",
];
pub const PAD_AXES: [&str; 6] = [
    "leftx",
    "lefty",
    "rightx",
    "righty",
    "lefttrigger",
    "righttrigger",
];

/// What a player does, in the order of the file.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Script {
    pub lines: Vec<Line>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line {
    /// From 1; 0 for a line that no file holds.
    pub number: usize,
    pub when: When,
    pub command: Command,
}

impl Line {
    pub const fn at(millis: u32, command: Command) -> Self {
        Self {
            number: 0,
            when: When::Millis(millis),
            command,
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum When {
    /// Among the frames played, from 1. Only the built-in engine knows its frames.
    Frame(u32),
    Millis(u32),
}

impl When {
    pub const fn millis(self) -> Option<u32> {
        match self {
            Self::Frame(_) => None,
            Self::Millis(millis) => Some(millis),
        }
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Place {
    Pixels(i32, i32),
    /// Hundredths of a percent of the picture's width and height.
    Shares(i32, i32),
}

impl Place {
    /// The shares that make the whole.
    pub const WHOLE: i32 = 10_000;

    /// In a picture of this size.
    pub fn pixels(self, (width, height): (u32, u32)) -> (i32, i32) {
        let part =
            |share, whole| (i64::from(share) * i64::from(whole) / i64::from(Self::WHOLE)) as i32;
        match self {
            Self::Pixels(x, y) => (x, y),
            Self::Shares(x, y) => (part(x, width), part(y, height)),
        }
    }
}

/// With SDL's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Button {
    Left = 1,
    Middle = 2,
    Right = 3,
}

impl Button {
    /// What its verbs start with.
    pub(crate) const fn prefix(self) -> &'static str {
        match self {
            Self::Left => "",
            Self::Middle => "middle",
            Self::Right => "right",
        }
    }
}

#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub enum Command {
    Click(Button, Place),
    Down(Button, Place),
    Up(Button, Place),
    Move(Place),
    Drag(Place, Place),
    /// Steps away from the player.
    Wheel(i32),
    /// Types text, key by key.
    Type(String),
    /// Text that comes with no key, as from an input method.
    Text(String),
    /// Keys that are down together, for a moment or for so many milliseconds.
    Press(Vec<Key>, Option<u32>),
    KeyDown(Key),
    KeyUp(Key),
    /// One of [`PAD_BUTTONS`], for a moment or for so many milliseconds.
    Pad(u8, Option<u32>),
    /// One of [`PAD_AXES`], to a percentage of its reach.
    Axis(u8, i8),
    /// Nothing. The script lasts at least until then.
    Wait,
}

impl Command {
    /// With its places in pixels of a picture of this size.
    pub fn in_pixels(&self, size: (u32, u32)) -> Self {
        let fixed = |place: &Place| {
            let (x, y) = place.pixels(size);
            Place::Pixels(x, y)
        };
        match self {
            Self::Click(button, at) => Self::Click(*button, fixed(at)),
            Self::Down(button, at) => Self::Down(*button, fixed(at)),
            Self::Up(button, at) => Self::Up(*button, fixed(at)),
            Self::Move(to) => Self::Move(fixed(to)),
            Self::Drag(from, to) => Self::Drag(fixed(from), fixed(to)),
            other => other.clone(),
        }
    }
}

struct Seconds(u32);

impl fmt::Display for Seconds {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}s", f64::from(self.0) / 1000.0)
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Pixels(x, y) => write!(f, "{x} {y}"),
            Self::Shares(x, y) => write!(f, "{}% {}%", f64::from(x) / 100.0, f64::from(y) / 100.0),
        }
    }
}

fn quoted(text: &str) -> String {
    let escapes = [
        ('\\', r"\\"),
        ('"', r#"\""#),
        ('\r', r"\r"),
        ('\t', r"\t"),
        ('\x08', r"\b"),
    ];
    let escape = |text: String, (plain, escaped)| text.replace(plain, escaped);
    format!("\"{}\"", escapes.into_iter().fold(text.to_owned(), escape))
}

impl fmt::Display for Command {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = |names: &[&'static str], number: &u8| {
            names.get(usize::from(*number)).copied().unwrap_or("?")
        };
        match self {
            Self::Click(button, at) => write!(f, "{}click {at}", button.prefix()),
            Self::Down(button, at) => write!(f, "{}down {at}", button.prefix()),
            Self::Up(button, at) => write!(f, "{}up {at}", button.prefix()),
            Self::Move(to) => write!(f, "move {to}"),
            Self::Drag(from, to) => write!(f, "drag {from} {to}"),
            Self::Wheel(steps) => write!(f, "wheel {steps}"),
            Self::Type(text) => write!(f, "key {}", quoted(text)),
            Self::Text(text) => write!(f, "text {}", quoted(text)),
            Self::Press(keys, held) => {
                let keys = keys
                    .iter()
                    .map(Key::to_string)
                    .collect::<Vec<_>>()
                    .join("+");
                match held {
                    Some(millis) => write!(f, "hold {keys} {}", Seconds(*millis)),
                    None => write!(f, "press {keys}"),
                }
            }
            Self::Wait => f.write_str("wait"),
            Self::KeyDown(key) => write!(f, "keydown {key}"),
            Self::KeyUp(key) => write!(f, "keyup {key}"),
            Self::Pad(button, None) => write!(f, "pad {}", name(&PAD_BUTTONS, button)),
            Self::Pad(button, Some(millis)) => {
                write!(f, "pad {} {}", name(&PAD_BUTTONS, button), Seconds(*millis))
            }
            Self::Axis(axis, percent) => write!(f, "axis {} {percent}%", name(&PAD_AXES, axis)),
        }
    }
}

impl fmt::Display for Line {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.when {
            When::Frame(frame) => write!(f, "{frame} {}", self.command),
            When::Millis(millis) => write!(f, "{} {}", Seconds(millis), self.command),
        }
    }
}

impl fmt::Display for Script {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines.iter().try_for_each(|line| writeln!(f, "{line}"))
    }
}
