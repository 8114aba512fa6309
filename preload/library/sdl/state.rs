//! The state of the mouse and the keyboard, kept in step with the events that the engine got.

use std::ffi::c_int;
use std::sync::Mutex;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

use super::events::{Event, Point};
use super::pictures;
use crate::clock::{self, MILLISECOND, Time};
use crate::lock;
use crate::real::{Pointer, is_sdl3};

/// SDL's own rule for a double click: so soon, and so near.
const DOUBLE_CLICK: (Time, u32) = (500 * MILLISECOND, 32);
/// The scancodes of Ctrl, Shift, Alt and the GUI key, left and then right, start here.
const FIRST_MODIFIER: usize = 224;
const MODIFIER_BITS: [u16; 8] = [0x40, 0x1, 0x100, 0x400, 0x80, 0x2, 0x200, 0x800];
/// The flags of a window that has the keyboard and the mouse.
const FOCUS: u64 = 0x200 | 0x400;

struct Mouse {
    at: Point,
    /// Where it was when the engine last asked how far it had moved.
    asked_at: Point,
    buttons: u32,
    /// The last press: its button, time and place, and how many came in a row.
    press: (u8, Time, Point, u8),
}

static MOUSE: Mutex<Mouse> = Mutex::new(Mouse {
    at: (0, 0),
    asked_at: (0, 0),
    buttons: 0,
    press: (0, 0, (0, 0), 0),
});
static KEYS: [AtomicU8; 512] = [const { AtomicU8::new(0) }; 512];

pub fn pointer() -> Point {
    lock(&MOUSE).at
}

/// None if it is there already.
pub fn move_pointer(to: Point) -> Option<Event> {
    let mut mouse = lock(&MOUSE);
    let from = std::mem::replace(&mut mouse.at, to);
    let by = (to.0.wrapping_sub(from.0), to.1.wrapping_sub(from.1));
    (from != to).then(|| Event::motion(to, by, mouse.buttons))
}

pub fn press_button(button: u8, is_down: bool) -> Event {
    let mut mouse = lock(&MOUSE);
    let (bit, at) = (
        1_u32.wrapping_shl(u32::from(button).wrapping_sub(1)),
        mouse.at,
    );
    mouse.buttons = if is_down {
        mouse.buttons | bit
    } else {
        mouse.buttons & !bit
    };
    if is_down {
        let (last, time, place, clicks) = mouse.press;
        let distance = at.0.abs_diff(place.0).max(at.1.abs_diff(place.1));
        let is_again =
            last == button && clock::now() - time < DOUBLE_CLICK.0 && distance <= DOUBLE_CLICK.1;
        let clicks = if is_again {
            clicks.saturating_add(1)
        } else {
            1
        };
        mouse.press = (button, clock::now(), at, clicks);
    }
    Event::button(button, is_down, mouse.press.3.max(1), at)
}

/// Gives the modifiers that are down now.
pub fn press_key(scancode: u16, is_down: bool) -> u16 {
    if let Some(key) = KEYS.get(usize::from(scancode)) {
        key.store(is_down.into(), Relaxed);
    }
    modifiers()
}

fn modifiers() -> u16 {
    let keys = KEYS[FIRST_MODIFIER..].iter().zip(MODIFIER_BITS);
    keys.map(|(key, bit)| bit * u16::from(key.load(Relaxed)))
        .sum()
}

unsafe fn answer(point: Point, x: Pointer, y: Pointer) -> u32 {
    for (number, place) in [(point.0, x), (point.1, y)] {
        // SAFETY: each is null, or has room for SDL 2's whole number or SDL 3's fraction.
        match (place.is_null(), is_sdl3()) {
            (true, _) => {}
            (false, true) => unsafe { place.cast::<f32>().write(number as f32) },
            (false, false) => unsafe { place.cast::<c_int>().write(number) },
        }
    }
    lock(&MOUSE).buttons
}

replace! {
    fn SDL_GetMouseState(x: Pointer, y: Pointer) -> u32, |_| {
        answer(pointer(), x, y)
    }

    fn SDL_GetGlobalMouseState(x: Pointer, y: Pointer) -> u32, |_| {
        let (window, mut corner) = (pictures::window(), (0, 0));
        if !window.is_null() {
            real!(SDL_GetWindowPosition(window => Pointer, &mut corner.0 => *mut c_int, &mut corner.1 => *mut c_int));
        }
        let at = pointer();
        answer((at.0.wrapping_add(corner.0), at.1.wrapping_add(corner.1)), x, y)
    }

    fn SDL_GetRelativeMouseState(x: Pointer, y: Pointer) -> u32, |_| {
        let at = pointer();
        let from = std::mem::replace(&mut lock(&MOUSE).asked_at, at);
        answer((at.0.wrapping_sub(from.0), at.1.wrapping_sub(from.1)), x, y)
    }

    fn SDL_GetKeyboardState(count: *mut c_int) -> *const AtomicU8, |_| {
        if !count.is_null() {
            count.write(KEYS.len() as c_int);
        }
        KEYS.as_ptr()
    }

    fn SDL_GetModState() -> c_int, |_| {
        modifiers().into()
    }

    /// Some games pause in a window that is not in front.
    fn SDL_GetWindowFlags(window: Pointer) -> u64, |real| {
        real(window) | FOCUS
    }

    fn SDL_GetMouseFocus() -> Pointer, |_| {
        pictures::window()
    }

    fn SDL_GetKeyboardFocus() -> Pointer, |_| {
        pictures::window()
    }
}
