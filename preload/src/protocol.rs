//! What the lab and the library say to each other, through files in one folder. Both sides are
//! compiled from this file and run on one machine, so numbers are in its own byte order.

use std::io::{self, Read};

/// The environment variable that names the folder.
pub const FOLDER_VARIABLE: &str = "FRAMELAB_PLAY";
/// The [`Plan`].
pub const PLAN_FILE: &str = "plan";
/// The [`Status`], which the library maps into memory, so that it outlasts a crash.
pub const STATUS_FILE: &str = "status";
/// A named pipe that carries [`Record`]s to the lab.
pub const STREAM_FILE: &str = "stream";
/// A named pipe that carries the answer to each [`Record::Pause`].
pub const LIVE_FILE: &str = "live";

/// In the log, a time in milliseconds stands between these. It dates what follows.
pub const MOMENT_START: &str = "\x1b_framelab ";
pub const MOMENT_END: &str = "\x1b\\";
/// The least time between two of those.
pub const MOMENT_MILLIS: u32 = 50;
/// The time between two pauses of a live play.
pub const PAUSE_MILLIS: u32 = 10;
/// A place that is given as a share of the picture is in so many parts.
pub const SHARES: i32 = 10_000;
/// No record is longer.
pub const MAX_PAYLOAD_BYTES: u32 = 256 << 20;

fn words(bytes: &[u8]) -> impl Iterator<Item = u32> {
    bytes.as_chunks().0.iter().copied().map(u32::from_ne_bytes)
}

fn push_words(bytes: &mut Vec<u8>, words: &[u32]) {
    bytes.extend(words.iter().flat_map(|word| word.to_ne_bytes()));
}

fn read_words<const N: usize>(from: &mut impl Read) -> io::Result<[u32; N]> {
    let mut bytes = [[0; 4]; N];
    from.read_exact(bytes.as_flattened_mut())?;
    Ok(bytes.map(u32::from_ne_bytes))
}

fn invalid(what: &str) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, what)
}

/// One thing that an input device does. Buttons, axes and keys have SDL's numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// To a pixel of the picture.
    Move(i32, i32),
    /// To a place in [`SHARES`] of the picture's width and height.
    MoveInShares(i32, i32),
    /// The button, and whether it goes down.
    Button(u8, bool),
    Wheel(i32),
    /// The scancode, the keycode, and whether it goes down.
    Key(u16, u32, bool),
    Text(char),
    PadButton(u8, bool),
    PadAxis(u8, i16),
}

impl Action {
    fn to_words(self) -> [u32; 4] {
        match self {
            Self::Move(x, y) => [0, x as u32, y as u32, 0],
            Self::MoveInShares(x, y) => [1, x as u32, y as u32, 0],
            Self::Button(button, down) => [2, button.into(), 0, down.into()],
            Self::Wheel(steps) => [3, steps as u32, 0, 0],
            Self::Key(scancode, keycode, down) => [4, scancode.into(), keycode, down.into()],
            Self::Text(character) => [5, character.into(), 0, 0],
            Self::PadButton(button, down) => [6, button.into(), 0, down.into()],
            Self::PadAxis(axis, value) => [7, axis.into(), value as u32, 0],
        }
    }

    fn from_words([kind, a, b, down]: [u32; 4]) -> Option<Self> {
        Some(match kind {
            0 => Self::Move(a as i32, b as i32),
            1 => Self::MoveInShares(a as i32, b as i32),
            2 => Self::Button(a as u8, down != 0),
            3 => Self::Wheel(a as i32),
            4 => Self::Key(a as u16, b, down != 0),
            5 => Self::Text(char::from_u32(a)?),
            6 => Self::PadButton(a as u8, down != 0),
            7 => Self::PadAxis(a as u8, b as i16),
            _ => return None,
        })
    }
}

/// Writes actions, each with its time in milliseconds.
pub fn write_actions(actions: &[(u32, Action)], to: &mut Vec<u8>) {
    push_words(to, &[actions.len() as u32]);
    for (millis, action) in actions {
        push_words(to, &[*millis]);
        push_words(to, &action.to_words());
    }
}

pub fn read_actions(from: &mut impl Read) -> io::Result<Vec<(u32, Action)>> {
    let [count] = read_words(from)?;
    let read = |_| {
        let [millis, action @ ..] = read_words::<5>(from)?;
        let action = Action::from_words(action).ok_or_else(|| invalid("an unknown action"))?;
        Ok((millis, action))
    };
    (0..count).map(read).collect()
}

