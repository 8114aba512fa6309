//! From commands to the single things that devices do. By time, a press lasts long enough for an
//! engine that only looks at the state of its devices; by frame, it all happens in that frame.

use crate::{Button, Command, Key, Line, Place, Script, When};

const PRESS_MILLIS: u32 = 80;
/// From one typed character to the next.
const TYPING_MILLIS: u32 = 100;
const DRAG_MOVES: u32 = 4;
const DRAG_MOVE_MILLIS: u32 = 50;

/// One thing that a device does. The flags say whether something goes down.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    Move(Place),
    Button(Button, bool, Place),
    Wheel(i32),
    /// The key or keys that type a character go down, and it is typed; or they come up.
    Typing(char, bool),
    Text(char),
    Key(Key, bool),
    Pad(u8, bool),
    Axis(u8, i8),
}

impl Line {
    /// Its steps, in order.
    pub fn steps(&self) -> Vec<(When, Step)> {
        let is_timed = matches!(self.when, When::Millis(_));
        let press = |step: &dyn Fn(bool) -> Step, held: Option<u32>| {
            vec![(0, step(true)), (held.unwrap_or(PRESS_MILLIS), step(false))]
        };
        let steps = match self.command {
            Command::Click(button, at) => press(&|down| Step::Button(button, down, at), None),
            Command::Down(button, at) => vec![(0, Step::Button(button, true, at))],
            Command::Up(button, at) => vec![(0, Step::Button(button, false, at))],
            Command::Move(to) => vec![(0, Step::Move(to))],
            Command::Drag(from, to) => drag(from, to, if is_timed { DRAG_MOVES } else { 1 }),
            Command::Wheel(steps) => vec![(0, Step::Wheel(steps))],
            Command::Type(ref text) => {
                let each = |(character, place): (char, u32)| {
                    let start = place.saturating_mul(TYPING_MILLIS);
                    [
                        (start, true),
                        (start.saturating_add(TYPING_MILLIS / 2), false),
                    ]
                    .map(|(at, down)| (at, Step::Typing(character, down)))
                };
                text.chars().zip(0..).flat_map(each).collect()
            }
            Command::Text(ref text) => text.chars().map(|it| (0, Step::Text(it))).collect(),
            Command::Press(ref keys, held) => {
                let downs = keys.iter().map(|&key| (0, Step::Key(key, true)));
                let up = |&key| (held.unwrap_or(PRESS_MILLIS), Step::Key(key, false));
                downs.chain(keys.iter().rev().map(up)).collect()
            }
            Command::KeyDown(key) => vec![(0, Step::Key(key, true))],
            Command::KeyUp(key) => vec![(0, Step::Key(key, false))],
            Command::Pad(button, held) => press(&|down| Step::Pad(button, down), held),
            Command::Axis(axis, percent) => vec![(0, Step::Axis(axis, percent))],
            Command::Wait => Vec::new(),
        };
        let when = |after| match self.when {
            When::Millis(millis) => When::Millis(millis.saturating_add(after)),
            frame => frame,
        };
        steps
            .into_iter()
            .map(|(after, step)| (when(after), step))
            .collect()
    }
}

fn drag(from: Place, to: Place, moves: u32) -> Vec<(u32, Step)> {
    let on_the_way = |made: u32| {
        let between = |start: i32, end: i32| start + (end - start) * made as i32 / moves as i32;
        match (from, to) {
            (Place::Pixels(a, b), Place::Pixels(x, y)) => {
                Place::Pixels(between(a, x), between(b, y))
            }
            (Place::Shares(a, b), Place::Shares(x, y)) => {
                Place::Shares(between(a, x), between(b, y))
            }
            _ => to,
        }
    };
    let mut steps = vec![(0, Step::Button(Button::Left, true, from))];
    steps.extend((1..=moves).map(|made| (made * DRAG_MOVE_MILLIS, Step::Move(on_the_way(made)))));
    steps.push((
        (moves + 1) * DRAG_MOVE_MILLIS,
        Step::Button(Button::Left, false, to),
    ));
    steps
}

impl Script {
    /// Those by frame in order, and then those by time in order.
    pub fn steps(&self) -> Vec<(When, Step)> {
        let mut steps: Vec<_> = self.lines.iter().flat_map(Line::steps).collect();
        steps.sort_by_key(|(when, _)| *when);
        steps
    }

    /// When the last line that has a time is done.
    pub fn end(&self) -> Option<u32> {
        let starts = self.lines.iter().map(|line| line.when);
        starts
            .chain(self.steps().into_iter().map(|(when, _)| when))
            .max()?
            .millis()
    }
}
