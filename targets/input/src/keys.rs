//! The keys of a United States keyboard, by SDL's names and numbers.

use std::fmt;

/// A key, known by its scancode: its place on the keyboard, as USB numbers it.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Key(u16);

/// From scancode 4 on, what each key types without Shift and with it. A zero stands for no key.
const FIRST_TYPING: u16 = 4;
const PLAIN: &str = "abcdefghijklmnopqrstuvwxyz1234567890\r\x1b\x08\t -=[]\\\0;'`,./";
const SHIFTED: &str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ!@#$%^&*()\0\0\0\0\0_+{}|\0:\"~<>?";

/// Runs of names, each with the scancode of its first.
const NAMES: [(u16, &str); 3] = [
    (40, "Return,Escape,Backspace,Tab,Space"),
    (
        57,
        "CapsLock,F1,F2,F3,F4,F5,F6,F7,F8,F9,F10,F11,F12,PrintScreen,ScrollLock,Pause,Insert,Home,PageUp,Delete,End,\
         PageDown,Right,Left,Down,Up,Numlock,Keypad /,Keypad *,Keypad -,Keypad +,Keypad Enter,Keypad 1,Keypad 2,\
         Keypad 3,Keypad 4,Keypad 5,Keypad 6,Keypad 7,Keypad 8,Keypad 9,Keypad 0,Keypad .",
    ),
    (
        224,
        "Left Ctrl,Left Shift,Left Alt,Left GUI,Right Ctrl,Right Shift,Right Alt,Right GUI",
    ),
];
const SHORT_NAMES: [(u16, &str); 6] = [
    (40, "Enter"),
    (41, "Esc"),
    (224, "Ctrl"),
    (225, "Shift"),
    (226, "Alt"),
    (227, "GUI"),
];
const DELETE: u16 = 76;

fn names() -> impl Iterator<Item = (u16, &'static str)> {
    let runs = NAMES.iter();
    runs.flat_map(|&(first, names)| (first..).zip(names.split(',')))
}

impl Key {
    pub const SHIFT: Self = Self(225);

    /// Capitals and blanks do not matter. A key that types a character goes by that character.
    pub fn named(name: &str) -> Option<Self> {
        let fold = |name: &str| name.replace([' ', '\t'], "").to_ascii_lowercase();
        let name = fold(name);
        let mut known = names().chain(SHORT_NAMES);
        match name.parse() {
            Ok(character) => Self::typing(character).filter(|it| !it.1).map(|it| it.0),
            Err(_) => known.find(|it| fold(it.1) == name).map(|it| Self(it.0)),
        }
    }

    /// The key that types a character, and whether it needs Shift.
    pub fn typing(character: char) -> Option<(Self, bool)> {
        let find = |(keys, is_shifted): (&str, bool)| {
            let place = keys.find(character).filter(|_| character != '\0')?;
            Some((Self(FIRST_TYPING + place as u16), is_shifted))
        };
        [(PLAIN, false), (SHIFTED, true)].into_iter().find_map(find)
    }

    pub const fn scancode(self) -> u16 {
        self.0
    }

    /// What it types without Shift.
    pub fn character(self) -> Option<char> {
        match self.0 {
            DELETE => Some('\x7f'),
            code => PLAIN.chars().nth(code.checked_sub(FIRST_TYPING)?.into()),
        }
    }

    /// SDL's number for what the key means.
    pub fn keycode(self) -> u32 {
        self.character()
            .map_or(1 << 30 | u32::from(self.0), u32::from)
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match names().find(|(code, _)| *code == self.0) {
            Some((_, name)) => f.write_str(name),
            None => write!(f, "{}", self.character().unwrap_or('?')),
        }
    }
}
