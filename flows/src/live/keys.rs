//! From X11's key symbols to the keys of a script.

use framelab_input::Key;

/// Runs of symbols, each with the number of its first.
const NAMES: [(u32, &str); 12] = [
    (0xff08, "Backspace,Tab"),
    (0xff0d, "Return"),
    (0xff13, "Pause,ScrollLock"),
    (0xff1b, "Escape"),
    (0xff50, "Home,Left,Up,Right,Down,PageUp,PageDown,End"),
    (0xff63, "Insert"),
    (0xff8d, "Keypad Enter"),
    (
        0xff95,
        "Keypad 7,Keypad 4,Keypad 8,Keypad 6,Keypad 2,Keypad 9,Keypad 3,Keypad 1,Keypad 5,Keypad 0,Keypad .",
    ),
    (0xffaa, "Keypad *,Keypad +,,Keypad -,,Keypad /"),
    (0xffbe, "F1,F2,F3,F4,F5,F6,F7,F8,F9,F10,F11,F12"),
    (
        0xffe1,
        "Left Shift,Right Shift,Left Ctrl,Right Ctrl,CapsLock,,,,Left Alt,Right Alt,Left GUI,Right GUI",
    ),
    (0xffff, "Delete"),
];

/// The key whose symbol this is without Shift.
pub(super) fn key(symbol: u32) -> Option<Key> {
    let name = |&(first, names): &(u32, &'static str)| {
        names.split(',').nth(symbol.checked_sub(first)? as usize)
    };
    match character(symbol) {
        Some(character) => Key::typing(character).map(|(key, _)| key),
        None => Key::named(NAMES.iter().find_map(name)?),
    }
}

/// What a symbol types.
pub(super) fn character(symbol: u32) -> Option<char> {
    match symbol {
        0x20..0x7f | 0xa0..0x100 => char::from_u32(symbol),
        0x0100_0100..0x0111_0000 => char::from_u32(symbol & 0x00ff_ffff),
        _ => None,
    }
}
