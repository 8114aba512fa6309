//! What the score's channels above the sprites hold: tempo, transitions and changes of palette.

use super::{MemberId, PaletteId};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Tempo {
    FramesPerSecond(u8),
    WaitSeconds(u8),
    WaitForClick,
    /// Until the sound in this channel, from 1, is over.
    WaitForSound(usize),
}

impl Tempo {
    /// Before Director 6, one byte holds both the kind and the amount.
    pub(super) fn of_byte(code: u8, is_early: bool) -> Option<Self> {
        Some(match code {
            1..=120 => Self::FramesPerSecond(code),
            128 => Self::WaitForClick,
            134 | 135 => Self::WaitForSound(usize::from(136 - code)),
            161.. if is_early || code >= 196 => Self::WaitSeconds(code.wrapping_neg()),
            _ => return None,
        })
    }

    pub(super) fn of_code(code: u8, amount: u16) -> Option<Self> {
        Some(match code {
            1..=120 => Self::FramesPerSecond(code),
            246 => Self::FramesPerSecond(amount.clamp(1, 255) as u8),
            247 => Self::WaitSeconds(amount.min(255) as u8),
            248 => Self::WaitForClick,
            254 | 255 => Self::WaitForSound(usize::from(code.wrapping_neg())),
            _ => return None,
        })
    }
}

/// How one picture of the stage gives way to the next.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Transition {
    /// As `puppetTransition` numbers them, from 1 to 52.
    pub kind: u8,
    pub millis: u32,
    /// The side of the squares that a dissolve turns at a time.
    pub chunk: u8,
    /// Whether it covers only the part of the stage that changes.
    pub changed_area: bool,
}

impl Transition {
    /// One that asks for no time takes the least that the score can ask for.
    pub fn new(kind: u8, millis: u32, chunk: u8, changed_area: bool) -> Option<Self> {
        (1..=52).contains(&kind).then_some(Self {
            kind,
            millis: millis.clamp(250, 32_000),
            chunk: chunk.clamp(1, 128),
            changed_area,
        })
    }
}

/// From Director 5 on, a transition is a cast member.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TransitionCell {
    Own(Transition),
    Member(MemberId),
}

/// The way in which a frame's palette comes in, or cycles.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PaletteEffect {
    pub palette: PaletteId,
    pub flags: u8,
    /// From 1 to 30, which is at once.
    pub speed: u8,
    /// The first and the last index that cycle.
    pub range: [u8; 2],
    /// How many frames it takes, if it is spread over them.
    pub frames: u16,
    pub cycles: u16,
}

impl PaletteEffect {
    pub fn is_cycle(self) -> bool {
        self.flags & 0x80 != 0
    }

    /// The colour that a fade passes through.
    pub fn through(self) -> Option<[u8; 3]> {
        match self.flags & 0x60 {
            0x60 => Some([0; 3]),
            0x40 => Some([255; 3]),
            _ => None,
        }
    }

    pub fn reverses(self) -> bool {
        self.flags & 0x10 != 0
    }

    /// Whether it takes a step in each frame, and not all of them between two.
    pub fn spans_frames(self) -> bool {
        self.flags & 0x04 != 0
    }
}

/// A frame's place in a run of frames that have the same effect.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct PaletteCell {
    pub effect: PaletteEffect,
    /// From 0.
    pub place: u16,
    /// The palette before the run.
    pub before: Option<PaletteId>,
}
