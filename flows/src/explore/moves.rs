//! Making up input, with what earlier plays of the case have taught.

use std::collections::HashMap;
use std::ops::Range;

use fastrand::Rng;
use framelab_input::{Button, Command, Key, Line, Place};

use super::spots::Spots;

/// The picture is cut into so many zones each way, for what is learnt about places.
const ZONES: i32 = 12;
const ZONE_PIXELS: i32 = 48;
/// The built-in engine has the first six.
const KEYS: [&str; 14] = [
    "Return", "Space", "Left", "Right", "Up", "Down", "Escape", "Escape", "Escape", "Tab", "F1",
    "F2", "F5", "F10",
];
const PLAIN_KEYS: usize = 6;
const CHARACTERS: &str = "abcdefghijklmnopqrstuvwxyz0123456789.";
/// The pointer rests on a spot's entry for so long, and then on the spot for half of that.
const HOVER_MILLIS: u32 = 600;
/// After a click on a spot: to go on to a second thing, or to let a figure walk there.
const SPOT_GAPS: [Range<u32>; 2] = [200..400, 4000..10_000];
const MAX_FRUITFUL: usize = 200;

/// What counts as doing the same thing again.
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
enum Act {
    Zone(i32, i32),
    Pixels(i32, i32),
    Other(String),
}

impl Act {
    fn of(command: &Command) -> Self {
        match *command {
            Command::Click(_, Place::Shares(x, y)) | Command::Drag(_, Place::Shares(x, y)) => {
                Self::Zone(x * ZONES / Place::WHOLE, y * ZONES / Place::WHOLE)
            }
            Command::Click(_, Place::Pixels(x, y)) => {
                Self::Pixels(x / ZONE_PIXELS, y / ZONE_PIXELS)
            }
            ref other => Self::Other(other.to_string()),
        }
    }
}

/// How one stretch of input goes, in percent. Games differ in what they answer to, so it is drawn anew each time.
struct Style {
    gaps: Range<u32>,
    keys: u32,
    right: u32,
    repeats: u32,
}

#[derive(Default)]
pub(super) struct Moves {
    /// The pixels of the sprites that take clicks.
    pub aims: Vec<[Range<i32>; 2]>,
    /// Whether the engine takes no key but characters and arrows.
    pub has_plain_keys: bool,
    /// What came just before something new.
    fruitful: Vec<Command>,
    /// How often each came last before the play ended.
    endings: HashMap<Act, u32>,
}

impl Moves {
    pub(super) fn note_fruit(&mut self, command: &Command) {
        if self.fruitful.len() == MAX_FRUITFUL {
            self.fruitful.remove(0);
        }
        self.fruitful.push(command.clone());
    }

    pub(super) fn note_ending(&mut self, command: &Command) {
        *self.endings.entry(Act::of(command)).or_default() += 1;
    }

    pub(super) fn make(&self, random: &mut Rng, time: Range<u32>, spots: &Spots) -> Vec<Line> {
        let (mut lines, mut millis) = (Vec::new(), time.start);
        let mut wants_fresh = false;
        let on_spots = [0, 80, 100, 100, 100][random.usize(..5)];
        while millis < time.end {
            // A click often cancels a walk or a line of speech, so some styles wait.
            let style = Style {
                gaps: [300..600, 300..600, 400..2000, 1000..6000][random.usize(..4)].clone(),
                keys: [0, 10, 40][random.usize(..3)],
                right: [5, 50][random.usize(..2)],
                repeats: [0, 30, 70][random.usize(..3)],
            };
            for _ in 0..random.usize(5..30) {
                // A new thing is often one to be used on another.
                wants_fresh = !wants_fresh && random.u32(..3) > 0;
                let spot = (random.u32(..100) < on_spots)
                    .then(|| spots.draw(random, wants_fresh))
                    .flatten();
                let (entry, command, gap) = match spot {
                    Some((entry, at)) => {
                        let button = [Button::Left, Button::Right][random.usize(..2)];
                        let gaps = SPOT_GAPS[random.usize(..SPOT_GAPS.len())].clone();
                        (
                            Some((entry, at)),
                            Command::Click(button, at),
                            random.u32(gaps),
                        )
                    }
                    None => (
                        None,
                        self.command(random, &style),
                        random.u32(style.gaps.clone()),
                    ),
                };
                // What ended one play may be the way on in another place, so it is only made rare.
                let endings = self.endings.get(&Act::of(&command)).copied().unwrap_or(0);
                if millis < time.end && random.u32(..1 << (2 * endings).min(6)) == 0 {
                    if let Some((entry, at)) = entry {
                        lines.push(Line::at(millis, Command::Move(entry)));
                        lines.push(Line::at(millis + HOVER_MILLIS, Command::Move(at)));
                        millis += HOVER_MILLIS + HOVER_MILLIS / 2;
                    }
                    lines.push(Line::at(millis, command));
                    millis += gap;
                }
            }
        }
        lines
    }

    fn command(&self, random: &mut Rng, style: &Style) -> Command {
        if random.u32(..100) < style.repeats
            && let Some(command) = random.choice(&self.fruitful)
        {
            return command.clone();
        }
        if random.u32(..100) < style.keys {
            let keys = &KEYS[..if self.has_plain_keys {
                PLAIN_KEYS
            } else {
                KEYS.len()
            }];
            let key = random.choice(keys).and_then(|name| Key::named(name));
            return match key.filter(|_| random.u32(..3) > 0) {
                Some(key) => Command::Press(vec![key], None),
                None => Command::Type(
                    random
                        .choice(CHARACTERS.as_bytes())
                        .map(|&it| it as char)
                        .into_iter()
                        .collect(),
                ),
            };
        }
        let at = self.place(random);
        match random.u32(..100) {
            0..8 => Command::Drag(at, self.place(random)),
            8..12 => Command::Move(at),
            _ if random.u32(..100) < style.right => Command::Click(Button::Right, at),
            _ => Command::Click(Button::Left, at),
        }
    }

    fn place(&self, random: &mut Rng) -> Place {
        match random.choice(&self.aims).filter(|_| random.u32(..3) > 0) {
            Some([columns, rows]) => Place::Pixels(
                random.i32(columns.clone()).max(0),
                random.i32(rows.clone()).max(0),
            ),
            // In tenths of a percent, which is as fine as a pixel and reads better.
            None => Place::Shares(10 * random.i32(0..1000), 10 * random.i32(0..1000)),
        }
    }
}

pub(super) fn is_function_key(command: &Command) -> bool {
    let mut keys = KEYS
        .iter()
        .filter(|name| name.starts_with('F'))
        .filter_map(|name| Key::named(name));
    matches!(command, Command::Press(pressed, _) if keys.any(|key| pressed.contains(&key)))
}
