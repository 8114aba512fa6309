//! Input that is made up from a seed. It does not depend on what the engine draws, so every build
//! gets the same, and a longer play starts as a shorter one does. Baselines rest on every number here.

use crate::{Button, Command, Line, Place};

/// When made-up input starts. ScummVM shows its splash screen for 600 ms.
pub const FIRST_MILLIS: u32 = 700;
/// From the end of one command to the next.
const MIN_GAP_MILLIS: u32 = 50;
const MAX_GAP_MILLIS: u32 = 600;
/// Escape and the function keys open menus that quit the game.
const CHARACTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyz0123456789    \r\r\r\r";

/// SplitMix64. A library's generator may change from one of its versions to the next.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: u32) -> u32 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        ((mixed ^ mixed >> 31) % u64::from(bound)) as u32
    }

    fn place(&mut self) -> Place {
        let mut share = || self.below(Place::WHOLE as u32) as i32;
        Place::Shares(share(), share())
    }

    fn command(&mut self) -> Command {
        match self.below(20) {
            0..12 => Command::Click(Button::Left, self.place()),
            12..14 => Command::Click(Button::Right, self.place()),
            14..17 => Command::Drag(self.place(), self.place()),
            17 => Command::Move(self.place()),
            _ => {
                let length = 1 + self.below(3);
                let pick = |_| CHARACTERS[self.below(CHARACTERS.len() as u32) as usize] as char;
                Command::Type((0..length).map(pick).collect())
            }
        }
    }
}

/// Clicks, drags and typing, from just after `after`, or else from the start, until `until`.
pub fn monkey(seed: u64, after: Option<u32>, until: u32) -> Vec<Line> {
    let (mut random, mut lines) = (Random(seed), Vec::new());
    let mut millis = after.map_or(FIRST_MILLIS, |after| after.saturating_add(MAX_GAP_MILLIS));
    while millis < until {
        let line = Line::at(millis, random.command());
        let end = line.steps().last().and_then(|(when, _)| when.millis());
        let gap = MIN_GAP_MILLIS + random.below(MAX_GAP_MILLIS - MIN_GAP_MILLIS);
        millis = end.unwrap_or(millis).saturating_add(gap);
        lines.push(line);
    }
    lines
}
