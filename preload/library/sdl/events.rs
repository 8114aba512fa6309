//! SDL's input events, in the layouts of both versions.

use std::ffi::{CString, c_int};

use crate::real::{Pointer, is_sdl3, under_sdl2};

const KEY_DOWN: u32 = 0x300;
const KEY_UP: u32 = 0x301;
const TEXT_INPUT: u32 = 0x303;
const MOUSE_MOTION: u32 = 0x400;
const BUTTON_DOWN: u32 = 0x401;
const BUTTON_UP: u32 = 0x402;
const MOUSE_WHEEL: u32 = 0x403;

pub type Point = (i32, i32);

type Push = unsafe extern "C" fn(Pointer) -> c_int;

#[repr(C, align(8))]
pub struct Event {
    bytes: [u8; 128],
    is_sdl3: bool,
    /// SDL's function that takes it, if not the engine's own version's.
    push: Option<Push>,
}

impl Event {
    fn new(kind: u32) -> Self {
        let mut event = Self {
            bytes: [0; 128],
            is_sdl3: is_sdl3(),
            push: None,
        };
        event.put([0, 0], &kind.to_ne_bytes());
        event
    }

    /// The offsets are SDL 2's and SDL 3's.
    fn put(&mut self, offsets: [usize; 2], bytes: &[u8]) {
        self.bytes[offsets[usize::from(self.is_sdl3)]..][..bytes.len()].copy_from_slice(bytes);
    }

    /// SDL 2 has whole numbers where SDL 3 has fractions.
    fn put_point(&mut self, offsets: [usize; 2], (x, y): Point) {
        let bytes = |number: i32| match is_sdl3() {
            true => (number as f32).to_ne_bytes(),
            false => number.to_ne_bytes(),
        };
        self.put(offsets, [bytes(x), bytes(y)].as_flattened());
    }

    pub fn motion(to: Point, by: Point, buttons: u32) -> Self {
        let mut event = Self::new(MOUSE_MOTION);
        event.put([16, 24], &buttons.to_ne_bytes());
        event.put_point([20, 28], to);
        event.put_point([28, 36], by);
        event
    }

    pub fn button(button: u8, is_down: bool, clicks: u8, at: Point) -> Self {
        let mut event = Self::new(if is_down { BUTTON_DOWN } else { BUTTON_UP });
        event.put([16, 24], &[button, is_down.into(), clicks]);
        event.put_point([20, 28], at);
        event
    }

    pub fn wheel(steps: i32, at: Point) -> Self {
        let mut event = Self::new(MOUSE_WHEEL);
        event.put([20, 48], &steps.to_ne_bytes());
        event.put([32, 28], &(steps as f32).to_ne_bytes());
        event.put_point([36, 36], at);
        event
    }

    pub fn key(scancode: u16, keycode: u32, is_down: bool, modifiers: u16) -> Self {
        let mut event = Self::new(if is_down { KEY_DOWN } else { KEY_UP });
        event.put([12, 36], &[is_down.into()]);
        event.put([16, 24], &u32::from(scancode).to_ne_bytes());
        event.put([20, 28], &keycode.to_ne_bytes());
        event.put([24, 32], &modifiers.to_ne_bytes());
        event
    }

    pub fn text(character: char) -> Self {
        let mut event = Self::new(TEXT_INPUT);
        let text = character.to_string();
        // SDL 2's interface on top of SDL 3 can pass text up to the engine, but not down from it.
        // SAFETY: it is null, or that function.
        event.push =
            unsafe { std::mem::transmute::<Pointer, Option<Push>>(under_sdl2(c"SDL_PushEvent")) };
        event.is_sdl3 |= event.push.is_some();
        if event.is_sdl3 {
            // Nothing says when the engine has done with it.
            let kept = CString::new(text).unwrap_or_default().into_raw();
            event.put([0, 24], &kept.expose_provenance().to_ne_bytes());
        } else {
            event.put([12, 0], text.as_bytes());
        }
        event
    }

    /// Puts it in SDL's queue, by way of the engine's filters and the renderer's scaling.
    pub fn push(mut self, window: Pointer) {
        // SAFETY: SDL checks the window, and copies the event.
        unsafe {
            let id = match window.is_null() {
                true => 0,
                false => real!(SDL_GetWindowID(window => Pointer) -> u32),
            };
            self.put([8, 16], &id.to_ne_bytes());
            let event = (&raw mut self.bytes).cast();
            match self.push {
                Some(push) => push(event),
                None => real!(SDL_PushEvent(event => Pointer) -> c_int),
            };
        }
    }
}