/// How to play.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Plan {
    /// The engine is ended when its clock comes to this.
    pub millis: u32,
    /// Whether the library pauses, so that a person can watch and play.
    pub is_live: bool,
    /// In order of time.
    pub actions: Vec<(u32, Action)>,
}

impl Plan {
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = Vec::new();
        push_words(&mut bytes, &[self.millis, self.is_live.into()]);
        write_actions(&self.actions, &mut bytes);
        bytes
    }

    pub fn read(mut bytes: &[u8]) -> io::Result<Self> {
        let [millis, is_live] = read_words(&mut bytes)?;
        Ok(Self {
            millis,
            is_live: is_live != 0,
            actions: read_actions(&mut bytes)?,
        })
    }
}

/// The words of the status file.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Status {
    /// The clock, in milliseconds.
    Millis,
    /// Each of the rest is 0 or 1.
    IsLoaded,
    /// The engine has started SDL.
    HasHold,
    /// The clock stands because a thread other than the main one is at work.
    WaitsForThread,
    /// The engine has asked for input.
    TakesInput,
    /// The engine has started SDL's joysticks, and has the lab's game pad.
    HasPad,
    /// The clock stands because the main thread waits for another in vain.
    IsDeadlocked,
}

impl Status {
    pub const FILE_BYTES: usize = 64;

    pub fn read(self, file: &[u8]) -> u32 {
        words(file).nth(self as usize).unwrap_or(0)
    }
}

/// SDL's number for a format of samples.
pub type SampleFormat = u16;

/// What the library reports. A record may be followed by bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Record {
    /// A process has started SDL.
    Start,
    /// Rows from `top` that differ from the last picture's. Each pixel is blue, green, red and a
    /// byte that means nothing.
    Rows { width: u32, height: u32, top: u32 },
    /// As `Rows`, for runs of pixels: each is its place from the top left, its length, and its pixels.
    Spans { width: u32, height: u32 },
    /// The rows so far make a picture.
    Picture,
    /// Samples that start to sound at the record's time, the channels taking turns.
    Sound {
        device: u32,
        rate: u32,
        channels: u16,
        format: SampleFormat,
    },
    /// The library waits for the actions of this moment.
    Pause,
    /// The clock has come to the plan's end.
    End,
    /// The library cannot go on. The reason follows.
    Refusal,
}

impl Record {
    /// Writes all but the bytes that follow, of which there are `length`.
    pub fn write(self, millis: u32, length: usize, to: &mut Vec<u8>) {
        let [kind, a, b, c] = match self {
            Self::Start => [0; 4],
            Self::Rows { width, height, top } => [1, width, height, top],
            Self::Picture => [2, 0, 0, 0],
            Self::Sound {
                device,
                rate,
                channels,
                format,
            } => [
                3,
                device,
                rate,
                u32::from(channels) << 16 | u32::from(format),
            ],
            Self::Pause => [4, 0, 0, 0],
            Self::End => [5, 0, 0, 0],
            Self::Refusal => [6, 0, 0, 0],
            Self::Spans { width, height } => [7, width, height, 0],
        };
        push_words(to, &[kind, a, b, c, millis, length as u32]);
    }

    /// Reads a record with its time, and puts the bytes that follow it in `payload`.
    pub fn read(from: &mut impl Read, payload: &mut Vec<u8>) -> io::Result<(Self, u32)> {
        let [kind, a, b, c, millis, length] = read_words(from)?;
        let record = match kind {
            0 => Self::Start,
            1 => Self::Rows {
                width: a,
                height: b,
                top: c,
            },
            2 => Self::Picture,
            3 => Self::Sound {
                device: a,
                rate: b,
                channels: (c >> 16) as u16,
                format: c as u16,
            },
            4 => Self::Pause,
            5 => Self::End,
            6 => Self::Refusal,
            7 => Self::Spans {
                width: a,
                height: b,
            },
            _ => return Err(invalid("an unknown record")),
        };
        if length > MAX_PAYLOAD_BYTES {
            return Err(invalid("a record that is too long"));
        }
        payload.clear();
        payload.reserve(length as usize);
        if from.take(length.into()).read_to_end(payload)? < length as usize {
            return Err(io::ErrorKind::UnexpectedEof.into());
        }
        Ok((record, millis))
    }
}
