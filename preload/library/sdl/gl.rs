//! Reading what OpenGL has drawn, and leaving its state as it was.

use std::ffi::{CStr, c_char, c_int, c_uint};
use std::mem::transmute;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::pictures;
use crate::lab;
use crate::real::{Pointer, is_sdl3};

const VERSION: c_uint = 0x1f02;
const RGBA: c_uint = 0x1908;
const UNSIGNED_BYTE: c_uint = 0x1401;
/// Each has the name by which it is asked for, and the name by which it is set.
const FRAMEBUFFER: [c_uint; 2] = [0x8ca6, 0x8d40];
const READ_FRAMEBUFFER: [c_uint; 2] = [0x8caa, 0x8ca8];
const PACK_BUFFER: [c_uint; 2] = [0x88ed, 0x88eb];
const PACK_ALIGNMENT: c_uint = 0x0d05;
/// The length of a row, and the rows and pixels to skip.
const PACK_LAYOUT: [c_uint; 3] = [0x0d02, 0x0d03, 0x0d04];

type Get = unsafe extern "C" fn(c_uint, *mut c_int);
type Set = unsafe extern "C" fn(c_uint, c_int);
type GetString = unsafe extern "C" fn(c_uint) -> *const c_char;
type ReadPixels = unsafe extern "C" fn(c_int, c_int, c_int, c_int, c_uint, c_uint, Pointer);

static WAITS_FOR_SCREEN: AtomicBool = AtomicBool::new(false);

pub fn waits_for_screen() -> bool {
    WAITS_FOR_SCREEN.load(Relaxed)
}

unsafe fn function(name: &CStr) -> Pointer {
    // SAFETY: it takes any name.
    let found = unsafe { real!(SDL_GL_GetProcAddress(name.as_ptr() => *const c_char) -> Pointer) };
    if found.is_null() {
        lab::refuse("the engine draws with neither SDL's software renderer nor OpenGL");
    }
    found
}

pub unsafe fn take(window: Pointer) {
    // SAFETY: the window's context is current, as presenting needs; the types are OpenGL's; and
    // with the packing reset, the pixels fit the buffer.
    unsafe {
        let (mut width, mut height) = (0, 0);
        let (w, h) = (&raw mut width, &raw mut height);
        match is_sdl3() {
            true => {
                real!(SDL_GetWindowSizeInPixels(window => Pointer, w => *mut c_int, h => *mut c_int))
            }
            false => {
                real!(SDL_GL_GetDrawableSize(window => Pointer, w => *mut c_int, h => *mut c_int))
            }
        }
        let version = transmute::<Pointer, GetString>(function(c"glGetString"))(VERSION);
        if version.is_null() {
            lab::refuse("the engine presents with no OpenGL context");
        }
        // Asking for what a version lacks would leave an error for the engine to find.
        let mut resets = vec![([PACK_ALIGNMENT; 2], c"glPixelStorei", 4)];
        match CStr::from_ptr(version).to_bytes() {
            old if old.starts_with(b"OpenGL ES-C") => {}
            old if old.starts_with(b"OpenGL ES 2") => {
                resets.push((FRAMEBUFFER, c"glBindFramebuffer", 0))
            }
            _ => {
                resets.push((READ_FRAMEBUFFER, c"glBindFramebuffer", 0));
                resets.push((PACK_BUFFER, c"glBindBuffer", 0));
                resets.extend(PACK_LAYOUT.map(|name| ([name; 2], c"glPixelStorei", 0)));
            }
        }
        let get = transmute::<Pointer, Get>(function(c"glGetIntegerv"));
        let reset = |([asked, name], setter, value): ([c_uint; 2], &CStr, c_int)| {
            let (set, mut was) = (transmute::<Pointer, Set>(function(setter)), 0);
            get(asked, &mut was);
            set(name, value);
            (set, name, was)
        };
        let before: Vec<_> = resets.into_iter().map(reset).collect();
        let size = (width.max(0) as usize, height.max(0) as usize);
        let mut pixels = vec![[0_u8; 4]; size.0 * size.1];
        let read = transmute::<Pointer, ReadPixels>(function(c"glReadPixels"));
        read(
            0,
            0,
            width,
            height,
            RGBA,
            UNSIGNED_BYTE,
            pixels.as_mut_ptr().cast(),
        );
        before
            .into_iter()
            .for_each(|(set, name, was)| set(name, was));
        for pixel in &mut pixels {
            *pixel = [pixel[2], pixel[1], pixel[0], 0];
        }
        pictures::take(size, |y| {
            pixels[(size.1 - 1 - y) * size.0..][..size.0].as_flattened()
        });
    }
}

replace! {
    fn SDL_GL_SetSwapInterval(interval: c_int) -> c_int, |real| {
        WAITS_FOR_SCREEN.store(interval != 0, Relaxed);
        real(interval)
    }
}
