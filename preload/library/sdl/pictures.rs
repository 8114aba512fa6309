//! Taking a picture each time that the engine presents one. Only the rows that changed are sent.

use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{null, null_mut};
use std::sync::Mutex;
use std::sync::atomic::{AtomicPtr, AtomicU32, Ordering::Relaxed};

use super::{field, gl, input};
use crate::clock::{self, SECOND, Time};
use crate::protocol::Record;
use crate::real::{Pointer, is_sdl3};
use crate::{lab, lock};

/// SDL's numbers for pixels of blue, green, red and a fourth byte: unused, or alpha.
const XRGB8888: u32 = 0x1616_1804;
const ARGB8888: u32 = 0x1636_2004;

const REFRESH: Time = SECOND / 60;
/// An engine that presents more often than this without sleeping counts on the screen to pace it.
const MAX_PRESENTS_AT_ONCE: u32 = 8;

struct Last {
    size: (usize, usize),
    pixels: Vec<u8>,
}

static LAST: Mutex<Last> = Mutex::new(Last {
    size: (0, 0),
    pixels: Vec::new(),
});
static WINDOW: AtomicPtr<c_void> = AtomicPtr::new(null_mut());
static PRESENTS_AT_ONCE: AtomicU32 = AtomicU32::new(0);

/// The window that was last drawn in, or null.
pub fn window() -> Pointer {
    WINDOW.load(Relaxed)
}

pub fn forget_window() {
    WINDOW.store(null_mut(), Relaxed);
}

/// The size of the last picture.
pub fn size() -> (i32, i32) {
    let (width, height) = lock(&LAST).size;
    (width as i32, height as i32)
}

/// Sends a picture unless it is the one before. `row` gives each row, from the top.
pub fn take<'a>(size: (usize, usize), row: impl Fn(usize) -> &'a [u8]) {
    let ((width, height), length) = (size, size.0 * 4);
    if width == 0 || height == 0 {
        return;
    }
    lab::send(|bytes| {
        let last = &mut *lock(&LAST);
        let is_resized = std::mem::replace(&mut last.size, size) != size;
        last.pixels.resize(length * height, 0);
        let (mut top, mut is_new) = (0, false);
        while top < height {
            let differs = |y: &usize| is_resized || last.pixels[y * length..][..length] != *row(*y);
            let rows = (top..height).take_while(differs).count();
            if rows > 0 {
                let record = Record::Rows {
                    width: width as u32,
                    height: height as u32,
                    top: top as u32,
                };
                record.write(clock::millis(), rows * length, bytes);
                for y in top..top + rows {
                    last.pixels[y * length..][..length].copy_from_slice(row(y));
                    bytes.extend(row(y));
                }
                is_new = true;
            }
            top += rows + 1;
        }
        if is_new {
            Record::Picture.write(clock::millis(), 0, bytes);
        }
        is_new
    });
}

/// With `rects`, the screen shows only those parts of the surface anew.
unsafe fn take_surface(surface: Pointer, rects: Option<&[[c_int; 4]]>) {
    if surface.is_null() {
        lab::refuse("the engine's window has no pixels to read");
    }
    // SAFETY: it is a surface of the version that is loaded, and its pixels are as it says.
    unsafe {
        let (format, [width, height, pitch], pixels): (u32, [c_int; 3], *const u8) = match is_sdl3()
        {
            true => (field(surface, 4), field(surface, 8), field(surface, 24)),
            false => (
                field(field(surface, 8), 0),
                field(surface, 16),
                field(surface, 32),
            ),
        };
        let (width, height, pitch) = (width as usize, height as usize, pitch as usize);
        if ![XRGB8888, ARGB8888].contains(&format) {
            lab::refuse("the engine's window does not have pixels of 32 bits");
        }
        let row = |y: usize| std::slice::from_raw_parts(pixels.add(y * pitch), width * 4);
        let Some(rects) = rects else {
            return take((width, height), row);
        };
        let last = lock(&LAST);
        let mut screen = if last.size == (width, height) {
            last.pixels.clone()
        } else {
            vec![0; width * height * 4]
        };
        drop(last);
        for &[x, y, w, h] in rects {
            let within = |start: c_int, length: c_int, most: usize| {
                let [start, end] = [start, start.saturating_add(length.max(0))]
                    .map(|it| (it.max(0) as usize).min(most));
                start..end
            };
            let columns = within(x, w, width);
            let bytes = columns.start * 4..columns.end * 4;
            for y in within(y, h, height) {
                screen[y * width * 4..][bytes.clone()].copy_from_slice(&row(y)[bytes.clone()]);
            }
        }
        take((width, height), |y| &screen[y * width * 4..][..width * 4]);
    }
}

