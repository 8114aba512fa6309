//! The game pad: one of SDL's own virtual ones, there only if the plan uses it.

use std::ffi::{c_int, c_void};
use std::ptr::null_mut;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};

use crate::lab;
use crate::protocol::{Action, Status};
use crate::real::{Pointer, is_sdl3};

const INIT_JOYSTICK: u32 = 0x200;
const GAME_PAD: u16 = 1;
const AXES: u16 = 6;
const BUTTONS: u16 = 15;
/// The axes from here on are triggers, which a joystick reports from the lowest number up.
const FIRST_TRIGGER: u8 = 4;

static PAD: AtomicPtr<c_void> = AtomicPtr::new(null_mut());

/// SDL 3's `SDL_VirtualJoystickDesc`.
#[repr(C, align(8))]
struct Description {
    size: u32,
    /// The kind, padding, the vendor, the product, and the numbers of axes and buttons.
    numbers: [u16; 6],
    rest: [u8; 120],
}

pub fn attach() {
    let is_of_pad =
        |(_, it): &(u32, Action)| matches!(it, Action::PadButton(..) | Action::PadAxis(..));
    if !PAD.load(Relaxed).is_null() || !lab::plan().actions.iter().any(is_of_pad) {
        return;
    }
    // SAFETY: each call has the types of the version that is loaded.
    let pad = unsafe {
        if real!(SDL_WasInit(INIT_JOYSTICK => u32) -> u32) == 0 {
            return;
        }
        if is_sdl3() {
            let description = Description {
                size: size_of::<Description>() as u32,
                numbers: [GAME_PAD, 0, 0, 0, AXES, BUTTONS],
                rest: [0; 120],
            };
            let id = real!(SDL_AttachVirtualJoystick(&description => *const Description) -> u32);
            real!(SDL_OpenJoystick(id => u32) -> Pointer)
        } else {
            let (kind, axes, buttons) = (GAME_PAD.into(), AXES.into(), BUTTONS.into());
            let index = real!(SDL_JoystickAttachVirtual(kind => c_int, axes => c_int, buttons => c_int, 0 => c_int) -> c_int);
            real!(SDL_JoystickOpen(index => c_int) -> Pointer)
        }
    };
    PAD.store(pad, Relaxed);
    lab::set_status(Status::HasPad, (!pad.is_null()).into());
    (FIRST_TRIGGER..AXES as u8).for_each(|trigger| tilt(trigger, 0));
}

/// The pad, unless the engine has shut SDL's joysticks down, which frees it.
fn pad() -> Option<Pointer> {
    // SAFETY: it takes any number.
    if unsafe { real!(SDL_WasInit(INIT_JOYSTICK => u32) -> u32) } == 0 {
        PAD.store(null_mut(), Relaxed);
    }
    Some(PAD.load(Relaxed)).filter(|pad| !pad.is_null())
}

pub fn press(button: u8, is_down: bool) {
    let (Some(pad), button) = (pad(), button.into()) else {
        return;
    };
    // SAFETY: SDL checks the pad and the number.
    unsafe {
        match is_sdl3() {
            true => {
                real!(SDL_SetJoystickVirtualButton(pad => Pointer, button => c_int, is_down => bool))
            }
            false => {
                real!(SDL_JoystickSetVirtualButton(pad => Pointer, button => c_int, is_down.into() => u8))
            }
        }
    }
}

pub fn tilt(axis: u8, mut value: i16) {
    if axis >= FIRST_TRIGGER {
        value = (i32::from(value.max(0)) * 65_535 / 32_767 - 32_768) as i16;
    }
    let (Some(pad), axis) = (pad(), axis.into()) else {
        return;
    };
    // SAFETY: SDL checks the pad and the number.
    unsafe {
        match is_sdl3() {
            true => real!(SDL_SetJoystickVirtualAxis(pad => Pointer, axis => c_int, value => i16)),
            false => real!(SDL_JoystickSetVirtualAxis(pad => Pointer, axis => c_int, value => i16)),
        }
    }
}

replace! {
    fn SDL_QuitSubSystem(parts: u32), |real| {
        real(parts);
        pad();
    }

    fn SDL_Quit(), |real| {
        real();
        pad();
        super::pictures::forget_window();
    }
}
