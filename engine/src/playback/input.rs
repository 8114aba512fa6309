//! Input scripts, as the events that the player knows.

use std::collections::VecDeque;

use framelab_input::{Button, Key, Place, Script, ScriptError, Step, When};

/// One thing that the mouse or the keyboard does.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Event {
    Move(Place),
    /// At a place, or else where the pointer is.
    Down(Option<Place>),
    Up(Option<Place>),
    /// The right button goes down, or up.
    Right(Place, bool),
    Key(char),
}

/// A line of an input script that cannot be read.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct InputError {
    pub line: usize,
    pub message: String,
}

impl From<ScriptError> for InputError {
    fn from(ScriptError { line, message, .. }: ScriptError) -> Self {
        Self { line, message }
    }
}

/// Events, each for a frame counted among those played, or for a time.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct InputScript {
    by_frame: VecDeque<(u32, Event)>,
    by_time: VecDeque<(u32, Event)>,
}

impl InputScript {
    /// Reads a file in UTF-8, or in UTF-16 with a byte order mark.
    pub fn parse(bytes: &[u8]) -> Result<Self, InputError> {
        let mut script = Self::default();
        for line in Script::parse(bytes)?.lines {
            for (when, step) in line.steps() {
                let Some(event) = event(step)
                    .map_err(|lack| line.error(format!("the built-in engine has no {lack}")))?
                else {
                    continue;
                };
                match when {
                    When::Frame(frame) => script.by_frame.push_back((frame, event)),
                    time => script
                        .by_time
                        .extend(time.millis().map(|millis| (millis, event))),
                }
            }
        }
        for events in [&mut script.by_frame, &mut script.by_time] {
            events.make_contiguous().sort_by_key(|(due, _)| *due);
        }
        Ok(script)
    }

    /// The number of events that are left.
    pub(super) fn len(&self) -> usize {
        self.by_frame.len() + self.by_time.len()
    }

    /// Takes the next event, if it is for this frame or time, or an earlier one.
    pub(super) fn next(&mut self, frame: u32, millis: u32) -> Option<Event> {
        let by_frame = self.by_frame.pop_front_if(|(due, _)| *due <= frame);
        let next = by_frame.or_else(|| self.by_time.pop_front_if(|(due, _)| *due <= millis));
        next.map(|(_, event)| event)
    }
}

/// The middle button is the left one, and a key counts when it goes down.
fn event(step: Step) -> Result<Option<Event>, String> {
    Ok(Some(match step {
        Step::Move(to) => Event::Move(to),
        Step::Button(Button::Right, down, at) => Event::Right(at, down),
        Step::Button(_, true, at) => Event::Down(Some(at)),
        Step::Button(_, false, at) => Event::Up(Some(at)),
        Step::Typing(character, true) | Step::Text(character) => Event::Key(character),
        Step::Key(key, true) => Event::Key(character(key).ok_or_else(|| format!("key {key}"))?),
        Step::Typing(_, false) | Step::Key(_, false) => return Ok(None),
        Step::Wheel(_) => return Err("mouse wheel".into()),
        _ => return Err("game pad".into()),
    }))
}

/// `the key`, which has characters of its own for the arrows.
fn character(key: Key) -> Option<char> {
    let arrows = ["Left", "Right", "Up", "Down"].into_iter().zip('\u{1c}'..);
    let mut arrow = arrows.filter(|(name, _)| Key::named(name) == Some(key));
    key.character()
        .or(arrow.next().map(|(_, character)| character))
}

/// `the keyCode`: the Mac's number for the key of a United States keyboard that types a character.
pub(super) fn key_code(character: char) -> i32 {
    const PLAIN: &str = "asdfhgzxcv\0bqweryt123465=97-80]ou[ip\rlj'k;\\,/nm.\t `\u{8}\u{3}\u{1b}";
    const SHIFTED: &str = "ASDFHGZXCV\0BQWERYT!@#$^%+(&_*)}OU{IP\rLJ\"K:|<?NM>\t ~";
    match character {
        '\u{1c}' => 123,
        '\u{1d}' => 124,
        '\u{1e}' => 126,
        '\u{1f}' => 125,
        _ => PLAIN
            .find(character)
            .or(SHIFTED.find(character))
            .unwrap_or(0) as i32,
    }
}
