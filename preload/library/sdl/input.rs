//! Giving the engine its input. As with a real device, events arrive when the engine pumps them.

use std::collections::VecDeque;
use std::ffi::c_int;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{LazyLock, Mutex};

use super::events::Event;
use super::{pad, pictures, state};
use crate::clock::{self, MILLISECOND, NEVER, Time};
use crate::protocol::{Action, SHARES, Status};
use crate::real::{Pointer, is_sdl3};
use crate::{lab, lock};

static WAITING: LazyLock<Mutex<VecDeque<(u32, Action)>>> =
    LazyLock::new(|| Mutex::new(lab::plan().actions.clone().into()));
static SDL_PUMPS: AtomicBool = AtomicBool::new(false);

/// Adds what a person has just done.
pub fn add(actions: Vec<(u32, Action)>) {
    let mut waiting = lock(&WAITING);
    for action in actions {
        let place = waiting.partition_point(|(millis, _)| *millis <= action.0);
        waiting.insert(place, action);
    }
}

/// SDL 3 may run the main loop itself, and its own calls do not pass through the library.
pub fn after_picture() {
    if SDL_PUMPS.load(Relaxed) {
        deliver();
    }
}

fn deliver() {
    lab::set_status(Status::TakesInput, 1);
    let is_due = |(millis, _): &mut (u32, Action)| *millis <= clock::millis();
    // The engine's filters run meanwhile, so no lock may be held.
    let next = || lock(&WAITING).pop_front_if(is_due);
    while let Some((_, action)) = next() {
        perform(action);
    }
}

fn perform(action: Action) {
    let event = match action {
        Action::Move(x, y) => state::move_pointer((x, y)),
        Action::MoveInShares(x, y) => {
            let (width, height) = pictures::size();
            let part = |share: i32, whole: i32| {
                (i64::from(share) * i64::from(whole) / i64::from(SHARES)) as i32
            };
            state::move_pointer((part(x, width), part(y, height)))
        }
        Action::Button(button, is_down) => Some(state::press_button(button, is_down)),
        Action::Wheel(steps) => Some(Event::wheel(steps, state::pointer())),
        Action::Key(scancode, keycode, is_down) => {
            let modifiers = state::press_key(scancode, is_down);
            Some(Event::key(scancode, keycode, is_down, modifiers))
        }
        Action::Text(character) => takes_text().then(|| Event::text(character)),
        Action::PadButton(button, is_down) => return pad::press(button, is_down),
        Action::PadAxis(axis, value) => return pad::tilt(axis, value),
    };
    if let Some(event) = event {
        event.push(pictures::window());
    }
}

fn takes_text() -> bool {
    // SAFETY: SDL checks the window.
    unsafe {
        match is_sdl3() {
            true => real!(SDL_TextInputActive(pictures::window() => Pointer) -> bool),
            false => real!(SDL_IsTextInputActive() -> c_int) != 0,
        }
    }
}

/// Whether there was an event. Either version says so in the low byte.
unsafe fn poll(event: Pointer) -> bool {
    deliver();
    // SAFETY: the caller gives room for an event, or null.
    unsafe { real!(SDL_PollEvent(event => Pointer) -> u8) != 0 }
}

unsafe fn wait_for_event(event: Pointer, until: Time) -> c_int {
    // SAFETY: as for `poll`. The first answer may only mark the end of an earlier round of polls.
    while unsafe { !poll(event) && !poll(event) } {
        if clock::now() >= until {
            clock::idle();
            return 0;
        }
        clock::sleep(MILLISECOND);
    }
    1
}

replace! {
    fn SDL_EnterAppMainCallbacks(count: c_int, arguments: Pointer, start: Pointer, step: Pointer, event: Pointer, quit: Pointer) -> c_int, |real| {
        SDL_PUMPS.store(true, Relaxed);
        real(count, arguments, start, step, event, quit)
    }

    fn SDL_PumpEvents(), |real| {
        deliver();
        real();
        clock::idle();
    }

    fn SDL_PollEvent(event: Pointer) -> c_int, |_| {
        let found = poll(event);
        if !found {
            clock::idle();
        }
        found.into()
    }

    fn SDL_WaitEvent(event: Pointer) -> c_int, |_| {
        wait_for_event(event, NEVER)
    }

    fn SDL_WaitEventTimeout(event: Pointer, millis: c_int) -> c_int, |_| {
        let until = Time::try_from(millis).map_or(NEVER, |it| clock::now() + it * MILLISECOND);
        wait_for_event(event, until)
    }

    /// SDL 2 passes whole numbers and SDL 3 fractions, which travel in other registers.
    fn SDL_WarpMouseInWindow(window: Pointer, x: c_int, y: c_int, x3: f32, y3: f32), |_| {
        let to = if is_sdl3() { (x3 as i32, y3 as i32) } else { (x, y) };
        if let Some(event) = state::move_pointer(to) {
            event.push(if window.is_null() { pictures::window() } else { window });
        }
    }
}