unsafe fn is_software(renderer: Pointer) -> bool {
    // SAFETY: SDL 2's `SDL_RendererInfo` starts with the name, and is smaller than this.
    unsafe {
        let mut info = [null::<c_char>(); 16];
        match is_sdl3() {
            true => info[0] = real!(SDL_GetRendererName(renderer => Pointer) -> *const c_char),
            false => {
                real!(SDL_GetRendererInfo(renderer => Pointer, info.as_mut_ptr() => *mut *const c_char))
            }
        }
        !info[0].is_null() && CStr::from_ptr(info[0]) == c"software"
    }
}

fn presented(window: Pointer, waits_for_screen: bool) {
    WINDOW.store(window, Relaxed);
    if clock::note_picture() {
        PRESENTS_AT_ONCE.store(0, Relaxed);
    }
    if waits_for_screen || PRESENTS_AT_ONCE.fetch_add(1, Relaxed) >= MAX_PRESENTS_AT_ONCE {
        clock::pass(REFRESH - clock::now() % REFRESH);
    }
    input::after_picture();
}

unsafe fn take_window(window: Pointer, rects: Option<&[[c_int; 4]]>) {
    // SAFETY: the window has a surface already, so this makes none.
    unsafe {
        take_surface(
            real!(SDL_GetWindowSurface(window => Pointer) -> Pointer),
            rects,
        )
    };
}

/// Whether a call that gives 0 in SDL 2 and `true` in SDL 3 has worked.
fn has_worked(result: c_int) -> bool {
    if is_sdl3() {
        result as u8 != 0
    } else {
        result == 0
    }
}

replace! {
    fn SDL_UpdateWindowSurface(window: Pointer) -> c_int, |real| {
        let result = real(window);
        if has_worked(result) {
            take_window(window, None);
            presented(window, false);
        }
        result
    }

    fn SDL_UpdateWindowSurfaceRects(window: Pointer, rects: *const [c_int; 4], count: c_int) -> c_int, |real| {
        let result = real(window, rects, count);
        if has_worked(result) {
            let has_some = count > 0 && !rects.is_null();
            take_window(window, Some(if has_some { std::slice::from_raw_parts(rects, count as usize) } else { &[] }));
            presented(window, false);
        }
        result
    }

    fn SDL_RenderPresent(renderer: Pointer) -> c_int, |real| {
        let window = match is_sdl3() {
            true => real!(SDL_GetRenderWindow(renderer => Pointer) -> Pointer),
            false => real!(SDL_RenderGetWindow(renderer => Pointer) -> Pointer),
        };
        // It draws into a surface that nobody sees.
        if window.is_null() {
            return real(renderer);
        }
        let result;
        if is_software(renderer) {
            result = real(renderer);
            take_window(window, None);
        } else {
            match is_sdl3() {
                true => real!(SDL_FlushRenderer(renderer => Pointer)),
                false => real!(SDL_RenderFlush(renderer => Pointer)),
            }
            gl::take(window);
            result = real(renderer);
        }
        presented(window, false);
        result
    }

    fn SDL_GL_SwapWindow(window: Pointer) -> c_int, |real| {
        gl::take(window);
        let result = real(window);
        presented(window, gl::waits_for_screen());
        result
    }

    fn SDL_DestroyWindow(window: Pointer), |real| {
        let _ = WINDOW.compare_exchange(window, null_mut(), Relaxed, Relaxed);
        real(window);
    }
}
