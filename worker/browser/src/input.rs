//! The lab's actions, as the browser's real input events.

use framelab_input::{Key, Place};
use framelab_preload::protocol::Action;
use serde::Deserialize;
use serde_json::{Value, json};

use crate::{Error, Result};

const DOUBLE_CLICK_MILLIS: u32 = 500;
const WHEEL_PIXELS: i32 = 100;
const SHIFT: u8 = 8;

/// Where the picture lies in the window.
#[derive(Debug, Clone, Copy, Deserialize)]
pub struct Placement {
    left: f64,
    top: f64,
    width: f64,
    height: f64,
    /// In its own pixels.
    size: (u32, u32),
}

impl Placement {
    pub fn of_window([width, height]: [u32; 2]) -> Self {
        Self {
            left: 0.0,
            top: 0.0,
            width: width.into(),
            height: height.into(),
            size: (width, height),
        }
    }
}

#[derive(Debug, Default)]
pub struct Devices {
    pointer: (f64, f64),
    /// As DevTools has them: a bit each.
    buttons: u8,
    modifiers: u8,
    /// The last press, and how many have followed one another there.
    press: Option<(u32, (f64, f64), u32)>,
}

impl Devices {
    /// The command and its parameters; none where nothing happens.
    pub fn command(
        &mut self,
        millis: u32,
        action: Action,
        onto: Placement,
        window: [u32; 2],
    ) -> Result<Option<(&'static str, Value)>> {
        let mouse = |devices: &Self, mut event: Value| {
            (event["x"], event["y"]) = (devices.pointer.0.into(), devices.pointer.1.into());
            (event["buttons"], event["modifiers"]) =
                (devices.buttons.into(), devices.modifiers.into());
            ("Input.dispatchMouseEvent", event)
        };
        Ok(Some(match action {
            Action::Move(x, y) | Action::MoveInShares(x, y) => {
                let place = if matches!(action, Action::Move(..)) {
                    Place::Pixels(x, y)
                } else {
                    Place::Shares(x, y)
                };
                let (x, y) = place.pixels(onto.size);
                // To the middle of the pixel, where that is larger than one of the window's.
                let along = |at: i32, start: f64, length: f64, own: u32| {
                    start + ((f64::from(at) + 0.5) * length / f64::from(own)).floor()
                };
                let to = (
                    along(x, onto.left, onto.width, onto.size.0),
                    along(y, onto.top, onto.height, onto.size.1),
                );
                let is_of_picture = (x as u32) < onto.size.0 && (y as u32) < onto.size.1;
                if is_of_picture && (to.0 >= window[0].into() || to.1 >= window[1].into()) {
                    return Err(Error::Page(format!(
                        "the input at {x} {y} is outside the window: raise `browser.size`"
                    )));
                }
                if std::mem::replace(&mut self.pointer, to) == to {
                    return Ok(None);
                }
                mouse(
                    self,
                    json!({"type": "mouseMoved", "button": if self.buttons & 1 == 1 { "left" } else { "none" }}),
                )
            }
            Action::Button(button, is_down) => {
                let (name, bit) =
                    [("left", 1), ("middle", 4), ("right", 2)][usize::from(button.clamp(1, 3)) - 1];
                self.buttons = if is_down {
                    self.buttons | bit
                } else {
                    self.buttons & !bit
                };
                if is_down {
                    let last = self.press.filter(|&(at, place, _)| {
                        millis - at <= DOUBLE_CLICK_MILLIS && place == self.pointer
                    });
                    self.press = Some((millis, self.pointer, last.map_or(1, |it| it.2 + 1)));
                }
                let kind = if is_down {
                    "mousePressed"
                } else {
                    "mouseReleased"
                };
                mouse(
                    self,
                    json!({"type": kind, "button": name, "clickCount": self.press.map_or(1, |it| it.2)}),
                )
            }
            Action::Wheel(steps) => mouse(
                self,
                json!({"type": "mouseWheel", "deltaX": 0, "deltaY": steps.saturating_mul(-WHEEL_PIXELS)}),
            ),
            Action::Key(scancode, _, is_down) => {
                ("Input.dispatchKeyEvent", self.key(scancode, is_down))
            }
            Action::Text(character) => {
                let event = json!({"type": "char", "text": character, "key": character, "modifiers": self.modifiers});
                ("Input.dispatchKeyEvent", event)
            }
            _ => return Err(Error::Page("a page gets no game pad".into())),
        }))
    }

    fn key(&mut self, scancode: u16, is_down: bool) -> Value {
        let (code, number) = code_of(scancode);
        let bit = if scancode >= 224 {
            [2, SHIFT, 1, 4][usize::from(scancode % 4)]
        } else {
            0
        };
        self.modifiers = if is_down {
            self.modifiers | bit
        } else {
            self.modifiers & !bit
        };
        let typed = |is_shifted| {
            (' '..='~').find(|it| {
                Key::typing(*it)
                    .is_some_and(|(key, shift)| (key.scancode(), shift) == (scancode, is_shifted))
            })
        };
        let key = match typed(self.modifiers & SHIFT != 0).or(typed(false)) {
            Some(character) => character.to_string(),
            None if scancode >= 224 => code.replace("Left", "").replace("Right", ""),
            None if (84..=99).contains(&scancode) => "/ * - + Enter 1 2 3 4 5 6 7 8 9 0 ."
                .split(' ')
                .nth(usize::from(scancode - 84))
                .unwrap_or_default()
                .into(),
            None => code.clone(),
        };
        // Text comes as an action of its own, and Return has none.
        let (kind, text) = match (is_down, key.as_str()) {
            (false, _) => ("keyUp", ""),
            (true, "Enter") => ("keyDown", "\r"),
            (true, _) => ("rawKeyDown", ""),
        };
        json!({"type": kind, "key": key, "code": code, "windowsVirtualKeyCode": number, "text": text, "modifiers": self.modifiers})
    }
}

/// A key's `code` and `keyCode`, by its USB number.
fn code_of(scancode: u16) -> (String, u16) {
    const FROM_40: [(&str, u16); 18] = [
        ("Enter", 13),
        ("Escape", 27),
        ("Backspace", 8),
        ("Tab", 9),
        ("Space", 32),
        ("Minus", 189),
        ("Equal", 187),
        ("BracketLeft", 219),
        ("BracketRight", 221),
        ("Backslash", 220),
        ("Backslash", 220),
        ("Semicolon", 186),
        ("Quote", 222),
        ("Backquote", 192),
        ("Comma", 188),
        ("Period", 190),
        ("Slash", 191),
        ("CapsLock", 20),
    ];
    const FROM_70: [(&str, u16); 19] = [
        ("PrintScreen", 44),
        ("ScrollLock", 145),
        ("Pause", 19),
        ("Insert", 45),
        ("Home", 36),
        ("PageUp", 33),
        ("Delete", 46),
        ("End", 35),
        ("PageDown", 34),
        ("ArrowRight", 39),
        ("ArrowLeft", 37),
        ("ArrowDown", 40),
        ("ArrowUp", 38),
        ("NumLock", 144),
        ("NumpadDivide", 111),
        ("NumpadMultiply", 106),
        ("NumpadSubtract", 109),
        ("NumpadAdd", 107),
        ("NumpadEnter", 13),
    ];
    let named = |(name, number): (&str, u16)| (name.to_owned(), number);
    match scancode {
        4..=29 => (
            format!("Key{}", char::from(scancode as u8 + 61)),
            scancode + 61,
        ),
        30..=39 => (
            format!("Digit{}", (scancode - 29) % 10),
            48 + (scancode - 29) % 10,
        ),
        40..=57 => named(FROM_40[usize::from(scancode - 40)]),
        58..=69 => (format!("F{}", scancode - 57), scancode + 54),
        70..=88 => named(FROM_70[usize::from(scancode - 70)]),
        89..=98 => (
            format!("Numpad{}", (scancode - 88) % 10),
            96 + (scancode - 88) % 10,
        ),
        224.. => {
            let (name, number) = [("Control", 17), ("Shift", 16), ("Alt", 18), ("Meta", 91)]
                [usize::from(scancode % 4)];
            (
                format!("{name}{}", if scancode < 228 { "Left" } else { "Right" }),
                number,
            )
        }
        _ => named(("NumpadDecimal", 110)),
    }
}
